"""Finds the commit that a pull request's changes are measured from."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from generator.base import git
from generator.base.errors import Location, Problem, WfgenError, warn
from generator.base.snapshot import Revision
from generator.workflow.model import dig


def merge_base(root: Path, revision: str | None, or_head: bool = False) -> Revision:
    """With `or_head`, a clone that has no default branch is measured from its last commit."""
    if git.directory(root) is None:
        raise WfgenError(f"{root} is not in a git repository", remedy="Run this in a clone.")
    if git.commit_of(root, "HEAD") is None:
        raise WfgenError("this branch has no commit to compare with", remedy="Commit first.")
    candidates = (
        [revision] if revision is not None else _pull_request_bases() or _default_branches(root)
    )
    commits = [commit for name in candidates if (commit := git.commit_of(root, name))]
    if or_head and not commits and revision is None and not _pull_request_bases():
        return merge_base(root, "HEAD")
    for commit in commits:
        if base := git.ask(root, "merge-base", commit, "HEAD"):
            return Revision(root, base)
    name = candidates[0] if revision is not None or _pull_request_bases() else "the default branch"
    if git.is_shallow(root):
        raise WfgenError(
            f"this clone is too shallow to find where it left {name}", remedy=git.DEEPEN
        )
    if commits:
        raise WfgenError(f"HEAD has no commit in common with {name}", remedy="Give another --base.")
    raise WfgenError(f"git does not know {name}", remedy="Fetch it, or name a commit with --base.")


def actions_event() -> Any:
    """The event that started this run of GitHub Actions, or None."""
    if not (file := os.environ.get("GITHUB_EVENT_PATH")):
        return None
    try:
        return json.loads(Path(file).read_bytes())
    except (OSError, ValueError) as error:
        problem = Problem(f"cannot read the event of this run: {error}", Location(file))
        warn(problem)
        return None


def _pull_request_bases() -> list[str]:
    event, branch = actions_event(), os.environ.get("GITHUB_BASE_REF")
    names = [f"origin/{branch}", f"refs/heads/{branch}"] if branch else []
    commits = [dig(event, "pull_request", "base", "sha"), dig(event, "merge_group", "base_sha")]
    return names + [commit for commit in commits if isinstance(commit, str)]


def _default_branches(root: Path) -> list[str]:
    configured = git.ask(root, "config", "init.defaultBranch")
    names = ["main", "master", *([configured] if configured else []), "trunk"]
    return [
        "origin/HEAD",
        *(f"{place}/{name}" for place in ("origin", "refs/heads") for name in names),
    ]
