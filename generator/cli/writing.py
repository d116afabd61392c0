"""How the commands that write files say what they did."""

from __future__ import annotations

from generator.cli import console
from generator.cli.common import show_document
from generator.family.publish import Plan, publish


def write(planned: Plan, dry_run: bool = False) -> None:
    if dry_run:
        from generator.report.plan import plan_blocks

        show_document(plan_blocks(planned), "text")
        return
    existed = {path: (planned.project.snapshot.root / path).exists() for path in planned.edits}
    rescued = publish(planned)
    for path, data in planned.edits.items():
        verb = "removed" if data is None else "updated" if existed[path] else "created"
        console.say(f"{verb} {path}")
    for path, copy in rescued.items():
        console.say(f"note: {path} had uncommitted text. A copy is at {copy}", aside=True)


def print_next_steps(*first: str) -> None:
    steps = [
        *first,
        "Commit the sources together with the rendered workflows.",
        "Run `wfgen check` in CI, so that the two cannot drift apart.",
        "Add these lines to your Makefile (the commands are indented with a tab):",
    ]
    console.say(
        "",
        "Next steps:",
        *(f"  {number}. {step}" for number, step in enumerate(steps, 1)),
        "",
        ".PHONY: workflows check-workflows",
        "workflows:",
        "\twfgen render",
        "\twfgen delta",
        "check-workflows:",
        "\twfgen check --strict",
    )
