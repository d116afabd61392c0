"""Weaves passages, each of which several variants write in their own way, into template source."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from generator.rewrite.infer import naming, switches
from generator.rewrite.infer.align import AlignedLine, Column, align
from generator.rewrite.infer.conditionals import (
    Arranger,
    Conditional,
    Item,
    TemplateLine,
    Test,
    adjoin,
    conditionals_in,
    lines_in,
)
from generator.rewrite.infer.knob_draft import KnobDraft, KnobSpelling, Use, source_of, text_of
from generator.rewrite.infer.text_knobs import Wordings
from generator.yamlfile.outline import OutlineLine


@dataclass(eq=False)
class Origin:
    """The template line that a line was rendered from, before it was edited."""

    source: str
    # What it rendered to in each variant.
    texts: Mapping[str, str]
    guards: Sequence[Test] = ()
    tokens: Sequence[KnobSpelling] = ()
    # The template comments above it: outside its innermost conditional, and inside.
    notes: tuple[list[str], list[str]] = field(default_factory=lambda: ([], []))


class Excerpt(NamedTuple):
    copies: Mapping[str, list[OutlineLine]]
    # By variant and line index.
    origins: Mapping[tuple[str, int], Origin] = {}

    def origins_of(self, blocks: Column) -> list[Origin]:
        found = (self.origins.get((variant, block.index)) for variant, block in blocks.items())
        return list(dict.fromkeys(filter(None, found)))

    def guards_of(self, blocks: Column) -> list[Test]:
        return list(dict.fromkeys(t for origin in self.origins_of(blocks) for t in origin.guards))

    def untouched(self, blocks: Column) -> Origin | None:
        origins = self.origins_of(blocks)
        same = len(origins) == 1 and all(
            origins[0].texts.get(v) == b.text for v, b in blocks.items()
        )
        return origins[0] if same else None


class InferredTemplate(NamedTuple):
    lines: list[str]
    new_knobs: list[KnobDraft]
    # How many of its lines each variant shares with another.
    shared: dict[str, int]


def infer_template(
    excerpts: Sequence[Excerpt],
    everyone: Sequence[str],
    known: Sequence[KnobDraft],
    own_words: Mapping[str, Sequence[str]],
) -> list[InferredTemplate]:
    """The passages share their new knobs. `known` are the family's knobs, which are reused."""
    trees = [align(excerpt.copies, own_words) for excerpt in excerpts]
    owners = {
        node: excerpt
        for excerpt, roots in zip(excerpts, trees, strict=True)
        for root in roots
        for node in root.flattened()
    }
    kept = {node for node, excerpt in owners.items() if excerpt.untouched(node.blocks)}
    wordings = Wordings((node for node in owners if node not in kept), known, everyone)
    wordings.discover(
        {
            node: [token for origin in excerpt.origins_of(node.blocks) for token in origin.tokens]
            for node, excerpt in owners.items()
        }
    )
    lone_jobs = (n for n in owners if n.first.kind == "job" and len(n.blocks) < len(everyone))
    job_ids = frozenset(block.key for node in lone_jobs for block in node.blocks.values())
    arranged = [
        Arranger(partial(wordings.of, kept=kept), excerpt.guards_of, job_ids).items(
            roots, frozenset(excerpt.copies)
        )
        for excerpt, roots in zip(excerpts, trees, strict=True)
    ]
    for excerpt, items in zip(excerpts, arranged, strict=True):
        for line in lines_in(items):
            _settle(line, excerpt.untouched(line.blocks))
    switches.decide([c for items in arranged for c in conditionals_in(items)], everyone, known)
    new_knobs = [_new_knobs(items) for items in arranged]
    all_new = list(dict.fromkeys(knob for knobs in new_knobs for knob in knobs))
    naming.name_all(all_new, (knob.name for knob in known))
    return [
        InferredTemplate(_Writer(excerpt).write(items), knobs, _shared(excerpt, roots))
        for excerpt, roots, items, knobs in zip(excerpts, trees, arranged, new_knobs, strict=True)
    ]


