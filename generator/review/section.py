"""What one section adds to the review report."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from generator.output.blocks import Block


class Section(NamedTuple):
    title: str
    # With no blocks, the section is left out.
    blocks: Sequence[Block]
    # Its keys in the JSON report.
    data: dict[str, Any]
    # What it adds to the verdict's line.
    headline: str = ""
    # Whether its headline comes before those of the sections above it.
    leads: bool = False
