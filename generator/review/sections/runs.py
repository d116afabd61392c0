"""What starts and stops running, in a family's scenarios or on a workflow's plain events."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from generator.base.errors import WfgenError
from generator.output.blocks import Block, Bullets, Code, Fold, Paragraph, Spans, Strong, codes
from generator.review.section import Section
from generator.review.sides import Review, Side
from generator.simulate.defaults import completed, defaults_of
from generator.simulate.pools import pools
from generator.simulate.run import simulate
from generator.workflow.situation import PULL_REQUEST_EVENTS, Situation


class RunChange(NamedTuple):
    # Those in which exactly this happens.
    scenarios: list[str]
    files: list[str]
    # Job ids, each with "yes" or "maybe".
    starts: dict[str, str]
    stops: dict[str, str]
    peaks: dict[str, tuple[int, int]]


def run_changes(review: Review) -> list[RunChange]:
    if not review.files:
        return []
    defaults = defaults_of(review.head.workflows)
    groups: dict[tuple[str, str], tuple[Situation, list[str]]] = {}
    for path in _affected(review):
        for name, situation in _scenarios(review, path):
            # One push starts all its workflows together. Schedules and dispatches come one by one.
            together = situation.event in (*PULL_REQUEST_EVENTS, "push", "merge_group")
            key = name, repr(situation) if together else path
            groups.setdefault(key, (completed(situation, defaults), []))[1].append(path)
    changes: dict[str, RunChange] = {}
    for (name, _), (situation, paths) in groups.items():
        change = _compared(review, situation, paths)
        if change.starts or change.stops or change.peaks:
            changes.setdefault(repr(change[1:]), change).scenarios.append(name)
    return list(changes.values())


def _affected(review: Review) -> list[str]:
    paths = [file.path for file in review.files if file.kind != "broken"]
    for path in paths:
        callers = {caller.path for caller, _ in review.head.workflows.callers_of(path)}
        paths += sorted(callers.difference(paths))
    return paths


def _scenarios(review: Review, path: str) -> Iterator[tuple[str, Situation]]:
    side = review.head if path in review.head.outputs else review.base
    if side.project and (output := side.outputs.get(path)) and output.family.scenarios:
        yield from side.project.scenarios(output.family).items()
        return
    workflows = (side.workflows.get(path) for side in (review.base, review.head))
    events = dict.fromkeys(event for each in workflows if each for event in each.events)
    yield from ((event, Situation(event)) for event in events if event != "workflow_call")


def _compared(review: Review, situation: Situation, paths: list[str]) -> RunChange:
    files = {file.path: file for file in review.files}
    change = RunChange([], [], {}, {}, {})
    before, after = Counter[str](), Counter[str]()
    for path in paths:
        file = files.get(path)
        at_base = _running(
            review, review.base, file.old.path if file and file.old else path, situation
        )
        at_head = _running(review, review.head, path, situation)
        if at_base is None or at_head is None:
            continue
        (old, old_peaks), (new, new_peaks) = at_base, at_head
        renamed = file.comparison.renamed if file else {}
        old = {renamed.get(job, job): runs for job, runs in old.items()}
        change.starts.update({job: runs for job, runs in new.items() if job not in old})
        change.stops.update({job: runs for job, runs in old.items() if job not in new})
        change.files.extend([path] if old.keys() != new.keys() or old_peaks != new_peaks else [])
        before.update(old_peaks)
        after.update(new_peaks)
    labels = (label for label in sorted({*before, *after}) if before[label] != after[label])
    change.peaks.update({label: (before[label], after[label]) for label in labels})
    return change


def _running(
    review: Review, side: Side, path: str, situation: Situation
) -> tuple[dict[str, str], dict[str, int]] | None:
    """The jobs that run, and each pool's peak. None if that cannot be told."""
    workflows = review.comparable[side].workflows
    if path not in workflows.paths:
        return {}, {}
    if (workflow := workflows.get(path)) is None:
        return None
    try:
        run = simulate(workflows, workflow, situation)
    except WfgenError as error:
        # Say, the scenario gives an input a value that this side does not offer.
        review.note_failure(f"runs on {situation.event}", side, error.problem)
        return None
    # The question is what runs once the workflow starts, so its own path filter is no doubt.
    jobs = {
        outcome.job.id: "yes" if outcome.why == run.trigger.why else outcome.runs
        for outcome in run.outcomes
        if outcome.runs != "no"
    }
    return jobs, {label: pool.peak for label, pool in pools(run).items()}


_MOST_OPEN = 4


def section(review: Review) -> Section:
    changes = run_changes(review)
    blocks = [block for change in changes[:_MOST_OPEN] for block in _blocks(change)]
    if rest := changes[_MOST_OPEN:]:
        blocks.append(
            Fold(f"And {len(rest)} more", [b for change in rest for b in _blocks(change)])
        )
    return Section("What will run", blocks, {"runs": [change._asdict() for change in changes]})


def _blocks(change: RunChange) -> Iterator[Block]:
    files = codes([posixpath.basename(path) for path in change.files], 3)
    yield Paragraph([Strong(f"On {', '.join(change.scenarios)}"), " in ", *files, ":"])
    items: list[Spans] = []
    for verb, jobs in (("Starts", change.starts), ("Stops", change.stops)):
        for runs, label in (("yes", verb), ("maybe", f"{verb}, where it depends on the run")):
            if names := [job for job in jobs if jobs[job] == runs]:
                items.append([f"{label}: ", *codes(names, 4)])
    peaks = [f"{label}: {old} → {new}" for label, (old, new) in change.peaks.items()]
    yield Bullets(items + [["Runners at once, ", Code(peak)] for peak in peaks])
