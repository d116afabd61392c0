import itertools
import random

import pytest
from conftest import FLOWS

GATE = f"{FLOWS}/pr-test-amd-rocm720.yml"
STEPS = "runs-on: x, steps: [{id: s, run: x}]"


def workflow(repo, jobs, on="push", name="w.yml"):
    lines = [
        f"  {job}: {{{body if 'uses:' in body or 'steps:' in body else ', '.join(filter(None, [body, STEPS]))}}}"
        for job, body in jobs.items()
    ]
    return repo.workflow(name, "\n".join([f"on: {on}", "jobs:", *lines, ""]))


def simulate(repo, *options, event="push"):
    return repo.json("simulate", "w.yml", "--event", event, *options)["workflows"][0]


def runs(repo, *options, event="push"):
    return {job["id"]: job["runs"] for job in simulate(repo, *options, event=event)["jobs"]}


@pytest.mark.parametrize(
    ("on", "options", "why"),
    [
        ("{push: {branches: [main]}}", ["--branch", "x"], "`branches` leaves out x"),
        ("{push: {branches: [main]}}", ["--tag", "v1"], "only for branches"),
        ("{push: {tags: [v*]}}", [], "only for tags"),
        ("{push: {tags: [v*], paths: [a]}}", ["--tag", "v1", "--changed", "b"], ""),
        ("{push: {paths-ignore: ['**.md']}}", ["--changed", "a.md"], "every changed file"),
        ("{push: {paths-ignore: ['**.md']}}", ["--changed", "a.md", "--changed", "./b"], ""),
        ("{push: {branches: [master]}}", [], ""),
        ("pull_request", [], "no `push` trigger"),
    ],
)
def test_triggers(repo, on, options, why):
    workflow(repo, {"a": ""}, on)
    found = simulate(repo, *options)
    assert found["triggered"] == (not why) and why in found["jobs"][0]["why"]


def test_labels_and_activity_types(repo):
    workflow(
        repo, {"a": "if: github.event.label.name == 'go'"}, "{pull_request: {types: [labeled]}}"
    )
    assert not simulate(repo, event="pull_request")["triggered"]
    assert runs(repo, "--label", "go", event="pull_request") == {"a": "yes"}


def test_status_functions_see_every_ancestor(repo):
    workflow(
        repo,
        {
            "a": "if: false",
            "b": "needs: a, if: always()",
            "c": "needs: b",
            "d": "needs: b, if: failure()",
            "e": "needs: d, if: failure()",
        },
    )
    assert runs(repo) == {"a": "no", "b": "yes", "c": "no", "d": "no", "e": "no"}
    assert simulate(repo)["jobs"][2]["why"] == "it needs a, which is skipped"
    assert runs(repo, "--fail", "b") == {"a": "no", "b": "yes", "c": "no", "d": "yes", "e": "yes"}


def test_defaults_of_inputs_apply_only_to_a_dispatch(repo):
    on = "{push: , workflow_dispatch: {inputs: {go: {type: boolean, default: true}}}}"
    workflow(repo, {"a": "if: inputs.go", "b": "if: github.event.inputs.go == 'false'"}, on)
    assert runs(repo) == {"a": "no", "b": "no"}
    assert runs(repo, event="workflow_dispatch") == {"a": "yes", "b": "no"}
    assert runs(repo, "--input", "go=false", event="workflow_dispatch") == {"a": "no", "b": "yes"}
    assert "Did you mean 'go'" in repo.error(
        "simulate", "--event", "workflow_dispatch", "--input", "goo=1"
    )
    assert "cannot be 'yes'" in repo.error(
        "simulate", "--event", "workflow_dispatch", "--input", "go=yes"
    )


def test_unknown_spreads_only_as_far_as_it_must(repo):
    workflow(
        repo,
        {
            "plan": "outputs: {go: '${{ steps.s.outputs.go }}'}",
            "open": "needs: plan, if: needs.plan.outputs.go == 'true'",
            "shut": "needs: plan, if: false && needs.plan.outputs.go",
            "after": "needs: open",
            "either": "needs: open, if: always() && (needs.open.result == 'success' || needs.open.result == 'skipped')",
            "alarm": "needs: open, if: \"always() && contains(needs.*.result, 'failure')\"",
        },
    )
    assert runs(repo) == {
        "plan": "yes",
        "open": "maybe",
        "shut": "no",
        "after": "maybe",
        "either": "yes",
        "alarm": "no",
    }
    assert "--assume steps.s.outputs.go=" in simulate(repo)["jobs"][3]["why"]
    assert runs(repo, "--assume", "steps.s.outputs.go=true")["after"] == "yes"


