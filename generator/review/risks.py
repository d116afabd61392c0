"""Changes that need care: the gate, triggers, calls, permissions and secrets."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from generator.compare.changes import Change
from generator.review.sides import FileChange, Review
from generator.workflow.expressions import expressions_in
from generator.workflow.model import Workflow, strings_in
from generator.workflow.situation import runs_on_pull_requests
from generator.yaml_reader import KeyPath

EVERY_SECRET = "all secrets"


class GateMove(NamedTuple):
    # None for hand-written workflows, where `old` and `new` are files and not variants.
    family: str | None
    old: str
    new: str


class SecretChange(NamedTuple):
    secret: str
    gained: bool
    # Empty for the workflow's own `env`.
    jobs: list[str]


def gate_moves(review: Review) -> list[GateMove]:
    before, after = (
        {f.name: f.gate.name for f in side.project.families if f.gate} if side.project else {}
        for side in (review.base, review.head)
    )
    moves = [GateMove(f, before[f], new) for f, new in after.items() if before.get(f, new) != new]
    flips: dict[bool, list[str]] = {True: [], False: []}
    for file in review.files:
        gained = runs_on_pull_requests(file.new)
        if file.old and file.new and gained != runs_on_pull_requests(file.old):
            flips[gained].append(file.file_name)
    if not moves and len(flips[True]) == len(flips[False]) == 1:
        return [GateMove(None, flips[False][0], flips[True][0])]
    return moves


def trigger_changes(file: FileChange) -> list[Change]:
    """Not those inside an input: a new dropdown entry starts nothing."""
    return [c for c in file.unfolded if c.path[0] == "on" and c.path[2:3] != ("inputs",)]


def call_changes(file: FileChange) -> list[Change]:
    return [c for c in file.unfolded if c.job and c.path[2:] == ("uses",) and c.kind == "changed"]


def permission_changes(file: FileChange) -> Iterator[Change]:
    if file.new and not file.old:
        owners: list[tuple[KeyPath, Any]] = [((), file.new.data)]
        owners += [(job.path, job.data) for job in file.new.jobs.values()]
    else:
        owners = [(c.path, c.new) for c in file.unfolded if c.is_whole_job and c.kind == "added"]
    for path, data in owners:
        if isinstance(data, dict) and "permissions" in data:
            place = (*map(str, path), "permissions")
            yield Change("added", place, None, data["permissions"], place, place)
    for change in file.unfolded:
        if (change.path[2:3] if change.job else change.path[:1]) == ("permissions",):
            yield change


def secret_changes(file: FileChange) -> list[SecretChange]:
    if file.new is None:
        return []
    renamed = file.comparison.renamed
    before = {(name, renamed.get(job, job)) for name, job in _secret_uses(file.old)}
    after = set(_secret_uses(file.new))
    # A job that is gone takes its secrets with it, which needs no care.
    lost = {(name, job) for name, job in before - after if not job or job in file.new.jobs}
    return [
        SecretChange(secret, gained, sorted(job for name, job in uses if name == secret and job))
        for gained, uses in ((True, after - before), (False, lost))
        for secret in sorted({name for name, _ in uses})
    ]


def _secret_uses(workflow: Workflow | None) -> Iterator[tuple[str, str]]:
    """Each secret with the job that can read it."""
    for path, text in strings_in(workflow.data if workflow else None):
        job = str(path[1]) if path[0] == "jobs" and len(path) > 1 else ""
        if job and path[2:] == ("secrets",):
            yield EVERY_SECRET, job
        for tree in expressions_in(text) if "secrets" in text.lower() else ():
            paths = [found for node in tree.walk() if (found := node.reference())]
            named = [
                found[1].upper() for found in paths if found[0] == "secrets" and len(found) == 2
            ]
            yield from ((name, job) for name in named)
            if paths.count(("secrets",)) > len(named):
                yield EVERY_SECRET, job
