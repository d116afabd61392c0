"""Folds an edit that repeats into one substitution, and lists every place that lacks it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from generator.compare.changes import Change, Comparison, Substitution, join_adjacent_lines
from generator.compare.differ import Differ, Place, item_label
from generator.compare.normalise import normalised
from generator.workflow.model import Workflow

_TOKEN = re.compile(r"[^\W_]+(?:\.[0-9]+)*|\s+|.", re.DOTALL)
_NAME = re.compile(r"[\w-]+")
_WORD_BEFORE = re.compile(r"(?:[\w.-]{1,80}[@:= ]?)?\Z")
_WORD_AFTER = re.compile(r"[\w.-]*")
_LONGEST_LINE = 2_000
# An edit is a rule only if it is made at least this many times for each time that it is not.
_HITS_PER_MISS = 2


class _Line(NamedTuple):
    """A line of text that both files have, changed or not."""

    change: Change
    # What it would be if every substitution so far had been made, and what those really made of it.
    expected: str
    explained: str

    @property
    def field(self) -> str:
        return next(key for key in reversed(self.change.path) if isinstance(key, str))


class _Rule(NamedTuple):
    old: str
    new: str

    def occurrences(self, text: str) -> list[int]:
        if self.old not in text:
            return []
        # Where text is only appended, `a-b` is another name than `a`, not a place that lacks it.
        edge = r"[\w-]" if self.old in self.new or self.new in self.old else r"[^\W_]"
        before = f"(?<!{edge})" if self.old[0].isalnum() else ""
        after = rf"(?!{edge}|\.[0-9])" if self.old[-1].isalnum() else ""
        return [found.start() for found in re.finditer(before + re.escape(self.old) + after, text)]

    def applied(self, text: str, offsets: list[int]) -> str:
        for offset in sorted(offsets, reverse=True):
            text = text[:offset] + self.new + text[offset + len(self.old) :]
        return text


def compare(old: Workflow, new: Workflow) -> Comparison:
    return fold(Differ(normalised(old), normalised(new)))


def fold(differ: Differ) -> Comparison:
    changes = [change for change in differ.changes if change.kind != "renamed"]
    edited = [change for change in changes if _is_line_edit(change)]
    if not differ.renamed and len(edited) < 2:
        return Comparison({}, [], join_adjacent_lines(changes))
    lines = [_Line(c, c.old, c.old) for c in (*edited, *_unchanged_lines(differ, changes))]
    _follow_renames(lines, differ.renamed)
    substitutions = _find_substitutions(lines)
    outcomes = {id(line.change): line for line in lines}
    kept = []
    for change in [*changes, *(line.change for line in lines[len(edited) :])]:
        line = outcomes.get(id(change))
        if line and line.expected != line.explained:
            kept.append(change._replace(expected=line.expected))
        elif not line or line.explained != change.new:
            kept.append(change)
    return Comparison(differ.renamed, substitutions, join_adjacent_lines(kept))


def _is_line_edit(change: Change) -> bool:
    return change.kind == "changed" and all(
        isinstance(text, str) and "\n" not in text and len(text) < _LONGEST_LINE
        for text in (change.old, change.new)
    )


def _unchanged_lines(differ: Differ, changes: list[Change]) -> Iterator[Change]:
    touched = defaultdict(list)
    for change in (change for change in changes if change.kind in ("changed", "removed")):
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


def _follow_renames(lines: list[_Line], renamed: dict[str, str]) -> None:
    """A job's id is also a suite's or a folder's name, so only some fields must follow it."""
    hits, misses = Counter[str](), Counter[str]()
    outcomes = {}
    for index, line in enumerate(lines if renamed else []):
        mentions = [found for found in _NAME.finditer(line.explained) if found[0] in renamed]
        now = Counter(_NAME.findall(line.change.new))
        now.subtract(_NAME.findall(line.explained))
        expected = explained = line.explained
        for found in reversed(mentions):
            rule = _Rule(found[0], renamed[found[0]])
            made = now[rule.new] > 0
            now[rule.new] -= 1
            (hits if made else misses)[line.field] += 1
            expected = rule.applied(expected, [found.start()])
            explained = rule.applied(explained, [found.start()] if made else [])
        outcomes[index] = (expected, explained)
    for index, (expected, explained) in outcomes.items():
        field = lines[index].field
        must = field in ("if", "options") or hits[field] >= _HITS_PER_MISS * misses[field]
        lines[index] = _Line(lines[index].change, expected if must else explained, explained)


