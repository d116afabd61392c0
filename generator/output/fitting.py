"""Shortens a document until it fits a screen or a comment, and marks each cut."""

from __future__ import annotations

import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from generator.base.errors import counted
from generator.base.text import shortened
from generator.output import markdown, terminal
from generator.output.blocks import (
    Block,
    Bullets,
    Diff,
    DiffLine,
    Fold,
    Graph,
    Heading,
    Paragraph,
    Span,
    Spans,
    Strong,
    Table,
)
from generator.output.folding import thinned

# GitHub's limit is 65,536. The rest is room for the comment's marker.
COMMENT_CHARACTERS = 65_000
TEXT_LINES = 80
_LONGEST_TEXT = 400

Size = Callable[[Sequence[Block]], int]


class _Limits(NamedTuple):
    """How much of each block is kept."""

    # The number of lines that are kept below one entry of a diff.
    detail: int
    # The number of entries that are kept of a diff, a list or a table.
    entries: int


_SHORT_ENTRIES = _Limits(2, sys.maxsize)
_TIGHTENING_LIMITS = [
    *(_Limits(detail, 400) for detail in (25, 12, 6, 3)),
    _SHORT_ENTRIES,
    *(_Limits(2, entries) for entries in (400, 200, 100, 60, 40, 30, 20, 12, 8)),
    *(_Limits(1, entries) for entries in (16, 12, 9, 7, 5, 4, 3, 2)),
]


def fitted_text(blocks: Sequence[Block]) -> str:
    """Render the blocks for a terminal, shortened to about `TEXT_LINES` lines."""

    def notice(left_out: int) -> Spans:
        return [Strong(f"{counted(left_out, 'line')} left out."), " To see all, add --all."]

    return terminal.render(_fitted(blocks, TEXT_LINES, terminal.height, notice, may_fold=True))


def fitted_markdown(blocks: Sequence[Block], limit: int = COMMENT_CHARACTERS) -> str:
    """Render the blocks as Markdown, shortened to `limit` characters."""

    def notice(_: int) -> Spans:
        return [Strong("Cut to fit a comment."), " Run `wfgen report --all` to see all of it."]

    # Markdown comes with its diffs already folded by weight.
    return markdown.render(_fitted(blocks, limit, _characters, notice, may_fold=False))


def _characters(blocks: Sequence[Block]) -> int:
    """Return the length of the blocks as Markdown, including the blank line that follows.

    The length is in UTF-16 units, which is the stricter way of counting characters.
    """
    return len(markdown.render(blocks).encode("utf-16-le")) // 2 + 2


def _fitted(
    blocks: Sequence[Block], limit: int, size: Size, notice: Callable[[int], Spans], may_fold: bool
) -> Sequence[Block]:
    """Return the blocks shortened to `limit`, with a notice after the first block if any were cut.

    The first block is the verdict. Each top-level heading starts a part. The most important parts
    come first, so cutting starts with the last part.
    """
    if (whole := size(blocks)) <= limit:
        return blocks
    parts: list[list[Block]] = []
    for block in blocks:
        if not parts or (isinstance(block, Heading) and block.level == 1):
            parts.append([])
        parts[-1].append(block)
    kept, sizes = list(parts), list(map(size, parts))
    limit -= size([Paragraph(notice(whole))])
    # The lists right after the verdict are warnings. They are cut only after all other parts have
    # shrunk to a few lines.
    warnings = len(list(takewhile(lambda part: isinstance(part[-1], Bullets), parts[1:])))
    # In each round a part keeps at least `limit // divisor`, and the first `spared` parts stay
    # whole.
    for divisor, spared in ((8, 1 + warnings), (16, 1 + warnings), (16, 0), (limit, 0)):
        for index in reversed(range(spared, len(parts))):
            excess, least = sum(sizes) - limit, limit // divisor
            if excess > 0 and sizes[index] > least:
                room = max(least, sizes[index] - excess)
                kept[index] = _within(parts[index], room, size, may_fold)
                sizes[index] = size(kept[index])
    verdict, *rest = [block for part in kept for block in part] or [Paragraph([])]
    return [verdict, Paragraph(notice(whole - sum(sizes))), *rest]


