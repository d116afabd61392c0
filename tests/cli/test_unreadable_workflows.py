import pytest


@pytest.mark.parametrize("command", [["lanes"], ["simulate", "--event", "push"]])
def test_an_unreadable_callee_is_named(repo, command):
    repo.workflow("ci.yml", "on: push\njobs:\n  a: {uses: ./.github/workflows/callee.yml}\n")
    repo.workflow("callee.yml", "on: [\n")
    assert "warning: .github/workflows/callee.yml" in repo.run(*command, "ci.yml").stderr


def test_suites_names_an_unreadable_workflow_that_may_run_one(repo):
    repo.write("test/registered/test_a.py", 'register_amd_ci(est_time=5, suite="a")\n')
    repo.workflow("ci.yml", "on: [\nrun: python run_suite.py\n")
    assert "warning: .github/workflows/ci.yml" in repo.run("suites").stderr
