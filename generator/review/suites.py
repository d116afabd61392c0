"""The suites that a change adds tests to, or takes them from."""

from __future__ import annotations

from typing import NamedTuple

from generator.errors import Problem, WfgenError
from generator.review.sides import Review
from generator.suites.catalog import Suite
from generator.suites.registrations import Registration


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
