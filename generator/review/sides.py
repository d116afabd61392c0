"""The two states that a review compares."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from generator.base.alignment import overlap
from generator.base.errors import Problem, WfgenError
from generator.base.git import GitError
from generator.base.snapshot import Revision, Snapshot
from generator.compare.changes import Change, Comparison
from generator.compare.differ import Differ
from generator.compare.normalise import normalised
from generator.compare.substitutions import fold
from generator.family.drift import Drift, find_drift
from generator.family.history import with_causes
from generator.family.layout import layout_of
from generator.family.output import Output
from generator.family.project import Project
from generator.family.verify import verify
from generator.lint.finding import Repository
from generator.suites.registrations import Reader
from generator.workflow.model import Workflow
from generator.workflow.repository import Workflows

_SAME_FILE = 0.7


class Side:
    """A repository whose sources may be absent or broken."""

    def __init__(self, snapshot: Snapshot, reader: Reader) -> None:
        self.snapshot, self._reader = snapshot, reader
        self.workflows = Workflows(snapshot)
        self.project: Project | None = None
        self.source_problem: Problem | None = None
        self.drift: list[Drift] = []
        try:
            project = Project(snapshot)
            verify(project.outputs.values())
            self.drift = find_drift(project)
            if not isinstance(snapshot, Revision):
                self.drift = with_causes(snapshot, self.drift)
            self.project = project if project.families else None
        except GitError:
            raise
        except WfgenError as error:
            self.source_problem = error.problem

    @cached_property
    def repository(self) -> Repository:
        return Repository(self.workflows, self.project, self._reader)

    @property
    def outputs(self) -> dict[str, Output]:
        return self.project.outputs if self.project else {}


class FileChange(NamedTuple):
    """A workflow whose meaning changed. A side is None where the file is absent or unreadable."""

    # "added", "removed", "changed", "renamed", or "broken" if the head cannot be read.
    kind: str
    path: str
    old: Workflow | None
    new: Workflow | None
    comparison: Comparison = Comparison({}, [], [])
    # Every change by itself, with none folded into a substitution.
    unfolded: tuple[Change, ...] = ()
    problem: Problem | None = None

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def job_states(self) -> dict[str, str]:
        """The jobs that are "added", "removed" or "changed"."""
        if self.kind == "broken":
            return {}
        if not (self.old and self.new):
            only = self.new or self.old
            return dict.fromkeys(only.jobs if only else (), "added" if self.new else "removed")
        return {
            change.job: change.kind
            if change.is_whole_job and change.kind in ("added", "removed")
            else "changed"
            for change in self.unfolded
            if change.job
        }


class Review:
    def __init__(self, base: Revision, head: Snapshot, reader: Reader) -> None:
        self.base_revision = base
        self.base, self.head = Side(base, reader), Side(head, reader)

    @cached_property
    def files(self) -> list[FileChange]:
        before, after = self.base.workflows, self.head.workflows
        former = self._renamed_files()
        changes = []
        for path in sorted({*before.paths, *after.paths} - set(former.values())):
            old_path = former.get(path, path)
            if path not in after.paths:
                changes.append(FileChange("removed", path, before.get(path), None))
            elif old_path != path or not self._is_untouched(path):
                changes.append(_compared(path, before.get(old_path), after.load(path)))
        return [change for change in changes if change.kind != "changed" or change.comparison.size]

    @cached_property
    def sources_changed(self) -> bool:
        layout = layout_of(self.head.snapshot)
        paths = {
            path
            for side in (self.base, self.head)
            for folder in (layout.templates, layout.matrices)
            for path in side.snapshot.walk(folder)
        }
        return not all(map(self._is_untouched, paths))

    def _is_untouched(self, path: str) -> bool:
        try:
            return self.base.snapshot.read(path) == self.head.snapshot.read(path)
        except WfgenError:
            return False

    def _renamed_files(self) -> dict[str, str]:
        """The old path of each file that moved, by its new one."""
        before, after = self.base.workflows, self.head.workflows
        gone, fresh = (
            {
                path: frozenset(workflow.text.split())
                for path in side.paths
                if path not in other.paths and (workflow := side.get(path))
            }
            for side, other in ((before, after), (after, before))
        )
        scores = [(overlap(gone[old], fresh[new]), old, new) for old in gone for new in fresh]
        former: dict[str, str] = {}
        for score, old, new in sorted(scores, reverse=True):
            if score >= _SAME_FILE and new not in former and old not in former.values():
                former[new] = old
        return former


def _compared(path: str, old: Workflow | None, new: Workflow | WfgenError) -> FileChange:
    if isinstance(new, WfgenError):
        return FileChange("broken", path, old, None, problem=new.problem)
    if old is None:
        return FileChange("added", path, None, new)
    differ = Differ(normalised(old), normalised(new))
    kind = "changed" if old.path == path else "renamed"
    return FileChange(kind, path, old, new, fold(differ), tuple(differ.changes))
