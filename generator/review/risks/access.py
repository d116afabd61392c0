"""A job can do or read more."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from generator.compare.changes import Change
from generator.output.blocks import Code, Spans, Strong, codes
from generator.review.risks.risk import Risk, changes_json, listed
from generator.review.sides import FileChange, Review
from generator.workflow.expressions import expressions_in
from generator.workflow.model import Workflow, strings_in
from generator.yamlfile.reader import KeyPath

EVERY_SECRET = "all secrets"


class SecretChange(NamedTuple):
    secret: str
    gained: bool
    # Empty for the workflow's own `env`.
    jobs: list[str]


def check(review: Review) -> Risk:
    files = review.files
    return Risk(
        [item for file in files for item in _access_items(file)],
        {
            "permissions": [changes_json(f, c) for f in files for c in permission_changes(f)],
            "secrets": [{"file": f.path, **c._asdict()} for f in files for c in secret_changes(f)],
        },
    )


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


def _access_items(file: FileChange) -> Iterator[Spans]:
    name = Code(file.file_name)
    if changes := list(permission_changes(file)):
        yield [Strong("Permissions"), " in ", name, ": ", *listed(changes, skip=0), "."]
    for secret, gained, jobs in secret_changes(file):
        readers = codes(jobs, 3) if jobs else ["every job"]
        what = secret if secret == EVERY_SECRET else Code(secret)
        verb = " can now read " if gained else " can no longer read "
        yield [Strong("Secrets"), " in ", name, ": ", *readers, verb, what, "."]
