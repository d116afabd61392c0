"""Each step as it can really run: per matrix row, per caller and per dropdown choice."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from generator.base import limits
from generator.base.errors import Location, WfgenError
from generator.scripts.shell import UNKNOWN, Command, commands_in
from generator.workflow.evaluator import Scope
from generator.workflow.expressions import WRAPPED, expressions_in
from generator.workflow.instances import MAX_CALL_DEPTH, call_scope, instances
from generator.workflow.model import Job, Step, Workflow, as_list, as_mapping, dig, strings_in
from generator.workflow.repository import Workflows
from generator.workflow.unknown import PartlyKnown, Unknown
from generator.yamlfile.reader import Scalar, locate
from generator.yamlfile.scalars import to_text

# Stands for the checkout's folder.
WORKSPACE = "/github/workspace"
_VARYING = re.compile(r"(?i)\b(inputs|matrix|strategy)\b")
_INPUT = re.compile(r"inputs(?:\.|\[\\?')([\w-]+)")
_MOST_CASES = 512
_MOST_OPTIONS = 256


class StepRun(NamedTuple):
    workflow: Workflow
    job: Job
    step: Step
    scope: Scope
    # Tells the job's cases apart: the rows of one case make up one run of the job.
    case: int
    # The job whose call brought these inputs, with its workflow.
    caller: tuple[Workflow, Job] | None
    commands: list[Command]

    def location(self, line: int = 0) -> Location:
        """Of a line of the script."""
        key_line, node = locate(self.workflow.root, (*self.step.path, "run"))
        is_block = isinstance(node, Scalar) and node.style == "|"
        return Location(self.workflow.path, key_line + (line + 1 if is_block else 0))

    def minutes(self, owner: dict[str, Any]) -> float | None:
        value = self.scope.resolve(owner.get("timeout-minutes"))
        if isinstance(value, str) and re.fullmatch("[0-9]{1,9}", value):
            return int(value)
        return value if type(value) in (int, float) else None

    @property
    def limit(self) -> tuple[float, str] | None:
        """The minutes that the step has, and whose timeout that is."""
        limits = ((self.minutes(self.step.data), "step"), (self.minutes(self.job.data), "job"))
        return min(((m, whose) for m, whose in limits if m), key=lambda each: each[0], default=None)

    @property
    def folder(self) -> str:
        return filled(_setting(self.workflow, self.job, self.step, "working-directory"), self.scope)


class _Case:
    """One way to start a workflow."""

    def __init__(self, scope: Scope, caller: tuple[Workflow, Job] | None = None) -> None:
        self.scope, self.caller = scope, caller
        inputs = scope.contexts.get("inputs", {}).items()
        # Each input that is not empty: its name, and a text that tells its values apart.
        self.given = [(item[0].lower(), repr(item)) for item in inputs if item[1] not in ("", None)]


class _Row(NamedTuple):
    case: int
    caller: tuple[Workflow, Job] | None
    scope: Scope
    is_windows: bool


class Steps:
    def __init__(self, workflows: Workflows) -> None:
        self._workflows = workflows
        self._all_cases = cache(self._workflow_cases)
        self._is_off = cache(lambda job, case: is_off(job.data, case.scope))
        self._rows = cache(self._job_rows)
        self._read_by_job = cache(_read_by_job)
        self._count = 0
        self.of = cache(self._of_job)

    def in_workflow(self, workflow: Workflow) -> Iterator[StepRun]:
        return (run for job in workflow.jobs.values() for run in self.of(workflow, job))

    def of_step(self, workflow: Workflow, job: Job, step: Step) -> Iterator[StepRun]:
        read = self._read_by_job(workflow, job) | _inputs_in(step.data)
        rows = self._rows(workflow, job, read)
        if len(rows) > 1 and not _varies(workflow, job, step):
            rows = list({row.is_windows: row for row in reversed(rows)}.values())
        self._count += len(rows)
        if self._count > limits.STEP_RUNS:
            message = f"with their matrices, the steps pass the limit of {limits.STEP_RUNS:,}"
            raise WfgenError(message, workflow.location(job.path), "Use smaller matrices.")
        for number, caller, scope, is_windows in rows:
            if not is_off(step.data, scope):
                commands = _commands(workflow, job, step, scope, is_windows)
                yield StepRun(workflow, job, step, scope, number, caller, commands)

    def _of_job(self, workflow: Workflow, job: Job) -> list[StepRun]:
        return [run for step in job.steps for run in self.of_step(workflow, job, step)]

    def _job_rows(self, workflow: Workflow, job: Job, read: frozenset[str]) -> list[_Row]:
        cases = enumerate(self._cases(workflow, job, read, 0))
        return [
            _Row(number, case.caller, row.scope, "windows" in (row.runner or "").lower())
            for number, case in cases
            for row in instances(job, case.scope)
        ]

    def _cases(self, workflow: Workflow, job: Job, read: frozenset[str], depth: int) -> list[_Case]:
        """One for each way to set the inputs in `read`, of those in which the job can run."""
        if not read and not is_always_off(job):
            return self._all_cases(workflow, depth)[:1]
        distinct: dict[str, _Case] = {}
        for case in self._all_cases(workflow, depth):
            key = "".join(text for name, text in case.given if name in read)
            if key not in distinct and not self._is_off(job, case):
                distinct[key] = case
        return list(distinct.values())

    def _workflow_cases(self, workflow: Workflow, depth: int) -> list[_Case]:
        cases = []
        if set(workflow.events) - {"workflow_call", "workflow_dispatch"}:
            cases.append(_Case(Scope({"inputs": {}})))
        if "workflow_dispatch" in workflow.events:
            cases += [_Case(Scope({"inputs": inputs})) for inputs in _dispatches(workflow)]
        for caller, job in (
            self._workflows.callers_of(workflow.path) if depth < MAX_CALL_DEPTH else []
        ):
            for case in self._cases(caller, job, self._read_by_job(caller, job), depth + 1):
                rows = instances(job, case.scope) if len(cases) < _MOST_CASES else []
                cases += [
                    _Case(call_scope(job, workflow, row.scope), (caller, job)) for row in rows
                ]
        return cases or [_Case(Scope())]


def is_off(owner: dict[str, Any], scope: Scope) -> bool:
    """Whether a job's or a step's `if` is false, whatever else happens."""
    trees = expressions_in(to_text(owner.get("if")), condition=True) if "if" in owner else []
    return len(trees) == 1 and scope.truth(trees[0]) is False


@lru_cache(maxsize=8192)
def is_always_off(job: Job) -> bool:
    return is_off(job.data, Scope())


def filled(value: Any, scope: Scope) -> str:
    """The text with its expressions evaluated. Each keeps its lines, so that none shifts."""

    def fill(found: re.Match[str]) -> str:
        result = scope.resolve(found[0])
        literals = (node.value for tree in expressions_in(found[0]) for node in tree.walk())
        # `cond && '|| true' || ''` is shell syntax in disguise.
        syntax = [
            text for text in literals if isinstance(text, str) and text.lstrip().startswith("||")
        ]
        text = syntax[0] if syntax else UNKNOWN if isinstance(result, Unknown) else to_text(result)
        return text + "\\\n" * found[0].count("\n")

    return WRAPPED.sub(fill, to_text(value))


def _varies(workflow: Workflow, job: Job, step: Step) -> bool:
    """Whether another matrix row or other inputs could make the step do something else."""
    owners = (workflow.data, job.data)
    env = [
        v
        for owner in owners
        for name, v in as_mapping(owner.get("env")).items()
        if name in step.run
    ]
    around = [job.data.get("timeout-minutes"), *(owner.get("defaults") for owner in owners)]
    texts = [text for _, text in strings_in([step.data, env, around]) if "${{" in text]
    return any(map(_VARYING.search, [to_text(step.data.get("if")), *texts]))


def _read_by_job(workflow: Workflow, job: Job) -> frozenset[str]:
    """The inputs that matter to every step of it."""
    own = {key: value for key, value in job.data.items() if key not in ("if", "name", "steps")}
    return _inputs_in([own, workflow.data.get("env"), workflow.data.get("defaults")])


def _inputs_in(value: Any) -> frozenset[str]:
    # `repr` is the quickest way to all the text in it, and may put a backslash before a quote.
    return frozenset(_INPUT.findall(repr(value).lower()))


def _dispatches(workflow: Workflow) -> list[dict[str, Any]]:
    """The defaults, and then each option of each dropdown."""
    specs = as_mapping(dig(workflow.events, "workflow_dispatch", "inputs"))
    defaults = {
        name: Unknown()
        if dig(spec, "default") is None and dig(spec, "required")
        else dig(spec, "default")
        for name, spec in specs.items()
    }
    options = [
        (name, option) for name, spec in specs.items() for option in as_list(dig(spec, "options"))
    ]
    return [
        defaults,
        *({**defaults, name: to_text(option)} for name, option in options[:_MOST_OPTIONS]),
    ]


def _setting(workflow: Workflow, job: Job, step: Step, key: str) -> str:
    owners = (step.data, dig(job.data, "defaults", "run"), dig(workflow.data, "defaults", "run"))
    return next((to_text(dig(owner, key)) for owner in owners if dig(owner, key)), "")


def _commands(
    workflow: Workflow, job: Job, step: Step, scope: Scope, is_windows: bool
) -> list[Command]:
    if not step.run:
        return []
    shell = _setting(workflow, job, step, "shell") or ("pwsh" if is_windows else "")
    if shell and not re.match(r"(\S*/)?(ba)?sh\b", shell):
        return []
    declared = {
        k: v
        for owner in (workflow.data, job.data, step.data)
        for k, v in as_mapping(owner.get("env")).items()
    }
    env = {name: filled(value, scope) for name, value in declared.items() if name in step.run}
    env["GITHUB_WORKSPACE"] = WORKSPACE
    script = filled(
        re.sub(r"\$\{\{ *github.workspace *\}\}", WORKSPACE, step.run),
        scope.having(env=PartlyKnown("env", env)),
    )
    return _parsed(script, tuple(env.items()), shell)


@lru_cache(maxsize=8192)
def _parsed(script: str, env: tuple[tuple[str, str], ...], shell: str) -> list[Command]:
    return commands_in(script, dict(env), shell)
