"""Folds an edit that repeats into one substitution, and lists the places that lack it.

Every edit is read from a line as the two files have it, never from what another substitution made
of that line. So no side of a substitution is invented.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from generator.compare import words
from generator.compare.changes import Change, Comparison, Substitution, join_adjacent_lines
from generator.compare.differ import Differ, Place, item_label
from generator.compare.normalise import normalised
from generator.compare.words import TermEdit
from generator.workflow.model import Workflow, dig
from generator.yamlfile.scalars import to_text

_JOB_ID = re.compile(r"[\w-]+")
_COMMENT_OR_MESSAGE = re.compile(r"(?:^|\s)(?:#|// |echo )")
# Each job has its own count and its own switch, so one that stays is no oversight.
_COUNT_OR_SWITCH = re.compile(r"[0-9]+|true|false")
# An input's `default` or `required` says nothing without the input's name.
_DECLARATIONS = ("on", "inputs")
# A place lacks an edit only if that is made this many times in its role for each time it is not.
_HITS_PER_MISS = 2


class _Rule(NamedTuple):
    # Empty if the words say by themselves what they are.
    subject: str
    old: str
    new: str


class _Role(NamedTuple):
    """What a word is there for: its field, its step's action, and its subject or else its term."""

    field: str
    action: str = ""
    subject: str = ""
    term: str = ""


class _Hit(NamedTuple):
    rule: _Rule
    role: _Role
    edit: TermEdit
    change: Change


def compare(old: Workflow, new: Workflow) -> Comparison:
    return fold(Differ(normalised(old), normalised(new)), (old.text, new.text))


def fold(differ: Differ, texts: tuple[str, str]) -> Comparison:
    """`texts` are the two files, which may spell a value otherwise than its normal form does."""
    changes = [change for change in differ.changes if change.kind != "renamed"]
    edited = [change for change in changes if _is_line_edit(change)]
    if not differ.renamed and len(edited) < 2:
        return Comparison({}, [], join_adjacent_lines(changes))
    lines = {id(c): hits for c in edited if (hits := _hits(differ, c, texts)) is not None}
    lines = _joined_by_name(lines)
    rules = _repeated_rules(list(lines.values()))
    folded = {key for key, hits in lines.items() if all(hit.rule in rules for hit in hits)}
    made: dict[_Rule, list[_Hit]] = defaultdict(list)
    for hit in (hit for hits in lines.values() for hit in hits if hit.rule in rules):
        made[hit.rule].append(hit)
    unchanged = list(_unchanged_lines(differ, changes)) if made or differ.renamed else []
    expected = _expected(differ, made, edited, unchanged)
    kept = [
        change._replace(expected=expected.get(id(change)))
        for change in (*changes, *unchanged)
        if id(change) in expected or not (id(change) in folded or _is_unchanged(change))
    ]
    substitutions = [_substitution(hits) for hits in sorted(made.values(), key=len, reverse=True)]
    return Comparison(differ.renamed, substitutions, join_adjacent_lines(kept))


def is_case_of(change: Change, substitution: Substitution) -> bool:
    """Whether it is just that substitution, as in a file that has the word only once."""
    if not _is_line_edit(change) or change.expected:
        return False
    old, new = to_text(change.old), to_text(change.new)
    edits = words.edits(old, new) if substitution.old in old else None
    if not edits or len(edits) > 1:
        return False
    (edit,) = edits
    if substitution.subject not in ("", _subject(change, old, words.term_at(old, edit.start))):
        return False
    return (substitution.old, substitution.new) in ((edit.old, edit.new), words.narrowed(edit))


def _is_line_edit(change: Change) -> bool:
    is_scalar = type(change.old) is type(change.new) and isinstance(change.old, str | int | float)
    return change.kind == "changed" and is_scalar and "\n" not in f"{change.old}{change.new}"


def _is_unchanged(change: Change) -> bool:
    return change.kind == "changed" and change.old is change.new


def _field(change: Change) -> str:
    return next(key for key in reversed(change.path) if isinstance(key, str))


