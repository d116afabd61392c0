"""Knobs as the weave sees them, and how to write a line by printing them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from generator.template.syntax import escape
from generator.yamlfile.outline import OutlineLine

Texts = Mapping[str, str]

# One token that is spelled in two ways, as 3.10 and 310, is still one knob.
_FILTERS: dict[str, Callable[[str], str]] = {
    "": str,
    ' | replace(".", "")': lambda text: text.replace(".", ""),
    ' | replace("_", "-")': lambda text: text.replace("_", "-"),
    ' | replace("-", "_")': lambda text: text.replace("-", "_"),
    " | upper": str.upper,
    " | lower": str.lower,
    " | capitalize": str.capitalize,
}
_INSIDE_WORD = re.compile(r"[^\W\d_]{2}|\d\d")
_MOST_STEPS = 20_000


class Use(NamedTuple):
    """A place where a knob prints or steers, with the text around it in its line."""

    block: OutlineLine
    before: str = ""
    after: str = ""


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
    uses: list[Use] = field(default_factory=list)
    # What it could be called, best first.
    names: list[str] = field(default_factory=list)

    @property
    def prints(self) -> bool:
        return all(isinstance(value, str) for value in self.values.values())

    def tokens(self) -> list[KnobSpelling]:
        spelled: dict[tuple[str, ...], KnobSpelling] = {}
        for source, change in _FILTERS.items():
            values = {variant: change(text) for variant, text in self.values.items()}
            if not source or all(values.values()):
                spelled.setdefault(tuple(values.values()), KnobSpelling(self, source, values))
        return list(spelled.values())


class KnobSpelling(NamedTuple):
    knob: KnobDraft
    filter: str
    values: dict[str, str]

    @property
    def source(self) -> str:
        return f"!{{{{ {self.knob.name}{self.filter} }}}}"


Parts = list[str | KnobSpelling]
# Whether a token's text, between what stands before and after it, is that token.
Meant = Callable[[KnobSpelling, str, str, str], bool]


def source_of(parts: Parts) -> str:
    return "".join(escape(part) if isinstance(part, str) else part.source for part in joined(parts))


def text_of(parts: Parts, variant: str) -> str:
    return "".join(part if isinstance(part, str) else part.values[variant] for part in parts)


def joined(parts: Iterable[str | KnobSpelling]) -> Parts:
    kept: Parts = []
    for part in parts:
        if isinstance(part, str) and kept and isinstance(kept[-1], str):
            kept[-1] += part
        elif part != "":
            kept.append(part)
    return kept


def stands_at(text: str, at: int, value: str) -> bool:
    """Whether `value` is there, and not as part of a longer word or number."""
    end = at + len(value)
    cuts_word = (_INSIDE_WORD.match(text, edge - 1) for edge in (at, end) if edge > 0)
    return at >= 0 and text.startswith(value, at) and not any(cuts_word)


def telling(texts: Texts, tokens: Iterable[KnobSpelling]) -> list[KnobSpelling]:
    """The tokens that occur in each text and tell at least two of them apart."""
    return [
        token
        for token in tokens
        if all(token.values.get(variant, "\n") in text for variant, text in texts.items())
        and len({token.values[variant] for variant in texts}) > 1
    ]


def express(texts: Texts, tokens: Sequence[KnobSpelling]) -> Parts | None:
    """One line that prints each variant's text, if the tokens are all that they differ in."""
    lines = list(texts.values())
    if len(set(lines)) == 1:
        return [lines[0]]
    options = [(token, [token.values[v] for v in texts]) for token in telling(texts, tokens)]
    options.sort(key=lambda option: (sum(map(len, option[1])), bool(option[0].filter)))
    start, goal = (0,) * len(lines), tuple(map(len, lines))
    came_from: dict[tuple[int, ...], tuple[tuple[int, ...], str | KnobSpelling]] = {}
    pending = [start] if options else []
    while pending and goal not in came_from and len(came_from) < _MOST_STEPS:
        place = pending.pop()
        moves: list[tuple[tuple[int, ...], str | KnobSpelling]] = [
            (tuple(at + len(value) for at, value in zip(place, values, strict=True)), token)
            for token, values in options
            if all(map(stands_at, lines, place, values))
        ]
        letters = {line[at : at + 1] for line, at in zip(lines, place, strict=True)}
        if len(letters) == 1:
            moves.append((tuple(at + 1 for at in place), letters.pop()))
        for target, part in moves:
            if part and target not in came_from:
                came_from[target] = (place, part)
                pending.append(target)
    if goal not in came_from:
        return None
    parts: Parts = []
    while goal != start:
        goal, part = came_from[goal]
        parts.append(part)
    return joined(reversed(parts))


def generalised(
    parts: Parts,
    variants: Iterable[str],
    tokens: Iterable[KnobSpelling],
    is_meant: Meant = lambda *_: True,
) -> Parts:
    """Prints a token where these variants have its text, so that the line suits others too."""
    names = list(variants)
    usable: dict[str, KnobSpelling] = {}
    for token in tokens:
        value, *others = {token.values.get(name, "") for name in names}
        if value.strip() and not others:
            usable.setdefault(value, token)
    for value in sorted(usable, key=len, reverse=True):
        parts = [new for part in parts for new in _printing(part, value, usable[value], is_meant)]
    return joined(parts)


def is_surely_meant(token: KnobSpelling, before: str, value: str, after: str) -> bool:
    """`-rocm720` is the knob wherever it stands, but not the `-arm` of `gcc-arm-none-eabi`."""
    if len(value) > 5 and re.search(r"[A-Za-z].*\d", value):
        return True
    previous = re.findall("[a-z]+", before.lower())[-1:]
    is_announced = bool(previous) and previous[0] in token.knob.name.split("_")
    ends_name = token.knob.names_variant and not re.match(r"[-_]?[^\W_]|\.\d", after)
    is_option = (before + value).split(" ")[-1].startswith("--")
    return is_announced or (ends_name and not is_option and any(map(str.isalpha, value)))


def _printing(part: str | KnobSpelling, value: str, token: KnobSpelling, is_meant: Meant) -> Parts:
    if not isinstance(part, str):
        return [part]
    parts: Parts = []
    at = 0
    for found in re.finditer(re.escape(value), part):
        before, after = part[: found.start()], part[found.end() :]
        if stands_at(part, found.start(), value) and is_meant(token, before, value, after):
            parts += [part[at : found.start()], token]
            at = found.end()
    return [*parts, part[at:]]
