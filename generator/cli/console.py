"""Results go to standard output, and all else to standard error."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from typing import Any

import click

from generator.base.errors import Problem
from generator.output.escaping import one_line, without_commands
from generator.output.problems import problem_text

JSON_VERSION = 1


def show(text: str, aside: bool = False) -> None:
    """Print text that a renderer has made safe. Colour reaches only a terminal."""
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    try:
        click.echo(text, err=aside, color=False if plain else None)
    except BrokenPipeError:
        # A reader that has seen enough, as `head` has, changes neither the work nor the verdict.
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if aside else sys.stdout).fileno())


def say(*lines: str, aside: bool = False) -> None:
    """Print plain lines, which may hold users' text."""
    show(without_commands("\n".join(map(one_line, lines))), aside)


def warn(problem: Problem) -> None:
    show(problem_text(problem, "warning"), aside=True)


def with_progress(files: list[str]) -> Iterator[str]:
    """Counts the files off on a terminal, once it has taken a second."""
    started, shown = time.monotonic(), ""
    for number, file in enumerate(files):
        if number % 20 == 0 and sys.stderr.isatty() and time.monotonic() - started > 1:
            shown = f"Reading tests: {number:,} of {len(files):,}"
            click.echo(f"\r{shown}", err=True, nl=False)
        yield file
    if shown:
        click.echo(f"\r{' ' * len(shown)}\r", err=True, nl=False)


def show_json(**fields: Any) -> None:
    show_data({"version": JSON_VERSION, **fields})


def show_data(data: Any) -> None:
    import json

    text = json.dumps(data, indent=2)
    # The same string to a JSON reader, and no command to the Actions runner.
    show(text.replace("##[", "#\\u0023["))
