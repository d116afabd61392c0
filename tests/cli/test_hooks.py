"""The hooks, run by the real pre-commit. It takes this wfgen, and so installs nothing."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from conftest import FLOWS, PROJECT, slow_case
from ruamel.yaml import YAML

HOOKS = {hook["id"]: hook for hook in YAML(typ="safe").load(PROJECT / ".pre-commit-hooks.yaml")}
FAULTY = "on: push\njobs:\n  a:\n    uses: ./.github/workflows/gone.yml\n"


@pytest.fixture(autouse=True)
def own_pre_commit(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("PRE_COMMIT") or name == "SKIP"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))


def run_hook(repo, name, *options, code):
    hook = HOOKS[f"wfgen-{name}"]
    entry = hook["entry"].replace("wfgen", f"{shlex.quote(sys.executable)} -m generator", 1)
    local = {**hook, "language": "system", "entry": entry}
    repo.write(
        ".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": [local]}]})
    )
    repo.git("add", ".pre-commit-config.yaml")
    command = [sys.executable, "-m", "pre_commit", "run", *options]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, encoding="utf-8")
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("name", ["render", slow_case("check")])
def test_a_new_variant_must_be_in_the_commit_with_its_workflow(small, name):
    small.commit()
    small.git("add", small.write("matrices/f/overlays/next.yml", "suffix: -next\npython: 3.14\n"))
    if name == "check":
        small.run("render")
    assert f"git add {FLOWS}/ci-next.yml" in run_hook(small, name, code=1)
    small.git("add", FLOWS)
    assert "Passed" in run_hook(small, name, code=0)


@pytest.mark.parametrize("command", ["check", "render"])
@pytest.mark.parametrize(
    "source", ["templates/ci.yml.j2", "matrices/f/family.yml", "matrices/f/overlays/new.yml"]
)
def test_an_untracked_source_fails_only_the_hook(small, command, source):
    small.commit()
    small.git("rm", "-q", "--cached", source)
    small.write("templates/unused.yml.j2", "A draft")
    small.run(command)
    said = small.run(command, "--pre-commit", code=1).stderr
    assert (
        said
        == f"error: {source}: this source is not in the commit\n  fix: Run `git add {source}`.\n"
    )


@pytest.mark.parametrize(
    "stage", ["post-merge", slow_case("post-checkout"), slow_case("pre-merge-commit")]
)
def test_a_merged_bump_is_not_rendered_over(small, stage):
    small.edit(f"{FLOWS}/ci.yml", "checkout@v4", "checkout@v5")
    small.commit()
    assert not {"post-checkout", "pre-merge-commit"} & set(HOOKS["wfgen-render"]["stages"])
    run_hook(small, "render", "--hook-stage", stage, code=0)
    assert "checkout@v5" in small.read(f"{FLOWS}/ci.yml")


def bump(pair):
    pair.edit(f"{FLOWS}/test.yml", "checkout@v4", "checkout@v5")
    pair.git("add", "-A")


def test_a_twin_that_is_left_out_fails_that_commit_and_no_later_one(pair):
    pair.git("checkout", "-qb", "topic")
    bump(pair)
    assert "wfgen port test.yml --base HEAD" in run_hook(pair, "port", code=1)
    pair.commit()
    pair.run("port", "--check", "--pre-commit")
    pair.run("port", "--check", "--pre-commit", "--base", "main", code=1)
    assert "test-next.yml" in run_hook(
        pair, "port", "--from-ref", "main", "--to-ref", "HEAD", code=1
    )


@pytest.mark.slow
def test_only_a_new_finding_fails_a_commit(repo):
    repo.workflow("old.yml", FAULTY)
    repo.commit()
    assert "Passed" in run_hook(repo, "lint", code=0)
    repo.git("add", repo.workflow("new.yml", FAULTY))
    said = run_hook(repo, "lint", code=1)
    assert "new.yml" in said and "old.yml" not in said


def test_the_first_commit_has_no_edits_and_only_new_findings(repo):
    repo.git("init", "-q")
    repo.git("add", repo.workflow("new.yml", FAULTY))
    repo.run("port", "--check", "--pre-commit")
    assert "gone.yml" in repo.out("lint", "--pre-commit", code=1)


def test_a_merge_is_not_blamed_for_what_it_brings(pair):
    pair.git("checkout", "-qb", "topic")
    bump(pair)
    pair.workflow("new.yml", FAULTY)
    pair.commit()
    pair.git("checkout", "-q", "main")
    pair.git("merge", "--no-ff", "--no-commit", "topic")
    pair.run("lint", "--base", "HEAD", code=1)
    pair.run("port", "--check", "--base", "HEAD")
    for command in (["port", "--check"], ["lint"]):
        assert "merge is not checked" in pair.out(*command, "--pre-commit")
