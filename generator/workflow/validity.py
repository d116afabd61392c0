"""Everything in one file for which GitHub would refuse it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

from generator.base.errors import WfgenError, suggest
from generator.workflow import matrix, schema
from generator.workflow.cron import cron_problem
from generator.workflow.model import Fault, Job, Workflow, as_list, as_mapping, dig
from generator.workflow.shape_faults import shape_faults
from generator.yamlfile.reader import KeyPath
from generator.yamlfile.scalars import to_text

MAX_BYTES = 512_000
MAX_NODES = 50_000
MAX_DISPATCH_INPUTS = 25
MAX_GROUP_LENGTH = 400

_ID = re.compile(r"(?!__)[A-Za-z_][A-Za-z0-9_-]{0,98}")
_ID_REMEDY = "Use up to 99 letters, digits, `-` and `_`, and start with a letter or one `_`."
_ACTION = re.compile(r"docker://.+|[.$][/\\].*|[^/@\\]+[/\\][^@]+@[^@]+")
_CALLEE = re.compile(r"[.$]/[^@]+\.ya?ml|[^/@]+/[^/@]+/[^@]+\.ya?ml@.+")
_RUNNER_GROUP = re.compile(r"((org|organization|ent|enterprise)/)?[^/]+")


def faults(workflow: Workflow) -> list[Fault]:
    if workflow.root is None:
        return [Fault((), "the workflow is empty", "Give it `on:` and `jobs:`.")]
    return [
        *workflow.yaml_faults,
        *shape_faults(workflow.document, schema.WORKFLOW),
        *_size_faults(workflow),
        *_trigger_faults(workflow),
        *_concurrency_faults(workflow.data, ()),
        *_needs_faults(workflow),
        *(fault for job in workflow.jobs.values() for fault in _job_faults(job)),
    ]


def refuse_invalid(workflow: Workflow) -> None:
    for place, message, remedy, line in faults(workflow):
        location = workflow.location(place, line)
        raise WfgenError(f"GitHub would refuse this file: {message}", location, remedy)


def _size_faults(workflow: Workflow) -> Iterator[Fault]:
    remedy = "Split it, or move scripts to files."
    if (size := len(workflow.text.encode())) > MAX_BYTES:
        yield Fault((), f"the workflow has {size:,} bytes; GitHub's limit is {MAX_BYTES:,}", remedy)
    elif workflow.root and workflow.root.size > MAX_NODES:
        yield Fault((), f"the workflow has more than GitHub's {MAX_NODES:,} YAML values", remedy)
    if workflow.data.get("jobs") == {}:
        yield Fault(("jobs",), "the workflow has no job", "Add one.")


def _trigger_faults(workflow: Workflow) -> Iterator[Fault]:
    inputs = as_mapping(dig(workflow.events, "workflow_dispatch", "inputs"))
    if len(inputs) > MAX_DISPATCH_INPUTS:
        yield Fault(
            ("on", "workflow_dispatch", "inputs", list(inputs)[MAX_DISPATCH_INPUTS]),
            f"a dispatch has {len(inputs)} inputs; GitHub's limit is {MAX_DISPATCH_INPUTS}",
            "Remove or combine some.",
        )
    for event, settings in workflow.events.items():
        if event not in ("workflow_call", "workflow_dispatch") and dig(settings, "inputs"):
            remedy = "Move them under `workflow_dispatch` or `workflow_call`."
            yield Fault(("on", event, "inputs"), f"'{event}' takes no inputs", remedy)
    for index, entry in enumerate(as_list(workflow.events.get("schedule"))):
        if (cron := to_text(dig(entry, "cron"))) and (problem := cron_problem(cron)):
            remedy = "Write five fields: minute, hour, day, month and weekday."
            yield Fault(("on", "schedule", index, "cron"), f"bad cron '{cron}': {problem}", remedy)


def _concurrency_faults(owner: dict[str, Any], path: KeyPath) -> Iterator[Fault]:
    settings, path = owner.get("concurrency"), (*path, "concurrency")
    group = to_text(dig(settings, "group") or settings)
    if len(group) > MAX_GROUP_LENGTH and "${{" not in group:
        yield Fault(path, f"the group has over {MAX_GROUP_LENGTH} characters", "Shorten it.")
    if dig(settings, "queue") == "max" and dig(settings, "cancel-in-progress") is True:
        yield Fault(path, "`queue: max` cannot go with `cancel-in-progress: true`", "Remove one.")


def _needs_faults(workflow: Workflow) -> Iterator[Fault]:
    for job in workflow.jobs.values():
        for index, need in enumerate(job.needs):
            if need and "${{" not in need and not workflow.job(need):
                message = f"'{job.id}' needs '{need}', which is not a job"
                yield Fault((*job.path, "needs", index), message, suggest(need, workflow.jobs))
    graph = {job: workflow.needed_by(job) for job in workflow.jobs.values()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        message = f"`needs` runs in a circle: {' → '.join(job.id for job in circle)}"
        yield Fault((*circle[0].path, "needs"), message, "Remove one of these needs.")


def _job_faults(job: Job) -> Iterator[Fault]:
    if not _ID.fullmatch(job.id) and "${{" not in job.id:
        yield Fault(job.path, f"'{job.id}' is not a valid job id", _ID_REMEDY)
    if job.uses and "${{" not in job.uses and not _CALLEE.fullmatch(job.uses):
        remedy = "Write `./.github/workflows/FILE` or `OWNER/REPO/.github/workflows/FILE@REF`."
        yield Fault((*job.path, "uses"), f"'{job.uses}' does not name a workflow", remedy)
    group = to_text(dig(job.data, "runs-on", "group"))
    if group and "${{" not in group and not _RUNNER_GROUP.fullmatch(group):
        remedy = "Write `NAME`, `organization/NAME` or `enterprise/NAME`."
        yield Fault((*job.path, "runs-on", "group"), f"'{group}' is not a runner group", remedy)
    yield from _concurrency_faults(job.data, job.path)
    if problem := matrix.problem(dig(job.data, "strategy", "matrix")):
        yield Fault((*job.path, "strategy", "matrix"), *problem)
    yield from _step_faults(job)


def _step_faults(job: Job) -> Iterator[Fault]:
    seen = set()
    for step in job.steps:
        if step_id := to_text(step.data.get("id")):
            if not _ID.fullmatch(step_id) and "${{" not in step_id:
                yield Fault((*step.path, "id"), f"'{step_id}' is not a valid step id", _ID_REMEDY)
            if step_id.lower() in seen:
                yield Fault((*step.path, "id"), f"two steps have the id '{step_id}'", "Rename one.")
            seen.add(step_id.lower())
        uses = to_text(step.data.get("uses"))
        if uses and "${{" not in uses and not _ACTION.fullmatch(uses):
            remedy = "Write `OWNER/REPO@REF`, `./PATH` or `docker://IMAGE`."
            yield Fault((*step.path, "uses"), f"'{uses}' does not name an action", remedy)
