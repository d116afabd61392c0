"""What a report is made of, before it is text for a terminal or Markdown.

Every string in here is plain text. The renderers escape all of it, ours and the user's alike.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

# Where a terminal wraps prose, not counting the indent below a heading.
PROSE_WIDTH = 100


class Code(NamedTuple):
    text: str


class Strong(NamedTuple):
    text: str


Span = str | Code | Strong
Spans = Sequence[Span]


class Heading(NamedTuple):
    spans: Spans
    level: int = 1


class Paragraph(NamedTuple):
    spans: Spans
    wrap: bool = True
    width: int = PROSE_WIDTH


class Bullets(NamedTuple):
    items: Sequence[Spans]
    width: int = PROSE_WIDTH


class DiffLine(NamedTuple):
    # "+", "-", "~" for a change, "!" for a warning, or " ".
    sign: str
    text: str
    depth: int = 0


class Diff(NamedTuple):
    lines: Sequence[DiffLine]


class Table(NamedTuple):
    header: Sequence[Span]
    rows: Sequence[Sequence[Span]]


class GraphNode(NamedTuple):
    label: str
    # A key of the Mermaid renderer's styles, or "".
    state: str = ""


class Graph(NamedTuple):
    """Drawn in Markdown only. Edges join indexes of `nodes`, and have a state too."""

    nodes: Sequence[GraphNode]
    edges: Sequence[tuple[int, int, str]]


class Fold(NamedTuple):
    """Detail that Markdown hides until it is clicked."""

    summary: str
    blocks: Sequence[Block]
    in_terminal: bool = True


Block = Heading | Paragraph | Bullets | Diff | Table | Graph | Fold


def codes(names: Sequence[str], most: int = 6) -> list[Span]:
    """A list of names for the middle of a sentence."""
    shown = names if len(names) <= most else names[: most - 1]
    spans: list[Span] = [span for name in shown for span in (", ", Code(name))]
    if len(shown) < len(names):
        spans.append(f" and {len(names) - len(shown)} more")
    return spans[1:]
