"""Whether an event starts a workflow: its activity types, and its branch, tag and path filters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from generator.base.errors import listing
from generator.workflow.filters import is_selected
from generator.workflow.model import Workflow, as_list, as_mapping
from generator.workflow.situation import PULL_REQUEST_EVENTS, Situation
from generator.yamlfile.scalars import to_text

_USUAL_ACTIONS = ("opened", "synchronize", "reopened")
_MOST_FILES = 3_000


class Trigger(NamedTuple):
    # None if it depends on which files changed.
    starts: bool | None
    why: str = ""


def trigger(workflow: Workflow, situation: Situation) -> Trigger:
    event = situation.event
    if event not in workflow.events:
        return Trigger(False, f"it has no `{event}` trigger")
    settings = as_mapping(workflow.events[event])
    types, action = _types(workflow, event), action_of(workflow, situation)
    if action and types and action not in types:
        return Trigger(False, f"it starts on {listing(types)}, not on {action}; see --action")
    if event not in (*PULL_REQUEST_EVENTS, "push", "merge_group", "workflow_run"):
        return Trigger(True)
    kind, other = ("tags", "branches") if situation.tag else ("branches", "tags")
    name = situation.tag or situation.branch
    if event == "push" and _filter(settings, other) and not _filter(settings, kind):
        return Trigger(False, f"it starts only for {other}")
    if (key := _filter(settings, kind)) and not _passes(settings, key, [name]):
        return Trigger(False, f"`{key}` leaves out {name}")
    if not (key := _filter(settings, "paths")) or situation.tag or event == "merge_group":
        return Trigger(True)
    if situation.changed is None:
        return Trigger(None, f"`{key}` decides; settle it with --changed or --base")
    passes = _passes(settings, key, situation.changed[:_MOST_FILES])
    return Trigger(True) if passes else Trigger(False, f"`{key}` leaves out every changed file")


def action_of(workflow: Workflow, situation: Situation) -> str:
    """If none is given, the plainest one that this workflow could mean."""
    types = _types(workflow, situation.event)
    if situation.action or situation.event not in PULL_REQUEST_EVENTS:
        return situation.action or (types[0] if len(types) == 1 else "")
    likely = [*_USUAL_ACTIONS, *(["labeled"] if situation.labels else [])]
    return next((action for action in likely if action in types), likely[0])


def _types(workflow: Workflow, event: str) -> list[str]:
    listed = [to_text(t) for t in as_list(as_mapping(workflow.events.get(event)).get("types"))]
    return listed or (list(_USUAL_ACTIONS) if event in PULL_REQUEST_EVENTS else [])


def _filter(settings: dict[str, Any], kind: str) -> str:
    return next((key for key in (kind, f"{kind}-ignore") if settings.get(key) is not None), "")


def _passes(settings: dict[str, Any], key: str, names: Sequence[str]) -> bool:
    patterns = [to_text(pattern) for pattern in as_list(settings[key])]
    return any(is_selected(patterns, name) != key.endswith("-ignore") for name in names)
