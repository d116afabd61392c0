"""What tidying must leave as it is: all that `diff` compares, and what it passes over."""

from __future__ import annotations

import re
from collections.abc import Hashable

from generator.compare.normalise import frozen, normalised
from generator.workflow.model import Workflow, dig
from generator.yamlfile.reader import Entries, Items, Node, Scalar
from generator.yamlfile.scalars import plain_value


def meaning(workflow: Workflow) -> Hashable:
    """Equal only if `diff` finds nothing, each value has its type, and each check has its name."""
    checks = {
        job.id: (repr(job.data.get("name")), repr(dig(job.data, "strategy", "matrix")))
        for job in workflow.jobs.values()
    }
    forms = tuple(dig(workflow.events, "workflow_dispatch", "inputs") or ())
    return frozen(normalised(workflow)), frozenset(checks.items()), forms, types(workflow.root)


def comments(workflow: Workflow) -> set[str]:
    """Without their spacing and quotes, since a string with a `#` in it is taken for one too."""
    return {re.sub(r"""[\s"']""", "", text) for text in re.findall(r"\s#(.*)", f" {workflow.text}")}


def order_matters(path: tuple[str, ...]) -> bool:
    """A matrix names its checks in order, a form shows its inputs so, and services start so."""
    return (
        path[2:4] == ("strategy", "matrix")
        or path == ("on", "workflow_dispatch", "inputs")
        or path[2:] == ("services",)
    )


def types(node: Node | None) -> Hashable:
    """The shape, with the text of all but strings. To `diff`, `3.1` and "3.1" may be one value."""
    if isinstance(node, Entries):
        return frozenset((key.text, types(value)) for key, value in node.pairs)
    if isinstance(node, Items):
        return tuple(map(types, node.items))
    assert isinstance(node, Scalar)
    return None if is_string(node) else (node.tag, node.text)


def is_string(node: Scalar) -> bool:
    return not node.tag and (bool(node.style) or isinstance(plain_value(node.text), str))
