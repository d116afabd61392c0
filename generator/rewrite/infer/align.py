"""Lines up the outlines of several copies: job with job, step with step, line with line."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice, starmap
from typing import NamedTuple

from generator.base import alignment
from generator.base.alignment import overlap, text_likeness
from generator.rewrite.infer import guesses
from generator.yamlfile.outline import OutlineLine, outline

# Lines that correspond, by variant.
Column = dict[str, OutlineLine]
# A line is compared with twice so many copies at most, so that the work grows as the copies do.
_SAMPLED = 6


class Move(NamedTuple):
    """One of the places of a line that the variants have in different places."""

    # The same in each place.
    name: str
    is_earlier: bool


@dataclass(eq=False)
class AlignedLine:
    """One line, as each variant that has it writes it."""

    copies: Column
    # The comments and blank lines above it.
    lead: list[AlignedLine]
    children: list[AlignedLine]
    # What each variant calls it, without that variant's own words.
    names: Mapping[str, str]
    moved: Move | None = None

    @property
    def first(self) -> OutlineLine:
        return next(iter(self.copies.values()))

    def flattened(self) -> list[AlignedLine]:
        return [*self.lead, self, *(each for child in self.children for each in child.flattened())]


def align(
    copies: Mapping[str, list[OutlineLine]], own_words: Mapping[str, Sequence[str]]
) -> list[AlignedLine]:
    """`own_words` are texts that a variant is known to print, such as its suffix."""
    return _Aligner(copies, own_words).aligned(copies)


def old_and_new_lines(old: list[str], new: list[str]) -> alignment.Pairs:
    """Which new line each old one became, changed or not. Whole jobs and steps come and go."""
    roots = align({"old": outline(old), "new": outline(new)}, {})
    shared = (each.copies for root in roots for each in root.flattened() if len(each.copies) == 2)
    pairs = [(column["old"].index, column["new"].index) for column in shared]
    for start, end, new_start, new_end in list(alignment.gaps(pairs, len(old), len(new))):
        if end - start == new_end - new_start == 1:
            pairs.append((start, new_start))
            continue
        found = alignment.equal_pairs(old[start:end], new[new_start:new_end])
        if guesses.is_same_text_edited(len(found), max(end - start, new_end - new_start)):
            pairs += [(start + a, new_start + b) for a, b in found]
    return sorted(pairs)


def _has_name(line: OutlineLine) -> bool:
    return not line.is_trivia and line.text.strip() not in guesses.ANONYMOUS_STEPS


def _shape(line: OutlineLine) -> tuple[str, bool, str]:
    """Lines of different shapes cannot share what stands below them."""
    opens = line.kind in ("key", "job", "step") and line.value[:1] in "|>&#"
    return line.kind, opens, line.key if line.kind == "step" else ""


def _sample(column: Column) -> Iterable[tuple[str, OutlineLine]]:
    """Of many copies, the most typical and the oddest so far. The next is an odd one too."""
    if len(column) <= 2 * _SAMPLED:
        return column.items()
    return [*islice(column.items(), _SAMPLED), *islice(reversed(column.items()), _SAMPLED)]


def _heaviest_in_order(pairs: alignment.Pairs, lines: list[OutlineLine]) -> alignment.Pairs:
    """Of two steps that changed places, the shorter has moved, since it will be stored twice."""
    if alignment.in_order(pairs) == pairs:
        return pairs
    sizes = [sum(1 for _ in line.walk()) for line in lines]
    room = max(sizes)
    each_line = [(a * room + at, b * room + at) for a, b in pairs for at in range(sizes[b])]
    return [(a // room, b // room) for a, b in alignment.in_order(each_line) if a % room == 0]


@cache
def _as_word(word: str) -> re.Pattern[str]:
    """`arm` is not in `warm`."""
    before, after = "(?<![a-z])" * word[:1].isalpha(), "(?![a-z])" * word[-1:].isalpha()
    return re.compile(before + re.escape(word) + after)


class _Aligner:
    def __init__(
        self, copies: Mapping[str, list[OutlineLine]], own_words: Mapping[str, Sequence[str]]
    ) -> None:
        self._own_words = own_words
        self._lines = cache(self._lines_below)
        self._identity = cache(self._name)
        order = self._most_alike_first(copies) if len(copies) > 2 else list(copies)
        self._rank = {variant: rank for rank, variant in enumerate(order)}

    def _most_alike_first(self, copies: Mapping[str, list[OutlineLine]]) -> list[str]:
        """Early pairings bind later ones, so the typical copy starts and the odd ones come last."""
        lines = {
            variant: frozenset[str]().union(*(self._lines(variant, root) for root in roots))
            for variant, roots in copies.items()
        }
        counts = Counter(line for own in lines.values() for line in own)

        def oddness(variant: str) -> tuple[int, str]:
            return sum(len(copies) - 2 * counts[line] for line in lines[variant]), variant

        return sorted(copies, key=oddness)

    def aligned(self, copies: Mapping[str, list[OutlineLine]]) -> list[AlignedLine]:
        if not any(copies.values()):
            return []
        columns: list[Column] = []
        for variant in sorted(filter(copies.get, copies), key=self._rank.__getitem__):
            columns = self._with_variant(columns, variant, copies[variant])
        columns = [{v: column[v] for v in copies if v in column} for column in columns]
        return [
            AlignedLine(
                column,
                self.aligned({variant: line.lead for variant, line in column.items()}),
                self.aligned({variant: line.children for variant, line in column.items()}),
                {variant: self._identity(variant, line) for variant, line in column.items()},
            )
            for column in columns
        ]

    def _with_variant(
        self, columns: list[Column], variant: str, lines: list[OutlineLine]
    ) -> list[Column]:
        """Adds one variant's lines: first by unique names, then by likeness between those."""

        def likeness(floor: float, index: int, new_index: int) -> float:
            if index in moved or new_index in new_moved:
                return 0
            members = _sample(columns[index])
            return max(self._likeness(*each, variant, lines[new_index], floor) for each in members)

        def name_of(owner: str, line: OutlineLine) -> str:
            """A comment that both copies have word for word may name either of them."""
            return line.text if line.text in comments else self._identity(owner, line)

        def name_of_column(column: Column) -> str:
            """The first of its names that this variant has too, or else its first."""
            shared = (name for name in starmap(name_of, column.items()) if name in wanted)
            return next(shared, name_of(*next(iter(column.items()))))

        comments = {line.text for line in lines if line.kind == "comment"}
        if comments:
            comments &= {line.text for column in columns for line in column.values()}
        names = [name_of(variant, line) for line in lines]
        wanted = set(names)
        theirs = list(map(name_of_column, columns))
        namesakes = alignment.unique_pairs(theirs, names)
        pairs = _heaviest_in_order(namesakes, lines)
        # What stands elsewhere under its own name is no edit of whatever took its place.
        moved = {a: b for a, b in set(namesakes) - set(pairs) if _has_name(lines[b])}
        new_moved = set(moved.values())
        for gap in list(alignment.gaps(pairs, len(columns), len(lines))):
            one_against_one = gap[1] - gap[0] == gap[3] - gap[2] == 1
            floor = guesses.ALIKE_IN_SAME_PLACE if one_against_one else guesses.ALIKE
            pairs += alignment.likeliest_pairs(gap, partial(likeness, floor))
        merged: list[Column] = []
        at = new_at = 0
        for index, new_index in [*sorted(pairs), (len(columns), len(lines))]:
            merged += columns[at:index] + [{variant: line} for line in lines[new_at:new_index]]
            if index < len(columns):
                columns[index][variant] = lines[new_index]
                merged.append(columns[index])
            at, new_at = index + 1, new_index + 1
        return merged

    def _without_own_words(self, variant: str, text: str) -> str:
        """`build-arm` and `build-x86` are the same job, once each loses its suffix."""
        for word in self._own_words.get(variant, ()):
            text = _as_word(word).sub("", text)
        return text.strip()

    def _name(self, variant: str, line: OutlineLine) -> str:
        if line.kind in ("job", "key"):
            return self._without_own_words(variant, line.key) + (":" if _shape(line)[1] else ": …")
        return self._without_own_words(variant, guesses.variable_set_by(line) or line.text)

    def _lines_below(self, variant: str, line: OutlineLine) -> frozenset[str]:
        own = frozenset({self._without_own_words(variant, line.text)})
        return own.union(*(self._lines(variant, child) for child in line.children))

    def _likeness(
        self, left: str, old: OutlineLine, right: str, new: OutlineLine, floor: float
    ) -> float:
        """0 if it is under `floor`, and over 1 for lines of the same name, which always pair."""
        if _shape(old) != _shape(new):
            return 0
        if old.kind == "blank":
            return guesses.BLANK_LIKENESS * (2 if old.text == new.text else 1)
        names = self._identity(left, old), self._identity(right, new)
        head = 1.0 if old.text == new.text or names[0] == names[1] else text_likeness(*names)
        if old.children or new.children:
            lines = overlap(self._lines(left, old), self._lines(right, new))
            score = (head + lines + overlap(old.words, new.words)) / 3
        elif old.kind == "key":
            # Two settings are not one because they have the same value.
            return head if head >= guesses.ALIKE and old.value == new.value else 0
        else:
            score = max(head, floor if old.kind == "item" and floor < guesses.ALIKE else 0)
        if head == 1 and names[0] not in guesses.ANONYMOUS_STEPS:
            return 1 + score
        # Squared, so that one close pair outweighs two loose ones.
        least = guesses.ALIKE if old.kind in ("key", "comment") else floor
        return score**2 if score >= least else 0
