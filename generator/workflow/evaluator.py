"""Evaluates expressions as GitHub does, letting what is unknown spread only as far as it must."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from generator.workflow import expressions
from generator.workflow.expressions import STATUS_FUNCTIONS, Expression, ExpressionError
from generator.workflow.functions import FUNCTIONS, EvaluationError
from generator.workflow.schema import CONTEXTS
from generator.workflow.unknown import PartlyKnown, Unknown, decided, truth_of, unknowns_in
from generator.workflow.values import lookup, loosely_equal, loosely_less, to_number
from generator.yamlfile.scalars import to_text

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": loosely_equal,
    "!=": lambda a, b: not loosely_equal(a, b),
    "<": loosely_less,
    ">": lambda a, b: loosely_less(b, a),
    "<=": lambda a, b: loosely_equal(a, b) or loosely_less(a, b),
    ">=": lambda a, b: loosely_equal(a, b) or loosely_less(b, a),
}
_ABSENT = object()
_EITHER = Unknown(is_boolean=True)


class _Filtered(list[Any]):
    """The result of `.*`. Later accessors apply to each of its items."""


# Never changed, but `frozen` would triple the cost of making one, which each matrix row does.
@dataclass(slots=True)
class Scope:
    """A context that is not given is unknown."""

    contexts: Mapping[str, Any] = field(default_factory=dict)
    # The results of success(), failure() and cancelled().
    status: Mapping[str, Any] = field(default_factory=dict)
    # Values that the user vouches for, by lower-case dotted path. They win over the contexts.
    assumed: Mapping[str, Any] = field(default_factory=dict)

    def having(self, **contexts: Any) -> Scope:
        return Scope({**self.contexts, **contexts}, self.status, self.assumed)

    def resolve(self, value: Any) -> Any:
        """A workflow's value with its expressions evaluated. One that fails is unknown."""
        if isinstance(value, str):
            return self._resolve_text(value) if "${{" in value else value
        if isinstance(value, list):
            return [new for item in value for new in self._resolve_item(item)]
        if isinstance(value, dict):
            return {key: self.resolve(item) for key, item in value.items()}
        return value

    def _resolve_item(self, item: Any) -> list[Any]:
        """An expression that gives a list is spliced into the list that it stands in."""
        resolved = self.resolve(item)
        return resolved if isinstance(item, str) and isinstance(resolved, list) else [resolved]

    def _resolve_text(self, text: str) -> Any:
        try:
            parts = [p if isinstance(p, str) else self.evaluate(p) for p in expressions.split(text)]
        except (ExpressionError, EvaluationError):
            return Unknown()
        if len(parts) == 1:
            return parts[0]
        if any(isinstance(part, Unknown) for part in parts):
            has_text = any(isinstance(part, str) and part for part in parts)
            return Unknown.because_of(parts, truth=has_text or None)
        return "".join(map(to_text, parts))

    def fill(self, value: Any) -> str:
        """A value as text, with each expression that is unknown left standing."""
        if "${{" not in (text := to_text(value)):
            return text
        try:
            sources = _sources_in(text)
        except ExpressionError:
            return text
        results = [self.resolve(source) for source in sources]
        pairs = zip(sources, results, strict=True)
        return "".join(raw if isinstance(done, Unknown) else to_text(done) for raw, done in pairs)

    def holds(self, condition: str) -> Any:
        """The value of an `if`. Raises if GitHub could not evaluate it either."""
        return self.evaluate(condition_tree(condition))

    def truth(self, node: Expression) -> bool | None:
        """None if that is unknown, or if the expression fails."""
        try:
            return truth_of(self.evaluate(node))
        except EvaluationError:
            return None

    def truth_of_if(self, condition: str) -> bool | None:
        """None also if the condition is malformed."""
        try:
            return self.truth(condition_tree(condition))
        except ExpressionError:
            return None

    def evaluate(self, node: Expression) -> Any:
        kind = node.kind
        if kind == "literal":
            return node.value
        if node.reference:
            return self._referred(node)
        if kind == "index":
            return _index(*map(self.evaluate, node.operands))
        if kind in ("&&", "||"):
            return self._chain(node, decisive=kind == "||")
        if kind == "call":
            return self._call(node)
        values = [self.evaluate(operand) for operand in node.operands]
        if kind == "!":
            truth = truth_of(values[0])
            return Unknown.because_of(values, is_boolean=True) if truth is None else not truth
        if kind == "filter":
            return _filter(values[0])
        if Unknown in map(type, values):
            return decided(_COMPARISONS[kind], *values)
        return _COMPARISONS[kind](*values)

    def _referred(self, node: Expression) -> Any:
        """The value of a plain `a.b.c`."""
        if node.dotted in self.assumed:
            return self.assumed[node.dotted]
        context = node.reference[0]
        is_given = context in self.contexts
        if node.operands and (is_given or self.assumed):
            target, key = node.operands
            return _index(self._referred(target), key.value)
        return self.contexts[context] if is_given else _unknown_at(node.reference)

    def _chain(self, node: Expression, decisive: bool) -> Any:
        """`&&` and `||` give the first operand whose truth is `decisive`, else the last."""
        undecided: list[Unknown] = []
        for operand in node.operands:
            try:
                value = self.evaluate(operand)
            except EvaluationError:
                if not undecided:
                    raise
                value = Unknown()
            truth = truth_of(value)
            if truth is decisive:
                break
            if truth is None:
                undecided.append(value)
        is_only_last_undecided = truth is None and len(undecided) == 1
        if not undecided or is_only_last_undecided:
            return value
        last_is_boolean = value.is_boolean if isinstance(value, Unknown) else type(value) is bool
        all_boolean = last_is_boolean and all(each.is_boolean for each in undecided)
        settled = decisive if truth is decisive else None
        if all_boolean and settled is not None:
            return settled
        return Unknown.because_of([*undecided, value], all_boolean, settled)

    def _call(self, node: Expression) -> Any:
        name = node.value
        if name in STATUS_FUNCTIONS:
            overall = name == "always" or self.status.get(name, _EITHER)
            return self._status_of_jobs(node, overall) if node.operands else overall
        if name == "case":
            return self._case(node.operands)
        values = [self.evaluate(operand) for operand in node.operands]
        if name in FUNCTIONS and not unknowns_in(values):
            return FUNCTIONS[name](*values)
        if name in ("startswith", "endswith"):
            return decided(FUNCTIONS[name], *values)
        searches_list = name == "contains" and isinstance(values[0], list)
        if searches_list and not unknowns_in(values[1]):
            found = [decided(loosely_equal, item, values[1]) for item in values[0]]
            if True in found or not unknowns_in(found):
                return True in found
        if searches_list and not values[0]:
            return False
        return Unknown.because_of(values, is_boolean=name in expressions.PREDICATES)

    def _status_of_jobs(self, node: Expression, overall: Any) -> Any:
        """GitHub takes `success('job')` without saying what it means.

        So it is known only where the named jobs and all the job's needs give one answer.
        """
        needs = self.contexts.get("needs")
        results = [_index(_index(needs, self.evaluate(job)), "result") for job in node.operands]
        if not all(isinstance(result, str) for result in results):
            return Unknown.because_of([overall, results], is_boolean=True)
        named = (all if node.value == "success" else any)(r == node.value for r in results)
        return named if named is overall else Unknown.because_of([overall], is_boolean=True)

    def _case(self, operands: tuple[Expression, ...]) -> Any:
        for predicate, result in zip(operands[::2], operands[1::2], strict=False):
            chosen = self.evaluate(predicate)
            if isinstance(chosen, Unknown):
                return Unknown(chosen.wants)
            if not isinstance(chosen, bool):
                raise EvaluationError("a predicate of case() is not a boolean")
            if chosen:
                return self.evaluate(result)
        return self.evaluate(operands[-1])


