"""How the intentional delta grew or shrank."""

from __future__ import annotations

from typing import Any, NamedTuple

from generator.compare.changes import Comparison
from generator.compare.delta import Group, Pair, delta
from generator.errors import WfgenError
from generator.family.project import Project

_NOTHING = Comparison({}, [], [])


class Shift(NamedTuple):
    """What became of one reason's differences."""

    pair: Pair
    # The head's, or the base's if the reason is gone.
    group: Group
    before: int
    after: int
    gained: Comparison
    lost: Comparison


def size(comparison: Comparison) -> int:
    """Renames follow from one edit, so they count as one difference."""
    return bool(comparison.renamed) + len(comparison.substitutions) + len(comparison.changes)


def shifts(base: Project, pairs: list[Pair]) -> list[Shift]:
    found = []
    for pair in pairs:
        if (earlier := _same_pair(base, pair)) is None:
            continue
        before, after = ({(*g.knobs, g.objection): g for g in p.groups} for p in (earlier, pair))
        for key, group in (before | after).items():
            old, new = (
                side[key].comparison if key in side else _NOTHING for side in (before, after)
            )
            gained, lost = _only_in(new, old), _only_in(old, new)
            if size(gained) or size(lost):
                found.append(Shift(pair, group, size(old), size(new), gained, lost))
    return found


def _same_pair(base: Project, pair: Pair) -> Pair | None:
    """The base's delta in the same direction, even if its gate was another variant."""
    try:
        family = base.family(pair.family)
        earlier = delta(base, family, (family.variant(pair.old), family.variant(pair.new)))
    except WfgenError:
        return None
    return next((each for each in earlier if each.template == pair.template), None)


def _only_in(these: Comparison, others: Comparison) -> Comparison:
    def key(change: Any) -> Any:
        return (
            change.kind,
            change.label,
            () if change.is_whole_job else repr((change.old, change.new)),
        )

    substitutions = {each[:2] for each in others.substitutions}
    changes = set(map(key, others.changes))
    return Comparison(
        {} if others.renamed else these.renamed,
        [each for each in these.substitutions if each[:2] not in substitutions],
        [change for change in these.changes if key(change) not in changes],
    )
