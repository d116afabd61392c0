"""What `adopt` found, and what is left for a person to do after `promote`."""

from __future__ import annotations

from collections.abc import Iterator

from generator.base.errors import counted
from generator.base.text import shortened
from generator.compare.show import shown
from generator.output.blocks import (
    Block,
    Bullets,
    Code,
    Heading,
    Paragraph,
    Spans,
    Strong,
    Table,
    codes,
)
from generator.rewrite.adopt import Adoption
from generator.rewrite.infer.knob_draft import KnobDraft
from generator.rewrite.promote import Promotion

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


def _values(knob: KnobDraft) -> str:
    if all(isinstance(value, bool) for value in knob.values.values()):
        return "only in " + ", ".join(variant for variant, value in knob.values.items() if value)
    values = dict.fromkeys(shortened(shown(value), 32) for value in knob.values.values())
    return shortened(" | ".join(values), 70)


def promotion_blocks(promotion: Promotion, variant: str) -> Iterator[Block]:
    yield Paragraph([f"The gate moves from {promotion.old_gate} to {variant}."])
    checks = (("Stop requiring ", promotion.old_checks), ("Require ", promotion.new_checks))
    lists: dict[str, list[Spans]] = {
        "Change the required checks in branch protection, or every merge will block": [
            [verb, *codes(names, 50)] for verb, names in checks if names
        ],
        "These still name the old gate. Change those that mean whichever is the gate": [
            [Code(str(location)), f": {name}"] for location, name in promotion.mentions
        ],
        "These workflows call both, and stay as they are": [
            [Code(str(location))] for location in promotion.calling_both
        ],
        f"These called only {variant} already. Promoting back would repoint them too": [
            [Code(str(location))] for location in promotion.calling_promoted
        ],
    }
    for title, items in lists.items():
        yield from (Heading([f"{title}:"]), Bullets(items)) if items else ()
