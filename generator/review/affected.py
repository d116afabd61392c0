"""The workflows whose lint findings a change can alter."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from generator.review.sides import Review

# Every workflow's findings depend on these.
_SETTINGS = re.compile(r"(?i)(\.github/)?matrices/(settings|[^/]+/family)\.ya?ml|\.gitmodules")
_ACTION_FILES = ("action.yml", "action.yaml")


def affected_workflows(review: Review) -> set[str]:
    """Rather one too many: that costs only time."""
    sides = [side.workflows for side in (review.base, review.head)]
    everything = {path for side in sides for path in side.paths}
    if any(map(_SETTINGS.fullmatch, review.changed_paths)):
        return everything
    words = _words_of(path for path in review.changed_paths - everything if _counts(review, path))
    recalled = _called_otherwise(review)
    found = {
        path
        for side in sides
        for path in (
            *side.with_callers(review.edited_workflows),
            *side.with_callees(recalled.union(side.paths_with(words))),
        )
    }
    # The variants' findings are folded into one, so they are found in all or in none.
    rendered = {*review.base.outputs, *review.head.outputs}
    return found | rendered if review.sources_changed or found & rendered else found


def _called_otherwise(review: Review) -> set[str]:
    """A callee is linted with the inputs that the calling job and its triggers can give it."""
    before, after = (
        {
            (workflow.path, job.callee, repr([workflow.events, job.id, job.data]))
            for workflow in filter(None, map(side.workflows.get, review.edited_workflows))
            for job in workflow.jobs.values()
            if job.callee
        }
        for side in (review.base, review.head)
    )
    return {callee for _, callee, _ in before ^ after}


def _counts(review: Review, path: str) -> bool:
    """The rules read a local action. Of any other file, they ask only whether it exists."""
    is_action = posixpath.basename(path) in _ACTION_FILES
    return is_action or review.base.snapshot.exists(path) != review.head.snapshot.exists(path)


def _words_of(paths: Iterable[str]) -> set[str]:
    """Any of these may lead to the file, since `test_${{ matrix.part }}.py` names it too."""
    found = set()
    for path in paths:
        stem = posixpath.splitext(path)[0].removeprefix(".github/")
        found.update(re.findall(r"[^\W_]+", stem))
        # An action at the root is used as `./`.
        found.update(["./"] if path in _ACTION_FILES else [])
    return found
