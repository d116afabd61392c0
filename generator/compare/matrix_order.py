"""The one place where the order of keys counts: a matrix lists its values in a check's name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from generator.compare.pairing import paired_items
from generator.workflow import matrix
from generator.workflow.expressions import expressions_in
from generator.workflow.model import as_list, dig
from generator.yamlfile.reader import KeyPath
from generator.yamlfile.scalars import to_text

# As in `join(matrix.*)` and `toJSON(matrix)`.
_WHOLE_MATRIX = re.compile(r"\bmatrix(?:\.\*|\s*\))")

# The old and the new path below the matrix, and the old and the new order of the keys there.
Reordering = tuple[KeyPath, KeyPath, list[str], list[str]]


def reorderings(old_job: Any, new_job: Any) -> Iterator[Reordering]:
    """The mappings whose new order gives a check another name."""
    old, new = (dig(job, "strategy", "matrix") for job in (old_job, new_job))
    if not isinstance(new, dict) or repr(old) == repr(new) or not _lists_values(new_job):
        return
    for old_path, path, before, after in _reordered(old, new, (), ()):
        if _names(_in_order(new, path, before)) != _names(new):
            yield old_path, path, before, after


def _lists_values(job: dict[str, Any]) -> bool:
    """GitHub adds no values to a name that has an expression."""
    name = to_text(job.get("name"))
    is_fixed = all(tree.kind == "literal" for tree in expressions_in(name))
    return is_fixed or bool(_WHOLE_MATRIX.search(name))


def _reordered(old: Any, new: Any, old_path: KeyPath, path: KeyPath) -> Iterator[Reordering]:
    if isinstance(old, dict) and isinstance(new, dict):
        shared = [key for key in new if key in old]
        after = [key for key in shared if path or key not in ("include", "exclude")]
        if (before := [key for key in old if key in after]) != after:
            yield old_path, path, before, after
        for key in shared:
            yield from _reordered(old[key], new[key], (*old_path, key), (*path, key))
    elif isinstance(old, list) and isinstance(new, list):
        for at, new_at in paired_items(old, new, lambda _old, _new: False):
            yield from _reordered(old[at], new[new_at], (*old_path, at), (*path, new_at))


def _in_order(value: Any, path: KeyPath, keys: list[str]) -> Any:
    if not path:
        return dict.fromkeys(keys) | value
    changed = value.copy()
    changed[path[0]] = _in_order(value[path[0]], path[1:], keys)
    return changed


def _names(table: dict[str, Any]) -> Any:
    """An axis that an expression fills counts as one value."""
    table = {axis: as_list(values) for axis, values in table.items()}
    if matrix.problem(table) or "${{" in repr(table.get("exclude")):
        # Its rows cannot be listed, so any order may count.
        return repr(table)
    return sorted(repr(list(matrix.leaves(row.shown))) for row in matrix.expand(table))
