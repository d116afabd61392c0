"""Gives each conditional its condition. Differences that repeat or belong together share one."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from generator.rewrite.infer.conditionals import Branch, Conditional, Test, Variants, names_in
from generator.rewrite.infer.knob_draft import KnobDraft, Use
from generator.rewrite.infer.subjects import COSMETIC, Subject, common_start, own_words, subject_of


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
        each
        for conditional in conditionals
        for each in _questions(conditional, frozenset(everyone))
    ]
    for topic in COSMETIC:
        _decide_cosmetic([each for each in questions if each.subject.topic == topic], everyone)
    repeats = Counter((each.subject.topic, _split(each)) for each in questions)
    switches: dict[Hashable, list[KnobDraft]] = {}
    undecided = [question for question in questions if question.branch.test is None]
    for question in sorted(undecided, key=lambda each: not each.subject.jobs):
        subject = question.subject
        keys: list[Hashable] = [*subject.jobs] or [subject.topic]
        # What repeats elsewhere is a difference of its own, and not this script's.
        if subject.place and (subject.is_entry or repeats[subject.topic, _split(question)] == 1):
            keys.append(subject.place)
        of_jobs = [knob for name in sorted(question.mentions) for knob in switches.get(name, [])]
        related = [knob for key in keys for knob in switches.get(key, [])]
        namesakes = [knob for knob in known if knob.name == subject.names[0]]
        tests = (_test(knob, question) for knob in (*of_jobs, *related, *namesakes))
        test = next(filter(None, tests), None) or Test(
            "{}", question.branch.variants, KnobDraft({}, names=list(subject.names))
        )
        assert test.knob
        if test.knob in related and test.knob.names[:1] != subject.names[:1]:
            test.knob.names = [
                *common_start(test.knob, subject),
                *subject.general,
                *test.knob.names,
            ]
        for key in keys if test.knob not in of_jobs else []:
            switches.setdefault(key, []).append(test.knob)
        _answer(question, test)


def _split(question: _Question) -> frozenset[Variants]:
    return frozenset({question.branch.variants, question.domain - question.branch.variants})


def _test(knob: KnobDraft, question: _Question) -> Test | None:
    """The knob or its negation, if one of them tells the same variants apart."""
    agreements = {
        (variant in question.branch.variants, knob.values[variant])
        for variant in question.domain & knob.values.keys()
    }
    if agreements == {(True, True), (False, False)}:
        return Test("{}", question.branch.variants, knob)
    if agreements == {(True, False), (False, True)}:
        return Test("not {}", question.branch.variants, knob)
    return None


def _answer(question: _Question, test: Test) -> None:
    assert test.knob
    question.branch.test = test
    test.knob.uses.append(Use(question.branch.blocks[0]))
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


def _questions(conditional: Conditional, everyone: Variants) -> Iterable[_Question]:
    def rank(branch: Branch) -> tuple[int, int, int]:
        others = [each for each in conditional.branches if each is not branch]
        return (
            len(branch.variants),
            -len(own_words(branch, others)),
            -conditional.branches.index(branch),
        )

    earlier = [*conditional.earlier, *(test.negated(everyone) for test in conditional.earlier)]
    pending = sorted(conditional.branches, key=rank)
    ordered, domain, questions = [], conditional.domain, []
    while pending:
        fits = ((b, t) for t in earlier for b in pending if t.holds_in & domain == b.variants)
        branch, test = next(fits, (pending[0], None))
        if branch.variants != domain:
            branch.test = test
            others = [each for each in conditional.branches if each is not branch]
            mentions = _names(branch).difference(*map(_names, others))
            if test is None:
                questions.append(_Question(branch, domain, subject_of(branch, others), mentions))
        pending.remove(branch)
        ordered.append(branch)
        domain -= branch.variants
    conditional.branches = ordered
    return questions


def _names(branch: Branch) -> frozenset[str]:
    return frozenset(name for block in branch.blocks for name in names_in(block.text))
