"""An action's metadata, given where a workflow is expected."""

import pytest

PATH = ".github/actions/x/action.yml"
ACTION = "name: x\nruns:\n  using: composite\n  steps:\n    - {run: make, shell: bash}\n"


@pytest.mark.parametrize(
    "text",
    [ACTION, "runs: {using: node26, main: a.js}\n", "runs: {using: docker, image: Dockerfile}\n"],
)
def test_lint_checks_it_as_an_action(repo, text):
    repo.write(PATH, text)
    assert repo.out("lint", "--strict", PATH).strip() == "1 action: no findings."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ACTION.replace(", shell: bash", ""), "the key 'shell' is missing"),
        (ACTION.replace("make", "'make ${{ secrets.A }}'"), "'secrets' is not available here"),
        (ACTION.replace("composite", "shell"), "an action cannot use 'shell'"),
        ("runs: {using: node24}\n", "needs the key 'main'"),
        ("name: x\n", "the key 'runs' is missing"),
    ],
)
def test_what_the_runner_refuses(repo, text, message):
    repo.write(PATH, text)
    [finding] = repo.json("lint", PATH)["findings"]
    assert message in finding["message"]


def test_a_fault_in_its_script_shows_once_and_can_be_excepted(repo):
    repo.workflow(
        "w.yml", "on: push\njobs: {a: {runs-on: x, steps: [uses: ./.github/actions/x]}}\n"
    )
    repo.write(PATH, ACTION.replace("make", "pytest || true"))
    assert [f["rule"] for f in repo.json("lint", PATH)["findings"]] == ["swallowed-failure"]
    repo.edit(PATH, "    - ", "    # wfgen: ignore[swallowed-failure] Only watched.\n    - ")
    assert repo.json("lint", PATH)["findings"] == []


def test_among_the_workflows_it_is_misplaced(repo):
    repo.workflow("action.yml", ACTION)
    assert "Move it to .github/actions/" in repo.out("lint", code=1)


@pytest.mark.parametrize("command", [["lanes"], ["simulate", "--event", "push"]])
def test_commands_for_workflows_say_what_it_is(repo, command):
    repo.write(PATH, ACTION)
    assert "this is an action, not a workflow" in repo.error(*command, PATH)


def test_diff_compares_two_actions(repo):
    repo.write(PATH, ACTION)
    repo.write("other/action.yml", ACTION.replace("make", "ninja"))
    assert "ninja" in repo.out("diff", PATH, "other/action.yml", code=1)
