"""Removes the branches of templates that a change of knobs leaves to no variant."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

from generator.family.output import Output
from generator.family.syntax import tags_in
from generator.rewrite.draft import Draft
from generator.rewrite.inlining import Chains, if_chains, spliced


def prune(draft: Draft, before: Iterable[Output], after: Iterable[Output]) -> None:
    """Both were rendered from the draft's templates. A branch that was idle before is kept."""
    used, still_used = _offsets(before), _offsets(after)
    for path, offsets in used.items():
        source, left = draft.text(path), still_used.get(path, set())
        tags, splices = tags_in(source), []
        for chain in if_chains(tags) if offsets - left else ():
            spans = [range(tag.end, following.start) for tag, following in pairwise(chain)]
            alive = [any(offset in span for offset in left) for span in spans]
            dead = [
                not now and any(o in span for o in offsets - left)
                for span, now in zip(spans, alive, strict=True)
            ]
            verdicts: list[bool | None] = [False if is_dead else None for is_dead in dead]
            if (
                dead[-1]
                and chain[-2].words == ["else"]
                and sum(alive) + sum(dead) == len(dead)
                and any(alive)
            ):
                verdicts[max(index for index, is_alive in enumerate(alive) if is_alive)] = True
            if any(dead):
                splices += Chains(source, tags).resolved(chain, verdicts)
        draft.write(path, spliced(source, splices))


def _offsets(outputs: Iterable[Output]) -> dict[str, set[int]]:
    found: dict[str, set[int]] = {}
    for piece in (piece for output in outputs for line in output.body_pieces for piece in line):
        if piece.site and piece.site.offset is not None:
            found.setdefault(piece.site.file, set()).add(piece.site.offset)
    return found
