"""The ways in which a shell loses the exit code of a test command."""

import textwrap

import pytest


def findings(repo, script, job="runs-on: x", step=""):
    head = f"on: push\njobs:\n  a:\n    {job}\n    steps:\n      - name: x\n        {step}\n        run: |\n"
    repo.workflow("w.yml", head + textwrap.indent(script, " " * 10) + "\n")
    return repo.json("lint")["findings"]


@pytest.mark.parametrize(
    ("script", "swallowed"),
    [
        ("if pytest | tee log; then echo ok; else exit 1; fi", True),
        ("if pytest 2>&1 | tee log; then c=0; else c=${PIPESTATUS[0]}; fi; exit $c", True),
        ("if ! pytest | tee log; then exit 1; fi", True),
        ("if ! pytest 2>&1 | tee log; then exit 1; fi", True),
        ("if ! (cd t && pytest 2>&1 | tee log); then exit 1; fi", True),
        ("while ! make test | tee log; do sleep 1; done", True),
        ("until make test | tee log; do sleep 1; done", True),
        ("set -o pipefail\nif ! pytest 2>&1 | tee log; then exit 1; fi", False),
        ("if pytest | tee log; then exit ${PIPESTATUS[0]}; fi", False),
        ("if pytest | grep -q FAILED; then exit 1; fi", False),
        ("if ! pytest 2>&1 | grep -q passed; then exit 1; fi", False),
    ],
)
def test_a_piped_test_as_a_condition(repo, script, swallowed):
    assert ["pipefail" in f["message"] for f in findings(repo, script)] == [True] * swallowed


@pytest.mark.parametrize(
    ("step", "count"),
    [
        ("", 1),
        ("shell: bash", 0),
        ("if: runner.os == 'Linux'", 0),
        ("if: matrix.os != 'windows-2025'", 0),
    ],
)
def test_one_windows_row_of_a_matrix_is_enough(repo, step, count):
    job = "runs-on: ${{ matrix.os }}\n    strategy: {matrix: {os: [ubuntu-latest, windows-2025]}}"
    found = findings(repo, "pytest\ncoverage report", job, step)
    assert ["pwsh goes on to `coverage report`" in f["message"] for f in found] == [True] * count
