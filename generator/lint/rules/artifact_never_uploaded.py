"""A download of an artifact that nothing in the run uploads."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache

from generator.base.errors import WfgenError
from generator.lint.finding import Finding, Repository
from generator.scripts.shell import UNKNOWN
from generator.scripts.steps import StepRun, filled
from generator.workflow.actions import Action, Actions
from generator.workflow.evaluator import Scope
from generator.workflow.model import Step, Workflow

NAME = "artifact-never-uploaded"
_ANYTHING = {"*"}


def check(repository: Repository) -> Iterator[Finding]:
    uploads = _Uploads(repository)
    # Any other workflow of its run may have lost the upload.
    for run in _runs_of(repository, repository.in_linted_runs, _is_download):
        inputs = run.step.inputs
        name = _glob(inputs.get("name") or inputs.get("pattern") or "", run.scope)
        # A caller that passes inputs may upload what they name.
        possible = uploads.of_run(run.workflow) | uploads.of_run(
            run.caller[0] if run.caller else run.workflow
        )
        if (
            name
            and not run.step.data.get("continue-on-error")
            and not any(_overlap(name, each) for each in possible)
        ):
            message = f"'{run.job.id}' downloads '{name}', which nothing in its run uploads"
            location = run.workflow.location(run.step.path)
            yield Finding(location, run.job.id, message, "Mend the name, or remove the step.", name)


def _is_download(step: Step) -> bool:
    return step.action == "actions/download-artifact" and "run-id" not in step.inputs


def _runs_of(
    repository: Repository, workflows: Iterable[Workflow], is_wanted: Callable[[Step], object]
) -> Iterator[StepRun]:
    for workflow in workflows:
        for job in workflow.jobs.values():
            for step in filter(is_wanted, job.steps):
                yield from repository.steps.of_step(workflow, job, step)


class _Uploads:
    """Artifact names, as globs."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._actions = Actions(repository.workflows)
        self.of_run = cache(self._of_run)
        self._of_file = cache(self._own)
        self._of_action = cache(self._composite)

    def _of_run(self, workflow: Workflow) -> set[str]:
        workflows, members = self._repository.workflows, [workflow]
        for each in (each for each in members if set(each.events) == {"workflow_call"}):
            if not workflows.callers_of(each.path):
                return _ANYTHING
            members += {caller for caller, _ in workflows.callers_of(each.path)}.difference(members)
        for job in (job for each in members for job in each.jobs.values() if job.uses):
            if (callee := workflows.get(job.callee)) is None:
                return _ANYTHING
            members += [] if callee in members else [callee]
        return {name for each in members for name in self._of_file(each)}

    def _own(self, workflow: Workflow) -> set[str]:
        runs = _runs_of(self._repository, [workflow], lambda step: self._of_step(step, Scope()))
        return {name for run in runs for name in self._of_step(run.step, run.scope)}

    def _of_step(self, step: Step, scope: Scope) -> set[str]:
        if step.action.startswith("actions/upload-artifact") and "archive" not in step.inputs:
            usual = "merged-artifacts" if step.action.endswith("/merge") else "artifact"
            return {_glob(step.inputs.get("name") or usual, scope)}
        if step.local_path is not None:
            return self._of_action(step.local_path)
        if step.action == "actions/upload-pages-artifact":
            return {_glob(step.inputs.get("name") or "github-pages", scope)}
        may_upload = "artifact" in " ".join([step.action, *step.inputs])
        return _ANYTHING if may_upload and "download" not in step.action else set()

    def _composite(self, folder: str) -> set[str]:
        action = self._actions.load(folder)
        steps = action.steps if isinstance(action, Action) else []
        if isinstance(action, WfgenError) or any(s.local_path is not None for s in steps):
            return _ANYTHING
        return {name for step in steps for name in self._of_step(step, Scope())}


def _glob(value: object, scope: Scope) -> str:
    return re.sub(rf"{UNKNOWN}|\{{.*\}}|\[.*\]|\?", "*", filled(value, scope)).strip()


def _overlap(one: str, other: str) -> bool:
    if "*" not in one or "*" not in other:
        return fnmatchcase(one, other) or fnmatchcase(other, one)
    starts, ends = ([glob.split("*")[index] for glob in (one, other)] for index in (0, -1))
    return max(starts, key=len).startswith(min(starts, key=len)) and max(ends, key=len).endswith(
        min(ends, key=len)
    )
