"""A workflow that GitHub would refuse runs nothing, and reports no check."""

from __future__ import annotations

from collections.abc import Iterator

from generator.output.blocks import Code, Spans, Strong
from generator.review.risks.risk import Risk
from generator.review.sides import FileChange, Review
from generator.workflow.validity import faults


def check(review: Review) -> Risk:
    return Risk([item for file in review.files for item in _refusal_items(file)], {})


def _refusal_items(file: FileChange) -> Iterator[Spans]:
    known = {fault.message for fault in faults(file.old)} if file.old else set()
    fresh = [f.message for f in faults(file.new) if f.message not in known] if file.new else []
    if reason := file.problem.message if file.problem else next(iter(fresh), ""):
        yield [Strong("GitHub would refuse"), " ", Code(file.file_name), f": {reason}."]
