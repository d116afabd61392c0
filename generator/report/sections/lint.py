"""The lint findings that the change adds or mends."""

from __future__ import annotations

from generator.errors import counted
from generator.report.document import Block, Bullets, Code, Fold, Spans, Strong
from generator.report.findings import finding_json
from generator.report.sections import Section
from generator.review.findings import finding_changes
from generator.review.sides import Review
from generator.rules.finding import Finding

POSITION = 60
_MOST_OPEN = 8


def section(review: Review) -> Section:
    added, mended = finding_changes(review)
    blocks: list[Block] = [Bullets([_item(f) for f in added[:_MOST_OPEN]])] if added else []
    for title, rest in (("more new finding", added[_MOST_OPEN:]), ("mended finding", mended)):
        blocks += (
            [Fold(counted(len(rest), title), [Bullets([_item(f) for f in rest])])] if rest else []
        )
    data = {"added": list(map(finding_json, added)), "mended": list(map(finding_json, mended))}
    return Section(
        "Lint", blocks, {"lint": data}, counted(len(added), "new finding") if added else ""
    )


def _item(finding: Finding) -> Spans:
    return [
        Strong(finding.rule),
        " at ",
        Code(str(finding.source or finding.location)),
        f": {finding.message}.",
    ]
