"""What each workflow should read after `absorb`: its edits, on top of what the sources now give."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from generator.base import git
from generator.base.alignment import line_edits
from generator.base.errors import Location, WfgenError
from generator.base.snapshot import WorkTree
from generator.base.text import refuse_conflict_markers, split_lines
from generator.base.writing.state import State
from generator.family import header
from generator.family.drift import Drift, find_readable_drift
from generator.family.history import last_rendered
from generator.family.project import Project
from generator.workflow.model import Workflow
from generator.workflow.validity import refuse_invalid

Targets = dict[str, list[str]]
_ABSORBED = "absorbed"
_IF_RENDERED = "If the sources have no change that is not rendered yet, add --assume-rendered."


def targets_of(project: Project, assume_rendered: bool) -> Targets:
    """The lines below the header, for every workflow that the sources render."""
    targets = {path: split_lines(output.body) for path, output in project.outputs.items()}
    drifts = [d for d in find_readable_drift(project) if d.kind in ("stale", "orphaned")]
    committed = {} if assume_rendered else last_rendered(project.snapshot, (d.path for d in drifts))
    state = State(project.snapshot.root)
    # Git cannot know that the uncommitted sources came from these very files.
    is_fresh = bool(drifts) and _was_just_absorbed(project)
    for drift in drifts:
        known = (committed.get(drift.path), state.last_output(drift.path))
        bases = [_body(text) for text in known if text is not None and not assume_rendered]
        if drift.output:
            rendered = targets[drift.path]
            just_absorbed = state.last_output(drift.path) == drift.output.text and is_fresh
            bases = [_body(drift.output.text)] if assume_rendered or just_absorbed else bases
            blank_end = rendered[len(_body(drift.output.text)) :]
            targets[drift.path] = (
                _target(project, drift, bases, drift.path in committed) + blank_end
            )
        elif _body(drift.on_disk or "") not in bases:
            message = "the file has our header and text of its own, but no variant renders it"
            remedy = "Give it an overlay, or delete its header. `wfgen render` would remove it."
            raise WfgenError(message, Location(drift.path), remedy)
    return targets


def has_only_absorbed_changes(project: Project) -> bool:
    """Whether nobody has changed the sources by hand since the last commit."""
    folders = (project.layout.templates, project.layout.matrices)
    is_clean = git.ask(project.snapshot.root, "status", "--porcelain", "--", *folders) == ""
    return is_clean or _was_just_absorbed(project)


def _was_just_absorbed(project: Project) -> bool:
    return State(project.snapshot.root).recall(_ABSORBED) == _stamp(project)


def note_absorbed(project: Project) -> None:
    State(project.snapshot.root).remember(_ABSORBED, _stamp(project))


def _stamp(project: Project) -> str:
    """Changes with the commit, and whenever a source is saved."""
    tree = WorkTree(project.snapshot.root)
    paths = tree.walk(project.layout.templates) + tree.walk(project.layout.matrices)
    times = [(path, (tree.root / path).lstat().st_mtime_ns) for path in paths]
    return repr((git.commit_of(tree.root, "HEAD"), times))


def distance(old: Sequence[str], new: Sequence[str]) -> int:
    """How many lines one has and the other lacks, wherever they stand."""
    counts = Counter(old)
    counts.subtract(new)
    return sum(map(abs, counts.values()))


def _body(text: str) -> list[str]:
    return split_lines(header.body_of(text).rstrip("\n"))


def _target(project: Project, drift: Drift, bases: list[list[str]], from_git: bool) -> list[str]:
    assert drift.output
    text = project.snapshot.text(drift.path) or ""
    edited, rendered = _body(text), _body(drift.output.text)
    if edited == rendered or edited in bases[:1]:
        return rendered
    refuse_conflict_markers(text, drift.path)
    refuse_invalid(Workflow(drift.path, text))
    if not from_git and bases != [rendered] and git.is_shallow(project.snapshot.root):
        message = (
            "this clone is too shallow to tell an edit of this file from a change of its sources"
        )
        raise WfgenError(message, Location(drift.path), git.DEEPEN)
    if not bases:
        message = "no commit has this file as it was rendered, so its edits cannot be told apart"
        raise WfgenError(message, Location(drift.path), _IF_RENDERED)
    # Beside git's base, our last output counts only as proof that these sources were rendered.
    trusted = [bases[0], *(base for base in bases[1:] if base == rendered)]
    merges = [merged(base, edited, rendered) for base in trusted]
    for merge in (merge for merge in merges if isinstance(merge, list)):
        return merge
    assert isinstance(merges[0], tuple)
    line, rendered_line = (index + header.LINES + 1 for index in merges[0])
    raise WfgenError(
        "this line was edited, and its source was changed too",
        Location(drift.path, line),
        f"Make {drift.output.source_of(rendered_line)} say what you want, and run `wfgen render`.",
    )


def merged(base: list[str], edited: list[str], rendered: list[str]) -> list[str] | tuple[int, int]:
    """Both sides' changes, or the line of each side at which they collide."""
    pending = distance(base, rendered)
    if base == rendered or 0 < pending == distance(base, edited) - distance(rendered, edited):
        # The file has all that the sources changed, so they were rendered since.
        return edited
    ours, theirs = (
        {(start, end, tuple(side[a:b])): a for start, end, a, b in line_edits(base, side)}
        for side in (edited, rendered)
    )
    result: list[str] = []
    at, previous = 0, None
    for edit in sorted({*ours, *theirs}):
        start, end, lines = edit
        if previous and (start < at or previous[:2] == edit[:2]):
            own, other = (
                (edit, previous) if edit in ours and previous in theirs else (previous, edit)
            )
            return ours[own], theirs[other]
        result += [*base[at:start], *lines]
        at, previous = end, edit
    return result + base[at:]
