"""A finish job that can pass although a job failed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from generator.lint.finding import Finding, Repository, live_jobs
from generator.scripts.programs import test_program
from generator.workflow.aggregates import aggregate_jobs, is_idle
from generator.workflow.evaluator import Scope, condition_tree
from generator.workflow.expressions import ExpressionError
from generator.workflow.model import Job, Workflow

NAME = "gate-misses-job"
_GATE_NAME = re.compile("(?i)finish|gate|required|all.?(green|checks|passed)")
_MESSENGER = re.compile("(?i)notif|slack|discord|report|summary|comment")


def check(repository: Repository) -> Iterator[Finding]:
    for workflow in repository.linted:
        jobs = live_jobs(workflow)
        gates = [job for job in aggregate_jobs(workflow) if job in jobs]
        gates = [job for job in gates if _can_fail(job) or not _MESSENGER.search(job.id)]
        for gate in gates:
            yield from _passes_anyway(workflow, gate)
        yield from _missed_jobs(repository, workflow, jobs, gates)


def _passes_anyway(workflow: Workflow, gate: Job) -> Iterator[Finding]:
    if _is_skipped(gate, failure=True):
        message = f"'{gate.id}' is skipped, and so passes, when a job that it needs fails"
        remedy = "Give it `if: always()`, and a step that fails unless every need passed."
        yield Finding(workflow.location((*gate.path, "if")), gate.id, message, remedy)
    elif all(map(is_idle, gate.steps)) and gate.steps and _GATE_NAME.search(gate.id):
        message = f"'{gate.id}' has no step that can fail, so it passes whatever fails"
        remedy = "Add a step that fails unless every need passed."
        yield Finding(workflow.location(gate.path), gate.id, message, remedy)


def _missed_jobs(
    repository: Repository, workflow: Workflow, jobs: list[Job], gates: list[Job]
) -> Iterator[Finding]:
    """The jobs that no finish job needs, reported at the one that needs the most."""
    # One that only raises an alarm is nobody's required check.
    verdicts = [gate for gate in gates if not _is_skipped(gate, failure=False) or _can_fail(gate)]
    if not verdicts:
        return
    covered = {job for gate in gates for job in (gate, *workflow.needed_by(gate))}
    widest = max(verdicts, key=lambda gate: len(gate.needs))
    for job in jobs:
        if job not in covered and _can_matter(repository, workflow, job, widest):
            message = f"'{widest.id}' does not need '{job.id}', so it can pass when that fails"
            location = workflow.location((*widest.path, "needs"))
            yield Finding(location, widest.id, message, "Add it to `needs`.", job.id)


def _is_skipped(job: Job, failure: bool) -> bool:
    scope = Scope(status={"success": not failure, "failure": failure, "cancelled": False})
    try:
        return scope.truth(condition_tree(job.condition)) is False
    except ExpressionError:
        return False


def _can_fail(job: Job) -> bool:
    return any(re.search(r"\bexit [1-9]", step.run) for step in job.steps)


def _can_matter(repository: Repository, workflow: Workflow, job: Job, gate: Job) -> bool:
    if job.data.get("continue-on-error") is True or _is_skipped(job, failure=False):
        return False
    # Reports and clean-ups come after the tests, whatever became of those.
    afterwards = job.needs and re.fullmatch(
        r"(\$\{\{)?\s*(always|!\s*cancelled)\(\)\s*(\}\})?", job.condition
    )
    tests = (test_program(c) for run in repository.steps.of(workflow, job) for c in run.commands)
    return gate not in workflow.ancestors(job) and not (afterwards and not any(tests))
