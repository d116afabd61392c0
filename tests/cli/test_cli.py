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


def test_a_passing_check_imports_nothing_heavy(small):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "generator", "check"],
        cwd=small.root,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "jinja2" in done.stderr
    assert not any(name in done.stderr for name in ("deepdiff", "tree_sitter"))
