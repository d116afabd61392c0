"""What changed in each workflow. A change that lands in every variant is shown once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from generator.compare.changes import Comparison
from generator.errors import counted
from generator.report.changes import comparison_json, diff_lines
from generator.report.document import (
    Block,
    Code,
    Diff,
    Fold,
    Heading,
    Paragraph,
    Span,
    Strong,
    Table,
    codes,
)
from generator.report.graph import graph_block
from generator.report.sections import Section
from generator.review.graph import needs_graph
from generator.review.sides import FileChange, Review
from generator.review.spread import Member, Siblings, changed_siblings
from generator.workflow.evaluator import Scope
from generator.workflow.instances import instances

POSITION = 30
_WORDS = {"": "unchanged", "added": "added", "removed": "removed", "changed": "changed"}
_MOST_OPEN_LINES = 30
_MOST_OPEN_ROWS = 12


def section(review: Review) -> Section:
    groups = changed_siblings(review)
    covered = {member.workflow.path for group in groups for member in group.compared}
    blocks = [block for group in groups for block in _sibling_blocks(group)]
    blocks += [
        block for file in review.files if file.path not in covered for block in _file_blocks(file)
    ]
    workflows = [
        {"file": file.path, "status": file.kind, "jobs": file.job_states}
        | comparison_json(file.comparison)
        for file in review.files
    ]
    headline = _headline(review.files)
    return Section("What changed", blocks, {"workflows": workflows}, headline, leads=True)


def _headline(files: list[FileChange]) -> str:
    if not files:
        return "no workflow changes"
    states = Counter(state for file in files for state in file.job_states.values())
    jobs = ", ".join(f"{states[state]} {state}" for state in _WORDS if states[state])
    return counted(len(files), "workflow changes", "workflows change") + (
        f" (jobs: {jobs})" if jobs else ""
    )


def _file_blocks(file: FileChange) -> Iterator[Block]:
    origin: list[Span] = (
        [" from ", Code(file.old.file_name)] if file.kind == "renamed" and file.old else []
    )
    yield Heading(
        [Code(file.file_name), "" if file.kind == "changed" else f" is {file.kind}", *origin], 2
    )
    if file.problem:
        yield Paragraph([Code(str(file.problem.location)), f": {file.problem.message}."])
    elif file.old and file.new:
        yield from _diff(file.comparison)
    elif jobs := list(file.job_states):
        yield Paragraph([f"{counted(len(jobs), 'job')}: ", *codes(jobs), "."])
    yield from _graphs([file])


def _sibling_blocks(group: Siblings) -> Iterator[Block]:
    everyone = [member.variant.name for member in group.compared]
    yield Heading(["The variants of ", Code(group.template.rpartition("/")[2])], 2)
    for member in group.compared:
        if member.change and member.change.old and member.change.kind == "renamed":
            yield Paragraph(
                [
                    Code(member.change.old.file_name),
                    " is now ",
                    Code(member.workflow.file_name),
                    ".",
                ]
            )
    for names, comparison in group.landings():
        if missed := [name for name in everyone if name not in names]:
            yield Paragraph(
                [Strong("⚠ Only in"), " ", *codes(names), ", not in ", *codes(missed), ":"]
            )
        else:
            yield Paragraph([Strong("In every variant"), ", as ", Code(names[0]), " has it:"])
        yield from _diff(comparison)
    yield from _tables(group)
    yield from _graphs([member.change for member in group.compared if member.change])


def _diff(comparison: Comparison) -> Iterator[Block]:
    lines = diff_lines(comparison)
    if len(lines) > _MOST_OPEN_LINES:
        yield Fold(counted(sum(not line.depth for line in lines), "change"), [Diff(lines)])
    elif lines:
        yield Diff(lines)


def _tables(group: Siblings) -> Iterator[Block]:
    header: list[Span] = ["Job"]
    header += [f"{v.name} ({v.role})" if v.role else v.name for v, _, _ in group.members]
    rows: list[list[Span]] = [
        [Code(job_id), *(_cell(member, ids.get(member.variant.name)) for member in group.members)]
        for job_id, ids in group.job_rows().items()
    ]
    touched = [row for row in rows if any(isinstance(cell, Strong) for cell in row)]
    if 0 < len(touched) <= _MOST_OPEN_ROWS:
        yield Table(header, touched)
    if len(touched) < len(rows) or len(touched) > _MOST_OPEN_ROWS:
        yield Fold(f"All {len(rows)} jobs, side by side", [Table(header, rows)], in_terminal=False)


def _cell(member: Member, job_id: str | None) -> Span:
    if job_id is None:
        return "—"
    job = member.workflow.jobs.get(job_id)
    copies = len(instances(job, Scope({"inputs": {}}))) if job else 1
    times = f" ×{copies}" if copies > 1 else ""
    state = member.change.job_states.get(job_id) if member.change else None
    return Strong(state + times) if state else f"✓{times}"


def _graphs(files: list[FileChange]) -> Iterator[Block]:
    """Variants whose graphs have one shape get one picture."""
    shapes = []
    for file in files:
        graph = needs_graph(file)
        if graph and (shape := ([c.state for c in graph.clusters], graph.edges)) not in shapes:
            shapes.append(shape)
            block = graph_block(graph, _WORDS)
            first = len(shapes) == 1 and file.old
            yield (
                block
                if first
                else Fold(f"The graph of {file.file_name}", [block], in_terminal=False)
            )
