"""A document as JSON, for the way from a pull request's job to the job that comments.

What arrives is a stranger's data. It is sent as blocks and not as Markdown, so that the trusted
side does the escaping and no mention, link or markup can be smuggled into the bot's comment.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from generator.base.errors import Location, WfgenError
from generator.output import blocks as block_types
from generator.output.blocks import Block
from generator.output.mermaid import STATES

Reader = Callable[[Any], Any]


class Upload(NamedTuple):
    blocks: Sequence[Block]
    # Whether it is worth a new comment.
    has_news: bool
    # Which one the report is of, since a branch can have several. Only a claim.
    pull_request: int | None


def dumps(upload: Upload) -> str:
    return json.dumps({"version": 1, **upload._asdict(), "blocks": _plain(upload.blocks)})


def loads(data: bytes, file: str) -> Upload:
    try:
        saved = json.loads(data)
        blocks: list[Block] = _list_of(_block)(saved["blocks"])
        # The job that comments may run a later release than the job that saved.
        has_news = _flag(saved.get("has_news", True))
        pull_request = _only(lambda n: n is None or type(n) is int)(saved.get("pull_request"))
    except (ValueError, LookupError, TypeError, RecursionError):
        blocks = []
    if not blocks:
        remedy = "Make it with `wfgen report --save FILE`."
        raise WfgenError("this is not a saved report", Location(file), remedy)
    return Upload(blocks, has_news, pull_request)


def _plain(value: Any) -> Any:
    if not isinstance(value, tuple | list):
        return value
    if not (names := getattr(value, "_fields", ())):
        return [_plain(item) for item in value]
    # Only a terminal wraps, and the format has no place for the width.
    kept = [item for name, item in zip(names, value, strict=True) if name != "width"]
    return {type(value).__name__: _plain(kept)}


def _only(accepts: Callable[[Any], bool]) -> Reader:
    def read(value: Any) -> Any:
        if not accepts(value):
            raise ValueError(value)
        return value

    return read


def _list_of(read: Reader) -> Reader:
    return lambda value: [read(item) for item in _only(lambda v: isinstance(v, list))(value)]


def _fields(*readers: Reader) -> Reader:
    return lambda value: tuple(read(item) for read, item in zip(readers, value, strict=True))


def _record(*names: str) -> Reader:
    def read(value: Any) -> Any:
        (name,) = value
        _only(names.__contains__)(name)
        return getattr(block_types, name)(*_RECORDS[name](value[name]))

    return read


def _number(limit: int) -> Reader:
    return _only(lambda value: type(value) is int and 0 <= value < limit)


def _span(value: Any) -> Any:
    return value if isinstance(value, str) else _record("Code", "Strong")(value)


_text = _only(lambda value: isinstance(value, str))
_flag = _only(lambda value: isinstance(value, bool))
_state = _only(STATES.__contains__)
_spans = _list_of(_span)
_block = _record("Heading", "Paragraph", "Bullets", "Diff", "Table", "Graph", "Fold")
_RECORDS = {
    "Code": _fields(_text),
    "Strong": _fields(_text),
    "Heading": _fields(_spans, _number(5)),
    "Paragraph": _fields(_spans, _flag),
    "Bullets": _fields(_list_of(_spans)),
    "DiffLine": _fields(_only(["+", "-", "~", "!", " "].__contains__), _text, _number(5)),
    "Diff": _fields(_list_of(_record("DiffLine"))),
    "Table": _fields(_spans, _list_of(_spans)),
    "GraphNode": _fields(_text, _state),
    "Graph": _fields(
        _list_of(_record("GraphNode")), _list_of(_fields(_number(9999), _number(9999), _state))
    ),
    "Fold": _fields(_text, _list_of(_block), _flag),
}
