"""Deals with the workflows that call a family's, when its gate moves or a variant retires.

A workflow that calls only the gate is taken to want whichever variant is the gate, so its calls
follow the gate. Any other workflow keeps its variants, and changes only if one of the files that it
calls would no longer exist. What should replace a retired variant is left to the user.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from generator.base.errors import Location, Problem, WfgenError
from generator.base.snapshot import Edited
from generator.base.text import line_at, split_lines
from generator.family import header
from generator.family.model import Family
from generator.family.output import Output
from generator.family.project import Project
from generator.family.unique import by_version
from generator.lint.rules.reusable_call import interface_faults
from generator.rewrite.draft import Draft
from generator.rewrite.gate_checks import files_of
from generator.workflow.model import Job, Workflow, as_list
from generator.workflow.repository import Workflows
from generator.yamlfile.reader import locate


class Callers(NamedTuple):
    """The `uses:` lines that the user should review after a promotion."""

    # Unchanged calls of the old gate, in workflows that also call other variants.
    of_several: list[Location]
    # Unchanged calls in workflows that call only the promoted variant, which is now the gate.
    of_promoted: list[Location]
    # Calls that were changed to the new file of their variant, each with the variant's name.
    following: dict[Location, str]


def repoint(draft: Draft, before: Project, family: Family, promoted: str) -> Callers:
    """Update the hand-written callers in the draft, and return the calls that need a review.

    The roles must already be swapped in the draft. `family` belongs to the project `before`.
    """
    assert family.gate
    after, gate = draft.project, family.gate.name

    def moves(old: str, new: str) -> dict[str, str]:
        """Return the new path by old path, from variant `old` before to variant `new` after."""
        was, now = files_of(before, family.name, old), files_of(after, family.name, new)
        return {was[i].path: now[i].path for i in was if i in now and was[i].path != now[i].path}

    with_gate = moves(gate, promoted)
    with_variant = moves(gate, gate) | moves(promoted, promoted)
    variant_of = {
        path: output.variant.name
        for path, output in before.outputs.items()
        if output.family is family and output.variant
    }
    found = Callers([], [], {})
    for workflow in _hand_written_callers(after, list(variant_of)):
        jobs = (job for job in workflow.jobs.values() if job.callee in variant_of)
        calls = {_uses_line(workflow, job): job.callee or "" for job in jobs}
        variants = {variant_of[path] for path in calls.values()}
        if variants == {gate}:
            _move(draft, calls, with_gate)
        elif any(path not in after.outputs for path in calls.values()):
            for line in _move(draft, calls, with_variant):
                found.following[line] = variant_of[calls[line]]
        elif len(variants) > 1:
            found.of_several.extend(line for line in calls if variant_of[calls[line]] == gate)
        else:
            found.of_promoted.extend(line for line in calls if calls[line] in with_gate.values())
    return found


def _hand_written_callers(project: Project, paths: list[str]) -> list[Workflow]:
    workflows = Workflows(project.snapshot)
    callers = {each.path: each for path in paths for each, _ in workflows.callers_of(path)}
    return [each for _, each in sorted(callers.items()) if not header.is_generated(each.text)]


def _uses_line(workflow: Workflow, job: Job) -> Location:
    """Return the location of the line on which the job's `uses` value ends."""
    node = locate(workflow.root, (*job.path, "uses"))[1]
    assert node
    return Location(workflow.path, line_at(workflow.text, len(workflow.text[: node.end].rstrip())))


def _move(draft: Draft, calls: dict[Location, str], moves: dict[str, str]) -> list[Location]:
    """Point the calls at the new paths in `moves`, and return the lines that were changed."""
    moved = [line for line, path in calls.items() if path in moves]
    for line in moved:
        path = calls[line]
        draft.replace_in_line(line.file, line.line or 1, rf"([.$]/){re.escape(path)}", moves[path])
    return moved


def refuse_calls_of_retired(after: Project, retired: list[Output], heirs: list[str]) -> None:
    """Raise an error for each job that would be left to call one of the retired workflows."""
    gone = [output for output in retired if output.path not in after.outputs]
    removals = dict.fromkeys(output.path for output in gone)
    workflows = Workflows(Edited(after.snapshot, removals | after.rendered_files))
    problems = [
        _call_of_retired(after, caller, job, _successors(after, output, heirs, caller))
        for output in gone
        for caller, job in workflows.callers_of(output.path)
    ]
    if problems:
        raise WfgenError.of(problems)


def _successors(
    after: Project, retired: Output, heirs: list[str], caller: Workflow
) -> list[Output]:
    """Return the other variants' copies of a workflow: an heir's, the gate's, then the newest."""
    family = after.family(retired.family.name)
    variants = sorted(family.variants, key=by_version, reverse=True)
    variants.sort(key=lambda each: (each.name not in heirs, each is not family.gate))
    files = (files_of(after, family.name, variant.name).values() for variant in variants)
    copies = [output for each in files for output in each if output.template == retired.template]
    if {job.callee for job in caller.jobs.values()}.isdisjoint(each.path for each in copies):
        return copies
    # A caller that still runs another version has no use for one older than the retired one.
    return [each for each in copies if not _is_older(each, retired)]


def _is_older(output: Output, other: Output) -> bool:
    assert output.variant and other.variant
    return by_version(output.variant) < by_version(other.variant)


def _call_of_retired(
    project: Project, caller: Workflow, job: Job, successors: list[Output]
) -> Problem:
    """Return the error for one call, with the lines to change in order to repoint or delete it."""

    def source(line: int | None) -> Location:
        output = project.outputs.get(caller.path)
        return output.source_of(line) if output else Location(caller.path, line)

    uses = dict.fromkeys(source(line) for line in _lines_using(caller, job))
    deleted = "the job, and its uses listed above" if uses else "the job"
    remedy = f"Delete {deleted}."
    # A second call of one file, with the same inputs, would run the same tests twice.
    inputs = job.data.get("with")
    called = {each.callee for each in caller.jobs.values() if each.data.get("with") == inputs}
    for output in successors:
        if output.path not in called and not any(interface_faults(job, output.workflow)):
            new = str(job.data["uses"]).replace(job.callee or "", output.path)
            remedy = f"Write `uses: {new}` here. Or delete {deleted}."
            break
    message = f"'{job.id}' calls {job.callee}, which would be removed"
    place = source(_uses_line(caller, job).line)
    notes = tuple(f"the job is used at {each}" for each in uses)
    return Problem(message, place, f"{remedy} Then run the command again.", notes)


def _lines_using(workflow: Workflow, job: Job) -> list[int]:
    """Return the lines on which other jobs need the job, or an expression reads its results."""
    in_needs = {
        locate(workflow.root, (*other.path, "needs", index))[0]
        for other in workflow.jobs.values()
        for index, needed in enumerate(as_list(other.data.get("needs")))
        if needed == job.id
    }
    read = re.compile(rf"\b(needs|jobs)(\.|\['){re.escape(job.id)}(?![\w-])")
    lines = enumerate(split_lines(workflow.text), 1)
    return [number for number, line in lines if number in in_needs or read.search(line)]
