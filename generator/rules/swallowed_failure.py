"""A test command that can fail while its step passes."""

from __future__ import annotations

from collections.abc import Iterator

from generator.rules.finding import Finding, Repository
from generator.scripts.failures import swallowed
from generator.scripts.programs import test_program

NAME = "swallowed-failure"


def check(repository: Repository) -> Iterator[Finding]:
    for run in repository.step_runs():
        # That says in the open that a failure is accepted.
        if run.step.data.get("continue-on-error") is True:
            continue
        for command in run.commands:
            if (program := test_program(command)) and (found := swallowed(command)):
                yield Finding(
                    run.location(command.line + found.lines_below),
                    run.job.id,
                    f"in '{run.job.id}', {program} can fail and its step still pass: {found.how}",
                    "Let the step fail. If that is not wanted, say so with `continue-on-error`.",
                    program,
                )
