"""What changed: each edit once, under the workflows that have it."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from generator.base.errors import counted, listing
from generator.compare.changes import Change, Comparison, Substitution
from generator.compare.show import comparison_json, diff_lines
from generator.family.output import Output
from generator.output.blocks import Block, Code, Diff, DiffLine, Paragraph, Span, Strong, codes
from generator.review.grouping import (
    ChangedFile,
    Edit,
    Rename,
    edits_by_files,
    missed_variants,
    split_label,
    wording,
)
from generator.review.job_views import job_graphs, job_table
from generator.review.section import Section
from generator.review.sides import FileChange, Review

_MOST_NAMES = 4
# Names up to this length in all stand in an edit's own line.
_INLINE_NAMES_WIDTH = 60


def section(review: Review) -> Section:
    families = _changed_siblings(review)
    files = _compared_files(review, families)
    groups = edits_by_files(files)
    blocks = [block for file in review.files for block in _file_blocks(file, review.is_whole)]
    for group in sorted(
        groups, key=lambda each: (not missed_variants(each), -_reach(groups[each]))
    ):
        blocks.append(Paragraph(_title(review, group, groups[group])))
        blocks.append(Diff(_lines(groups[group], review.is_whole)))
    blocks += [job_table(review, siblings) for siblings in families]
    added = [file for file in review.files if not file.old]
    blocks += job_graphs([*(file.change for file in files), *added])
    workflows = [
        {"file": file.path, "status": file.kind, "jobs": file.job_states}
        | comparison_json(file.comparison)
        for file in review.files
    ]
    headline = _headline(review.files) if review.files or not review.changes_ci else ""
    return Section("What changed", blocks, {"workflows": workflows}, headline, leads=True)


def _reach(edits: list[Edit]) -> int:
    return sum(map(len, edits))


def _headline(files: list[FileChange]) -> str:
    if not files:
        return "no workflow changes"
    states = Counter(state for file in files for state in file.job_states.values())
    jobs = ", ".join(f"{states[s]} {s}" for s in ("added", "removed", "changed") if states[s])
    return counted(len(files), "workflow changes", "workflows change") + (
        f" (jobs: {jobs})" if jobs else ""
    )


def _changed_siblings(review: Review) -> list[list[Output]]:
    """The files that one template renders, the gate's first, where any of them changed."""
    changed = {file.path for file in review.files}
    found: dict[tuple[str, int], list[Output]] = {}
    outputs = [output for output in review.head.outputs.values() if output.variant]
    for output in sorted(outputs, key=lambda each: each.variant is not each.family.gate):
        found.setdefault((output.family.name, output.entry.index_in_file), []).append(output)
    return [each for each in found.values() if each[1:] and changed & {o.path for o in each}]


def _compared_files(review: Review, families: list[list[Output]]) -> list[ChangedFile]:
    """Those that both sides can read. Variants come first, in the order of `families`."""
    compared = {file.path: file for file in review.files if file.old and file.new}
    others = {file.path for file in review.files} - compared.keys()
    files = []
    for outputs in families:
        siblings = [output.path for output in outputs if output.path not in others]
        files += [
            ChangedFile(compared.pop(output.path), output, siblings)
            for output in outputs
            if output.path in compared
        ]
    return files + [ChangedFile(file, None, ()) for file in compared.values()]


def _file_blocks(file: FileChange, is_whole: bool) -> Iterator[Block]:
    """What happened to a file as a whole."""
    spans: list[Span] = [Code(file.file_name), f" is {file.kind}"]
    if file.problem:
        spans += [": ", Code(str(file.problem.location)), f": {file.problem.message}"]
    elif file.kind == "renamed" and file.old:
        spans += [" from ", Code(file.old.file_name)]
    elif jobs := list(file.job_states):
        names = codes(jobs, len(jobs) if is_whole else _MOST_NAMES)
        spans += [f", with {counted(len(jobs), 'job')}: ", *names]
    if file.kind != "changed":
        yield Paragraph([*spans, "."])


