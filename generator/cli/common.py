"""What several commands share: the repository, the sources and the usual options."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from generator.cli import console
from generator.errors import WfgenError
from generator.family.layout import find_root
from generator.family.project import Project
from generator.snapshot import WorkTree

if TYPE_CHECKING:
    from generator.report.document import Block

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


def show_document(blocks: Iterable[Block], output_format: str) -> None:
    from generator.report import markdown, terminal

    console.show((markdown if output_format == "markdown" else terminal).render(blocks))


def work_tree() -> WorkTree:
    return WorkTree(find_root(Path.cwd()))


def load_project() -> Project:
    project = Project(work_tree())
    if not project.families:
        raise WfgenError(
            f"there is no family in {project.snapshot.root}: no matrices/*/family.yml, "
            "at the root or under .github/",
            remedy="Start one with `wfgen init`, or from your own copies with `wfgen adopt`.",
        )
    return project
