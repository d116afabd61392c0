"""The groups of near-copies among a repository's workflows.

The most alike pairs are joined first, and two groups only if they are alike as wholes, so that no
chain of small steps leads from a file to an unlike one. Each file is compared with a bounded
number of others, which keeps the work linear even where all are alike.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from statistics import fmean

from generator.base.alignment import overlap
from generator.family.settings import TwinSettings, is_named
from generator.twins.copies import Copy
from generator.twins.similarity import NEAR_COPY

# Two files of a group may be a little less alike than twins, if the group as a whole is not.
_LEAST_IN_GROUP = 0.5
# Each line proposes the next few files that have it, and the most proposed are compared.
_PROPOSED, _COMPARED = 8, 24
# So many files stand for a larger group.
_SAMPLE = 12
# Above any share of lines, for files that the settings call twins.
_DECLARED = 2.0


@dataclass(eq=False)
class Group:
    copies: list[Copy]

    @cached_property
    def _holders(self) -> Counter[tuple[str, int]]:
        return Counter(line for copy in self.copies for line in copy.lines)

    @property
    def repeated_lines(self) -> int:
        """Those that would go if each were written once."""
        return self._holders.total() - len(self._holders)

    @cached_property
    def similarity(self) -> float:
        return fmean(overlap(a.lines, b.lines) for a, b in combinations(_sample(self.copies), 2))

    @cached_property
    def typical(self) -> Copy:
        """The copy that has most in common with the others."""

        def shared(copy: Copy) -> int:
            return sum(2 * self._holders[line] - len(self.copies) for line in copy.lines)

        return max(self.copies, key=shared)


@dataclass(eq=False)
class _Cluster:
    copies: list[Copy]
    # The entries of `unrelated` that name one of them.
    unrelated: set[int]


def find_groups(copies: list[Copy], settings: TwinSettings) -> list[Group]:
    """Those that repeat the most lines first."""
    cluster_of = {
        copy: _Cluster(
            [copy], {n for n, globs in enumerate(settings.unrelated) if is_named(copy.path, globs)}
        )
        for copy in copies
    }
    refused = set()
    pairs = [*_declared_pairs(copies, settings), *_alike_pairs(copies)]
    for score, one, other in sorted(pairs, key=lambda pair: -pair[0]):
        small, large = sorted((cluster_of[one], cluster_of[other]), key=lambda c: len(c.copies))
        if small is large or small.unrelated & large.unrelated or (small, large) in refused:
            continue
        if score == _DECLARED or _are_alike(small.copies, large.copies):
            large.copies += small.copies
            large.unrelated |= small.unrelated
            cluster_of.update(dict.fromkeys(small.copies, large))
        else:
            refused.add((small, large))
    groups = [
        Group(sorted(cluster.copies, key=lambda copy: copy.path))
        for cluster in dict.fromkeys(cluster_of.values())
        if cluster.copies[1:]
    ]
    return sorted(groups, key=lambda group: -group.repeated_lines)


def _declared_pairs(
    copies: list[Copy], settings: TwinSettings
) -> Iterator[tuple[float, Copy, Copy]]:
    for globs in settings.twins:
        named = [copy for copy in copies if is_named(copy.path, globs)]
        for after, copy in enumerate(named, 1):
            yield from ((_DECLARED, copy, other) for other in named[after : after + _COMPARED])


def _alike_pairs(copies: list[Copy]) -> Iterator[tuple[float, Copy, Copy]]:
    holders: dict[tuple[str, int], list[int]] = defaultdict(list)
    for index, copy in enumerate(copies):
        votes = Counter(other for line in copy.lines for other in holders[line][-_PROPOSED:])
        for other in sorted(votes, key=lambda other: (-votes[other], other))[:_COMPARED]:
            if (score := overlap(copy.lines, copies[other].lines)) >= NEAR_COPY:
                yield score, copies[other], copy
        for line in copy.lines:
            holders[line].append(index)


def _are_alike(ours: list[Copy], theirs: list[Copy]) -> bool:
    scores = [overlap(a.lines, b.lines) for a, b in product(_sample(ours), _sample(theirs))]
    return min(scores) >= _LEAST_IN_GROUP and fmean(scores) >= NEAR_COPY


def _sample(copies: list[Copy]) -> list[Copy]:
    """Evenly spread, from the first to the last."""
    if len(copies) <= _SAMPLE:
        return copies
    return [copies[n * (len(copies) - 1) // (_SAMPLE - 1)] for n in range(_SAMPLE)]
