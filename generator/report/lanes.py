"""Lanes as a table per workflow."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from generator.errors import listing
from generator.report.document import Block, Code, Heading, Paragraph, Spans, Table
from generator.simulate.lanes import Lane


def lane_blocks(lanes: list[Lane]) -> Iterator[Block]:
    if not lanes:
        yield Paragraph(["No lane matches."])
    for path, group in groupby(lanes, key=lambda lane: lane.workflow):
        yield Heading([Code(path)])
        rows: list[Spans] = [
            [Code(lane.job), _shards(lane), listing(lane.runners, 3), Code(listing(lane.checks, 2))]
            for lane in group
        ]
        yield Table(["Job", "Shards", "Runners", "Checks"], rows)


def _shards(lane: Lane) -> str:
    by_config = ", ".join(f"{config} {count}" for config, count in lane.shards_by_config.items())
    return by_config or str(lane.shards or "?")
