"""The sections of the review report. Each module here is one, and is found by being here.

A module has a `POSITION`, lowest first, and a function `section(review) -> Section`.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NamedTuple

from generator.output.blocks import Block
from generator.review.sides import Review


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


def sections(review: Review) -> list[Section]:
    modules = [
        import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    ]
    return [module.section(review) for module in sorted(modules, key=lambda each: each.POSITION)]
