"""Which edits `port` takes for the user's, and which files it leaves alone."""

import errno
import shutil

import pytest
from conftest import FLOWS, Repo, prepared, slow_case
from copies import copy

from generator.base import limits, snapshot
from generator.twins.generated import generator_mark

RED, BLUE = f"{FLOWS}/red.yml", f"{FLOWS}/blue.yml"
MINE = ["- uses: actions/checkout@v5"]


def text_of(name):
    return copy(f"-{name}", "12.4", ["unit", "kernels"])


@prepared
def two(repo):
    repo.write(RED, text_of("red"))
    repo.write(BLUE, text_of("blue"))
    repo.write("notes", "one\n")
    repo.commit()


def my_edit(repo):
    repo.edit(RED, "@v4", "@v5", 1)


def commit_mine(repo):
    my_edit(repo)
    repo.commit()


def commit_theirs(repo, notes="theirs\n"):
    repo.edit(RED, "\njobs:\n", "\nenv:\n  THEIRS: 1\njobs:\n")
    repo.write("notes", notes)
    repo.commit()


def commit_notes(repo, text):
    repo.write("notes", text)
    repo.commit()


def cut(repo, name, *start):
    repo.git("checkout", "-q", "-b", name, *start)


def switch(repo, name):
    repo.git("checkout", "-q", name)


def clone(repo, *options):
    folder = repo.root.parent / "clone"
    repo.git("clone", "-q", *options, repo.root.as_uri(), str(folder))
    return Repo(folder)


def carried(repo, *options):
    """Return the lines that the edits which a twin lacks would add, or else remove."""
    twins = repo.json("port", "--check", *options)["twins"]
    edits = [edit for twin in twins for edit in twin["edits"]]
    return [line.strip() for edit in edits for line in edit["added"] or edit["removed"]]


def test_it_says_which_base_it_used(two):
    start = two.git("rev-parse", "HEAD").strip()
    cut(two, "topic")
    commit_mine(two)
    assert two.out("port", "--dry-run").startswith("Base: the merge base with main.\n")
    assert two.out("port", "--check", "--base", "HEAD").startswith("Base: the last commit.\n")
    assert two.json("port", "--check")["base"] == two.json("port")["base"] == start


@pytest.mark.parametrize("operation", ["merge", "cherry-pick"])
@pytest.mark.parametrize("other", ["main", "colleague"])
def test_what_an_operation_in_progress_brings_is_left_out(two, operation, other):
    two.git("branch", "topic")
    two.git("checkout", "-q", "-B", other)
    commit_theirs(two)
    switch(two, "topic")
    my_edit(two)
    commit_notes(two, "mine\n")
    two.git(operation, other, check=False)
    assert "THEIRS" in two.read(RED)
    assert carried(two) == MINE
    assert f"the {operation} in progress" in two.out("port")
    assert "THEIRS" not in two.read(BLUE)


def test_a_revert_in_progress_is_left_out(two):
    commit_theirs(two)
    two.write(BLUE, two.read(RED).replace("-red", "-blue"))
    commit_notes(two, "later\n")
    cut(two, "topic")
    two.git("revert", "HEAD~", check=False)
    assert "THEIRS" not in two.read(RED)
    assert carried(two) == []
    two.git("add", "-A")
    assert carried(two, "--pre-commit") == []


def test_a_rebase_in_progress_leaves_out_the_commit_that_it_stopped_at(two):
    cut(two, "topic")
    my_edit(two)
    commit_notes(two, "mine\n")
    switch(two, "main")
    commit_theirs(two)
    two.git("rebase", "main", "topic", check=False)
    assert carried(two) == []
    two.write("notes", "both\n")
    two.git("add", "-A")
    two.git("-c", "core.editor=true", "rebase", "--continue")
    assert carried(two) == MINE


def test_a_resolved_conflict_is_no_edit(two):
    cut(two, "topic")
    commit_mine(two)
    switch(two, "main")
    two.edit(RED, "@v4", "@v6", 1)
    two.commit()
    switch(two, "topic")
    two.git("merge", "main", check=False)
    assert "red.yml" in two.run("port", "--check", code=1).stderr
    two.git("checkout", "--theirs", RED)
    assert carried(two) == []


def test_a_committed_merge_of_a_main_that_is_ahead_of_its_remote_is_left_out(two):
    local = clone(two)
    commit_theirs(local)
    cut(local, "topic", "origin/main")
    commit_mine(local)
    local.git("merge", "main", "-m", "merge")
    assert carried(local) == MINE