def _title(review: Review, files: Sequence[ChangedFile], edits: list[Edit]) -> list[Span]:
    def named(names: list[str]) -> list[Span]:
        return codes(names, len(names) if review.is_whole else _MOST_NAMES)

    spans = named([file.change.file_name for file in files])
    if missed := [posixpath.basename(path) for path in missed_variants(files)]:
        spans = [Strong("⚠ Only in"), " ", *spans, ", not in ", *named(missed)]
    elif all(file.siblings[1:] for file in files):
        is_partial = any(file.kind in ("broken", "repaired") for file in review.files)
        every = "In every variant that can be compared" if is_partial else "In every variant"
        spans = [Strong(every), " (", *spans, ")"]
    elif len(files) > 2:
        spans = [Strong(f"In {len(files)} workflows"), " (", *spans, ")"]
    if not review.is_whole and any(len(_by_wording(edit)) > 1 for edit in edits):
        spans.append(", as the first words it")
    return [*spans, ":"]


def _by_wording(edit: Edit) -> list[Edit]:
    found: dict[str, Edit] = {}
    for occurrence in edit:
        found.setdefault(wording(occurrence.item), []).append(occurrence)
    return list(found.values())


def _lines(edits: list[Edit], is_whole: bool) -> list[DiffLine]:
    """What reaches furthest comes first: whole jobs, renames and substitutions."""
    if is_whole:
        edits = [part for edit in edits for part in _by_wording(edit)]
    jobs: list[DiffLine] = []
    rest: list[DiffLine] = []
    renamed, substitutions = {}, []
    for edit in edits:
        first = edit[0].item
        if isinstance(first, Rename):
            renamed[first.old] = first.new
        elif isinstance(first, Substitution):
            substitutions.append(first._replace(places=_places(edit)))
        else:
            (jobs if first.is_whole_job else rest).extend(_change_lines(first, edit, is_whole))
    return [*jobs, *diff_lines(Comparison(renamed, substitutions, [])), *rest]


def _places(edit: Edit) -> list[tuple[str | int, ...]]:
    """Jobs of one name in two files count as two."""
    return [
        ("jobs", f"{file.change.path} {place[1]}", *place[2:]) if place[0] == "jobs" else place
        for file, item in edit
        if isinstance(item, Substitution)
        for place in item.places
    ]


def _change_lines(first: Change, edit: Edit, is_whole: bool) -> list[DiffLine]:
    # The title names the other variants, whose jobs are the same but for their suffix.
    variants = () if is_whole else edit[0].file.siblings
    labels = [
        split_label(item)
        for file, item in edit
        if isinstance(item, Change) and (file is edit[0].file or file.change.path not in variants)
    ]
    place, notes = [], []
    jobs, steps, _ = zip(*labels, strict=True)
    for noun, each in (("job", jobs), ("step", steps)):
        names = [*dict.fromkeys(filter(None, each))]
        if len(names) < 2 or len(", ".join(names)) <= _INLINE_NAMES_WIDTH:
            place += [", ".join(names)] if names else []
            continue
        place.append(counted(len(names), noun))
        if is_whole or noun == "job":
            listed = listing(names, len(names) if is_whole else _MOST_NAMES)
            notes.append(DiffLine(" ", f"in {listed}", 1))
    change = first._replace(label=("jobs", " › ".join(place), *labels[0][2])) if place else first
    brief = not is_whole and _is_told_by_its_place(first)
    title, *detail = diff_lines(Comparison({}, [], [change]), brief)
    starts = {
        item.new_lines.start
        for _, item in edit
        if isinstance(item, Change) and item.new_lines is not None
    }
    if len(starts) > 1:
        title = title._replace(text=re.sub(r", line \d+$", "", title.text))
    return [title, *notes, *detail]


def _is_told_by_its_place(change: Change) -> bool:
    """What is gone needs no quoting, and "Needs care" has triggers and permissions."""
    return change.kind == "removed" or change.path[0] in ("on", "permissions")
