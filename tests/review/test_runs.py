"""What will run, and the pools that several workflows share."""

import pytest

from generator.review import run_changes

PULL = "[pull_request]"


def flow(repo, name, on, size=1, pool="gpu", job="test", more=""):
    matrix = f"strategy: {{matrix: {{part: {list(range(size))}}}}}"
    body = f"runs-on: {pool}, {matrix}, steps: [{{uses: a/b@v1}}, {{run: make test}}]{more}"
    return repo.workflow(name, f"on: {on}\njobs:\n  {job}: {{{body}}}\n")


def at(*crons):
    return str({"schedule": [{"cron": cron} for cron in crons]})


def report(repo, *options):
    return " ".join(repo.out("report", "--base", "HEAD", *options).split())


def grown(repo):
    peaks = repo.json("report", "--base", "HEAD")["care"]["peaks"]
    return [(each["label"], each["before"], each["peak"]) for each in peaks]


@pytest.mark.parametrize(
    "one, other, time",
    [
        ("30 17 * * *", "30 17 * * *", "17:30 UTC"),
        ("0 */12 * * *", "0 0 * * *", "00:00 UTC"),
        ("20/15 3 * * *", "50 1-3 * * MON-FRI", "03:50 UTC"),
        ("0 0 * * 7", "0 0 * * sun", "00:00 UTC"),
        ("0 0 1 * 1", "0 0 2 * *", "00:00 UTC"),
        ("0 0 */2 * 1", "0 0 2 * *", None),
        ("0 0 * * 1", "0 0 * * 2", None),
        ("0 0 31 * *", "0 0 * 2,4 *", None),
        ("0 */12 * * *", "0 6 * * *", None),
    ],
)
def test_simulate_adds_up_the_crons_that_fire_in_one_minute(repo, one, other, time):
    flow(repo, "a.yml", at(one), 4)
    flow(repo, "b.yml", at(other), 12)
    loads = repo.json("simulate", "--event", "schedule")["together"]
    assert [(load["peak"], load["time"]) for load in loads] == ([(16, time)] if time else [])


def test_crons_of_different_time_zones_are_not_added(repo):
    flow(repo, "a.yml", at("0 0 * * *"))
    flow(repo, "b.yml", "{schedule: [{cron: 0 0 * * *, timezone: Asia/Tokyo}]}")
    assert repo.json("simulate", "--event", "schedule")["together"] == []


def test_a_job_counts_only_at_the_cron_that_it_asks_for(repo):
    only = """, if: "github.event.schedule == '0 2 * * *'\""""
    flow(repo, "a.yml", at("0 1 * * *", "0 2 * * *"), 4, more=only)
    flow(repo, "b.yml", at("0 1 * * *"), 3)
    flow(repo, "c.yml", at("0 2 * * *"), 2)
    said = repo.out("simulate", "--event", "schedule")
    assert "gpu: 6 at 02:00 UTC (a.yml 4 + c.yml 2)" in said and "01:00" not in said


def test_simulate_adds_up_a_push_and_no_dispatch(repo):
    for name in ("a.yml", "b.yml"):
        flow(repo, name, "[push, workflow_dispatch]", 2)
    assert "gpu: 4 (a.yml 2 + b.yml 2)" in repo.out("simulate", "--event", "push")
    assert repo.json("simulate", "--event", "workflow_dispatch")["together"] == []


def test_a_cron_that_now_meets_another_needs_care_once(repo):
    flow(repo, "a.yml", at("0 5 * * *"), 8)
    flow(repo, "b.yml", at("0 */12 * * *"), 12)
    repo.commit()
    flow(repo, "a.yml", at("0 0 * * *"), 8)
    said = report(repo)
    assert "Runners at once on the schedule at 00:00 UTC: gpu 12 → 20 (b.yml 12 + a.yml 8)." in said
    assert said.count("12 → 20") == 1


