"""The lint findings that a change adds or mends."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from generator.base.errors import WfgenError, counted
from generator.lint.exceptions import UNUSED
from generator.lint.finding import Finding
from generator.lint.rules.invalid_workflow import unreadable
from generator.lint.runner import lint
from generator.lint.show import finding_json
from generator.output.blocks import Block, Bullets, Code, Fold, Spans, Strong
from generator.review.affected import affected_workflows
from generator.review.section import Section
from generator.review.sides import Review, Side


class FindingChanges(NamedTuple):
    added: list[Finding]
    mended: list[Finding]


def finding_changes(review: Review) -> FindingChanges:
    affected = affected_workflows(review)
    # Some rules look at all workflows anyway, and read registered tests.
    if not (affected or review.may_alter_suites):
        return FindingChanges([], [])
    changes = changes_in(review, affected)
    # A workflow that was left out may use the same exception, or give a callee the same finding.
    everything = {*review.base.workflows.paths, *review.head.workflows.paths}
    left_out, found = everything - affected, [*changes.added, *changes.mended]
    is_doubtful = left_out and any(f.rule == UNUSED or f.location.file in left_out for f in found)
    return changes_in(review, everything) if is_doubtful else changes


def changes_in(review: Review, paths: set[str]) -> FindingChanges:
    """In these workflows, and of the rules that look across workflows or at registered tests."""
    before, after = (_findings(review, side, paths) for side in (review.base, review.head))
    if before is None or after is None:
        return FindingChanges([], [])
    moves = {file.old.path: file for file in review.files if file.old}

    def key(finding: Finding, is_old: bool) -> Hashable:
        """Lines shift and numbers change, so neither tells two findings apart."""
        path, names = finding.location.file, [finding.job, finding.about]
        if is_old and (file := moves.get(path)):
            path, names = (
                file.path,
                [file.comparison.renamed.get(name or "", name) for name in names],
            )
        return finding.rule, path, *names

    def only_in(these: list[Finding], others: list[Finding], is_old: bool) -> list[Finding]:
        left = Counter(key(finding, not is_old) for finding in others)
        found = []
        for finding in these:
            left[key(finding, is_old)] -= 1
            found += [finding] if left[key(finding, is_old)] < 0 else []
        return found

    return FindingChanges(only_in(after, before, False), only_in(before, after, True))


def _findings(review: Review, side: Side, paths: set[str]) -> list[Finding] | None:
    repository = review.comparable[side]
    repository.linted_paths = [path for path in repository.workflows.paths if path in paths]
    try:
        found = lint(repository)
    except WfgenError as error:
        review.note_failure("lint findings", side, error.problem)
        return None
    # Of a file that either side cannot read, all that is known is which side that is.
    unread = {*review.unreadable(review.base), *review.unreadable(review.head)}
    own = [unreadable(path, error) for path, error in review.unreadable(side).items()]
    return own + [finding for finding in found if finding.location.file not in unread]


_MOST_OPEN = 8


def section(review: Review) -> Section:
    added, mended = finding_changes(review)
    blocks: list[Block] = [Bullets([_item(f) for f in added[:_MOST_OPEN]])] if added else []
    for title, rest in (("more new finding", added[_MOST_OPEN:]), ("mended finding", mended)):
        blocks += (
            [Fold(counted(len(rest), title), [Bullets([_item(f) for f in rest])])] if rest else []
        )
    data = {"added": list(map(finding_json, added)), "mended": list(map(finding_json, mended))}
    return Section(
        "Lint", blocks, {"lint": data}, counted(len(added), "new finding") if added else ""
    )


def _item(finding: Finding) -> Spans:
    return [
        Strong(finding.rule),
        " at ",
        Code(str(finding.source or finding.location)),
        f": {finding.message}.",
    ]
