"""Finds finish jobs: those that sum up others, so that one check can be required."""

from __future__ import annotations

import re
from collections.abc import Iterator

from generator.workflow.expressions import Expression, expressions_in
from generator.workflow.model import Job, Step, Workflow, strings_in

_IDLE_COMMAND = re.compile(r"""(echo\b[^|>;&`]*|true|:|exit 0|/bin/true|#.*)?""")


def aggregate_jobs(workflow: Workflow) -> list[Job]:
    needed = {need for job in workflow.jobs.values() for need in workflow.needed_by(job)}
    return [
        job
        for job in workflow.jobs.values()
        if job.needs
        and job not in needed
        and (reads_all_needs(job) or (job.steps and all(map(is_idle, job.steps))))
    ]


def reads_all_needs(job: Job) -> bool:
    return any(any(_whole_needs(tree)) for tree in expressions_of(job))


def expressions_of(job: Job) -> Iterator[Expression]:
    for path, text in strings_in(job.data):
        yield from expressions_in(text, condition=path[-1] == "if")


def is_idle(step: Step) -> bool:
    """Whether the step only prints something."""
    script = re.sub(r"\$\{\{.*?\}\}", "", step.run)
    return "run" in step.data and all(
        _IDLE_COMMAND.fullmatch(line.strip()) for line in script.split("\n")
    )


def _whole_needs(node: Expression) -> Iterator[bool]:
    if node.kind == "context":
        yield node.value == "needs"
    elif not (node.kind == "index" and node.operands[0].kind == "context"):
        for operand in node.operands:
            yield from _whole_needs(operand)
