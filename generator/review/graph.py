"""The `needs` graph of a changed workflow, with the base and the head in one picture."""

from __future__ import annotations

from generator.review.sides import FileChange
from generator.workflow.job_graph import JobGraph, simplified
from generator.workflow.model import Workflow


def needs_graph(file: FileChange) -> JobGraph | None:
    """None if no job was added, removed or renamed, and no `needs` changed."""
    if file.new is None:
        return None
    renamed, states = file.comparison.renamed, file.job_states
    before = [(renamed.get(a, a), renamed.get(b, b)) for a, b in _edges(file.old)]
    after = _edges(file.new)
    if set(before) == set(after) and not renamed and set(states.values()) <= {"changed"}:
        return None
    edges = dict.fromkeys(before, "removed")
    edges |= {edge: "" if edge in edges else "added" for edge in after}
    jobs = [*file.new.jobs, *states, *(job for edge in edges for job in edge)]
    return simplified({job: states.get(job, "") for job in jobs}, edges)


def _edges(workflow: Workflow | None) -> list[tuple[str, str]]:
    jobs = workflow.jobs.values() if workflow else ()
    return [(need.id, job.id) for job in jobs if workflow for need in workflow.needed_by(job)]
