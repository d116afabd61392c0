"""A name that wfgen's tables lack: a slip of its author, or one that GitHub has added since."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from generator.yamlfile.reader import KeyPath

# `timeout` and `bool` are cut short; a shorter start, such as `run` of `run-name`, is chance.
_SHORTEST_START = 4
# A long name may be two slips off. Short ones lie that near each other, as `pages` and `tags` do.
_LONG_NAME = 8
_AS_GITHUB_WRITES = re.compile(r"[a-z][a-z0-9_-]*")


class UnknownName(NamedTuple):
    path: KeyPath
    # "key", "event", "permission", "function" and so on.
    noun: str
    name: str
    # What its author may have meant, if anything suggests a slip.
    hint: str = ""
    # GitHub loads the file with any name at this place, so even a slip stops nothing.
    is_tolerated: bool = False

    @property
    def message(self) -> str:
        return f"wfgen does not know the {self.noun} '{self.name}'"

    @property
    def is_likely_typo(self) -> bool:
        """One for which GitHub would refuse the file."""
        return bool(self.hint) and not self.is_tolerated


def typo_hint(name: str, here: Iterable[str], elsewhere: Collection[str] = ()) -> str:
    """Empty for a name that could well be new, as `workflow_job` could beside `workflow_run`."""
    slips = sorted((_slips(name, known), known) for known in here)
    if slips and slips[0][0] <= (2 if len(name) >= _LONG_NAME else 1):
        return f"Did you mean '{slips[0][1]}'?"
    if name in elsewhere:
        return "It belongs in another place: move or remove it."
    if len(name) >= _SHORTEST_START:
        for _, known in slips:
            if _letters(known).startswith(_letters(name)):
                return f"Did you mean '{known}'?"
    return ""


def key_hint(key: str, value: object, here: Iterable[str], elsewhere: Collection[str]) -> str:
    """Also knows a job, or a variable such as `CC`, that is indented wrongly."""
    is_job = isinstance(value, dict) and ("runs-on" in value or "steps" in value)
    is_own = is_job or not _AS_GITHUB_WRITES.fullmatch(key)
    stray = "It looks like a name of your own: check its indentation." if is_own else ""
    return typo_hint(key, here, elsewhere) or stray


def _letters(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())


def _slips(one: str, other: str) -> int:
    """How many letters are added, dropped, changed or swapped. More than two count as three."""

    def count(a: str, b: str, most: int) -> int:
        while a and b and a[0] == b[0]:
            a, b = a[1:], b[1:]
        if a == b or not most:
            return 0
        rests = [(a[1:], b), (a, b[1:]), (a[1:], b[1:])]
        if a[:2] == b[1::-1]:
            rests.append((a[2:], b[2:]))
        return 1 + min(count(*rest, most - 1) for rest in rests)

    return count(_letters(one), _letters(other), 3)
