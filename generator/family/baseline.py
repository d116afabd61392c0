"""What a drifted file was rendered from, and so whether a person has edited it.

`EVIDENCE` is the order in which that is decided. Where two histories would leave the same bytes
behind, the answer is a doubt, and no command but `render` writes over the file.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from generator.base import git
from generator.base.errors import Location, Problem, WfgenError
from generator.base.merge import (
    Collision,
    Lines,
    distance,
    merged,
    share_a_change,
    with_shared_changes,
)
from generator.base.text import has_conflict_markers, join_lines
from generator.base.writing.state import State
from generator.family.drift import Drift
from generator.family.history import Descent, History, body_lines
from generator.family.project import Project

# Each commit is rendered, and advice is not worth a long wait.
_MOST_COMMITS_FOR_ADVICE = 30
_RENDER = "The sources changed. Run `wfgen render`."
_ABSORB = "The file was edited. Keep the edit with `wfgen absorb`, or drop it with `wfgen render`."
_CHOOSE = (
    "If the sources are right, run `wfgen render`. "
    "If the file is, run `wfgen absorb --assume-rendered`."
)


class Doubt(NamedTuple):
    """Why it cannot be told."""

    reason: str
    remedy: str = _CHOOSE

    def problem(self, path: str) -> Problem:
        message = "cannot tell an edit of this file from a change of its sources"
        return Problem(message, Location(path), self.remedy, (self.reason,))


class Baseline:
    def __init__(
        self,
        project: Project,
        drifts: list[Drift],
        assume_rendered: bool = False,
        most_commits: int | None = None,
    ) -> None:
        self.state, self.assume_rendered = State(project.snapshot.root), assume_rendered
        self.history = History(project, [drift.path for drift in drifts], most_commits)
        self.root = project.snapshot.root

    def of(self, drift: Drift) -> Lines | Doubt:
        """The lines below the header, as they were rendered. For a stale or an orphaned file."""
        file = _File(self, drift)
        answers = (rule(file) for rule in EVIDENCE)
        return next(answer for answer in answers if answer is not None)

    def objection(self, drift: Drift) -> Problem | None:
        """Why a command that renders in passing must not replace or remove the file."""
        base = self.of(drift)
        if base == body_lines(drift.on_disk or ""):
            return None
        if drift.output is None:
            return Problem(
                "the file has our header and text of its own, but no variant renders it",
                Location(drift.path),
                "To keep it, delete its header, or give it an overlay with "
                "`wfgen adopt --family FAMILY FILE`. `wfgen render` removes it.",
            )
        if isinstance(base, Doubt):
            return base.problem(drift.path)
        remedy = "First keep the edit with `wfgen absorb`, or drop it with `wfgen render`."
        return Problem("this file has an edit that its sources lack", Location(drift.path), remedy)

    def advice(self, drift: Drift) -> str:
        if drift.output is None:
            objection = self.objection(drift)
            return objection.remedy if objection else ""
        base = self.of(drift)
        if isinstance(base, Doubt):
            return f"{base.reason[0].upper()}{base.reason[1:]}. {base.remedy}"
        return _RENDER if base == body_lines(drift.on_disk or "") else _ABSORB


def with_advice(project: Project, drifts: list[Drift]) -> list[Drift]:
    """History picks the remedy, and never the verdict."""
    asked = [d for d in drifts if d.kind in ("stale", "orphaned") and not d.unreadable]
    if not asked:
        return drifts
    baseline = Baseline(project, asked, most_commits=_MOST_COMMITS_FOR_ADVICE)
    return [d._replace(advice=baseline.advice(d)) if d in asked else d for d in drifts]


class _File:
    """What is known of one drifted file. Git is asked only when a rule needs it."""

    def __init__(self, baseline: Baseline, drift: Drift) -> None:
        self.baseline, self.path, self.is_orphan = baseline, drift.path, drift.output is None
        self.on_disk = body_lines(drift.on_disk or "")
        self.rendered = body_lines(drift.output.text) if drift.output else []
        last = baseline.state.last_output(drift.path)
        self.last_output = body_lines(last.text) if last else None
        self.last_output_over = last.written_over if last else ""
        self.git_failure: Problem | None = None

    @cached_property
    def descent(self) -> Descent:
        try:
            return self.baseline.history.descent(self.path, self.on_disk)
        except WfgenError as error:
            self.git_failure = error.problem
            return Descent([], {}, {}, is_cut_short=True)

    @cached_property
    def bases(self) -> list[Lines]:
        """Git's, with the uncommitted changes of the sources that the file has too."""
        return [self.caught_up(base) for base in self.descent.bases]

    def caught_up(self, base: Lines) -> Lines:
        return with_shared_changes(base, self.on_disk, self.rendered)

    def outcome(self, base: Lines) -> Lines | None:
        """What absorbing would make of the file, if this were its base."""
        merge = merged(base, self.on_disk, self.rendered)
        return None if isinstance(merge, Collision) else merge


