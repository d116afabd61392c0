"""The lint findings that a change adds or mends."""

from __future__ import annotations

from collections.abc import Set

from generator.base.errors import WfgenError, counted
from generator.lint.exceptions import UNUSED
from generator.lint.finding import Finding
from generator.lint.show import finding_json
from generator.output.blocks import Block, Bullets, Code, Fold, Spans, Strong
from generator.review.affected import affected_workflows, jobs_with_same_steps
from generator.review.new_findings import FindingChanges, compare_findings
from generator.review.section import Section
from generator.review.sides import Review, Side
from generator.workflow.actions import METADATA_NAMES


def finding_changes(review: Review) -> FindingChanges:
    affected = affected_workflows(review)
    # Some rules look at all workflows anyway, and read registered tests.
    if not (affected or review.may_alter_suites):
        return FindingChanges([], [])
    same = jobs_with_same_steps(review, affected)
    changes = changes_in(review, affected, same)
    # A workflow or job that was left out may use the same exception, or give a callee or an
    # action the same finding.
    everything = {*review.base.workflows.paths, *review.head.workflows.paths}
    left_out, found = everything - affected, [*changes.added, *changes.mended]
    is_doubtful = (left_out or same) and any(
        f.rule == UNUSED or f.location.file in left_out or f.location.file.endswith(METADATA_NAMES)
        for f in found
    )
    return changes_in(review, everything) if is_doubtful else changes


def changes_in(
    review: Review, paths: set[str], same: Set[tuple[str, str]] = frozenset()
) -> FindingChanges:
    """In these workflows, and of the rules that look across workflows or at registered tests."""
    for repository in review.comparable.values():
        repository.linted_paths = [path for path in repository.workflows.paths if path in paths]
        repository.jobs_with_same_steps = same
    before, after = (_findings(review, side) for side in (review.base, review.head))
    if before is None or after is None:
        return FindingChanges([], [])
    return compare_findings(review, before, after)


def _findings(review: Review, side: Side) -> list[Finding] | None:
    # Most pull requests leave CI alone, and need no rule.
    from generator.lint.rules.invalid_workflow import unreadable
    from generator.lint.runner import lint

    try:
        found = lint(review.comparable[side])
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
