"""Guesses the changes of a table that may make an edit: a cell, a default or a removed row.

`by_cell.py` tries the guesses one at a time, and `by_row/` tries one for every job at once.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from generator.base.errors import WfgenError
from generator.family.model import Family, same_value
from generator.family.output import Output
from generator.family.project import Project
from generator.family.tables.model import OVERRIDE, Column, SourcePlace, Table, TableRow
from generator.rewrite.absorb.cell_guesses import (
    Hunk,
    cell_guesses,
    key_of,
    replacements,
)
from generator.rewrite.absorb.edits import OutputEdit
from generator.rewrite.table_edits import all_rows, is_default, with_nested_rows, without_row
from generator.rewrite.value_edits import with_changes
from generator.yamlfile.reader import KeyPath
from generator.yamlfile.splice import with_value, without

# Each trial renders a file. The likeliest guesses for an edit come first.
MOST_TRIALS = 40
# This is above any cell's rank, so that a default changes once and not in each row that prints it.
_RANK_OF_DEFAULT = 6
# A list that the new text names, as `pip install` does, comes before a step that is stored as text.
_RANK_OF_NAMED_LIST = 9


class Guess(NamedTuple):
    """A change of a table that may make an edit."""

    place: SourcePlace
    # Given a text and the path of `place` in it, this returns the changed text.
    edit: Callable[[str, KeyPath], str]
    # Given the file's text and a switch's name, this makes the change only where the switch is on.
    under_switch: Callable[[str, str], str] | None = None
    switch_name: str = ""
    # If true, the edited line prints this cell, so the table's refusal of the value is reported.
    is_certain: bool = False
    # The row that the change removes, if any, with its table.
    removed: tuple[Table, TableRow] | None = None
    # If true, the change is worth trying even if other cells then have to change with it.
    may_detour: bool = False
    # If the change is that of a column's default, this holds the new default as text.
    default: str = ""


def row_removals(family: Family, edit: OutputEdit, hunk: Hunk) -> Iterator[Guess]:
    """Yield the removal of each row whose key or text the hunk deletes."""
    if hunk.is_one_line or not hunk.old:
        return
    for table, row in all_rows(family):
        texts = [key_of(table, row)] if table.key else row.cells.values()
        names = [rf"(?<!\w){re.escape(t)}(?!\w)" for t in texts if isinstance(t, str)]
        # Another row's key may start with this one, so the key may remain elsewhere in the file.
        if any(re.search(name, hunk.old) and not re.search(name, hunk.new) for name in names):
            path = row.place.path
            switches = (n for n, column in table.columns.items() if column.shape.type == "switch")
            free = next((name for name in switches if not row.cells.get(name)), None)
            under = partial(_with_switch, (*path, free)) if free else None
            subject = f"without_{key_of(table, row) or table.name}"
            yield Guess(row.place, without_row, under, subject, removed=(table, row))


def _with_switch(path: Any, text: str, switch: str) -> str:
    return with_value(text, path, f"not {switch}")


def guesses_for(
    project: Project, output: Output, hunk: Hunk, rows: Sequence[tuple[Table, TableRow]]
) -> Iterator[tuple[int, Guess]]:
    """Yield the changes of cells and defaults that may make the hunk, each with its rank.

    A cell ranks higher if the template line names its column, and next if the cell is set.
    """
    variant, sources = output.variant, project.engine.sources
    pieces = output.body_pieces[hunk.line]
    sites = [piece.site for piece in pieces if piece.site and not piece.is_literal]
    tags = "".join(
        sources.get(s.file, "").split("\n")[s.line - 1] for s in sites if s.file in sources
    )
    for outer in rows:
        for table, row in with_nested_rows(*outer):
            active = [o for c, o in row.overrides if variant and c.holds(variant.values)]
            for name, column in table.columns.items():
                if column.table or column.shape.type == "switch":
                    continue
                holder = next((each for each in reversed(active) if name in each.cells), row)
                cell = _Cell(column, row, holder, f"{key_of(*outer)}_{name}", name == table.key)
                is_named = re.search(rf"\.{re.escape(name)}\b", tags) is not None
                is_printed = is_named and any(p.text == str(cell.value) for p in pieces)
                replaced = list(replacements(cell.value, hunk))
                if replaced and holder.cells.get(name) is None:
                    yield from _default_guesses(table, name, replaced)
                for value in cell_guesses(column, cell.value, hunk):
                    is_certain = is_printed and replaced == [value]
                    is_related = replaced or (column.shape.choices and str(value) in hunk.new)
                    rank = 2 * is_named + bool(is_related) + bool(holder.cells.get(name))
                    if isinstance(value, list) and name in hunk.new.split():
                        rank = _RANK_OF_NAMED_LIST
                    yield rank, cell.guess(value, is_certain)


def _default_guesses(table: Table, column: str, values: list[Any]) -> Iterator[tuple[int, Guess]]:
    """Yield each value as the column's new default."""
    place = table.place.below("columns", column, "default")
    for value in values:
        yield _RANK_OF_DEFAULT, Guess(place, partial(with_changes, new=value), default=repr(value))


class _Cell(NamedTuple):
    """One column of one row, as the edited variant sees it."""

    column: Column
    row: TableRow
    # This is the row itself, or the override that gives the edited variant its value.
    holder: TableRow
    switch_name: str
    is_key: bool

    @property
    def value(self) -> Any:
        return self._value_in(self.holder)

    def _value_in(self, row: TableRow) -> Any:
        written = row.cells.get(self.column.name)
        return self.column.default if written is None else written

    def guess(self, value: Any, is_certain: bool) -> Guess:
        def under(text: str, switch: str) -> str:
            if self.is_key:
                raise WfgenError(
                    f"the edit renames the row '{self.value}' to '{value}' in only some variants",
                    self.row.place.location,
                    "Rename it in all with --all-variants. Or copy the row under the new key, "
                    "give both rows `variants` and `why`, and run `wfgen absorb` again.",
                )
            path = (*self.row.place.path, OVERRIDE + switch, self.column.name)
            return with_changes(text, path, value)

        place = self.holder.place.below(self.column.name)
        guess = Guess(place, partial(self._set, value), under, self.switch_name, is_certain)
        return guess._replace(may_detour=is_certain or bool(self.column.shape.choices))

    def _set(self, value: Any, text: str, path: KeyPath) -> str:
        name, row, holder = self.column.name, self.row, self.holder
        if holder is row and is_default(self.column, value):
            text = without(text, path)
        else:
            text = with_changes(text, path, value)
        # Overrides are removed once they all have the row's own value.
        setting = [override for _, override in row.overrides if name in override.cells]
        values = [value if each is holder else self._value_in(each) for each in (row, *setting)]
        if not all(same_value(value, each) for each in values):
            return text
        for override in setting:
            gone = override.place.below(name) if len(override.cells) > 1 else override.place
            # The text may be only a part of the file, in which the row has another path.
            row_path = path[: len(row.place.path) - len(holder.place.path) - 1]
            text = without(text, (*row_path, *gone.path[len(row.place.path) :]))
        return text
