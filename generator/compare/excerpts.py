"""Two versions of a long line, cut down to where they differ."""

from __future__ import annotations

import re

from generator.base.alignment import shared_ends
from generator.compare.words import COMMIT_PIN, differing_spans

_WORD = re.compile(r"[^\W_]+|.", re.DOTALL)
_LONGEST_WHOLE = 90
_CONTEXT = 24
# Leaving out less than this saves the reader nothing.
_SHORTEST_CUT = 12
_SHORT_PIN = 7


def short_pins(old: str, new: str) -> tuple[str, str]:
    """Commit ids as git shortens them, unless two would then look the same."""
    pins = set(COMMIT_PIN.findall(f"{old} {new}"))
    if len({pin[:_SHORT_PIN] for pin in pins}) < len(pins):
        return old, new
    old, new = (COMMIT_PIN.sub(lambda pin: pin[0][:_SHORT_PIN], text) for text in (old, new))
    return old, new


def around_differences(old: str, new: str) -> tuple[str, str]:
    """Both without most of each long stretch that they share."""
    old, new = short_pins(old, new)
    if max(len(old), len(new)) <= _LONGEST_WHOLE:
        return old, new
    spans = differing_spans(old, new)
    cut_old, cut_new, at, new_at = "", "", 0, 0
    for start, end, new_start, new_end in [*spans, (len(old), len(old), len(new), len(new))]:
        shared, new_shared = old[at:start], new[new_at:new_start]
        if not spans or shared.strip() != new_shared.strip():
            # The spacing differs too, and must stay in sight.
            cut_old, cut_new = cut_old + shared, cut_new + new_shared
        else:
            is_first, is_last = not (at or new_at), (start, new_start) == (len(old), len(new))
            short = _elided(shared.strip(), not is_first, not is_last)
            cut_old += shared.replace(shared.strip(), short, 1)
            cut_new += new_shared.replace(shared.strip(), short, 1)
        cut_old, cut_new = cut_old + old[start:end], cut_new + new[new_start:new_end]
        at, new_at = end, new_end
    return cut_old, cut_new


def _elided(text: str, keeps_start: bool, keeps_end: bool) -> str:
    """Cut at spaces where there are any near, so that the context is whole words."""
    start, end = _CONTEXT * keeps_start, len(text) - _CONTEXT * keeps_end
    if keeps_start and (space := text.find(" ", start, start + _CONTEXT)) >= 0:
        start = space + 1
    if keeps_end and (space := text.rfind(" ", max(end - _CONTEXT, 0), max(end, 0))) >= 0:
        end = space
    return text if end - start < _SHORTEST_CUT else f"{text[:start]}…{text[end:]}"


def split_at_difference(old: str, new: str) -> tuple[str, str, str, str]:
    """The common start, the two differing middles, and the common end, cut between words."""
    before, after = _WORD.findall(old), _WORD.findall(new)
    start, end = shared_ends([before, after])
    parts = before[:start], before[start : len(before) - end], after[start : len(after) - end]
    first, gone, come = map("".join, parts)
    return first, gone, come, "".join(before[len(before) - end :])
