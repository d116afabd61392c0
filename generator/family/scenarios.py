"""Reads the `scenarios` of a family: the situations in which a review compares what runs."""

from __future__ import annotations

from generator.base.errors import suggest
from generator.family.source_file import SourceFile
from generator.workflow.schema import EVENTS
from generator.workflow.situation import Situation
from generator.yamlfile.scalars import to_text

_TEXT_KEYS = ("branch", "tag", "action", "repository")
SCENARIO_KEYS = ("event", "changed", "inputs", "labels", "fail", "assume", *_TEXT_KEYS)


def load_scenarios(file: SourceFile) -> dict[str, Situation]:
    return {str(name): _scenario(file, name) for name in file.mapping(("scenarios",))}


def _scenario(file: SourceFile, name: str) -> Situation:
    path = ("scenarios", name)
    given = file.mapping(path, SCENARIO_KEYS)
    event = file.get((*path, "event"), str)
    if event not in EVENTS:
        raise file.error((*path, "event"), f"there is no event '{event}'", suggest(event, EVENTS))
    inputs, assumed = (
        {key: to_text(value) for key, value in file.mapping((*path, table)).items()}
        for table in ("inputs", "assume")
    )
    return Situation(
        event,
        changed=tuple(file.texts((*path, "changed"))) if "changed" in given else None,
        inputs=inputs,
        labels=tuple(file.texts((*path, "labels"))),
        failing=tuple(file.texts((*path, "fail"))),
        assumed=assumed,
        **{key: file.get((*path, key), str, "") for key in _TEXT_KEYS},
    )
