import os
import subprocess
import sys

import pytest

from generator.cli.main import COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(repo, command):
    assert command in repo.out("--help") and "Usage:" in repo.out(command, "--help")


def test_a_mistyped_command_gets_the_right_one(repo):
    assert "Did you mean 'absorb'" in repo.error("absrob")


def test_completion_offers_the_variants(small):
    assert "_WFGEN_COMPLETE=bash_complete" in small.out("completion", "bash")
    asked = {"_WFGEN_COMPLETE": "bash_complete", "COMP_WORDS": "wfgen promote n", "COMP_CWORD": "2"}
    done = subprocess.run(
        [sys.executable, "-m", "generator"],
        cwd=small.root,
        env={**os.environ, **asked},
        capture_output=True,
    )
    assert done.stdout.split() == [b"plain,new"]


def imports_of(repo, *arguments):
    command = [sys.executable, "-X", "importtime", "-m", "generator", *arguments]
    return subprocess.run(command, cwd=repo.root, capture_output=True, text=True, check=True).stderr


def test_a_passing_check_imports_nothing_heavy(small):
    imported = imports_of(small, "check")
    assert "jinja2" in imported
    assert not any(name in imported for name in ("deepdiff", "tree_sitter"))


@pytest.mark.slow
def test_a_report_of_no_change_imports_no_lint_rule(small):
    small.commit()
    imported = imports_of(small, "report", "--base", "HEAD")
    assert "generator.review" in imported and "generator.lint.runner" not in imported


@pytest.mark.slow
@pytest.mark.parametrize("command", ["report --base HEAD", "port --check", "lint"])
def test_a_repository_with_no_family_needs_no_jinja(repo, command):
    repo.workflow("ci.yml", "on: push\njobs: {a: {runs-on: x, steps: [run: make]}}\n")
    repo.commit()
    imported = imports_of(repo, *command.split())
    assert "click" in imported and "jinja2" not in imported


def test_diff_takes_a_workflow_by_its_name(small):
    assert "test → test-new" in small.out("diff", "ci.yml", "ci-new.yml", code=1)
    assert "does not exist" in small.error("diff", "ci.yml", "none.yml")
