"""Cuts a document's detail, visibly, until it fits a screen or a comment."""

from __future__ import annotations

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

# GitHub's limit is 65,536. The rest is room for the comment's marker.
COMMENT_CHARACTERS = 65_000
TEXT_LINES = 80
_LONGEST_TEXT = 400

Size = Callable[[Sequence[Block]], int]


class _Most(NamedTuple):
    # Lines below one entry of a diff.
    detail: int
    # Of a diff, a list or a table.
    entries: int


_STEPS = [
    *(_Most(detail, 400) for detail in (25, 12, 6, 3)),
    *(_Most(2, entries) for entries in (400, 200, 100, 60, 40, 30, 20, 12, 8)),
    *(_Most(1, entries) for entries in (16, 12, 9, 7, 5, 4, 3, 2)),
]


def fitted_text(blocks: Sequence[Block]) -> str:
    def notice(left_out: int) -> Spans:
        return [Strong(f"{counted(left_out, 'line')} left out."), " To see all, add --all."]

    return terminal.render(_fitted(blocks, TEXT_LINES, terminal.height, notice))


def fitted_markdown(blocks: Sequence[Block], limit: int = COMMENT_CHARACTERS) -> str:
    def notice(_: int) -> Spans:
        return [Strong("Cut to fit a comment."), " Run wfgen report --all to see all of it."]

    return markdown.render(_fitted(blocks, limit, _characters, notice))


def _characters(blocks: Sequence[Block]) -> int:
    """In UTF-16 units, the stricter of the ways to count, with the blank line that follows."""
    return len(markdown.render(blocks).encode("utf-16-le")) // 2 + 2


def _fitted(
    blocks: Sequence[Block], limit: int, size: Size, notice: Callable[[int], Spans]
) -> Sequence[Block]:
    """The first block is the verdict. Each top heading starts a part, the most important first."""
    if (whole := size(blocks)) <= limit:
        return blocks
    parts: list[list[Block]] = []
    for block in blocks:
        if not parts or (isinstance(block, Heading) and block.level == 1):
            parts.append([])
        parts[-1].append(block)
    kept, sizes = list(parts), list(map(size, parts))
    limit -= size([Paragraph(notice(whole))])
    # The lists that follow the verdict are warnings. They stay until the rest is a few lines.
    warnings = len(list(takewhile(lambda part: isinstance(part[-1], Bullets), parts[1:])))
    # In each round, a part keeps at least this share of the limit.
    for share, spared in ((8, 1 + warnings), (16, 1 + warnings), (16, 0), (limit, 0)):
        for index in reversed(range(spared, len(parts))):
            excess, least = sum(sizes) - limit, limit // share
            if excess > 0 and sizes[index] > least:
                kept[index] = _within(parts[index], max(least, sizes[index] - excess), size)
                sizes[index] = size(kept[index])
    verdict, *rest = [block for part in kept for block in part] or [Paragraph([])]
    return [verdict, Paragraph(notice(whole - sum(sizes))), *rest]


def _within(part: Sequence[Block], room: int, size: Size) -> list[Block]:
    """Less of each block, and if that is not enough, fewer blocks."""
    for most in _STEPS:
        if size(cut := list(_cut(part, most))) <= room:
            return cut
    count, left = 0, room - size([Paragraph([_more(10**6, "part")])])
    while count < len(cut) and (left := left - size(cut[count : count + 1])) >= 0:
        count += 1
    # A title goes with what it introduces.
    if 1 < count < len(cut) and isinstance(cut[count], Diff | Bullets):
        count -= isinstance(cut[count - 1], Paragraph)
    rest = sum(not isinstance(block, Diff) and size([block]) > 0 for block in cut[count:])
    return [*cut[:count], Paragraph([_more(rest or 1, "part")])] if count else []


def _cut(blocks: Sequence[Block], most: _Most) -> Iterator[Block]:
    count = most.entries
    for block in blocks:
        if isinstance(block, Diff):
            yield Diff(list(_cut_diff(block.lines, most)))
        elif isinstance(block, Bullets):
            kept = [_short(item) for item in block.items[:count]]
            yield block._replace(
                items=kept + [[note] for note in _rest(block.items, count, "item")]
            )
        elif isinstance(block, Table):
            yield Table(_short(block.header), [_short(row) for row in block.rows[:count]])
            yield from (Paragraph([note]) for note in _rest(block.rows, count, "row"))
        elif isinstance(block, Fold):
            notes = [Paragraph([note]) for note in _rest(block.blocks, count * 2, "part")]
            yield block._replace(blocks=[*_cut(block.blocks[: count * 2], most), *notes])
        elif isinstance(block, Graph):
            yield block if len(block.nodes) <= count else Paragraph(["… a graph is left out."])
        else:
            yield block._replace(spans=_short(block.spans))


def _cut_diff(lines: Sequence[DiffLine], most: _Most) -> Iterator[DiffLine]:
    starts = [index for index, line in enumerate(lines) if not line.depth]
    # A note in place of one line saves nothing.
    dropped = starts[most.entries :] if len(starts) > most.entries + 1 else []
    # The old and the new lines are cut apart, so that some of both stay.
    for (depth, _), each in groupby(
        lines[: dropped[0] if dropped else None], lambda line: (line.depth, line.sign)
    ):
        run = [line._replace(text=shortened(line.text, _LONGEST_TEXT)) for line in each]
        if not depth or len(run) <= most.detail + 1:
            yield from run
        else:
            yield from run[: most.detail]
            yield DiffLine(" ", _more(len(run) - most.detail, "line"), depth)
    if dropped:
        yield DiffLine(" ", f"… and {len(dropped)} more")


def _more(count: int, noun: str) -> str:
    return f"… and {counted(count, f'more {noun}')}"


def _rest(items: Sequence[object], most: int, noun: str) -> list[str]:
    return [_more(len(items) - most, noun)] if len(items) > most else []


def _short(spans: Spans) -> list[Span]:
    return [
        shortened(span, _LONGEST_TEXT)
        if isinstance(span, str)
        else span._replace(text=shortened(span.text, _LONGEST_TEXT))
        for span in spans
    ]
