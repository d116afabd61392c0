"""The outputs of a dorny/paths-filter step."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from generator.base.errors import WfgenError
from generator.base.snapshot import Snapshot
from generator.workflow.model import Workflow, as_list
from generator.workflow.picomatch import UnreadablePattern, is_match
from generator.workflow.unknown import PartlyKnown, Unknown
from generator.yamlfile.scalars import to_text

ACTION = "dorny/paths-filter"
CHANGED_FILES = "the changed files"
_EVERY_STATUS = {"added", "modified", "deleted"}


def filter_outputs(
    path: str,
    inputs: dict[str, Any],
    changed: Sequence[str] | None,
    snapshot: Snapshot,
    assumed: Mapping[str, Any],
) -> Any:
    """`path` is that of the step's outputs, for what stays unknown."""
    filters = filters_in(inputs.get("filters"), snapshot)
    if filters is None:
        return Unknown.at(path)
    every = inputs.get("predicate-quantifier") == "every"
    outputs: dict[str, Any] = {}
    for name, rules in filters.items():
        flat_rules = list(_flat(rules)) if changed else []
        verdicts = [_verdict(flat_rules, file, every) for file in changed or ()]
        want = CHANGED_FILES if changed is None else f"{path}.{name}"
        if f"{path}.{name}".lower() in assumed:
            outputs[name] = assumed[f"{path}.{name}".lower()]
        elif changed is None or (None in verdicts and True not in verdicts):
            outputs[name] = Unknown((want,), truth=True, among=("true", "false"))
        else:
            outputs[name] = to_text(any(verdicts))
        if changed is not None and None not in verdicts:
            outputs[f"{name}_count"] = str(verdicts.count(True))
    if any(isinstance(value, Unknown) for value in outputs.values()):
        outputs["changes"] = Unknown.because_of(outputs.values())
    else:
        matched = [name for name in filters if outputs[name] == "true"]
        outputs["changes"] = json.dumps(matched, separators=(",", ":"))
    complete = "list-files" not in inputs and all(f"{name}_count" in outputs for name in filters)
    return outputs if complete else PartlyKnown(path, outputs)


def filters_in(source: Any, snapshot: Snapshot) -> dict[str, Any] | None:
    try:
        if isinstance(source, str) and "\n" not in source and ":" not in source:
            source = snapshot.text(source.removeprefix("./"))
        return _parsed(source) if isinstance(source, str) else None
    except WfgenError:
        return None


@lru_cache(maxsize=64)
def _parsed(text: str) -> dict[str, Any] | None:
    return Workflow("", text).data or None


def _flat(rules: Any) -> Iterator[tuple[list[str], bool]]:
    """Each rule's patterns, and whether it holds however a file changed."""
    for rule in as_list(rules):
        if isinstance(rule, list):
            yield from _flat(rule)
        elif isinstance(rule, dict):
            for statuses, patterns in rule.items():
                listed = {status.strip().lower() for status in statuses.split("|")}
                yield [p for each, _ in _flat(patterns) for p in each], listed >= _EVERY_STATUS
        else:
            yield [to_text(rule)], True


def _verdict(rules: list[tuple[list[str], bool]], file: str, every: bool) -> bool | None:
    verdicts: list[bool | None] = []
    for patterns, any_status in rules:
        try:
            hit = any(is_match(pattern, file) for pattern in patterns)
            verdicts.append(None if hit and not any_status else hit)
        except UnreadablePattern:
            verdicts.append(None)
    return not every if (not every) in verdicts else None if None in verdicts else every
