"""Lets values that vary together follow one knob, through a small table.

Where `compiler` is `gcc` in three variants and `clang` in three, and `cxx` is `g++` and `clang++`
in the same ones, each overlay states its compiler, and `data.compilers[compiler].cxx` has the rest.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from generator.family.model import Family
from generator.rewrite.infer.guesses import is_small_number
from generator.rewrite.infer.knob_draft import KnobDraft
from generator.workflow.model import dig

# One pair of variants agrees in many things by chance. Two groups that each agree are a pattern.
LEAST_REPEATED_ROWS = 2

_LOOKUP = re.compile(r"\bdata\.(\w+)\[(\w+)\]\.(\w+)")


def tabulate(knobs: Sequence[KnobDraft], variants: int, taken: Collection[str]) -> None:
    """Gives named knobs their `columns`, and each column its lookup as a name. `taken` are the
    names of the data files."""
    free = [k for k in knobs if k.prints and len(k.values) == variants]
    for leader in sorted(free, key=lambda knob: (not knob.names_variant, _length(knob))):
        followers = [knob for knob in free if knob is not leader and _follows(knob, leader)]
        if leader in free and _can_lead(leader, followers) and table_name(leader) not in taken:
            for knob in followers:
                column = knob.name.removeprefix(f"{leader.name}_")
                if column in leader.columns or any(column == each.name for each in followers):
                    column = knob.name
                leader.columns[column if column.isidentifier() else knob.name] = knob
            for column, knob in leader.columns.items():
                knob.name, knob.is_new = f"data.{table_name(leader)}[{leader.name}].{column}", False
            free = [knob for knob in free if knob is not leader and knob not in followers]


def table_name(leader: KnobDraft) -> str:
    """The plural of the knob's name."""
    name = leader.name
    if name.endswith("s"):
        return f"by_{name}"
    return re.sub(r"(?<=[^aeiou])y$", "ie", name) + ("es" if name.endswith(("x", "sh")) else "s")


def known_lookups(family: Family, templates: Iterable[str]) -> Iterator[KnobDraft]:
    """The lookups that the templates print, which inference then prints as it does a knob."""
    found = {match[0]: match for text in templates for match in _LOOKUP.finditer(text)}
    for source, match in found.items():
        table, knob, column = match.groups()
        keys = family.values_of(knob) if knob in family.knobs else {}
        if not all(isinstance(key, str | int) for key in keys.values()):
            continue
        cells = {variant: dig(family.data, table, key, column) for variant, key in keys.items()}
        if cells and all(type(cell) is int or isinstance(cell, str) for cell in cells.values()):
            texts = {variant: str(cell) for variant, cell in cells.items()}
            special = not is_small_number(texts.values())
            yield KnobDraft(texts, source, is_new=False, is_distinctive=special)


def _can_lead(knob: KnobDraft, followers: list[KnobDraft]) -> bool:
    """Its values are words, which can head a row, and they repeat."""
    times = Counter(knob.values.values())
    # What the files are named by plainly leads. A setting needs more evidence that it does.
    is_evident = len(followers) > 1 and len(knob.values) - len(times) > LEAST_REPEATED_ROWS
    if not followers or not (knob.names_variant or is_evident):
        return False
    repeated = sum(count > 1 for count in times.values())
    return repeated >= LEAST_REPEATED_ROWS and all(re.fullmatch(r"\w[\w.+-]*", t) for t in times)


def _follows(knob: KnobDraft, leader: KnobDraft) -> bool:
    pairs = {(key, knob.values[variant]) for variant, key in leader.values.items()}
    is_block = any("\n" in text for text in knob.values.values())
    is_only_printed = not (knob.names_variant or knob.needs_choices or is_block)
    return is_only_printed and len(pairs) == len(set(leader.values.values()))


def _length(knob: KnobDraft) -> int:
    return sum(map(len, knob.values.values()))
