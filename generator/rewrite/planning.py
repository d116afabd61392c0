"""The plan of a command that changes sources. Unlike `render`, it never drops a person's edit."""

from __future__ import annotations

from generator.base.errors import Problem, WfgenError
from generator.family.baseline import Baseline
from generator.family.drift import Drift, find_drift
from generator.family.project import Project
from generator.family.publish import Plan, plan


def plan_rewrite(before: Project, after: Project, family: str, force: bool = False) -> Plan:
    """Refuses an edited file of the family, and leaves any other edited file as it is."""
    outputs = (*before.outputs.values(), *after.outputs.values())
    own = {output.path for output in outputs if output.family.name == family}
    drifts = [drift for drift in find_drift(before) if drift.kind != "missing"]
    baseline = Baseline(before, drifts)
    objections = {drift.path: _objection(baseline, drift) for drift in drifts}
    if problems := [problem for path, problem in objections.items() if problem and path in own]:
        raise WfgenError.of(problems)
    others = (drift for drift in drifts if drift.path not in own)
    spared = {d.path for d in others if objections[d.path] or d.kind == "foreign"}
    return plan(after, force, spared)


def _objection(baseline: Baseline, drift: Drift) -> Problem | None:
    """A file without the header is for the plan to refuse, since `--force` may replace it."""
    return None if drift.kind == "foreign" else drift.unreadable or baseline.objection(drift)
