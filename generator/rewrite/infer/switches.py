"""Gives each conditional its condition, with one knob for each decision that the variants made."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from generator.rewrite.infer import guesses
from generator.rewrite.infer.conditionals import Branch, Conditional, Test, Variants, names_in
from generator.rewrite.infer.knob_draft import KnobDraft, Use
from generator.rewrite.infer.naming import shared_switches
from generator.rewrite.infer.naming.switch_rules import (
    COMMENTS,
    LAYOUT,
    Difference,
    Subject,
    subject_of,
)
from generator.rewrite.infer.naming.words import place_names, variants_word

# Any two variants differ in the same way as each other, so agreement is evidence only from three.
_LEAST_TO_AGREE = 3
# An `if` with an `else` is a yes or a no. One more branch makes it a choice.
_LEAST_CHOICES = 3
# What differs alike in this many steps was done on purpose, and has a reason of its own.
_LEAST_REPEATS = 3
# Nobody gives more reasons than this for the small ways in which two copies' steps have drifted.
_MOST_STEP_SWITCHES = 3
# A value that reads well in a condition. A number is mostly a version, and will be followed.
_CHOICE = re.compile(r"[-_]?[A-Za-z][\w.+-]*")


class _Question(NamedTuple):
    """A branch that needs a new condition."""

    conditional: Conditional
    branch: Branch
    # The variants that no earlier branch took.
    domain: Variants
    subject: Subject
    # The names that it has and the other branches lack.
    mentions: frozenset[str]

    @property
    def sides(self) -> frozenset[Variants]:
        return frozenset({self.branch.variants, self.domain - self.branch.variants})

    def agrees_with(self, values: Mapping[str, object]) -> bool:
        """Whether a switch with these values, or its negation, tells the same variants apart."""
        found = {frozenset(values[v] for v in side if v in values) for side in self.sides}
        return found == {frozenset({True}), frozenset({False})}


@dataclass(eq=False)
class _Switch:
    """The questions that one new switch answers."""

    questions: list[_Question] = field(default_factory=list)
    # Which of its two sides is to be `true` is settled with its name.
    values: dict[str, bool] = field(default_factory=dict)

    def add(self, question: _Question) -> None:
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
    questions = [q for each in conditionals for q in _order_branches(each, frozenset(everyone))]
    for topic in (LAYOUT, COMMENTS):
        _decide_cosmetic([each for each in questions if each.subject.topic == topic], everyone)
    for question in _open(questions):
        _reuse_namesake(question, known)
    cosmetic = [each for each in _open(questions) if each.subject.topic in (LAYOUT, COMMENTS)]
    weighty = [each for each in _open(questions) if each.subject.topic not in (LAYOUT, COMMENTS)]
    if any(len(each.domain) >= _LEAST_TO_AGREE for each in weighty):
        _decide_choices(weighty, everyone, printed)
        switches = _by_agreement(_open(weighty))
    else:
        switches = _by_reason(weighty)
    for switch in (*switches, *_grouped((each.subject.topic, each) for each in cosmetic)):
        _settle(switch, everyone)


def _open(questions: list[_Question]) -> list[_Question]:
    return [question for question in questions if question.branch.test is None]


def _by_agreement(questions: list[_Question]) -> list[_Switch]:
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


def _by_reason(questions: list[_Question]) -> list[_Switch]:
    """For a pair: what its maintainer would explain separately. That is each topic, and each group
    of jobs with its mentions, but not each of many one-off differences in steps."""
    of_job = {job: each.subject.topic for each in questions for job in each.subject.jobs}
    topics = [
        next((of_job[job] for job in sorted(each.mentions) if job in of_job), each.subject.topic)
        if not each.subject.jobs
        else each.subject.topic
        for each in questions
    ]
    repeats = Counter(each.subject.wording for each in questions)
    lasting = {
        topic
        for topic, each in zip(topics, questions, strict=True)
        if not each.subject.steps_of or repeats[each.subject.wording] >= _LEAST_REPEATS
    }
    if len({*topics} - lasting) > _MOST_STEP_SWITCHES:
        jobs = {
            index: questions[index].subject.steps_of
            for index, topic in enumerate(topics)
            if topic not in lasting
        }
        is_per_job = len({*jobs.values()}) <= _MOST_STEP_SWITCHES
        for index, job in jobs.items():
            topics[index] = ("steps", is_per_job and job)
    return _grouped(zip(topics, questions, strict=True))


def _grouped(questions: Iterable[tuple[Hashable, _Question]]) -> list[_Switch]:
    switches: dict[Hashable, _Switch] = {}
    for key, question in questions:
        switches.setdefault((key, question.sides), _Switch()).add(question)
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


def _reuse_namesake(question: _Question, known: Sequence[KnobDraft]) -> None:
    name = question.subject.names[0]
    namesakes = (knob for knob in known if knob.name in (name, shared_switches.stem(name)))
    if knob := next((each for each in namesakes if question.agrees_with(each.values)), None):
        _answer_with_switch(question, knob)


def _answer_with_switch(question: _Question, knob: KnobDraft) -> None:
    branches = question.conditional.branches
    if knob.values[min(question.branch.variants)]:
        _answer(question, "{}", knob)
    elif branches[-2:-1] == [question.branch] and branches[-1].variants in question.sides:
        # `if not a`, with an `else`, reads better the other way round.
        branches[-2:] = reversed(branches[-2:])
        _answer(question._replace(branch=branches[-2]), "{}", knob)
    else:
        _answer(question, "not {}", knob)


def _answer(question: _Question, source: str, knob: KnobDraft) -> None:
    question.branch.test = Test(source, question.branch.variants, knob)
    # A text knob is named after the places where it prints.
    if knob.names:
        knob.uses.append(Use(question.branch.lines[0]))


def _decide_choices(
    questions: list[_Question], everyone: Sequence[str], printed: Sequence[KnobDraft]
) -> None:
    """Asks `compiler == "clang"` where a text knob groups the variants as a conditional does, and
    makes such a knob for a chain that would need several new switches."""
    chains: dict[Conditional, list[_Question]] = {}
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
                _answer(question, f"{{}} == {json.dumps(value)}", knob)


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


def _decide_cosmetic(questions: list[_Question], everyone: Sequence[str]) -> None:
    """One knob for all of it, however the variants group, so that one `converge` ends it."""
    if len({question.sides for question in questions}) > 1:
        knob = KnobDraft({name: name for name in everyone}, needs_choices=True)
        knob.names = list(questions[0].subject.names)
        for question in questions:
            members = [name for name in everyone if name in question.branch.variants]
            source = f"in {json.dumps(members)}" if members[1:] else f"== {json.dumps(members[0])}"
            _answer(question, f"{{}} {source}", knob)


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
                questions.append(_question(conditional, differences[branch], domain))
        pending.remove(branch)
        ordered.append(branch)
        domain -= branch.variants
    conditional.branches = ordered
    return questions


def _question(conditional: Conditional, difference: Difference, domain: Variants) -> _Question:
    mentions = _names(difference.branch).difference(*map(_names, difference.others))
    subject = subject_of(difference)
    if subject.steps_of and conditional.parent:
        # The copies may call one job by different ids.
        subject = subject._replace(steps_of=place_names(conditional.parent.first)[-1])
    if move := conditional.moved:
        when = "earlier" if move.is_earlier else "later"
        names = [f"{shared_switches.stem(name)}_{when}" for name in subject.names]
        subject = subject._replace(topic=("moved", move.name), names=names, general_names=names)
    return _Question(conditional, difference.branch, domain, subject, mentions)


def _names(branch: Branch) -> frozenset[str]:
    return frozenset(name for line in branch.lines for name in names_in(line.text))
