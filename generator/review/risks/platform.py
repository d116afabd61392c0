"""Pull requests are tested on another runner, image or version, so the old one is not covered."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from generator.base.errors import counted
from generator.output.blocks import Span, Spans, Strong
from generator.review.check_names import affected_paths
from generator.review.platforms import IMAGE, RUNNER, UNKNOWN, Setting, platforms
from generator.review.risks.gate_move import gate_moves
from generator.review.risks.risk import Risk, in_files, some
from generator.review.sides import Review
from generator.workflow.repository import Workflows
from generator.workflow.situation import runs_on_pull_requests

# A job's file and id.
Place = tuple[str, str]


class Move(NamedTuple):
    old: tuple[str, ...]
    new: tuple[str, ...]


def check(review: Review) -> Risk:
    moves: dict[Move, list[tuple[str, Place]]] = {}
    for old, new in _counterparts(review):
        for subject, move in _moves(old, set().union(*new.values())):
            places = [at for at in new if any((subject, each) in new[at] for each in move.new)]
            moves.setdefault(move, []).extend((subject, place) for place in places)
    data = [
        {
            **move._asdict(),
            "subjects": sorted({subject for subject, _ in found}),
            "jobs": [{"file": f, "job": job} for f, job in sorted({place for _, place in found})],
        }
        for move, found in moves.items()
    ]
    widest = sorted(moves.items(), key=lambda each: -len(each[1]))
    return Risk([_item(review, move, found) for move, found in widest], {"platforms": data})


def _counterparts(review: Review) -> Iterator[tuple[set[Setting], dict[Place, set[Setting]]]]:
    """What a job ran on, with that job now. If the gate moves, the old gate with the new."""
    users = {path for action in review.dependencies.actions for path in action.users}
    if not (paths := affected_paths(review) | users):
        return
    before, after = (_gate_jobs(side.workflows, paths) for side in review.comparable.values())
    files = {file.old.path: file for file in review.files if file.old and file.new}
    gone: dict[str, set[Setting]] = {}
    for (path, job), old in before.items():
        file = files.get(path)
        place = (file.path, file.comparison.renamed.get(job, job)) if file else (path, job)
        if place in after:
            yield old, {place: after.pop(place)}
        else:
            gone.setdefault(path, set()).update(old)
    if gate_moves(review):
        yield set().union(*gone.values()), after


def _gate_jobs(workflows: Workflows, paths: set[str]) -> dict[Place, set[Setting]]:
    jobs: dict[Place, set[Setting]] = {}
    for workflow in map(workflows.get, sorted(paths)):
        if workflow and runs_on_pull_requests(workflow):
            for place, settings in platforms(workflows, workflow).items():
                jobs.setdefault(place, set()).update(settings)
    return jobs


def _moves(old: set[Setting], new: set[Setting]) -> Iterator[tuple[str, Move]]:
    """A value that is only added loses nothing, and one that is only dropped takes its check."""
    for subject in sorted({subject for subject, _ in old - new}):
        lost, gained = (
            tuple(sorted(value for name, value in side if name == subject))
            for side in (old - new, new - old)
        )
        if gained and not any(_may_be(a, b) or _may_be(b, a) for a in lost for b in gained):
            yield subject, Move(lost, gained)


def _may_be(partly_known: str, value: str) -> bool:
    start, unknown, _ = partly_known.partition(UNKNOWN)
    end = partly_known.rpartition(UNKNOWN)[2]
    return bool(unknown) and value.startswith(start) and value.endswith(end)


def _item(review: Review, move: Move, found: list[tuple[str, Place]]) -> Spans:
    names = sorted({subject for subject, _ in found})
    is_image = any(IMAGE in name.lower() or name.startswith("services.") for name in names)
    kind = RUNNER if RUNNER in names else IMAGE if is_image else "version"
    # `ROCM_VERSION` and `--rocm-version` are one subject, and `CI_IMAGE` says nothing new.
    spellings = {name.lstrip("-").lower().replace("_", "-"): name for name in reversed(names)}
    named = [
        name for spelling, name in spellings.items() if name != RUNNER and IMAGE not in spelling
    ]
    subjects: list[Span] = [*some(review, named), " "] if named else []
    places = sorted({place for _, place in found})
    jobs = [counted(len(places), "job")] if places[1:] else some(review, [places[0][1]])
    return [
        Strong(f"Pull requests test on another {kind}:"),
        " ",
        *subjects,
        *some(review, move.old),
        " → ",
        *some(review, move.new),
        ", in ",
        *jobs,
        " of ",
        *in_files(review, (path for path, _ in places)),
        ".",
    ]
