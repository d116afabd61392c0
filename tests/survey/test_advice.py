import re
import shlex

import pytest
from conftest import FLOWS

CHECKOUT = "      - uses: actions/checkout@v6\n"


def steps(lines):
    return "".join(f"      - name: Part {line}\n        run: make part-{line}\n" for line in lines)


def job(name, body, keys=""):
    return f"  {name}:\n    runs-on: linux\n{keys}    steps:\n{body}"


def workflow(*jobs, on="push"):
    return f"on: {on}\njobs:\n{''.join(jobs)}"


def job_advice(repo):
    return repo.json("survey")["job_groups"][0]["advice"]


def file_advice(repo):
    return repo.json("survey")["groups"][0]["advice"]


def alike_jobs():
    return [job(n, steps(range(12)) + f"      - run: test {n}\n") for n in ("ant", "bee", "cat")]


def spread(repo, body_of, keys=""):
    """Put one job into each of three files that are otherwise unlike."""
    for n in range(3):
        own = job("own", steps(f"{n}-{line}" for line in range(60)))
        repo.workflow(f"w{n}.yml", workflow(own, job("test", body_of(n), keys)))


def test_jobs_of_one_file_that_differ_in_a_value_get_a_matrix(repo):
    repo.workflow("ci.yml", workflow(*alike_jobs()))
    advice = job_advice(repo)
    assert (advice["kind"], advice["values"][0]["values"]) == ("matrix", ["ant", "bee", "cat"])


def test_a_matrix_cannot_give_a_job_just_one_of_its_legs(repo):
    after = job("after", "      - run: publish\n", "    needs: ant\n")
    repo.workflow("ci.yml", workflow(*alike_jobs(), after))
    assert job_advice(repo)["kind"] == "anchor"
    assert "12 steps are identical in each job" in repo.out("survey")


def test_steps_in_another_order_are_no_matrix(repo):
    repo.workflow("a.yml", workflow(job("a", steps([1, 2, 3, 4]))))
    repo.workflow("b.yml", workflow(job("a", steps([4, 2, 3, 1]))))
    assert file_advice(repo)["kind"] == "leave"


def test_identical_steps_in_several_files_get_an_action(repo):
    spread(repo, lambda n: CHECKOUT + steps(range(15)) + steps(["x"] * n))
    assert job_advice(repo)["kind"] == "composite"
    assert "from 'Part 0' to 'Part 14'" in job_advice(repo)["why"]


@pytest.mark.parametrize(
    "body",
    [
        steps(range(15)),
        CHECKOUT + steps(range(15)).replace("  run:", "  timeout-minutes: 5\n        run:"),
    ],
    ids=["no checkout", "timeouts"],
)
def test_steps_that_no_local_action_can_hold_get_a_reusable_workflow(repo, body):
    spread(repo, lambda n: body)
    assert job_advice(repo)["kind"] == "reusable"


def test_a_job_with_an_identity_token_stays_in_its_workflow(repo):
    spread(repo, lambda n: steps(range(15)), "    permissions: {id-token: write}\n")
    assert job_advice(repo)["kind"] == "leave"


def test_one_file_is_adopted_for_its_jobs(repo):
    def body(n):
        script = "".join(f"          prepare --part {line}\n" for line in range(12))
        return f"      - run: |\n{script}          build target{n}\n"

    # The conditions rule out a matrix, and the token a reusable workflow.
    keys = "    if: vars.RUN == {}\n    permissions:\n      id-token: write\n"
    jobs = (job(f"j{n}", body(n), keys.format(n)) for n in range(20))
    repo.workflow("unix.yml", workflow(*jobs))
    assert job_advice(repo)["command"] == "wfgen adopt --family unix unix.yml"
    assert repo.out("survey").count("wfgen adopt") == 1
    assert "macros" in repo.out("adopt", "--family", "unix", "unix.yml")


def test_the_adopt_line_says_about_how_much_it_saves(repo):
    for n, name in enumerate(["gpu-test-a", "gpu-test-b", "old-gpu-test"]):
        repo.workflow(f"{name}.yml", workflow(job("a", steps(range(50 + n)))))
    before, advice = repo.files(), file_advice(repo)
    assert advice["command"].startswith("wfgen adopt --family gpu-test ")
    assert f"would save about {advice['saved_lines']} lines" in repo.out("survey")
    repo.run(*shlex.split(advice["command"])[1:])
    sources = sum(
        len(data.splitlines()) for path, data in repo.files().items() if path not in before
    )
    assert advice["saved_lines"] == pytest.approx(3 * 106 - sources, rel=0.25)


def test_groups_in_the_same_variants_are_advised_one_family(repo):
    for kind in ("test", "soak"):
        for n, version in enumerate(["v1", "v2", "v3"]):
            body = steps(f"{kind}{line}" for line in range(50 + n))
            repo.workflow(f"gpu-{kind}-{version}.yml", workflow(job("a", body)))
    for group in repo.json("survey")["groups"]:
        repo.run(*shlex.split(group["advice"]["command"])[1:])
    assert repo.read(".github/matrices/gpu/family.yml").count("template:") == 2


def test_no_adopt_line_where_adopt_would_warn(repo):
    shared = steps(range(270))
    repo.workflow("a.yml", workflow(job("a", shared)))
    own = re.sub(r"part-(\d?\d)0\n", r"other\1\n", shared)
    repo.workflow("b.yml", workflow(job("a", own)))
    assert file_advice(repo)["why"] == "they differ in too many ways for one template"
    assert "warning" in repo.run("adopt", "--family", "f", "a.yml", "b.yml").stderr


def test_looser_relatives_do_not_hide_a_matrix(repo):
    for compiler, own in (("gcc", []), ("clang", ["x", "y", "z"])):
        for version in (11, 14, 17):
            body = steps([*range(10), *own]) + f"      - run: build {version}\n"
            repo.workflow(f"{compiler}-{version}.yml", workflow(job("a", body)))
    groups = repo.json("survey")["groups"]
    assert [(len(g["files"]), g["advice"]["kind"]) for g in groups] == [(3, "matrix")] * 2


def test_a_file_that_cannot_run_is_named(repo):
    repo.workflow("a.yml", workflow(job("a", steps([1]))).removeprefix("on: push\n"))
    assert "a.yml:1: the key 'on' is missing" in repo.out("survey")
    assert [each["file"] for each in repo.json("survey")["invalid"]] == [f"{FLOWS}/a.yml"]


def test_a_hand_kept_copy_of_a_rendered_file_gets_the_line_that_joins_it(repo):
    for name in ("ant", "bee", "cat"):
        repo.workflow(f"{name}.yml", workflow(job("a", steps([*range(9), name]))))
    repo.run("adopt", "--family", "zoo", "ant.yml", "bee.yml")
    assert "wfgen adopt --family zoo cat.yml" in repo.out("survey")
    (stray,) = repo.json("survey")["copies_of_rendered"]
    repo.run(*shlex.split(stray["command"])[1:])
    assert "Left out: 3 workflows" in repo.out("survey")


@pytest.mark.parametrize(
    ("minutes", "listed"), [([5, 5, 30], "5, 5, 30"), ([5] * 4 + [30], "5, 30")]
)
def test_only_a_short_list_has_a_matrix_value_for_each_job(repo, minutes, listed):
    named = zip(("ant", "bee", "cat", "dog", "elk"), minutes, strict=False)
    jobs = [job(name, steps(range(12)), f"    timeout-minutes: {n}\n") for name, n in named]
    repo.workflow("ci.yml", workflow(*jobs))
    assert f"timeout-minutes: {listed}" in repo.out("survey")
