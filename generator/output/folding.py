"""Folds a section's detail, so that Markdown shows a line for each thing until it is clicked."""

from __future__ import annotations

from collections.abc import Sequence

from generator.base.errors import counted
from generator.base.text import shortened
from generator.output import terminal
from generator.output.blocks import Block, Diff, Fold, Paragraph

_GIST_WIDTH = 80


def folded(blocks: Sequence[Block], room: int) -> list[Block]:
    """At most about `room` lines stay open. The longest diffs fold first, each under its title."""
    kept: list[list[Block]] = []
    for block in blocks:
        if isinstance(block, Diff) and kept and isinstance(kept[-1][-1], Paragraph):
            kept[-1].append(block)
        else:
            kept.append([block])
    excess = sum(map(_height, kept)) - room
    for each in sorted(kept, key=_height, reverse=True):
        title, diff = each[0], each[-1]
        if excess > 0 and isinstance(title, Paragraph) and isinstance(diff, Diff):
            excess -= _height(each) - 1
            each[:] = [Fold(f"{terminal.plain(title.spans)} {_gist(diff)}", [diff])]
    shown = [block for each in kept[:room] for block in each]
    rest = [block for each in kept[room:] for block in each]
    return shown + ([Fold(f"And {len(kept) - room} more", rest)] if rest else [])


def _height(blocks: Sequence[Block]) -> int:
    return sum(1 if isinstance(block, Fold) else terminal.height([block]) for block in blocks)


def _gist(diff: Diff) -> str:
    entries = [line for line in diff.lines if not line.depth and line.text.strip()]
    if not entries:
        return counted(len(diff.lines), "line")
    first = (
        f"{entries[0].sign.strip('~')} {shortened(entries[0].text.strip(), _GIST_WIDTH)}".strip()
    )
    return f"{first}, and {len(entries) - 1} more" if entries[1:] else first
