"""Reads from a copy the values that a knob may have there.

The variant is rendered with a marker for the value. That shows where the value is printed, through
whatever macros, filters and computed knobs. What the copy has in those places are the readings.
They are only guesses: `fit.py` renders with each.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from textwrap import dedent
from typing import Any

from generator.base.alignment import line_edits, text_likeness
from generator.base.errors import WfgenError
from generator.base.text import split_lines
from generator.family.output import Output
from generator.family.source_file import SourceFile, typed
from generator.rewrite.absorb.edits import parts_after_edit
from generator.rewrite.joining.trial import Target, Trial, Variable
from generator.template.source_map import Piece

# No filter respells these. The letter has no case, and spares the text the quotes of a number.
_NUMBER, _TEXT = 7654321, "7654321\u4e00"
_MARKER = re.compile(f"({_TEXT}?)")
# Each reading costs a rendering, and `run: !{{ command }}` fits many lines.
_MOST_READINGS = 12

# The texts of a line, each with whether it is certain. What another knob prints is not.
_Parts = tuple[tuple[str, bool], ...]


def readings(trial: Trial, variable: Variable) -> Iterator[Any]:
    old = trial.value_of(variable)
    probe = trial.with_value(variable, _NUMBER if type(old) is int else _TEXT)
    votes = Counter[str]()
    for marked, output, target in zip(probe.outputs, trial.outputs, trial.targets, strict=False):
        votes.update(_blocks(marked, target))
        votes.update(_in_line(_parts([Piece(marked.file_name)]), [target.file_name]))
        unexplained = list(Counter(target.lines) - Counter(split_lines(output.body)))
        if unexplained and _MARKER.search(marked.body):
            lines = (line for line in marked.body_pieces if _has_marker(line))
            for parts in dict.fromkeys(map(_parts, lines)):
                votes.update(_in_line(parts, unexplained))
    for text, _ in votes.most_common(_MOST_READINGS):
        yield from _values(text, old)
    if isinstance(old, list | dict):
        probe = trial.with_value(variable, [_TEXT] if isinstance(old, list) else {_TEXT: _TEXT})
        for marked, target in zip(probe.outputs, trial.targets, strict=False):
            yield from _items(marked, target, old)


def _has_marker(line: list[Piece]) -> bool:
    return any(_MARKER.search(piece.text) for piece in line)


def _parts(line: list[Piece]) -> _Parts:
    return tuple(
        (text, _has_marker([piece]) or not piece.site or piece.is_literal)
        for piece in line
        for text in _MARKER.split(piece.text.removesuffix("\n"))
        if text
    )


def _in_line(parts: _Parts, lines: list[str]) -> Iterator[str]:
    """What stands for the marker in the lines that fit the parts, and in the likeliest line."""
    texts = [text for text, _ in parts]
    at = next((index for index, text in enumerate(texts) if _MARKER.match(text)), None)
    if at is None:
        return
    # After the marker, the same is done from the line's end.
    backwards = tuple(
        (text[::-1], certain and not _MARKER.match(text)) for text, certain in parts[:at:-1]
    )
    for line in lines:
        if starts := _ends(parts[:at], line):
            ends = [len(line) - end for end in _ends(backwards, line[::-1])]
            yield from dict.fromkeys(line[a:b] for a in starts for b in ends if a <= b)
    likeliest = max(lines, key=lambda line: text_likeness(line, "".join(texts)))
    yield parts_after_edit(texts, likeliest, [not _MARKER.match(text) for text in texts])[at]


def _ends(parts: _Parts, line: str) -> list[int]:
    """Where the parts may end, if the line starts with them."""
    at, is_open = 0, False
    for text, certain in parts:
        if not (certain or line.startswith(text, at)):
            is_open = True
        elif is_open and text in line[at:]:
            at, is_open = line.index(text, at) + len(text), False
        elif line.startswith(text, at):
            at += len(text)
        else:
            return []
    # Two values side by side part where a word does, as in `3.10` and `-windows`.
    edges = [at + found.start() for found in re.finditer(r"[ _-]|$", line[at:])]
    return [at, *edges[:3]] if is_open else [at]


def _in_place_of_marker(marked: Output, target: Target) -> Iterator[tuple[str, str, list[str]]]:
    """The text before and after a marker, and the copy's lines from its place on."""
    lines = split_lines(marked.body)
    for start, end, new_start, new_end in line_edits(lines, target.lines):
        for line in filter(_MARKER.search, lines[start:end]):
            before, _, after = _MARKER.split(line, maxsplit=1)
            theirs = range(new_start, new_end)
            opening = before.rstrip("'\"")
            for at in [at for at in theirs if target.lines[at].startswith(opening)][:1]:
                yield before, after, target.lines[at:]
                yield before, after, target.lines[at:new_end]


def _blocks(marked: Output, target: Target) -> Iterator[str]:
    """A block ends where the copy is like the template again, or where its indentation does."""
    for before, after, (head, *rest) in _in_place_of_marker(marked, target):
        head, is_below_key = head[len(before) :], bool(before.strip())
        margin = " " * (len(before) - len(before.lstrip(" -")) + is_below_key)
        rest = list(takewhile(re.compile(f"{margin}|$").match, rest))
        if not after and (head[:1] in "|" or not is_below_key):
            lines = rest if is_below_key else [before + head, *rest]
            yield dedent("\n".join(lines)).rstrip("\n") + "\n"


def _items(marked: Output, target: Target, old: Any) -> Iterator[Any]:
    """Of a list or a mapping that a loop prints an item a line, or of a list in one line."""
    for before, after, lines in _in_place_of_marker(marked, target):
        # A filter may have put the marker in quotes, and not the copy's value, or the reverse.
        texts = re.split(f"['\"]?{_TEXT}['\"]?", before + _TEXT + after)
        pattern = re.compile("['\"]?(.*?)['\"]?".join(map(re.escape, texts)))
        rows = [found.groups() for found in takewhile(bool, map(pattern.fullmatch, lines)) if found]
        if isinstance(old, dict):
            yield {row[0]: row[-1] for row in rows}
        elif rows:
            yield from ([row[0] for row in rows], re.split(r",? |,", rows[0][0]))


def _values(text: str, old: Any) -> Iterator[Any]:
    """The values that may print as the text. Those that look like the old one come first."""
    if isinstance(old, list | dict):
        with suppress(WfgenError):
            parsed = SourceFile("", text).data
            yield from [parsed] if isinstance(parsed, list | dict) else []
    elif "\n" in text:
        yield from (text, text[:-1])
    elif type(old) is int and type(typed(text)) is int:
        yield typed(text)
    else:
        old = str(old)
        if "." in old and text.isdigit() and old.index(".") < len(text):
            yield f"{text[: old.index('.')]}.{text[old.index('.') :]}"
        if old.islower():
            yield text.lower()
        for ours, theirs in ("-_", "_-", ".-", "._"):
            if ours in old and theirs not in old:
                yield text.replace(theirs, ours)
        yield text
        if text[:1] in "\"'" and text[1:].endswith(text[:1]):
            yield text[1:-1]
