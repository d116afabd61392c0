"""Writes aliases and `<<` merges out, where an edit would otherwise reach the text they share."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from generator.base.text import column_at, spliced
from generator.yamlfile.reader import Entries, Items, KeyPath, Node, Scalar, locate, read_yaml

_SAFE_IN_FLOW = re.compile(r"-?\w[\w./+-]*")


def unshared(text: str, path: KeyPath, key: str | int | None = None) -> str:
    """The same data, with the collection at `path` in text of its own, and its `key` too."""
    node = read_yaml(text, "")
    for part in (*path, key):
        if isinstance(node, Entries | Items) and node.anchored:
            return unshared(_written_out(text, [node]), path, key)
        if isinstance(node, Entries) and (merge := _merge(node)):
            hidden = part != key and node.entry(part)
            if not hidden and part in _pairs(merge[1]):
                return unshared(_without_merge(text, node, *merge), path, key)
        node = locate(node, [] if part is None else [part])[1]
    return text


def without_aliases_into(text: str, path: KeyPath) -> str:
    """The same data, with no alias of an anchor at or below `path`, which is about to go."""
    root = read_yaml(text, "")
    gone = locate(root, path)[1]
    if root is None or gone is None:
        return text
    aliases = [
        node
        for node in _written(root)
        if node.anchored and gone.start <= node.anchored.start < gone.end <= node.start
    ]
    return _written_out(text, aliases)


def _written(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Entries | Items) and not node.anchored:
        for child in node.items if isinstance(node, Items) else (n for p in node.pairs for n in p):
            yield from _written(child)


def _written_out(text: str, aliases: list[Node]) -> str:
    return spliced(text, [(alias.start, alias.end, _flow(alias)) for alias in aliases])


def _merge(node: Entries) -> tuple[Scalar, Node] | None:
    return next((pair for pair in node.pairs if pair[0].text == "<<" and not pair[0].style), None)


def _pairs(node: Node) -> dict[str, tuple[Scalar, Node]]:
    """The entries of a mapping with its merges, or of a list of mappings to merge."""
    if isinstance(node, Items):
        return {name: pair for item in node.items[::-1] for name, pair in _pairs(item).items()}
    if not isinstance(node, Entries):
        return {}
    merge = _merge(node)
    own = {pair[0].text: pair for pair in node.pairs if pair is not merge}
    return _pairs(merge[1]) | own if merge else own


def _without_merge(text: str, owner: Entries, key: Scalar, merged: Node) -> str:
    added = [_entry(*pair) for name, pair in _pairs(merged).items() if not owner.entry(name)]
    indent = " " * column_at(text, key.start)
    before, after = text[: key.start], text[merged.end :]
    if owner.flow and not added:
        after = re.sub(r"\A\s*,", "", after)
    return before + (", " if owner.flow else f"\n{indent}").join(added) + after


def _entry(key: Scalar, value: Node) -> str:
    return f"{_flow(key)}: {_flow(value)}"


def _flow(node: Node) -> str:
    if isinstance(node, Items):
        return f"[{', '.join(map(_flow, node.items))}]"
    if isinstance(node, Entries):
        return f"{{{', '.join(_entry(*pair) for pair in _pairs(node).values())}}}"
    assert isinstance(node, Scalar)
    plain = not (node.style or node.tag) and _SAFE_IN_FLOW.fullmatch(node.text)
    return node.text if plain else json.dumps(node.text, ensure_ascii=False)
