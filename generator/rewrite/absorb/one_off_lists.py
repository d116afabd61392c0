"""Writes the lists of variants that keep a block or a row to just some variants.

A name in such a list also means each variant that extends it, so a list cannot always say
"these variants and no others".
"""

from __future__ import annotations

from collections.abc import Set

from generator.family.model import TODO, Family
from generator.family.source_file import SourceFile
from generator.family.tables.model import VARIANTS, WHY, TableRow
from generator.rewrite.infer.one_offs import only_source
from generator.rewrite.knobs import lineages_of
from generator.rewrite.table_edits import all_rows
from generator.rewrite.value_edits import with_changes
from generator.yamlfile.splice import with_value, without


def names_for(family: Family, variants: Set[str], among: Set[str] | None = None) -> list[str]:
    """Return the fewest names that mean just these variants, or an empty list if none do.

    If `among` is given, it does not matter whether the names mean variants outside it.
    """
    names = [v.name for v in family.variants if v.name in variants and v.extends not in variants]
    meant = {each.name for each in family.variants if not set(names).isdisjoint(each.lineage)}
    return names if (meant if among is None else meant & among) == variants else []


def condition_for(family: Family, variants: Set[str], among: Set[str], why: str) -> str:
    """Return a Jinja condition that holds for these variants, and for no others in `among`."""
    return only_source(frozenset(variants), frozenset(among), lineages_of(family), why)


def with_row_variants(text: str, family: Family, row: TableRow, names: list[str], why: str) -> str:
    """Return the data file's text with the row kept to these variants, or to none in particular.

    Rows that take this row's cells with `<<` keep the variants and the reason that they had.
    """
    path, before = row.place.path, SourceFile("", text)
    for key, value in ((VARIANTS, names), (WHY, why or TODO)):
        text = with_changes(text, (*path, key), value) if names else without(text, (*path, key))
    wanted = {
        other.place.path: before.at(other.place.path) or {}
        for _, other in all_rows(family)
        if other.place.file.path == row.place.file.path
    }
    wanted[path] = {VARIANTS: names, WHY: why or TODO} if names else {}
    after = SourceFile("", text)
    for place, cells in wanted.items():
        for key in (VARIANTS, WHY):
            # `variants: null` clears a merged reason too.
            is_needed = key == VARIANTS or cells.get(VARIANTS)
            if is_needed and (after.at(place) or {}).get(key) != cells.get(key):
                text = with_value(text, (*place, key), cells.get(key))
                after = SourceFile("", text)
    return text
