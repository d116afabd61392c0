"""Searches git for the renderings that a drifted workflow may have been edited from.

A commit has a file *in sync* if the file equals what that commit's sources render. The search walks
back from HEAD until each line of ancestry reaches such a commit. `baseline.py` draws the
conclusions.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from generator.base import git
from generator.base.errors import WfgenError
from generator.base.merge import Lines, lies_between, with_shared_changes
from generator.base.snapshot import Revision, is_yaml_or_template
from generator.base.text import decode_loosely
from generator.family.header import body_lines, is_generated
from generator.family.project import Project

# A branch is seldom rebased over more changes of one workflow than this.
_MOST_OLDER_VERSIONS = 20


class Descent(NamedTuple):
    """The history of a file, back to the commits that last had it in sync."""

    # These are the renderings that the file may have been edited from. After a merge there can be
    # one for each side.
    bases: list[Lines]
    # These map blob ids to the file's text: in the commits that had it in sync, and in the later
    # commits that did not.
    in_sync: dict[str, Lines]
    drifted: dict[str, Lines]
    # This is true if a later commit changed both the file and its sources, as a rebase does.
    changed_with_sources: bool = False
    # This is true if the search reached its limit of commits, or the end of a shallow clone.
    is_cut_short: bool = False

    @property
    def texts(self) -> list[Lines]:
        return [*self.in_sync.values(), *self.drifted.values()]


class _Commit:
    """A commit whose workflows can be read, and whose sources can be rendered."""

    def __init__(self, root: Path, name: str, parents: list[str]) -> None:
        self.revision, self.parents = Revision(root, name), parents

    def file(self, path: str) -> Lines | None:
        """Return the committed lines of the file, or None if it is missing or not generated."""
        text = decode_loosely(self.revision.read(path) or b"")
        return body_lines(text) if is_generated(text) else None

    def rendering(self, path: str) -> Lines | None:
        """Return the lines that this commit's sources render for the file, or None."""
        return self._renderings.get(path)

    @cached_property
    def _renderings(self) -> dict[str, Lines]:
        try:
            outputs = Project(self.revision).outputs
        except git.GitError:
            raise
        except WfgenError:
            # Broken sources render nothing, so the search goes on to earlier commits.
            return {}
        return {path: body_lines(output.text) for path, output in outputs.items()}


