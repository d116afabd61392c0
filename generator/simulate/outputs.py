"""A job's outputs, as far as its steps can be followed without running them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from generator.base.snapshot import Snapshot
from generator.simulate import paths_filter
from generator.workflow.evaluator import Scope
from generator.workflow.expressions import ExpressionError
from generator.workflow.functions import EvaluationError
from generator.workflow.model import Job, Step, Workflow, as_mapping
from generator.workflow.unknown import PartlyKnown, Unknown, truth_of, unknowns_in
from generator.yamlfile.scalars import to_text

_ALL_WELL = {"success": True, "failure": False, "cancelled": False}


def job_outputs(
    workflow: Workflow,
    job: Job,
    scope: Scope,
    changed: Sequence[str] | None,
    snapshot: Snapshot,
    fails: bool,
) -> dict[str, Any]:
    declared = as_mapping(job.data.get("outputs"))
    if not declared:
        return {}
    env = as_mapping(workflow.data.get("env")) | as_mapping(job.data.get("env"))
    steps: dict[str, Any] = {}
    known_env = PartlyKnown("env", scope.resolve(env))
    # Any step of a failing job could be the one that fails.
    scope = replace(scope, status={} if fails else _ALL_WELL).having(env=known_env, steps=steps)
    for step in job.steps:
        if step_id := to_text(step.data.get("id")):
            inner = scope
            if own := as_mapping(step.data.get("env")):
                inner = scope.having(env=PartlyKnown("env", known_env | scope.resolve(own)))
            steps[step_id] = _step(workflow, step, inner, changed, snapshot)
        if "GITHUB_ENV" in (script := to_text(step.data.get("run"))):
            known_env.update({key: known_env.rest.member(key) for key in env if key in script})
    return {name: as_output(scope.resolve(value)) for name, value in declared.items()}


def as_output(value: Any) -> Any:
    """Outputs are text, so even `false` is true."""
    if not isinstance(value, Unknown):
        return to_text(value)
    if value.is_boolean:
        return Unknown(value.wants, truth=True, among=("true", "false"))
    among = tuple(map(to_text, value.among))
    return replace(value, truth=value.truth or None, among=among, is_reference=False)


def of_any_row(rows: list[dict[str, Any]], path: str) -> dict[str, Any]:
    """A matrix has the outputs of whichever row ends last, of those that set them."""
    outputs = {}
    for name in rows[0] if rows else ():
        values = list(dict.fromkeys(row[name] for row in rows if row[name] != "")) or [""]
        among = () if unknowns_in(values) else tuple(values)
        outputs[name] = Unknown((f"{path}.{name}",), among=among) if values[1:] else values[0]
    return outputs


def or_empty(outputs: Any, doubt: Unknown) -> Any:
    """The outputs of a step or a job that may be skipped."""
    if not isinstance(outputs, dict):
        return outputs
    doubted = {}
    for name, value in outputs.items():
        values = value.among if isinstance(value, Unknown) else (value,)
        unknown = replace(Unknown.because_of([doubt, value]), among=values and (*values, ""))
        doubted[name] = value if value == "" else unknown
    return (
        PartlyKnown(outputs.rest.wants[0], doubted) if isinstance(outputs, PartlyKnown) else doubted
    )


def _step(
    workflow: Workflow, step: Step, scope: Scope, changed: Sequence[str] | None, snapshot: Snapshot
) -> dict[str, Any]:
    path = f"steps.{to_text(step.data['id'])}"
    try:
        verdict = scope.holds(to_text(step.data.get("if")))
    except (ExpressionError, EvaluationError):
        verdict = Unknown()
    if truth_of(verdict) is False:
        return {"outputs": {}, "outcome": "skipped", "conclusion": "skipped"}
    outputs: Any = Unknown.at(f"{path}.outputs")
    if step.action == paths_filter.ACTION:
        inputs = {key.lower(): value for key, value in scope.resolve(step.inputs).items()}
        if paths_filter.is_understood(to_text(step.data["uses"]), workflow.text, inputs):
            outputs = paths_filter.filter_outputs(
                f"{path}.outputs", inputs, changed, snapshot, scope.assumed
            )
    result: Any = "success"
    if truth_of(verdict) is None:
        outputs = or_empty(outputs, verdict)
        result = Unknown(verdict.wants, True, among=("success", "skipped"))
    found = PartlyKnown(path, {"outputs": outputs})
    if scope.status:
        found["conclusion"] = result
        # With `continue-on-error`, the job's success says nothing of the step's own.
        if not step.data.get("continue-on-error"):
            found["outcome"] = result
    return found
