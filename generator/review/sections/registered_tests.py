"""Each suite that changed, with the shard that a new test lands in and the headroom left."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from generator.base.errors import Problem, WfgenError, counted
from generator.output.blocks import Block, Bullets, Code, Paragraph, Spans
from generator.review.section import Section
from generator.review.sides import Review
from generator.suites.catalog import Suite
from generator.suites.registrations import Registration
from generator.suites.show import placement_spans


class SuiteChange(NamedTuple):
    before: Suite
    after: Suite

    @property
    def added(self) -> list[Registration]:
        known = {test.file for test in self.before.tests}
        return [test for test in self.after.tests if test.file not in known]


def suite_changes(review: Review) -> list[SuiteChange]:
    try:
        # The head first: git knows a file of the base by its id, without reading it.
        after, before = (side.repository.catalog.suites for side in (review.head, review.base))
    except WfgenError:
        return []
    changes = []
    for key in sorted({*before, *after}):
        empty = Suite(key, [], [], [], False)
        change = SuiteChange(before.get(key, empty), after.get(key, empty))
        old, new = (sorted((test.file, test.seconds) for test in side.tests) for side in change)
        changes += [change] if old != new else []
    return changes


def new_problems(review: Review) -> list[Problem]:
    """The files and registrations that can no longer be read, and so drop out of the counts."""
    try:
        after, before = (side.repository.catalog.problems for side in (review.head, review.base))
    except WfgenError:
        return []
    known = {(each.location and each.location.file, each.message) for each in before}
    return [
        each for each in after if (each.location and each.location.file, each.message) not in known
    ]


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
        places = [placement_spans(placement) for placement in after.placements(test)]
        nowhere = "no job is known to run it" if after.may_be_run else "no job runs this suite"
        items += [[Code(test.file), ": ", *place] for place in places or [[nowhere]]]
    items += (
        [[f"… and {counted(len(rest), 'more test')}"]]
        if (rest := change.added[_MOST_TESTS:])
        else []
    )
    yield from [Bullets(items)] if items else []
