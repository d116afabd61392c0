"""Gives each entry the style, the quotes, the indentation and the order that most copies have."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from copy import deepcopy
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any, TypeVar

from generator.compare.normalise import normalised_field
from generator.rewrite.tidy.counterparts import Counterparts, EntryChange, majority
from generator.rewrite.tidy.directives import is_directive
from generator.rewrite.tidy.entries import TextEntry
from generator.rewrite.tidy.proof import is_string, order_matters
from generator.yamlfile.reader import Entries, Items, Node, Scalar
from generator.yamlfile.scalars import plain_value

_T = TypeVar("_T")

ORDER, INDENTATION = "order of keys", "indentation"
# GitHub reads these words as strings, but the many tools that use YAML 1.1 read them as booleans.
# So quotes are never added to them or removed from them.
_YAML_1_1_BOOLEANS = {"on", "off", "yes", "no", "y", "n"}


def layout_changes(root: Counterparts, fixed: str | None) -> Iterator[EntryChange]:
    """Yield the changes that give every entry the layout of the majority.

    If `fixed` names a variant, the others follow that variant instead of the majority.
    """
    habits = _UsualIndentation(root)
    # Rewording a line that has a directive would be rejected later anyway. Skipping such lines here
    # saves parsing the whole file once for each.
    marked = {entry for top in root.entries.values() for entry in _on_marked_lines(top)}
    for group in root.walk():
        voters = {fixed: group.entries[fixed]} if fixed in group.entries else group.entries
        models = list(voters.values())
        rewordings = (
            *_key_changes(group, models),
            *_value_changes(group, models),
            *_style_changes(group, models),
        )
        yield from (change for change in rewordings if change.entry not in marked)
        yield from _indentation_changes(group, voters, habits)
        for change in _order_changes(group, models):
            if not (change.entry in marked and (change.entry.compact or change.entry.flow)):
                yield change


def _on_marked_lines(entry: TextEntry) -> Iterator[TextEntry]:
    """Yield the entries on a line that has a comment for a tool, above it or at its end."""
    is_marked = is_directive(entry.comment, entry.value) or any(
        is_directive(note.text) for note in entry.above
    )
    if is_marked and entry.flow:
        yield from entry.walk()
    elif is_marked:
        yield entry
        if entry.compact:
            yield entry.children[0]
    for child in entry.children:
        yield from _on_marked_lines(child)


def _majorities(votes: Iterable[tuple[Hashable, _T]]) -> dict[Hashable, _T]:
    """Return the most frequent answer to each question, given (question, answer) pairs."""
    answers = defaultdict(list)
    for question, answer in votes:
        answers[question].append(answer)
    return {question: majority(each) for question, each in answers.items()}


def _key_changes(group: Counterparts, models: list[TextEntry]) -> Iterator[EntryChange]:
    """Yield changes that even out the quotes around a key and the spaces after it."""
    heads = _majorities((model.name, model.head) for model in models)
    gap = majority(model.gap for model in models)
    for variant, entry in group.entries.items():
        yield EntryChange(variant, entry, "quotes", {"head": heads.get(entry.name, entry.head)})
        yield EntryChange(variant, entry, "spacing", {"gap": gap})


def _value_changes(group: Counterparts, models: list[TextEntry]) -> Iterator[EntryChange]:
    """Yield changes that write equal values the same way, and give strings the same quotes."""
    # Most values are already written alike, and voting on them would change nothing.
    texts = {(entry.value, entry.body) for entry in group.entries.values()}
    if len(texts) == 1 and not any(entry.children for entry in group.entries.values()):
        return
    firsts: dict[Hashable, TextEntry] = {}
    votes = []
    for model in filter(_is_replaceable, models):
        content = content_of(model.node, model.path)
        votes.append((content, firsts.setdefault((content, model.value, model.body), model)))
    usual = _majorities(votes)
    quotes = [_quote(model) for model in models if _is_short_string(model)]
    quote = majority(quotes) if quotes else None
    for variant, entry in group.entries.items():
        if not _is_replaceable(entry):
            continue
        model = usual.get(content_of(entry.node, entry.path), entry)
        value, body = model.value, model.body
        if _is_short_string(model) and quote is not None:
            value = _quoted(model, quote)
        if body or not model.children:
            kind = "quotes" if value.strip("'\"") == entry.value.strip("'\"") else "style"
            fields: dict[str, Any] = {"value": value, "body": body, "children": [], "flow": None}
            yield EntryChange(variant, entry, kind if body == entry.body else "style", fields)
        elif not entry.children:
            fields = {"children": deepcopy(model.children), "flow": model.flow, "step": model.step}
            yield EntryChange(variant, entry, "style", {"value": "", "body": (), **fields})


def _is_replaceable(entry: TextEntry) -> bool:
    """Tell whether the value can be rewritten without losing a comment, anchor or alias."""
    if isinstance(entry.node, Scalar):
        is_below = not entry.value and any(line.startswith(("#", "&")) for line in entry.body)
        return not is_below and not entry.value.startswith(("&", "*", "!"))
    if len(entry.path) < 2 or _has_notes(entry):
        return False
    texts = (text for each in entry.walk() for text in (each.value, *each.body))
    return not any(word[0] in "#&*" for text in texts for word in text.replace("[", " ").split())


def _has_notes(entry: TextEntry) -> bool:
    """Tell whether there is a comment anywhere inside the entry's children."""
    inside = (each for child in entry.children for each in child.walk())
    return any(each.comment or any(n.text for n in each.above + each.below) for each in inside)


