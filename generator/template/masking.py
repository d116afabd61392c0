"""Finds knob text that cuts or adds YAML where it is printed.

The characters that YAML could act on are swapped for private-use stand-ins, which survive filters
and concatenation. If the rendered text means something else once they are swapped back, YAML did
act on one of them. The `yaml` filter unmasks first, because it quotes for itself.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from generator.base.errors import WfgenError
from generator.template.data import DataList, DataMapping
from generator.yamlfile.reader import Entries, Items, Node, Scalar, read_yaml

_OFFSET = 0xF0000
_ACTIVE = re.compile(
    r"""(?<!\S)\# | :(?!\S) | [\n\r\x85\u2028\u2029,\[\]{}"'] | \\$ | ^[*&!|>] | ^[-?](?!\S)""",
    re.VERBOSE,
)
_QUOTED = re.compile(r"""(["'])([^"']*)\1""")
_STAND_IN = re.compile(f"[{chr(_OFFSET)}-{chr(_OFFSET + 0x2029)}]")


def mask(value: Any) -> Any:
    return _map_texts(value, _mask_text)


def unmask(value: Any) -> Any:
    return _map_texts(value, _unmask_text)


def breaks_yaml(masked_output: str) -> bool:
    try:
        intended = _meaning(read_yaml(masked_output, ""))
    except WfgenError:
        # Either the template is broken without the knob's help, or the knob completes it.
        intended = None
    try:
        return bool(_meaning(read_yaml(_unmask_text(masked_output), "")) != intended)
    except WfgenError:
        return intended is not None


def _mask_text(text: str) -> str:
    # A value may bring its own pair of quotes.
    if quoted := _QUOTED.fullmatch(text):
        return quoted[1] + _mask_text(quoted[2]) + quoted[1]
    return _ACTIVE.sub(lambda found: chr(_OFFSET + ord(found[0])), text)


def _unmask_text(text: str) -> str:
    if text.isascii():
        return text
    return _STAND_IN.sub(lambda found: chr(ord(found[0]) - _OFFSET), text)


def _map_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return DataList(_map_texts(item, change) for item in value)
    if isinstance(value, dict):
        return DataMapping({_map_texts(k, change): _map_texts(v, change) for k, v in value.items()})
    return value


def _meaning(node: Node | None) -> Any:
    if isinstance(node, Scalar):
        return _unmask_text(node.text)
    if isinstance(node, Items):
        return [_meaning(item) for item in node.items]
    return [(_meaning(k), _meaning(v)) for k, v in node.pairs] if isinstance(node, Entries) else []
