"""A test command that can fail while its step passes."""

from __future__ import annotations

from collections.abc import Iterator

from generator.lint.finding import Finding, Repository
from generator.scripts.failures import swallowed
from generator.scripts.programs import test_program
from generator.scripts.shell import Command

NAME = "swallowed-failure"


def check(repository: Repository) -> Iterator[Finding]:
    for run in repository.step_runs():
        # That says in the open that a failure is accepted.
        if run.step.data.get("continue-on-error") is True:
            continue
        for index, command in enumerate(run.commands):
            if (program := test_program(command)) and (found := swallowed(command)):
                if any(_is_retry(command, later) for later in run.commands[index + 1 :]):
                    continue
                yield Finding(
                    run.location(command.line + found.lines_below),
                    run.job.id,
                    f"in '{run.job.id}', {program} can fail and its step still pass: {found.how}",
                    "Let the step fail. If that is not wanted, say so with `continue-on-error`.",
                    program,
                )


def _is_retry(command: Command, later: Command) -> bool:
    reruns = not {"--lf", "--last-failed", "--rerun-failed"}.isdisjoint(later.words)
    return (reruns or later.words == command.words) and not swallowed(later)
