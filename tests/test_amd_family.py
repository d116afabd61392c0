import re

from conftest import FLOWS

from generator.workflow.model import Workflow

GATE, SHADOW = f"{FLOWS}/pr-test-amd-rocm720.yml", f"{FLOWS}/pr-test-amd.yml"
JOBS, RUNNERS = "matrices/amd/jobs.yml", "matrices/amd/runners.yml"


def add_job(amd, row):
    amd.edit(JOBS, "main:\n", f"main:\n  - {row}\n")


def test_the_delta_fits_one_screen(amd):
    text = amd.out("delta")
    assert len(text.splitlines()) <= 45
    assert "21 jobs renamed" in text
    assert text.count("max-parallel") == 6
    assert text.count("+ job stage-c-dsv4") == 2
    assert "every difference has a reason" in amd.out("check", "--strict")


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


def test_a_bad_row_is_refused_at_its_line(amd):
    add_job(amd, "{id: huge, gpus: 16}")
    assert re.search(rf"{JOBS}:\d+: no pool can serve the job 'huge'", amd.error("render"))
    amd.edit(JOBS, "gpus: 16", "shard: 2")
    assert "no column 'shard'" in amd.error("render")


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


def test_a_job_takes_the_smallest_machine_that_fits(amd):
    amd.edit("matrices/amd/overlays/rocm700.yml", "mi300", "mi35x")
    amd.run("render")
    job = Workflow(SHADOW, amd.read(SHADOW)).jobs["stage-c-test-4-gpu-amd"]
    assert job.data["strategy"]["matrix"]["runner"][0].endswith("|| 'linux-mi35x-gpu-8' }}")


def test_the_gate_can_be_the_only_variant(amd):
    amd.remove("matrices/amd/overlays/rocm700.yml")
    assert f"removed {SHADOW}" in amd.out("render")
    assert "rocm700" not in amd.read(f"{FLOWS}/pr-test-amd-extra.yml")
