import json
import os
import shutil
import subprocess

import pytest
from conftest import FLOWS, copy_own_family

from generator.workflow.model import Workflow

GATE, SHADOW = f"{FLOWS}/pr-test-amd-rocm720.yml", f"{FLOWS}/pr-test-amd.yml"
JOBS, RUNNERS = "matrices/amd/jobs.yml", "matrices/amd/runners.yml"
EXTRA, NIGHT = f"{FLOWS}/pr-test-amd-extra.yml", f"{FLOWS}/nightly-test-amd-rocm720.yml"
OLD_NIGHT = f"{FLOWS}/nightly-test-amd.yml"
NIGHTLY, OVERLAYS = "matrices/amd/nightly.yml", "matrices/amd/overlays"
HEADINGS = {"main": JOBS, "extra": JOBS, "jobs": NIGHTLY}
ROCM_10 = """\
extends: rocm720
role: shadow
suffix: -rocm1000
rocm_version: rocm1000
rocm_label: "10.0"
"""
with_nightly = pytest.mark.amd_jobs("nightly-4-gpu")
# Stands in for the scripts and for docker: prints its arguments, and reports like a test.
RECORDER = 'record() { printf "%s\\n" "$@"; echo report >> github_summary.md; return "$STATUS"; }'


def add_job(amd, row, heading="main"):
    """Returns the row's place."""
    path = HEADINGS[heading]
    amd.edit(path, f"\n{heading}:\n", f"\n{heading}:\n  - {row}\n")
    return f"{path}:{amd.read(path).splitlines().index(f'  - {row}') + 1}:"


def job_of(amd, path, job_id):
    return Workflow(path, amd.read(path)).jobs[job_id]


def run_step(amd, step, **env):
    """The exit code, and the arguments that the step's script gave to the container."""
    if os.name != "posix":
        pytest.skip("needs a POSIX shell")
    script = f'{RECORDER}; bash() {{ record "$@"; }}; docker() {{ record "$@"; }}\n{step.run}'
    env = {"STATUS": "0", "GITHUB_STEP_SUMMARY": "published", **env}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=amd.root, env=os.environ | env, capture_output=True, text=True
    )
    return done.returncode, done.stdout.splitlines()


@pytest.mark.slow
def test_the_delta_says_each_reason_once(repo):
    amd = copy_own_family(repo)
    text = amd.out("delta")
    assert len(text.splitlines()) <= 38 and max(map(len, text.splitlines())) <= 100
    assert text.count("DeepSeek-V4 needs ROCm 7.2") == 1


def test_a_new_job_is_one_row(amd):
    add_job(amd, "{id: stage-b-new, stage: b, shards: 3}")
    amd.run("render")
    workflow = Workflow(GATE, amd.read(GATE))
    job_id = "stage-b-new-rocm720"
    job = workflow.jobs[job_id]
    assert (
        job_id in workflow.events["workflow_dispatch"]["inputs"]["target_stage_select"]["options"]
    )
    assert f"',{job_id},'" in job.condition
    assert job.data["strategy"]["matrix"]["part"] == [0, 1, 2]
    assert "--auto-partition-size 3" in job.steps[-1].run
    assert f'{{"prefix": "{job_id}", "expected_count": 3}}' in workflow.text
    assert job_id in workflow.jobs["pr-test-amd-rocm720-finish"].needs


@with_nightly
def test_a_new_nightly_job_is_one_row(amd):
    add_job(
        amd, "{id: new, pool: mi35x, gpus: 4, tests: [{suite: a, minutes: 300}, suite: b]}", "jobs"
    )
    amd.run("render")
    workflow = Workflow(NIGHT, amd.read(NIGHT))
    job = workflow.jobs["new-rocm720"]
    assert job.id in workflow.events["workflow_dispatch"]["inputs"]["job_select"]["options"]
    assert job.id in workflow.jobs["check-all-jobs"].needs
    assert (job.data["runs-on"], job.data["timeout-minutes"]) == ("linux-mi35x-gpu-8", 480)
    assert "--suite b --nightly" in job.steps[-1].run


