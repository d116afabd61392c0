"""The jobs that start or stop running, and what that does to each pool's peak."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from generator.report.document import Block, Bullets, Code, Fold, Paragraph, Spans, Strong, codes
from generator.report.sections import Section
from generator.review.runs import RunChange, run_changes
from generator.review.sides import Review

POSITION = 40
_MOST_OPEN = 4


def section(review: Review) -> Section:
    changes = run_changes(review)
    blocks = [block for change in changes[:_MOST_OPEN] for block in _blocks(change)]
    if rest := changes[_MOST_OPEN:]:
        blocks.append(
            Fold(f"And {len(rest)} more", [b for change in rest for b in _blocks(change)])
        )
    return Section("What will run", blocks, {"runs": [change._asdict() for change in changes]})


def _blocks(change: RunChange) -> Iterator[Block]:
    files = codes([posixpath.basename(path) for path in change.files], 3)
    yield Paragraph([Strong(f"On {', '.join(change.scenarios)}"), " in ", *files, ":"])
    items: list[Spans] = []
    for verb, jobs in (("Starts", change.starts), ("Stops", change.stops)):
        for runs, label in (("yes", verb), ("maybe", f"{verb}, where it depends on the run")):
            if names := [job for job in jobs if jobs[job] == runs]:
                items.append([f"{label}: ", *codes(names, 4)])
    peaks = [f"{label}: {old} → {new}" for label, (old, new) in change.peaks.items()]
    yield Bullets(items + [["Runners at once, ", Code(peak)] for peak in peaks])