@lru_cache(maxsize=8192)
def condition_tree(condition: str) -> Expression:
    """An `if` as GitHub reads it: `success() && …`, unless it calls a status function itself."""
    try:
        parts = expressions.parse_condition(condition)
    except expressions.UnknownFunctionError as error:
        # GitHub may have added it. No scope has such a context, so the condition is unknown.
        name = f"{error.name}(…)"
        return Expression("context", value=name, reference=(name,))
    tree = parts[0]
    calls_status = any(isinstance(p, Expression) and p.calls(STATUS_FUNCTIONS) for p in parts)
    if len(parts) > 1 or not isinstance(tree, Expression):
        # Any text outside the wrapper makes a string that is never empty.
        tree = Expression("literal", value=True)
    return tree if calls_status else Expression("&&", (Expression("call", value="success"), tree))


@lru_cache(maxsize=8192)
def _sources_in(text: str) -> list[str]:
    parts = expressions.split(text)
    return [part if isinstance(part, str) else f"${{{{ {part} }}}}" for part in parts]


@lru_cache(maxsize=8192)
def _unknown_at(reference: tuple[str, ...]) -> Unknown:
    """A context that is newer than wfgen cannot be assumed, so nothing is said to settle it."""
    return Unknown.at(".".join(reference)) if reference[0] in CONTEXTS else Unknown()


def _filter(target: Any) -> Any:
    items: list[Any] = []
    for owner in target if isinstance(target, _Filtered) else [target]:
        if isinstance(owner, Unknown | PartlyKnown):
            return Unknown.because_of([owner])
        if isinstance(owner, dict | list):
            items += owner.values() if isinstance(owner, dict) else owner
    return _Filtered(items)


def _index(target: Any, key: Any) -> Any:
    if isinstance(key, str):
        if isinstance(target, Unknown):
            return target.member(key)
        if isinstance(target, dict) and key in target:
            return target[key]
    if isinstance(key, Unknown):
        return Unknown(key.wants)
    if isinstance(target, _Filtered):
        members = [_member(item, key) for item in target]
        return _Filtered([member for member in members if member is not _ABSENT])
    found = _member(target, key)
    return None if found is _ABSENT else found


def _member(target: Any, key: Any) -> Any:
    if isinstance(target, Unknown):
        return target.member(to_text(key))
    if isinstance(key, (dict, list)):
        return _ABSENT
    if isinstance(target, dict):
        found = lookup(target, name := to_text(key), _ABSENT)
        if found is _ABSENT and isinstance(target, PartlyKnown):
            return target.rest.member(name)
        return found
    if isinstance(target, list) and 0 <= to_number(key) < len(target):
        return target[math.floor(to_number(key))]
    return _ABSENT
