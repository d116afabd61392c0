"""A number of shards that disagrees with the matrix that runs them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from generator.base.errors import Location, counted, listing
from generator.lint.finding import Finding, Repository, live_jobs
from generator.scripts.sharding import ONE_BASED, ZERO_BASED, shard_of
from generator.scripts.steps import StepRun
from generator.simulate.lanes import passed_matrix, plain_scope
from generator.workflow.evaluator import Scope
from generator.workflow.instances import checks_of, matrix_rows
from generator.workflow.model import Job, Workflow, as_mapping, strings_in
from generator.workflow.repository import Workflows
from generator.workflow.shards import shard_axis
from generator.workflow.unknown import Unknown
from generator.yamlfile.scalars import to_text

NAME = "shard-count"
_WAIT = re.compile(
    r"""prefix["']?\s*:\s*["']([^"'$]+)["']\s*,\s*["']?expected_?[cC]ount["']?\s*:\s*(\d{1,9})"""
)
_COUNT_KEY = re.compile(r"(?i)(num|total)[-_](shards|partitions|splits)|shard[-_]count")
_REMEDY = "Make the two agree."


def check(repository: Repository) -> Iterator[Finding]:
    for workflow, job in ((w, job) for w in repository.linted for job in live_jobs(w)):
        rows = matrix_rows(job, Scope({"inputs": {}}))
        values = [] if isinstance(rows, Unknown) else [row.values for row in rows]
        yield from _check_command_flags(repository, workflow, job, values)
        yield from _check_declared_counts(workflow, job, values, "strategy")
        if not any(
            "needs." in text and "test-matrix" in text
            for _, text in strings_in(job.data.get("with"))
        ):
            yield from _check_declared_counts(workflow, job, passed_matrix(workflow, job), "with")
        yield from _check_wait_lists(repository, workflow, job)


class _Split(NamedTuple):
    """A command that splits its work into `shards` parts, in one run of its job."""

    location: Location
    case: int
    flag: str
    shards: int
    suite: str | None


def _check_command_flags(
    repository: Repository, workflow: Workflow, job: Job, rows: list[dict[str, Any]]
) -> Iterator[Finding]:
    """Yield a finding for each command whose shard count differs from the shards that run."""
    axis = shard_axis(rows)
    if len(rows) <= 1 and not axis:
        return
    runs = repository.steps.of(workflow, job)
    for (location, _, flag, count, _), found in _splits(runs).items():
        numbers = sorted(number for number in found if number is not None)
        if None in found and axis:
            # The numbers cannot be read, so take one for each value of the axis.
            values = {to_text(row.get(axis)) for row in rows}
            numbers = [n + (flag == ONE_BASED) for n in range(len(values))]
        elif None in found or (len(numbers) == 1 and not axis):
            continue
        if not _is_complete(numbers, count, flag):
            message = f"`{flag}` is {count}, but '{job.id}' runs {_shards_text(numbers, count)}"
            yield Finding(location, job.id, message, _REMEDY, flag)


def _splits(runs: Iterable[StepRun]) -> dict[_Split, set[int | None]]:
    """Map each split to the shard numbers that it runs with. None is an unreadable number."""
    numbers: dict[_Split, set[int | None]] = {}
    for run in runs:
        for command in run.commands:
            if shard := shard_of(command):
                location, suite = run.location(command.line), command.option("--suite")
                split = _Split(location, run.case, shard.flag, shard.of, suite)
                numbers.setdefault(split, set()).add(shard.number)
    return numbers


def _is_complete(numbers: list[int], count: int, flag: str) -> bool:
    """Tell whether every shard runs. An unfamiliar flag may count from 0 or from 1."""
    from_zero = flag != ONE_BASED and numbers == list(range(count))
    from_one = flag not in ZERO_BASED and numbers == list(range(1, count + 1))
    return from_zero or from_one


def _shards_text(numbers: list[int], count: int) -> str:
    if len(numbers) != count:
        return counted(len(numbers), "shard")
    return f"the shards {listing(map(str, numbers))}"


def _check_declared_counts(
    workflow: Workflow, job: Job, rows: Sequence[dict[str, Any]], key: str
) -> Iterator[Finding]:
    """Yield a finding for each key like `num_shards` that differs from the number of shards.

    The key may be in the matrix rows, or in the job's `env` or `with`.
    """
    axis = shard_axis(rows)
    if not axis:
        return
    fixed = as_mapping(job.data.get("env")) | as_mapping(job.data.get("with"))
    groups: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for row in rows:
        both = fixed | row
        if name := next(
            (k for k in both if _COUNT_KEY.fullmatch(k) and to_text(both[k]).isdecimal()), None
        ):
            groups.setdefault((name, to_text(row.get("config"))), []).append(both)
    for (name, config), members in groups.items():
        for count in sorted({to_text(row[name]) for row in members}):
            shards = {to_text(row.get(axis)) for row in members if to_text(row[name]) == count}
            if str(len(shards)) != count:
                of_config = f" for '{config}'" if config else ""
                runs = counted(len(shards), "shard")
                message = f"`{name}` is {count}{of_config}, but '{job.id}' runs {runs}"
                yield Finding(
                    workflow.location((*job.path, key)), job.id, message, _REMEDY, config or name
                )


# Several jobs of one workflow may wait for its checks.
@lru_cache(maxsize=1)
def _check_names(workflows: Workflows, workflow: Workflow) -> list[str]:
    scope = plain_scope(workflow)
    jobs = workflow.jobs.values()
    return [check.name for job in jobs for check in checks_of(workflows, job, scope)]


def _check_wait_lists(repository: Repository, workflow: Workflow, job: Job) -> Iterator[Finding]:
    """Yield a finding where a job waits for a number of checks that the run does not have."""
    if "expected" not in repr(job.data):
        return
    waits = [
        (path, found)
        for path, text in strings_in(job.data, job.path)
        for found in _WAIT.finditer(text)
    ]
    if not waits:
        return
    names = _check_names(repository.workflows, workflow)
    for path, found in waits:
        prefix, expected = found[1], int(found[2])
        loose = [name for name in names if name.startswith(prefix)]
        exact = [
            name
            for name in loose
            if name == prefix or name.startswith((f"{prefix} (", f"{prefix} /"))
        ]
        unknown = any(prefix in name and ("…" in name or "${{" in name) for name in names)
        if not unknown and expected not in (len(loose), len(exact)):
            line = (
                (workflow.location(path).line or 0)
                + found.string.count("\n", 0, found.start())
                + ("\n" in found.string)
            )
            real = len(exact) or len(loose)
            message = f"'{job.id}' waits for {expected} of '{prefix}', but the run has {real}"
            yield Finding(Location(workflow.path, line), job.id, message, _REMEDY, prefix)
