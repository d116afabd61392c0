"""Changes a list or a mapping in a source file, and keeps the text of the parts that stay."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from generator.base.errors import WfgenError
from generator.family.model import same_value
from generator.family.source_file import SourceFile
from generator.yamlfile.reader import KeyPath
from generator.yamlfile.splice import with_item, with_value, without


def with_changes(text: str, path: KeyPath, new: Any) -> str:
    """Return the text with `new` at `path`. What stays the same keeps its style and comments."""
    with suppress(WfgenError, LookupError):
        edited = _with_parts_changed(text, path, new)
        # Adding and removing parts cannot give every value, such as a list in another order.
        if edited and same_value(SourceFile("", edited).at(path), new):
            return edited
    return with_value(text, path, new)


def _with_parts_changed(text: str, path: KeyPath, new: Any) -> str | None:
    """Return the text with single entries or items changed, or None if it has none to keep."""
    if not isinstance(new, dict | list) or not (old := SourceFile("", text).at(path)):
        return None
    if isinstance(old, dict) and isinstance(new, dict):
        return _with_entries_changed(text, path, old, new)
    # A list inside a list may start on the line of the outer dash, where no item can be spliced.
    if isinstance(old, list) and isinstance(new, list) and not isinstance(path[-1], int):
        return _with_items_changed(text, path, old, new)
    return None


def _with_entries_changed(
    text: str, path: KeyPath, old: dict[Any, Any], new: dict[Any, Any]
) -> str:
    for key in (key for key in new if not same_value(old.get(key), new[key])):
        text = with_changes(text, (*path, str(key)), new[key])
    for key in (key for key in old if key not in new):
        text = without(text, (*path, str(key)))
    return text


def _with_items_changed(text: str, path: KeyPath, old: list[Any], new: list[Any]) -> str:
    pairs = enumerate(zip(old, new, strict=False))
    changed = [at for at, pair in pairs if not same_value(*pair)]
    # An item that only shifted must take its comment along, so it is not changed in place.
    if len(old) == len(new) and not any(new[at] in old for at in changed):
        for at in changed:
            text = with_changes(text, (*path, at), new[at])
        return text
    items, at = list(old), 0
    for item in new:
        if item not in items[at:]:
            text = with_item(text, path, at, item)
            items.insert(at, item)
        at = items.index(item, at) + 1
    for at in (at for at in reversed(range(len(items))) if items[at] not in new):
        text = without(text, (*path, at))
    return text
