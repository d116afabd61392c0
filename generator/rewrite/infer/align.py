"""Lines up the outlines of several copies: job with job, step with step, line with line."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from generator.base import alignment
from generator.base.alignment import overlap, text_likeness
from generator.yamlfile.outline import OutlineLine, outline

Column = dict[str, OutlineLine]
_ALIKE = 0.5


@dataclass(eq=False)
class AlignedLine:
    """One line, as each variant that has it writes it."""

    blocks: Column
    lead: list[AlignedLine]
    children: list[AlignedLine]

    @property
    def first(self) -> OutlineLine:
        return next(iter(self.blocks.values()))

    def flattened(self) -> list[AlignedLine]:
        return [*self.lead, self, *(node for child in self.children for node in child.flattened())]


def align(
    copies: Mapping[str, list[OutlineLine]], own_words: Mapping[str, Sequence[str]]
) -> list[AlignedLine]:
    """`own_words` are texts that a variant is known to print, such as its suffix."""
    return _Aligner(own_words).nodes(copies)


def counterparts(old: list[str], new: list[str]) -> alignment.Pairs:
    """Which new line each old one became, changed or not. Whole jobs and steps come and go."""
    roots = align({"old": outline(old), "new": outline(new)}, {})
    shared = (node.blocks for root in roots for node in root.flattened() if len(node.blocks) == 2)
    pairs = [(blocks["old"].index, blocks["new"].index) for blocks in shared]
    for start, end, new_start, new_end in list(alignment.gaps(pairs, len(old), len(new))):
        if end - start == new_end - new_start == 1:
            pairs.append((start, new_start))
            continue
        found = alignment.equal_pairs(old[start:end], new[new_start:new_end])
        if len(found) * 2 > max(end - start, new_end - new_start):
            pairs += [(start + a, new_start + b) for a, b in found]
    return sorted(pairs)


def _shape(block: OutlineLine) -> tuple[str, bool, str]:
    """Lines of different shapes cannot share what stands below them."""
    opens = block.kind in ("key", "job", "step") and block.value[:1] in "|>&#"
    return block.kind, opens, block.key if block.kind == "step" else ""


class _Aligner:
    def __init__(self, own_words: Mapping[str, Sequence[str]]) -> None:
        self._own_words = own_words
        self._lines = cache(self._lines_below)

    def nodes(self, copies: Mapping[str, list[OutlineLine]]) -> list[AlignedLine]:
        columns: list[Column] = []
        for variant, blocks in copies.items():
            if blocks:
                columns = self._with(columns, variant, blocks)
        return [
            AlignedLine(
                column,
                self.nodes({variant: block.lead for variant, block in column.items()}),
                self.nodes({variant: block.children for variant, block in column.items()}),
            )
            for column in columns
        ]

    def _with(self, columns: list[Column], variant: str, blocks: list[OutlineLine]) -> list[Column]:
        def likeness(floor: float, index: int, new_index: int) -> float:
            members = columns[index].items()
            return max(self._likeness(*each, variant, blocks[new_index], floor) for each in members)

        names = [self._identity(variant, block) for block in blocks]
        known = ([self._identity(*each) for each in column.items()] for column in columns)
        wanted = set(names)
        theirs = [next((name for name in each if name in wanted), each[0]) for each in known]
        pairs = alignment.in_order(alignment.unique_pairs(theirs, names))
        for gap in list(alignment.gaps(pairs, len(columns), len(blocks))):
            # Where one thing stands against one, it takes less to believe that they correspond.
            floor = 0.2 if gap[1] - gap[0] == gap[3] - gap[2] == 1 else _ALIKE
            pairs += alignment.likeliest_pairs(gap, partial(likeness, floor))
        merged: list[Column] = []
        at = new_at = 0
        for index, new_index in [*sorted(pairs), (len(columns), len(blocks))]:
            merged += columns[at:index] + [{variant: block} for block in blocks[new_at:new_index]]
            if index < len(columns):
                merged.append({**columns[index], variant: blocks[new_index]})
            at, new_at = index + 1, new_index + 1
        return merged

    def _blurred(self, variant: str, text: str) -> str:
        for word in self._own_words.get(variant, ()):
            text = text.replace(word, "")
        return text.strip()

    def _identity(self, variant: str, block: OutlineLine) -> str:
        if block.kind in ("job", "key"):
            return self._blurred(variant, block.key) + (":" if _shape(block)[1] else ": …")
        return self._blurred(variant, block.text)

    def _lines_below(self, variant: str, block: OutlineLine) -> frozenset[str]:
        own = frozenset({self._blurred(variant, block.text)})
        return own.union(*(self._lines(variant, child) for child in block.children))

    def _likeness(
        self, left: str, old: OutlineLine, right: str, new: OutlineLine, floor: float
    ) -> float:
        if _shape(old) != _shape(new):
            return 0
        if old.kind == "blank":
            return 0.1 + 0.1 * (old.text == new.text)
        names = self._identity(left, old), self._identity(right, new)
        head = 1.0 if old.text == new.text or names[0] == names[1] else text_likeness(*names)
        if old.children or new.children:
            lines = overlap(self._lines(left, old), self._lines(right, new))
            score = (head + lines + overlap(old.words, new.words)) / 3
            if (
                old.key == new.key == "name"
                and floor == _ALIKE
                and max(head - 0.6, lines - 0.8) < 0
            ):
                return 0
        elif old.kind == "key":
            # Two settings are not one because they have the same value.
            return head if head >= _ALIKE and old.value == new.value else 0
        else:
            score = max(head, floor if old.kind == "item" and floor < _ALIKE else 0)
        if head == 1 and names[0] not in ("-", "- run: |"):
            return 1 + score
        return score if score >= (_ALIKE if old.kind in ("key", "comment") else floor) else 0