def _subject(change: Change, line: str, term: re.Match[str]) -> str:
    is_whole_value = term[0] == line and change.new_lines is None
    return _field(change) if is_whole_value else words.subject_before(line, term.start())


def _role(differ: Differ, change: Change, line: str, offset: int) -> _Role:
    term = words.term_at(line, offset)
    subject = _subject(change, line, term)
    action = ""
    if change.path[2:3] == ("steps",) and change.path[4:5] == ("with",):
        step = dig(differ.new, "jobs", str(change.job), "steps")[change.path[3]]
        action = to_text(step.get("uses")).partition("@")[0]
    return _Role(_field(change), action, subject, "" if subject else term[0])


def _hits(differ: Differ, change: Change, texts: tuple[str, str]) -> list[_Hit] | None:
    """The edits of a line besides its renamed jobs. None if the line is better shown."""
    old, new = to_text(change.old), to_text(change.new)
    now = set(_JOB_ID.findall(new))
    followed = {old_id: new_id for old_id, new_id in differ.renamed.items() if new_id in now}
    line = _JOB_ID.sub(lambda found: followed.get(found[0], found[0]), old) if followed else old
    if (edits := words.edits(line, new)) is None:
        return None
    hits = []
    for edit in edits:
        role = _role(differ, change, line, edit.start)
        if words.is_self_explanatory(edit.old) or not words.is_term(edit.old):
            rule = _Rule("", *words.narrowed(edit))
        elif role.subject and change.path[0] not in _DECLARATIONS:
            rule = _Rule(role.subject, edit.old, edit.new)
        else:
            return None
        if not all(map(_stands_in, (edit.old, edit.new) * 2, (old, new, *texts))):
            return None
        hits.append(_Hit(rule, role, edit, change))
    return hits


def _joined_by_name(lines: dict[int, list[_Hit]]) -> dict[int, list[_Hit]]:
    """Where `cuda-12 → rocm-12` has shown that `cuda` is a name, `device: cuda` goes with it."""
    rules = {hit.rule for hits in lines.values() for hit in hits}

    def joined(hit: _Hit) -> _Hit:
        general = hit.rule._replace(subject="")
        return hit._replace(rule=general) if general in rules else hit

    return {key: list(map(joined, hits)) for key, hits in lines.items()}


@lru_cache(maxsize=256)
def _stands_in(side: str, text: str) -> bool:
    return next(words.occurrences(side, text), None) is not None


def _repeated_rules(lines: list[list[_Hit]]) -> set[_Rule]:
    """A rule is worth its line only if it helps to leave out two others."""
    while True:
        counts = Counter(rule for hits in lines for rule in {hit.rule for hit in hits})
        explained = [hits for hits in lines if all(counts[hit.rule] > 1 for hit in hits)]
        if len(explained) == len(lines):
            return set(counts)
        lines = explained


def _substitution(hits: list[_Hit]) -> Substitution:
    """It says as much as all places share: the whole term, and its subject."""
    subject, old, new = hits[0].rule
    if len({hit.edit[:2] for hit in hits}) == 1:
        old, new = hits[0].edit[:2]
    if len({hit.role.subject for hit in hits}) == 1:
        subject = hits[0].role.subject
    return Substitution(old, new, [hit.change.path for hit in hits], subject)


def _expected(
    differ: Differ, made: dict[_Rule, list[_Hit]], edited: list[Change], unchanged: list[Change]
) -> dict[int, str]:
    """What each line that lacks a substitution or a job's new id would be, by its `id`."""
    lines = [c for c in (*edited, *unchanged) if isinstance(c.new, str)]
    # What becomes one thing here and another there is decided place by place.
    outcomes = Counter((rule.subject, rule.old) for rule in made)
    uniform = [hits for rule, hits in made.items() if outcomes[rule.subject, rule.old] == 1]
    lacking: dict[int, tuple[str, dict[int, _Rule]]] = {}
    for change, offset, rule in (
        *_stale_job_ids(differ.renamed, lines),
        *(miss for hits in uniform for miss in _misses(differ, hits, lines)),
    ):
        lacking.setdefault(id(change), (change.new, {}))[1][offset] = rule
    expected = {}
    for key, (line, rules) in lacking.items():
        for offset, (_, old, new) in sorted(rules.items(), reverse=True):
            if line.startswith(old, offset):
                line = line[:offset] + new + line[offset + len(old) :]
        expected[key] = line
    return expected