def test_a_dynamic_matrix_is_a_maybe_until_it_is_assumed(repo):
    workflow(
        repo,
        {
            "plan": "outputs: {m: '${{ steps.s.outputs.m }}'}",
            "a": "needs: plan, strategy: {matrix: {n: '${{ fromJSON(needs.plan.outputs.m) }}'}}",
        },
    )
    assert runs(repo)["a"] == "maybe"
    checks = simulate(repo, "--assume", "steps.s.outputs.m=[1,2]")["jobs"][1]["checks"]
    assert [check["name"] for check in checks] == ["a (1)", "a (2)"]


def test_a_called_workflow_reports_under_its_caller_and_passes_outputs_back(repo):
    on = "{workflow_call: {inputs: {n: {type: string}}, outputs: {o: {value: '${{ jobs.x.outputs.o }}'}}}}"
    workflow(
        repo,
        {"x": "outputs: {o: '${{ inputs.n }}'}", "y": "if: github.event_name == 'workflow_call'"},
        on,
        "c.yml",
    )
    workflow(
        repo,
        {
            "a": "uses: ./.github/workflows/c.yml, with: {n: hi}",
            "b": "needs: a, if: needs.a.outputs.o == 'hi'",
        },
    )
    assert simulate(repo)["jobs"][0]["checks"] == [{"name": "a / x", "runner": "x"}]
    assert runs(repo)["b"] == "yes"
    assert runs(repo, "--fail", "x")["b"] == "no"


def test_paths_filter_from_a_file_and_the_real_changes(repo):
    repo.write("filters.yml", "docs: &d ['docs/**']\nall: [*d, 'src/**']\nnew: [added: '**']\n")
    outputs = ", ".join(
        f"{name}: '${{{{ steps.f.outputs.{name} }}}}'" for name in ("docs", "all", "new")
    )
    jobs = {
        name: f"needs: f, if: needs.f.outputs.{name} == 'true'" for name in ("docs", "all", "new")
    }
    workflow(
        repo,
        {
            "f": f"runs-on: x, outputs: {{{outputs}}}, steps: [{{id: f, uses: dorny/paths-filter@v4, with: {{filters: filters.yml}}}}]",
            **jobs,
        },
    )
    repo.commit()
    repo.write("src/a.py", "")
    assert runs(repo, "--base", "HEAD") == {"f": "yes", "docs": "no", "all": "yes", "new": "maybe"}
    assert "--changed" in simulate(repo)["jobs"][1]["why"]


def test_the_repository_comes_from_the_remote(repo):
    workflow(repo, {"a": "if: github.repository == 'me/it'"})
    repo.commit()
    assert runs(repo) == {"a": "maybe"}
    repo.git("remote", "add", "origin", "git@example.invalid:me/it.git")
    assert runs(repo) == {"a": "yes"}


@pytest.mark.seeds(20)
def test_the_peak_is_the_most_that_needs_and_max_parallel_allow(repo, seed):
    rng = random.Random(seed)
    jobs, weights, above = {}, {}, {}
    for name in "abcdefgh":
        needs = [other for other in jobs if rng.random() < 0.3]
        rows, cap = rng.randint(1, 5), rng.randint(1, 6)
        jobs[name] = (
            f"needs: [{', '.join(needs)}], strategy: {{max-parallel: {cap}, matrix: {{n: {list(range(rows))}}}}}"
        )
        weights[name], above[name] = (
            min(rows, cap),
            set(needs).union(*(above[need] for need in needs)),
        )
    workflow(repo, jobs)
    sets = (s for size in range(9) for s in itertools.combinations(jobs, size))
    best = max(sum(map(weights.get, s)) for s in sets if not any(above[job] & set(s) for job in s))
    assert simulate(repo)["pools"]["x"]["peak"] == best


def test_a_ci_script_change_does_not_start_the_diffusion_suites(amd):
    said = amd.out("simulate", GATE, "--scenario", "a CI-script change")
    assert "no changed file matches the filter multimodal_gen\n  - multimodal-gen-unit" in said
    assert "flowchart LR" in amd.out("simulate", GATE, "--event", "schedule", "--format", "mermaid")


def test_other_workflows_are_reported_on_their_plain_events(repo):
    workflow(repo, {"a": "", "b": ""}, "[push, pull_request]")
    repo.commit()
    workflow(repo, {"a": "", "b": "if: github.event_name == 'push'"}, "[push, pull_request]")
    (change,) = repo.json("report", "--base", "HEAD")["runs"]
    assert (change["scenarios"], change["stops"], change["peaks"]) == (
        ["pull_request"],
        {"b": "yes"},
        {"x": [2, 1]},
    )
