"""Each row of the order of evidence, as the histories that it decides."""

import shutil

import pytest
from conftest import FLOWS, Repo, prepared, slow_case

from generator.base.snapshot import WorkTree
from generator.family import baseline, remedies
from generator.family.drift import find_drift
from generator.family.project import Project

TEMPLATE = "templates/ci.yml.j2"
OLD, NEW = f"{FLOWS}/ci.yml", f"{FLOWS}/ci-new.yml"
EXPERIMENT = "      - run: ./experiment\n"
BUMP = ("checkout@v4", "checkout@v5")
RENDER, ABSORB, DOUBT = "The sources changed", "The file was edited", "If the sources are right"


@prepared
def ci(small):
    small.commit()


def edit_outputs(repo, old, new):
    for path in (OLD, NEW):
        repo.edit(path, old, new)


def change(repo, old, new):
    repo.edit(TEMPLATE, old, new)
    repo.run("render")


def forget(repo):
    shutil.rmtree(repo.root / ".git/wfgen", ignore_errors=True)


def clone(repo, *options):
    target = repo.root.with_name("clone")
    repo.git("clone", "-q", *options, repo.root.as_uri(), str(target))
    return Repo(target)


def conflict(repo, command, side):
    """Both branches change the timeout, and main the runner too. The template keeps 20."""
    repo.git("checkout", "-qb", "topic")
    change(repo, ": 10", ": 20")
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.edit(TEMPLATE, "on: push", "on: pull_request")
    change(repo, ": 10", ": 30")
    repo.commit()
    resolved = repo.read(TEMPLATE).replace(": 30", ": 20")
    if command[0] == "rebase":
        repo.git("checkout", "-q", "topic")
    repo.git(*command, check=False)
    repo.write(TEMPLATE, resolved)
    if side:
        repo.git("checkout", side, FLOWS)
    return repo


def copied(repo):
    repo.workflow("ci-arm.yml", repo.read(NEW).replace("-new", "-arm"))
    repo.commit()


def retired(repo):
    repo.remove("matrices/f/overlays/new.yml")
    forget(repo)


def header_edited(repo):
    repo.edit(OLD, "from templates/", "from elsewhere/")


def never_committed(repo):
    repo.git("update-ref", "-d", "HEAD")
    change(repo, ": 10", ": 20")
    edit_outputs(repo, *BUMP)


def never_committed_nor_remembered(repo):
    never_committed(repo)
    forget(repo)


def bumped(repo):
    edit_outputs(repo, *BUMP)
    repo.commit()


def shallow(repo):
    bumped(repo)
    return clone(repo, "--depth=1")


def shallow_and_rendered_on_another_branch(repo):
    not_rendered(repo)
    repo.commit()
    cloned = clone(repo, "--depth=1")
    cloned.git("checkout", "-qb", "topic")
    cloned.run("render")
    cloned.commit()
    cloned.git("checkout", "-q", "main")
    return cloned


def rendered_then_edited(repo):
    change(repo, ": 10", ": 20")
    edit_outputs(repo, ": 20", ": 30")


def half_taken_back_in_the_sources(repo):
    repo.append(TEMPLATE, EXPERIMENT)
    change(repo, ": 10", ": 20")
    repo.edit(TEMPLATE, EXPERIMENT, "")


def taken_back_in_the_sources(repo):
    repo.append(TEMPLATE, EXPERIMENT)
    repo.run("render")
    repo.edit(TEMPLATE, EXPERIMENT, "")


def taken_back_and_committed(repo):
    taken_back_in_the_sources(repo)
    bumped(repo)


def taken_back_in_the_file(repo):
    change(repo, ": 10", ": 20")
    edit_outputs(repo, ": 20", ": 10")


def resolved_in_two_ways(repo):
    conflict(repo, ["merge", "topic"], "--ours")
    repo.edit(TEMPLATE, ": 20", ": 30")
    edit_outputs(repo, ": 30", ": 20")


def squashed(repo):
    conflict(repo, ["merge", "--squash", "topic"], "--theirs")


