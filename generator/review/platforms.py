"""What the jobs of a pull request run on: their runners, images and versions.

Values are taken as a pull request evaluates them, so one that only moves into `env` or a matrix is
the same value, and the default of a manual run's input is none.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from generator.review.check_names import may_run, pull_request_scope
from generator.workflow.actions import Action, Actions
from generator.workflow.evaluator import Scope
from generator.workflow.instances import CallBudget, call_scope, instances
from generator.workflow.model import Job, Step, Workflow, as_mapping, dig
from generator.workflow.repository import Workflows
from generator.workflow.unknown import Unknown
from generator.yamlfile.scalars import to_text

RUNNER, IMAGE = "runner", "image"
# What stands for a part of a value that only a run can tell.
UNKNOWN = "…"
# A subject, such as RUNNER or `python-version`, and one of its values.
Setting = tuple[str, str]

# `python-version`, `--rocm-version`, `CI_IMAGE` and `cuda`, but not `node-version-file`.
_PLATFORM_NAME = re.compile(
    r"(.*[-_.])?(versions?|ver|image|image[-_]tag|toolchain)"
    r"|-*(python|node|go|java|jdk|ruby|rust|php|dotnet|xcode|gcc|clang|llvm|cuda|rocm|torch)",
    re.IGNORECASE,
)
# What these version is no part of the platform, as in `CACHE_VERSION`.
_OTHER_VERSION = re.compile(r"(^|[-_])(cache|api|schema|release|app|package|new|next)[-_]", re.I)
_RELEASE = re.compile(r"\d|^(latest|stable|beta|nightly|lts/\S+)$")
_FLAG_OR_VARIABLE = re.compile(
    r"""(?<![\w-])(?=(--[\w-]+(?= )|[\w-]+(?==))[ =] *["']?([^\s"';)\\-][^\s"';)\\]*))"""
)
_DOCKER_RUN = re.compile(r"\b(?:docker|podman) +(?:run|pull|create)\b(.*)")
_TAGGED_IMAGE = re.compile(
    r"""(?<=\s)["']?([a-z][\w.-]*(?:/[\w.-]+)*:(?:latest|[\w.-]*\d[\w.-]*))["']?(?=\s|$)"""
)
_EXPRESSION = re.compile(r"\$\{\{.*?\}\}", re.DOTALL)
_OUTCOME = re.compile(r"(?:&&|\|\|) '([^']*\d[^']*)'(?! [=!]=)")
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")


def platforms(workflows: Workflows, workflow: Workflow) -> dict[tuple[str, str], set[Setting]]:
    """By the file and id of each job that a pull request may run, those that it calls included."""
    found: dict[tuple[str, str], set[Setting]] = {}
    budget, actions = CallBudget(), Actions(workflows)

    def visit(workflow: Workflow, scope: Scope, callers: tuple[Job, ...]) -> None:
        for job in (job for job in workflow.jobs.values() if may_run(job.data, scope)):
            rows = instances(job, scope)
            callee = budget.callee(workflows, job, callers, len(rows))
            for row in rows:
                if callee:
                    visit(callee, call_scope(job, callee, row.scope), (*callers, job))
                    continue
                settings = found.setdefault((workflow.path, job.id), set())
                inner = _with_env(_with_env(row.scope, workflow.data), job.data)
                settings.update(_of_job(job, inner), _of_steps(job.steps, inner, actions, set()))
                if row.runner:
                    settings.add((RUNNER, _text(row.runner, scope)))

    visit(workflow, pull_request_scope(workflow), ())
    return found


def _of_job(job: Job, scope: Scope) -> Iterator[Setting]:
    container = job.data.get("container")
    services = as_mapping(job.data.get("services"))
    for subject, spec in {
        IMAGE: container,
        **{f"services.{k}": v for k, v in services.items()},
    }.items():
        resolved = scope.resolve(spec) if isinstance(spec, str) else None
        image = dig(spec, "image") or dig(resolved, "image") or spec
        if isinstance(image, str) and (text := _text(image, scope)):
            yield subject, text
    for values in (job.data.get("with"), *map(scope.contexts.get, ("inputs", "matrix", "env"))):
        yield from _named(as_mapping(values), scope)


def _of_steps(
    steps: list[Step], scope: Scope, actions: Actions, seen: set[Action]
) -> Iterator[Setting]:
    for step in (step for step in steps if may_run(step.data, scope)):
        inner = _with_env(scope, step.data)
        yield from _of_step(step, inner)
        if (action := actions.of(step)) and action not in seen:
            seen.add(action)
            given = action.defaults | step.inputs
            inputs = {name: _text(value, inner) for name, value in given.items()}
            yield from _named(inputs, inner)
            yield from _of_steps(action.steps, inner.having(inputs=inputs), actions, seen)


def _of_step(step: Step, scope: Scope) -> Iterator[Setting]:
    action, _, ref = to_text(step.data.get("uses")).partition("@")
    tool = action.rpartition("/")[2]
    if action.startswith("docker://"):
        yield IMAGE, to_text(step.data["uses"]).removeprefix("docker://")
    # Such an action takes the toolchain as its ref: `rust-toolchain@1.80`.
    elif tool.endswith("toolchain") and re.fullmatch(r"\d+\.[\d.]+|stable|beta|nightly", ref):
        yield tool, ref
    for name, value in _named(step.inputs, scope):
        yield f"{tool} {name}" if name.lower() == "version" else name, value
    yield from _named(as_mapping(step.data.get("env")), scope)
    yield from _of_script(_text(step.run, scope), scope)


def _of_script(script: str, scope: Scope) -> Iterator[Setting]:
    env = scope.contexts["env"]
    script = _VARIABLE.sub(lambda found: env.get(found[1] or found[2], UNKNOWN), script)
    for line in script.replace("\\\n", " ").splitlines():
        if line.lstrip().startswith(("#", "echo ")) and "GITHUB_" not in line:
            continue
        for name, value in _FLAG_OR_VARIABLE.findall(line):
            for setting in _named({name: UNKNOWN if "$" in value else value}, scope):
                yield setting
                # `start_container.sh --rocm-version rocm720` chooses an image by that version.
                if name.startswith("--") and "container" in line.partition(" --")[0]:
                    yield IMAGE, setting[1]
        for arguments in _DOCKER_RUN.findall(line):
            yield from ((IMAGE, image) for image in _TAGGED_IMAGE.findall(arguments)[:1])


def _named(values: Mapping[str, Any], scope: Scope) -> Iterator[Setting]:
    for name, value in values.items():
        if _PLATFORM_NAME.fullmatch(name) and not _OTHER_VERSION.search(name):
            text = "" if isinstance(value, dict | list) else _text(value, scope)
            for line in map(str.strip, text.splitlines()):
                if UNKNOWN in line or _RELEASE.search(line) or (line and IMAGE in name.lower()):
                    yield name, line


def _text(value: Any, scope: Scope) -> str:
    """Of an expression that stays unknown, only the versions that it may give are kept."""
    if isinstance(value, Unknown):
        return UNKNOWN
    text = to_text(value)
    if "${{" not in text:
        return text
    return _EXPRESSION.sub(
        lambda found: "|".join(_OUTCOME.findall(found[0])) or UNKNOWN, scope.fill(text)
    )


def _with_env(scope: Scope, owner: Mapping[str, Any]) -> Scope:
    own = {name: _text(value, scope) for name, value in as_mapping(owner.get("env")).items()}
    return scope.having(env={**scope.contexts.get("env", {}), **own})
