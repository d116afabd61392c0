"""What several commands share: the repository, the sources and the usual options."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from generator.base.errors import Location, WfgenError
from generator.base.file_names import case_folded
from generator.base.snapshot import WORKFLOWS, WorkTree
from generator.cli import console
from generator.family.layout import find_root, layout_of

if TYPE_CHECKING:
    from generator.family.project import Project
    from generator.output.blocks import Block
    from generator.workflow.model import Workflow
    from generator.workflow.repository import Workflows

Command = TypeVar("Command", bound=Callable[..., Any])


def format_option(*formats: str) -> Callable[[Command], Command]:
    def note(context: click.Context, _: click.Parameter, value: str) -> str:
        # So that an error, too, becomes an annotation.
        context.meta["annotate"] = value == "github"
        return value

    return click.option(
        "--format",
        "output_format",
        type=click.Choice(["text", *formats]),
        default="text",
        callback=note,
        help="How to print the result.",
    )


dry_run_option = click.option("--dry-run", is_flag=True, help="Show the result, and write nothing.")


def in_repository(tree: WorkTree, file: str) -> str:
    """A workflow's path from the root. It may be given from here, from the root, or by its name."""
    places = [Path(file), tree.root / file, tree.root / WORKFLOWS / file]
    found = next((place for place in places if place.is_file()), places[0])
    path = found.parent.resolve() / found.name
    if path.is_file() and path.name not in (names := tree.names(str(path.parent))):
        # The file system ignores letter case, and git and GitHub do not.
        path = next(
            (path.with_name(n) for n in names if case_folded(n) == case_folded(path.name)), path
        )
    if not path.is_relative_to(tree.root):
        remedy = "Run wfgen in the file's own repository, or name that with -C."
        raise WfgenError(f"the file is outside {tree.root}", Location(file), remedy)
    return path.relative_to(tree.root).as_posix()


def chosen_workflows(
    tree: WorkTree,
    workflows: Workflows,
    files: Sequence[str],
    valid_only: bool = False,
) -> list[Workflow]:
    """The named files, which must be sound. Or else all, less those that get a warning."""
    from generator.family.allowed import Allowed
    from generator.workflow.validity import refuse_invalid

    chosen = []
    for path in [in_repository(tree, file) for file in files] or workflows.paths:
        try:
            loaded = workflows.load(path)
            if isinstance(loaded, WfgenError):
                raise loaded
            if valid_only or not loaded.jobs:
                refuse_invalid(loaded)
            chosen.append(loaded)
        except WfgenError as error:
            if files:
                raise
            console.warn(error.problem)
    Allowed(tree).warn(chosen)
    if files:
        warn_of_unreadable(workflows, workflows.with_callees(each.path for each in chosen))
    if not files and not workflows.paths:
        raise WfgenError(
            f"there is no workflow in {tree.root / WORKFLOWS}",
            remedy="Run this in a repository that has some, or name it with -C.",
        )
    return chosen


def warn_of_unreadable(workflows: Workflows, paths: Iterable[str]) -> None:
    """For workflows that an answer depends on, and which it would lack in silence."""
    for error in workflows.errors(paths).values():
        console.warn(error.problem)


def show_document(blocks: Iterable[Block], output_format: str) -> None:
    from generator.output import markdown, terminal

    console.show((markdown if output_format == "markdown" else terminal).render(blocks))


def work_tree() -> WorkTree:
    return WorkTree(find_root(Path.cwd()))


def project_if_sound(tree: WorkTree) -> Project | None:
    """For commands that read any workflows, and only say more of those that have sources."""
    if not layout_of(tree).family_files(tree):
        return None
    try:
        project = load_project()
        return project if project.outputs else None
    except WfgenError as error:
        console.warn(error.problem)
        return None


def load_project() -> Project:
    # Only a command that renders pays for importing Jinja.
    from generator.family.project import Project

    project = Project(work_tree())
    if not project.families:
        raise WfgenError(
            f"there is no family in {project.snapshot.root}: no matrices/*/family.yml, "
            "at the root or under .github/",
            remedy="Start one with `wfgen init`, or from your own copies with `wfgen adopt`.",
        )
    return project
