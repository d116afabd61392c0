"""The edits that only some variants have, and the two things that can be done with them."""

from __future__ import annotations

from collections.abc import Iterator

from generator.errors import counted
from generator.report.document import Block, Bullets, Diff, DiffLine, Heading
from generator.report.plan import edit_lines
from generator.rewrite.edits import Edit

_MOST_LINES = 40


def undecided_blocks(edits: list[Edit]) -> Iterator[Block]:
    for edit in edits:
        yield Heading([f"{edit.output.path} has an edit that other variants lack"])
        lines = edit_lines(edit.old, edit.new)
        rest = [DiffLine(" ", f"… and {counted(len(lines) - _MOST_LINES, 'more line')}")]
        yield Diff(lines[:_MOST_LINES] + (rest if lines[_MOST_LINES:] else []))
    yield Heading(["Nothing was changed. Choose one:"])
    yield Bullets(
        [
            ["`wfgen absorb --all-variants` gives it to every variant."],
            ['`wfgen absorb --why "REASON"` keeps it as a deliberate difference.'],
        ]
    )
