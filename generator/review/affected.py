"""The workflows and jobs whose lint findings a change can alter."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cache, lru_cache

from generator.base.snapshot import YAML_SUFFIXES
from generator.lint.path_filters import patterns_of
from generator.review.sides import Review
from generator.scripts.programs import is_script, without_template_suffix
from generator.workflow.actions import Actions
from generator.workflow.model import Job, Workflow
from generator.workflow.repository import Workflows

# Every workflow's findings depend on these.
_SETTINGS = re.compile(r"(?i)(\.github/)?matrices/(settings|[^/]+/family)\.ya?ml|\.gitmodules")
# `test_${{ matrix.part }}.py` names `test_gpu.py` in pieces.
_PIECE = re.compile(r"[^\W\d_]+|\d+")


def affected_workflows(review: Review) -> set[str]:
    """Rather one too many: that costs only time."""
    recalled = _called_otherwise(review)
    altered = review.edited_workflows | _affected_by_other_files(review)
    found = set(_with_altered_filters(review))
    for side in (review.base.workflows, review.head.workflows):
        found.update(side.with_callers(altered), side.with_callees(recalled))
    # The variants' findings are folded into one, so they are found in all or in none.
    rendered = {*review.base.outputs, *review.head.outputs}
    return found | rendered if review.sources_changed or found & rendered else found


def jobs_with_same_steps(review: Review, paths: set[str]) -> set[tuple[str, str]]:
    """By path and id, the jobs of these workflows whose steps run alike on both sides."""
    base, head = (review.comparable[side] for side in (review.base, review.head))
    rendered = {*review.base.outputs, *review.head.outputs}
    found = set()
    for path in paths - rendered - _affected_by_other_files(review):
        old, new = (side.workflows.get(path) for side in (base, head))
        # A comment that makes an exception may have moved to another step.
        if not (old and new) or (old is not new and "wfgen:" in old.text + new.text):
            continue
        for job in new.jobs.values():
            if (
                (was := old.jobs.get(job.id))
                and (was is job or _as_written(old, was) == _as_written(new, job))
                and base.steps.inputs_of(old, was) == head.steps.inputs_of(new, job)
            ):
                found.add((path, job.id))
    return found


def _as_written(workflow: Workflow, job: Job) -> str:
    return repr([job.data, workflow.data.get("env"), workflow.data.get("defaults")])


@lru_cache(maxsize=1)
def _affected_by_other_files(review: Review) -> set[str]:
    """By the settings, an edited action, or a file that came or went."""
    sides = [side.workflows for side in (review.base, review.head)]
    if any(map(_SETTINGS.fullmatch, review.changed_paths)):
        return {path for side in sides for path in side.paths}
    names = _names_that_matter(review)
    users = {path for action in review.dependencies.actions for path in action.users}
    return users.union(*(side.with_callees(_may_name(side, names)) for side in sides))


def _with_altered_filters(review: Review) -> Iterator[str]:
    """Those with a pattern that lost its last file, or whose file of filters was edited."""
    workflows = review.head.workflows
    if edited := [path for path in review.changed_paths if path.endswith(YAML_SUFFIXES)]:
        naming = workflows.paths_with(set(edited) - review.edited_workflows)
        yield from set(naming).intersection(workflows.paths_with(["filters"])) if naming else ()
    if review.removed_paths:
        files = review.comparable[review.head].files
        died = cache(lambda glob: any(glob.among(review.removed_paths)) and glob.is_dead(files))
        for workflow in workflows.mentioning("paths"):
            if any(died(pattern.glob) for pattern in patterns_of(workflow, workflows)):
                yield workflow.path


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


def _names_that_matter(review: Review) -> set[tuple[str, ...]]:
    """Each file or folder that came or went, as the pieces that a step needs to name it."""
    base, head = review.base.snapshot, review.head.snapshot
    found: set[tuple[str, ...]] = set()
    for changed in review.changed_paths - review.edited_workflows:
        path = changed
        while path and base.exists(path) != head.exists(path):
            is_file = path == changed
            path, name = posixpath.split(path)
            name = without_template_suffix(name)
            is_data = is_file and not is_script(name)
            found.add((name,) if is_data else tuple(_PIECE.findall(name)) or (name,))
    return found


def _may_name(workflows: Workflows, names: set[tuple[str, ...]]) -> set[str]:
    """Each piece stands in the workflow, a caller or an action, so the rarest is enough."""
    actions, paths, folders = Actions(workflows), set[str](), set[str]()
    for pieces in names:
        places = ((workflows.paths_with([piece]), actions.mentioning(piece)) for piece in pieces)
        in_workflows, in_actions = min(places, key=lambda each: len(each[0]) + len(each[1]))
        paths.update(in_workflows)
        folders.update(action.folder for action in in_actions)
    return paths.union(*map(actions.users_of, folders))
