"""Holds a workflow's data against the schema, expressions included."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from generator.base.errors import nearest, suggest
from generator.workflow import expressions
from generator.workflow.expressions import Expression, ExpressionError
from generator.workflow.model import Fault
from generator.workflow.schema import Shape
from generator.yamlfile.reader import KeyPath
from generator.yamlfile.scalars import to_text

_SPECIAL_FUNCTIONS = expressions.STATUS_FUNCTIONS | {"hashfiles"}
_INSERT = "${{ insert }}"
_SCALAR_NAMES = {"text": "text", "name": "text", "boolean": "true or false", "number": "a number"}


def shape_faults(
    value: Any, shape: Shape, path: KeyPath = (), reads: frozenset[str] = frozenset()
) -> Iterator[Fault]:
    if shape.reads:
        reads = reads | shape.reads
    if shape.scalar == "any" and not reads:
        return
    if isinstance(value, dict):
        yield from _mapping_faults(value, shape, path, reads)
    elif isinstance(value, list):
        if item_shape := shape if shape.scalar == "any" else shape.item:
            for index, item in enumerate(value):
                yield from shape_faults(item, item_shape, (*path, index), reads)
        else:
            yield _misfit("a list", shape, path)
    elif isinstance(value, str) and (shape.condition or "${{" in value):
        if problem := _expression_problem(value, reads, shape.condition):
            yield Fault(path, *problem)
    elif not _scalar_fits(value, shape):
        yield _misfit(f"'{to_text(value)}'" if to_text(value) else "empty", shape, path, value)


def _mapping_faults(
    mapping: dict[str, Any], shape: Shape, path: KeyPath, reads: frozenset[str]
) -> Iterator[Fault]:
    if shape.kinds:
        kind = next((key for key in shape.kinds if key in mapping), None)
        if kind is None:
            yield _kindless(mapping, shape, path)
            return
        shape = shape.kinds[kind]
    if shape.scalar == "any":
        shape = Shape(keys={}, other_keys=shape)
    if shape.keys is None:
        yield _misfit("a mapping", shape, path)
        return
    for key, value in mapping.items():
        yield from _entry_faults(key, value, shape, (*path, key), reads)
    for key in shape.required:
        if key not in mapping and not any("${{" in other for other in mapping):
            yield Fault(path, f"the key '{key}' is missing", f"Add `{key}:`.")


def _entry_faults(
    key: str, value: Any, owner: Shape, path: KeyPath, reads: frozenset[str]
) -> Iterator[Fault]:
    known = owner.keys or {}
    if "${{" in key:
        inserts = reads and key.split() == _INSERT.split()
        if not inserts and (problem := _expression_problem(key, reads, False)):
            yield Fault(path, *problem)
    elif key and (shape := known.get(key, owner.other_keys)):
        yield from shape_faults(value, shape, path, reads)
    elif key == "<<":
        remedy = "Write the keys out, or alias the whole mapping."
        yield Fault(path, "GitHub does not support the merge key '<<'", remedy)
    else:
        yield Fault(path, f"unknown key '{key}'", suggest(key, known))


def _kindless(mapping: dict[str, Any], shape: Shape, path: KeyPath) -> Fault:
    for key in mapping:
        if meant := nearest(key, shape.kinds):
            return Fault((*path, key), f"unknown key '{key}'", f"Did you mean '{meant}'?")
    first, second, *_ = shape.kinds
    return Fault(path, f"{_place(path)} has neither '{first}' nor '{second}'", "Add one of them.")


def _scalar_fits(value: Any, shape: Shape) -> bool:
    if shape.scalar in ("text", "any") or (value is None and shape.nullable):
        return True
    if shape.scalar == "name":
        return to_text(value) != ""
    if shape.scalar == "boolean":
        return isinstance(value, bool)
    if shape.scalar == "number":
        return isinstance(value, int | float) and not isinstance(value, bool)
    return value in shape.words


def _misfit(found: str, shape: Shape, path: KeyPath, value: Any = None) -> Fault:
    message = f"{_place(path)} cannot be {found}"
    if shape.words and isinstance(value, str):
        return Fault(path, message, suggest(value, shape.words))
    forms = [
        _SCALAR_NAMES.get(shape.scalar, ""),
        *(shape.words if len(shape.words) < 6 else ["a name"]),
        "a list" if shape.item else "",
        "a mapping" if shape.keys is not None or shape.kinds else "",
    ]
    return Fault(path, message, f"Give it {' or '.join(filter(None, forms))}, or remove it.")


def _place(path: KeyPath) -> str:
    if not path:
        return "a workflow"
    return f"an item of '{path[-2]}'" if isinstance(path[-1], int) else f"'{path[-1]}'"


@lru_cache(maxsize=4096)
def _expression_problem(
    text: str, reads: frozenset[str], condition: bool
) -> tuple[str, str] | None:
    try:
        parts = expressions.parse_condition(text) if condition else expressions.split(text)
    except ExpressionError as error:
        return f"malformed expression: {error}", "Mend the expression."
    trees = [part for part in parts if isinstance(part, Expression)]
    if not reads and any(tree.kind != "literal" for tree in trees):
        return "GitHub allows no expression here", "Write the value out, or print a knob."
    for node in (node for tree in trees for node in tree.walk()):
        if node.kind == "context" and node.value not in reads:
            contexts = reads - _SPECIAL_FUNCTIONS
            return f"the context '{node.value}' is not available here", suggest(
                node.value, contexts
            )
        if node.kind == "call" and node.value in _SPECIAL_FUNCTIONS - reads:
            where = "a step" if node.value == "hashfiles" else "an `if`"
            return f"{node} is not available here", f"Call it in {where}."
    if len(parts) > 1 and _length_as_format_call(parts) > expressions.MAX_LENGTH:
        return (
            f"text that holds an expression may have {expressions.MAX_LENGTH:,} characters at most",
            "Pass the expressions through `env`, or move the script to a file.",
        )
    return None


def _length_as_format_call(parts: Sequence[str | Expression]) -> int:
    """GitHub rewrites mixed text to one format() call, with quotes and braces doubled."""
    return len("format('')") + sum(
        len(part) + sum(map(part.count, "'{}")) if isinstance(part, str) else len(f"{{0}}, {part}")
        for part in parts
    )
