"""Absorbs an edit that is just another value: of a knob, or in a data file.

It works by experiment. A value is taken if rendering with it makes some of the edits and no other
change, however the template got from the value to the text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from generator.base.alignment import line_edits
from generator.base.errors import Location, WfgenError
from generator.base.text import split_lines
from generator.family.model import Family, Variant
from generator.family.project import Project
from generator.family.source_file import SourceFile, typed
from generator.rewrite.absorb.baseline import distance
from generator.rewrite.absorb.edits import Edit, recut, word_edits
from generator.rewrite.infer.holes import WORDS
from generator.template.data import DataMapping
from generator.yamlfile.reader import Entries, Items, KeyPath, Node, Scalar
from generator.yamlfile.splice import with_item, with_value, without

_MOST_TRIALS = 60


class KnobMove(NamedTuple):
    knob: str
    # The new value, in the variants that get one.
    values: dict[str, Any]


class DataMove(NamedTuple):
    location: Location
    text: str
    # Whether it also changes files that were not edited so.
    spreads: bool


def knob_moves(project: Project, family: Family, edits: Sequence[Edit]) -> Iterator[KnobMove]:
    moves: dict[str, dict[str, Any]] = {}
    for variant in family.variants:
        own = [edit for edit in edits if edit.output.variant is variant]
        for knob, value in dict.fromkeys(_knob_guesses(project, variant, own)):
            setting = variant.settings[knob]._replace(value=value)
            trial = variant._replace(settings={**variant.settings, knob: setting})
            verdicts = [_verdict(project, family, trial, edit) for edit in own]
            if min(verdicts) >= 0 < max(verdicts):
                moves.setdefault(knob, {})[variant.name] = value
    return (KnobMove(knob, values) for knob, values in moves.items())


def data_move(project: Project, family: Family, edits: Sequence[Edit]) -> DataMove | None:
    files = {
        stem: SourceFile.read(project.snapshot, path, family.layout.matrices)
        for path in project.snapshot.yaml_files(family.folder)
        if (stem := path.rpartition("/")[2].rpartition(".")[0]) in family.data
    }
    guesses = (
        (stem, *guess)
        for edit in edits
        if edit
        for stem in files
        for guess in _data_guesses(files[stem], edit)
    )
    found = []
    for stem, path, text in list(dict.fromkeys(guesses))[:_MOST_TRIALS]:
        data = DataMapping({**family.data, stem: SourceFile(files[stem].path, text).data})
        trial = family._replace(data=data)
        verdicts = [_verdict(project, trial, edit.output.variant, edit) for edit in edits]
        if max(verdicts) > 0:
            found.append(DataMove(files[stem].location(path), text, min(verdicts) < 0))
            if not found[-1].spreads:
                return found[-1]
    return next(iter(found), None)


def _verdict(project: Project, family: Family, variant: Variant | None, edit: Edit) -> int:
    """1 if the trial makes only wanted changes in this file, 0 if it makes none, else -1."""
    try:
        output = project.render(family, edit.output.entry, variant)
    except WfgenError:
        return -1
    lines = split_lines(output.body)
    if output.path != edit.output.path or lines == edit.old:
        return 0 if output.path == edit.output.path else -1
    if len(lines) == len(edit.old) and distance(edit.old, lines) == _size(edit.old, lines):
        changed = [index for index, line in enumerate(lines) if line != edit.old[index]]
        if all(
            i in edit.became
            and _on_the_way(
                *(WORDS.findall(t) for t in (edit.old[i], lines[i], edit.new[edit.became[i]]))
            )
            for i in changed
        ):
            return 1
    in_place = _size(lines, edit.new) <= _size(edit.old, edit.new) - _size(edit.old, lines)
    return 1 if in_place and _on_the_way(edit.old, lines, edit.new) else -1


def _on_the_way(old: Sequence[str], between: Sequence[str], new: Sequence[str]) -> bool:
    return old != new and distance(old, between) + distance(between, new) == distance(old, new)


def _size(old: list[str], new: list[str]) -> int:
    return sum(end - start + d - c for start, end, c, d in line_edits(old, new))


def _knob_guesses(
    project: Project, variant: Variant, edits: list[Edit]
) -> Iterator[tuple[str, Any]]:
    for edit in filter(None, edits):
        spans = [(index, index + 1) for index in edit.changed] + [gap[:2] for gap in edit.gaps]
        near = {word for start, end in spans for word in _words_around(project, edit, start, end)}
        for knob, value in variant.values.items():
            if isinstance(value, bool) and (knob in near or "set" in near):
                yield knob, not value
            elif knob in near:
                others = (each.values[knob] for each in edit.output.family.variants)
                yield from ((knob, v) for v in others if isinstance(v, str | int) and v != value)
                for index in edit.changed if isinstance(value, str | int) else ():
                    for new in new_values(
                        str(value), edit.old[index], edit.new[edit.became[index]]
                    ):
                        yield knob, new if isinstance(value, str) else typed(new)


def _words_around(project: Project, edit: Edit, start: int, end: int) -> set[str]:
    """The words of the template's tags between the lines on either side of an edit."""
    first, last = edit.source_of(start - 1), edit.source_of(end)
    sources = project.engine.sources
    if first.file == last.file == edit.output.template and (first.line or 0) < (last.line or 0):
        lines = split_lines(sources[first.file])[
            first.line : last.line if end < len(edit.old) else None
        ]
        text = "\n".join(lines)
    else:
        text = "{% set %}" + "\n".join(sources.values())
    return set(re.findall(r"\w+", " ".join(re.findall(r"\{[{%](.*?)[%}]\}", text))))


