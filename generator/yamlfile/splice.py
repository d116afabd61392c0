"""Edits a YAML source by splicing its text, so that its comments and its style survive.

Each function parses the text only to learn the offsets of a node, and replaces as little as it
can. What it adds takes the style of its surroundings: flow inside `[]` and `{}`, else block.
"""

from __future__ import annotations

import re
from typing import Any

from generator.base.text import column_at, line_start
from generator.yamlfile.aliases import unshared, without_aliases_into
from generator.yamlfile.inline import fits_literal_block, to_block_scalar, to_yaml
from generator.yamlfile.outline import indent_of
from generator.yamlfile.reader import Entries, Items, KeyPath, Node, Scalar, locate, read_yaml

_ANCHOR = re.compile(r"(?:&\S+[ \t]+(?=[^\s#]))?")
_BLOCK_HEADER = re.compile(r"[ \t]+[|>][-+0-9]*")
_COMMENT = re.compile(r"(?:[ \t]+#.*)?")
_COMMENTS_ABOVE = re.compile(r"(?<=\n)(?:[ \t]*#.*\n)*\Z")


def with_value(text: str, path: KeyPath, value: Any) -> str:
    """Return the text with the value at `path` set, adding any keys that are missing."""
    text = unshared(text, path[:-1])
    # A scalar that replaces a scalar keeps its anchor, and so its aliases follow it.
    old = locate(read_yaml(text, ""), path)[1]
    if old and (not isinstance(old, Scalar) or isinstance(value, dict | list)):
        text = without_aliases_into(text, path)
    root = read_yaml(text, "")
    owner, node = locate(root, path[:-1])[1], locate(root, path)[1]
    flow = isinstance(owner, Entries | Items) and owner.flow
    if node is not None:
        spans_lines = isinstance(value, dict | list) or _is_block(node) or fits_literal_block(value)
        if isinstance(owner, Entries) and not flow and spans_lines:
            return _with_entry_rewritten(text, _key(owner, path[-1]), node, value)
        start = node.start + len(_match_at(_ANCHOR, text, node.start))
        space = " " if node.start == node.end else ""
        end = len(text[: node.end].rstrip())
        return text[:start] + space + _inline(value, flow) + text[max(end, start) :]
    if not isinstance(owner, Entries):
        if path[:-1]:
            return with_value(text, path[:-1], {path[-1]: value})
        return _with_final_newline(text) + _block({path[-1]: value}, "")
    if flow:
        return _added_to_flow(text, owner, f"{to_yaml(path[-1])}: {_inline(value, True)}")
    at = _line_end(text, owner.end)
    indent = " " * column_at(text, owner.pairs[0][0].start)
    return _with_final_newline(text[:at]) + _block({path[-1]: value}, indent) + text[at:]


def with_item(text: str, path: KeyPath, index: int, value: Any) -> str:
    """Return the text with a value inserted into the list at `path`, before item `index`."""
    text = unshared(text, path)
    items = locate(read_yaml(text, ""), path)[1]
    assert isinstance(items, Items)
    following = items.items[index] if index < len(items.items) else None
    if items.flow and following:
        return f"{text[: following.start]}{_inline(value, True)}, {text[following.start :]}"
    if items.flow:
        return _added_to_flow(text, items, _inline(value, True))
    # A list with an anchor or a tag starts there, on a line above its first dash.
    has_heading = text[items.start] in "&!"
    first = _dash_line(text, items.items[0]) if has_heading else line_start(text, items.start)
    at = _line_end(text, items.items[index - 1].end) if index else first
    return (
        _with_final_newline(text[:at]) + _block([value], " " * indent_of(text[first:])) + text[at:]
    )


def without(text: str, path: KeyPath) -> str:
    """Return the text without the key or item at `path`, and without the comment above it."""
    text = without_aliases_into(unshared(text, path[:-1], path[-1]), path)
    root = read_yaml(text, "")
    owner, node = locate(root, path[:-1])[1], locate(root, path)[1]
    if node is None or not isinstance(owner, Entries | Items):
        return text
    start = node.start if isinstance(owner, Items) else _key(owner, path[-1]).start
    if owner.flow:
        before, after = text[:start], text[node.end :]
        if comma := re.match(r"\s*,\s*", after):
            return before + after[comma.end() :]
        return re.sub(r",\s*\Z", "", before) + after
    line = _dash_line(text, node) if isinstance(owner, Items) else line_start(text, start)
    after = text[_line_end(text, node.end) :]
    if isinstance(owner, Entries) and "-" in text[line:start]:
        # This key follows the dash of a list item, so the next key must move up to that dash.
        return text[:start] + (after.lstrip(" ") if len(owner.pairs) > 1 else "{}\n" + after)
    return _without_last_comments(text[:line], owner) + after


