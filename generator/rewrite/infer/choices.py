"""Conditions that compare a knob with one of its `choices`, where that spares switches."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Sequence

from generator.rewrite.infer import guesses
from generator.rewrite.infer.conditionals import Conditional, Variants
from generator.rewrite.infer.knob_draft import KnobDraft
from generator.rewrite.infer.naming import shared_switches
from generator.rewrite.infer.naming.words import variants_word
from generator.rewrite.infer.questions import Question, unanswered

# An `if` with an `else` is a yes or a no. One more branch makes it a choice.
_LEAST_CHOICES = 3
# A value that reads well in a condition. A number is mostly a version, and will be followed.
_CHOICE = re.compile(r"[-_]?[A-Za-z][\w.+-]*")


def decide_choices(
    questions: list[Question], everyone: Sequence[str], printed: Sequence[KnobDraft]
) -> None:
    """Asks `compiler == "clang"` where a text knob groups the variants as a conditional does, and
    makes such a knob for a chain that would need several new switches."""
    chains: dict[Conditional, list[Question]] = {}
    for question in questions:
        chains.setdefault(question.conditional, []).append(question)
    switched = {side for chain in chains.values() if not chain[1:] for side in chain[0].sides}
    knobs = sorted(filter(_can_steer, printed), key=lambda knob: not knob.names_variant)
    for conditional, chain in chains.items():
        groups = {branch.variants for branch in conditional.branches}
        groups |= {conditional.domain.difference(*groups)} - {frozenset()}
        knob = next((each for each in knobs if _groups_by(each, conditional) == groups), None)
        if knob and not knob.names and len(groups) == len(conditional.domain):
            continue
        unswitched = sum(each.branch.variants not in switched for each in chain)
        if not knob and len(conditional.branches) >= _LEAST_CHOICES and unswitched > 1:
            knobs.append(knob := _choice_knob(conditional, everyone))
        if knob:
            knob.needs_choices = True
            for question in chain:
                value = knob.values[min(question.branch.variants)]
                question.answer(f"{{}} == {json.dumps(value)}", knob)
    for knob in (each for each in knobs if each.needs_choices and not each.names):
        for question in unanswered(questions):
            _ask_for_one_value(question, knob)


def _ask_for_one_value(question: Question, knob: KnobDraft) -> None:
    """Once the template asks for `arch`, a switch for just one of its values would repeat it."""
    # Any knob may tell just two variants apart.
    if len(question.domain) == len(question.sides) or not question.domain <= knob.values.keys():
        return
    inside = {knob.values[variant] for variant in question.branch.variants}
    outside = {knob.values[variant] for variant in question.domain - question.branch.variants}
    operator, values = ("!=", outside) if len(inside) > 1 else ("==", inside)
    if len(values) == 1 and inside.isdisjoint(outside):
        question.answer(f"{{}} {operator} {json.dumps(values.pop())}", knob)


def _can_steer(knob: KnobDraft) -> bool:
    """Whether it sorts the variants into kinds. One that differs in every variant does not: a new
    variant would have a new value, and silently lose the block."""
    counts = Counter(knob.values.values())
    are_words = all(map(_CHOICE.fullmatch, counts)) and not guesses.is_small_number(counts)
    return are_words and (max if knob.names_variant else min)(counts.values()) > 1


def _groups_by(knob: KnobDraft, conditional: Conditional) -> set[Variants]:
    values, domain = knob.values, conditional.domain
    if not domain <= values.keys():
        return set()
    return {frozenset(v for v in domain if values[v] == values[each]) for each in domain}


def _choice_knob(conditional: Conditional, everyone: Sequence[str]) -> KnobDraft:
    values = dict.fromkeys(everyone, "none")
    for branch in conditional.branches:
        word = variants_word(branch.variants, everyone)
        is_free = word and word not in (*values.values(), "true", "false")
        values |= dict.fromkeys(branch.variants, word if is_free else min(branch.variants))
    return KnobDraft(values, names=shared_switches.choice_names(conditional.content))


def decide_cosmetic(questions: list[Question], everyone: Sequence[str]) -> None:
    """One knob for all of it, however the variants group, so that one `converge` ends it."""
    if len({question.sides for question in questions}) > 1:
        knob = KnobDraft({name: name for name in everyone}, needs_choices=True)
        knob.names = list(questions[0].subject.names)
        for question in questions:
            members = [name for name in everyone if name in question.branch.variants]
            source = f"in {json.dumps(members)}" if members[1:] else f"== {json.dumps(members[0])}"
            question.answer(f"{{}} {source}", knob)