def new_values(value: str, old: str, new: str) -> Iterator[str]:
    """What the value would have to become, for each place in the line where it might stand."""
    if not value:
        yield from (text for start, end, text in word_edits(old, new) if start == end)
        return
    for found in re.finditer(rf"(?<![0-9]){re.escape(value)}(?![0-9])", old):
        before, after = old[: found.start()], old[found.end() :]
        if new.startswith(before) and new.endswith(after) and len(new) >= len(before + after):
            yield new[len(before) : len(new) - len(after)]
        elif (cut := recut([before, value, after], new, [True, False, True])[1]) != value:
            yield cut


def _data_guesses(file: SourceFile, edit: Edit) -> Iterator[tuple[KeyPath, str]]:
    """Each with the place that it changes, and the file's text after it."""
    scalars = list(_scalars(file.root, ()))
    for index in edit.changed:
        old, new = edit.old[index], edit.new[edit.became[index]]
        for path, node in scalars:
            for value in new_values(node.text, old, new) if node.text else ():
                yield path, with_value(file.text, path, value if node.style else typed(value))
    items = [(path, node.text) for path, node in scalars if isinstance(path[-1], int) and node.text]
    for start, end, new_start, new_end in edit.gaps:
        for path, text in items:
            if any(text in line for line in edit.old[start:end]):
                yield path, without(file.text, path)
            for neighbour, added, offset in ((start - 1, new_start, 1), (end, new_end - 1, 0)):
                if new_start < new_end and 0 <= neighbour < len(edit.old):
                    for value in new_values(text, edit.old[neighbour], edit.new[added]):
                        yield path, with_item(file.text, path[:-1], int(path[-1]) + offset, value)


def _scalars(node: Node | None, path: KeyPath) -> Iterator[tuple[KeyPath, Scalar]]:
    if isinstance(node, Scalar) and path:
        yield path, node
    elif isinstance(node, Items):
        for index, item in enumerate(node.items):
            yield from _scalars(item, (*path, index))
    elif isinstance(node, Entries):
        for key, value in node.pairs:
            yield from _scalars(value, (*path, key.text))
