"""Runs the manual's examples. docs/development.md describes the blocks."""

import re
import shlex

import pytest
from conftest import PROJECT

from generator.lint.runner import RULES
from generator.workflow.model import Workflow
from generator.workflow.validity import faults

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def run_blocks(repo, text):
    for language, path, body in BLOCK.findall(text):
        if path:
            repo.write(path, body.encode())
        for example in body.split("$ ")[1:] if language == "console" else []:
            command, _, expected = example.partition("\n")
            program, *arguments = shlex.split(command)
            if program == "git":
                repo.commit()
                continue
            if program == "sed":
                repo.edit(arguments[2], *arguments[1].split("/")[1:3])
                continue
            output = repo.run(*arguments, code=None).output
            pattern = r"(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", expected)))
            assert re.fullmatch(pattern, output), f"$ {command}\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_print_what_the_page_says(repo, page):
    # Each rule's example has a repository to itself, below.
    run_blocks(repo, page.read_text(encoding="utf-8").partition("\n### ")[0])


@pytest.mark.parametrize("rule", [rule.NAME for rule in RULES])
def test_each_rules_example_gives_that_finding_and_no_other(repo, rule):
    page = (PROJECT / "docs/lint.md").read_text(encoding="utf-8")
    run_blocks(repo, page.split(f"\n### {rule}\n")[1].partition("\n### ")[0])
    assert {finding["rule"] for finding in repo.json("lint")["findings"]} == {rule}


def test_the_workflows_to_copy_are_valid():
    pages = (PROJECT / f"docs/{name}.md" for name in ("github", "adopting"))
    blocks = [block for page in pages for block in BLOCK.findall(page.read_text(encoding="utf-8"))]
    workflows = [Workflow(path, body) for _, path, body in blocks if "/workflows/" in path]
    assert len(workflows) >= 2
    assert [fault for workflow in workflows for fault in faults(workflow)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
