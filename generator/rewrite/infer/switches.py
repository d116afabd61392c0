"""Gives each conditional its condition. Differences that repeat or belong together share one."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from generator.rewrite.infer.conditionals import Branch, Conditional, Test, Variants, names_in
from generator.rewrite.infer.knob_draft import KnobDraft, Use
from generator.rewrite.infer.naming.switch_rules import (
    COMMENTS,
    LAYOUT,
    Difference,
    Subject,
    subject_of,
    widened,
)


class _Question(NamedTuple):
    """A branch that needs a new condition."""

    branch: Branch
    # The variants that no earlier branch took.
    domain: Variants
    subject: Subject
    # The names that it has and the other branches lack.
    mentions: frozenset[str]


def decide(
    conditionals: Iterable[Conditional], everyone: Sequence[str], known: Sequence[KnobDraft]
) -> None:
    """Orders the branches and sets their tests. A switch in `known` is reused for its own name."""
    questions = [
        question
        for conditional in conditionals
        for question in _order_branches(conditional, frozenset(everyone))
    ]
    for topic in (LAYOUT, COMMENTS):
        _decide_cosmetic([each for each in questions if each.subject.topic == topic], everyone)
    switches = _Switches(questions, known)
    # Jobs go first, so that the lines that mention a job find its switch.
    for question in sorted(questions, key=lambda each: not each.subject.jobs):
        if question.branch.test is None:
            _answer(question, switches.test_for(question))


class _Switches:
    """Decides which differences share a switch. To split the variants alike is not enough: with
    two variants, every difference does."""

    def __init__(self, questions: list[_Question], known: Sequence[KnobDraft]) -> None:
        self._known = known
        self._repeats = Counter((each.subject.topic, _split(each)) for each in questions)
        # By job id, topic and place.
        self._switches: dict[Hashable, list[KnobDraft]] = {}

    def test_for(self, question: _Question) -> Test:
        """On the switch of a job that it mentions, or else of its topic or place, or else on the
        family's switch of its name, or else on a new one."""
        subject, keys = question.subject, self._keys(question)
        of_jobs, related = self._under(sorted(question.mentions)), self._under(keys)
        namesakes = [knob for knob in self._known if knob.name == subject.names[0]]
        fitting = (knob for knob in (*of_jobs, *related, *namesakes) if _source(knob, question))
        knob = next(fitting, None) or KnobDraft({}, names=list(subject.names))
        if knob in related:
            knob.names = widened(knob.names, subject)
        if knob not in of_jobs:
            for key in keys:
                self._switches.setdefault(key, []).append(knob)
        return Test(_source(knob, question) or "{}", question.branch.variants, knob)

    def _keys(self, question: _Question) -> list[Hashable]:
        subject = question.subject
        keys: list[Hashable] = [*subject.jobs] or [subject.topic]
        # What repeats elsewhere is a difference of its own, and not this script's.
        stands_once = self._repeats[subject.topic, _split(question)] == 1
        if subject.place and (subject.is_entry or stands_once):
            keys.append(subject.place)
        return keys

    def _under(self, keys: Iterable[Hashable]) -> list[KnobDraft]:
        return [knob for key in keys for knob in self._switches.get(key, [])]


def _split(question: _Question) -> frozenset[Variants]:
    return frozenset({question.branch.variants, question.domain - question.branch.variants})


def _source(knob: KnobDraft, question: _Question) -> str | None:
    """The knob or its negation, if one of them tells the same variants apart."""
    agreements = {
        (variant in question.branch.variants, knob.values[variant])
        for variant in question.domain & knob.values.keys()
    }
    if agreements == {(True, True), (False, False)}:
        return "{}"
    if agreements == {(True, False), (False, True)}:
        return "not {}"
    return None


def _answer(question: _Question, test: Test) -> None:
    assert test.knob
    question.branch.test = test
    test.knob.uses.append(Use(question.branch.lines[0]))
    for variant in sorted(question.domain):
        inside = variant in question.branch.variants
        test.knob.values.setdefault(variant, inside != test.source.startswith("not "))


def _decide_cosmetic(questions: list[_Question], everyone: Sequence[str]) -> None:
    """One knob for all of it, however the variants group, so that one `converge` ends it."""
    if len({_split(question) for question in questions}) > 1:
        knob = KnobDraft({name: name for name in everyone}, needs_choices=True)
        knob.names = list(questions[0].subject.names)
        for question in questions:
            members = [name for name in everyone if name in question.branch.variants]
            source = f"in {json.dumps(members)}" if members[1:] else f"== {json.dumps(members[0])}"
            _answer(question, Test(f"{{}} {source}", question.branch.variants, knob))


def _order_branches(conditional: Conditional, everyone: Variants) -> list[_Question]:
    """Gives back the conditions that the template had, and returns the branches that need one."""
    earlier = [*conditional.earlier, *(test.negated(everyone) for test in conditional.earlier)]
    differences = {
        branch: Difference(branch, [each for each in conditional.branches if each is not branch])
        for branch in conditional.branches
    }

    def rank(branch: Branch) -> tuple[int, int, int]:
        """The exception gets the test, and the usual case the `else`. Of two as rare, the one
        with more words to be named after, and then the later copy."""
        words = differences[branch].own_words
        return len(branch.variants), -len(words), -conditional.branches.index(branch)

    pending = sorted(conditional.branches, key=rank)
    ordered, domain, questions = [], conditional.domain, []
    while pending:
        fits = ((b, t) for t in earlier for b in pending if t.holds_in & domain == b.variants)
        branch, test = next(fits, (pending[0], None))
        if branch.variants != domain:
            branch.test = test
            if test is None:
                questions.append(_question(differences[branch], domain))
        pending.remove(branch)
        ordered.append(branch)
        domain -= branch.variants
    conditional.branches = ordered
    return questions


def _question(difference: Difference, domain: Variants) -> _Question:
    mentions = _names(difference.branch).difference(*map(_names, difference.others))
    return _Question(difference.branch, domain, subject_of(difference), mentions)


def _names(branch: Branch) -> frozenset[str]:
    return frozenset(name for line in branch.lines for name in names_in(line.text))
