"""What a command would write, for `--dry-run`."""

from __future__ import annotations

from collections.abc import Iterator

from generator.alignment import line_edits
from generator.errors import counted
from generator.family.publish import Plan
from generator.report.document import Block, Diff, DiffLine, Heading
from generator.snapshot import WorkTree
from generator.text import decode_loosely, split_lines

_MOST_RENDERED_LINES = 12


def plan_blocks(planned: Plan) -> Iterator[Block]:
    """Sources in full. Of a rendered file, which follows from them, only the start."""
    tree = WorkTree(planned.project.snapshot.root)
    for path, data in planned.edits.items():
        before = tree.read(path)
        verb = "remove" if data is None else "create" if before is None else "update"
        yield Heading([f"would {verb} {path}"])
        old, new = (split_lines(decode_loosely(side or b"")) for side in (before, data))
        yield edit_diff(old, new, None if path in planned.source_edits else _MOST_RENDERED_LINES)
    yield Heading(["Nothing was written."])


def edit_diff(old: list[str], new: list[str], most: int | None) -> Diff:
    lines = []
    for start, end, new_start, new_end in line_edits(old, new):
        lines += [DiffLine("-", line) for line in old[start:end]]
        lines += [DiffLine("+", line) for line in new[new_start:new_end]]
    rest = lines[most:] if most else []
    return Diff(
        lines[:most] + [DiffLine(" ", f"… and {counted(len(rest), 'more line')}")] * bool(rest)
    )