@pytest.mark.parametrize(
    "parent", [slow_case("release-1.x"), "develop", slow_case("another-topic")]
)
@pytest.mark.parametrize("moves_on", [False, slow_case(True)])
def test_commits_of_the_branch_that_this_was_cut_from_are_left_out(two, parent, moves_on):
    cut(two, parent)
    commit_theirs(two)
    two.git("branch", "topic")
    if moves_on:
        commit_notes(two, "later\n")
    switch(two, "topic")
    assert carried(two) == []
    commit_mine(two)
    assert carried(two) == MINE
    assert f"merge base with {parent}." in two.out("port", "--dry-run")
    assert "THEIRS: 1" in carried(two, "--base", "main")
    assert two.json("report")["base"] == two.git("rev-parse", "main").strip()


@pytest.mark.parametrize("parent", ["release-1.x", "another-topic"])
def test_a_fresh_clone_tells_a_parent_from_a_child_and_from_its_own_copy(two, parent):
    cut(two, parent)
    commit_theirs(two)
    cut(two, "topic")
    commit_mine(two)
    cut(two, "child")
    commit_notes(two, "child\n")
    switch(two, "topic")
    commit_notes(two, "later\n")
    switch(two, "main")
    assert carried(clone(two, "-b", "topic")) == MINE


def test_both_the_parent_and_a_merged_default_branch_are_left_out(two):
    cut(two, "develop")
    commit_theirs(two)
    switch(two, "main")
    two.append(RED, "      - run: echo main\n")
    two.commit()
    cut(two, "topic", "develop")
    commit_mine(two)
    two.git("merge", "main", "-m", "merge")
    assert carried(two) == MINE


@pytest.mark.parametrize("rebased", [False, True])
def test_a_pushed_copy_or_a_child_does_not_hide_the_users_commits(two, rebased):
    local = clone(two)
    commit_theirs(local)
    cut(local, "topic", "origin/main")
    commit_mine(local)
    local.write("more", "")
    local.commit()
    if rebased:
        local.git("rebase", "main")
    local.git("push", "-q", "origin", "topic", "topic:another-name")
    local.git("branch", "backup", "HEAD~")
    cut(local, "child")
    commit_notes(local, "child\n")
    switch(local, "topic")
    assert carried(local) == MINE


def test_on_a_long_lived_branch_the_commits_of_colleagues_are_left_out(two):
    cut(two, "develop")
    commit_theirs(two)
    switch(two, "main")
    local = clone(two, "-b", "develop")
    commit_mine(local)
    local.git("push", "-q")
    assert carried(local) == MINE


def test_the_base_of_a_pull_request_keeps_its_meaning(two, monkeypatch):
    cut(two, "develop")
    commit_theirs(two)
    cut(two, "topic")
    monkeypatch.setenv("GITHUB_BASE_REF", "main")
    assert "THEIRS: 1" in carried(two)


@pytest.mark.parametrize(
    ("option", "said"), [("--depth=1", "too shallow"), ("--single-branch", "does not know")]
)
def test_the_check_fails_in_a_clone_that_lacks_the_base(two, option, said):
    cut(two, "topic")
    commit_mine(two)
    partial = clone(two, option, "-b", "topic")
    assert said in partial.error("port", "--check")
    assert partial.out("port").startswith("Base: the last commit, since no default branch")


def test_a_shallow_clone_of_the_default_branch_is_usable(two):
    shallow = clone(two, "--depth=1")
    my_edit(shallow)
    assert carried(shallow) == MINE


def test_an_only_branch_of_another_name_is_usable(two):
    two.git("branch", "-m", "work")
    two.run("port", "--check")
    my_edit(two)
    assert carried(two) == MINE


@pytest.mark.parametrize(
    "data",
    [b"name: \xff\n", b"on: [\n", b"<<<<<<< a\non: push\n=======\non: fork\n>>>>>>> b\n", None],
)
def test_the_check_fails_on_a_workflow_that_it_cannot_read(two, data):
    two.workflow("other.yml", data or b"#" * (limits.FILE_BYTES + 1))
    two.commit()
    assert "other.yml" in two.run("port", "--check", code=1).stderr
    two.run("port")


def test_the_check_fails_on_a_workflow_that_it_may_not_read(two, monkeypatch):
    # A file's mode would not stop the superuser, whom containers often run as.
    def read_file(file, shown_as, read=snapshot.read_file):
        if shown_as == BLUE:
            raise PermissionError(errno.EACCES, "Permission denied", file)
        return read(file, shown_as)

    monkeypatch.setattr(snapshot, "read_file", read_file)
    assert "blue.yml" in two.run("port", "--check", code=1).stderr


