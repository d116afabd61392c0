import random
import shlex

import pytest
from conftest import FLOWS
from copies import copy

SETTINGS = ".github/matrices/settings.yml"
DATABASES = ["mysql", "pgsql", "oracle", "sqlite", "mssql"]


def database(name):
    return f"""\
name: Test {name}
on:
  push:
    paths: [src/**, .github/workflows/{name}.yml]
jobs:
  test-{name}:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      COLOR: always
    steps:
      - uses: actions/checkout@v6
      - name: Install
        run: |
          pip install --upgrade pip
          pip install --no-deps .
      - name: Lint
        run: make lint
      - name: Test
        run: pytest --database {name}
"""


def script(lines):
    steps = "".join(f"      - run: part {line}\n" for line in lines)
    return f"on: push\njobs:\n  a:\n    runs-on: x\n    steps:\n{steps}"


def groups(repo):
    found = repo.json("survey")["groups"]
    return [[file.removeprefix(f"{FLOWS}/") for file in group["files"]] for group in found]


def outliers(repo):
    found = [each for group in repo.json("survey")["groups"] for each in group["outliers"]]
    keys = ("file", "line", "subject", "has", "rest_have")
    return [tuple(each[key] for key in keys) for each in found]


@pytest.fixture
def five(repo):
    for name in DATABASES:
        repo.workflow(f"{name}.yml", database(name))
    return repo


@pytest.mark.parametrize("name", ["mssql", "sqlite"])
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("@v6", "@v4", (12, "actions/checkout", "@v4", "@v6")),
        ("    timeout-minutes: 20\n", "", (6, "JOB > timeout-minutes", None, "20")),
        ("always", "never", (10, "JOB > env.COLOR", "never", "always")),
        ("      - name: Lint\n        run: make lint\n", "", (11, "JOB > Lint", None, "")),
        (" --no-deps", "", (16, "JOB > Install > run", "pip install .", "pip install --no-deps .")),
    ],
)
def test_a_slip_is_named_with_its_line(five, name, old, new, expected):
    five.edit(f"{FLOWS}/{name}.yml", old, new)
    line, subject, *values = expected
    subject = subject.replace("JOB", f"test-{name}")
    assert outliers(five) == [(f"{FLOWS}/{name}.yml", line, subject, *values)]
    assert f"{name}.yml:{line}: {subject}" in five.out("survey")


def test_a_path_filter_that_names_the_file_it_was_copied_from(five):
    five.edit(f"{FLOWS}/oracle.yml", "workflows/oracle", "workflows/mysql")
    assert [each[2:4] for each in outliers(five)] == [("on.push.paths", f"{FLOWS}/mysql.yml")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("always", "'always'  # for the log"),
        ("always", "oracle"),
        ("ubuntu-latest", "large"),
        ("minutes: 20", "minutes: 90"),
        ("--upgrade pip", "--upgrade pip wheel"),
        ("name: Lint", "name: Style"),
        ("\n", "\r\n"),
    ],
)
def test_what_is_a_copys_own_is_no_outlier(five, old, new):
    five.edit(f"{FLOWS}/oracle.yml", old, new)
    assert len(groups(five)[0]) == 5
    assert outliers(five) == []


def test_a_matrix_is_advised_until_the_triggers_differ(five):
    advice = five.json("survey")["groups"][0]["advice"]
    assert advice["kind"] == "matrix"
    assert [each["values"] for each in advice["values"]] == [sorted(DATABASES)]
    assert "Test > run: mssql, mysql, oracle" in five.out("survey", "mysql.yml")
    five.edit(f"{FLOWS}/oracle.yml", "push:", "pull_request:")
    assert five.json("survey")["groups"][0]["advice"]["kind"] == "reusable"


