"""A table as family.yml declares it, and its rows as the data files have them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from generator.base.errors import Location, WfgenError
from generator.family.source_file import SourceFile
from generator.yamlfile.reader import KeyPath

# Starts the key under which a row overrides its cells, as in `if nightly_drift:`.
OVERRIDE = "if "


class Place(NamedTuple):
    file: SourceFile
    path: KeyPath

    @property
    def location(self) -> Location:
        return self.file.location(self.path)

    def below(self, *keys: str | int) -> Place:
        return Place(self.file, (*self.path, *keys))

    def error(self, message: str, remedy: str) -> WfgenError:
        return self.file.error(self.path, message, remedy)


class Condition(NamedTuple):
    """`KNOB` or `not KNOB`."""

    knob: str
    wanted: bool
    place: Place

    def holds(self, knobs: Mapping[str, Any]) -> bool:
        return bool(knobs[self.knob]) == self.wanted


class Shape(NamedTuple):
    """What a cell or a knob may hold. Of a list or a mapping, the last three hold for each item."""

    type: str
    # The type of a list's items, or of a mapping's values.
    of: str = "text"
    keys: str | None = None
    choices: list[Any] | None = None
    pattern: str | None = None
    min: int | None = None


class Column(NamedTuple):
    name: str
    shape: Shape
    default: Any
    about: str
    required: bool
    # The values that each of these columns must have. None stands for any value that is set.
    only_with: dict[str, list[Any] | None]
    # Those of the table's `rows` that may set it. Empty for all.
    only_in: list[str]
    when: Condition | None
    # For a list of smaller rows.
    table: Table | None


class Derived(NamedTuple):
    name: str
    value: str
    # The data mapping that it has one value per key of.
    per: str | None
    if_empty: str | None
    location: Location


class Table(NamedTuple):
    name: str
    key: str | None
    columns: dict[str, Column]
    derived: list[Derived]
    # References such as `data.jobs.main`. Empty for smaller rows, which stand in a cell.
    rows: list[str]
    # Those of `rows` that may override cells under a switch. Empty for all.
    switches_in: list[str]
    place: Place

    def conditions(self) -> Iterator[Condition]:
        for column in self.columns.values():
            yield from [column.when] if column.when else []
            yield from column.table.conditions() if column.table else []


class Row(NamedTuple):
    place: Place
    # As written. That of a column of smaller rows is a list of `Row`.
    cells: dict[str, Any]
    # From its columns of the type `switch`. It is dropped where one does not hold.
    requires: list[Condition]
    overrides: list[tuple[Condition, Row]]

    def conditions(self) -> Iterator[Condition]:
        yield from self.requires
        for condition, override in self.overrides:
            yield from (condition, *override.conditions())
        for cell in (cell for cell in self.cells.values() if isinstance(cell, list)):
            for inner in (item for item in cell if isinstance(item, Row)):
                yield from inner.conditions()


class RowSet(NamedTuple):
    """The rows that one reference names."""

    table: Table
    reference: str
    rows: list[Row]
    # Whether they are written as a mapping from each row's key, and not as a list.
    is_keyed: bool


def conditions_of(row_sets: list[RowSet]) -> list[Condition]:
    """Every place at which the tables ask a switch."""
    declared = (each for row_set in row_sets for each in row_set.table.conditions())
    written = (each for row_set in row_sets for row in row_set.rows for each in row.conditions())
    return list(dict.fromkeys([*declared, *written]))
