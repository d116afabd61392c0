"""Decides whether two texts differ only by values that are printed in them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from generator.yamlfile.scalars import to_text

# Spellings that a filter such as `replace` commonly gives a value, and that are still that value.
_SPELLINGS: list[Callable[[str], str]] = [
    lambda text: text,
    lambda text: text.lstrip("-_"),
    lambda text: text.replace(".", ""),
    lambda text: text.replace(".", "_").replace("-", "_"),
    lambda text: text.replace(".", "-").replace("_", "-"),
]


class Spellings:
    """Pairs of an old and a new value. Case, quotes and spacing do not count."""

    def __init__(self, values: Iterable[tuple[Any, Any]] = ()) -> None:
        squashed = [(_squash(old), _squash(new)) for old, new in values]
        spelled = ((spell(old), spell(new)) for old, new in squashed for spell in _SPELLINGS)
        self.pairs = list(dict.fromkeys(spelled))

    def shows_in(self, old: Any, new: Any) -> bool:
        old, new = _squash(old), _squash(new)
        return any(before in old and after in new for before, after in self.pairs)

    def explains(self, old: Any, new: Any) -> bool:
        if not self.pairs or isinstance(old, dict | list) or isinstance(new, dict | list):
            return False
        old, new = _squash(old), _squash(new)
        pairs = [(before, after) for before, after in self.pairs if before in old and after in new]
        if any(after and new.replace(after, before) == old for before, after in pairs):
            return True
        pending, seen = [(0, 0)] if pairs else [], set()
        while pending:
            at, new_at = place = pending.pop()
            if place == (len(old), len(new)):
                return True
            if place not in seen:
                seen.add(place)
                if at < len(old) and new.startswith(old[at], new_at):
                    pending.append((at + 1, new_at + 1))
                pending += [
                    (at + len(before), new_at + len(after))
                    for before, after in pairs
                    if old.startswith(before, at) and new.startswith(after, new_at)
                ]
        return False


def _squash(value: Any) -> str:
    return "".join(to_text(value).lower().split()).replace('"', "").replace("'", "")
