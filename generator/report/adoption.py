"""What `adopt` found: copies that are too unlike, and the differences that have no reason."""

from __future__ import annotations

from generator.errors import counted
from generator.report.changes import shortened, shown
from generator.report.document import Block, Paragraph, Strong, Table
from generator.rewrite.adopt import Adoption
from generator.weave.tokens import Knob

_LEAST_SIMILARITY = 0.6


def similarity_warnings(adoption: Adoption) -> list[str]:
    return [
        f"{copy.workflow.file_name} has a similarity of only {share:.0%} to the other files. "
        "It may be easier to keep by hand, or in a family of its own."
        for copy in adoption.copies
        if (share := adoption.similarity[copy.variant]) < _LEAST_SIMILARITY and adoption.copies[1:]
    ]


def drift_blocks(adoption: Adoption, family: str) -> list[Block]:
    knobs = adoption.unexplained
    if not knobs:
        return []
    file = adoption.plan.project.family(family).file.path
    advice = (
        f" For each, write the reason in place of TODO in {file}, or end it with "
        "`wfgen converge KNOB --to VARIANT`. `wfgen delta` shows what each one does."
    )
    return [
        Paragraph(
            [
                Strong(
                    f"{counted(len(knobs), 'difference has', 'differences have')} no reason yet."
                ),
                advice,
            ]
        ),
        Table(
            ["Knob", "Places", "Values"],
            [[k.name, str(len(k.uses) or 1), _values(k)] for k in knobs],
        ),
    ]


def _values(knob: Knob) -> str:
    if all(isinstance(value, bool) for value in knob.values.values()):
        return "only in " + ", ".join(variant for variant, value in knob.values.items() if value)
    values = dict.fromkeys(shortened(shown(value), 32) for value in knob.values.values())
    return shortened(" | ".join(values), 70)
