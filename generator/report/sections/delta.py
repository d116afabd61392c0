"""How the intentional delta grew or shrank, with the whole of it folded below."""

from __future__ import annotations

from collections.abc import Iterator

from generator.compare.delta import Pair, whole_delta
from generator.errors import counted
from generator.report.changes import comparison_json, diff_lines
from generator.report.delta import delta_blocks, delta_json, group_title, reason_blocks
from generator.report.document import Block, Code, Diff, Fold, Paragraph, Span, Strong
from generator.report.sections import Section
from generator.review.delta_shift import Shift, shifts, size
from generator.review.sides import Review

POSITION = 80
_TITLE = "The intentional delta"


def section(review: Review) -> Section:
    base, head = review.base.project, review.head.project
    if head is None or not (review.files or review.sources_changed):
        return Section(_TITLE, [], {"delta": None})
    pairs = whole_delta(head)
    moved = shifts(base, pairs) if base else []
    blocks = [block for shift in moved for block in _shift_blocks(shift)]
    if review.files and pairs:
        blocks += _remarks(review, pairs, moved)
    if blocks:
        blocks.append(
            Fold("The whole delta", list(delta_blocks(pairs, level=2)), in_terminal=False)
        )
    data = {
        "pairs": delta_json(pairs),
        "shifts": [
            {"old": s.pair.old, "new": s.pair.new, "knobs": s.group.knobs, "why": s.group.why}
            | {"before": s.before, "after": s.after}
            | {"gained": comparison_json(s.gained), "lost": comparison_json(s.lost)}
            for s in moved
        ],
    }
    unexplained = sum(bool(group.objection) for pair in pairs for group in pair.groups)
    headline = counted(unexplained, "unexplained difference") if unexplained else ""
    return Section(_TITLE, blocks, {"delta": data}, headline)


def _remarks(review: Review, pairs: list[Pair], moved: list[Shift]) -> Iterator[Block]:
    base = review.base.project
    if base is None:
        state = "sources that do not render" if review.base.source_problem else "no sources"
        yield Paragraph([f"The base has {state}, so there is no earlier delta to compare with."])
        return
    known = {(family.name, variant.name) for family in base.families for variant in family.variants}
    fresh = [p for p in pairs if not known >= {(p.family, p.old), (p.family, p.new)}]
    for pair in fresh:
        amount = counted(sum(size(group.comparison) for group in pair.groups), "difference")
        yield Paragraph(
            [Strong("New pair"), " ", Code(pair.old), " → ", Code(pair.new), f": {amount}."]
        )
    if not moved and not fresh:
        yield Paragraph(["It neither grew nor shrank."])


def _shift_blocks(shift: Shift) -> Iterator[Block]:
    verb = (
        "Grew"
        if shift.after > shift.before
        else "Shrank"
        if shift.after < shift.before
        else "Changed"
    )
    amounts = f" from {shift.before} to {shift.after}" if shift.before != shift.after else ""
    between: list[Span] = [
        " between ",
        Code(shift.pair.old),
        " and ",
        Code(shift.pair.new),
        " under ",
    ]
    yield Paragraph([Strong(verb + amounts), *between, *group_title(shift.group), "."])
    if shift.after or not shift.group.objection:
        yield from reason_blocks(shift.pair, shift.group)
    if size(shift.gained):
        yield Diff(diff_lines(shift.gained, brief=True))
    if size(shift.lost):
        lines = diff_lines(shift.lost, brief=True)
        yield Fold(f"No longer in the delta ({size(shift.lost)})", [Diff(lines)])
