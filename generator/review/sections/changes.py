"""The "What changed" section, which shows each edit once, under the workflows that have it."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence

from generator.base.errors import counted
from generator.compare.changes import Change, Comparison, Substitution
from generator.compare.show import comparison_json, diff_lines, shown
from generator.compare.substitutions import compare
from generator.family.output import Output
from generator.output.blocks import Block, Code, Diff, DiffLine, Paragraph, Span, Strong, codes
from generator.review.grouping import (
    ChangedFile,
    Edit,
    Rename,
    Variants,
    are_opposite,
    edits_by_files,
    missed_variants,
    split_label,
    wording,
)
from generator.review.job_views import job_graphs, job_table
from generator.review.risks.risk import some_names
from generator.review.section import Section
from generator.review.sides import FileChange, Review
from generator.workflow.model import Workflow, as_list, as_mapping, dig
from generator.workflow.situation import runs_on_pull_requests
from generator.yamlfile.reader import KeyPath

NO_CHANGES = "no workflow changes"
_MOST_NAMES = 4


def section(review: Review) -> Section:
    families = _changed_siblings(review)
    files = _compared_files(review, families)
    groups = edits_by_files(files)
    blocks = [block for file in review.unmoved_files for block in _file_blocks(review, file)]
    blocks += _group_blocks(review, groups)
    blocks += [job_table(review, siblings) for siblings in families]
    added = [file for file in review.unmoved_files if not file.old]
    blocks += job_graphs([*(file.change for file in files), *added])
    workflows = [
        {"file": file.path, "status": file.kind, "jobs": file.job_states}
        | comparison_json(file.comparison)
        for file in review.files
    ]
    headline = (
        _headline(review.unmoved_files) if review.unmoved_files or not review.changes_ci else ""
    )
    return Section("What changed", blocks, {"workflows": workflows}, headline, headline_first=True)


def _group_blocks(
    review: Review, groups: dict[tuple[ChangedFile, ...], list[Edit]]
) -> Iterator[Block]:
    """Yield a title and a diff for each group of files that share edits."""
    pending = sorted(groups, key=lambda each: _rank(each, groups[each]))
    while pending:
        group = pending.pop(0)
        title, missed = _title(review, group, groups[group]), missed_variants(group)
        siblings = (each for each in pending if missed and each[0].change.path in missed)
        partner = next((each for each in siblings if are_opposite(groups[group], groups[each])), ())
        if partner and not review.is_whole:
            pending.remove(partner)
            names, partner_names = (
                codes([f.change.file_name for f in each]) for each in (group, partner)
            )
            title = ["In ", *names, ", and ", Strong("the reverse"), " in ", *partner_names, ":"]
        # An edit weighs double if it reaches pull requests, or if it leaves a variant behind.
        factor = 2 if missed or any(runs_on_pull_requests(file.change.new) for file in group) else 1
        lines = _lines(groups[group], review.is_whole)
        yield Paragraph(title)
        yield Diff([line._replace(weight=line.weight * factor) for line in lines])


def _rank(files: Sequence[ChangedFile], edits: list[Edit]) -> tuple[bool, bool, int]:
    """Return a sort key: edits that miss a variant, then shared edits, with larger groups first."""
    return not missed_variants(files), len(files) == 1, -sum(map(len, edits))


def _headline(files: list[FileChange]) -> str:
    if not files:
        return NO_CHANGES
    states = Counter(state for file in files for state in file.job_states.values())
    jobs = ", ".join(f"{states[s]} {s}" for s in ("added", "removed", "changed") if states[s])
    return counted(len(files), "workflow changes", "workflows change") + (
        f" (jobs: {jobs})" if jobs else ""
    )


def _changed_siblings(review: Review) -> list[list[Output]]:
    """Return the files of each template that has a changed variant, with the gate's file first."""
    changed = {file.path for file in review.files}
    found: dict[tuple[str, int], list[Output]] = {}
    outputs = [output for output in review.head.outputs.values() if output.variant]
    for output in sorted(outputs, key=lambda each: each.variant is not each.family.gate):
        found.setdefault((output.family.name, output.entry.index_in_file), []).append(output)
    return [each for each in found.values() if len(each) > 1 and changed & {o.path for o in each}]


