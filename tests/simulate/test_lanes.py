import pytest

POOL = "${{ inputs.pool || 'cpu' }}"
PYTORCH = """
    on: push
    jobs:
      build:
        name: linux-noble-rocm-preview-py3.12-mi350
        uses: ./.github/workflows/_build.yml
        with:
          test-matrix: |
            { include: [
              { config: "default", shard: 1, num_shards: 2, runner: "${{ vars.prefix }}gfx950.1" },
              { config: "default", shard: 2, num_shards: 2, runner: "${{ vars.prefix }}gfx950.1" },
              # A comment.
              { config: "distributed", shard: 1, num_shards: 1, runner: "gfx950.4" },
            ]}
      test:
        name: linux-noble-rocm-preview-py3.12-mi350
        needs: build
        uses: ./.github/workflows/_test.yml
        with:
          test-matrix: ${{ needs.build.outputs.test-matrix }}
      other: {runs-on: x, steps: [{run: x}]}
"""


def test_a_matrix_that_is_passed_as_text_gives_shards_by_config(repo):
    repo.workflow("trunk.yml", PYTORCH)
    lanes = repo.json("lanes", "--match", "*rocm-preview*mi350*")["lanes"]
    assert [lane["shards_by_config"] for lane in lanes] == [{"default": 2, "distributed": 1}] * 2
    assert lanes[1]["runners"] == ["${{ vars.prefix }}gfx950.1", "gfx950.4"]


def test_one_counts_names_and_not_jobs(repo):
    repo.workflow("trunk.yml", PYTORCH)
    repo.run("lanes", "--one", "--match", "*mi350")
    assert "2 names" in repo.run("lanes", "--one", code=1).stderr
    assert "none" in repo.run("lanes", "--one", "--match", "cuda", code=1).stderr


def test_role_selects_the_gates_lane(amd):
    (lane,) = amd.json("lanes", "--role", "gate", "--match", "stage-b-test-1-gpu-large*")["lanes"]
    assert (lane["shards"], lane["runners"]) == (3, ["linux-mi300-1gpu-sglang"])
    assert lane["checks"][2] == "stage-b-test-1-gpu-large-amd-rocm720 (linux-mi300-1gpu-sglang, 2)"
    assert "Did you mean 'gate'" in amd.error("lanes", "--role", "gates")


def test_braces_in_a_string_do_not_end_an_expression_in_a_passed_matrix(repo):
    runner = """${{ format('{{0}}-"{0}"', vars.pool) }}"""
    repo.workflow("trunk.yml", PYTORCH.replace("gfx950.4", runner))
    lanes = repo.json("lanes", "--match", "*mi350")["lanes"]
    assert lanes[1]["runners"] == ["${{ vars.prefix }}gfx950.1", runner]


BUILD = """
    on:
      workflow_call:
        inputs: {test-matrix: {type: string}, pool: {type: string, default: cpu}}
        outputs: {test-matrix: {value: "${{ jobs.make.outputs.test-matrix }}"}}
    jobs:
      make:
        runs-on: ${{ inputs.pool }}.large
        outputs: {test-matrix: "${{ steps.trim.outputs.rows }}"}
        steps: [{id: trim, run: x}]
"""
TEST = """
    on: {workflow_call: {inputs: {test-matrix: {type: string}}}}
    jobs:
      run:
        strategy: {matrix: "${{ fromJSON(inputs.test-matrix) }}"}
        runs-on: ${{ matrix.runner }}
        steps: [run: x]
"""


def test_a_build_job_has_its_own_runner_and_the_test_job_a_check_for_each_shard(repo):
    repo.workflow("trunk.yml", PYTORCH.replace("${{ vars.prefix }}", ""))
    assert repo.json("lanes", "--match", "build")["lanes"][0]["runners"] == []
    repo.workflow("_build.yml", BUILD)
    repo.workflow("_test.yml", TEST)
    build, test = repo.json("lanes", "--match", "*mi350")["lanes"]
    assert (build["runners"], test["runners"]) == (["cpu.large"], ["gfx950.1", "gfx950.4"])
    assert [check.partition(" / ")[2] for check in test["checks"]] == [
        "run (default, 1, 2, gfx950.1)",
        "run (default, 2, 2, gfx950.1)",
        "run (distributed, 1, 1, gfx950.4)",
    ]


@pytest.mark.parametrize(
    ("on", "runners"),
    [
        ("workflow_dispatch: {inputs: {pool: {default: gpu}}}", ["gpu"]),
        ("workflow_call: {inputs: {pool: {type: string, default: gpu}}}", ["gpu"]),
        ("workflow_call: {inputs: {pool: {type: string, required: true}}}", [POOL]),
        ("push: , workflow_dispatch: {inputs: {pool: {default: gpu}}}", ["cpu"]),
    ],
)
def test_inputs_are_empty_only_where_a_trigger_leaves_them_so(repo, on, runners):
    job = f'{{runs-on: "{POOL}", steps: [run: x]}}'
    repo.workflow("w.yml", f"on: {{{on}}}\njobs: {{a: {job}}}\n")
    assert repo.json("lanes")["lanes"][0]["runners"] == runners


def test_a_name_that_reads_a_matrix_of_one_leg_is_filled_in(repo):
    matrix = "strategy: {matrix: {os: [linux]}}"
    job = f"name: 'Test ${{{{ matrix.os }}}}', runs-on: x, {matrix}, steps: [run: make]"
    repo.workflow("ci.yml", f"on: push\njobs:\n  a: {{{job}}}\n")
    assert [lane["name"] for lane in repo.json("lanes")["lanes"]] == ["Test linux"]
