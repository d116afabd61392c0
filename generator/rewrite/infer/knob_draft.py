"""A knob while it is being inferred, and a line as a list of texts and printed knobs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from generator.template.spellings import SPELLINGS
from generator.template.syntax import escape
from generator.yamlfile.outline import OutlineLine

Texts = Mapping[str, str]


class Use(NamedTuple):
    """A place where a knob prints or steers, with the text around it in its line."""

    line: OutlineLine
    before: str = ""
    after: str = ""
    # How many variants have the line.
    variants: int = 0


@dataclass(eq=False)
class KnobDraft:
    # By variant. One that never reaches the knob has no value.
    values: dict[str, Any]
    # Empty until it is named.
    name: str = ""
    is_new: bool = True
    # Whether its values are too special to stand in one line of each variant by chance.
    is_distinctive: bool = False
    # Whether it is part of the files' names. Then even one variant's text of it is the knob.
    names_variant: bool = False
    # If set, it prints only in the values of this key: two equal numbers are seldom one fact.
    only_under: str = ""
    needs_choices: bool = False
    # Whether its values are lines of YAML.
    is_raw: bool = False
    uses: list[Use] = field(default_factory=list)
    # What it could be called, best first.
    names: list[str] = field(default_factory=list)
    # The values that follow it, in a table with a row for each of its own.
    columns: dict[str, KnobDraft] = field(default_factory=dict)

    @property
    def prints(self) -> bool:
        return all(isinstance(value, str) for value in self.values.values())

    def spellings(self) -> list[KnobSpelling]:
        """The different ways to print it, the plain one first."""
        spelled: dict[tuple[str, ...], KnobSpelling] = {}
        for way in SPELLINGS:
            values = {variant: way.apply(text) for variant, text in self.values.items()}
            if way.filter == "" or (way.filter and any(values.values())):
                spelled.setdefault(tuple(values.values()), KnobSpelling(self, way.filter, values))
        return list(spelled.values())

    def trimmed(self) -> list[KnobSpelling]:
        """The way to print a suffix such as `-cuda12` alone, as `cuda12`, if it is one."""
        mark, *others = {text[0] for text in self.values.values() if text} or {"x"}
        if others or mark not in " -_":
            return []
        values = {variant: text.strip(mark) for variant, text in self.values.items()}
        return [KnobSpelling(self, " | trim" if mark == " " else f' | trim("{mark}")', values)]


class KnobSpelling(NamedTuple):
    """A knob printed through a filter, or through none, and what that gives in each variant."""

    knob: KnobDraft
    filter: str
    values: dict[str, str]

    @property
    def source(self) -> str:
        return f"!{{{{ {self.knob.name}{self.filter} }}}}"


Parts = list[str | KnobSpelling]


def source_of(parts: Parts) -> str:
    return "".join(escape(part) if isinstance(part, str) else part.source for part in joined(parts))


def joined(parts: Iterable[str | KnobSpelling]) -> Parts:
    kept: Parts = []
    for part in parts:
        if isinstance(part, str) and kept and isinstance(kept[-1], str):
            kept[-1] += part
        elif part != "":
            kept.append(part)
    return kept
