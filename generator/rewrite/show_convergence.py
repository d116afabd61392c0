"""What `converge` changed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from generator.family.project import Project
from generator.output.blocks import Block, Heading
from generator.output.text_diff import file_diffs


def convergence_blocks(
    before: Project, after: Project, knobs: Sequence[str], variant: str
) -> Iterator[Block]:
    old, new = ({path: o.body for path, o in each.outputs.items()} for each in (before, after))
    yield from file_diffs({path: (old.get(path, ""), new.get(path, "")) for path in old | new})
    named = list(dict.fromkeys(knobs))
    unused = [
        knob
        for family in before.families
        for knob in family.knobs
        if knob not in named and knob not in after.family(family.name).knobs
    ]
    gone = f"{_quoted(named)} {'are' if named[1:] else 'is'} gone."
    # Not "has what it had": other knobs may still keep the same lines apart.
    sentences = [gone, f"Every variant takes {variant}'s {'values' if named[1:] else 'value'}."]
    sentences += ["No workflow changed."] if old == new else []
    sentences += [f"Nothing reads {_quoted(unused)} now, so that went too."] if unused else []
    yield Heading([" ".join(sentences)])


def _quoted(names: list[str]) -> str:
    return ", ".join(f"'{name}'" for name in names)
