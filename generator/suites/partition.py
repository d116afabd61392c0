"""Partitions a suite's tests into shards, as SGLang's run_suite.py does."""

from __future__ import annotations

import heapq
import math
from collections.abc import Sequence

from generator.suites.registrations import Registration


def partition(tests: Sequence[Registration], count: int) -> list[list[Registration]]:
    """Longest first, each to the shard with the least so far."""
    shards: list[list[Registration]] = [[] for _ in range(count)]
    loads = [(0.0, index) for index in range(count)]
    for test in sorted(tests, key=lambda each: (-each.seconds, each.file)):
        load, index = loads[0]
        shards[index].append(test)
        heapq.heapreplace(loads, (load + test.seconds, index))
    return shards


def seconds_of(tests: Sequence[Registration]) -> float:
    return round(sum(test.seconds for test in tests), 3)


def fewest_shards(tests: Sequence[Registration], minutes: float) -> int | None:
    """The smallest count at which every shard fits. None if one test alone does not."""
    limit = minutes * 60
    if any(test.seconds > limit for test in tests):
        return None
    counts = range(max(math.ceil(seconds_of(tests) / limit), 1), len(tests) + 2)
    return next(count for count in counts if max(map(seconds_of, partition(tests, count))) <= limit)
