"""Check names that a change takes away. A required one would block every merge."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from generator.base.errors import counted
from generator.output.blocks import Code, Span, Spans, Strong, codes
from generator.review.risks.risk import Risk
from generator.review.sides import Review
from generator.workflow.aggregates import aggregate_jobs
from generator.workflow.evaluator import Scope
from generator.workflow.instances import checks_of
from generator.workflow.repository import Workflows
from generator.workflow.situation import runs_on_pull_requests
from generator.workflow.unknown import PartlyKnown

_NAMES_WIDTH = 90


class Reporter(NamedTuple):
    """What reports a check name."""

    name: str
    file: str
    job: str
    is_finish: bool
    on_pull_requests: bool


class CheckChanges(NamedTuple):
    # Finish jobs come first in each list.
    vanished: list[Reporter]
    # These still exist, but no pull request starts them.
    stopped: list[Reporter]
    started: list[Reporter]


def check(review: Review) -> Risk:
    checks = check_changes(review)
    data = {key: [each._asdict() for each in found] for key, found in checks._asdict().items()}
    return Risk([*_finish_items(checks), *_check_items(checks)], {"checks": data})


def check_changes(review: Review) -> CheckChanges:
    if not review.files:
        return CheckChanges([], [], [])
    before, after = (_reporters(side.workflows) for side in review.comparable.values())
    return CheckChanges(
        [old for name, old in before.items() if name not in after],
        [
            old
            for name, old in before.items()
            if old.on_pull_requests and name in after and not after[name].on_pull_requests
        ],
        [
            new
            for name, new in after.items()
            if new.on_pull_requests and not (name in before and before[name].on_pull_requests)
        ],
    )


def _reporters(workflows: Workflows) -> dict[str, Reporter]:
    scope = Scope({"inputs": {}, "github": PartlyKnown("github", {"event_name": "pull_request"})})
    found = []
    # A workflow that is only ever called reports under its callers' names.
    for workflow in (each for each in workflows if set(each.events) != {"workflow_call"}):
        finish_jobs, on_pull_requests = aggregate_jobs(workflow), runs_on_pull_requests(workflow)
        for job in workflow.jobs.values():
            found += [
                Reporter(check.name, workflow.path, job.id, job in finish_jobs, on_pull_requests)
                for check in checks_of(workflows, job, scope)
            ]
    reporters: dict[str, Reporter] = {}
    for reporter in sorted(found, key=lambda each: (not each.on_pull_requests, not each.is_finish)):
        reporters.setdefault(reporter.name, reporter)
    return reporters


def _finish_items(checks: CheckChanges) -> Iterator[Spans]:
    successors = [each.name for each in checks.started if each.is_finish]
    instead: list[Span] = [" New on pull requests: ", *codes(successors), "."] if successors else []
    for lost, fate in (
        (checks.vanished, "vanishes"),
        (checks.stopped, "stops reporting on pull requests"),
    ):
        for check in (each for each in lost if each.is_finish and each.on_pull_requests):
            warning = "If it is a required check, every merge will block."
            yield [Strong("Finish job"), " ", Code(check.name), f" {fate}. {warning}", *instead]


def _check_items(checks: CheckChanges) -> Iterator[Spans]:
    vanished = [check for check in checks.vanished if check.on_pull_requests]
    for lost, one, many in (
        (vanished, "vanishes from", "vanish from"),
        (checks.stopped, "stops reporting on", "stop reporting on"),
    ):
        for file in dict.fromkeys(check.file for check in lost if not check.is_finish):
            names = [check.name for check in lost if check.file == file and not check.is_finish]
            fate = f" {one if len(names) == 1 else many} pull requests: "
            amount = Strong(counted(len(names), "check name"))
            yield [amount, " of ", Code(posixpath.basename(file)), fate, *_some(names), "."]
    # These block no merge, but dashboards and monitors know them.
    if others := [check.name for check in checks.vanished if not check.on_pull_requests]:
        fate = f" {'vanishes' if len(others) == 1 else 'vanish'} from other runs: "
        yield [Strong(counted(len(others), "check name")), fate, *_some(others), "."]


def _some(names: list[str]) -> list[Span]:
    """As many of the shortest names as fill about a line."""
    names = sorted(names, key=len)
    fitting = sum(length <= _NAMES_WIDTH for length in accumulate(map(len, names)))
    return codes(names, max(fitting, 1) + 1)
