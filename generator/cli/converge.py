from __future__ import annotations

import click

from generator.cli import completers, console
from generator.cli.common import dry_run_option, load_project
from generator.cli.writing import resumable, write
from generator.rewrite.converge import converge


@click.command("converge")
@click.argument("knob", shell_complete=completers.knobs)
@click.option(
    "--to",
    "variant",
    metavar="VARIANT",
    shell_complete=completers.variants,
    required=True,
    help="Whose value all take.",
)
@completers.family_option
@dry_run_option
@resumable
def command(knob: str, variant: str, family_name: str | None, dry_run: bool) -> None:
    """End a difference: all variants take one's value of KNOB.

    Removes the knob from the templates, the overlays and family.yml, and renders.
    """
    write(converge(load_project(), knob, variant, family_name), dry_run)
    if not dry_run:
        console.say(f"'{knob}' is gone. Every variant has what {variant} had.")
