"""A graph of jobs as a block of a document."""

from __future__ import annotations

from generator.base.text import shortened
from generator.output.blocks import Graph, GraphNode
from generator.workflow.job_graph import Cluster, JobGraph

_MOST_NAMES = 5


def graph_block(graph: JobGraph, words: dict[str, str]) -> Graph:
    """`words` says what each state is called, since colour alone does not reach every reader."""
    return Graph([GraphNode(_label(c, words), c.state) for c in graph.clusters], graph.edges)


def _label(cluster: Cluster, words: dict[str, str]) -> str:
    names = [shortened(job, 60) for job in cluster.jobs]
    word = words[cluster.state]
    if len(names) == 1:
        return f"{word}:\n{names[0]}" if cluster.state else names[0]
    most = _MOST_NAMES if cluster.state else 2
    shown = names if len(names) <= most else [*names[: most - 1], "…"]
    return "\n".join([f"{len(names)} {word}:", *shown])
