"""What several workflows want of one pool, when one event or one minute starts them all."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from generator.simulate.outcome import Run
from generator.simulate.pools import is_own_pool, pools
from generator.simulate.run import simulate
from generator.workflow.cron import Cron, crons_of, meetings
from generator.workflow.model import Workflow
from generator.workflow.repository import Workflows
from generator.workflow.situation import PULL_REQUEST_EVENTS, Situation

# A dispatch starts one workflow. Each of these starts all that listen for it.
SHARED_EVENTS = frozenset({*PULL_REQUEST_EVENTS, "push", "merge_group", "schedule"})
_CRON_CONTEXT = "github.event.schedule"


class Start(NamedTuple):
    """One run of a workflow, and the cron that starts it, if one does."""

    run: Run
    cron: Cron | None
    peaks: dict[str, int]


class Load(NamedTuple):
    label: str
    # A time of day for a schedule, else empty.
    time: str
    # Each workflow's own peak, by its path, the highest first.
    shares: dict[str, int]

    @property
    def peak(self) -> int:
        return sum(self.shares.values())


def starts_of(workflows: Workflows, workflow: Workflow, situation: Situation) -> Iterator[Start]:
    """One for each cron, because conditions can ask which of them fired."""
    cases: Sequence[tuple[Cron | None, Situation]] = [(None, situation)]
    if situation.event == "schedule":
        cases = [
            (cron, situation._replace(assumed={**situation.assumed, _CRON_CONTEXT: cron.text}))
            for cron in crons_of(workflow)
            if situation.assumed.get(_CRON_CONTEXT, cron.text) == cron.text
        ]
    for cron, case in cases:
        run = simulate(workflows, workflow, case)
        yield Start(run, cron, {label: pool.peak for label, pool in pools(run).items()})


def moments(starts: Iterable[Start]) -> dict[frozenset[Cron], str]:
    """The crons that fire together, with their time. Any other event is one moment."""
    return meetings(start.cron for start in starts if start.cron) or {frozenset(): ""}


def load_at(label: str, firing: frozenset[Cron], time: str, starts: Iterable[Start]) -> Load:
    shares = Counter[str]()
    for run, cron, peaks in starts:
        if label in peaks and (cron is None or cron in firing):
            shares[run.workflow.path] += peaks[label]
    return Load(label, time, dict(shares.most_common()))


def shared_loads(starts: list[Start]) -> list[Load]:
    """Where two or more workflows want one pool: the owner's pools first, and the highest."""
    labels = sorted({label for start in starts for label in start.peaks})
    times = moments(starts).items()
    loads = (load_at(label, firing, time, starts) for label in labels for firing, time in times)
    kept: list[Load] = []
    for load in sorted(loads, key=lambda each: (not is_own_pool(each.label), -each.peak)):
        is_part = any(
            other.time == load.time or load.shares.keys() <= other.shares.keys()
            for other in kept
            if other.label == load.label
        )
        if len(load.shares) > 1 and not is_part:
            kept.append(load)
    return kept
