"""A workflow starts on more, or on less."""

from __future__ import annotations

from collections.abc import Iterator

from generator.compare.changes import Change
from generator.output.blocks import Code, Spans, Strong, codes
from generator.review.risks.risk import Risk, changes_json, listed
from generator.review.sides import FileChange, Review
from generator.workflow.model import dig
from generator.workflow.situation import PULL_REQUEST_EVENTS

_NARROWING = ("paths", "paths-ignore", "branches", "branches-ignore")


def check(review: Review) -> Risk:
    return Risk(
        [item for file in review.files for item in _trigger_items(file)],
        {"triggers": [changes_json(f, c) for f in review.files for c in trigger_changes(f)]},
    )


def trigger_changes(file: FileChange) -> list[Change]:
    """Not those inside an input: a new dropdown entry starts nothing."""
    return [c for c in file.unfolded if c.path[0] == "on" and c.path[2:3] != ("inputs",)]


def _trigger_items(file: FileChange) -> Iterator[Spans]:
    name, changes = Code(file.file_name), trigger_changes(file)
    if file.new and not file.old:
        which = " of the repaired " if file.kind == "repaired" else " of the new "
        yield [Strong("Triggers"), which, name, ": ", *codes(list(file.new.events)), "."]
    elif changes:
        yield [Strong("Triggers"), " of ", name, ": ", *listed(changes, skip=1), "."]
    for event in (
        sorted(PULL_REQUEST_EVENTS & set(file.old.events)) if file.old and file.new else ()
    ):
        before, after = (
            any(dig(side.events, event, key) for key in _NARROWING)
            for side in (file.old, file.new)
            if side
        )
        if after and not before:
            yield [
                name,
                " now skips some pull requests, and a required check of it would block those.",
            ]
