import ast
import sys
from types import SimpleNamespace

import pytest

from generator.cli import console

FOLDER = "test/registered"


@pytest.fixture
def tested(amd):
    for name, seconds in (("a", 900), ("b", 600), ("c", 600), ("d", 100), ("e", 100.5)):
        amd.write(
            f"{FOLDER}/test_{name}.py",
            f"register_amd_ci({seconds}, 'stage-b-test-1-gpu-large-amd')\n",
        )
    return amd


def job(repo, script, extra=""):
    repo.workflow(
        "w.yml",
        f"on: push\njobs:\n  a:\n    runs-on: x\n    {extra}\n    steps:\n      - run: {script}\n",
    )


def rules(repo):
    return [(f["rule"], f["about"]) for f in repo.json("lint")["findings"] if "suite" in f["rule"]]


def test_shards_are_dealt_longest_first_against_the_shortest_timeout(tested):
    (suite,) = tested.json("suites", "--suite", "stage-b-test-1-gpu-large-amd")["suites"]
    assert (suite["tests"], suite["seconds"]) == (5, 2300.5)
    assert [
        (j["variant"], j["shard_seconds"], j["timeout_minutes"], j["fewest_shards"])
        for j in suite["jobs"]
    ] == [(variant, [900, 700.5, 700], 45, 1) for variant in ("rocm720", "rocm700")]
    assert "-amd [rocm700]" in tested.out("suites", "--suite", "stage-b-test-1-gpu-large-amd")
    assert "shard 2 of stage-b-test-1-gpu-large-amd in" in tested.out(
        "suites", "--test", f"./{FOLDER}/test_d.py"
    )


def test_bad_files_and_calls_are_reported_and_the_rest_counts(repo):
    repo.write(
        f"{FOLDER}/test_a.py",
        "register_amd_ci(T, 's')\nregister_amd_ci(5, stage='a', runner_config='b')\ndef f():\n    register_amd_ci(1, 'inner')\n",
    )
    repo.write(f"{FOLDER}/test_b.py", "import os\ndef broken(:\n")
    result = repo.run("suites", "--backend", "amd")
    assert (
        "test_a.py:1: register_amd_ci() is given `est_time`" in result.stderr
        and "test_b.py:2" in result.stderr
    )
    assert "a-test-b" in result.stdout and "1 suite" in result.stdout


@pytest.mark.amd_jobs("multimodal-gen-test-1-gpu-amd")
def test_no_registrations_give_a_plain_message_and_no_findings(amd):
    assert amd.out("suites") == "No test is registered in test/registered/.\n"
    assert amd.json("suites")["suites"] == [] == rules(amd)


def test_the_folder_the_calls_and_the_runner_are_settings(repo):
    repo.write(
        "matrices/settings.yml", "suites: {folder: t, calls: {on_gpu: gpu}, runner: ci/go.py}\n"
    )
    repo.write("t/x.py", "on_gpu(1, 's')\n")
    job(repo, "python ci/go.py --hw gpu --suite s")
    assert [each["job"] for each in repo.json("suites")["suites"][0]["jobs"]] == ["a"]


@pytest.mark.parametrize(
    ("script", "extra", "expected"),
    [
        ("python3 run_suite.py --hw amd --suite s --nightly", "", []),
        (
            "python3 run_suite.py --hw amd --suite s",
            "",
            [("suite-without-tests", "s"), ("suite-never-run", "s")],
        ),
        ("python3 run_suite.py --hw cuda --suite s --nightly", "", [("suite-never-run", "s")]),
        (
            "python3 run_suite.py --hw amd --suite s --nightly",
            "if: false",
            [("suite-never-run", "s")],
        ),
        (
            "python3 run_suite.py --hw amd --suite ${{ matrix.s }} --nightly",
            "strategy: {matrix: {s: [s]}}",
            [],
        ),
        ("python3 run_suite.py --hw amd --suite ${{ vars.S }} --nightly", "", []),
        ("python3 run_suite.py --hw amd --suite x-$S --nightly", "", [("suite-never-run", "s")]),
        ("python3 -m run_suite --hw amd --suite s --nightly", "", []),
        ("python3 run_suite.py --hw amd --suite other", "\tbroken", []),
        ("pytest test/registered/", "", []),
        ("cd test && python3 registered/test_a.py", "", []),
    ],
)
def test_what_counts_as_running_a_suite(repo, script, extra, expected):
    repo.write(f"{FOLDER}/test_a.py", "register_amd_ci(1, 's', nightly=True)\n")
    job(repo, script, extra)
    assert rules(repo) == expected