def _misses(
    differ: Differ, hits: list[_Hit], lines: list[Change]
) -> Iterator[tuple[Change, int, _Rule]]:
    roles = Counter(hit.role for hit in hits)
    old, new = _substitution(hits)[:2]
    misses = defaultdict(list)
    for change in (c for c in lines if old in c.new and old in c.old):
        line = change.new
        if _COUNT_OR_SWITCH.fullmatch(line) or (old in new and new in line):
            continue
        for offset in words.occurrences(old, line):
            term = words.term_at(line, offset)
            # `a-b` is another name than `a`, unless `a` was replaced in such names too.
            is_whole = old.startswith(term[0]) or old != hits[0].edit.old
            if is_whole and _is_kept(change, offset, len(old)) and _acts(change, offset):
                misses[_role(differ, change, line, offset)].append((change, offset))
    for role, places in misses.items():
        if roles[role] >= _HITS_PER_MISS * len(places):
            yield from ((change, offset, _Rule("", old, new)) for change, offset in places)


def _stale_job_ids(
    renamed: dict[str, str], lines: list[Change]
) -> Iterator[tuple[Change, int, _Rule]]:
    """A job's id is also a suite's or a folder's name, so only some fields must follow it."""
    hits, misses = Counter[str](), defaultdict(list)
    for change in lines if renamed else ():
        before = set(_JOB_ID.findall(change.old)) & renamed.keys()
        new_ids = {renamed[job_id] for job_id in before}
        for found in _JOB_ID.finditer(change.new) if before else ():
            hits[_field(change)] += found[0] in new_ids
            if found[0] in before and _acts(change, found.start()):
                rule = _Rule("", found[0], renamed[found[0]])
                misses[_field(change)].append((change, found.start(), rule))
    for field, places in misses.items():
        if hits[field] >= _HITS_PER_MISS * len(places):
            yield from places


def _is_kept(change: Change, offset: int, size: int) -> bool:
    spans = [] if _is_unchanged(change) else words.differing_spans(change.old, change.new)
    return not any(start <= offset + size + 1 and offset <= end for _, _, start, end in spans)


def _acts(change: Change, offset: int) -> bool:
    """Not in what is only for people to read or to choose from."""
    is_step_name = change.path[-3:-2] == ("steps",) and change.path[-1] == "name"
    is_label = is_step_name or (change.path[0] in _DECLARATIONS and _field(change) != "default")
    return not (is_label or _COMMENT_OR_MESSAGE.search(change.new, 0, offset))


def _unchanged_lines(differ: Differ, changes: list[Change]) -> Iterator[Change]:
    touched = defaultdict(list)
    for change in changes:
        if change.kind in ("changed", "removed") and not change.is_reordering:
            touched[change.old_path].append(change.old_lines)

    def walk(value: Any, place: Place) -> Iterator[Change]:
        place = differ.moves.get(place.old, place)
        spans = touched.get(place.old, [])
        if None in spans or place.old[2:3] == ("needs",):
            return
        if isinstance(value, dict):
            for key, item in value.items():
                yield from walk(item, place.key(key))
        elif isinstance(value, list):
            for index, item in enumerate(value):
                label = item_label(place.label, item, index)
                yield from walk(item, Place((*place.old, index), (*place.new, index), label))
        elif isinstance(value, str):
            edited = {number for span in spans for number in span or ()}
            kept = (line for number, line in enumerate(value.split("\n")) if number not in edited)
            yield from (place.change("changed", line, line) for line in kept)

    return walk(differ.old, Place())
