"""The knobs of many variants as one table, in whichever layout fits a screen."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any

from generator.base.alignment import shared_start
from generator.base.errors import listing
from generator.base.text import shortened
from generator.compare.show import shown
from generator.output.blocks import Code, Span, Table

# What is left of 100 columns below a heading.
_WIDTH = 98
# Below the narrowest, a shortened value says nothing.
_WIDEST_CELL, _NARROWEST_CELL = 40, 9
_YES, _NO = "yes", "no"

# Each knob's value in each variant.
Values = dict[str, dict[str, Any]]
Rows = list[list[str]]


def knob_table(values: Values) -> Table:
    """Knobs by variants, or turned if that shortens less. Else in halves, or else by value."""
    most_rows = 10 + 2 * len(values)
    widths = range(_WIDEST_CELL, _NARROWEST_CELL - 1, -1)
    tried = chain(
        (layout(values, n) for n in widths for layout in (_knobs_as_rows, _variants_as_rows)),
        (_in_halves(_knobs_as_rows(values, n)) for n in widths),
    )
    fitting = (rows for rows in tried if len(rows) <= most_rows and _width(rows) <= _WIDTH)
    header, *rows = next(fitting, None) or _grouped_by_value(values, most_rows)
    return Table(header, [[_span(cell) for cell in row] for row in rows])


def _span(cell: str) -> Span:
    return cell if cell in ("", _YES, _NO) else Code(cell)


def _width(rows: Rows) -> int:
    return sum(max(map(len, column)) + 2 for column in zip(*rows, strict=True)) - 2


def _variants(values: Values) -> list[str]:
    return list(next(iter(values.values())))


def _knobs_as_rows(values: Values, width: int) -> Rows:
    rows = [[knob, *_cells(each.values(), width)] for knob, each in values.items()]
    return [["Knob", *_variants(values)], *rows]


def _variants_as_rows(values: Values, width: int) -> Rows:
    """A switch's name is far wider than its yes or no, so all switches share one column."""
    switches = [k for k, each in values.items() if all(type(v) is bool for v in each.values())]
    variants = _variants(values)
    columns = [["Variant", *variants]]
    columns += [
        [k, *_cells(each.values(), width)] for k, each in values.items() if k not in switches
    ]
    if switches:
        on = (", ".join(k for k in switches if values[k][variant]) for variant in variants)
        columns.append(["Switches on", *on])
    return [list(row) for row in zip(*columns, strict=True)]


def _in_halves(rows: Rows) -> Rows:
    """The later variants go below the earlier ones."""
    half = len(rows[0]) // 2
    upper = [row[: half + 1] for row in rows]
    lower = [[row[0], *row[half + 1 :], ""][: half + 1] for row in rows]
    return [*upper, [""] * (half + 1), *lower]


def _grouped_by_value(values: Values, most_rows: int) -> Rows:
    """A row for a knob, or else for each value. If those are too many, values share rows."""
    groups = {knob: _having(each) for knob, each in values.items()}
    room = _WIDTH - max(map(len, ["Knob", *values])) - 2
    lines = {knob: [shortened(entry, room) for entry in each] for knob, each in groups.items()}
    lines |= {k: [", ".join(each)] for k, each in groups.items() if len(", ".join(each)) <= room}
    packed: set[str] = set()
    while sum(map(len, lines.values())) > most_rows:
        knob = max(lines, key=lambda name: (name not in packed, len(lines[name])))
        lines[knob] = _packed(groups[knob], room, len(lines[knob]) - (knob in packed))
        packed.add(knob)
    rows = [["" if n else k, line] for k, each in lines.items() for n, line in enumerate(each)]
    return [["Knob", "Value (variants)"], *rows]


def _having(by_variant: dict[str, Any]) -> list[str]:
    """Each value with its variants. One that most variants have comes last, without their names."""
    groups: dict[str, list[str]] = {}
    for variant, cell in zip(by_variant, _cells(by_variant.values(), 32), strict=True):
        groups.setdefault(cell, []).append(variant)
    usual = [cell for cell, names in groups.items() if 2 * len(names) > len(by_variant)]
    entries = [f"{c} ({listing(names, 4)})" for c, names in groups.items() if c not in usual]
    return entries + [f"{cell} (the other {len(groups[cell])})" for cell in usual]


def _packed(entries: list[str], room: int, most_lines: int) -> list[str]:
    lines: list[list[str]] = [[]]
    for index, entry in enumerate(entries):
        is_last = len(lines) == most_lines
        rest = f"and {len(entries) - index} more"
        reserved = [rest] if is_last and entries[index + 1 :] else []
        if lines[-1] and len(", ".join([*lines[-1], entry, *reserved])) > room:
            if is_last:
                lines[-1].append(rest)
                break
            lines.append([])
        lines[-1].append(entry)
    return [shortened(", ".join(line), room) for line in lines]


def _cells(values: Iterable[Any], width: int) -> list[str]:
    """One line of at most `width` for each value. Values that differ get cells that differ."""
    texts = [_text(value) for value in values]
    lines = {text: re.sub(r"\s*\n\s*", " ↵ ", text.strip()) for text in texts}
    short: dict[str, str] = {}
    seen: Counter[str] = Counter()
    # In sorted order, the line that starts most like another stands next to it.
    order = sorted(set(lines.values()))
    beside = {line: order[max(n - 1, 0) : n] + order[n + 1 : n + 2] for n, line in enumerate(order)}
    for text, line in lines.items():
        cell = _telling_part(line, beside[line], width)
        seen[cell] += 1
        number = f" #{seen[cell]}" if seen[cell] > 1 else ""
        short[text] = shortened(cell, width - len(number)) + number
    return [short[text] for text in texts]


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return _YES if value else _NO
    return value if isinstance(value, str) and "\n" in value.strip() else shown(value)


def _telling_part(line: str, others: list[str], width: int) -> str:
    """Its start, or if another starts alike, the word at which it parts from the closest one."""
    if len(line) <= width:
        return line
    shared = max((shared_start([line, other]) for other in others), default=0)
    if shared < width - 2:
        return shortened(line, width)
    word = len(re.split(r"[\W_]", line[:shared])[-1])
    start = min(shared - min(word, width // 2), len(line) - width + 1)
    return shortened(f"…{line[start:]}", width)
