"""The uploads and downloads of a run, through its matrices, called workflows and local actions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import Any, NamedTuple

from generator.base.errors import Location
from generator.workflow.actions import Actions
from generator.workflow.evaluator import Scope
from generator.workflow.expressions import WRAPPED, Expression, expressions_in
from generator.workflow.instances import CallBudget, Instance, call_scope, instances
from generator.workflow.model import Job, Step, Workflow, as_mapping
from generator.workflow.repository import Workflows
from generator.workflow.unknown import PartlyKnown, Unknown, as_texts
from generator.yamlfile.scalars import to_text

# An action or a workflow that is not at hand may upload, or delete, anything.
UPLOAD, DOWNLOAD, UNSEEN = "upload", "download", "unseen"
_DEFAULT_NAMES = {
    "actions/upload-artifact": "artifact",
    "actions/upload-artifact/merge": "merged-artifacts",
    "actions/upload-pages-artifact": "github-pages",
}
_SYSTEMS = {"ubuntu": "Linux", "windows": "Windows", "macos": "macOS"}
# Unknown, but the same wherever the run reads it.
_RUN_WIDE = re.compile(r"(github\.(?!job|action|workspace)|vars\.|inputs\.|needs |runs-on )")
_PER_ROW = re.compile(r"(?i)\b(matrix|strategy|runner|env)[.\[)]|'[.$]/")
_PER_CASE = re.compile(r"(?i)\b(matrix|strategy|runner|env|inputs)\b")
# `success()` and `!cancelled()`, as `_identity` spells them.
_USUAL = ("success()", "!(cancelled())")


class Place(NamedTuple):
    workflow: Workflow
    job: Job
    row: int


class Transfer(NamedTuple):
    kind: str
    # From the run's own job, through each call, to the job that has the step.
    places: tuple[Place, ...]
    # The job's step, then those of the local actions that it leads to. None for a call.
    steps: tuple[Step, ...] = ()
    # The workflow or action that has the last step.
    owner: Workflow | None = None
    # With `*` for what is unknown.
    name: str = "*"
    # Equal only for names that are certainly equal. None if that cannot be told.
    identity: str | None = None
    # What must hold for it to run, likewise.
    conditions: frozenset[str | None] = frozenset()

    @property
    def job(self) -> Job:
        return self.places[-1].job

    @property
    def location(self) -> Location:
        return self.places[-1].workflow.location(self.steps[0].path)

    @property
    def may_fail(self) -> bool:
        return any(step.data.get("continue-on-error") for step in self.steps)

    def matches(self, other: Transfer) -> bool:
        """Whether their names can be the same."""
        return _may_be_equal(self.name, other.name)

    def parting(self, other: Transfer) -> tuple[Place, Place] | None:
        """The first jobs in which their ways differ. Both are in one workflow."""
        pairs = zip(self.places, other.places, strict=False)
        return next(((own, its) for own, its in pairs if own.job is not its.job), None)

    def runs_with(self, other: Transfer) -> bool:
        """Whether, when one of them runs, the other is certain to be due as well."""
        fewer, more = sorted((self.conditions, other.conditions), key=len)
        # One job may stand in for another that failed or was skipped.
        fallback = any(re.search(r"failure|cancelled|\.result", str(c)) for c in more - fewer)
        return None not in more and fewer <= more and not fallback


class Artifacts:
    def __init__(self, workflows: Workflows) -> None:
        self._workflows, self._actions = workflows, Actions(workflows)
        self._run = cache(self._transfers)
        self._mentions = cache(self._has_word)
        self._steps = cache(lambda owner: list(filter(self._may_transfer, owner.steps)))

    def runs(self, paths: Iterable[str], word: str) -> Iterator[list[Transfer]]:
        """The run of each of these workflows that starts one, and whose text has the word."""
        workflows = self._workflows
        for path in paths:
            root = workflows.get(path)
            if not root or (root.is_only_called and workflows.callers_of(path)):
                continue
            members = filter(None, map(workflows.get, workflows.with_callees([path])))
            if any(self._mentions(member, word) for member in members):
                yield self._run(root)

    def _has_word(self, workflow: Workflow, word: str) -> bool:
        text = workflow.text
        return word in text or (
            ("./" in text or "$/" in text)
            and any(word in action.text for action in self._actions.used_by(workflow))
        )

    def _transfers(self, root: Workflow) -> list[Transfer]:
        return list(self._in_workflow(root, Scope(), Transfer(UNSEEN, ()), CallBudget()))

    def _in_workflow(
        self, workflow: Workflow, scope: Scope, way: Transfer, budget: CallBudget
    ) -> Iterator[Transfer]:
        call = [(place.job.id, place.row) for place in way.places]
        scope = scope.having(needs=Unknown.at(f"needs {call}"))
        for job in workflow.jobs.values():
            steps, called = self._steps(job), self._workflows.get(job.callee)
            matters = self._may_lead_to_one(called) if called else steps or job.uses
            if not matters or not (entered := _entered(way, job.data, scope)):
                continue
            rows = instances(job, scope)
            callers = tuple(place.job for place in way.places)
            callee = budget.callee(self._workflows, job, callers, len(rows))
            # Two rows show all that more could, if the steps do not tell them apart.
            if rows[2:] and steps and not _PER_ROW.search(repr([step.data for step in steps])):
                rows = rows[:2]
            for number, row in enumerate(rows):
                here = entered._replace(places=(*way.places, Place(workflow, job, number)))
                if callee:
                    inner = call_scope(job, callee, row.scope)
                    yield from self._in_workflow(callee, inner, here, budget)
                elif job.uses:
                    yield here
                else:
                    yield from self._in_steps(workflow, steps, _on_runner(workflow, row), here)

    def _may_lead_to_one(self, callee: Workflow) -> bool:
        return self._mentions(callee, "artifact") or any(job.uses for job in callee.jobs.values())

    def _may_transfer(self, step: Step) -> bool:
        if "uses" not in step.data:
            return False
        action = self._actions.of(step)
        if action and action.steps:
            return self._mentions(action, "artifact")
        return _is_about_artifacts(step) or (step.local_path is not None and not action)

    def _in_steps(
        self, owner: Workflow, steps: list[Step], outer: Scope, way: Transfer
    ) -> Iterator[Transfer]:
        for step in steps:
            scope = _with_env(outer, owner, step.data)
            if step in way.steps or not (entered := _entered(way, step.data, scope)):
                continue
            here = entered._replace(steps=(*way.steps, step), owner=owner)
            given = step.inputs
            if (action := self._actions.of(step)) and action.steps:
                texts = {name: to_text(value) for name, value in (action.defaults | given).items()}
                inner = scope.having(inputs=as_texts(scope.resolve(texts)))
                inside = self._steps(action)
                yield from self._in_steps(action, inside, inner, here)
            elif step.action == "actions/download-artifact":
                if "run-id" not in given and "artifact-ids" not in given:
                    name = given.get("name") or given.get("pattern") or "*"
                    yield _named(here, DOWNLOAD, name, scope)
            elif step.action in _DEFAULT_NAMES and given.get("archive", True) is True:
                yield _named(here, UPLOAD, given.get("name") or _DEFAULT_NAMES[step.action], scope)
            elif "download" not in step.action:
                yield here


@lru_cache(maxsize=8192)
def _may_be_equal(one: str, two: str) -> bool:
    if "*" not in one + two:
        return one == two
    if "*" not in one or "*" not in two:
        return fnmatchcase(one, two) or fnmatchcase(two, one)
    starts, ends = (sorted((g.split("*")[i] for g in (one, two)), key=len) for i in (0, -1))
    return starts[1].startswith(starts[0]) and ends[1].endswith(ends[0])


def _is_about_artifacts(step: Step) -> bool:
    return "artifact" in " ".join([step.action, *step.inputs])


def _on_runner(workflow: Workflow, row: Instance) -> Scope:
    label = row.runner or ""
    runner: dict[str, Any] = {}
    if "${{" not in label:
        runner = {key: Unknown.at(f"runs-on {label} {key}") for key in ("os", "arch")}
        runner["os"] = _SYSTEMS.get(label.lower().partition("-")[0], runner["os"])
    scope = row.scope.having(runner=PartlyKnown("runner", runner), env=PartlyKnown("env"))
    return _with_env(_with_env(scope, workflow, workflow.data), workflow, row.job.data)


def _with_env(scope: Scope, owner: Workflow, part: dict[str, Any]) -> Scope:
    env = as_mapping(part.get("env"))
    declared = {name: scope.resolve(env[name]) for name in env.keys() & _fixed_variables(owner)}
    if not declared:
        return scope
    return scope.having(env=PartlyKnown("env", scope.contexts["env"] | declared))


@lru_cache(maxsize=1024)
def _fixed_variables(owner: Workflow) -> set[str]:
    """Those that an expression reads, and that no script assigns."""
    return {
        name for name in set(re.findall(r"env\.(\w+)", owner.text)) if f"{name}=" not in owner.text
    }


def _entered(way: Transfer, part: dict[str, Any], scope: Scope) -> Transfer | None:
    """With the conditions of a job or a step added, or None if one of them is false."""
    if "if" not in part:
        return way
    text = to_text(part["if"])
    call = scope.contexts["needs"]
    own = _undecided(text, scope) if _PER_CASE.search(text) else _undecided_in_call(text, call)
    return None if own is None else way._replace(conditions=way.conditions | own)


@lru_cache(maxsize=4096)
def _undecided_in_call(condition: str, needs: Unknown) -> set[str | None] | None:
    """Most conditions are the same for every row, and many jobs have the same one."""
    return _undecided(condition, Scope({"needs": needs}))


def _undecided(condition: str, scope: Scope) -> set[str | None] | None:
    pending, conditions = list(expressions_in(condition, condition=True)), set[str | None]()
    for tree in pending:
        if tree.kind == "&&":
            pending += tree.operands
        elif (truth := scope.truth(tree)) is False:
            return None
        elif truth is None and (identity := _identity(tree, scope)) not in _USUAL:
            conditions.add(identity)
    return conditions


def _named(way: Transfer, kind: str, name: Any, scope: Scope) -> Transfer:
    text = scope.fill(name).strip()
    unknown = [_identity(tree, scope) for tree in expressions_in(text)]
    glob = re.sub(r"^!.*|[@+]?\(.*\|.*\)|\{.*\}|\[.*\]|\?", "*", WRAPPED.sub("*", text)) or "*"
    identity = None if None in unknown or not text else f"{glob}{unknown}"
    return way._replace(kind=kind, name=glob, identity=identity)


def _identity(tree: Expression, scope: Scope) -> str | None:
    """Equal for expressions that have one value in a run. None if it may differ from job to job."""
    if tree.dotted or tree.kind in ("context", "literal"):
        value = scope.evaluate(tree)
        if not isinstance(value, Unknown):
            return repr(value)
        if not (value.is_reference and _RUN_WIDE.match(value.wants[0])):
            return None
        return value.wants[0]
    operands = [_identity(operand, scope) for operand in tree.operands]
    if None in operands or tree.value == "hashfiles":
        return None
    return f"{tree.value or tree.kind}({', '.join(map(str, operands))})"
