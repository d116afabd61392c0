"""Which workflows a `workflow_run` waits for."""

from __future__ import annotations

from generator.workflow.filters import is_selected
from generator.workflow.model import Workflow, as_list, dig
from generator.yamlfile.scalars import to_text


def title_of(workflow: Workflow) -> str:
    """What a `workflow_run` knows it by."""
    return to_text(workflow.data.get("name")) or workflow.path


def awaited_by(listener: Workflow) -> list[str]:
    return [to_text(each) for each in as_list(dig(listener.events, "workflow_run", "workflows"))]


def awaits(patterns: list[str], title: str) -> bool:
    return title in patterns or is_selected(patterns, title)
