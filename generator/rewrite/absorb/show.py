"""The edits that only some variants have, and the two things that can be done with them."""

from __future__ import annotations

from collections.abc import Iterator

from generator.base.text import split_lines
from generator.family.publish import Plan
from generator.output.blocks import Block, Bullets, Heading
from generator.output.text_diff import edit_diff
from generator.rewrite.absorb.edits import Edit

_MOST_LINES = 40


def undecided_blocks(edits: list[Edit]) -> Iterator[Block]:
    for edit in edits:
        yield Heading([f"{edit.output.path} has an edit that other variants lack"])
        yield edit_diff(edit.old, edit.new, _MOST_LINES)
    yield Heading(["Nothing was changed. Choose one:"])
    yield Bullets(
        [
            ["`wfgen absorb --all-variants` gives it to every variant."],
            ['`wfgen absorb --why "REASON"` keeps it as a deliberate difference.'],
        ]
    )


def spread_blocks(planned: Plan) -> Iterator[Block]:
    """Knobs in the new text were guessed, so the user should see what the others got."""
    for drift in planned.drifts:
        if drift.output and drift.on_disk:
            yield Heading([f"{drift.path} gets:"])
            yield edit_diff(split_lines(drift.on_disk), split_lines(drift.output.text), _MOST_LINES)
