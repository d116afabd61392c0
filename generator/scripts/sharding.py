"""Which shard of how many a test command is told to run."""

from __future__ import annotations

import re
from typing import NamedTuple

from generator.scripts.shell import Command

ZERO_BASED = ("--auto-partition-size", "--total-partitions")
ONE_BASED = "--splits"
_COUNTS = (
    *ZERO_BASED,
    ONE_BASED,
    "--num-shards",
    "--num_shards",
    "--total-shards",
    "--shard-count",
)
_NUMBERS = (
    "--auto-partition-id",
    "--partition-id",
    "--group",
    "--shard-id",
    "--shard-index",
    "--shard",
)


class Shard(NamedTuple):
    flag: str
    # None if the command does not say which.
    number: int | None
    of: int


def shard_of(command: Command) -> Shard | None:
    if not re.search("--[\\w-]*(shard|partition|split)", " ".join(command.words)):
        return None
    for flag in ("--shard", "--partition"):
        if found := re.fullmatch(r"(?:\w+:)?([0-9]{1,9})/([0-9]{1,4})", command.option(flag) or ""):
            return Shard(flag, int(found[1]), int(found[2]))
    counts = ((flag, command.number(flag)) for flag in _COUNTS)
    return next(
        (Shard(flag, command.number(*_NUMBERS), n) for flag, n in counts if n and n < 10_000), None
    )
