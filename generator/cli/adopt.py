from __future__ import annotations

import click

from generator.cli import console
from generator.cli.common import dry_run_option, in_repository, show_document, work_tree
from generator.cli.writing import print_next_steps, resumable, write
from generator.rewrite.adopt import adopt
from generator.rewrite.show import drift_blocks, similarity_warnings


@click.command("adopt")
@click.option("--family", metavar="F", required=True, help="The family to start, or to join.")
@click.argument("files", metavar="[NAME=]FILE...", type=click.Path(), nargs=-1, required=True)
@dry_run_option
@resumable
def command(family: str, files: tuple[str, ...], dry_run: bool) -> None:
    """Turn hand-kept copies into a template and overlays.

    Proves that the sources render to exactly the text of the workflows. Each becomes a variant,
    called NAME or after its file. Ends with the differences that need a reason.
    """
    tree = work_tree()
    named = [
        (name, in_repository(tree, path)) for name, _, path in (f.rpartition("=") for f in files)
    ]
    adoption = adopt(tree, family, named)
    for warning in similarity_warnings(adoption):
        console.say(f"warning: {warning}", aside=True)
    write(adoption.plan, dry_run)
    if not dry_run:
        print_next_steps("Read the template. It renders to exactly the text that you had.")
    if blocks := drift_blocks(adoption, family):
        console.say("")
        show_document(blocks, "text")