def rebased(repo):
    conflict(repo, ["rebase", "main"], "--theirs").git("add", "-A")
    repo.git("-c", "core.editor=true", "rebase", "--continue")


def rebased_and_cloned(repo):
    rebased(repo)
    return clone(repo)


def merging(side):
    return lambda repo: conflict(repo, ["merge", "topic"], side)


def merged(side):
    def history(repo):
        merging(side)(repo).commit()
        return clone(repo)

    return history


def rebasing(side):
    return lambda repo: conflict(repo, ["rebase", "main"], side)


def picking(repo):
    conflict(repo, ["cherry-pick", "topic"], "--theirs")


def not_rendered(repo):
    repo.edit(TEMPLATE, ": 10", ": 20")


def edited_back_to_an_older_commit(repo):
    change(repo, ": 10", ": 20")
    repo.commit()
    edit_outputs(repo, ": 20", ": 10")


def bumped_here_and_on_another_branch(repo):
    repo.git("checkout", "-qb", "topic")
    change(repo, *BUMP)
    repo.commit()
    repo.git("checkout", "-q", "main")
    forget(repo)
    edit_outputs(repo, *BUMP)


def bumped_and_sources_changed(repo):
    bumped(repo)
    repo.edit(TEMPLATE, ": 10", ": 20")


def bumped_long_ago(repo):
    bumped(repo)
    for minutes in range(11, 15):
        for path in (TEMPLATE, OLD, NEW):
            repo.edit(path, f": {minutes - 1}\n", f": {minutes}\n")
        repo.commit()
    return clone(repo)


def bump_brought_in(*command):
    def history(repo):
        repo.git("checkout", "-qb", "bot")
        bumped(repo)
        repo.git("checkout", "-q", "main")
        change(repo, "on: push", "on: pull_request")
        repo.commit()
        repo.git(*command, "bot")
        repo.commit()

    return history


def bump_absorbed_on_another_branch(repo):
    bumped(repo)
    repo.git("checkout", "-qb", "topic")
    repo.run("absorb")
    repo.commit()
    repo.git("checkout", "-q", "main")


def bump_dropped_and_restored(repo):
    bumped_and_sources_changed(repo)
    repo.run("render", "--force")
    repo.git("checkout", FLOWS)


def bumped_in_the_sources_too(repo):
    bumped(repo)
    repo.edit(TEMPLATE, *BUMP)
    repo.edit(TEMPLATE, "name: Test", "name: Tox")


def bumped_in_one_file_and_in_the_sources(repo):
    repo.edit(NEW, *BUMP)
    repo.commit()
    repo.edit(TEMPLATE, *BUMP)
    repo.edit(TEMPLATE, ": 10", ": 20")


def squashed_with_a_bump(repo):
    repo.git("checkout", "-qb", "topic")
    change(repo, ": 10", ": 20")
    bumped(repo)
    repo.git("checkout", "-q", "main")
    change(repo, "on: push", "on: pull_request")
    repo.commit()
    repo.git("merge", "--squash", "topic")
    repo.git("checkout", "topic", FLOWS)
    repo.commit()


def rebased_then_bumped(repo):
    rebased(repo)
    bumped(repo)
    return clone(repo)


