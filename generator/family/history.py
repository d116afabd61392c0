"""Tells an edit of a rendered file from a change of the sources that is not rendered yet."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from generator.base import git
from generator.base.errors import Location, WfgenError
from generator.base.snapshot import Revision, Snapshot
from generator.base.text import decode_loosely
from generator.base.writing.state import State
from generator.family import header
from generator.family.drift import Drift, find_readable_drift
from generator.family.layout import layout_of
from generator.family.project import Project

# For a hint, it is not worth rendering a long history.
_MOST_COMMITS_FOR_HINT = 20


def last_rendered(
    snapshot: Snapshot, paths: Iterable[str], most: int | None = None
) -> dict[str, str]:
    """Each file's text in the newest commit whose sources render to it, if there is one."""
    wanted, layout = set(paths), layout_of(snapshot)
    places = (f":(literal){path}" for path in (layout.templates, layout.matrices, *sorted(wanted)))
    head = git.commit_of(snapshot.root, "HEAD") if wanted else None
    log = head and git.ask(snapshot.root, "rev-list", "--topo-order", head, "--", *places)
    found: dict[str, str] = {}
    for commit in islice((log or "").split(), most):
        revision = Revision(snapshot.root, commit)
        try:
            outputs = Project(revision).outputs
            texts = {path: decode_loosely(revision.read(path) or b"") for path in wanted}
        except WfgenError:
            continue
        for path, text in texts.items():
            if path in outputs and text.rstrip("\n") == outputs[path].text.rstrip("\n"):
                found[path] = text
        # Before a file had our header, no sources rendered it.
        wanted = {path for path in wanted - set(found) if header.is_generated(texts[path])}
        if not wanted:
            break
    return found


def with_causes(snapshot: Snapshot, drifts: list[Drift]) -> list[Drift]:
    """Says of each stale file whether it was edited. That picks the remedy, never the verdict."""
    stale = [drift.path for drift in drifts if drift.kind == "stale"]
    if not stale:
        return drifts
    committed, state = last_rendered(snapshot, stale, _MOST_COMMITS_FOR_HINT), State(snapshot.root)
    found = []
    for drift in drifts:
        known = {committed.get(drift.path), state.last_output(drift.path)} - {None}
        found.append(drift._replace(edited=drift.on_disk not in known) if known else drift)
    return found


def refuse_unabsorbed_edits(project: Project) -> None:
    """For a command that renders in passing, where dropping an edit would go unnoticed."""
    for drift in with_causes(project.snapshot, find_readable_drift(project)):
        if drift.kind == "stale" and drift.edited:
            remedy = "First keep the edit with `wfgen absorb`, or drop it with `wfgen render`."
            raise WfgenError(
                "this file has an edit that its sources lack", Location(drift.path), remedy
            )
