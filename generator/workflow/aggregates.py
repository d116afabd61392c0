"""Finds finish jobs: those that sum up others, so that one check can be required."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from generator.workflow.expressions import WRAPPED, Expression, expressions_in
from generator.workflow.model import Job, Step, Workflow, strings_in

_IDLE_COMMAND = re.compile(r"""(echo\b[^|>;&`]*|true|:|exit 0|/bin/true|#.*)?""")
_FAILING = ("exit 1", "false")


@lru_cache(maxsize=4096)
def aggregate_jobs(workflow: Workflow) -> list[Job]:
    needed = {need for job in workflow.jobs.values() for need in workflow.needed_by(job)}
    return [
        job
        for job in workflow.jobs.values()
        if job.needs
        and (
            _judges_needs(job) or (job not in needed and job.steps and all(map(is_idle, job.steps)))
        )
    ]


def _judges_needs(job: Job) -> bool:
    """A job whose `if` alone reads them, and that then does real work, only guards that work."""
    places = [
        path
        for path, text in strings_in(job.data)
        if "needs" in text.lower()
        and any(any(_whole_needs(tree)) for tree in expressions_in(text, path[-1] == "if"))
    ]
    only_fails = job.steps and all(is_idle(step, _FAILING) for step in job.steps)
    return bool(places) and (places != [("if",)] or bool(only_fails))


def is_idle(step: Step, also: tuple[str, ...] = ()) -> bool:
    """Whether the step only prints something, and that is not a result of the work."""
    script = WRAPPED.sub(lambda found: "" if found[2] else found[0], step.run)
    return (
        "run" in step.data
        and ".outputs." not in step.run
        and all(
            _IDLE_COMMAND.fullmatch(line.strip()) or line.strip() in also
            for line in script.split("\n")
        )
    )


def _whole_needs(node: Expression) -> Iterator[bool]:
    if node.kind == "context":
        yield node.value == "needs"
    elif not (node.kind == "index" and node.operands[0].kind == "context"):
        for operand in node.operands:
            yield from _whole_needs(operand)
