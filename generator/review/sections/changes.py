"""What changed in each workflow. A change that lands in every variant is shown once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from generator.base.errors import counted
from generator.compare.changes import Change, Comparison, Substitution
from generator.compare.delta.attribution import differing_knobs
from generator.compare.normalise import normalised
from generator.compare.pairing import renamed_jobs
from generator.compare.show import comparison_json, diff_lines
from generator.family.model import Variant
from generator.output.blocks import (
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
from generator.review.section import Section
from generator.review.sides import FileChange, Review
from generator.template.spellings import Spellings
from generator.workflow.evaluator import Scope
from generator.workflow.instances import instances
from generator.workflow.job_graph import JobGraph, simplified
from generator.workflow.model import Workflow, as_mapping
from generator.workflow.show import graph_block

# A renamed job's old and new id, a substitution, or a change.
Item = tuple[str, str] | Substitution | Change


class Member(NamedTuple):
    variant: Variant
    workflow: Workflow
    change: FileChange | None


class SharedChanges(NamedTuple):
    variants: list[str]
    # As the first of those variants has it.
    comparison: Comparison


class Siblings(NamedTuple):
    """The files that one template renders, the gate's first."""

    template: str
    members: list[Member]

    @property
    def compared(self) -> list[Member]:
        """Those that the base has too."""
        return [member for member in self.members if not member.change or member.change.old]

    def shared_changes(self) -> list[SharedChanges]:
        """Those that miss a variant come first."""
        seen: list[tuple[Variant, str, Item, list[str]]] = []
        for variant, _, change in self.compared:
            spellings = {m.variant.name: _spellings(m.variant, variant) for m in self.members}
            for item in _items(change.comparison) if change else ():
                text = _fingerprint(item)
                for first, first_text, _, names in seen:
                    if variant.name not in names and (
                        first_text == text or spellings[first.name].explains(first_text, text)
                    ):
                        names.append(variant.name)
                        break
                else:
                    seen.append((variant, text, item, [variant.name]))
        grouped: dict[tuple[str, ...], list[Item]] = {}
        for _, _, item, names in seen:
            grouped.setdefault(tuple(names), []).append(item)
        return [
            SharedChanges(list(names), _comparison(grouped[names]))
            for names in sorted(grouped, key=len)
        ]

    def job_rows(self) -> dict[str, dict[str, str]]:
        """For each job, by its id in the first variant that has it, its id in every variant."""
        rows: dict[str, dict[str, str]] = {}
        for index, (variant, workflow, change) in enumerate(self.members):
            own = dict.fromkeys([*workflow.jobs, *(change.job_states if change else ())])
            for earlier in self.members[:index]:
                ids = {
                    row[earlier.variant.name]: row
                    for row in rows.values()
                    if earlier.variant.name in row and variant.name not in row
                }
                theirs, ours = (
                    as_mapping(normalised(w).get("jobs")) for w in (earlier.workflow, workflow)
                )
                renamed = renamed_jobs(
                    {job_id: theirs.get(job_id) for job_id in ids},
                    {job_id: ours.get(job_id) for job_id in own},
                    _spellings(earlier.variant, variant).explains,
                )
                for job_id, row in ids.items():
                    if (twin := renamed.get(job_id, job_id)) in own:
                        row[variant.name] = twin
                        del own[twin]
                if not own:
                    break
            for job_id in own:
                rows.setdefault(job_id, {})[variant.name] = job_id
        return rows


def changed_siblings(review: Review) -> list[Siblings]:
    changes = {file.path: file for file in review.files}
    groups: dict[tuple[str, int], Siblings] = {}
    outputs = review.head.outputs.values()
    for output in sorted(outputs, key=lambda each: each.variant is not each.family.gate):
        if output.variant and (workflow := review.head.workflows.get(output.path)):
            key = output.family.name, output.entry.index_in_file
            siblings = groups.setdefault(key, Siblings(output.template, []))
            siblings.members.append(Member(output.variant, workflow, changes.get(output.path)))
    return [s for s in groups.values() if len(s.members) > 1 and any(m.change for m in s.members)]


def _spellings(old: Variant, new: Variant) -> Spellings:
    pairs = ((old.values[knob], new.values[knob]) for knob in differing_knobs(old, new))
    return Spellings(pair for pair in pairs if all(isinstance(value, str) for value in pair))


def _items(comparison: Comparison) -> Iterator[Item]:
    yield from comparison.renamed.items()
    yield from comparison.substitutions
    yield from comparison.changes


def _fingerprint(item: Item) -> str:
    if not isinstance(item, Change):
        return repr(item[:2])
    # How a new job differs between the variants is the delta's to say.
    values = () if item.is_whole_job or item.kind == "moved" else (item.old, item.new)
    return repr((item.kind, item.label, values))


def _comparison(items: list[Item]) -> Comparison:
    return Comparison(
        {item[0]: item[1] for item in items if not isinstance(item, Substitution | Change)},
        [item for item in items if isinstance(item, Substitution)],
        [item for item in items if isinstance(item, Change)],
    )


def needs_graph(file: FileChange) -> JobGraph | None:
    """None if no job was added, removed or renamed, and no `needs` changed."""
    if file.new is None or file.kind == "repaired":
        return None
    renamed, states = file.comparison.renamed, file.job_states
    before = [(renamed.get(a, a), renamed.get(b, b)) for a, b in _edges(file.old)]
    after = _edges(file.new)
    if set(before) == set(after) and not renamed and set(states.values()) <= {"changed"}:
        return None
    edges = dict.fromkeys(before, "removed")
    edges |= {edge: "" if edge in edges else "added" for edge in after}
    jobs = [*file.new.jobs, *states, *(job for edge in edges for job in edge)]
    return simplified({job: states.get(job, "") for job in jobs}, edges)


def _edges(workflow: Workflow | None) -> list[tuple[str, str]]:
    jobs = workflow.jobs.values() if workflow else ()
    return [(need.id, job.id) for job in jobs if workflow for need in workflow.needed_by(job)]


_WORDS = {"": "unchanged", "added": "added", "removed": "removed", "changed": "changed"}
_MOST_OPEN_LINES = 30
_MOST_OPEN_ROWS = 12


def section(review: Review) -> Section:
    groups = changed_siblings(review)
    covered = {member.workflow.path for group in groups for member in group.compared}
    has_errors = any(file.kind in ("broken", "repaired") for file in review.files)
    blocks = [block for group in groups for block in _sibling_blocks(group, has_errors)]
    blocks += [
        block for file in review.files if file.path not in covered for block in _file_blocks(file)
    ]
    workflows = [
        {"file": file.path, "status": file.kind, "jobs": file.job_states}
        | comparison_json(file.comparison)
        for file in review.files
    ]
    headline = _headline(review.files) if review.files or not review.changes_ci else ""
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


def _sibling_blocks(group: Siblings, has_errors: bool) -> Iterator[Block]:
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
    for names, comparison in group.shared_changes():
        if missed := [name for name in everyone if name not in names]:
            yield Paragraph(
                [Strong("⚠ Only in"), " ", *codes(names), ", not in ", *codes(missed), ":"]
            )
        else:
            every = "In every variant that can be compared" if has_errors else "In every variant"
            yield Paragraph([Strong(every), ", as ", Code(names[0]), " has it:"])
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
