"""Refuses output that GitHub would refuse, and points at the sources behind it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from generator.base.errors import Location, Problem, WfgenError
from generator.base.text import split_lines
from generator.family.output import Output
from generator.workflow.validity import faults


def verify(outputs: Iterable[Output]) -> None:
    problems: dict[tuple[Location | None, str], Problem] = {}
    for output in outputs:
        for problem in _problems(output):
            # One template fault shows in every variant and in every turn of a loop.
            problems.setdefault((problem.location, problem.message), problem)
    if problems:
        raise WfgenError.of(list(problems.values()))


def _problems(output: Output) -> Iterator[Problem]:
    try:
        workflow = output.workflow
    except WfgenError as error:
        message, location, remedy, _ = error.problem
        yield _at_source(output, location.line if location else None, message, remedy)
        return
    for path, message, remedy, line in faults(workflow):
        yield _at_source(output, workflow.location(path, line).line, message, remedy)


def _at_source(output: Output, line: int | None, message: str, remedy: str) -> Problem:
    lines = split_lines(output.text)
    shown = lines[min(line or 1, len(lines)) - 1].strip()
    notes = [f"in {output.owner} it renders to {Location(output.path, line)}: {shown}"]
    for piece in output.values_in(line):
        assert piece.value_site
        what = f"the knob '{piece.knob}'" if piece.knob else f"'{piece.text.strip()}'"
        notes.append(f"{what} is set at {piece.value_site.location}")
    return Problem(message, output.source_of(line), remedy, tuple(dict.fromkeys(notes)))
