"""Makes a graph of jobs small enough to read, without losing what is marked in it."""

from __future__ import annotations

from typing import NamedTuple

Edges = dict[tuple[str, str], str]
_MOST_NODES = 24


class Cluster(NamedTuple):
    """Jobs in the same state, with the same neighbours."""

    jobs: list[str]
    state: str


class JobGraph(NamedTuple):
    clusters: list[Cluster]
    edges: list[tuple[int, int, str]]


def simplified(states: dict[str, str], edges: Edges) -> JobGraph:
    """Jobs and edges each have a state, or "". An edge leads from a need to the job that has it."""
    edges = _without_shortcuts(states, edges)
    neighbours: dict[str, set[tuple[str, str, str]]] = {job: set() for job in states}
    for (need, job), state in edges.items():
        neighbours[job].add(("needs", need, state))
        neighbours[need].add(("feeds", job, state))
    clusters = _clustered(states, {job: frozenset(found) for job, found in neighbours.items()})
    if len(clusters) > _MOST_NODES:
        # Too irregular. Unmarked jobs that touch nothing marked become one node with no edges.
        marked = {job for job, state in states.items() if state}
        edges = {ends: state for ends, state in edges.items() if marked & set(ends)}
        near = {
            job: frozenset(n for n in found if {job, n[1]} & marked)
            for job, found in neighbours.items()
        }
        clusters = _clustered(states, near)
    index = {job: number for number, cluster in enumerate(clusters) for job in cluster.jobs}
    links = ((index[need], index[job], state) for (need, job), state in edges.items())
    return JobGraph(clusters, list(dict.fromkeys(links)))


def _clustered(
    states: dict[str, str], signatures: dict[str, frozenset[tuple[str, str, str]]]
) -> list[Cluster]:
    clusters: dict[object, Cluster] = {}
    for job, state in states.items():
        clusters.setdefault((state, signatures[job]), Cluster([], state)).jobs.append(job)
    return list(clusters.values())


def _without_shortcuts(states: dict[str, str], edges: Edges) -> Edges:
    """Drops an edge that a longer path implies, unless the edge itself is the news."""
    onward: dict[str, set[str]] = {job: set() for job in states}
    for (need, job), state in edges.items():
        if state != "removed":
            onward[need].add(job)
    far = {}
    for start, direct in onward.items():
        reached = set[str]().union(*(onward[job] for job in direct))
        pending = list(reached)
        while pending:
            fresh = onward[pending.pop()] - reached
            reached |= fresh
            pending += fresh
        far[start] = reached
    return {
        (need, job): state
        for (need, job), state in edges.items()
        if job not in far[need] or (state and state not in (states[need], states[job]))
    }
