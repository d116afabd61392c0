"""The cron dialect of `on.schedule`."""

from __future__ import annotations

import re

_MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"
_WEEKDAYS = "SUN MON TUE WED THU FRI SAT"
# Whether GitHub takes weekday 7 is unconfirmed, so it is let through.
_FIELDS = [
    ("minute", 0, 59, ""),
    ("hour", 0, 23, ""),
    ("day", 1, 31, ""),
    ("month", 1, 12, _MONTHS),
    ("weekday", 0, 7, _WEEKDAYS),
]
_TERM = re.compile(r"(?:\*|(\w{1,4})(?:-(\w{1,4}))?)(?:/0*[1-9][0-9]*)?", re.ASCII)


def cron_problem(cron: str) -> str | None:
    fields = cron.upper().split()
    if len(fields) != len(_FIELDS):
        return f"it needs 5 fields and has {len(fields)}"
    for text, (name, least, most, words) in zip(fields, _FIELDS, strict=True):
        numbers = {word: least + index for index, word in enumerate(words.split())}
        for term in text.split(","):
            found = _TERM.fullmatch(term)
            bounds = [bound for bound in found.groups() if bound] if found else []
            values = [int(bound) if bound.isdigit() else numbers.get(bound, -1) for bound in bounds]
            if not found or [least, *values, most] != sorted([least, *values, most]):
                return f"'{term}' is not a {name}"
    return None
