import copy
import json
import random

import pytest

BASE = """\
on: [push]
jobs:
  build:
    runs-on: ubuntu-latest
    if: github.ref == 'refs/heads/main'
    steps:
      - uses: actions/checkout@v4
      - name: Compile
        run: |
          ./configure
          make
          make install
      - name: Pack
        run: tar cf out.tar out
  ship:
    needs: [build]
    runs-on: ubuntu-latest
    steps:
      - run: ./ship
"""


def diff(repo, old, new):
    return repo.json("diff", repo.write("old.yml", old), repo.write("new.yml", new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("on: [push]", "# A comment\non:\n  push:"),
        ("needs: [build]", "needs: build"),
        ("name: Pack", "name: 'Pack'"),
        ("if: github.ref == 'refs/heads/main'", "if: ${{ (github.ref=='refs/heads/main') }}"),
        ("- run: ./ship", "- {run: &script ./ship}"),
        (
            "    needs: [build]\n    runs-on: ubuntu-latest\n",
            "    runs-on: ubuntu-latest\n    needs: [build]\n",
        ),
        ("\n", "\r\n"),
        ("make install\n", "make install\n            \n"),
    ],
)
def test_layout_is_no_change(repo, old, new):
    repo.write("old.yml", BASE)
    repo.write("new.yml", BASE.replace(old, new).encode())
    assert repo.out("diff", "old.yml", "new.yml") == "The two mean the same.\n"


def test_a_script_shows_only_its_changed_lines(repo):
    (change,) = diff(repo, BASE, BASE.replace("make\n", "make -j4\n"))["changes"]
    assert (change["old"], change["new"], change["line"]) == ("make", "make -j4", 2)
    assert "configure" not in repo.out("diff", "old.yml", "new.yml", code=1)


def test_an_inserted_step_is_one_change_and_a_moved_one_is_a_move(repo):
    first = "      - uses: actions/checkout@v4\n"
    inserted = diff(repo, BASE, BASE.replace(first, "      - run: env\n" + first))
    assert [(c["kind"], c["path"]) for c in inserted["changes"]] == [
        ("added", ["jobs", "build", "steps", 0])
    ]
    moved = diff(repo, BASE, BASE.replace(first, "").replace("  ship:", first + "  ship:"))
    assert [change["kind"] for change in moved["changes"]] == ["moved"]


def jobs(suffix, flags):
    rows = (
        f"  {name}{suffix}:\n    runs-on: x\n    steps:\n      - run: start.sh{flag}\n      - run: test {name}.py\n"
        for name, flag in zip("abcde", flags, strict=True)
    )
    return "on: push\njobs:\n" + "".join(rows)


def test_a_substitution_is_folded_and_the_job_that_lacks_it_is_listed(repo):
    found = diff(repo, jobs("", [""] * 5), jobs("-new", [" --v 2"] * 4 + [""]))
    assert len(found["renamed"]) == 5
    assert [each["count"] for each in found["substitutions"]] == [4]
    assert [(c["path"][1], c["expected"]) for c in found["changes"]] == [
        ("e-new", "start.sh --v 2")
    ]


def test_a_substitution_inside_a_longer_name_is_not_said_to_be_lacking(repo):
    text = (
        "on: push\njobs:\n  a:\n    runs-on: x\n    name: ${{ vars.pr_v2_jobs }}\n    steps:\n"
        + "".join(
            f"      - run: {verb} pr_v2_jobs v2-{verb}.x v2\n" for verb in ("cat", "wc", "rm")
        )
    )
    found = diff(repo, text, text.replace("pr_v2_jobs", "pr_v1_jobs"))
    assert found["changes"] == []
    assert sum(each["count"] for each in found["substitutions"]) == 4


def test_bad_input_names_its_line(repo):
    repo.write("old.yml", BASE)
    repo.write("new.yml", BASE + "  ship:\n    uses: x\n")
    assert "new.yml:20: the key 'ship' is defined twice" in repo.error("diff", "old.yml", "new.yml")


def random_workflow(chance):
    def words():
        return " ".join(
            chance.choices(
                ["make", "test", "v1", "linux", "--fast", "x.py"], k=chance.randint(1, 4)
            )
        )

    def step():
        if chance.random() < 0.3:
            return {"uses": f"org/{chance.choice('abc')}@v1", "with": {"key": words()}}
        return {"run": "\n".join(words() for _ in range(chance.randint(1, 4)))}

    return {
        "on": "push",
        "jobs": {
            f"job{n}": {
                "runs-on": "linux",
                "env": {"A": words()},
                "steps": [step() for _ in range(chance.randint(1, 4))],
            }
            for n in range(chance.randint(2, 6))
        },
    }


def places(value, path=()):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield (*path, key), value
        if isinstance(item, dict | list):
            yield from places(item, (*path, key))


@pytest.mark.seeds(150, quick=[3, 10, 123])
def test_no_edit_of_meaning_goes_unreported(repo, seed):
    """One random edit, half of the time hidden among renames and a substitution."""
    chance = random.Random(seed)
    old = random_workflow(chance)
    noisy = (
        json.loads(json.dumps(old).replace("v1", "v2").replace('"job', '"new-job'))
        if seed % 2
        else copy.deepcopy(old)
    )
    noisy["jobs"] = noisy.pop("new-jobs", None) or noisy["jobs"]
    new = copy.deepcopy(noisy)
    path, owner = chance.choice([place for place in places(new["jobs"]) if len(place[0]) > 1])
    value = owner[path[-1]]
    if isinstance(value, str) and chance.random() < 0.7:
        at = chance.randint(0, len(value))
        owner[path[-1]] = chance.choice(
            [value[:at] + "Q" + value[at:], value.replace("v2", "v1", 1) if "v2" in value else "Q"]
        )
    elif isinstance(owner, list) and chance.random() < 0.5:
        owner.insert(path[-1], copy.deepcopy(value))
    else:
        del owner[path[-1]]
    without, found = (diff(repo, json.dumps(old), json.dumps(each)) for each in (noisy, new))
    assert found != without