def _within(part: Sequence[Block], room: int, size: Size, may_fold: bool) -> list[Block]:
    """Return the part shortened to fit `room`: first within each block, then by dropping blocks."""
    cut = list(part)
    for limits in _TIGHTENING_LIMITS:
        too_long, cut = cut, list(_cut(part, limits))
        if cut != too_long and size(cut) <= room:
            return cut
        if limits == _SHORT_ENTRIES and may_fold and (few := _heaviest(cut, room)):
            return few
    count, left = 0, room - size([Paragraph([_more(10**6, "part")])])
    while count < len(cut) and (left := left - size(cut[count : count + 1])) >= 0:
        count += 1
    # Drop a title if the diff or list that it introduces is dropped.
    if 1 < count < len(cut) and isinstance(cut[count], Diff | Bullets):
        has_title = isinstance(cut[count - 1], Paragraph)
        count = count - 1 if has_title else count
    rest = sum(not isinstance(block, Diff) and size([block]) > 0 for block in cut[count:])
    return [*cut[:count], Paragraph([_more(rest or 1, "part")])] if count else []


def _heaviest(part: Sequence[Block], room: int) -> list[Block]:
    """Return the part with as many of its heaviest changes as fit, or nothing if none does."""
    most = bisect_right(range(1, room), room, key=lambda n: terminal.height(thinned(part, n)))
    return list(thinned(part, most)) if most else []


def _cut(blocks: Sequence[Block], limits: _Limits) -> Iterator[Block]:
    """Yield the blocks, each shortened to the limits and with a note of what it lost."""
    count = limits.entries
    for block in blocks:
        if isinstance(block, Diff):
            yield Diff(list(_cut_diff(block, limits)))
        elif isinstance(block, Bullets):
            kept = [_shortened_spans(item) for item in block.items[:count]]
            yield block._replace(
                items=kept + [[note] for note in _overflow_notes(block.items, count, "item")]
            )
        elif isinstance(block, Table):
            yield Table(
                _shortened_spans(block.header),
                [_shortened_spans(row) for row in block.rows[:count]],
            )
            yield from (Paragraph([note]) for note in _overflow_notes(block.rows, count, "row"))
        elif isinstance(block, Fold):
            notes = [Paragraph([note]) for note in _overflow_notes(block.blocks, count * 2, "part")]
            yield block._replace(blocks=[*_cut(block.blocks[: count * 2], limits), *notes])
        elif isinstance(block, Graph):
            yield block if len(block.nodes) <= count else Paragraph(["… a graph is left out."])
        else:
            yield block._replace(spans=_shortened_spans(block.spans))


def _cut_diff(diff: Diff, limits: _Limits) -> Iterator[DiffLine]:
    """Yield the lines of a diff that fit the limits, with notes in place of the other lines."""
    entries = diff.entries
    ranked = sorted(range(len(entries)), key=lambda index: -entries[index][0].weight)
    # A note in place of one line saves nothing.
    dropped = set(ranked[limits.entries :] if len(entries) > limits.entries + 1 else [])
    lines = [line for index, entry in enumerate(entries) if index not in dropped for line in entry]
    # Removed and added lines are shortened separately, so that some of both remain.
    for (depth, _), each in groupby(lines, lambda line: (line.depth, line.sign)):
        run = [line._replace(text=shortened(line.text, _LONGEST_TEXT)) for line in each]
        if not depth or len(run) <= limits.detail + 1:
            yield from run
        else:
            yield from run[: limits.detail]
            yield DiffLine(" ", _more(len(run) - limits.detail, "line"), depth)
    if dropped:
        yield DiffLine(" ", f"… and {len(dropped)} more")


def _more(count: int, noun: str) -> str:
    return f"… and {counted(count, f'more {noun}')}"


def _overflow_notes(items: Sequence[object], kept: int, noun: str) -> list[str]:
    """Return a list with one "… and N more" note, or an empty list if all items are kept."""
    return [_more(len(items) - kept, noun)] if len(items) > kept else []


def _shortened_spans(spans: Spans) -> list[Span]:
    return [
        shortened(span, _LONGEST_TEXT)
        if isinstance(span, str)
        else span._replace(text=shortened(span.text, _LONGEST_TEXT))
        for span in spans
    ]