@pytest.mark.parametrize(
    "names",
    [
        [f"t-{n}.yml" for n in range(14)],
        ["a b.yml", "it's $x.yml", "-c.yml"],
        ["ci.yml", "ci.yaml", "ci+.yml"],
    ],
)
def test_the_adopt_line_runs(small, names):
    for n, name in enumerate(names):
        # Few copies must be longer for a template to pay.
        jobs = [*["unit", "kernels", "docs", "models"][: 14 // len(names)], *["more"] * (n % 2)]
        small.workflow(f"x{name}" if name.startswith("ci") else name, copy(f"-{n}", "12", jobs))
    small.write(names[0], "not: a workflow\n")
    command = small.json("survey")["groups"][0]["advice"]["command"]
    assert command in small.out("survey")
    small.run(*shlex.split(command)[1:])
    assert f"Left out: {len(names) + 2} workflows that wfgen renders" in small.out("survey")


def test_small_steps_do_not_chain_unlike_files(repo):
    for n in range(30):
        repo.workflow(f"{n:02}.yml", script(range(4 * n, 4 * n + 40)))
    spans = [int(group[-1][:2]) - int(group[0][:2]) for group in groups(repo)]
    assert len(spans) >= 5 and max(spans) <= 5


def test_the_settings_overrule_the_text(five):
    five.workflow("other.yml", script(range(9)))
    five.write(
        SETTINGS,
        "twins: [{files: [other.yml, mysql.yml], why: x}]\n"
        "unrelated: [{files: [mysql.yml, mssql.yml], why: x}]\n",
    )
    (group,) = (group for group in groups(five) if "mysql.yml" in group)
    assert "other.yml" in group
    assert "mssql.yml" not in group


def test_the_overview_is_short_and_says_what_it_left_out(repo):
    for n in range(40):
        repo.workflow(f"w{n}.yml", script(f"{n // 2} {line}" for line in range(20)))
    text = repo.out("survey")
    assert len(text.splitlines()) < 50
    assert "17 more groups of files" in text
    assert repo.out("survey", "--all").count("2 files, 100% alike") == 20
    assert len(groups(repo)) == 20
    assert "`w0.yml`" in repo.out("survey", "w1.yml", "--format", "markdown")


def test_with_nothing_to_group(repo):
    assert "There is no workflow" in repo.out("survey")
    repo.workflow("a.yml", script([1]))
    repo.workflow("broken.yml", "jobs: [\n")
    assert "No near-copies among 1 " in repo.out("survey")
    assert "unreadable: broken.yml" in repo.out("survey")
    assert "in no group" in repo.out("survey", "a.yml")
    assert "broken.yml" in repo.error("survey", "broken.yml")
    assert "not one of" in repo.error("survey", "b.yml")


@pytest.mark.parametrize(
    "odd", ["jobs: [{a: 1}]", "jobs: {a: {steps: {b: c}}}", "jobs: {a: {steps: [1, {uses: [x]}]}}"]
)
def test_yaml_that_is_no_valid_workflow(five, odd):
    five.workflow("odd.yml", odd + "\n")
    five.write(SETTINGS, "twins: [{files: ['*.yml'], why: x}]\n")
    assert "Leave them" in five.out("survey", "odd.yml")


@pytest.mark.seeds(10, quick=[0, 1])
def test_planted_families_and_their_slips_are_found(repo, seed):
    rng = random.Random(seed)
    names = [f"{number}.yml" for number in rng.sample(range(1000), 200)]
    families, slips = [], set()
    for family in range(rng.randint(1, 5)):
        families.append(sorted(names.pop() for _ in range(rng.choice([2, 3, 7, 35]))))
        behind, size = rng.choice(families[-1]), rng.randint(15, 30)
        slips.add((f"{FLOWS}/{behind}", size + 7, "a/b", "@v9", "@v10"))
        for name in families[-1]:
            text = script([*(f"{family} {n}" for n in range(size)), name])
            repo.workflow(name, f"{text}      - uses: a/b@v{9 if name == behind else 10}\n")
    before = repo.files()
    assert sorted(groups(repo)) == sorted(families)
    assert set(outliers(repo)) == slips
    assert repo.files() == before


def test_a_family_of_numbered_files_is_not_named_after_the_first(repo):
    for number in (80, 81):
        repo.workflow(f"php{number}.yml", script(range(number + 40)))
    assert "wfgen adopt --family php php80.yml php81.yml" in repo.out("survey")