def _without_last_comments(before: str, owner: Entries | Items) -> str:
    """Return the text before a removed entry, less the comment lines at its end."""
    # A comment at the top of the file describes the whole file, so it stays.
    if all(line.lstrip()[:1] in "#" for line in before.split("\n")):
        return before
    # In a block scalar above, a line that starts with `#` is text.
    ends = (node.end for node in _values(owner) if node.end <= len(before))
    comments = _COMMENTS_ABOVE.search(before, max(ends, default=0))
    return before[: comments.start()] if comments else before


def _with_entry_rewritten(text: str, key: Scalar, old: Node, value: Any) -> str:
    """Return the text with a key's value replaced, keeping any comment on the key's line."""
    start = text.index(":", key.end) + 1
    header = _BLOCK_HEADER.match(text, start)
    comment = _match_at(
        _COMMENT, text, header.end() if header else start if _is_block(old) else old.end
    )
    first, _, rest = _after_key(value, " " * column_at(text, key.start)).partition("\n")
    return f"{text[:start]}{first}{comment}\n{rest}{text[_line_end(text, old.end) :]}"


def _key(owner: Entries, name: str | int) -> Scalar:
    entry = owner.entry(name)
    assert entry
    return entry[0]


def _values(owner: Entries | Items) -> list[Node]:
    return owner.items if isinstance(owner, Items) else [value for _, value in owner.pairs]


def _is_block(node: Node) -> bool:
    return isinstance(node, Entries | Items) and not (node.flow or node.anchored)


def _match_at(optional: re.Pattern[str], text: str, offset: int) -> str:
    """Return the text that the pattern matches at the offset, or an empty string."""
    found = optional.match(text, offset)
    return found[0] if found else ""


def _added_to_flow(text: str, owner: Entries | Items, addition: str) -> str:
    nodes = _values(owner)
    at = nodes[-1].end if nodes else owner.end - 1
    return f"{text[:at]}{', ' if nodes else ''}{addition}{text[at:]}"


def _inline(value: Any, flow: bool) -> str:
    written = to_block_scalar(value) if isinstance(value, str) and not flow else to_yaml(value)
    # Single quotes need no backslashes, which JSON and patterns would be full of.
    if isinstance(value, str) and "\\" in written and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    return written


def _block(value: dict[Any, Any] | list[Any], indent: str) -> str:
    if isinstance(value, list):
        items = (
            _block(item, indent + "  ").lstrip(" ")
            if item and isinstance(item, dict)
            else _inline(item, False) + "\n"
            for item in value
        )
        return "".join(f"{indent}- {item}" for item in items)
    return "".join(
        f"{indent}{to_yaml(key)}:{_after_key(item, indent)}" for key, item in value.items()
    )


def _after_key(value: Any, indent: str) -> str:
    """Return the text that follows `key:` for this value, including the final newline.

    Mappings, lists of mappings and multi-line text are written on lines of their own.
    """
    if fits_literal_block(value):
        lines = "".join(f"{line and indent + '  '}{line}\n" for line in value.splitlines())
        return (" |\n" if value.endswith("\n") else " |-\n") + lines
    if value and isinstance(value[0] if isinstance(value, list) else value, dict):
        return "\n" + _block(value, indent + "  ")
    return f" {_inline(value, False)}\n"


def _with_final_newline(text: str) -> str:
    """Return the text with a final newline, unless it is empty."""
    return text + "\n" if text and not text.endswith("\n") else text


def _line_end(text: str, offset: int) -> int:
    """Return the start of the line after the node that ends at `offset`."""
    return text.find("\n", len(text[:offset].rstrip())) + 1 or len(text)


def _dash_line(text: str, item: Node) -> int:
    """Return the start of the line with an item's dash, which may be above the item."""
    start = line_start(text, item.start)
    while start and not text[start : item.start].lstrip(" ").startswith("-"):
        start = line_start(text, start - 1)
    return start
