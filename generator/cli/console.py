"""Results go to standard output, and all else to standard error."""

from __future__ import annotations

import os
from typing import Any

import click

from generator.report.safety import one_line, without_commands

JSON_VERSION = 1


def show(text: str, aside: bool = False) -> None:
    """Print text that a renderer has made safe. Colour reaches only a terminal."""
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    click.echo(text, err=aside, color=False if plain else None)


def say(*lines: str, aside: bool = False) -> None:
    """Print plain lines, which may hold users' text."""
    show(without_commands("\n".join(map(one_line, lines))), aside)


def show_json(**fields: Any) -> None:
    import json

    text = json.dumps({"version": JSON_VERSION, **fields}, indent=2)
    # The same string to a JSON reader, and no command to the Actions runner.
    click.echo(text.replace("##[", "#\\u0023["))
