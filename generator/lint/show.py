"""Lint findings as problems and as JSON."""

from __future__ import annotations

from typing import Any

from generator.base.errors import Location, Problem, counted, listing
from generator.base.snapshot import Snapshot
from generator.base.text import split_lines
from generator.lint.finding import ERROR, Finding
from generator.output.problems import location_json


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


def findings_summary(findings: list[Finding]) -> str:
    errors = sum(finding.severity == ERROR for finding in findings)
    amounts = ((errors, "error"), (len(findings) - errors, "warning"))
    return (
        " and ".join(counted(amount, noun) for amount, noun in amounts if amount) or "no findings"
    )


def _quoted(snapshot: Snapshot, location: Location) -> list[str]:
    lines = split_lines(snapshot.text_or_nothing(location.file))
    return [f"| {line.strip()}" for line in lines[(location.line or 1) - 1 : location.line or 0]]