def _compared_files(review: Review, families: list[list[Output]]) -> list[ChangedFile]:
    """Return the changed files that both sides can read, with variants first."""
    compared = {file.path: file for file in review.unmoved_files if file.old and file.new}
    others = {file.path for file in review.unmoved_files} - compared.keys()
    files = []
    for outputs in families:
        if paths := [output.path for output in outputs if output.path in compared]:
            variants = Variants([output for output in outputs if output.path not in others])
            files += [ChangedFile(compared.pop(path), variants) for path in paths]
    return files + [ChangedFile(file) for file in compared.values()]


def _file_blocks(review: Review, file: FileChange) -> Iterator[Block]:
    """Yield a sentence if the file was added, removed, renamed, broken or repaired."""
    spans: list[Span] = [Code(file.file_name), f" is {file.kind}"]
    if file.problem:
        spans += [": ", Code(str(file.problem.location)), f": {file.problem.message}"]
    elif file.kind == "renamed" and file.old:
        spans += [" from ", Code(file.old.file_name)]
    elif jobs := list(file.job_states):
        if file.new and (events := list(file.new.events)):
            spans += [", on ", *codes(events, len(events))]
        names = codes(jobs, len(jobs) if review.is_whole else _MOST_NAMES)
        spans += [f", with {counted(len(jobs), 'job')}: ", *names]
    if file.kind != "changed":
        yield Paragraph([*spans, "."])
    if file.kind == "added" and file.new:
        yield from _new_workflow_blocks(review, file.new)


def _new_workflow_blocks(review: Review, new: Workflow) -> Iterator[Block]:
    """Yield how a new variant differs from one that the reviewer knows, or else when it runs."""
    is_brief = not review.is_whole
    if model := _older_variant(review, new.path):
        comparison = compare(model, new)
        ending = ", except:" if comparison.size else "."
        yield Paragraph(["It does the same as ", Code(model.file_name), ending])
    else:
        comparison = Comparison({}, [], _conditions(new))
    if comparison.size:
        yield Diff(diff_lines(comparison, is_brief))


def _older_variant(review: Review, path: str) -> Workflow | None:
    """Return an existing variant's copy of a workflow that the change adds, or None.

    The report shows the new file as its differences from that copy. The variant that the new one
    extends is preferred, then the gate, then any other.
    """
    new = review.head.outputs.get(path)
    if not (new and new.variant):
        return None
    older = {
        output.variant.name: output.path
        for output in review.head.outputs.values()
        if output.variant and output.entry is new.entry and review.base.workflows.has(output.path)
    }
    gate = new.family.gate
    preferred = (new.variant.extends, gate.name if gate else None, *older)
    return next((review.head.workflows.get(older[n]) for n in preferred if n in older), None)


def _conditions(workflow: Workflow) -> list[Change]:
    """Return a new workflow's event filters, schedules and job conditions, each as an addition."""
    values: dict[tuple[str, ...], object] = {
        ("on", event): settings
        for event, settings in as_mapping(workflow.data.get("on")).items()
        if event not in ("workflow_call", "workflow_dispatch")
    }
    values |= {("jobs", job.id, "if"): job.data.get("if") for job in workflow.jobs.values()}
    return [
        Change("added", path, None, value, old_path=path, label=path)
        for path, value in values.items()
        if value is not None
    ]


def _title(review: Review, files: Sequence[ChangedFile], edits: list[Edit]) -> list[Span]:
    spans = some_names(review, (file.change.file_name for file in files), _MOST_NAMES)
    if missed := [posixpath.basename(path) for path in missed_variants(files)]:
        others = some_names(review, missed, _MOST_NAMES)
        spans = [Strong("⚠ Only in"), " ", *spans, ", not in ", *others]
    elif all(len(file.siblings) > 1 for file in files):
        is_partial = any(file.kind in ("broken", "repaired") for file in review.files)
        every = "In every variant that can be compared" if is_partial else "In every variant"
        spans = [Strong(every), " (", *spans, ")"]
    elif len(files) > 2:
        spans = [Strong(f"In {len(files)} workflows"), " (", *spans, ")"]
    if not review.is_whole and any(len(_by_wording(edit)) > 1 for edit in edits):
        spans.append(", each with its own names")
    return [*spans, ":"]


