"""Edits a YAML source by splicing its text, so that its comments and its style survive."""

from __future__ import annotations

import re
from typing import Any

from generator.yamlfile.inline import to_block_scalar, to_yaml
from generator.yamlfile.reader import Entries, Items, KeyPath, Node, Scalar, locate, read_yaml

_COMMENTS_ABOVE = re.compile(r"(?<=\n)(?:[ \t]*#.*\n)*\Z")


def with_value(text: str, path: KeyPath, value: Any) -> str:
    """Sets a key, and adds it and the mappings above it where they are missing."""
    root = read_yaml(text, "")
    owner, node = locate(root, path[:-1])[1], locate(root, path)[1]
    flow = isinstance(owner, Entries | Items) and owner.flow
    if node is not None:
        if isinstance(value, dict | list) and not flow:
            start = _line_start(text, _entry_start(owner, path[-1]))
            lines = _block({path[-1]: value}, _indent_at(text, start))
            return text[:start] + lines + text[_line_end(text, node.end) :]
        space = " " if node.start == node.end else ""
        end = len(text[: node.end].rstrip())
        return text[: node.start] + space + _inline(value, flow) + text[max(end, node.start) :]
    if not isinstance(owner, Entries):
        if path[:-1]:
            return with_value(text, path[:-1], {path[-1]: value})
        return _ended(text) + _block({path[-1]: value}, "")
    if flow:
        return _added_to_flow(text, owner, f"{path[-1]}: {_inline(value, True)}")
    at = _line_end(text, owner.end)
    indent = " " * (owner.pairs[0][0].start - _line_start(text, owner.pairs[0][0].start))
    return _ended(text[:at]) + _block({path[-1]: value}, indent) + text[at:]


def with_item(text: str, path: KeyPath, index: int, value: Any) -> str:
    """Inserts into a list, before the item at `index`."""
    items = locate(read_yaml(text, ""), path)[1]
    assert isinstance(items, Items)
    following = items.items[index] if index < len(items.items) else None
    if items.flow and following:
        return f"{text[: following.start]}{_inline(value, True)}, {text[following.start :]}"
    if items.flow:
        return _added_to_flow(text, items, _inline(value, True))
    first = _line_start(text, items.start)
    at = _line_end(text, items.items[index - 1].end) if index else first
    return _ended(text[:at]) + _block([value], _indent_at(text, first)) + text[at:]


def without(text: str, path: KeyPath) -> str:
    """Removes a key or an item, if it is there, with the comment above it."""
    root = read_yaml(text, "")
    owner, node = locate(root, path[:-1])[1], locate(root, path)[1]
    if node is None or not isinstance(owner, Entries | Items):
        return text
    start = _entry_start(owner, path[-1])
    if owner.flow:
        before, after = text[:start], text[node.end :]
        if comma := re.match(r"\s*,\s*", after):
            return before + after[comma.end() :]
        return re.sub(r",\s*\Z", "", before) + after
    before, after = text[: _line_start(text, start)], text[_line_end(text, node.end) :]
    if isinstance(owner, Entries) and "-" in text[len(before) : start]:
        # The dash of the item that this key opens passes to the next key.
        return text[:start] + after.lstrip(" ")
    # The comment at the top speaks of the whole file.
    is_first = all(line.lstrip()[:1] in "#" for line in before.split("\n"))
    return (before if is_first else _COMMENTS_ABOVE.sub("", before)) + after


def _entry_start(owner: Node | None, key: str | int) -> int:
    if isinstance(owner, Items):
        return owner.items[int(key)].start
    assert isinstance(owner, Entries)
    entry: tuple[Scalar, Node] | None = owner.entry(key)
    assert entry
    return entry[0].start


def _added_to_flow(text: str, owner: Entries | Items, addition: str) -> str:
    nodes = owner.items if isinstance(owner, Items) else [value for _, value in owner.pairs]
    at = nodes[-1].end if nodes else owner.end - 1
    return f"{text[:at]}{', ' if nodes else ''}{addition}{text[at:]}"


def _inline(value: Any, flow: bool) -> str:
    return to_block_scalar(value) if isinstance(value, str) and not flow else to_yaml(value)


def _block(value: dict[Any, Any] | list[Any], indent: str) -> str:
    if isinstance(value, list):
        items = (
            _block(item, indent + "  ").lstrip(" ")
            if isinstance(item, dict)
            else _inline(item, False) + "\n"
            for item in value
        )
        return "".join(f"{indent}- {item}" for item in items)
    lines = []
    for key, item in value.items():
        nested = isinstance(item, dict) or (isinstance(item, list) and isinstance(item[0], dict))
        rest = (
            "\n" + _block(item, indent + "  ") if item and nested else f" {_inline(item, False)}\n"
        )
        lines.append(f"{indent}{key}:{rest}")
    return "".join(lines)


def _ended(text: str) -> str:
    return text + "\n" if text and not text.endswith("\n") else text


def _line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def _line_end(text: str, offset: int) -> int:
    """The start of the line after the one on which a node ends."""
    return text.find("\n", len(text[:offset].rstrip())) + 1 or len(text)


def _indent_at(text: str, line_start: int) -> str:
    rest = text[line_start:]
    return rest[: len(rest) - len(rest.lstrip(" "))]
