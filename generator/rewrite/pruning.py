"""Removes the conditions that a change of knobs has settled for every variant."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from itertools import pairwise

from generator.family.output import Output
from generator.rewrite.draft import Draft
from generator.rewrite.inlining import Chains, if_chains, spliced
from generator.template.syntax import tags_in

_EMPTY_CONDITIONAL = re.compile(
    r"(?m)^ *\{% if [^%\n]*%\}\n(?: *\{% el[^%\n]*%\}\n)* *\{% endif %\}\n"
)


def prune(draft: Draft, before: Collection[Output], after: Collection[Output]) -> None:
    """Both were rendered from the draft's templates. A branch that was idle before is kept."""
    old, new = ([_offsets([output]) for output in side] for side in (before, after))
    used, still_used = (_offsets(side) for side in (before, after))
    for path, offsets in used.items():
        source, left = draft.text(path), still_used.get(path, set())
        tags, splices, lost = tags_in(source), [], offsets - left
        # In a loop or a macro, a branch that every file takes may still be skipped at times.
        is_plain = not re.search(r"\{%\W*(for|macro)\b", source)
        for chain in if_chains(tags):
            spans = [range(tag.end, following.start) for tag, following in pairwise(chain)]
            alive = [any(offset in span for offset in left) for span in spans]
            dead = [
                not now and any(o in span for o in lost)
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
            if is_plain and _all_take(new, path, spans[0]) and not _all_take(old, path, spans[0]):
                verdicts[0] = True
            if any(verdict is not None for verdict in verdicts):
                splices += Chains(source, tags).resolved(chain, verdicts)
        draft.write(path, spliced(source, splices))


def drop_empty_conditionals(draft: Draft) -> None:
    """In the templates that the draft has edited: those whose last line was deleted."""
    folder = f"{draft.project.layout.templates}/"
    for path in [path for path in draft.edits if path.startswith(folder)]:
        while _EMPTY_CONDITIONAL.search(source := draft.text(path)):
            draft.write(path, _EMPTY_CONDITIONAL.sub("", source))


def _all_take(files: list[dict[str, set[int]]], path: str, span: range) -> bool:
    users = [offsets[path] for offsets in files if path in offsets]
    return bool(users) and all(not offsets.isdisjoint(span) for offsets in users)


def _offsets(outputs: Iterable[Output]) -> dict[str, set[int]]:
    found: dict[str, set[int]] = {}
    for piece in (piece for output in outputs for line in output.body_pieces for piece in line):
        if piece.site and piece.site.offset is not None:
            found.setdefault(piece.site.file, set()).add(piece.site.offset)
    return found