def _conflict_markers(file: _File) -> Doubt | None:
    if not has_conflict_markers(join_lines(file.on_disk)):
        return None
    # `render` would drop an edit that one side never absorbed, such as a bot's bump.
    sides = file.baseline.history.drifted_sides(file.path) if file.descent.bases else []
    remedy = "Resolve the conflict in the sources, and run `wfgen render`."
    if sides:
        keep = "Merge both by hand" if sides[1:] else f"Run `git checkout {sides[0]} FILE`"
        remedy = (
            f"{'Each' if sides[1:] else 'One'} side has an edit that was never absorbed. {keep}, "
            "resolve any conflict in the sources, and run `wfgen absorb`."
        )
    return Doubt("the file has merge-conflict markers", remedy)


def _orphan(file: _File) -> Lines | None:
    """No variant renders it now. Unless one once gave exactly this text, all of it is an edit."""
    if not file.is_orphan:
        return None
    is_ours = file.on_disk == file.last_output or file.on_disk in file.descent.bases
    return file.on_disk if is_ours else []


def _present_sources(file: _File) -> Lines | None:
    """Only the header differs, or the user vouches that nothing waits to be rendered."""
    is_known = file.on_disk == file.rendered or file.baseline.assume_rendered
    return file.rendered if is_known else None


def _last_output_alone(file: _File) -> Lines | None:
    """Git has no rendering of the file. Ours counts unless git may have replaced it since."""
    last, descent = file.last_output, file.descent
    if descent.bases or file.git_failure or last is None:
        return None
    if (replaced := descent.drifted.get(file.last_output_over)) is not None:
        return (
            last if last == file.on_disk or share_a_change(replaced, last, file.on_disk) else None
        )
    return None if file.last_output_over or descent.is_cut_short else last


def _no_rendering(file: _File) -> Doubt | None:
    if file.descent.bases:
        return None
    if failure := file.git_failure:
        return Doubt(failure.message, f"{failure.remedy} {_CHOOSE}")
    if not file.descent.is_cut_short:
        return Doubt("no commit has the file as it was rendered")
    if git.is_shallow(file.baseline.root):
        reason = "this clone is too shallow to have the file as it was rendered"
        return Doubt(reason, f"{git.DEEPEN} {_CHOOSE}")
    reason = f"the file has been out of sync for over {_MOST_COMMITS_FOR_ADVICE} commits"
    return Doubt(reason, "Run `wfgen absorb`, which looks further back, and keeps any edit.")


def _uncommitted_rendering(file: _File) -> Lines | Doubt | None:
    """wfgen has written the file since, from sources that no commit has in sync with it.

    That counts while the file and the sources both still show some of it. If one does not, git
    may have put that one back, or a person may have meant to take the change back.
    """
    last, descent = file.last_output, file.descent
    is_since = file.last_output_over in {*descent.in_sync, *descent.drifted}
    if last is None or not is_since or last in descent.in_sync.values():
        return None
    if file.baseline.history.is_committed(file.path, last):
        return None
    start, by_git = descent.bases[0], file.outcome(file.bases[0])
    in_file, in_sources = (
        share_a_change(start, last, now) for now in (file.on_disk, file.rendered)
    )
    # What both have lost was most likely thrown away, by `git reset` or `git stash`.
    was_discarded = share_a_change(last, file.on_disk, file.rendered)
    if not was_discarded and ((in_file and in_sources) or by_git is None):
        return last
    if by_git in (None, file.outcome(last)):
        return None
    if in_file:
        return Doubt("the file has a change that the sources had too, and have lost since")
    return Doubt("the sources have a change that the file had too, and has lost since")


def _sides_disagree(file: _File) -> Doubt | None:
    """A merge mixed two renderings, in another way than it mixed the sources."""
    first, *others = map(file.outcome, file.bases)
    if all(other == first for other in others):
        return None
    return Doubt("a merge gave the file other changes than it gave the sources")


def _taken_from_another_branch(file: _File) -> Doubt | None:
    """A squash merge or a finished rebase leaves no second parent to follow."""
    if file.on_disk in file.bases:
        return None
    commit = file.baseline.history.other_branch(file.path, file.descent)
    return Doubt(f"the file was taken from {commit[:9]}, of another branch") if commit else None


def _rendered_from_older_sources(file: _File) -> Doubt | None:
    """The same where that branch is gone: the file gained a change, and lost an earlier one."""
    descent, base = file.descent, file.bases[0]
    is_new_text = file.on_disk not in descent.texts
    if descent.changed_with_sources or (is_new_text and file.bases != descent.bases):
        for older in file.baseline.history.older_versions(file.path):
            if distance(file.caught_up(older), file.on_disk) < distance(base, file.on_disk):
                return Doubt("the file lacks an earlier change of its sources, as after a rebase")
    return None


def _last_commit_in_sync(file: _File) -> Lines:
    """With each later change of the sources that the file has too, since that was rendered."""
    return file.bases[0]


# The first that answers decides.
EVIDENCE: list[Callable[[_File], Lines | Doubt | None]] = [
    _conflict_markers,
    _orphan,
    _present_sources,
    _last_output_alone,
    _no_rendering,
    _uncommitted_rendering,
    _sides_disagree,
    _taken_from_another_branch,
    _rendered_from_older_sources,
    _last_commit_in_sync,
]