def test_a_cron_that_moves_to_a_free_minute_changes_no_peak(repo):
    flow(repo, "a.yml", at("0 5 * * *"), 8)
    repo.commit()
    flow(repo, "a.yml", at("0 6 * * *"), 8)
    assert repo.json("report", "--base", "HEAD")["runs"] == []


def test_all_that_a_pull_request_starts_counts_though_it_is_unchanged(repo):
    flow(repo, "a.yml", PULL, 2)
    flow(repo, "b.yml", "[pull_request_target]", 10)
    repo.workflow("c.yml", "on: pull_request\njobs: {c: {uses: ./.github/workflows/d.yml}}\n")
    flow(repo, "d.yml", "[workflow_call]", 3, pool="\"${{ format('{0}{1}', 'gpu', '') }}\"")
    flow(repo, "e.yml", "[push]", 50)
    repo.commit()
    flow(repo, "a.yml", PULL, 6)
    assert "Runners at once on pull_request: gpu 15 → 19." in report(repo)
    assert grown(repo) == []


@pytest.mark.parametrize(
    "before, after, needs_care",
    [
        ((4, "gpu"), (6, "gpu"), True),
        ((5, "gpu"), (7, "gpu"), False),
        ((1, "gpu"), (2, "gpu"), False),
        ((2, "ubuntu-24.04"), (9, "ubuntu-24.04"), False),
        ((4, "gpu"), (4, "new-gpu"), False),
        ((4, "gpu"), (8, "new-gpu"), True),
    ],
)
def test_which_growth_needs_care(repo, before, after, needs_care):
    flow(repo, "a.yml", "[push, pull_request]", *before)
    repo.commit()
    flow(repo, "a.yml", "[push, pull_request]", *after)
    assert [peak for _, _, peak in grown(repo)] == ([after[0]] if needs_care else [])


def test_another_label_for_the_same_load_is_left_to_all(repo):
    flow(repo, "a.yml", PULL, 4)
    repo.commit()
    flow(repo, "a.yml", PULL, 4, "new-gpu")
    assert "Runners at once" not in report(repo)
    assert "gpu 4 → 0; new-gpu 0 → 4" in report(repo, "--all")


def test_a_job_that_moves_to_a_twin_neither_stops_nor_starts(repo):
    flow(repo, "ci.yml", "[push, pull_request]")
    flow(repo, "ci-next.yml", "[push]", job="test-next")
    repo.commit()
    flow(repo, "ci.yml", "[push]")
    flow(repo, "ci-next.yml", "[push, pull_request]", job="test-next")
    said = report(repo).partition("What will run")[2]
    assert said == " • On pull_request: test-next moves from ci.yml to ci-next.yml."


def test_a_new_workflow_and_a_renamed_job_are_not_said_again(repo):
    flow(repo, "a.yml", PULL)
    repo.commit()
    flow(repo, "a.yml", PULL, job="check")
    repo.workflow("b.yml", "on: push\njobs: {b: {runs-on: ubuntu-latest, steps: [{run: x}]}}\n")
    assert "What will run" not in report(repo)
    assert [run["starts"] for run in repo.json("report", "--base", "HEAD")["runs"]] == [
        {"b": "yes"}
    ]


def test_one_effect_in_many_scenarios_is_one_line(amd):
    amd.commit()
    amd.append("matrices/amd/overlays/rocm700.yml", "deepseek_v4: true\n")
    amd.run("render")
    said = report(amd)
    runs = said.partition("What will run")[2].partition("The intentional delta")[0]
    assert runs.count("in pr-test-amd.yml") == 1


def test_a_bumped_action_is_not_simulated(repo, monkeypatch):
    path = flow(repo, "a.yml", PULL, more=", outputs: {a: b}")
    repo.commit()
    repo.edit(path, "@v1", "@v2")
    monkeypatch.delattr(run_changes, "starts_of")
    assert repo.json("report", "--base", "HEAD")["runs"] == []


