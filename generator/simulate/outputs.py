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
from generator.workflow.unknown import PartlyKnown, Unknown, truth_of
from generator.yamlfile.scalars import to_text

_ALL_WELL = {"success": True, "failure": False, "cancelled": False}


def job_outputs(
    workflow: Workflow, job: Job, scope: Scope, changed: Sequence[str] | None, snapshot: Snapshot
) -> dict[str, Any]:
    declared = as_mapping(job.data.get("outputs"))
    if not declared:
        return {}
    env = as_mapping(workflow.data.get("env")) | as_mapping(job.data.get("env"))
    steps: dict[str, Any] = {}
    scope = replace(scope, status=_ALL_WELL).having(
        env=PartlyKnown("env", scope.resolve(env)), steps=steps
    )
    for step in job.steps:
        if step_id := to_text(step.data.get("id")):
            steps[step_id] = _step(step, f"steps.{step_id}.outputs", scope, changed, snapshot)
    return {name: as_output(scope.resolve(value)) for name, value in declared.items()}


def as_output(value: Any) -> Any:
    """Outputs are text, so even `false` is true."""
    if not isinstance(value, Unknown):
        return to_text(value)
    if value.is_boolean:
        return Unknown(value.wants, truth=True, among=("true", "false"))
    among = tuple(map(to_text, value.among))
    return replace(value, truth=value.truth or None, among=among, is_reference=False)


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
    step: Step, path: str, scope: Scope, changed: Sequence[str] | None, snapshot: Snapshot
) -> dict[str, Any]:
    try:
        verdict = scope.holds(to_text(step.data.get("if")))
    except (ExpressionError, EvaluationError):
        verdict = Unknown()
    if truth_of(verdict) is False:
        return {"outputs": {}, "outcome": "skipped", "conclusion": "skipped"}
    outputs: Any = Unknown.at(path)
    if step.action == paths_filter.ACTION:
        outputs = paths_filter.filter_outputs(
            path, scope.resolve(step.inputs), changed, snapshot, scope.assumed
        )
    result: Any = "success"
    if truth_of(verdict) is None:
        outputs, result = (
            or_empty(outputs, verdict),
            Unknown(verdict.wants, True, among=("success", "skipped")),
        )
    return {"outputs": outputs, "outcome": result, "conclusion": result}
