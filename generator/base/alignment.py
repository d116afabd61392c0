"""Lines up two sequences: by equal items, and in the gaps between those by likeness.

`equal_pairs` is a patience diff. It pairs the items that stand once on each side, and then does
the same in each gap, so that a line as common as `steps:` never decides what belongs together.
`likeliest_pairs` then tells an item that was edited from one that went and another that came.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from generator.base.text import shortened

# Each is an index into the old sequence, and one into the new.
Pairs = list[tuple[int, int]]
# Start and end in the old sequence, then in the new.
Range = tuple[int, int, int, int]

# Likeness is asked of every pair in a gap, so in a huge gap only near the diagonal.
# Up to 200 lines against 200, every pair is asked.
_MOST_COMPARISONS = 40_000
# Where order says nothing, about so many of the things that went are compared with each that came.
_CANDIDATES = 32
_WORD = re.compile(r"[^\W_]+")


def equal_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> Pairs:
    """Indexes of equal items, in order. Items that stand once on each side lead the way."""
    pairs: Pairs = []
    pending = [(0, len(old), 0, len(new))]
    while pending:
        start, end, new_start, new_end = pending.pop()
        while start < end and new_start < new_end and old[start] == new[new_start]:
            pairs.append((start, new_start))
            start, new_start = start + 1, new_start + 1
        while start < end and new_start < new_end and old[end - 1] == new[new_end - 1]:
            end, new_end = end - 1, new_end - 1
            pairs.append((end, new_end))
        left, right = old[start:end], new[new_start:new_end]
        found = in_order(unique_pairs(left, right))
        if found:
            pending += [
                (start + a, start + b, new_start + c, new_start + d)
                for a, b, c, d in gaps(found, len(left), len(right))
            ]
        elif left and right:
            huge = len(left) * len(right) > _MOST_COMPARISONS
            blocks = SequenceMatcher(None, left, right, autojunk=huge).get_matching_blocks()
            found = [(a + step, b + step) for a, b, size in blocks for step in range(size)]
        pairs += [(start + a, new_start + b) for a, b in found]
    return sorted(pairs)


def unique_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> Pairs:
    """Indexes of the items that stand exactly once on each side, wherever that is."""
    in_old, in_new = Counter(old), Counter(new)
    places = {item: index for index, item in enumerate(new) if in_new[item] == 1 == in_old[item]}
    return [(index, places[item]) for index, item in enumerate(old) if item in places]


def shared_start(sequences: Sequence[Sequence[Hashable]]) -> int:
    """How many items all of them begin with."""
    columns = enumerate(zip(*sequences, strict=False))
    return next((at for at, items in columns if len(set(items)) > 1), min(map(len, sequences)))


def telling_excerpts(texts: Sequence[str], width: int) -> list[str]:
    """Each text within `width`. Long ones start near their first difference."""
    is_long = len(texts) > 1 and max(map(len, texts)) > width
    start = max(0, shared_start(texts) - width // 4) if is_long else 0
    return [shortened("…" * bool(start) + text[start:], width) for text in texts]


def shared_ends(sequences: Sequence[Sequence[Hashable]]) -> tuple[int, int]:
    """How many items all of them begin with, and how many of the rest they all end with."""
    start = shared_start(sequences)
    return start, shared_start([sequence[start:][::-1] for sequence in sequences])


def in_order(pairs: Pairs) -> Pairs:
    """The most pairs that can be kept without any two crossing."""
    # The longest increasing subsequence. For each length, `ends` has the lowest new index at which
    # a chain ends, and `last_of_length` that link in `chains`. Each link names the one before it.
    ends: list[int] = []
    chains: list[tuple[tuple[int, int], int]] = []
    last_of_length: list[int] = []
    for pair in sorted(pairs):
        length = bisect_left(ends, pair[1])
        chains.append((pair, last_of_length[length - 1] if length else -1))
        ends[length : length + 1] = [pair[1]]
        last_of_length[length : length + 1] = [len(chains) - 1]
    kept, at = [], last_of_length[-1] if last_of_length else -1
    while at >= 0:
        pair, at = chains[at]
        kept.append(pair)
    return kept[::-1]


def gaps(pairs: Pairs, old_size: int, new_size: int) -> Iterator[Range]:
    """The old and new ranges that lie between the pairs."""
    start, new_start = 0, 0
    for end, new_end in [*pairs, (old_size, new_size)]:
        if end > start or new_end > new_start:
            yield start, end, new_start, new_end
        start, new_start = end + 1, new_end + 1


def line_edits(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Range]:
    return list(gaps(equal_pairs(old, new), len(old), len(new)))


def likeliest_pairs(gap: Range, likeness: Callable[[int, int], float]) -> Pairs:
    """The ordered pairing of a gap with the most likeness. Zero means never paired."""
    start, end, new_start, new_end = gap
    rows, columns = end - start, new_end - new_start
    # However wide the gap is, a row's band must reach the middle of the next, or the path ends.
    reach = max(max(_MOST_COMPARISONS, columns + rows) // max(rows, 1), 2)
    # From each cell on: the most likeness to be had, and the step down and right that gets it.
    best: dict[tuple[int, int], tuple[float, int, int]] = {}
    nothing = (0.0, 0, 0)
    # From the end backwards, so that of two equal choices the earlier item is paired.
    for row in reversed(range(rows)):
        middle = row * columns // rows
        for column in reversed(range(max(middle - reach, 0), min(middle + reach, columns))):
            gain = likeness(start + row, new_start + column)
            best[row, column] = max(
                (best.get((row + 1, column + 1), nothing)[0] + gain if gain else -1.0, 1, 1),
                (best.get((row + 1, column), nothing)[0], 1, 0),
                (best.get((row, column + 1), nothing)[0], 0, 1),
            )
    pairs, row, column = [], 0, 0
    while (row, column) in best:
        _, down, right = best[row, column]
        if down and right:
            pairs.append((start + row, new_start + column))
        row, column = row + down, column + right
    return pairs


def promising_pairs(
    old: Mapping[str, frozenset[str]], new: Mapping[str, frozenset[str]]
) -> Iterator[tuple[str, str]]:
    """Each new name with a bounded number of old ones: those that share its rarest words."""
    holders: dict[str, list[str]] = {}
    for name, words in old.items():
        for word in words:
            holders.setdefault(word, []).append(name)
    for rank, (name, words) in enumerate(new.items()):
        found: dict[str, None] = {}
        shared = (holders[word] for word in sorted(words) if word in holders)
        for sharing in sorted(shared, key=len):
            # Where many share a word, each new name takes other ones, so that all find a partner.
            at = rank * len(sharing) // len(new)
            found |= dict.fromkeys(sharing[max(at - _CANDIDATES, 0) : at + _CANDIDATES])
            if len(found) >= _CANDIDATES:
                break
        yield from ((each, name) for each in found)


@lru_cache(maxsize=50_000)
def words_of(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


def overlap(left: frozenset[Hashable], right: frozenset[Hashable]) -> float:
    """From 0 for nothing in common to 1 for the same."""
    return 2 * len(left & right) / (len(left) + len(right)) if left or right else 1.0


def text_likeness(left: str, right: str) -> float:
    return overlap(words_of(left), words_of(right))
