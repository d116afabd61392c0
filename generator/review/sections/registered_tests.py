"""Each suite that changed, with the shard that a new test lands in and the headroom left."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from generator.base.errors import Problem, counted
from generator.output.blocks import Block, Bullets, Code, Paragraph, Spans
from generator.review.section import Section
from generator.review.sides import Review, problems_only_in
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
    if not review.registries:
        return []
    before, after = (side.catalog.suites for side in review.comparable.values())
    changes = []
    for key in sorted({*before, *after}):
        empty = Suite(key, [], [], [], False)
        change = SuiteChange(before.get(key, empty), after.get(key, empty))
        old, new = (sorted((test.file, test.seconds) for test in side.tests) for side in change)
        changes += [change] if old != new else []
    return changes


def new_problems(review: Review) -> list[Problem]:
    """The files and registrations that can no longer be read, and so drop out of the counts."""
    if not review.registries:
        return []
    before, after = review.registries[review.base], review.registries[review.head]
    for problem in problems_only_in(before, after):
        review.note_failure("its registered tests", review.base, problem)
    return problems_only_in(after, before)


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
        for problem in problems:
            review.note_failure("its registered tests", review.head, problem)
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
