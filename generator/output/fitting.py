"""Cuts a document's detail, visibly, until its Markdown fits in a comment."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from generator.base.errors import counted
from generator.base.text import shortened
from generator.output import markdown
from generator.output.blocks import (
    Block,
    Bullets,
    Diff,
    DiffLine,
    Fold,
    Graph,
    Paragraph,
    Span,
    Spans,
    Strong,
    Table,
)

# GitHub's limit is 65,536. The rest is room for the comment's marker.
COMMENT_CHARACTERS = 65_000
_LONGEST_TEXT = 400
_NOTICE = Paragraph([Strong("Cut to fit a comment."), " Run wfgen report to see all of it."])


def fitted_markdown(blocks: Sequence[Block], limit: int = COMMENT_CHARACTERS) -> str:
    """The first block is the verdict, and always stays."""
    text = markdown.render(blocks)
    kept = list(blocks)
    for most in (200, 60, 20, 8, 3):
        if _length(text) <= limit:
            return text
        kept = list(_cut(blocks, most))
        text = markdown.render([*kept[:1], _NOTICE, *kept[1:]])
    parts = [markdown.render([block]) for block in (*kept[:1], _NOTICE, *kept[1:])]
    room, count = limit - 100, 0
    while count < len(parts) and (room := room - _length(parts[count]) - 2) > 0:
        count += 1
    rest = [f"… and {counted(len(parts) - count, 'more part')}."] if parts[count:] else []
    return "\n\n".join(parts[:count] + rest)


def _length(text: str) -> int:
    """In UTF-16 units, the stricter of the ways to count characters."""
    return len(text.encode("utf-16-le")) // 2


def _cut(blocks: Sequence[Block], most: int) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Diff):
            lines = [
                line._replace(text=shortened(line.text, _LONGEST_TEXT))
                for line in block.lines[:most]
            ]
            yield Diff(lines + [DiffLine(" ", note) for note in _rest(block.lines, most, "line")])
        elif isinstance(block, Bullets):
            # These are the warnings, so they give way last.
            kept = [_short(item) for item in block.items[: most * 10]]
            yield Bullets(kept + [[note] for note in _rest(block.items, most * 10, "item")])
        elif isinstance(block, Table):
            yield Table(_short(block.header), [_short(row) for row in block.rows[:most]])
            yield from (Paragraph([note]) for note in _rest(block.rows, most, "row"))
        elif isinstance(block, Fold):
            inner = block.blocks[: most * 3]
            notes = [Paragraph([note]) for note in _rest(block.blocks, most * 3, "part")]
            yield block._replace(blocks=[*_cut(inner, most), *notes])
        elif isinstance(block, Graph):
            yield block if len(block.nodes) <= most else Paragraph(["… a graph is left out."])
        else:
            yield block._replace(spans=_short(block.spans))


def _rest(items: Sequence[object], most: int, noun: str) -> list[str]:
    return [f"… and {counted(len(items) - most, f'more {noun}')}"] if len(items) > most else []


def _short(spans: Spans) -> list[Span]:
    return [
        shortened(span, _LONGEST_TEXT)
        if isinstance(span, str)
        else span._replace(text=shortened(span.text, _LONGEST_TEXT))
        for span in spans
    ]