@pytest.mark.parametrize(
    ("heading", "cells", "message"),
    [
        ("main", "gpus: 16", "no pool can serve the job"),
        ("main", "shard: 2", "Did you mean 'shards'?"),
        ("main", "rdma: no", "Write `false`"),
        ("main", "shards: 0", "Write 1 or more"),
        ("main", "cap: 2", "goes only with 'shards'"),
        ("main", "when: []", "needs 'when'"),
        ("main", "stage: c, awaited: false", "goes only with `stage: a or b`"),
        ("main", "pool: mi35x, slow_minutes: 90", "does not go with 'pool'"),
        ("main", "slow_file_seconds: 90", "goes only with 'file_seconds'"),
        ("main", "kind: script", "needs 'files'"),
        ("main", "kind: script, files: test_a.py", "Write `[test_a.py]`"),
        ("main", "kind: script, files: [a.py b.py]", "'files' cannot be"),
        ("main", "kind: kernel, files: [a.py], shards: 2", "goes only with `kind:"),
        ("main", "kind: diffusion", "needs a `suite`"),
        ("main", "suite: $SUITE", "'suite' cannot be"),
        ("main", "flags: [--max-attempts 2]", "an item for each"),
        ("main", "env: {A B: 1}", "cannot be a key"),
        ("main", "env: {B: 'x ${{ github.head_ref }}'}", "one of the job's `steps`"),
        ("main", "flags: [-k, '${{ github.head_ref }}']", "one of the job's `steps`"),
        ("main", "pip: ['${{github.head_ref}}']", "without spaces or `${{ }}`"),
        ("jobs", "tests: [{suite: a, env: {B: '${{ github.ref }}'}}]", "one of the job's `steps`"),
        ("main", "requires: deepseek4", "deepseek_v4"),
        ("extra", "stage: a", "only for the rows of data.jobs.main"),
        ("extra", "if deepseek_v4: {gpus: 2}", "can depend on a switch"),
        ("main", "steps: [name: a]", "either `run` or `uses`"),
        ("main", "steps_after: [{run: a, evn: {}}]", "Did you mean 'env'?"),
        ("main", "more_tests: [minutes: 5]", "needs 'suite'"),
        ("jobs", "tests: [{suite: a, variants: [rocm720], why: New.}]", "has no test"),
        ("extra", "variants: [rocm720], why: New.", "can be kept to some variants"),
        ("extra", "steps: [{run: a, variants: [rocm720]}]", "can be kept to some variants"),
        ("jobs", "gpus: 2", "needs 'tests'"),
        ("jobs", "suite: a", "belongs in a row of 'tests'"),
        ("jobs", "gpus: 16, tests: [suite: a]", "no machine for the job"),
        ("jobs", "tests: [files: [a.py]]", "needs 'suite'"),
    ],
)
@with_nightly
def test_a_bad_row_is_refused_at_its_line(amd, heading, cells, message):
    place = add_job(amd, f"{{id: probe, {cells}}}", heading)
    error = amd.error("render")
    assert place in error
    assert message in error


@pytest.mark.amd_jobs("jit-kernel-unit-test-amd")
def test_an_id_is_used_once_and_agrees_with_its_pool(amd):
    place = add_job(amd, "{id: jit-kernel-unit-test-amd}", "extra")
    assert f"{place} the row at {JOBS}" in amd.error("render")
    amd.edit(JOBS, "{id: jit-kernel-unit-test-amd}", "{id: probe-mi35x}")
    assert f"{place} the id names a pool" in amd.error("render")


@pytest.mark.parametrize("row", ["{id: stage-b-zz}", "{id: stage-b-zz, stage: c}"])
def test_an_id_agrees_with_its_stage(amd, row):
    place = add_job(amd, row)
    assert f"{place} the id names a stage" in amd.error("render")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("suffix: -new, rocm_label: '7.0'", "would have the same title"),
        ("suffix: new, rocm_label: New", "'suffix' cannot be 'new'"),
        ("suffix: -new, rocm_label: New, env: {B: '${{ github.ref }}'}", "without `${{ }}`"),
    ],
)
def test_a_bad_overlay_is_refused(amd, cells, message):
    amd.write(f"{OVERLAYS}/rocm1000.yml", f"{{role: shadow, rocm_version: new, {cells}}}\n")
    error = amd.error("render")
    assert f"{OVERLAYS}/rocm1000.yml:1:" in error
    assert message in error


