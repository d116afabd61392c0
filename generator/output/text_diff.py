"""Two texts as the lines that one lacks and the other has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from generator.base.alignment import line_edits
from generator.base.errors import counted
from generator.base.text import split_lines
from generator.output.blocks import Block, Diff, DiffLine, Heading, codes

# Enough to recognise a change by, and half a screen. `git diff` has the rest.
_MOST_LINES = 20


def edit_diff(old: list[str], new: list[str], most: int | None) -> Diff:
    return _cut([line for hunk in _hunks(old, new) for line in hunk], most)


def _hunks(old: list[str], new: list[str]) -> Iterator[tuple[DiffLine, ...]]:
    for start, end, new_start, new_end in line_edits(old, new):
        removed = (DiffLine("-", line) for line in old[start:end])
        yield (*removed, *(DiffLine("+", line) for line in new[new_start:new_end]))


def file_diffs(changes: Mapping[str, tuple[str, str]]) -> Iterator[Block]:
    """A short diff of each file's old and new text. Files that change alike share one.

    An edit that repeats stands once, so that it does not crowd out the others.
    """
    paths_by_diff: dict[tuple[DiffLine, ...], list[str]] = {}
    for path, (old, new) in changes.items():
        lines: list[DiffLine] = []
        for hunk, count in Counter(_hunks(split_lines(old), split_lines(new))).items():
            lines += [*hunk, DiffLine(" ", f"({count} times)")] if count > 1 else hunk
        if lines:
            paths_by_diff.setdefault(tuple(lines), []).append(path)
    for shared, paths in paths_by_diff.items():
        yield Heading(codes(paths), 2)
        yield _cut(shared, _MOST_LINES)


def _cut(lines: Sequence[DiffLine], most: int | None) -> Diff:
    if not most or len(lines) <= most:
        return Diff(list(lines))
    return Diff([*lines[:most], DiffLine(" ", f"… and {counted(len(lines) - most, 'more line')}")])
