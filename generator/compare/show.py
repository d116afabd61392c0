"""A comparison as the lines of a diff, and as JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from generator.base.alignment import shared_start
from generator.base.errors import counted, listing
from generator.base.text import shortened
from generator.compare.changes import Change, Comparison, Substitution
from generator.output.blocks import Block, Diff, DiffLine, Paragraph
from generator.workflow.model import as_list
from generator.yamlfile.scalars import to_text

_SIGNS = {"added": "+", "removed": "-", "changed": "~", "moved": "~"}
_WORD = re.compile(r"[^\W_]+|.", re.DOTALL)
_WIDTH = 110
_CONTEXT = 30
# The same change in this many jobs is shown once.
_MANY_JOBS = 5
_MANY_JOBS_IN_BRIEF = 3
_MOST_DETAIL_LINES = 25


def diff_lines(comparison: Comparison, brief: bool = False) -> list[DiffLine]:
    """With `brief`, what was added or removed takes one line, however large it is."""
    lines = list(_rename_lines(comparison))
    lines += [DiffLine("~", _substitution(each)) for each in comparison.substitutions]
    alike: dict[Any, list[Change]] = {}
    for change in comparison.changes:
        alike.setdefault(_without_job(change), []).append(change)
    jobs_of = {key: list(dict.fromkeys(str(c.job) for c in each)) for key, each in alike.items()}
    many_jobs = _MANY_JOBS_IN_BRIEF if brief else _MANY_JOBS
    rare = [c for c in comparison.changes if len(jobs_of[_without_job(c)]) < many_jobs]
    listed = _listed_together(rare) if brief else {}
    for change in comparison.changes:
        twins, jobs = alike[_without_job(change)], jobs_of[_without_job(change)]
        if id(change) in listed:
            lines += listed[id(change)]
        elif len(jobs) < many_jobs:
            lines += _change_lines(change, where(change.label), brief)
        elif change is twins[0]:
            lines += _change_lines(change, f"{len(jobs)} jobs › {where(change.label[2:])}", brief)
            lines.append(DiffLine(" ", f"in {listing(jobs)}", 1))
    return lines


def comparison_blocks(comparison: Comparison) -> list[Block]:
    if not comparison.size:
        return [Paragraph(["The two mean the same."])]
    amounts = [
        (len(comparison.renamed), "renamed job"),
        (len(comparison.substitutions), "substitution"),
        (len(comparison.changes), "change"),
    ]
    summary = ", ".join(counted(amount, noun) for amount, noun in amounts if amount)
    return [Diff(diff_lines(comparison)), Paragraph([f"{summary}."])]


def where(label: tuple[str, ...]) -> str:
    if label[0] == "jobs" and len(label) > 1:
        return f"{label[1]} › {where(label[2:])}" if label[2:] else f"job {label[1]}"
    if label[0].startswith("step ") and label[1:]:
        return f"{label[0]} › {where(label[1:])}"
    return ".".join(label)


def shown(value: Any) -> str:
    """A value on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {shown(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(shown, value))}]"
    if isinstance(value, str) and (not value or value != value.strip()):
        return json.dumps(value, ensure_ascii=False)
    return "null" if value is None else to_text(value)


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    return {
        "renamed": [{"old": old, "new": new} for old, new in comparison.renamed.items()],
        "substitutions": [
            {"old": old, "new": new, "count": len(places), "paths": places}
            for old, new, places in comparison.substitutions
        ],
        "changes": [change_json(change) for change in comparison.changes],
    }


def change_json(change: Change) -> dict[str, Any]:
    found = {"kind": change.kind, "path": change.path, "old": change.old, "new": change.new}
    if change.new_lines is not None:
        found["line"] = change.new_lines.start + 1
    return found | ({"expected": change.expected} if change.expected else {})


def _without_job(change: Change) -> Any:
    if change.job is None or change.is_whole_job:
        return id(change)
    return change.kind, change.label[2:], repr(change.old), repr(change.new), change.expected


def _listed_together(changes: list[Change]) -> dict[int, list[DiffLine]]:
    """One line for all that a list gains or loses, such as the new jobs in a `needs`.

    By each such change's `id`. The first of them has the line, and the others have none.
    """
    by_list: dict[Any, list[Change]] = {}
    for change in changes:
        is_item = bool(change.path) and isinstance(change.path[-1], int)
        if is_item and change.kind in ("added", "removed") and isinstance(_value(change), str):
            by_list.setdefault((change.kind, change.label), []).append(change)
    lines: dict[int, list[DiffLine]] = {}
    for (kind, label), items in by_list.items():
        if len(items) > 1:
            text = f"{where(label)}: {listing([shown(_value(item)) for item in items])}"
            lines |= {id(item): [] for item in items}
            lines[id(items[0])] = [DiffLine(_SIGNS[kind], text)]
    return lines


def _value(change: Change) -> Any:
    """What was added or removed."""
    return change.new if change.kind == "added" else change.old


