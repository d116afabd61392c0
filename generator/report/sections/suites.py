"""Each suite that changed, with the shard that a new test lands in and the headroom left."""

from __future__ import annotations

from collections.abc import Iterator

from generator.errors import counted
from generator.report.document import Block, Bullets, Code, Paragraph, Spans
from generator.report.sections import Section
from generator.report.suites import landing_spans
from generator.review.sides import Review
from generator.review.suites import SuiteChange, new_problems, suite_changes

POSITION = 50
_MOST_TESTS = 5


def section(review: Review) -> Section:
    changes = suite_changes(review)
    data = [
        change.after.key._asdict()
        | {
            "tests": [len(side.tests) for side in change],
            "seconds": [side.seconds for side in change],
        }
        | {"added": [test.file for test in change.added]}
        for change in changes
    ]
    blocks = [block for change in changes for block in _blocks(change)]
    headlines = [counted(len(changes), "suite changes", "suites change")] if changes else []
    if problems := new_problems(review):
        blocks.insert(
            0, Bullets([[Code(str(each.location)), f": {each.message}."] for each in problems])
        )
        headlines.append(counted(len(problems), "unreadable registration"))
    return Section("Registered tests", blocks, {"suites": data}, "; ".join(headlines))


def _blocks(change: SuiteChange) -> Iterator[Block]:
    before, after = change
    key = after.key
    amounts = (
        f"{len(before.tests)} → {len(after.tests)} tests, {after.seconds - before.seconds:+g} s"
    )
    yield Paragraph(
        [Code(f"{key.suite}: {amounts}"), f" ({key.backend}{', nightly' * key.nightly})"],
        wrap=False,
    )
    items: list[Spans] = []
    for test in change.added[:_MOST_TESTS]:
        places = [landing_spans(landing) for landing in after.landings(test)]
        nowhere = "no job is known to run it" if after.may_be_run else "no job runs this suite"
        items += [[Code(test.file), ": ", *place] for place in places or [[nowhere]]]
    items += (
        [[f"… and {counted(len(rest), 'more test')}"]]
        if (rest := change.added[_MOST_TESTS:])
        else []
    )
    yield from [Bullets(items)] if items else []
