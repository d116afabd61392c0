"""Checks a cell or a knob's value against its declared shape, in the words of whoever typed it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from generator.base.errors import suggest
from generator.base.text import shortened
from generator.family.source_file import SourceFile, typed
from generator.family.tables.model import Place, Shape
from generator.yamlfile.inline import to_yaml
from generator.yamlfile.reader import Scalar, locate

# Numbers and flags pass as text, since `1` is as good a variable's value as `a`.
_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "text": ((str, int, bool), "text"),
    "number": ((int,), "a whole number"),
    "flag": ((bool,), "true or false"),
    "list": ((list,), "a list"),
    "mapping": ((dict,), "a mapping"),
    "switch": ((str,), "the name of a knob"),
    "rows": ((list,), "a list of rows"),
    "any": ((object,), "anything"),
}
TYPES = list(_TYPES)
_FLAG_WORDS = {"true": "true|yes|y|on|1", "false": "false|no|n|off|0"}
_LONGEST_QUOTE = 50


def read_shape(place: Place, keys: dict[str, Any], files: Mapping[str, SourceFile]) -> Shape:
    """`keys` declare a column or a knob. Its type follows from its default or its choices."""
    choices = read_choices(place.below("choices"), keys.get("choices"), files)
    example = keys.get("default")
    if example is None and choices:
        example = choices[0]
    kind = "rows" if "columns" in keys else keys.get("type") or _type_of(example)
    of = keys.get("of", "text")
    for key, name in (("type", kind), ("of", of)):
        if name not in _TYPES:
            raise place.below(key).error(f"there is no type '{name}'", suggest(name, _TYPES))
    for key in (key for key in ("pattern", "keys") if key in keys):
        try:
            re.compile(keys[key])
        except re.error as error:
            raise place.below(key).error(
                f"this is no regular expression: {error}", "Mend it."
            ) from None
    return Shape(kind, of, keys.get("keys"), choices, keys.get("pattern"), keys.get("min"))


def read_choices(place: Place, choices: Any, files: Mapping[str, SourceFile]) -> list[Any] | None:
    """A list, or the keys or items of what a reference such as `data.runners` names."""
    if not isinstance(choices, str):
        return None if choices is None else list(choices)
    if choices.startswith("tables."):
        return _keys_of_table(place, choices.removeprefix("tables."), files)
    source = data_place(place, choices, files)
    return list(source.file.at(source.path))


def _keys_of_table(place: Place, name: str, files: Mapping[str, SourceFile]) -> list[Any]:
    """Read from the rows as written, so that two tables can name each other's."""
    tables = place.file.at(("tables",)) or {}
    keyed = [each for each in tables if tables[each].get("key")]
    if name not in keyed:
        raise place.error(f"there is no table '{name}' with a `key`", suggest(name, keyed))
    references, key = tables[name]["rows"], tables[name]["key"]
    keys: list[Any] = []
    for reference in references if isinstance(references, list) else [references]:
        source = data_place(place, reference, files)
        rows = source.file.at(source.path)
        if isinstance(rows, dict):
            keys += rows
        else:
            keys += [row[key] for row in rows if isinstance(row, dict) and key in row]
    return keys


def data_place(place: Place, reference: str, files: Mapping[str, SourceFile]) -> Place:
    """Where the list or mapping stands that the reference, written at `place`, names."""
    stem, *path = reference.removeprefix("data.").split(".")
    found: Any = files[stem].data if reference.startswith("data.") and stem in files else None
    for key in path:
        found = found.get(key) if isinstance(found, dict) else None
    # A heading with nothing below it is an empty list.
    if not isinstance(found, dict | list) and found != "":
        known = [f"data.{name}" for name in files]
        known += (
            [f"data.{stem}.{key}" for key in files[stem].data] if path and stem in files else []
        )
        raise place.error(f"'{reference}' is not a data mapping", suggest(reference, known))
    return Place(files[stem], tuple(path))


def check_value(shape: Shape, value: Any, name: str, place: Place, about: str = "") -> None:
    """`name` is the column's or the knob's, and `about` what its declaration says of it."""
    _check_type(shape.type, value, f"'{name}'", place)
    if shape.type not in ("list", "mapping"):
        _check_item(shape, value, name, place, about)
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        inner = place.below(key if isinstance(value, list) else str(key))
        if isinstance(value, dict) and _has_no_value(inner):
            remedy = 'Put a value that has a comma in quotes. For an empty one, write `""`.'
            raise inner.error(f"'{key}' has no value in '{name}'", remedy)
        if shape.keys and not re.fullmatch(shape.keys, str(key)):
            message = f"'{key}' cannot be a key of '{name}'"
            raise inner.error(message, f"{about} A key must match {shape.keys}".strip())
        _check_type(
            shape.of, item, f"each {'item' if shape.type == 'list' else 'value'} of '{name}'", inner
        )
        _check_item(shape, item, name, inner, about)


def _has_no_value(place: Place) -> bool:
    """As `y` in `{A: x,y}`, which YAML reads as two keys."""
    node = locate(place.file.root, place.path)[1]
    return isinstance(node, Scalar) and not (node.text or node.style)


def _type_of(value: Any) -> str:
    names = {bool: "flag", int: "number", list: "list", dict: "mapping"}
    return next((name for kind, name in names.items() if isinstance(value, kind)), "text")


def _check_type(kind: str, value: Any, what: str, place: Place) -> None:
    accepted, wording = _TYPES[kind]
    if isinstance(value, accepted) and not (kind == "number" and isinstance(value, bool)):
        return
    shown = shortened(value if isinstance(value, str) else to_yaml(value), _LONGEST_QUOTE)
    message = f"{what} must be {wording}, " + ("and is empty" if value == "" else f"not `{shown}`")
    raise place.error(message, _how_to_write(kind, value, shown))


def _how_to_write(kind: str, value: Any, shown: str) -> str:
    if value in ("", None):
        return "Give it a value, or delete it."
    if kind == "flag":
        words = (word for word, forms in _FLAG_WORDS.items() if re.fullmatch(forms, shown.lower()))
        return f"Write `{next(words, 'true` or `false')}`, with no quotes."
    if kind == "number" and isinstance(value, str) and type(typed(value)) is int:
        return f"Write `{value}`, with no quotes."
    if kind in ("list", "rows"):
        return f"Write `[{shown}]`."
    if kind == "mapping":
        return "Write `{KEY: VALUE}`, with a space after the colon."
    if kind == "text" and isinstance(value, dict):
        return "Put the text in quotes if it has `: ` in it."
    return f"Write {_TYPES[kind][1]}, with nothing around it."


def _check_item(shape: Shape, value: Any, name: str, place: Place, about: str) -> None:
    text = value if isinstance(value, str) else to_yaml(value)
    known = [each if isinstance(each, str) else to_yaml(each) for each in shape.choices or []]
    if shape.choices is not None and text not in known:
        raise place.error(f"'{name}' cannot be '{text}'", suggest(text, known))
    if shape.pattern and not re.fullmatch(shape.pattern, text):
        remedy = f"{about} It must match {shape.pattern}".strip()
        raise place.error(f"'{name}' cannot be '{text}'", remedy)
    if shape.min is not None and isinstance(value, int) and value < shape.min:
        remedy = f"Write {shape.min} or more, or delete it."
        raise place.error(f"'{name}' cannot be {value}", remedy)
