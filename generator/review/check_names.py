"""Check names that a change takes away. A required one would block every merge."""

from __future__ import annotations

from typing import NamedTuple

from generator.review.sides import Review
from generator.workflow.aggregates import aggregate_jobs
from generator.workflow.evaluator import Scope
from generator.workflow.instances import checks_of
from generator.workflow.repository import Workflows
from generator.workflow.situation import runs_on_pull_requests
from generator.workflow.unknown import PartlyKnown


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
