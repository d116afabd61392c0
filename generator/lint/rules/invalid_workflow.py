"""A file that GitHub would refuse."""

from __future__ import annotations

from collections.abc import Iterator

from generator.base.errors import Location, WfgenError
from generator.lint.finding import ERROR, Finding, Repository
from generator.workflow.validity import faults

NAME = "invalid-workflow"


def check(repository: Repository) -> Iterator[Finding]:
    for path in repository.linted_paths:
        workflow = repository.workflows.load(path)
        if isinstance(workflow, WfgenError):
            yield unreadable(path, workflow)
            continue
        for place, message, remedy, line in faults(workflow):
            job = str(place[1]) if place[:1] == ("jobs",) and place[1:] else None
            yield Finding(workflow.location(place, line), job, message, remedy, severity=ERROR)


def unreadable(path: str, error: WfgenError) -> Finding:
    message, location, remedy, _ = error.problem
    line = (location and location.line) or 1
    return Finding(Location(path, line), None, message, remedy, severity=ERROR, rule=NAME)