def test_a_second_shadow_on_a_pool_is_told_to_set_its_cron(amd):
    copy = amd.read(f"{OVERLAYS}/rocm700.yml").replace("700", "1000").replace("7.0", "10.0")
    amd.write(f"{OVERLAYS}/rocm1000.yml", copy + "suffix: -rocm1000\n")
    assert "Add a line `cron:` to this overlay" in amd.run("render").output


def test_a_pool_admits_only_jobs_that_exist(amd):
    amd.append(RUNNERS, "gfx: {machines: {1: gfx-1}, only: [stage-a-test-1-gpu-smal-amd]}\n")
    assert "Did you mean 'stage-a-test-1-gpu-small-amd'?" in amd.error("render")


@pytest.mark.parametrize("kind", ["suite", "kernel, files: [a.py]", "script, files: [a.py]"])
def test_values_reach_the_container_as_written(amd, kind):
    add_job(amd, f"""{{id: probe, kind: {kind}, env: {{A: "it's $HOME"}}, flags: [-k, not x]}}""")
    amd.run("render")
    code, words = run_step(amd, job_of(amd, SHADOW, "probe").steps[-1])
    assert code == 0
    assert "A=it's $HOME" in words
    assert words[-2:] == ["-k", "not x"]


@pytest.mark.amd_jobs("sgl-kernel-unit-test-amd")
@with_nightly
def test_an_overlays_variables_reach_only_its_own_tests(amd):
    amd.append(f"{OVERLAYS}/rocm720.yml", "env: {PROBE: two words}\n")
    amd.run("render")
    for path, job_id in ((GATE, "sgl-kernel-unit-test-amd"), (NIGHT, "nightly-4-gpu")):
        step = job_of(amd, path, f"{job_id}-rocm720").steps[-1]
        assert "PROBE=two words" in run_step(amd, step)[1]
    assert "PROBE" not in amd.read(SHADOW)
    step = job_of(amd, EXTRA, "extra-a-test-1-gpu-small-amd").steps[-1]
    assert "PROBE=two words" in run_step(amd, step, IMAGE_VERSION="rocm720")[1]
    assert "PROBE=two words" not in run_step(amd, step, IMAGE_VERSION="rocm700")[1]


def test_each_failed_nightly_test_publishes_its_own_summary(repo):
    amd = copy_own_family(repo)
    steps = job_of(amd, NIGHT, "nightly-8-gpu-mi35x-deepseek-v4-pro-rocm720").steps[-2:]
    assert [run_step(amd, step, STATUS="3")[0] for step in steps] == [3, 3]
    assert amd.read("published") == "## unified_kv_triton\nreport\n## triton\nreport\n"


def test_two_overlays_cannot_have_one_version(amd):
    amd.write(f"{OVERLAYS}/copy.yml", amd.read(f"{OVERLAYS}/rocm700.yml") + "suffix: -copy\n")
    assert "tells the versions apart" in amd.error("render")


@pytest.mark.amd_jobs("stage-c-test-4-gpu-amd")
def test_a_new_architecture_gets_only_the_jobs_that_it_admits(amd):
    amd.append(
        RUNNERS, "gfx1100: {machines: {1: linux-gfx-1}, only: [stage-a-test-1-gpu-small-amd]}\n"
    )
    amd.edit("matrices/amd/overlays/rocm700.yml", "mi300", "gfx1100")
    amd.run("render")
    workflow = Workflow(SHADOW, amd.read(SHADOW))
    portable = [
        job for job in workflow.jobs.values() if "strategy" in job.data and "mi35x" not in job.id
    ]
    assert [job.id for job in portable] == ["stage-a-test-1-gpu-small-amd"]
    assert portable[0].data["strategy"]["matrix"]["runner"][0].endswith("|| 'linux-gfx-1' }}")
    assert "#   stage-c-test-4-gpu-amd\n" in workflow.text
    assert "!= 'gfx1100'" in amd.read(f"{FLOWS}/pr-test-amd-extra.yml")


@pytest.mark.amd_jobs("stage-c-test-4-gpu-amd")
def test_a_job_takes_the_smallest_machine_that_fits(amd):
    amd.edit("matrices/amd/overlays/rocm700.yml", "mi300", "mi35x")
    amd.run("render")
    job = Workflow(SHADOW, amd.read(SHADOW)).jobs["stage-c-test-4-gpu-amd"]
    assert job.data["strategy"]["matrix"]["runner"][0].endswith("|| 'linux-mi35x-gpu-8' }}")


