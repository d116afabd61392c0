from __future__ import annotations

import sys

import click

from generator.base.errors import Location, WfgenError, counted
from generator.cli import console
from generator.cli.common import format_option, in_repository, project_if_sound, work_tree
from generator.lint.finding import ERROR, Repository
from generator.lint.runner import lint
from generator.lint.show import finding_json, finding_problem, findings_summary
from generator.output.problems import annotation, problem_text
from generator.suites.registrations import Reader
from generator.workflow.repository import Workflows


@click.command("lint")
@click.argument("files", metavar="[FILE...]", type=click.Path(), nargs=-1)
@click.option("--strict", is_flag=True, help="Also fail on warnings.")
@click.option("--actionlint", is_flag=True, help="Also run actionlint, and trace its findings.")
@format_option("json", "github")
def command(files: tuple[str, ...], strict: bool, actionlint: bool, output_format: str) -> None:
    """Find faults that lie between jobs, workflows and tests.

    Checks any workflows, generated or not. To accept a finding, write
    `# wfgen: ignore[RULE] REASON` in or above its step or job.
    """
    tree = work_tree()
    paths = [in_repository(tree, file) for file in files]
    for path in (path for path in paths if not tree.exists(path)):
        raise WfgenError("there is no such file", Location(path), "Check the path.")
    workflows = Workflows(tree)
    workflows.paths = sorted({*workflows.paths, *paths})
    findings = lint(
        Repository(workflows, project_if_sound(tree), Reader(console.with_progress)),
        paths,
        actionlint,
    )
    if output_format == "json":
        console.show_json(findings=[finding_json(finding) for finding in findings])
    else:
        for finding in findings:
            problem = finding_problem(finding, tree)
            if output_format == "github":
                console.show(annotation(problem, f"wfgen: {finding.rule}", finding.severity))
            else:
                console.show(problem_text(problem, finding.severity) + "\n")
        console.say(
            f"{counted(len(paths or workflows.paths), 'workflow')}: {findings_summary(findings)}."
        )
    sys.exit(any(strict or finding.severity == ERROR for finding in findings))
