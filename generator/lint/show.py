"""Lint findings as problems, as JSON and as SARIF."""

from __future__ import annotations

from typing import Any

from generator.base.errors import Location, Problem, counted, listing
from generator.base.snapshot import Snapshot
from generator.base.text import split_lines
from generator.lint.exceptions import MALFORMED, UNUSED
from generator.lint.finding import ERROR, Finding
from generator.lint.runner import DESCRIPTIONS
from generator.output import sarif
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


def findings_sarif(findings: list[Finding], snapshot: Snapshot) -> dict[str, Any]:
    rules = [sarif.Rule(name, text, _help(name)) for name, text in DESCRIPTIONS.items()]
    results = [
        sarif.Result(
            finding.rule,
            finding.severity,
            " ".join(filter(None, [f"{finding.message}.", finding.remedy])),
            finding.location,
            (finding.job, finding.about),
            [
                *([("Rendered from", finding.source)] if finding.source else []),
                *(("Also in", Location(file)) for file in finding.also_in),
            ],
        )
        for finding in findings
    ]
    return sarif.log(rules, results, snapshot)


def _help(rule: str) -> str:
    if rule in (UNUSED, MALFORMED):
        return "Mend or remove the exception. See Exceptions in wfgen's docs/lint.md."
    return (
        "Mend it as the message says, in the template if the file is generated. To accept it, "
        f"write `# wfgen: ignore[{rule}] REASON` in or above its step or job. "
        "wfgen's docs/lint.md explains each rule."
    )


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
