"""How alike two workflows are: the one measure of `survey`, `port` and the notice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

# The share of lines from which two workflows are twins. Below it, what they share is boilerplate.
NEAR_COPY = 0.6
# From this share on they do the same job, so that any edit of one concerns the other.
CLOSE_COPY = 0.9

CodeLines = frozenset[tuple[str, int]]


def code_lines(lines: Iterable[str]) -> CodeLines:
    """What `overlap` compares. The repeats of a line are numbered, so that each counts."""
    counts = Counter(line for line in map(str.strip, lines) if line and line[0] != "#")
    return frozenset((line, n) for line, count in counts.items() for n in range(count))
