"""Offers `converge` for a reason that is TODO, after trying it in memory."""

from __future__ import annotations

from generator.base.errors import WfgenError
from generator.compare.delta.attribution import ROLE
from generator.compare.delta.groups import Group, Pair
from generator.family.model import Family
from generator.family.project import Project

# A trial compiles and renders all sources again, and a newly adopted family has dozens of such
# knobs. The later ones get their turn as the first are settled.
MOST_KNOBS_TRIED = 8


def with_converge_advice(project: Project, pairs: list[Pair]) -> list[Pair]:
    commands: dict[tuple[str, str], str] = {}

    def advised(pair: Pair, group: Group) -> Group:
        knob = next((cause.name for cause in group.causes if cause.todo), ROLE)
        if knob == ROLE or not group.has_reason:
            return group
        if (pair.family, knob) not in commands and len(commands) < MOST_KNOBS_TRIED:
            commands[pair.family, knob] = _working_command(project, pair, knob)
        return group._replace(converge=commands.get((pair.family, knob), ""))

    return [pair._replace(groups=[advised(pair, g) for g in pair.groups]) for pair in pairs]


def _working_command(project: Project, pair: Pair, knob: str) -> str:
    from generator.rewrite.converge import converge

    for variant in _usual_ones(project.family(pair.family), pair, knob):
        try:
            converge(project, [knob], variant, pair.family)
        except WfgenError:
            continue
        having = [f for f in project.families_with([variant], None) if knob in f.knobs]
        option = f" --family {pair.family}" if having[1:] else ""
        return f"wfgen converge {knob} --to {variant}{option}"
    return ""


def _usual_ones(family: Family, pair: Pair, knob: str) -> list[str]:
    """A variant for each value that at least half of them have.

    That it renders does not make it right to give all the value of the odd one, or one's database.
    """
    values = family.values_of(knob)
    holders: dict[str, list[str]] = {}
    for name in dict.fromkeys([pair.new, pair.old, *values]):
        if name in values:
            holders.setdefault(repr(values[name]), []).append(name)
    return [names[0] for names in holders.values() if 2 * len(names) >= len(values)]