HISTORIES = [
    ("_conflict_markers", merging(None), "Resolve the conflict in the sources"),
    ("_orphan", copied, "delete its header, or give it an overlay"),
    ("_orphan", retired, "Run `wfgen render` to remove it"),
    ("_present_sources", header_edited, RENDER),
    ("_last_output_alone", never_committed, ABSORB),
    ("_no_rendering", never_committed_nor_remembered, DOUBT),
    ("_no_rendering", shallow, "fetch-depth: 0"),
    ("_no_rendering", shallow_and_rendered_on_another_branch, "fetch-depth: 0"),
    ("_uncommitted_rendering", rendered_then_edited, ABSORB),
    ("_uncommitted_rendering", half_taken_back_in_the_sources, RENDER),
    ("_uncommitted_rendering", taken_back_in_the_sources, DOUBT),
    ("_uncommitted_rendering", taken_back_and_committed, DOUBT),
    ("_uncommitted_rendering", taken_back_in_the_file, DOUBT),
    ("_sides_disagree", resolved_in_two_ways, DOUBT),
    ("_taken_from_another_branch", squashed, DOUBT),
    ("_taken_from_another_branch", rebased, DOUBT),
    ("_rendered_from_older_sources", rebased_and_cloned, DOUBT),
    ("_last_commit_in_sync", picking, RENDER),
    ("_last_commit_in_sync", not_rendered, RENDER),
    ("_last_commit_in_sync", bumped, ABSORB),
    ("_last_commit_in_sync", bump_absorbed_on_another_branch, ABSORB),
]
MORE_HISTORIES_OF_THE_LAST_ROW = [
    *[
        (history(side), RENDER)
        for history in (merging, merged, rebasing)
        for side in ("--ours", "--theirs")
    ],
    (edited_back_to_an_older_commit, ABSORB),
    (bumped_here_and_on_another_branch, ABSORB),
    (bumped_long_ago, ABSORB),
    (bump_brought_in("merge", "--no-edit"), ABSORB),
    (bump_brought_in("merge", "--squash"), ABSORB),
    (bump_brought_in("rebase"), ABSORB),
    (bump_brought_in("cherry-pick"), ABSORB),
    (bumped_in_the_sources_too, RENDER),
    (bumped_in_one_file_and_in_the_sources, RENDER),
]


def test_every_row_has_a_history():
    rows = list(dict.fromkeys(row for row, _, _ in HISTORIES))
    assert rows == [rule.__name__ for rule in baseline.EVIDENCE]


@pytest.mark.parametrize(
    ("row", "history", "advice"),
    [
        *HISTORIES,
        *(slow_case("_last_commit_in_sync", *each) for each in MORE_HISTORIES_OF_THE_LAST_ROW),
    ],
)
def test_the_row_decides_and_check_render_and_absorb_follow_it(ci, row, history, advice):
    repo = history(ci) or ci
    project = Project(WorkTree(repo.root))
    drifts = find_drift(project)
    file = baseline._File(baseline.Baseline(project, drifts), drifts[0])
    assert next(rule for rule in baseline.EVIDENCE if rule(file) is not None).__name__ == row
    said = repo.out("check", code=1)
    assert advice in said

    copy = Repo(shutil.copytree(repo.root, repo.root.with_name("copy")))
    if advice == ABSORB or history in (copied, taken_back_and_committed):
        assert_that_render_needs_force(copy, said)
    else:
        assert "--force" not in said
        copy.run("render")
        copy.run("check")

    template, output = repo.read(TEMPLATE), repo.read(OLD)
    if advice == ABSORB:
        repo.run("absorb")
        assert repo.read(OLD) == output and repo.read(TEMPLATE) != template
    elif advice == RENDER or history is retired:
        repo.run("absorb")
        assert repo.read(TEMPLATE) == template
        repo.run("check")
    else:
        assert advice in repo.error("absorb")


@pytest.mark.parametrize(
    "history",
    [
        bumped_and_sources_changed,
        slow_case(bump_dropped_and_restored),
        slow_case(squashed_with_a_bump),
        rebased_then_bumped,
    ],
)
def test_render_refuses_an_edit_that_is_certain_whatever_else_happened(ci, history):
    repo = history(ci) or ci
    assert_that_render_needs_force(repo, repo.out("check", code=1))


def assert_that_render_needs_force(repo, advice_of_check):
    assert "`wfgen render`" not in advice_of_check
    assert repo.error("render") == repo.error("render", "--dry-run")
    repo.run("render", "--force")
    repo.run("check")


