"""Lint findings as problems and as JSON."""

from __future__ import annotations

from typing import Any

from generator.base.errors import Location, Problem, counted, listing
from generator.base.snapshot import Snapshot
from generator.base.text import split_lines
from generator.lint.finding import ERROR, Finding
from generator.output.problems import location_json

# From here on, nobody mends them all before switching lint on.
_MANY = 10


def finding_problem(finding: Finding, snapshot: Snapshot) -> Problem:
    notes = _quoted(snapshot, finding.location)
    notes += [f"rendered from {finding.source}"] if finding.source else []
    notes += [f"also in {listing(finding.also_in)}"] if finding.also_in else []
    return Problem(
        f"{finding.message} [{finding.rule}]", finding.location, finding.remedy, tuple(notes)
    )


def finding_json(finding: Finding) -> dict[str, Any]:
    fields = finding._asdict()
    del fields["location"]
    return {
        "rule": finding.rule,
        **finding.location._asdict(),
        **fields,
        "source": location_json(finding.source),
    }


def closing_lines(
    workflows: int, actions: int, findings: list[Finding], old: int | None
) -> list[str]:
    """`old` is how many findings a base left out, or None without a base."""
    files = [counted(workflows, "workflow")] if workflows or not actions else []
    files += [counted(actions, "action")] if actions else []
    summary = f"{' and '.join(files)}: {_summary(findings)}"
    if old is not None:
        left_out = f" Left out: {counted(old, 'older finding')}." if old else ""
        return [f"{summary} since the base.{left_out}"]
    advice = (
        "To start small: `--base REV` shows only new findings, `--rule NAME` only one rule's, "
        "and `# wfgen: ignore[RULE] REASON` accepts one."
    )
    return [f"{summary}.", *([advice] if len(findings) >= _MANY else [])]


def _summary(findings: list[Finding]) -> str:
    errors = sum(finding.severity == ERROR for finding in findings)
    amounts = ((errors, "error"), (len(findings) - errors, "warning"))
    return (
        " and ".join(counted(amount, noun) for amount, noun in amounts if amount) or "no findings"
    )


def _quoted(snapshot: Snapshot, location: Location) -> list[str]:
    lines = split_lines(snapshot.text_or_nothing(location.file))
    return [f"| {line.strip()}" for line in lines[(location.line or 1) - 1 : location.line or 0]]