class SourceHistory:
    """The commits that changed the sources or the given workflows. Other commits are skipped."""

    def __init__(self, project: Project, paths: list[str], most_commits: int | None) -> None:
        self._root, self._most_commits = project.snapshot.root, most_commits
        self._folders = [project.layout.templates, project.layout.matrices]
        self._paths = paths
        self._commit_at = cache(self._newest_commit)
        # Each commit has one object, so that its sources are rendered only once.
        self._commit = cache(self._read_commit)

    def descent(self, path: str, on_disk: Lines) -> Descent:
        """Return the history of the file, whose lines in the work tree are `on_disk`."""
        tips = self._tips
        descents: dict[_Commit, Descent] = {}
        pending, seen = list(tips), set(tips)
        # Each commit is handled after its parents. A stack replaces recursion, because a file can
        # be out of sync for thousands of commits.
        while pending:
            commit = pending[-1]
            text, rendering = commit.file(path), commit.rendering(path)
            ends_search = text is None or text == rendering
            parents = (
                []
                if ends_search
                else self._relevant_parents(path, text, self._commits(commit.parents))
            )
            seen.update(parents)
            if self._most_commits and len(seen) > self._most_commits:
                return Descent([], {}, {}, is_cut_short=True)
            if unvisited := [parent for parent in parents if parent not in descents]:
                pending += unvisited
                continue
            descents[pending.pop()] = self._descent_at(commit, path, [descents[p] for p in parents])
        return _combined(
            [descents[tip] for tip in self._relevant_parents(path, on_disk, tips)], on_disk
        )

    def is_committed(self, path: str, text: Lines) -> bool:
        """Tell whether HEAD, or the commit being merged, has the file in sync with this text."""
        return any(tip.file(path) == text == tip.rendering(path) for tip in self._tips)

    def drifted_sides(self, path: str) -> list[str]:
        """Return `--ours` and `--theirs` for the sides of an open merge where the file drifts."""
        if len(self._tips) < 2:
            return []
        sides = zip(("--ours", "--theirs"), self._tips, strict=False)
        return [name for name, tip in sides if tip.file(path) != tip.rendering(path)]

    @cached_property
    def _tips(self) -> list[_Commit]:
        """Return the commits at which the search starts: two during a merge, otherwise one."""
        return self._commits(_parents_of_work_tree(self._root))

    def older_versions(self, path: str) -> Iterator[Lines]:
        """Yield the file's most recent committed texts, newest first."""
        for name in git.commits(self._root, [path], f"--max-count={_MOST_OLDER_VERSIONS}", "HEAD"):
            if (text := _Commit(self._root, name, []).file(path)) is not None:
                yield text

    def other_branch(self, path: str, descent: Descent) -> str | None:
        """Return a commit outside HEAD's history that the file's text was taken from, or None.

        A commit does not count if its branch forked from a version in `descent`, because its text
        then already includes all earlier changes.
        """
        if not (changes := [change for change in self._changes_elsewhere if change.path == path]):
            return None
        blobs = {*descent.drifted, git.ask(self._root, "hash-object", "--", path)}
        for change in changes:
            if change.new in blobs:
                fork = self._merge_base(change.commit)
                if not (fork and fork.file(path) in descent.texts):
                    return change.commit
        return None

    @cached_property
    def _changes_elsewhere(self) -> list[git.CommittedChange]:
        """Return what the commits outside HEAD's history did to the files."""
        return git.changes(self._root, self._paths, "--all", "--reflog", "^HEAD")

    def _descent_at(self, commit: _Commit, path: str, parents: list[Descent]) -> Descent:
        """Return the file's history up to a commit, given its history up to each parent."""
        text, rendering = commit.file(path), commit.rendering(path)
        if text is None:
            return Descent([], {}, {})
        this_version = {commit.revision.known_id(path) or "": text}
        if text == rendering:
            return Descent([text], this_version, {})
        before = _combined(parents, text)
        # A change that both the file and its rendering have is no hand edit, so the bases get it.
        bases = [with_shared_changes(base, text, rendering or base) for base in before.bases]
        return Descent(
            bases,
            before.in_sync,
            before.drifted | this_version,
            before.changed_with_sources or (bases != before.bases and text not in before.texts),
            before.is_cut_short or (not commit.parents and git.is_shallow(self._root)),
        )

    def _relevant_parents(
        self, path: str, text: Lines | None, parents: list[_Commit]
    ) -> list[_Commit]:
        """Return the parents that already had this text, or all parents if none had it.

        If a merge took the file unchanged from one side, the other side's history is irrelevant.
        """
        return [parent for parent in parents if parent.file(path) == text] or parents

    def _commits(self, names: list[str]) -> list[_Commit]:
        return list(dict.fromkeys(filter(None, map(self._commit_at, names))))

    def _newest_commit(self, start: str) -> _Commit | None:
        """Return the newest commit, from `start` back, that changed the sources or the files."""
        files = [*self._folders, *self._paths]
        names = git.commits(self._root, files, "--parents", "--max-count=1", start)
        return self._commit(*names) if names else None

    def _read_commit(self, name: str, *parents: str) -> _Commit:
        commit = _Commit(self._root, name, list(parents))
        sources = (path for folder in self._folders for path in commit.revision.walk(folder))
        commit.revision.prefetch([*self._paths, *filter(is_yaml_or_template, sources)])
        return commit

    def _merge_base(self, name: str) -> _Commit | None:
        """Return the commit at which the named commit's branch and HEAD diverged."""
        fork = git.ask(self._root, "merge-base", name, "HEAD")
        return _Commit(self._root, fork, []) if fork else None


def replaced_blobs(root: Path, paths: list[str]) -> dict[str, str]:
    """Return the id of the text that each file had before its latest change, committed or not.

    Only the newest commits that changed any of them are read, so some files may be left out.
    """
    if not (committed := git.committed_blobs(root, paths)):
        return {}
    try:
        changes = git.changes(root, paths, f"--max-count={_MOST_OLDER_VERSIONS}", "HEAD")
        on_disk = (git.ask(root, "hash-object", "--", *committed) or "").split()
    except git.GitError:
        return {}
    replaced = {change.path: change.old for change in reversed(changes)}
    for (path, blob), blob_on_disk in zip(committed.items(), on_disk, strict=True):
        if blob != blob_on_disk:
            replaced[path] = blob
    return replaced


def _combined(sides: list[Descent], text: Lines) -> Descent:
    """Combine the histories of several parents into one history that leads to `text`.

    A candidate base is dropped if another candidate lies between it and `text`, and so is newer.
    """
    bases = [list(base) for base in dict.fromkeys(tuple(b) for side in sides for b in side.bases)]
    is_cut_short = any(side.is_cut_short for side in sides)
    newest = [
        b for b in bases if not any(lies_between(b, other, text) for other in bases if other != b)
    ]
    return Descent(
        [] if is_cut_short else newest,
        {blob: lines for side in sides for blob, lines in side.in_sync.items()},
        {blob: lines for side in sides for blob, lines in side.drifted.items()},
        any(side.changed_with_sources for side in sides),
        is_cut_short,
    )


def _parents_of_work_tree(root: Path) -> list[str]:
    """Return HEAD, and the other side of any merge, rebase, cherry-pick or revert in progress."""
    operation = git.operation_in_progress(root)
    commits = [git.commit_of(root, "HEAD"), operation.end if operation else None]
    return [commit for commit in commits if commit]
