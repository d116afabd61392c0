"""Check names that pull requests no longer get. A required one would block every merge."""

from __future__ import annotations

from generator.base.errors import counted
from generator.output.blocks import Span, Spans, Strong
from generator.review.check_names import CheckChanges, Reporter, check_changes
from generator.review.risks.risk import Risk, a_line_of, in_files, some
from generator.review.sides import Review


def check(review: Review) -> Risk:
    checks = check_changes(review)
    items: list[Spans] = []
    # A finish job is there to be required, so it does not hide among the others.
    if finish := [each for each in checks.lost if each.is_finish]:
        successors = [each.name for each in checks.started if each.is_finish]
        instead: list[Span] = [" New on pull requests: ", *some(review, successors), "."]
        title = Strong("Finish jobs" if finish[1:] else "Finish job")
        names = some(review, (each.name for each in finish))
        items.append(
            [
                title,
                " ",
                *names,
                _fate(checks, finish),
                ".",
                _warning(finish),
                *(instead if successors else []),
            ]
        )
    if rest := [each for each in checks.lost if not each.is_finish]:
        files = in_files(review, (each.file for each in rest))
        names = a_line_of(review, [each.name for each in rest])
        amount = Strong(counted(len(rest), "check name"))
        items.append(
            [
                amount,
                " of ",
                *files,
                _fate(checks, rest),
                ": ",
                *names,
                ".",
                *([] if finish else [_warning(rest)]),
            ]
        )
    data = {key: [each._asdict() for each in found] for key, found in checks._asdict().items()}
    return Risk(items, {"checks": data})


def _fate(checks: CheckChanges, lost: list[Reporter]) -> str:
    if set(checks.stopped).isdisjoint(lost):
        return f" {'vanish' if lost[1:] else 'vanishes'} from pull requests"
    return f" {'stop' if lost[1:] else 'stops'} reporting on pull requests"


def _warning(lost: list[Reporter]) -> str:
    return f" If {'one' if lost[1:] else 'it'} is a required check, every merge will block."
