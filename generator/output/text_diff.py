"""Two texts as the lines that one lacks and the other has."""

from __future__ import annotations

from generator.base.alignment import line_edits
from generator.base.errors import counted
from generator.output.blocks import Diff, DiffLine


def edit_diff(old: list[str], new: list[str], most: int | None) -> Diff:
    lines = []
    for start, end, new_start, new_end in line_edits(old, new):
        lines += [DiffLine("-", line) for line in old[start:end]]
        lines += [DiffLine("+", line) for line in new[new_start:new_end]]
    rest = lines[most:] if most else []
    return Diff(
        lines[:most] + [DiffLine(" ", f"… and {counted(len(rest), 'more line')}")] * bool(rest)
    )
