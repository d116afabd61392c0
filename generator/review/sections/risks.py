"""What needs care: lost check names, a moved gate, triggers, permissions and secrets."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from generator.base.errors import counted
from generator.base.text import shortened
from generator.compare.changes import Change
from generator.compare.show import change_json, shown, where
from generator.output.blocks import Bullets, Code, Span, Spans, Strong, codes
from generator.review.check_names import CheckChanges, check_changes
from generator.review.section import Section
from generator.review.sides import FileChange, Review
from generator.workflow.expressions import expressions_in
from generator.workflow.model import Workflow, dig, strings_in
from generator.workflow.situation import PULL_REQUEST_EVENTS, runs_on_pull_requests
from generator.workflow.validity import faults
from generator.yamlfile.reader import KeyPath

EVERY_SECRET = "all secrets"


class GateMove(NamedTuple):
    # None for hand-written workflows, where `old` and `new` are files and not variants.
    family: str | None
    old: str
    new: str


class SecretChange(NamedTuple):
    secret: str
    gained: bool
    # Empty for the workflow's own `env`.
    jobs: list[str]


def gate_moves(review: Review) -> list[GateMove]:
    before, after = (
        {f.name: f.gate.name for f in side.project.families if f.gate} if side.project else {}
        for side in (review.base, review.head)
    )
    moves = [GateMove(f, before[f], new) for f, new in after.items() if before.get(f, new) != new]
    flips: dict[bool, list[str]] = {True: [], False: []}
    for file in review.files:
        gained = runs_on_pull_requests(file.new)
        if file.old and file.new and gained != runs_on_pull_requests(file.old):
            flips[gained].append(file.file_name)
    if not moves and len(flips[True]) == len(flips[False]) == 1:
        return [GateMove(None, flips[False][0], flips[True][0])]
    return moves


def trigger_changes(file: FileChange) -> list[Change]:
    """Not those inside an input: a new dropdown entry starts nothing."""
    return [c for c in file.unfolded if c.path[0] == "on" and c.path[2:3] != ("inputs",)]


def call_changes(file: FileChange) -> list[Change]:
    return [c for c in file.unfolded if c.job and c.path[2:] == ("uses",) and c.kind == "changed"]


def permission_changes(file: FileChange) -> Iterator[Change]:
    if file.new and not file.old:
        owners: list[tuple[KeyPath, Any]] = [((), file.new.data)]
        owners += [(job.path, job.data) for job in file.new.jobs.values()]
    else:
        owners = [(c.path, c.new) for c in file.unfolded if c.is_whole_job and c.kind == "added"]
    for path, data in owners:
        if isinstance(data, dict) and "permissions" in data:
            place = (*map(str, path), "permissions")
            yield Change("added", place, None, data["permissions"], place, place)
    for change in file.unfolded:
        if (change.path[2:3] if change.job else change.path[:1]) == ("permissions",):
            yield change


def secret_changes(file: FileChange) -> list[SecretChange]:
    if file.new is None:
        return []
    renamed = file.comparison.renamed
    before = {(name, renamed.get(job, job)) for name, job in _secret_uses(file.old)}
    after = set(_secret_uses(file.new))
    # A job that is gone takes its secrets with it, which needs no care.
    lost = {(name, job) for name, job in before - after if not job or job in file.new.jobs}
    return [
        SecretChange(secret, gained, sorted(job for name, job in uses if name == secret and job))
        for gained, uses in ((True, after - before), (False, lost))
        for secret in sorted({name for name, _ in uses})
    ]


def _secret_uses(workflow: Workflow | None) -> Iterator[tuple[str, str]]:
    """Each secret with the job that can read it."""
    for path, text in strings_in(workflow.data if workflow else None):
        job = str(path[1]) if path[0] == "jobs" and len(path) > 1 else ""
        if job and path[2:] == ("secrets",):
            yield EVERY_SECRET, job
        for tree in expressions_in(text) if "secrets" in text.lower() else ():
            paths = [found for node in tree.walk() if (found := node.reference())]
            named = [
                found[1].upper() for found in paths if found[0] == "secrets" and len(found) == 2
            ]
            yield from ((name, job) for name in named)
            if paths.count(("secrets",)) > len(named):
                yield EVERY_SECRET, job


_NARROWING = ("paths", "paths-ignore", "branches", "branches-ignore")
_MOST_CHANGES = 4
_NAMES_WIDTH = 90


def section(review: Review) -> Section:
    checks, moves, files = check_changes(review), gate_moves(review), review.files
    items = [
        *_finish_items(checks),
        *(_gate_item(move) for move in moves),
        *(item for file in files for item in _refusal_items(file)),
        *(item for file in files for item in _trigger_items(file)),
        *_call_items(files),
        *(item for file in files for item in _access_items(file)),
        *_check_items(checks),
    ]
    data = {
        "checks": {
            key: [each._asdict() for each in found] for key, found in checks._asdict().items()
        },
        "gate_moves": [move._asdict() for move in moves],
        "triggers": [_json(f, c) for f in files for c in trigger_changes(f)],
        "permissions": [_json(f, c) for f in files for c in permission_changes(f)],
        "secrets": [{"file": f.path, **c._asdict()} for f in files for c in secret_changes(f)],
    }
    headline = f"{counted(len(items), 'thing needs', 'things need')} care" if items else ""
    return Section("Needs care", [Bullets(items)] if items else [], {"care": data}, headline)


def _json(file: FileChange, change: Change) -> dict[str, object]:
    return {"file": file.path, **change_json(change)}


def _finish_items(checks: CheckChanges) -> Iterator[Spans]:
    successors = [each.name for each in checks.started if each.is_finish]
    instead: list[Span] = [" New on pull requests: ", *codes(successors), "."] if successors else []
    for lost, fate in (
        (checks.vanished, "vanishes"),
        (checks.stopped, "stops reporting on pull requests"),
    ):
        for check in (each for each in lost if each.is_finish and each.on_pull_requests):
            warning = "If it is a required check, every merge will block."
            yield [Strong("Finish job"), " ", Code(check.name), f" {fate}. {warning}", *instead]


def _gate_item(move: GateMove) -> Spans:
    of_family: list[Span] = [" of ", Code(move.family)] if move.family else []
    subject = "The gate" if move.family else "The pull request gate"
    return [
        Strong(subject),
        *of_family,
        " moves from ",
        Code(move.old),
        " to ",
        Code(move.new),
        ".",
    ]


def _check_items(checks: CheckChanges) -> Iterator[Spans]:
    vanished = [check for check in checks.vanished if check.on_pull_requests]
    for lost, one, many in (
        (vanished, "vanishes from", "vanish from"),
        (checks.stopped, "stops reporting on", "stop reporting on"),
    ):
        for file in dict.fromkeys(check.file for check in lost if not check.is_finish):
            names = [check.name for check in lost if check.file == file and not check.is_finish]
            fate = f" {one if len(names) == 1 else many} pull requests: "
            amount = Strong(counted(len(names), "check name"))
            yield [amount, " of ", Code(posixpath.basename(file)), fate, *_some(names), "."]
    # These block no merge, but dashboards and monitors know them.
    if others := [check.name for check in checks.vanished if not check.on_pull_requests]:
        fate = f" {'vanishes' if len(others) == 1 else 'vanish'} from other runs: "
        yield [Strong(counted(len(others), "check name")), fate, *_some(others), "."]


def _some(names: list[str]) -> list[Span]:
    """As many of the shortest names as fill about a line."""
    names = sorted(names, key=len)
    fitting = sum(length <= _NAMES_WIDTH for length in accumulate(map(len, names)))
    return codes(names, max(fitting, 1) + 1)


def _refusal_items(file: FileChange) -> Iterator[Spans]:
    known = {fault.message for fault in faults(file.old)} if file.old else set()
    fresh = [f.message for f in faults(file.new) if f.message not in known] if file.new else []
    if reason := file.problem.message if file.problem else next(iter(fresh), ""):
        yield [Strong("GitHub would refuse"), " ", Code(file.file_name), f": {reason}."]


def _trigger_items(file: FileChange) -> Iterator[Spans]:
    name, changes = Code(file.file_name), trigger_changes(file)
    if file.new and not file.old:
        which = " of the repaired " if file.kind == "repaired" else " of the new "
        yield [Strong("Triggers"), which, name, ": ", *codes(list(file.new.events)), "."]
    elif changes:
        yield [Strong("Triggers"), " of ", name, ": ", *_listed(changes, skip=1), "."]
    for event in (
        sorted(PULL_REQUEST_EVENTS & set(file.old.events)) if file.old and file.new else ()
    ):
        before, after = (
            any(dig(side.events, event, key) for key in _NARROWING)
            for side in (file.old, file.new)
            if side
        )
        if after and not before:
            yield [
                name,
                " now skips some pull requests, and a required check of it would block those.",
            ]


def _call_items(files: list[FileChange]) -> Iterator[Spans]:
    callers: dict[tuple[str, str], list[str]] = {}
    for file in files:
        for change in call_changes(file):
            old, new = (posixpath.basename(shown(each)) for each in (change.old, change.new))
            callers.setdefault((old, new), []).append(file.file_name)
    for (old, new), names in callers.items():
        files_named = codes(list(dict.fromkeys(names)))
        yield [
            Strong("Calls"),
            " in ",
            *files_named,
            " go to ",
            Code(new),
            ", not ",
            Code(old),
            ".",
        ]


def _access_items(file: FileChange) -> Iterator[Spans]:
    name = Code(file.file_name)
    if changes := list(permission_changes(file)):
        yield [Strong("Permissions"), " in ", name, ": ", *_listed(changes, skip=0), "."]
    for secret, gained, jobs in secret_changes(file):
        readers = codes(jobs, 3) if jobs else ["every job"]
        what = secret if secret == EVERY_SECRET else Code(secret)
        verb = " can now read " if gained else " can no longer read "
        yield [Strong("Secrets"), " in ", name, ": ", *readers, verb, what, "."]


def _listed(changes: list[Change], skip: int) -> list[Span]:
    spans: list[Span] = []
    for change in changes[:_MOST_CHANGES]:
        place = Code(where(change.label[skip:] or change.label))
        old, new = (Code(shortened(shown(value), 70)) for value in (change.old, change.new))
        if change.kind in ("changed", "moved"):
            spans += ["; ", place, " ", old, " → ", new]
            continue
        verb, value = ("adds ", new) if change.kind == "added" else ("drops ", old)
        whole_event = change.path[0] == "on" and len(change.path) == 2
        spans += ["; ", verb, place] if whole_event else ["; ", verb, place, " ", value]
    rest = len(changes) - _MOST_CHANGES
    return spans[1:] + ([f"; and {rest} more"] if rest > 0 else [])
