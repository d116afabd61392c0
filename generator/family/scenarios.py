"""Reads the `scenarios` of a family: the situations in which a review compares what runs."""

from __future__ import annotations

from typing import Any

from generator.family.source_file import SourceFile
from generator.workflow.schema import EVENTS
from generator.workflow.situation import Situation
from generator.workflow.unknown_names import typo_hint
from generator.yamlfile.scalars import to_text


def load_scenarios(file: SourceFile, declared: dict[str, dict[str, Any]]) -> dict[str, Situation]:
    return {str(name): _scenario(file, name, keys) for name, keys in declared.items()}


def _scenario(file: SourceFile, name: str, keys: dict[str, Any]) -> Situation:
    event = keys["event"]
    if event not in EVENTS and (hint := typo_hint(event, EVENTS)):
        message = f"there is no event '{event}'"
        raise file.error(("scenarios", name, "event"), message, hint)
    return Situation(
        event,
        changed=tuple(keys["changed"]) if "changed" in keys else None,
        inputs={key: to_text(value) for key, value in keys["inputs"].items()},
        labels=tuple(keys["labels"]),
        branch=keys["branch"],
        tag=keys["tag"],
        action=keys["action"],
        repository=keys["repository"],
        failing=tuple(keys["fail"]),
        assumed={key: to_text(value) for key, value in keys["assume"].items()},
    )