def test_a_workflow_that_is_commented_out_fails_nothing(two):
    two.workflow("off.yml", "# on: push\n")
    two.run("port", "--check")


def test_the_hook_judges_what_is_staged(two):
    my_edit(two)
    assert carried(two, "--pre-commit") == []
    two.git("add", RED)
    two.run("port")
    assert carried(two, "--pre-commit") == MINE
    two.git("add", BLUE)
    assert carried(two, "--pre-commit") == []


def test_the_hook_reads_the_index_that_git_names(two, monkeypatch):
    shutil.copy(two.root / ".git/index", two.root / ".git/next-index")
    my_edit(two)
    with monkeypatch.context() as patch:
        patch.setenv("GIT_INDEX_FILE", ".git/next-index")
        two.git("add", RED)
        assert carried(two, "--pre-commit") == MINE
    assert carried(two, "--pre-commit") == []


def test_a_hook_that_writes_neither_carries_nor_overwrites_an_unstaged_edit(two):
    my_edit(two)
    assert "not staged" in two.error("port", "--pre-commit")
    two.git("add", RED)
    two.run("port", "--pre-commit")
    assert "@v5" in two.read(BLUE)


@pytest.mark.parametrize("generated", [RED, BLUE])
def test_a_generated_file_is_no_twin(two, generated):
    two.write(generated, "# Generated by make. DO NOT EDIT.\n" + two.read(generated))
    two.commit()
    my_edit(two)
    assert two.json("port")["changed"] == []
    assert BLUE not in [twin["copy"] for twin in two.json("report")["twins"]]
    assert two.json("survey")["groups"] == []
    for command in (["port", generated], ["port", "--to", generated], ["survey", generated]):
        assert f"{generated}:1" in two.error(*command)


@pytest.mark.parametrize(
    "header",
    [
        "# This file is generated by make workflows. DO NOT EDIT.",
        "# Code generated by a script; DO NOT EDIT.",
        "# @generated",
        "# Reviews code that was generated by Copilot.\n# Generated by gh-aw. DO NOT EDIT.",
        "# This file was autogenerated by dist: see its manual",
        "# ~~ Generated by projen. To change it, edit the project.",
        "#  / _ \\\n#\n# This file was automatically generated by gh-aw (v1). DO NOT EDIT.",
        "# Copyright the authors\n\n# WARNING: This file is auto-generated - edits are lost",
        "---\n### AUTO-GENERATED FILE ###",
        "name: CI\n# This GitHub workflow config has been generated by a script",
        "# Synced from the template - do not edit this file directly",
    ],
)
def test_these_comments_mark_a_file_as_generated(header):
    lines = header.split("\n")
    assert generator_mark([*lines, "on: push"]) == len(lines)


@pytest.mark.parametrize(
    "header",
    [
        "# Checks that generated files are up to date",
        "# Generated files must be up to date.",
        "# Generated code check",
        "# Publishes the pages that are\n# generated by the docs job.",
        "# Fails if a file marked @generated was edited",
        "# Do not edit the job's name: branch protection needs it.",
        "# Originally generated by a tool.",
        "# Generated by a tool, and now maintained by hand.",
        "# This file was auto-generated by the Firebase CLI",
        "on: push\n# Generated by a script",
    ],
)
def test_these_comments_do_not(header):
    assert generator_mark(header.split("\n")) is None


def test_copies_that_are_left_for_one_reason_share_its_sentence(two):
    two.write(f"{FLOWS}/green.yml", text_of("green"))
    two.commit()
    for name, version in (("red", "v5"), ("blue", "v6"), ("green", "v7")):
        two.edit(f"{FLOWS}/{name}.yml", "@v4", f"@{version}", 1)
    said = " ".join(two.out("port", "red.yml", code=1).split())
    assert "blue.yml:" in said and "green.yml:" in said
    assert said.count("in another way") == 1


@pytest.mark.parametrize("command", ["merge --squash", "cherry-pick -n"])
def test_what_will_be_an_own_commit_counts_before_and_after_it_is_made(two, command):
    cut(two, "other")
    commit_mine(two)
    cut(two, "topic", "main")
    two.git(*command.split(), "other")
    assert carried(two) == MINE
    two.git("commit", "-qm", "mine")
    assert carried(two) == MINE


@pytest.mark.parametrize("revision", ["", "@{upstream}", "HEAD@{99}"])
def test_a_base_that_names_nothing_is_not_taken_for_a_damaged_clone(two, revision):
    assert "Name a branch, tag or commit" in two.error("port", "--base", revision)
