"""Gives each conditional its condition, with one knob for each decision that the variants made."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from generator.rewrite.infer.choices import decide_choices, decide_cosmetic
from generator.rewrite.infer.conditionals import Conditional, Variants
from generator.rewrite.infer.knob_draft import KnobDraft
from generator.rewrite.infer.naming import shared_switches
from generator.rewrite.infer.naming.switch_rules import (
    COSMETIC,
)
from generator.rewrite.infer.questions import Question, order_branches, unanswered

# All the differences of a pair agree, so agreement is evidence only from three variants on.
_LEAST_TO_AGREE = 3
# What differs alike in this many steps was done on purpose, and has a reason of its own.
_LEAST_REPEATS = 3
# Nobody gives more reasons than this for the small ways in which two copies' steps have drifted.
_MOST_STEP_SWITCHES = 3


@dataclass(eq=False)
class _Switch:
    """The questions that one new switch answers."""

    questions: list[Question] = field(default_factory=list)
    # Which of its two sides is to be `true` is settled with its name.
    values: dict[str, bool] = field(default_factory=dict)

    def add(self, question: Question) -> None:
        self.questions.append(question)
        inside = next((self.values[v] for v in question.branch.variants if v in self.values), True)
        for variant in question.domain:
            self.values[variant] = inside == (variant in question.branch.variants)

    def side(self, value: bool) -> Variants:
        return frozenset(variant for variant, own in self.values.items() if own == value)


def decide(
    conditionals: Iterable[Conditional],
    everyone: Sequence[str],
    known: Sequence[KnobDraft],
    printed: Sequence[KnobDraft],
) -> None:
    """Orders the branches and sets their tests. `printed` are the new text knobs.

    A switch in `known` has its reason already, so it is reused only for its own name.
    """
    questions = [q for each in conditionals for q in order_branches(each, frozenset(everyone))]
    for topic in COSMETIC:
        decide_cosmetic([each for each in questions if each.subject.topic == topic], everyone)
    for question in unanswered(questions):
        _reuse_namesake(question, known)
    questions = unanswered(questions)
    cosmetic = [each for each in questions if each.subject.topic in COSMETIC]
    weighty = [each for each in questions if each.subject.topic not in COSMETIC]
    if any(len(each.domain) >= _LEAST_TO_AGREE for each in weighty):
        decide_choices(weighty, everyone, printed)
        switches = _by_agreement(unanswered(weighty))
    else:
        switches = _by_reason(weighty)
    for switch in (*switches, *_grouped(cosmetic, attrgetter("subject.topic"))):
        _settle(switch, everyone)


def _by_agreement(questions: list[Question]) -> list[_Switch]:
    """Differences that always agree or always disagree are one decision."""
    switches: list[_Switch] = []
    for question in sorted(questions, key=lambda each: -len(each.domain)):
        agreeing = [each for each in switches if question.agrees_with(each.values)]
        # Inside a block, few variants are left, and several switches may tell them apart.
        fitting = [
            *(each for each in agreeing if each.side(True) == question.branch.variants),
            *(each for each in agreeing if question.sides & {each.side(True), each.side(False)}),
            *(each for each in agreeing if question.domain <= each.values.keys()),
        ]
        if not fitting:
            switches.append(_Switch())
        (fitting[0] if fitting else switches[-1]).add(question)
    return switches


def _by_reason(questions: list[Question]) -> list[_Switch]:
    """For a pair: what its maintainer would explain separately. That is each topic, and each group
    of jobs with its mentions, but not each of many one-off differences in steps."""
    of_job = {job: each.subject.topic for each in questions for job in each.subject.jobs}

    def topic_of(question: Question) -> Hashable:
        jobs = question.subject.jobs or sorted(question.mentions & of_job.keys())
        return of_job[jobs[0]] if jobs else question.subject.topic

    repeats = Counter(each.subject.wording for each in questions)
    deliberate = {
        topic_of(each)
        for each in questions
        if not each.subject.steps_of or repeats[each.subject.wording] >= _LEAST_REPEATS
    }
    one_offs = [each for each in questions if topic_of(each) not in deliberate]
    # The finest of three ways to group them that leaves few enough switches.
    ways: list[Callable[[Question], Hashable]] = [topic_of, attrgetter("subject.steps_of")]
    way = next((w for w in ways if len({*map(w, one_offs)}) <= _MOST_STEP_SWITCHES), lambda _: "")
    return _grouped(questions, lambda q: topic_of(q) if topic_of(q) in deliberate else way(q))


def _grouped(questions: list[Question], key: Callable[[Question], Hashable]) -> list[_Switch]:
    switches: dict[Hashable, _Switch] = {}
    for question in questions:
        switches.setdefault((key(question), question.sides), _Switch()).add(question)
    return list(switches.values())


def _settle(switch: _Switch, everyone: Sequence[str]) -> None:
    jobs = {job for each in switch.questions for job in each.subject.jobs}
    guarded = [
        shared_switches.Guarded(each.subject, switch.side(switch.values[min(each.branch.variants)]))
        for each in switch.questions
        if each.subject.jobs or jobs.isdisjoint(each.mentions)
    ]
    true_in, names = shared_switches.named(guarded, frozenset(switch.values), everyone)
    knob = KnobDraft({v: v in true_in for v in everyone if v in switch.values}, names=names)
    for question in switch.questions:
        _answer_with_switch(question, knob)


def _reuse_namesake(question: Question, known: Sequence[KnobDraft]) -> None:
    name = question.subject.names[0]
    namesakes = (knob for knob in known if knob.name in (name, shared_switches.stem(name)))
    if knob := next((each for each in namesakes if question.agrees_with(each.values)), None):
        _answer_with_switch(question, knob)


def _answer_with_switch(question: Question, knob: KnobDraft) -> None:
    branches = question.conditional.branches
    if knob.values[min(question.branch.variants)]:
        question.answer("{}", knob)
    elif branches[-2:-1] == [question.branch] and branches[-1].variants in question.sides:
        # `if not a`, with an `else`, reads better the other way round.
        branches[-2:] = reversed(branches[-2:])
        question._replace(branch=branches[-2]).answer("{}", knob)
    else:
        question.answer("not {}", knob)
