"""Whether one workflow with a matrix could stand for a group, and which values it would hold."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from generator.base.alignment import shared_ends
from generator.twins.fields import Fields
from generator.yamlfile.reader import KeyPath

# A matrix with more values than this is harder to read than the copies.
_MOST_MATRIX_VALUES = 5
# GitHub's limit on the jobs of one matrix.
_MOST_MATRIX_JOBS = 256
# GitHub gives these keys of a job or step no `matrix` context.
_FIXED_KEYS = {"permissions", "needs", "shell", "id"}
# A word with any version or `++` that ends it, or one other character.
_WORD = re.compile(r"[^\W_]+(?:\.[0-9]+)*\+*|.")


class MatrixValue(NamedTuple):
    # Where it first stands.
    subject: str
    # One for each copy.
    values: tuple[str, ...]


def matrix_values(fields: Fields, copies: int) -> list[MatrixValue] | None:
    """None if the copies differ in more than a few values, or in what a matrix cannot vary."""
    found: dict[tuple[str, ...], str] = {}
    for keys, held in fields.items():
        if keys[-1:] in (("name",), ("run-name",)) and "with" not in keys:
            continue
        # Its callers name the file, so a reusable workflow cannot be merged with another.
        if len(held) < copies or keys == ("on", "workflow_call"):
            return None
        texts = [field.value or () for field in held.values()]
        if len(set(texts)) == 1 or keys == ("concurrency", "group"):
            continue
        if keys[-1] == "uses":
            # Two versions of one action are drift, and two actions are a difference.
            if len({"".join(text).partition("@")[0] for text in texts}) > 1:
                return None
        elif _can_vary(keys) and len(set(map(len, texts))) == 1:
            for values in chain.from_iterable(map(_differing_words, zip(*texts, strict=True))):
                found.setdefault(values, next(iter(held.values())).subject)
        else:
            return None
    if len(found) > _MOST_MATRIX_VALUES or (found and copies > _MOST_MATRIX_JOBS):
        return None
    return [MatrixValue(subject, values) for values, subject in found.items()]


def _can_vary(keys: KeyPath) -> bool:
    is_job_condition = keys[2:] == ("if",)
    return keys[0] in ("jobs", "env") and not is_job_condition and _FIXED_KEYS.isdisjoint(keys)


def _differing_words(lines: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Word by word, so that a value that stands in several places counts once."""
    words = [_WORD.findall(line) for line in lines]
    if len(set(map(len, words))) == 1:
        yield from (column for column in zip(*words, strict=True) if len(set(column)) > 1)
    else:
        start, end = shared_ends(words)
        yield tuple("".join(each[start : len(each) - end]).strip() for each in words)
