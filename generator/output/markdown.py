"""A document as GitHub-flavoured Markdown, in which every string stays text."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Sequence

from generator.output import mermaid
from generator.output.blocks import (
    Block,
    Bullets,
    Code,
    Diff,
    DiffLine,
    Fold,
    Graph,
    Heading,
    Paragraph,
    Span,
    Table,
)
from generator.output.escaping import ZERO_WIDTH_SPACE, one_line, without_commands

_MARKUP = re.compile(
    r"[\\`*\[\]<>|~&$#!]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]"
)
# GitHub links mentions, references, addresses and emoji after Markdown, so no backslash stops it.
_AUTOLINK = re.compile(r"@(?=\w)|#(?=\d)|:(?=//|[\w+-]+:)|(?i:\bwww(?=\.)|\bgh(?=-\d))")
# GitHub's diff highlighting knows `!` for a change.
_SIGNS = {"~": "!"}


def render(blocks: Iterable[Block]) -> str:
    return without_commands("\n\n".join(filter(None, map(_block, blocks))))


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{'#' * (block.level + 2)} {_spans(block.spans)}"
    if isinstance(block, Paragraph):
        return _spans(block.spans)
    if isinstance(block, Bullets):
        return "\n".join(f"- {_spans(item)}" for item in block.items)
    if isinstance(block, Diff):
        return _fenced("diff", [_diff_line(line) for line in block.lines])
    if isinstance(block, Table):
        header, *rows = (" | ".join(map(_cell, row)) for row in (block.header, *block.rows))
        rule = " | ".join("---" for _ in block.header)
        return "\n".join(f"| {row} |" for row in (header, rule, *rows))
    if isinstance(block, Graph):
        return _fenced("mermaid", mermaid.lines(block))
    assert isinstance(block, Fold)
    summary = html.escape(_unlinked(one_line(block.summary)))
    return f"<details>\n<summary>{summary}</summary>\n\n{render(block.blocks)}\n\n</details>"


def _spans(spans: Iterable[Span]) -> str:
    return "".join(map(_span, spans)).strip()


def _span(span: Span) -> str:
    if isinstance(span, str):
        return _MARKUP.sub(r"\\\g<0>", _unlinked(one_line(span)))
    if not isinstance(span, Code):
        return f"**{_span(span.text)}**"
    text = one_line(span.text) or '""'
    ticks = "`" * (_longest_ticks(text) + 1)
    padding = " " if "`" in text or text != text.strip() else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def _cell(span: Span) -> str:
    if not isinstance(span, Code):
        return _span(span)
    # A table splits its cells before it looks for code, and a backslash could undo our escape.
    return _span(span.text) if "\\|" in span.text else _span(span).replace("|", "\\|")


def _unlinked(text: str) -> str:
    return _AUTOLINK.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", text)


def _diff_line(line: DiffLine) -> str:
    return f"{_SIGNS.get(line.sign, line.sign)} {'    ' * line.depth}{one_line(line.text)}".rstrip()


def _fenced(language: str, lines: Sequence[str]) -> str:
    body = "\n".join(lines)
    fence = "`" * max(3, _longest_ticks(body) + 1)
    return f"{fence}{language}\n{body}\n{fence}" if lines else ""


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