def _by_wording(edit: Edit) -> list[Edit]:
    """Split an edit into groups of occurrences that have exactly the same text."""
    found: dict[str, Edit] = {}
    for occurrence in edit:
        found.setdefault(wording(occurrence.item), []).append(occurrence)
    return list(found.values())


def _lines(edits: list[Edit], is_whole: bool) -> list[DiffLine]:
    """Return the diff lines of the edits, starting with whole jobs, renames and substitutions."""
    if is_whole:
        edits = [part for edit in edits for part in _by_wording(edit)]
    renamed, substitutions, changes = {}, [], []
    for edit in edits:
        first = edit[0].item
        if isinstance(first, Rename):
            renamed[first.old] = first.new
        elif isinstance(first, Substitution):
            substitutions.append(first._replace(places=_places(edit)))
        else:
            changes += _with_first_wording(first, edit, is_whole)
    jobs = [change for change in changes if change.is_whole_job]
    rest = [change for change in changes if not change.is_whole_job]
    parts = [
        (Comparison({}, [], jobs), False),
        (Comparison(renamed, substitutions, [c for c in rest if not _is_shown_briefly(c)]), False),
        (Comparison({}, [], [c for c in rest if _is_shown_briefly(c)]), not is_whole),
    ]
    return [line for part, brief in parts for line in diff_lines(part, brief, is_whole)]


def _places(edit: Edit) -> list[KeyPath]:
    """Return the key paths of a substitution, prefixed by the file if several files have it."""
    is_one_file = edit[0].file is edit[-1].file
    return [
        place if is_one_file else (file.change.path, *place)
        for file, item in edit
        if isinstance(item, Substitution)
        for place in item.places
    ]


def _with_first_wording(first: Change, edit: Edit, is_whole: bool) -> list[Change]:
    """Return the edit once per job and step, with the values of its first occurrence.

    Other variants of the same template are left out, because their jobs differ only in a suffix.
    """
    first_file = edit[0].file
    is_one_template = not is_whole and all(f.change.path in first_file.siblings for f, _ in edit)
    found: list[Change] = []
    known = set()
    for file, item in edit:
        assert isinstance(item, Change)
        place = split_label(item)[:2]
        if file is first_file or not (is_one_template or place in known):
            known.add(place)
            label = _label_with_row_name(item, file.change)
            found.append(item._replace(old=first.old, new=first.new, label=label))
    return found


def _label_with_row_name(change: Change, file: FileChange) -> tuple[str, ...]:
    """Return the change's label, with the name of its matrix row in place of the row's index."""
    if not file.new or change.path[2:4] != ("strategy", "matrix") or len(change.path) < 7:
        return change.label
    axis, index, changed_key = change.path[4:7]
    rows = as_list(dig(file.new.data, *map(str, change.path[:5])))
    row = as_mapping(rows[index]) if isinstance(index, int) and index < len(rows) else {}
    keys = [key for key in row if key != changed_key and not isinstance(row[key], dict | list)]
    keys.sort(key=lambda key: key != "name")
    # Use as few of the row's values as tell it from the other rows.
    for count in range(1, len(keys) + 1):
        alike = [each for each in rows if all(dig(each, key) == row[key] for key in keys[:count])]
        if len(alike) == 1:
            name = ", ".join(shown(row[key]) for key in keys[:count])
            return (*change.label[:4], f"{axis}[{name}]", *change.label[5:])
    return change.label


def _is_shown_briefly(change: Change) -> bool:
    """Tell whether the change is a removed step or a whole trigger, whose text is not quoted."""
    is_step = change.kind == "removed" and change.path[2:-1] == ("steps",)
    return is_step or change.path[:-1] == ("on",)
