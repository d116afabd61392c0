"""A job can read a secret that it could not read before."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from generator.output.blocks import Spans, Strong
from generator.review.risks.risk import Risk, grouped, in_files, some
from generator.review.sides import FileChange, Review
from generator.workflow.expressions import expressions_in
from generator.workflow.model import Workflow, strings_in

EVERY_SECRET = "all secrets"


class SecretChange(NamedTuple):
    secret: str
    gained: bool
    # Empty for the workflow's own `env`.
    jobs: list[str]


def check(review: Review) -> Risk:
    files = review.files
    exposed = grouped((secret, file.path) for file in files for secret in _exposed(file))
    together = grouped((tuple(paths), secret) for secret, paths in exposed.items())
    items: list[Spans] = [
        [
            Strong("Secrets"),
            " reach further in ",
            *in_files(review, paths),
            ": a job can now read ",
            *([EVERY_SECRET] if EVERY_SECRET in names else some(review, names, 4)),
            ".",
        ]
        for paths, names in together.items()
    ]
    changes = [{"file": f.path, **each._asdict()} for f in files for each in secret_changes(f)]
    return Risk(items, {"secrets": changes})


def _exposed(file: FileChange) -> Iterator[str]:
    """Not the token, which every job has, nor what a new job shares with the older ones."""
    if file.new is None or file.kind == "repaired":
        return
    former = {new: old for old, new in file.comparison.renamed.items()}
    before, states = set(_secret_uses(file.old)), file.job_states
    for secret, job in _secret_uses(file.new):
        readers = {reader for name, reader in before if name in (secret, EVERY_SECRET)}
        had_it = readers if states.get(job) == "added" else readers & {"", former.get(job, job)}
        if not had_it and secret != "GITHUB_TOKEN":
            yield secret


def secret_changes(file: FileChange) -> list[SecretChange]:
    if file.new is None:
        return []
    renamed = file.comparison.renamed
    before = {(name, renamed.get(job, job)) for name, job in _secret_uses(file.old)}
    after = set(_secret_uses(file.new))
    # A job that is gone takes its secrets with it.
    lost = {(name, job) for name, job in before - after if not job or job in file.new.jobs}
    return [
        SecretChange(secret, gained, sorted(job for name, job in uses if name == secret and job))
        for gained, uses in ((True, after - before), (False, lost))
        for secret in sorted({name for name, _ in uses})
    ]


@lru_cache(maxsize=64)
def _secret_uses(workflow: Workflow | None) -> list[tuple[str, str]]:
    """Each secret with the job that can read it."""
    uses = []
    for path, text in strings_in(workflow.data if workflow else None):
        job = str(path[1]) if path[0] == "jobs" and len(path) > 1 else ""
        if job and path[2:] == ("secrets",):
            uses.append((EVERY_SECRET, job))
        for tree in expressions_in(text) if "secrets" in text.lower() else ():
            paths = [found for node in tree.walk() if (found := node.reference)]
            named = [
                found[1].upper() for found in paths if found[0] == "secrets" and len(found) == 2
            ]
            uses += [(name, job) for name in named]
            if paths.count(("secrets",)) > len(named):
                uses.append((EVERY_SECRET, job))
    return uses