def _settle(line: TemplateLine, untouched: Origin | None) -> None:
    if untouched:
        line.parts, line.tail = [], None
    elif line.tail and line.tail.branches[0].variants == line.tail.domain:
        line.parts = [*line.parts, line.tail.branches[0].blocks[0].text]
        line.tail = None
    variant, block = next(iter(line.blocks.items()))
    for index, part in enumerate(line.parts):
        if isinstance(part, KnobSpelling):
            before, after = (
                text_of(p, variant) for p in (line.parts[:index], line.parts[index + 1 :])
            )
            part.knob.uses.append(Use(block, before, after))
            # Printed in a key, it adds one setting and drops another, which only a switch may do.
            if (
                len(before) < len(block.text[: block.value_at].rstrip())
                and block.kind != "job"
                and block.has_key
            ):
                part.knob.needs_choices |= bool("".join(part.values.values()).strip())


def _new_knobs(items: list[Item]) -> list[KnobDraft]:
    printed = (
        p.knob for line in lines_in(items) for p in line.parts if isinstance(p, KnobSpelling)
    )
    tests = (
        branch.test for conditional in conditionals_in(items) for branch in conditional.branches
    )
    knobs = [*printed, *(test.knob for test in tests if test and test.knob)]
    return [knob for knob in dict.fromkeys(knobs) if knob.is_new]


def _shared(excerpt: Excerpt, roots: list[AlignedLine]) -> dict[str, int]:
    nodes = [node for root in roots for node in root.flattened() if len(node.blocks) > 1]
    return {variant: sum(variant in node.blocks for node in nodes) for variant in excerpt.copies}


class _Writer:
    def __init__(self, excerpt: Excerpt) -> None:
        self._excerpt = excerpt

    def write(self, items: list[Item]) -> list[str]:
        return list(self._items(items, 0))

    def _items(self, items: list[Item], depth: int) -> Iterator[str]:
        for item in _joined(items):
            if isinstance(item, TemplateLine):
                yield from self._notes(item, (0, 1))
                yield self._line(item)
                continue
            yield from self._notes(next(lines_in([item])), (0,))
            for tag, branch in zip(_tags(item), item.branches, strict=True):
                yield "  " * depth + tag
                yield from self._items(branch.items, depth + 1)
            yield "  " * depth + "{% endif %}"

    def _notes(self, line: TemplateLine, sides: Sequence[int]) -> Iterator[str]:
        for origin in self._excerpt.origins_of(line.blocks):
            for side in sides:
                yield from origin.notes[side]
                origin.notes[side].clear()

    def _line(self, line: TemplateLine) -> str:
        if origin := self._excerpt.untouched(line.blocks):
            return origin.source
        if not line.tail:
            return source_of(line.parts)
        pairs = zip(_tags(line.tail), line.tail.branches, strict=True)
        tail = "".join(tag + branch.blocks[0].text for tag, branch in pairs)
        return source_of(line.parts) + tail + "{% endif %}"


def _tags(conditional: Conditional) -> list[str]:
    tags = []
    for index, branch in enumerate(conditional.branches):
        test = branch.test
        source = test and (
            test.source.replace("{}", test.knob.name, 1) if test.knob else test.source
        )
        tags.append(f"{{% {'elif' if index else 'if'} {source} %}}" if source else "{% else %}")
    return tags


def _joined(items: list[Item]) -> list[Item]:
    """Neighbours that turned out to have the same condition become one conditional."""
    kept: list[Item] = []
    for item in items:
        last = kept[-1] if kept else None
        if (
            isinstance(last, Conditional)
            and isinstance(item, Conditional)
            and adjoin(last, item)
            and _tags(last) == _tags(item)
        ):
            for ours, theirs in zip(last.branches, item.branches, strict=True):
                ours.items += theirs.items
            last.opens = item.opens or last.opens
        else:
            kept.append(item)
    return kept