def test_the_refusal_quotes_the_edit_once_and_absorb_keeps_both_changes(ci):
    bumped_and_sources_changed(ci)
    assert ci.error("render") == (
        f"error: {NEW}:9: this file has an edit that its sources lack\n"
        "  -       - uses: actions/checkout@v4\n"
        "  +       - uses: actions/checkout@v5\n"
        f"  also in {OLD}:9\n"
        "  fix: Keep the edit with `wfgen absorb`, or drop it with `wfgen render --force`.\n"
    )
    ci.run("absorb")
    assert "checkout@v5" in ci.read(OLD) and ": 20" in ci.read(OLD)


def test_the_usual_render_does_not_render_a_commit(ci, monkeypatch):
    change(ci, ": 10", ": 20")
    ci.commit()
    monkeypatch.delattr(baseline.SourceHistory, "descent")
    change(ci, ": 20", ": 30")
    change(ci, ": 30", ": 40")
    assert ": 40" in ci.read(OLD)


def test_a_revert_that_gives_our_last_output_again_is_an_edit(ci):
    change(ci, ": 10", ": 20")
    ci.commit()
    bumped(ci)
    ci.edit(TEMPLATE, *BUMP)
    ci.commit()
    ci.git("revert", "--no-edit", "HEAD^")
    assert "has an edit" in ci.error("render")


def test_a_dry_run_shows_what_force_would_drop(ci):
    bumped(ci)
    before = ci.files()
    assert "checkout@v5" in ci.out("render", "--force", "--dry-run")
    assert ci.files() == before


@pytest.mark.parametrize("edit", [(": 10", ": 30"), ("    timeout-minutes: 10\n", "")])
def test_absorb_is_not_advised_where_the_sources_changed_in_the_same_place(ci, edit):
    edit_outputs(ci, *edit)
    not_rendered(ci)
    for said in (ci.out("check", code=1), ci.error("render")):
        assert "Make the edit in the sources too" in said and "`wfgen absorb`" not in said
    ci.edit(TEMPLATE, ": 20", ": 10")
    ci.edit(TEMPLATE, *edit)
    ci.run("render")


def test_the_edited_file_of_a_retired_variant_is_not_removed(ci):
    ci.edit(NEW, *BUMP)
    ci.commit()
    retired(ci)
    assert "Otherwise delete it." in ci.error("render")


@pytest.mark.parametrize(
    "other",
    [
        not_rendered,
        lambda repo: repo.remove(NEW),
        lambda repo: repo.remove("matrices/f/overlays/new.yml"),
    ],
)
def test_render_is_advised_for_no_file_while_the_edit_of_one_would_stop_it(ci, other):
    ci.edit(OLD, *BUMP)
    other(ci)
    said = ci.out("check", code=1)
    assert f"First follow the advice for {OLD}." in said and "`wfgen render`" not in said
    ci.run("absorb", "--all-variants")
    ci.run("render")
    ci.run("check")


@pytest.mark.parametrize("damage", [b"<<<<<<< a\n=======\n>>>>>>> b\n", b"\xff\n"])
def test_the_advice_leads_out_where_render_and_absorb_would_both_refuse(ci, damage):
    bumped(ci)
    ci.write(NEW, ci.files()[NEW] + damage)
    said = ci.out("check", code=1)
    assert "`wfgen" not in said and "and delete it" in said and f"advice for {NEW}" in said
    ci.remove(NEW)
    assert "`wfgen render` brings it back" in ci.run("absorb", "--all-variants").stderr
    ci.run("render")
    assert "checkout@v5" in ci.read(NEW)


def test_outside_git_the_last_output_shows_the_edit(small):
    edit_outputs(small, *BUMP)
    assert "has an edit" in small.error("render")


@pytest.mark.parametrize("tidy", [[], ["--tidy"]])
def test_a_copy_that_joins_undoes_no_edit_of_the_family(ci, tidy):
    body = ci.read(NEW).split("\n", 2)[2]
    ci.workflow(
        "ci-arm.yml", body.replace("-new", "-arm").replace("    steps", "    # A\n    steps")
    )
    bumped(ci)
    ci.run("adopt", "--family", "f", *tidy, "ci-arm.yml")
    assert "checkout@v5" in ci.read(OLD) and "checkout@v5" in ci.read(NEW)
    assert "has an edit" in ci.error("render")


