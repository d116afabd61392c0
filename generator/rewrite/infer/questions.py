"""Orders the branches of a conditional, and finds those that need a new condition."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from generator.rewrite.infer.conditionals import (
    Branch,
    Conditional,
    Test,
    Variants,
    possible_job_ids,
)
from generator.rewrite.infer.knob_draft import KnobDraft, Use
from generator.rewrite.infer.naming.difference import Difference, Subject
from generator.rewrite.infer.naming.shared_switches import stem
from generator.rewrite.infer.naming.switch_rules import (
    subject_of,
)
from generator.rewrite.infer.naming.words import place_names


class Question(NamedTuple):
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

    def answer(self, source: str, knob: KnobDraft) -> None:
        self.branch.test = Test(source, self.branch.variants, knob)
        # A text knob is named after the places where it prints.
        if knob.names:
            knob.uses.append(Use(self.branch.lines[0]))

    def agrees_with(self, values: Mapping[str, object]) -> bool:
        """Whether a switch with these values, or its negation, tells the same variants apart."""
        found = {frozenset(values[v] for v in side if v in values) for side in self.sides}
        return found == {frozenset({True}), frozenset({False})}


def unanswered(questions: Iterable[Question]) -> list[Question]:
    return [question for question in questions if question.branch.test is None]


def order_branches(conditional: Conditional, everyone: Variants) -> list[Question]:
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


def _question(conditional: Conditional, difference: Difference, domain: Variants) -> Question:
    mentions = _names(difference.branch).difference(*map(_names, difference.others))
    subject = subject_of(difference)
    if subject.steps_of and conditional.parent:
        # The copies may call one job by different ids.
        subject = subject._replace(steps_of=place_names(conditional.parent.first)[-1])
    if move := conditional.moved:
        when = "earlier" if move.is_earlier else "later"
        names = [f"{stem(name)}_{when}" for name in subject.names]
        subject = subject._replace(topic=("moved", move.name), names=names, general_names=names)
    return Question(conditional, difference.branch, domain, subject, mentions)


def _names(branch: Branch) -> frozenset[str]:
    return frozenset(name for line in branch.lines for name in possible_job_ids(line.text))
