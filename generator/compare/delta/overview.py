"""The delta of three or more variants: one table, each reason once, and what has no reason."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from generator.base.errors import counted
from generator.base.text import shortened
from generator.compare.delta.attribution import ROLE
from generator.compare.delta.groups import Group, Pair
from generator.compare.delta.show import unexplained_problem
from generator.compare.delta.table import Values, knob_table
from generator.compare.show import diff_lines
from generator.family.model import TODO, Family, is_todo
from generator.output.blocks import (
    Block,
    Bullets,
    Code,
    Diff,
    DiffLine,
    Heading,
    Paragraph,
    Strong,
    codes,
)

_TODO_MARK = "*"
_MOST_LINES = 4
# What is left of 100 columns below two headings.
_WIDTH = 96


def overview_blocks(family: Family, pairs: list[Pair], name_family: bool) -> Iterator[Block]:
    values = _differing(family)
    reasons = {knob: family.knobs[knob].why for knob in values if knob != ROLE}
    if ROLE in values:
        taken = values[ROLE].values()
        reasons = {f"role {r}": why for r, why in family.roles.items() if r in taken} | reasons
    todo = [name for name, why in reasons.items() if is_todo(why)]
    knobs = counted(len(values.keys() - {ROLE}), "knob")
    yield Heading([Code(family.name), f": {len(family.variants)} variants differ in {knobs}"])
    marked = {name.partition(" ")[0] for name in todo}
    if values:
        yield knob_table({k + _TODO_MARK * (k in marked): each for k, each in values.items()})
    # For a knob, the mark says all that a bare TODO does.
    yield from _reasons({n: why for n, why in reasons.items() if why != TODO or n not in values})
    if todo:
        yield from _todo(family, len(todo), pairs)
    yield from _unexplained(pairs)
    command = ["wfgen", "delta", pairs[0].old, pairs[0].new]
    command += ["--family", family.name] if name_family else []
    yield Heading(["To see a pair in full: ", Code(shlex.join(command))], 2)


def _differing(family: Family) -> Values:
    values: Values = {ROLE: {variant.name: variant.role or "none" for variant in family.variants}}
    for knob in family.knobs:
        values[knob] = {variant.name: variant.settings[knob].value for variant in family.variants}
    return {name: each for name, each in values.items() if len(set(map(repr, each.values()))) > 1}


def _reasons(reasons: dict[str, str]) -> Iterator[Block]:
    sharing: dict[str, list[str]] = {}
    for name, why in reasons.items():
        sharing.setdefault(why, []).append(name)
    if sharing:
        yield Heading(["Reasons"], 2)
        yield Bullets(
            [[*codes(names, len(names)), f": {why}"] for why, names in sharing.items()], _WIDTH
        )


def _todo(family: Family, count: int, pairs: list[Pair]) -> Iterator[Block]:
    still = f"{counted(count, 'reason is', 'reasons are')} still {TODO}"
    yield Heading([f"Unexplained ({_TODO_MARK}): {still}"], 2)
    yield Paragraph([f"Write {'each' if count > 1 else 'it'} in {family.file.path}."], width=_WIDTH)
    if tried := next((g.converge for pair in pairs for g in pair.groups if g.converge), ""):
        yield Paragraph(["Or end a difference: ", Code(tried)], wrap=False)


def _unexplained(pairs: list[Pair]) -> Iterator[Block]:
    """What no knob's reason covers. Each place to mend is shown once, with its first pair."""
    places: dict[object, tuple[Pair, Group]] = {}
    for pair in pairs:
        for group in (group for group in pair.groups if not group.has_reason):
            places.setdefault((group.objection, group.location), (pair, group))
    for pair, group in places.values():
        yield Heading(["Unexplained: ", Code(pair.old), " → ", Code(pair.new)], 2)
        problem = unexplained_problem(group)
        yield Paragraph(
            [Strong(f"{problem.location}:"), f" {problem.message}. {problem.remedy}"], width=_WIDTH
        )
        lines = diff_lines(group.comparison, brief=True)
        first = [
            n._replace(text=shortened(n.text, _WIDTH - 2 - 4 * n.depth))
            for n in lines[:_MOST_LINES]
        ]
        left = len(lines) - len(first)
        yield Diff(first + [DiffLine(" ", f"… {counted(left, 'more line')}")] * bool(left))
