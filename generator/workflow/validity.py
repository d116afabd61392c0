"""Everything in one file for which GitHub would refuse it."""

from __future__ import annotations

from collections.abc import Iterator

from generator.base.errors import WfgenError
from generator.workflow.job_faults import concurrency_faults, job_faults
from generator.workflow.model import Fault, Workflow
from generator.workflow.shape_faults import shape_faults
from generator.workflow.trigger_faults import trigger_faults

MAX_BYTES = 512_000
MAX_NODES = 50_000


def faults(workflow: Workflow) -> list[Fault]:
    if workflow.root is None:
        return [Fault((), "the workflow is empty", "Give it `on:` and `jobs:`.")]
    return [
        *workflow.yaml_faults,
        *shape_faults(workflow),
        *_size_faults(workflow),
        *trigger_faults(workflow),
        *concurrency_faults(workflow.data, ()),
        *job_faults(workflow),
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
