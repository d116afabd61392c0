"""Brings the workflows on disk in line with the sources, without losing anyone's text."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from generator.base import git
from generator.base.errors import Location, Problem, WfgenError
from generator.base.snapshot import Edited, Revision
from generator.base.text import decode_loosely
from generator.base.writing.journal import write_journaled
from generator.base.writing.state import State
from generator.base.writing.transaction import Edits
from generator.family import header
from generator.family.drift import Drift, find_drift
from generator.family.project import Project
from generator.family.verify import verify
from generator.workflow.repository import Workflows


class Plan(NamedTuple):
    project: Project
    drifts: list[Drift]
    # Changes to the sources, and to hand-written files, that land in the same step.
    source_edits: Edits

    @property
    def edits(self) -> Edits:
        rendered = {d.path: d.output.data if d.output else None for d in self.drifts}
        return {**self.source_edits, **rendered}


def plan(project: Project, force: bool = False) -> Plan:
    """For a project read from an `Edited` snapshot, the plan includes those edits."""
    verify(project.outputs.values())
    snapshot = project.snapshot
    planned = Plan(
        project, find_drift(project), snapshot.edits if isinstance(snapshot, Edited) else {}
    )
    if not force and (problems := list(_objections(planned))):
        raise WfgenError.of(problems)
    return planned


def publish(planned: Plan, command: str) -> dict[str, Path]:
    """Write the plan. Returns where a copy of each file went whose text was nowhere else."""
    root = planned.project.snapshot.root
    state = State(root)
    rescued = {}
    # Their text cannot be compared with what is committed, so it may be the only copy.
    undecodable = [drift for drift in planned.drifts if drift.unreadable]
    for drift in [*undecodable, *_only_copies(planned, state)]:
        try:
            rescued[drift.path] = state.rescue(drift.path, (root / drift.path).read_bytes())
        except OSError as error:
            raise WfgenError(
                f"cannot keep a copy of its uncommitted text in {state.folder}: {error.strerror}",
                Location(drift.path),
                "Make room there, or commit or delete the file. Nothing was changed.",
            ) from None
    write_journaled(root, planned.edits, command)
    for path, output in planned.project.outputs.items():
        state.remember_output(path, output.text)
    return rescued


def _objections(planned: Plan) -> Iterator[Problem]:
    after = Workflows(Edited(planned.project.snapshot, planned.edits))
    for drift in planned.drifts:
        if drift.kind == "foreign" and drift.output:
            yield Problem(
                f"{drift.output.owner} would overwrite this file, which lacks the wfgen header",
                Location(drift.path, 1),
                "Rename it, put the header back on top, or give `render` or `init` `--force`.",
            )
        for caller, job in after.callers_of(drift.path) if drift.kind == "orphaned" else []:
            yield Problem(
                f"'{job.id}' calls {drift.path}, which no variant renders any more",
                caller.location((*job.path, "uses")),
                "Repoint or remove the call, or run `wfgen render --force` to remove it.",
            )


def _only_copies(planned: Plan, state: State) -> list[Drift]:
    """The files about to change whose text is neither committed nor our own last output."""
    unsaved = [
        drift
        for drift in planned.drifts
        if drift.on_disk is not None
        and drift.on_disk != state.last_output(drift.path)
        and not (drift.output and _only_header_differs(drift.on_disk, drift.output.body))
    ]
    root = planned.project.snapshot.root
    with git.optional("So a copy is kept even of text that may be committed."):
        if unsaved and (head := git.commit_of(root, "HEAD")):
            then = Revision(root, head)
            return [d for d in unsaved if decode_loosely(then.read(d.path) or b"") != d.on_disk]
    return unsaved


def _only_header_differs(on_disk: str, body: str) -> bool:
    return header.body_of(on_disk).rstrip("\n") == body.rstrip("\n")
