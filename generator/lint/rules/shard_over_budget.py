"""A shard whose tests are estimated to take longer than its timeout."""

from __future__ import annotations

from collections.abc import Iterator

from generator.lint.finding import Finding, Repository
from generator.suites.partition import fewest_shards, partition, seconds_of

NAME = "shard-over-budget"


def check(repository: Repository) -> Iterator[Finding]:
    for key, suite in repository.catalog.suites.items():
        for runner in suite.runners:
            if not (runner.shards and runner.minutes):
                continue
            loads = [seconds_of(shard) / 60 for shard in partition(suite.tests, runner.shards)]
            if max(loads) > runner.minutes:
                count = fewest_shards(suite.tests, runner.minutes)
                remedy = f"Use {count} shards" if count else "One test alone is too long. Split it"
                shard = f"shard {loads.index(max(loads))} of '{runner.job}'"
                message = f"{shard} takes {max(loads):.1f} minutes, and has {runner.minutes:g}"
                yield Finding(
                    runner.location,
                    runner.job,
                    message,
                    f"{remedy}, or raise the timeout.",
                    key.suite,
                )
