"""Rewrites the rows of tables as if some switches had fixed values, for `converge`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from generator.base.text import column_at
from generator.family.model import Family, same_value
from generator.family.source_file import SourceFile
from generator.family.tables.model import Table, TableRow
from generator.rewrite.draft import Draft
from generator.rewrite.table_edits import all_rows, is_default, without_row
from generator.rewrite.value_edits import with_changes
from generator.yamlfile.reader import Entries, KeyPath, locate, read_yaml
from generator.yamlfile.splice import without


def settle_switches(draft: Draft, family: Family, values: Mapping[str, Any]) -> None:
    """Rewrite the tables as if the switches had these values, and remove each mention of them."""
    if values.keys().isdisjoint(family.tables.switches):
        return
    rows = _without_repeats(list(all_rows(family)))
    # An override may replace nested rows, so the deepest rows are edited first. Rows of the same
    # depth are edited from the top, so that an anchor is edited before its aliases.
    for depth in sorted({len(row.place.path) for _, row in rows}, reverse=True):
        level = [(table, row) for table, row in rows if len(row.place.path) == depth]
        files = {row.place.file.path for _, row in level}
        before = {path: SourceFile(path, draft.text(path)) for path in files}
        now = dict(before)
        for table, row in level:
            path = row.place.file.path
            text = _settled(now[path], before[path], table, row, values)
            if text != now[path].text:
                now[path] = SourceFile(path, text)
        for path, file in now.items():
            draft.write(path, file.text)
        for _, row in reversed(level):
            if any(c.knob in values and not c.holds(values) for c in row.requires):
                draft.change(row.place.file.path, without_row, row.place.path)
    for table in family.tables.declared:
        for condition in (each for each in table.conditions() if each.knob in values):
            draft.change(family.file.path, without, condition.place.path)


def _without_repeats(rows: list[tuple[Table, TableRow]]) -> list[tuple[Table, TableRow]]:
    """Drop the rows that only repeat another through an alias, so that each is edited once."""

    def is_written(row: TableRow) -> bool:
        file, path = row.place
        nodes = (locate(file.root, path[:depth])[1] for depth in range(len(path)))
        return all(node and not node.anchored for node in nodes)

    def cells(row: TableRow) -> str:
        return repr(row.place.file.at(row.place.path))

    written = {cells(row) for _, row in rows if is_written(row)}
    return [(table, row) for table, row in rows if is_written(row) or cells(row) not in written]


def _settled(
    now: SourceFile, before: SourceFile, table: Table, row: TableRow, values: Mapping[str, Any]
) -> str:
    """Return the file's text with the switch values applied to one row.

    In `now` the rows above are already edited, which may have changed what this row merges.
    """
    path, text = row.place.path, now.text
    written, current = before.at(path) or {}, now.at(path) or {}
    wanted = _settled_cells(written, table, row, values)
    for name, value in wanted.items():
        if same_value(current.get(name), value):
            continue
        sources = [c.place.path for c, o in row.overrides if c.knob in values and c.holds(values)]
        source = next((each for each in reversed(sources) if name in before.at(each)), None)
        copied = source and name not in current and _copied_from_override(text, source, name)
        text = copied or with_changes(text, (*path, name), value)
    for name in (name for name in current if name not in wanted):
        text = without(text, (*path, name))
    return text


def _settled_cells(
    written: Mapping[str, Any], table: Table, row: TableRow, values: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the cells that the row should have once the switches are fixed at these values."""
    cells = dict(written)
    off = {
        name
        for name, column in table.columns.items()
        if column.when and column.when.knob in values and not column.when.holds(values)
    }
    for condition in (each for each in row.requires if each.knob in values):
        del cells[str(condition.place.path[-1])]
    kept: list[str] = []
    for condition, _ in row.overrides:
        key = str(condition.place.path[-1])
        if condition.knob not in values:
            kept.append(key)
            cells[key] = _without_keys(cells[key], off)
            continue
        override = cells.pop(key)
        if condition.holds(values):
            # This override took precedence over the earlier ones, so they lose the cells that it
            # sets.
            cells.update(
                {earlier: _without_keys(cells[earlier], set(override)) for earlier in kept}
            )
            defaults = {n for n, value in override.items() if is_default(table.columns[n], value)}
            cells = _without_keys(cells | override, defaults)
    return _without_keys(cells, off | {key for key in kept if not cells[key]})


def _without_keys(cells: Mapping[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: value for name, value in cells.items() if name not in names}


def _copied_from_override(text: str, override: KeyPath, name: str) -> str | None:
    """Return the text with a cell of an override copied into its row, exactly as it was typed.

    Return None if the cell spans several lines or involves an anchor or alias.
    """
    root = read_yaml(text, "")
    row, cells = locate(root, override[:-1])[1], locate(root, override)[1]
    if not (isinstance(row, Entries) and isinstance(cells, Entries)):
        return None
    heading, cell = row.entry(override[-1]), cells.entry(name)
    if not (heading and cell) or row.anchored or cells.anchored:
        return None
    typed, at = text[cell[0].start : cell[1].end], heading[0].start
    if re.search(r"[\n&*]", typed):
        return None
    separator = ", " if row.flow else "\n" + " " * column_at(text, at)
    return text[:at] + typed + separator + text[at:]
