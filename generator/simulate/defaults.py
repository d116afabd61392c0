"""What git knows about a situation: the repository's name, its main branch and its changes."""

from __future__ import annotations

import re
from pathlib import Path

from generator.base import git
from generator.workflow.model import strings_in
from generator.workflow.repository import Workflows
from generator.workflow.situation import Situation


def defaults_of(workflows: Workflows) -> Situation:
    root = workflows.snapshot.root
    remotes = (git.ask(root, "remote") or "").split()
    remote = "origin" if "origin" in remotes else next(iter(remotes), "")
    url = git.ask(root, "config", f"remote.{remote}.url") if remote else None
    hosted = re.fullmatch(r"(?:(?!file)\w+://[^/]+/|[^/]+:)([^/]+/[^/]+?)(?:\.git)?/?", url or "")
    head = (
        git.ask(root, "symbolic-ref", "--short", f"refs/remotes/{remote}/HEAD") if remote else None
    )
    branch = head.partition("/")[2] if head else _main_branch(workflows)
    return Situation("", branch=branch, repository=hosted[1] if hosted else "")


def completed(situation: Situation, defaults: Situation) -> Situation:
    branch, repository = (
        situation.branch or defaults.branch,
        situation.repository or defaults.repository,
    )
    return situation._replace(branch=branch, repository=repository)


def changed_since(root: Path, commit: str) -> tuple[str, ...]:
    """With what is not committed yet. A rename counts under both names."""
    tracked = git.paths(root, "diff", "--name-only", "--no-renames", "--relative", commit, "--")
    return tuple(sorted({*tracked, *git.paths(root, "ls-files", "--others", "--exclude-standard")}))


def _main_branch(workflows: Workflows) -> str:
    named = {text for workflow in workflows for _, text in strings_in(workflow.events)}
    return "master" if "master" in named and "main" not in named else "main"