def _find_substitutions(lines: list[_Line]) -> list[Substitution]:
    edits = [_edits(line) for line in lines]
    found: list[Substitution] = []
    while choice := _best_rule(lines, edits):
        rule, fields = choice
        places = []
        for index, line in enumerate(lines):
            if line.field in fields and (everywhere := rule.occurrences(line.expected)):
                made = edits[index].get(rule) or _made_everywhere(rule, line)
                places += [line.change.path] * len(made)
                explained = rule.applied(line.explained, made)
                lines[index] = _Line(
                    line.change, rule.applied(line.expected, everywhere), explained
                )
                edits[index] = _edits(lines[index])
            edits[index].pop(rule, None)
        if places:
            found.append(Substitution(rule.old, rule.new, places))
    return found


def _made_everywhere(rule: _Rule, line: _Line) -> list[int]:
    """For a line whose own edits were cut at other word ends than the rule's."""
    offsets = rule.occurrences(line.explained)
    gained = line.change.new.count(rule.new) - line.explained.count(rule.new)
    return offsets if gained >= len(offsets) and not rule.occurrences(line.change.new) else []


def _best_rule(
    lines: list[_Line], edits: list[dict[_Rule, list[int]]]
) -> tuple[_Rule, set[str]] | None:
    """The rule that saves the reader most, and the fields in which it holds."""
    made: dict[_Rule, Counter[str]] = defaultdict(Counter)
    spread = Counter(rule for each in edits for rule in each)
    for line, each in zip(lines, edits, strict=True):
        for rule, offsets in each.items():
            made[rule][line.field] += len(offsets)
    best, best_score = None, 0
    for rule, count in spread.most_common():
        hits = made[rule]
        if count < 2 or hits.total() <= best_score:
            continue
        misses = Counter[str]()
        for line in (line for line in lines if rule.old in line.explained):
            misses[line.field] += len(rule.occurrences(line.explained))
        misses.subtract(hits)
        fields = set(misses)
        if hits.total() < _HITS_PER_MISS * misses.total():
            fields = {field for field in hits if hits[field] >= _HITS_PER_MISS * misses[field]}
        score = sum(hits[field] - misses[field] for field in fields)
        if sum(hits[field] for field in fields) > 1 and score > best_score:
            best, best_score = (rule, fields), score
    return best


def _edits(line: _Line) -> dict[_Rule, list[int]]:
    """Each remaining edit of a line, bare and with its word around it, and where it is made."""
    old, new = line.explained, line.change.new
    found: dict[_Rule, list[int]] = {}
    if old == new:
        return found
    old_tokens, new_tokens = _TOKEN.findall(old), _TOKEN.findall(new)
    matcher = SequenceMatcher(None, old_tokens, new_tokens, autojunk=False)
    for tag, first, last, new_first, new_last in matcher.get_opcodes():
        if tag == "equal":
            continue
        start = sum(map(len, old_tokens[:first]))
        gone, come = "".join(old_tokens[first:last]), "".join(new_tokens[new_first:new_last])
        before = _WORD_BEFORE.search(old, 0, start)[0]  # type: ignore[index]
        after = _WORD_AFTER.match(old, start + len(gone))[0]  # type: ignore[index]
        if not (gone and come) and (gone + come).endswith(" "):
            after = ""
        options = {_Rule(gone, come): start} if gone and come else {}
        options[_Rule(before + gone + after, before + come + after)] = start - len(before)
        for rule, offset in options.items():
            if re.search(r"\w", rule.old) and offset in rule.occurrences(old):
                found.setdefault(rule, []).append(offset)
    return found