def test_the_suites_of_a_backend_that_no_job_runs_are_one_finding(repo):
    for name in "abs":
        repo.write(f"{FOLDER}/test_{name}.py", f"register_amd_ci(1, '{name}')\n")
    job(repo, "python3 run_suite.py --hw amd --suite s --nightly")
    findings = repo.json("lint", "--rule", "suite-never-run")["findings"]
    assert [each["message"] for each in findings] == [
        "no job runs 2 amd suites, which have 2 tests: 'a', 'b'",
        "no job runs the amd suite 's', which has 1 test",
    ]


def test_a_suite_whose_tests_lie_outside_the_folder_is_not_called_empty(repo):
    repo.write(f"{FOLDER}/test_a.py", "register_amd_ci(1, 'other', disabled='Slow.')\n")
    job(repo, "python3 run_suite.py --hw amd --suite s")
    assert rules(repo) == [("suite-without-tests", "s")]
    repo.write("kernels/test_b.py", "register_amd_ci(1, 's')\n")
    assert rules(repo) == []


def test_a_suite_that_a_caller_names_is_the_callers(repo):
    repo.write(f"{FOLDER}/test_a.py", "register_amd_ci(1, 's')\n")
    job(repo, "python3 run_suite.py --hw amd --suite ${{ inputs.s }}")
    repo.edit(".github/workflows/w.yml", "push", "{workflow_call: {inputs: {s: {type: string}}}}")
    repo.workflow(
        "top.yml", "on: push\njobs:\n  call: {uses: ./.github/workflows/w.yml, with: {s: s}}\n"
    )
    assert [each["job"] for each in repo.json("suites")["suites"][0]["jobs"]] == ["call"]


def test_the_report_shows_the_suite_the_shard_and_the_headroom_and_parses_each_file_once(
    tested, monkeypatch
):
    tested.commit()
    tested.write(f"{FOLDER}/test_new.py", "register_amd_ci(9, 'stage-b-test-1-gpu-large-amd')\n")
    parsed, parse = [], ast.parse
    monkeypatch.setattr(
        ast,
        "parse",
        lambda source, *rest, **more: parsed.append(source) or parse(source, *rest, **more),
    )
    said = " ".join(tested.out("report", "--base", "HEAD").split())
    assert "stage-b-test-1-gpu-large-amd: 5 → 6 tests, +9 s" in said
    assert (
        "shard 2 of stage-b-test-1-gpu-large-amd-rocm720 in pr-test-amd-rocm720.yml, 33.2 min of headroom"
        in said
    )
    assert sum(isinstance(source, bytes) for source in parsed) == 6


@pytest.mark.parametrize(
    ("terminal", "seconds", "shown"), [(True, 2, True), (True, 0, False), (False, 2, False)]
)
def test_progress_shows_only_on_a_terminal_and_after_a_second(
    capsys, monkeypatch, terminal, seconds, shown
):
    monkeypatch.setattr(console, "time", SimpleNamespace(monotonic=iter([0, seconds]).__next__))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert list(console.with_progress(["a", "b"])) == ["a", "b"]
    assert ("0 of 2" in capsys.readouterr().err) == shown


def test_the_report_names_a_test_file_that_no_longer_parses(tested):
    tested.commit()
    tested.append(f"{FOLDER}/test_a.py", "def broken(:\n")
    assert "test_a.py:2: the file does not parse" in tested.out("report", "--base", "HEAD")


def test_a_command_without_a_backend_may_run_the_suite_of_any(repo):
    repo.write(f"{FOLDER}/test_a.py", "register_amd_ci(5, 's')\n")
    job(repo, "python run_suite.py --suite s")
    assert rules(repo) == []


def test_a_nightly_suite_of_a_hand_written_workflow_is_listed_with_its_job(repo):
    repo.write(f"{FOLDER}/test_a.py", "register_amd_ci(60, 'large', nightly=True)\n")
    job(repo, "python3 run_suite.py --hw amd --suite large --nightly")
    (row,) = [line for line in repo.out("suites").splitlines() if "large" in line]
    assert "large (nightly)" in row and "[" not in row


def test_a_misspelt_suite_gets_the_name_of_one_that_no_job_runs(repo):
    repo.write(f"{FOLDER}/test_a.py", "register_amd_ci(60, 'stage-large')\n")
    repo.write(f"{FOLDER}/test_b.py", "register_amd_ci(60, 'stage-largo', nightly=True)\n")
    job(repo, "python3 run_suite.py --hw amd --suite stage-larg")
    assert "Did you mean 'stage-large'?" in repo.run("lint", code=None).output