def content_of(node: Node, path: tuple[str, ...]) -> Hashable:
    """Return a key that is equal for values that mean the same, however they are written."""
    if isinstance(node, Entries):
        return "map", tuple((key.text, content_of(value, ())) for key, value in node.pairs)
    if isinstance(node, Items):
        return tuple(content_of(item, ()) for item in node.items)
    assert isinstance(node, Scalar)
    if not is_string(node) or node.text.lower() in _YAML_1_1_BOOLEANS:
        return bool(node.style), node.text
    if order_matters(path):
        return node.text
    return str(normalised_field(path[-1] if path else "", node.text))


def _is_short_string(entry: TextEntry) -> bool:
    node = entry.node
    is_text = isinstance(node, Scalar) and is_string(node) and "\n" not in node.text
    return is_text and not entry.body and entry.value[:1] not in "&*|>"


def _quote(entry: TextEntry) -> str:
    return entry.value[0] if entry.value[0] in "'\"" else ""


def _quoted(entry: TextEntry, quote: str) -> str:
    """Return the value written with `quote`, or unchanged if that could alter its meaning."""
    assert isinstance(entry.node, Scalar)
    text = entry.node.text
    if quote == _quote(entry) or (quote and quote in text) or not text.isprintable():
        return entry.value
    if text.lower() in _YAML_1_1_BOOLEANS and not (quote and _quote(entry)):
        return entry.value
    if quote:
        return f"'{text}'" if quote == "'" else json.dumps(text, ensure_ascii=False)
    needs_quotes = (
        not isinstance(plain_value(text), str) or text[0] in "!&*|>@`%#[{" or ": " in text
    )
    return entry.value if needs_quotes else text


def _style_changes(group: Counterparts, models: list[TextEntry]) -> Iterator[EntryChange]:
    """Yield changes that give a list or mapping the majority's flow or block style.

    Flow style has no room for comments, so a comment in any copy selects block style for all.
    """
    models = [model for model in models if model.children]
    collections = {v: entry for v, entry in group.entries.items() if entry.children}
    if not models:
        return
    flows = [model.flow for model in models if model.flow]
    fits = bool(flows) and not any(
        _has_notes(entry) or entry.value or any(each.body for each in entry.walk())
        for entry in collections.values()
    )
    flow = majority(flows) if fits and majority(bool(model.flow) for model in models) else None
    compact = majority(model.compact for model in models)
    for variant, entry in collections.items():
        yield EntryChange(
            variant, entry, "spacing" if flow and entry.flow else "style", {"flow": flow}
        )
        if not (entry.value or entry.comment):
            yield EntryChange(variant, entry, "style", {"compact": compact})


def _nesting(entry: TextEntry) -> Hashable:
    """Return the entry's kind of nesting. A file may indent each kind differently."""
    return bool(entry.path), entry.head == "-", entry.is_list, bool(entry.body)


def _is_indented(entry: TextEntry) -> bool:
    return bool(entry.body or (entry.children and not entry.flow))


class _UsualIndentation:
    """The usual indentation of each copy, for blocks that only some of the copies have."""

    def __init__(self, root: Counterparts) -> None:
        self.copy_count = len(root.entries)
        self._own = {
            variant: _majorities((_nesting(e), e.step) for e in top.walk() if _is_indented(e))
            for variant, top in root.entries.items()
        }
        self._usual = _majorities(habit for own in self._own.values() for habit in own.items())

    def step(self, variant: str, entry: TextEntry) -> int:
        """Return the majority's indentation, unless the entry is an exception in its own file."""
        nesting = _nesting(entry)
        return self._usual[nesting] if entry.step == self._own[variant][nesting] else entry.step


def _indentation_changes(
    group: Counterparts, voters: dict[str, TextEntry], habits: _UsualIndentation
) -> Iterator[EntryChange]:
    is_shared = len(group.entries) == habits.copy_count
    steps = _majorities(
        (model.is_list, model.step if is_shared else habits.step(voter, model))
        for voter, model in voters.items()
        if _is_indented(model)
    )
    for variant, entry in group.entries.items():
        if entry.is_list in steps:
            kind = INDENTATION if _is_indented(entry) else ""
            yield EntryChange(variant, entry, kind, {"step": steps[entry.is_list]})


def _order_changes(group: Counterparts, models: list[TextEntry]) -> Iterator[EntryChange]:
    """Yield changes that put a mapping's keys in one order, if the copies' orders conflict."""
    if any(entry.is_list or order_matters(entry.path) for entry in group.entries.values()):
        return
    place = {entry: child for child in group.children for entry in child.entries.values()}
    orders = {entry: [place[child] for child in entry.children] for entry in group.entries.values()}
    if not _conflict(list(orders.values())):
        return
    # Start with the copy that agrees most with the others about which key follows which.
    votes = Counter(pair for model in models for pair in pairwise(orders[model]))
    ranked = sorted(
        models, key=lambda m: sum(len(models) - 2 * votes[pair] for pair in pairwise(orders[m]))
    )
    merged: list[Counterparts] = []
    for entry in (*ranked, *group.entries.values()):
        at = 0
        for key in orders[entry]:
            if key not in merged:
                merged.insert(at, key)
            at = merged.index(key) + 1
    for variant, entry in group.entries.items():
        children = [key.entries[variant] for key in merged if variant in key.entries]
        yield EntryChange(variant, entry, ORDER, {"children": children})


def _conflict(orders: list[list[Counterparts]]) -> bool:
    """Tell whether no single order agrees with all of the given orders."""
    sorter: TopologicalSorter[Counterparts] = TopologicalSorter()
    for earlier, later in (pair for order in orders for pair in pairwise(order)):
        sorter.add(later, earlier)
    try:
        sorter.prepare()
    except CycleError:
        return True
    return False