def test_a_step_that_steers_other_jobs_is_simulated(repo):
    path = repo.workflow(
        "a.yml",
        """
        on: push
        jobs:
          plan:
            runs-on: x
            outputs: {go: "${{ steps.s.outcome }}"}
            steps: [{id: s, if: true, run: x}]
          test: {needs: plan, if: needs.plan.outputs.go == 'success', runs-on: x, steps: [{run: x}]}
        """,
    )
    repo.commit()
    repo.edit(path, "if: true", "if: false")
    assert "On push: test stops in a.yml." in report(repo)


def test_an_unchanged_workflow_counts_though_it_pieces_its_label_together(repo):
    flow(repo, "a.yml", PULL, 2)
    flow(repo, "b.yml", PULL, 10, pool="\"g${{ 'pu' }}\"")
    repo.commit()
    flow(repo, "a.yml", PULL, 6)
    assert "gpu 12 → 16." in report(repo)
    assert grown(repo) == []


def test_rows_that_take_turns_in_a_group_grow_no_peak_until_the_group_goes(repo):
    queue = ", concurrency: {group: machine, queue: max}"
    flow(repo, "a.yml", PULL, 2, more=queue)
    repo.commit()
    flow(repo, "a.yml", PULL, 8, more=queue)
    assert grown(repo) == []
    repo.commit()
    flow(repo, "a.yml", PULL, 8)
    assert grown(repo) == [("gpu", 1, 8)]


@pytest.mark.parametrize(
    ("group", "peak"),
    [
        ("machine", 4),
        ("${{ github.ref }}", 4),
        ("${{ github.workflow }}", 7),
        ("${{ github.run_id }}", 7),
    ],
)
def test_workflows_in_one_group_count_as_the_largest_of_them(repo, group, peak):
    for name, size in (("a.yml", 3), ("b.yml", 4)):
        repo.append(flow(repo, name, "push", size), f"concurrency: {group}\n")
    flow(repo, "c.yml", "push", 10)
    [load] = repo.json("simulate", "--event", "push")["together"]
    assert load["peak"] == 10 + peak


def test_a_job_that_only_may_have_run_is_not_said_to_stop(repo):
    path = flow(repo, "a.yml", "push", more=", if: vars.GO")
    repo.commit()
    repo.edit(path, "vars.GO", "false")
    assert "On push: test may stop in a.yml." in report(repo)


def test_simulate_counts_the_workflows_without_the_trigger(repo):
    for name, on in (("a.yml", "push"), ("b.yml", PULL), ("c.yml", PULL)):
        flow(repo, name, on)
    assert "2 workflows have no `push` trigger" in repo.out("simulate", "--event", "push")


def test_simulate_lists_a_load_for_each_time_that_has_other_workflows(repo):
    for name, hour, size in (("a", 1, 4), ("b", 1, 3), ("c", 2, 2), ("d", 2, 1)):
        flow(repo, f"{name}.yml", at(f"0 {hour} * * *"), size)
    for name in "ef":
        flow(repo, f"{name}.yml", at("0 1 * * *"), pool="tpu")
    loads = repo.json("simulate", "--event", "schedule")["together"]
    assert [(load["label"], load["peak"], load["time"]) for load in loads] == [
        ("gpu", 7, "01:00 UTC"),
        ("gpu", 3, "02:00 UTC"),
        ("tpu", 2, "01:00 UTC"),
    ]


def test_each_changed_peak_of_one_pool_is_told(repo):
    flow(repo, "a.yml", PULL, 8)
    flow(repo, "b.yml", "push", 5)
    repo.commit()
    flow(repo, "a.yml", PULL, 4)
    flow(repo, "b.yml", "push", 2)
    said = report(repo, "--all")
    assert "gpu 8 → 4" in said and "gpu 5 → 2" in said and grown(repo) == []
