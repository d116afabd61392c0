"""A call goes elsewhere."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from generator.compare.changes import Change
from generator.compare.show import shown
from generator.output.blocks import Code, Spans, Strong, codes
from generator.review.risks.risk import Risk
from generator.review.sides import FileChange, Review


def check(review: Review) -> Risk:
    return Risk([*_call_items(review.files)], {})


def call_changes(file: FileChange) -> list[Change]:
    return [c for c in file.unfolded if c.job and c.path[2:] == ("uses",) and c.kind == "changed"]


def _call_items(files: list[FileChange]) -> Iterator[Spans]:
    callers: dict[tuple[str, str], list[str]] = {}
    for file in files:
        for change in call_changes(file):
            old, new = (posixpath.basename(shown(each)) for each in (change.old, change.new))
            callers.setdefault((old, new), []).append(file.file_name)
    for (old, new), names in callers.items():
        files_named = codes(list(dict.fromkeys(names)))
        yield [
            Strong("Calls"),
            " in ",
            *files_named,
            " go to ",
            Code(new),
            ", not ",
            Code(old),
            ".",
        ]
