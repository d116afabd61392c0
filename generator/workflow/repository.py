"""All workflows of a snapshot, each parsed once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from generator.base.alignment import overlap
from generator.base.errors import Location, WfgenError
from generator.base.snapshot import WORKFLOWS, Snapshot
from generator.workflow.model import Job, Workflow

# The share of words from which a file that came is one that went, under another name.
_SAME_FILE = 0.7


class Workflows:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._loaded: dict[str, Workflow | WfgenError] = {}
        self._callers: dict[str, list[tuple[Workflow, Job]]] = {}

    @cached_property
    def paths(self) -> list[str]:
        return self.snapshot.yaml_files(WORKFLOWS)

    def load(self, path: str) -> Workflow | WfgenError:
        """The workflow, or why it cannot be read."""
        if path not in self._loaded:
            try:
                text = self.snapshot.text(path)
                if text is None:
                    raise WfgenError("there is no such file", Location(path), "Check the path.")
                self._loaded[path] = Workflow(path, text)
            except WfgenError as error:
                self._loaded[path] = error
        return self._loaded[path]

    def get(self, path: str | None) -> Workflow | None:
        loaded = self.load(path) if path else None
        return loaded if isinstance(loaded, Workflow) else None

    def errors(self, paths: Iterable[str]) -> dict[str, WfgenError]:
        """Why each of these that exists and cannot be read, cannot."""
        loaded = {path: self.load(path) for path in paths if path in self.paths}
        return {path: each for path, each in loaded.items() if isinstance(each, WfgenError)}

    def with_files_of(self, other: Workflows, paths: list[str]) -> Workflows:
        """These workflows, but with some as another snapshot has them."""
        if not paths:
            return self
        mixed = Workflows(self.snapshot)
        mixed.paths = sorted({*self.paths, *paths})
        mixed._loaded = self._loaded | {path: other.load(path) for path in paths}
        mixed._raw = self._raw | {path: other._raw.get(path, b"") for path in paths}
        return mixed

    def mentioning(self, *words: str) -> list[Workflow]:
        """Those whose text has one of the words. The others need not be parsed."""
        return [workflow for path in self._paths_with(words) if (workflow := self.get(path))]

    def unreadable_mentioning(self, word: str) -> list[str]:
        return [path for path in self._paths_with([word]) if not self.get(path)]

    def _paths_with(self, words: Iterable[str]) -> list[str]:
        wanted = [word.encode(errors="surrogateescape") for word in words]
        return [path for path, data in self._raw.items() if any(word in data for word in wanted)]

    @cached_property
    def _raw(self) -> dict[str, bytes]:
        found = {}
        for path in self.paths:
            with suppress(WfgenError):
                found[path] = self.snapshot.read(path) or b""
        return found

    def __iter__(self) -> Iterator[Workflow]:
        """Those that can be read."""
        return (workflow for path in self.paths if (workflow := self.get(path)))

    def callers_of(self, path: str) -> list[tuple[Workflow, Job]]:
        """The jobs that call this workflow. Only files that name it are parsed."""
        if path not in self._callers:
            self._callers[path] = [
                (workflow, job)
                for workflow in self.mentioning(f"/{path}")
                for job in workflow.jobs.values()
                if job.callee == path
            ]
        return self._callers[path]

    def all_callers_of(self, path: str) -> list[str]:
        """The paths of the workflows that call this one, directly or not, nearest first."""
        found = [path]
        for callee in found:
            callers = dict.fromkeys(caller.path for caller, _ in self.callers_of(callee))
            found += [caller for caller in callers if caller not in found]
        return found[1:]


def renamed_files(before: Workflows, after: Workflows) -> dict[str, str]:
    """The old path of each file that moved, by its new one."""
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
