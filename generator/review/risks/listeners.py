"""A `workflow_run` knows a workflow by its `name`, and waits for ever if that goes."""

from __future__ import annotations

from collections.abc import Iterator

from generator.output.blocks import Code, Span, Spans, Strong
from generator.review.risks.risk import Risk, grouped, in_files
from generator.review.sides import Review
from generator.workflow.filters import is_selected
from generator.workflow.model import Workflow, as_list, dig
from generator.yamlfile.scalars import to_text


def check(review: Review) -> Risk:
    lost = grouped(_lost_titles(review))
    items: list[Spans] = []
    for (old, new), paths in lost.items():
        fate: list[Span] = ["is now named ", Code(new)] if new else ["is removed"]
        items.append(
            [
                Strong("No longer started:"),
                " the ",
                Code("workflow_run"),
                " of ",
                *in_files(review, paths),
                " waits for ",
                Code(old),
                ", which ",
                *fate,
                ".",
            ]
        )
    data = [{"old": old, "new": new, "files": paths} for (old, new), paths in lost.items()]
    return Risk(items, {"workflow_run": data})


def _lost_titles(review: Review) -> Iterator[tuple[tuple[str, str | None], str]]:
    workflows = review.head.workflows
    listeners = workflows.mentioning("workflow_run") if review.files else []
    for file in review.files:
        if file.old is None or file.kind == "broken":
            continue
        old, new = _title(file.old), _title(file.new) if file.new else None
        for listener in listeners if old != new else ():
            awaited = [*map(to_text, as_list(dig(listener.events, "workflow_run", "workflows")))]
            is_lost = _awaits(awaited, old) and not (new and _awaits(awaited, new))
            # Another file may have taken the name over.
            if is_lost and all(_title(workflow) != old for workflow in workflows):
                yield (old, new), listener.path


def _awaits(patterns: list[str], title: str) -> bool:
    return title in patterns or is_selected(patterns, title)


def _title(workflow: Workflow) -> str:
    return to_text(workflow.data.get("name")) or workflow.path
