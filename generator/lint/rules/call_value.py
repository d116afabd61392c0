"""A value that does not get into or out of a called workflow, though the run starts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from generator.base.errors import suggest
from generator.lint.finding import Finding, Repository, live_jobs
from generator.workflow.expressions import Expression, expressions_in
from generator.workflow.model import Job, Workflow, as_mapping, dig, strings_in
from generator.workflow.values import lookup
from generator.yamlfile.reader import KeyPath

NAME = "call-value"

_ALWAYS_TEXT = re.compile(r"(needs\.[^.]+\.outputs|vars|github\.event\.inputs)\.[^.]+")
_TEXT_FUNCTIONS = ("format", "join", "tojson")


def check(repository: Repository) -> Iterator[Finding]:
    for workflow in repository.linted:
        callees = {
            job: callee
            for job in workflow.jobs.values()
            if (callee := repository.workflows.get(job.callee)) and "workflow_call" in callee.events
        }
        for job in live_jobs(workflow) if callees else ():
            if job in callees:
                yield from _text_inputs(workflow, job, callees[job])
            yield from _missing_outputs(workflow, callees, job.data, job.path, job.id)
        outputs = ("on", "workflow_call", "outputs")
        yield from _missing_outputs(workflow, callees, dig(workflow.data, *outputs), outputs, None)


def _declared(workflow: Workflow, what: str, event: str = "workflow_call") -> dict[str, Any]:
    return as_mapping(dig(workflow.events, event, what))


def _text_inputs(workflow: Workflow, job: Job, callee: Workflow) -> Iterator[Finding]:
    for name, value in as_mapping(job.data.get("with")).items():
        kind = dig(lookup(_declared(callee, "inputs"), name), "type")
        trees = expressions_in(value) if isinstance(value, str) else []
        if kind in ("boolean", "number") and trees and (text := _text_in(trees[0], workflow)):
            remedy = "Compare it, as in `== 'true'`." if kind == "boolean" else "Use fromJSON()."
            message = (
                f"'{job.id}' fails when it passes {text} as '{name}': "
                f"that is text, and {callee.file_name} takes only a {kind}"
            )
            location = workflow.location((*job.path, "with", name))
            yield Finding(location, job.id, message, remedy, name)


def _text_in(tree: Expression, workflow: Workflow) -> Expression | None:
    """A part that can become the expression's value, and that is text whenever it is set."""
    if tree.kind in ("&&", "||"):
        results = tree.operands if tree.kind == "||" else tree.operands[-1:]
        return next(filter(None, (_text_in(each, workflow) for each in results)), None)
    if tree.kind == "literal":
        is_text = isinstance(tree.value, str)
    elif tree.kind == "call":
        is_text = tree.value in _TEXT_FUNCTIONS
    elif tree.dotted.startswith("inputs."):
        is_text = _is_text_input(workflow, tree.reference[1])
    else:
        is_text = bool(_ALWAYS_TEXT.fullmatch(tree.dotted))
    return tree if is_text else None


def _is_text_input(workflow: Workflow, name: str) -> bool:
    dispatched = lookup(_declared(workflow, "inputs", "workflow_dispatch"), name)
    called = lookup(_declared(workflow, "inputs"), name)
    # Users report that a dispatch delivers even a `number` as text.
    return dig(called, "type") == "string" or bool(
        dispatched and dig(dispatched, "type") != "boolean"
    )


def _missing_outputs(
    workflow: Workflow, callees: dict[Job, Workflow], data: Any, path: KeyPath, reader: str | None
) -> Iterator[Finding]:
    """In a job, its `reader`, or else in the outputs that the workflow itself gives."""
    for place, read in _output_reads(data, path, "needs" if reader else "jobs"):
        _, job_id, _, name, *_ = read.reference
        job = workflow.job(job_id)
        if job in callees:
            owner, names = callees[job].file_name, _declared(callees[job], "outputs")
            where = "on.workflow_call.outputs"
        elif reader or (job and job.uses):
            continue
        elif job:
            owner, names, where = f"'{job.id}'", as_mapping(job.data.get("outputs")), "outputs"
        else:
            message = f"{read} is always empty: there is no job '{job_id}'"
            remedy = suggest(job_id, workflow.jobs)
            yield Finding(workflow.location(place), None, message, remedy, job_id)
            continue
        if name.lower() not in map(str.lower, names) and not any("${{" in key for key in names):
            message = f"{read} is always empty: {owner} has no output '{name}'"
            remedy = suggest(name, names) if names else f"Declare it there, under `{where}`."
            yield Finding(workflow.location(place), reader, message, remedy, name)


def _output_reads(data: Any, path: KeyPath, context: str) -> Iterator[tuple[KeyPath, Expression]]:
    for place, text in strings_in(data, path):
        for tree in expressions_in(text, place[-1] == "if") if "outputs" in text else ():
            for node in tree.walk():
                parts = node.dotted.split(".")
                if len(node.reference) == 4 and parts[::2] == [context, "outputs"]:
                    yield place, node
