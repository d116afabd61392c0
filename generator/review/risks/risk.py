"""What one risk adds to "Needs care", and the wording that risks share."""

from __future__ import annotations

from typing import Any, NamedTuple

from generator.base.text import shortened
from generator.compare.changes import Change
from generator.compare.show import change_json, shown, where
from generator.output.blocks import Code, Span, Spans
from generator.review.sides import FileChange

_MOST_CHANGES = 4


class Risk(NamedTuple):
    # One sentence for each thing that a reviewer should stop for.
    items: list[Spans]
    # Its keys in the JSON's `care`, which also hold what is too harmless for an item.
    data: dict[str, Any]


def changes_json(file: FileChange, change: Change) -> dict[str, object]:
    return {"file": file.path, **change_json(change)}


def listed(changes: list[Change], skip: int) -> list[Span]:
    spans: list[Span] = []
    for change in changes[:_MOST_CHANGES]:
        place = Code(where(change.label[skip:] or change.label))
        old, new = (Code(shortened(shown(value), 70)) for value in (change.old, change.new))
        if change.kind in ("changed", "moved"):
            spans += ["; ", place, " ", old, " → ", new]
            continue
        verb, value = ("adds ", new) if change.kind == "added" else ("drops ", old)
        whole_event = change.path[0] == "on" and len(change.path) == 2
        spans += ["; ", verb, place] if whole_event else ["; ", verb, place, " ", value]
    rest = len(changes) - _MOST_CHANGES
    return spans[1:] + ([f"; and {rest} more"] if rest > 0 else [])
