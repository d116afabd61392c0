"""A workflow that GitHub would refuse runs nothing, and reports no check."""

from __future__ import annotations

from generator.output.blocks import Spans, Strong
from generator.review.risks.risk import Risk, grouped, in_files
from generator.review.sides import FileChange, Review
from generator.workflow.validity import faults


def check(review: Review) -> Risk:
    refused = grouped((reason, file.path) for file in review.files if (reason := _reason(file)))
    items: list[Spans] = [
        [Strong("GitHub would refuse"), " ", *in_files(review, paths), f": {reason}."]
        for reason, paths in refused.items()
    ]
    return Risk(items, {"refused": [{"reason": why, "files": at} for why, at in refused.items()]})


def _reason(file: FileChange) -> str:
    if file.problem:
        return file.problem.message
    found = [fault.message for fault in faults(file.new)] if file.new else []
    known = {fault.message for fault in faults(file.old)} if file.old and found else set()
    return next((message for message in found if message not in known), "")
