"""Changes whom a one-off names, or ends it, in a template or in a table."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from generator.base.text import Splice, spliced
from generator.family.model import Family
from generator.family.one_offs import OneOff
from generator.family.source_file import SourceFile
from generator.family.tables.model import VARIANTS, WHY
from generator.rewrite.draft import Draft
from generator.rewrite.inlining import inlined
from generator.rewrite.table_edits import all_rows, without_row
from generator.rewrite.value_edits import with_changes
from generator.template.engine import Engine
from generator.template.one_offs import OnlyCall
from generator.template.structure import structure_of
from generator.yamlfile.splice import without

# A one-off gets a new list of names, or it ends: True gives it to all variants, and False to none.
OneOffFate = list[str] | bool

# An ended call is first replaced by one of these names, which is then inlined as a knob would be.
_ALWAYS, _NEVER = "wfgen_always", "wfgen_never"
# These are operands that make no difference to the condition around them.
_NEUTRAL = re.compile(
    rf"\b{_ALWAYS} and | and {_ALWAYS}\b|(?<! and )\b{_NEVER} or | or {_NEVER}\b(?! and )"
)


def edit_one_offs(draft: Draft, family: Family, outcomes: list[tuple[OneOff, OneOffFate]]) -> None:
    """Give each one-off its outcome. They must have been read from the draft as it is now."""
    engine = draft.project.engine
    calls: dict[str, list[tuple[OnlyCall, OneOffFate]]] = {}
    for one_off, outcome in outcomes:
        if one_off.call:
            calls.setdefault(one_off.location.file, []).append((one_off.call, outcome))
    for path, own in calls.items():
        draft.change(path, _with_calls_edited, own, engine)
    _edit_rows(draft, family, outcomes)


def _with_calls_edited(
    source: str, outcomes: Iterable[tuple[OnlyCall, OneOffFate]], engine: Engine
) -> str:
    source = spliced(source, [_call_splice(call, outcome) for call, outcome in outcomes])
    source = _NEUTRAL.sub("", source)
    source = spliced(source, _decided_conditions(source))
    return inlined(inlined(source, _ALWAYS, True, engine, {}), _NEVER, False, engine, {})


def _call_splice(call: OnlyCall, outcome: OneOffFate) -> Splice:
    """Return the splice that replaces the names in the call, or the call and its `not`."""
    tokens = call.tag.tokens
    index = [token.start for token in tokens].index(call.start)
    if isinstance(outcome, bool):
        start = tokens[index - 1].start if call.negated else call.start
        return start, call.end, _ALWAYS if outcome else _NEVER
    arguments = takewhile(lambda token: token.text not in ("why", ")"), tokens[index + 2 :])
    names = [token for token in arguments if token.kind == "string"]
    written = ", ".join(json.dumps(name, ensure_ascii=False) for name in outcome)
    return names[0].start, names[-1].end, written


def _decided_conditions(source: str) -> Iterator[Splice]:
    """Yield a splice for each condition that its last operand decides, as in `x and false`."""
    for tag in structure_of(source).tags:
        words = tag.words[1:]
        if tag.keyword in ("if", "elif") and "if" not in words:
            never = words[-2:] == ["and", _NEVER] and "or" not in words
            if never or words[-2:] == ["or", _ALWAYS]:
                yield tag.tokens[1].start, tag.tokens[-1].start, ""


def _edit_rows(draft: Draft, family: Family, outcomes: list[tuple[OneOff, OneOffFate]]) -> None:
    by_key = {one_off.key: outcome for one_off, outcome in outcomes}
    files = {one_off.location.file for one_off, _ in outcomes if one_off.row}
    rows = [
        (t, row) for t, row in all_rows(family) if row.variants and row.place.file.path in files
    ]
    # A row may merge its `variants` and `why` from an edited row above it. So every one-off row is
    # visited, from the top, and gets back what it should have kept.
    for table, row in rows:
        file, path = row.place
        outcome = by_key.get(row.one_off_key)
        keys = [VARIANTS] if WHY in table.columns else [VARIANTS, WHY]
        wanted = {key: file.at((*path, key)) for key in keys if outcome is not True}
        if isinstance(outcome, list):
            wanted[VARIANTS] = outcome
        cells = _parsed(file.path, draft.text(file.path)).at(path)
        for key in (key for key in keys if cells.get(key) != wanted.get(key)):
            if wanted.get(key) is None:
                draft.change(file.path, without, (*path, key))
            else:
                draft.change(file.path, with_changes, (*path, key), wanted[key])
    # Rows are removed from the bottom, so that the paths of the others stay valid.
    for _, row in reversed(rows):
        if by_key.get(row.one_off_key) is False:
            draft.change(row.place.file.path, without_row, row.place.path)


@lru_cache(maxsize=1)
def _parsed(path: str, text: str) -> SourceFile:
    """Return the parsed file. Most rows need no edit, and then share one result."""
    return SourceFile(path, text)