def _rename_lines(comparison: Comparison) -> Iterator[DiffLine]:
    by_edit: dict[tuple[str, str], list[str]] = {}
    for old, new in comparison.renamed.items():
        _, gone, come, _ = _split_at_difference(old, new)
        by_edit.setdefault((gone.strip("-_"), come.strip("-_")), []).append(old)
    for olds in by_edit.values():
        renames = [f"{old} → {comparison.renamed[old]}" for old in olds]
        if len(olds) > 2:
            yield DiffLine("~", f"{len(olds)} jobs renamed like {min(renames, key=len)}")
        else:
            yield from (DiffLine("~", f"job renamed: {rename}") for rename in renames)


def _substitution(substitution: Substitution) -> str:
    old, new, places = substitution
    jobs = {place[1] for place in places if place[0] == "jobs"}
    inside = f" in {counted(len(jobs), 'job')}" if all(p[0] == "jobs" for p in places) else ""
    return f"{shown(old)} → {shown(new)}  ({len(places)} times{inside})"


def _change_lines(change: Change, place: str, brief: bool) -> Iterator[DiffLine]:
    sign = _SIGNS[change.kind]
    if change.expected is not None:
        yield DiffLine("!", f"{place}: lacks a substitution that is made elsewhere")
        expected, new = _around_difference(change.expected, change.new)
        yield DiffLine(" ", f"expected: {expected}", 1)
        if change.old != change.new:
            yield DiffLine(" ", f"was:      {_around_difference(change.old, change.new)[0]}", 1)
        yield DiffLine(" ", f"is:       {new}", 1)
    elif change.kind == "moved":
        yield DiffLine(sign, f"{place}: moved from position {change.old + 1} to {change.new + 1}")
    elif change.kind == "changed":
        yield from _changed_lines(change, place)
    else:
        value = _value(change)
        inline = f"{place}: {shown(value)}"
        if change.is_whole_job:
            yield DiffLine(sign, f"{place}{_job_summary(value)}")
        elif brief or (len(inline) <= _WIDTH and "\n" not in inline):
            yield DiffLine(
                sign, f"{place}: {shortened(shown(value), max(_WIDTH - len(place), 50))}"
            )
        else:
            yield DiffLine(sign, place)
            yield from _detail(sign, list(_block_lines(value)))


def _changed_lines(change: Change, place: str) -> Iterator[DiffLine]:
    if change.new_lines is not None:
        olds, news = _lines_of(change.old), _lines_of(change.new)
        if len(olds) == len(news) == 1:
            olds, news = ([text] for text in _around_difference(olds[0], news[0]))
        yield DiffLine("~", f"{place}, line {change.new_lines.start + 1}")
        yield from (*_detail("-", olds), *_detail("+", news))
        return
    old, new = shown(change.old), shown(change.new)
    if old == new:
        old, new = (json.dumps(value, ensure_ascii=False) for value in (change.old, change.new))
    old, new = _around_difference(old, new)
    if len(old + new) <= 30 or len(place + old + new) <= _WIDTH:
        yield DiffLine("~", f"{place}: {old} → {new}")
    else:
        yield from (DiffLine("~", place), DiffLine("-", old, 1), DiffLine("+", new, 1))


def _lines_of(text: str | None) -> list[str]:
    return [] if text is None else text.split("\n")


def _detail(sign: str, lines: list[str]) -> Iterator[DiffLine]:
    yield from (DiffLine(sign, line, 1) for line in lines[:_MOST_DETAIL_LINES])
    if rest := lines[_MOST_DETAIL_LINES:]:
        yield DiffLine(" ", f"… and {counted(len(rest), 'more line')}", 1)


def _block_lines(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            inner = list(_block_lines(item))
            if len(inner) == 1 and not isinstance(item, dict | list):
                yield f"{key}: {inner[0]}"
            else:
                yield from (f"{key}:", *(f"  {line}" for line in inner))
    elif isinstance(value, list):
        yield from (f"- {shown(item)}" for item in value)
    else:
        yield from (
            value.rstrip("\n").split("\n") if value and isinstance(value, str) else [shown(value)]
        )


def _job_summary(job: Any) -> str:
    if not isinstance(job, dict):
        return ""
    if "uses" in job:
        return f"  (calls {shown(job['uses'])})"
    runner = shown(job.get("runs-on"))
    on_runner = "" if "${{" in runner else f" on {runner}"
    return f"  ({counted(len(as_list(job.get('steps'))), 'step')}{on_runner})"


def _around_difference(old: str, new: str) -> tuple[str, str]:
    """Two long texts without most of the start and the end that they share."""
    if max(len(old), len(new)) <= _WIDTH:
        return old, new
    start, gone, come, end = _split_at_difference(old, new)
    start = start if len(start) <= _CONTEXT else "…" + start[-_CONTEXT:]
    return start + gone + shortened(end, _CONTEXT), start + come + shortened(end, _CONTEXT)


def _split_at_difference(old: str, new: str) -> tuple[str, str, str, str]:
    """The common start, the two differing middles, and the common end, cut between words."""
    start = "".join(_common_start(_WORD.findall(old), _WORD.findall(new)))
    old, new = old[len(start) :], new[len(start) :]
    end = "".join(_common_start(_WORD.findall(old)[::-1], _WORD.findall(new)[::-1])[::-1])
    return start, old[: len(old) - len(end)], new[: len(new) - len(end)], end


def _common_start(old: list[str], new: list[str]) -> list[str]:
    return old[: shared_start([old, new])]