def test_adopting_again_undoes_no_edit(pair):
    command = ["adopt", "--family", "ci", "test.yml", "test-next.yml"]
    pair.run(*command)
    pair.append(f"{FLOWS}/test.yml", "# precious\n")
    pair.run(*command, "--tidy", code=None)
    assert "# precious" in pair.read(f"{FLOWS}/test.yml")


@pytest.mark.parametrize(
    ("branch", "command", "side"),
    [
        ("bot", ["merge", "main"], "--ours"),
        ("bot", ["rebase", "main"], "--theirs"),
        ("main", ["merge", "bot"], "--theirs"),
    ],
)
def test_the_advice_on_a_conflict_keeps_a_bump_that_was_never_absorbed(ci, branch, command, side):
    ci.git("checkout", "-qb", "bot")
    bumped(ci)
    ci.git("checkout", "-q", "main")
    change(ci, "name: Test", "name: Tox")
    ci.commit()
    ci.git("checkout", "-q", branch)
    ci.git(*command, check=False)
    assert f"`git checkout {side} FILE`, resolve any conflict" in ci.out("check", code=1)
    ci.git("checkout", side, OLD, NEW)
    ci.run("absorb")
    assert "checkout@v5\n      - name: Tox" in ci.read(TEMPLATE)
    ci.run("check")


def test_a_bump_on_one_side_of_a_merge_is_absorbed_beside_the_others_change(ci):
    ci.git("checkout", "-qb", "bot")
    bumped(ci)
    ci.git("checkout", "-q", "main")
    change(ci, "on: push", "on: pull_request")
    ci.commit()
    ci.git("merge", "-q", "--no-edit", "bot")
    ci.run("absorb")
    assert "checkout@v5" in ci.read(TEMPLATE) and "on: pull_request" in ci.read(TEMPLATE)


def test_a_command_that_writes_looks_further_back_than_advice(ci, monkeypatch):
    monkeypatch.setattr(remedies, "_MOST_COMMITS", 2)
    bumped(ci)
    for number in range(3):
        ci.append("matrices/f/family.yml", f"# {number}\n")
        ci.commit()
    forget(ci)
    assert "out of sync for over 2 commits" in ci.out("check", code=1)
    assert "has an edit" in ci.error("converge", "python", "--to", "new")
    assert "has an edit" in ci.error("render")


def test_a_shallow_clone_stops_a_command_that_renders_in_passing(ci):
    assert "fetch-depth: 0" in shallow(ci).error("converge", "python", "--to", "new")


@pytest.mark.parametrize("command", [["init"], ["converge", "python", "--to", "new"]])
def test_a_copy_of_a_rendered_file_is_left_alone(ci, command):
    copied(ci)
    assert "ci-arm.yml has drifted, and stays" in ci.run(*command).stderr
    assert ci.exists(f"{FLOWS}/ci-arm.yml")


def test_render_keeps_a_copy_of_a_rendered_file(ci):
    ci.workflow("ci-arm.yml", ci.read(NEW).replace("tox", "tox -e arm"))
    assert "wfgen adopt" in ci.error("render")
    assert ci.exists(f"{FLOWS}/ci-arm.yml")


def test_init_leaves_the_edit_of_another_family_and_refuses_its_own(ci):
    bumped(ci)
    ci.run("init")
    assert "checkout@v5" in ci.read(OLD)
    ci.edit(f"{FLOWS}/example.yml", "--version", "--help")
    assert "has an edit" in ci.error("init")


def test_a_rescued_copy_outlives_its_worktree(ci):
    linked = Repo(ci.root.with_name("linked"))
    ci.git("worktree", "add", "-q", str(linked.root))
    linked.edit(OLD, "tox", "precious")
    copy = linked.run("render", "--force").stderr.split("A copy is at ")[1].strip()
    ci.git("worktree", "remove", "--force", str(linked.root))
    assert "precious" in ci.read(copy)