def test_a_job_has_named_tests_and_steps_after_them(amd):
    more = "[{suite: b, step_name: 'Speed: b', after_failure: true}, {suite: c, advisory: true}]"
    after = "[{name: Report, if: always(), run: ./report}]"
    add_job(
        amd, f"{{id: probe, shards: 2, step_name: A, more_tests: {more}, steps_after: {after}}}"
    )
    amd.run("render")
    first, second, third, last = job_of(amd, SHADOW, "probe").data["steps"][-4:]
    assert [step["name"] for step in (first, second, third)] == ["A", "Speed: b", "Run c"]
    assert "--auto-partition-size 2" in first["run"]
    assert "--suite b" in second["run"] and "partition" not in second["run"]
    assert second["if"] == "${{ !cancelled() && matrix.part == 0 }}"
    assert (third["if"], third["continue-on-error"]) == ("matrix.part == 0", True)
    assert last == {"name": "Report", "if": "always()", "run": "./report"}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
@pytest.mark.parametrize(
    ("path", "last_job", "first", "second"),
    [
        (SHADOW, "pr-test-amd-finish", "jit-kernel-unit-test-amd", "stage-c-test-4-gpu-amd"),
        # The second of these is a job that `check-all-jobs` does not wait for.
        (OLD_NIGHT, "check-all-jobs", "nightly-4-gpu", "nightly-perf-2-gpu-vlm"),
    ],
)
def test_a_dispatch_of_an_unknown_job_fails_and_lists_the_jobs(repo, path, last_job, first, second):
    amd = copy_own_family(repo)
    job = job_of(amd, path, last_job)
    step, needs = job.steps[0], json.dumps({name: {} for name in job.needs})
    assert "${{" not in step.run
    assert f"' {second},'" in job_of(amd, path, second).condition
    for chosen in (first, f"{first},{second}", f"{first},  {second},", first.upper()):
        assert run_step(amd, step, NEEDS=needs, CHOSEN=chosen) == (0, [])
    for chosen in ("call-gate", f"{first}, typo", f"{first} {second}", ",", " ", "a\n$(b)"):
        code, (message,) = run_step(amd, step, NEEDS=needs, CHOSEN=chosen)
        assert code == 1
        assert {first, second} <= set(message.partition("These exist: ")[2].split(", "))


@pytest.mark.slow
@with_nightly
def test_a_version_offers_several_images(amd):
    lists = "images: [rocm724, rocm720]\nnightly_images: [rocm724, rocm720]\n"
    amd.append(f"{OVERLAYS}/rocm720.yml", lists)
    assert f"updated {SHADOW}" not in amd.out("render")
    amd.run("check", "--strict")
    for path, options, default in (
        (GATE, ["rocm724", "rocm720"], "rocm724"),
        (EXTRA, ["rocm700", "rocm720", "rocm724"], "rocm724"),
        (NIGHT, ["all", "rocm724", "rocm720"], "all"),
    ):
        events = Workflow(path, amd.read(path)).events
        offer = events["workflow_dispatch"]["inputs"]["rocm_version"]
        assert (offer["options"], offer["default"]) == (options, default)
        assert events["workflow_call"]["inputs"]["rocm_version"]["default"] == "rocm724"
        assert "--rocm-version rocm" not in amd.read(path)
    matrix = job_of(amd, NIGHT, "nightly-4-gpu-rocm720").data["strategy"]["matrix"]
    assert '["rocm724", "rocm720"]' in matrix["image"]

    amd.write(f"{OVERLAYS}/rocm1000.yml", ROCM_10)
    assert "`images` lacks rocm1000" in amd.error("render")


@with_nightly
def test_a_new_version_has_all_that_the_one_it_extends_has(amd):
    amd.write(f"{OVERLAYS}/rocm1000.yml", ROCM_10)
    amd.run("render")
    expected = amd.read(NIGHT).replace("rocm720", "rocm1000").replace("ROCm 7.2", "ROCm 10.0")
    new = amd.read(f"{FLOWS}/nightly-test-amd-rocm1000.yml")
    assert new.partition("\nname:")[2] == expected.partition("\nname:")[2]
