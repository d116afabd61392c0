"""Follows steps from one job to another, as when a job is split in two or two are joined."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from generator.base.alignment import overlap, promising_pairs
from generator.compare.pairing import paired_items
from generator.match.similarity import NEAR_COPY
from generator.review.moves.expansion import Work
from generator.review.moves.model import is_preparation
from generator.workflow.model import strings_in
from generator.yamlfile.titles import step_title


class Handover(NamedTuple):
    """The steps that a change takes out of one job and puts into a different job."""

    giver: Work
    taker: Work
    # This maps the position of each step in the giver to its position in the taker.
    steps: dict[int, int]

    @property
    def titles(self) -> list[str]:
        return [step_title(self.giver.data["steps"][at]) for at in sorted(self.steps)]


class _PlacedStep(NamedTuple):
    work: Work
    at: int

    @property
    def data(self) -> Any:
        return self.work.data["steps"][self.at]


def handovers(
    pairs: dict[Work, Work], old: list[Work], new: list[Work], is_near: Callable[[Work, Work], bool]
) -> list[Handover]:
    """Return where the steps go that their own work's partner lacks."""
    kept: set[_PlacedStep] = set()
    for work, partner in pairs.items():
        for at, new_at, is_sure in _paired_steps(work, partner):
            kept.add(_PlacedStep(partner, new_at))
            if is_sure:
                kept.add(_PlacedStep(work, at))
    gone, come = list(_loose(old, set(pairs), kept)), list(_loose(new, {*pairs.values()}, kept))
    found: dict[tuple[Work, Work], dict[int, int]] = {}
    placed = set()
    for _, step, arrival in sorted(_candidates(gone, come), key=lambda each: each[0], reverse=True):
        own_route = pairs.get(step.work, step.work).route
        if step in placed or arrival.work.route == own_route:
            continue
        steps = found.get((step.work, arrival.work), {})
        if arrival.at not in steps.values() and is_near(step.work, arrival.work):
            found[step.work, arrival.work] = steps | {step.at: arrival.at}
            placed.add(step)
    every = (Handover(*works, steps) for works, steps in found.items())
    return [each for each in every if _carries_work(each, each.giver in pairs)]


def cut_up(
    pairs: dict[Work, Work], found: list[Handover]
) -> Iterator[tuple[Work, Work, Handover | None]]:
    """Yield each pair without the steps that it hands over, and then those steps as a pair.

    A work that has no partner puts its other steps into its first handover, where they show as
    removed or added unless the other job has them too, as it has a checkout.
    """
    handed: dict[Work, set[int]] = {}
    for giver, taker, steps in found:
        handed.setdefault(giver, set()).update(steps)
        handed.setdefault(taker, set()).update(steps.values())

    def others(work: Work) -> set[int]:
        return set(range(len(work.data["steps"]))) - handed.get(work, set())

    for old, new in pairs.items():
        yield _with_steps(old, others(old)), _with_steps(new, others(new)), None
    told = {*pairs, *pairs.values()}
    for handover in found:
        giver, taker, steps = handover
        old_steps = set() if giver in told else others(giver)
        new_steps = set() if taker in told else others(taker)
        if taker not in told:
            # A new job may lack a tool that the old one set up for these steps.
            earlier = enumerate(giver.data["steps"][: max(steps)])
            old_steps.update(at for at, step in earlier if is_preparation(step))
        for at, new_at, is_sure in _paired_steps(giver, taker):
            is_handed = at in steps or new_at in steps.values()
            if is_sure and not is_handed and (at in old_steps or new_at in new_steps):
                old_steps.add(at)
                new_steps.add(new_at)
        told |= {giver, taker}
        old_steps.update(steps)
        new_steps.update(steps.values())
        yield _with_steps(giver, old_steps), _with_steps(taker, new_steps), handover


def _with_steps(work: Work, positions: Collection[int]) -> Work:
    steps = [work.data["steps"][at] for at in sorted(positions)]
    origins = [work.origins[at] for at in sorted(positions)]
    return replace(work, data=work.data | {"steps": steps}, origins=origins)


def _paired_steps(old: Work, new: Work) -> Iterator[tuple[int, int, bool]]:
    """Yield the positions of each pair of steps, and whether the old one surely became the new."""
    before, after = old.data["steps"], new.data["steps"]
    if before == after:
        yield from ((at, at, True) for at in range(len(before)))
        return
    for at, new_at in paired_items(before, after):
        likeness = overlap(_words(before[at]), _words(after[new_at]))
        yield at, new_at, likeness >= NEAR_COPY or is_preparation(before[at])


def _loose(works: list[Work], paired: set[Work], kept: set[_PlacedStep]) -> Iterator[_PlacedStep]:
    """Yield the steps without a partner, but not those of a row that a matrix gains or loses."""
    routes = {work.route for work in paired}
    for work in works:
        if work in paired or work.route not in routes:
            steps = (_PlacedStep(work, at) for at in range(len(work.origins)))
            yield from (step for step in steps if step not in kept)


def _candidates(
    gone: list[_PlacedStep], come: list[_PlacedStep]
) -> Iterator[tuple[tuple[float, ...], _PlacedStep, _PlacedStep]]:
    """Yield each step with one that it may have become, after a key that is larger if likelier."""
    old, new = ({str(n): _words(step.data) for n, step in enumerate(side)} for side in (gone, come))
    for new_name, name in promising_pairs(new, old):
        if (likeness := overlap(old[name], new[new_name])) >= NEAR_COPY:
            step, arrival = gone[int(name)], come[int(new_name)]
            giver, taker = step.work, arrival.work
            same = (
                giver.route[0].file == taker.route[0].file,
                giver.route[0] == taker.route[0],
                likeness,
                giver.row == taker.row,
                giver.data.get("runs-on") == taker.data.get("runs-on"),
            )
            yield same, step, arrival


def _words(step: dict[str, Any]) -> frozenset[str]:
    texts = strings_in([step.get(key) for key in ("name", "uses", "with", "run")])
    return frozenset(word for _, text in texts for word in text.lower().split())


def _carries_work(handover: Handover, giver_stays: bool) -> bool:
    """Tell whether the steps that go to another job include more than set-up, such as checkouts.

    If the job that they leave is removed, most of its steps that are not set-up must be among them.
    """
    steps = handover.giver.data["steps"]
    own = {at for at, step in enumerate(steps) if not is_preparation(step)}
    going = own & handover.steps.keys()
    return bool(going) and (giver_stays or 2 * len(going) > len(own))
