import json
import random
import re

import pytest

PIN = "11bd71901bbe5b1630ceea73d27597364c9af683"


def workflow(*jobs, **top):
    """A job is its script, or its keys."""
    jobs = [{"steps": [{"run": job}]} if isinstance(job, str) else job for job in jobs]
    table = {name: {"runs-on": "x"} | job for name, job in zip("abcdefgh", jobs, strict=False)}
    return json.dumps({"on": "push", **top, "jobs": table}, indent=1)


def diff(repo, old, new):
    return repo.json("diff", repo.write("old.yml", old), repo.write("new.yml", new))


def text(repo, old, new):
    return repo.out("diff", repo.write("old.yml", old), repo.write("new.yml", new), code=1)


def folded(found):
    return [(each["subject"], each["old"], each["new"]) for each in found["substitutions"]]


@pytest.mark.parametrize(
    ("job", "old", "new", "line"),
    [
        ("train --ngpu %", "4", "8", "--ngpu 4 → 8"),
        ("SHARDS=% make", "4", "8", "SHARDS: 4 → 8"),
        ({"name": "Test on Python %"}, "3.9", "3.14", "Python: 3.9 → 3.14"),
        ({"timeout-minutes": "%"}, "30", "60", "timeout-minutes: 30 → 60"),
        ({"steps": [{"uses": "actions/checkout@%"}]}, PIN, "v6", "actions/checkout: 11bd719 → v6"),
        ({"runs-on": "ubuntu-%"}, "22.04", "24.04", "runs-on: ubuntu-22.04 → ubuntu-24.04"),
        ("pip install --no-deps --quiet%", "", " --user", "~ --quiet → --quiet --user"),
    ],
)
def test_a_substitution_names_its_subject(repo, job, old, new, line):
    files = [workflow(job, job).replace("%", value) for value in (old, new)]
    assert f"{line}  (2 times in a, b)" in text(repo, *files)
    assert diff(repo, *files)["changes"] == []


def test_json_has_the_whole_pin(repo):
    old = workflow(*[{"steps": [{"uses": f"a/b@{PIN}"}]}] * 2)
    assert folded(diff(repo, old, old.replace(PIN, "v6"))) == [("a/b", PIN, "v6")]


def test_only_an_unmistakable_word_is_folded_across_subjects(repo):
    old = workflow("a --ngpu 4", "b --ngpu 4", "c --tp 4", "d --tp 4", "e rocm720", "f x-rocm720")
    found = diff(repo, old, old.replace(" 4", " 8").replace("720", "724"))
    assert folded(found) == [("--ngpu", "4", "8"), ("--tp", "4", "8"), (None, "rocm720", "rocm724")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("echo made for the PR today", "echo made by today"),
        ("test a.pull_request || a.locked == false", "test needs.scope.outputs.go == 'true'"),
        ("sleep 4", "sleep 8"),
    ],
)
def test_prose_and_rewritten_lines_are_shown_once_instead(repo, old, new):
    files = [workflow(*[{"steps": [{"name": "Go", "run": run}]}] * 3) for run in (old, new)]
    assert not diff(repo, *files)["substitutions"]
    assert text(repo, *files).count("a, b, c › ") == 1


@pytest.mark.parametrize(
    ("other", "is_lacking"),
    [
        ("make docs --jobs 2", True),
        ("make docs --retries 2", False),
        ("make docs --jobs 20", False),
        ("# 2. Warm up with --jobs 2\nmake", False),
        ("echo try --jobs 2", False),
        ({"timeout-minutes": 2}, False),
    ],
)
def test_only_the_same_thing_in_the_same_role_lacks_a_substitution(repo, other, is_lacking):
    old, new = (workflow(f"make --jobs {n}", f"test --jobs {n}", other) for n in (2, 6))
    expected = [change["expected"] for change in diff(repo, old, new)["changes"]]
    assert expected == (["make docs --jobs 6"] if is_lacking else [])


def test_a_dropdown_keeps_its_options_and_a_job_its_timeout(repo):
    form = {"workflow_dispatch": {"inputs": {"image": {"options": ["rocm720", "rocm700"]}}}}

    def file(image, minutes):
        job = {"timeout-minutes": minutes, "steps": [{"run": f"start {image}"}]}
        return workflow(job, job, job, {"timeout-minutes": 30}, on=form)

    found = diff(repo, file("rocm720", 30), file("rocm724", 60))
    assert (len(found["substitutions"]), found["changes"]) == (2, [])


AXES, SWAPPED = {"os": ["linux"], "py": [3, 4]}, {"py": [3, 4], "os": ["linux"]}
ROW, TURNED = {"cc": "gcc", "std": 17}, {"std": 17, "cc": "gcc"}


@pytest.mark.parametrize(
    ("old", "new", "name", "renames"),
    [
        (AXES, SWAPPED, None, True),
        (AXES, SWAPPED, "Tests", True),
        (AXES, SWAPPED, "Tests on ${{ matrix.os }}", False),
        (AXES, SWAPPED, "${{ join(matrix.*) }}", True),
        (
            {"a": "${{ fromJSON(vars.A) }}", "b": [1]},
            {"b": [1], "a": "${{ fromJSON(vars.A) }}"},
            None,
            True,
        ),
        ({"include": [ROW]}, {"include": [TURNED]}, None, True),
        ({"tool": [ROW]}, {"tool": [TURNED]}, None, True),
        (AXES | {"include": [ROW]}, AXES | {"include": [TURNED]}, None, False),
        (AXES | {"include": [ROW]}, {"include": [ROW]} | AXES, None, False),
        (
            AXES | {"exclude": [{"os": "linux", "py": 3}]},
            AXES | {"exclude": [{"py": 3, "os": "linux"}]},
            None,
            False,
        ),
    ],
)
def test_the_order_of_a_matrix_counts_where_it_names_a_check(repo, old, new, name, renames):
    named = {"name": name} if name else {}
    files = [workflow(named | {"strategy": {"matrix": table}}) for table in (old, new)]
    assert len(diff(repo, *files)["changes"]) == renames
    if renames:
        assert "a new order renames its checks" in text(repo, *files)


def test_a_long_line_shows_each_part_that_changed(repo):
    filler = " ".join(f"--option-{n} on" for n in range(12))
    old, new = (workflow(f"run {filler} A={a} {filler} B={b} {filler}") for a, b in ("12", "34"))
    gone, come = text(repo, old, new).splitlines()[1:3]
    assert re.fullmatch(r" +- … .* A=1 .* … .* B=2 .* …", gone)
    assert come == gone.replace("- …", "+ …").replace("A=1", "A=3").replace("B=2", "B=4")
    assert len(gone) < 160


def test_a_command_that_is_wrapped_anew_shows_its_new_word(repo):
    first, second = "train " + "--fast " * 12, " ".join(f"--slow{n}" for n in range(12))
    old, new = f"cd x\n{first}{second} --last", f"cd x\n{first}\\\n  {second} --last --new"
    gone, come = text(repo, workflow(old), workflow(new)).splitlines()[1:3]
    assert gone.endswith("--last") and come.endswith("--last --new") and "train" not in come


WORDS = [
    *(
        "4",
        "8",
        "3.1",
        "3.10",
        "v1",
        "true",
        "the",
        "--jobs",
        "--jobs=4",
        "A=4",
        "cuda12",
        "cuda13",
    ),
    *("x-cuda12", "x_cuda12", "a.b.c", "a.d.c", "run.sh", "org/act@v1", "org/act@v2", "job-1", "#"),
    *("${{a.b==1}}", "${{ a.c || 'x' }}"),
]


@pytest.mark.seeds(150, quick=[8, 53, 76, 98, 99])
def test_both_sides_of_a_substitution_are_whole_words_of_the_two_files(repo, seed):
    chance = random.Random(seed)
    vocabulary = chance.sample(WORDS, 6)
    lines = [chance.choices(vocabulary, k=chance.randint(1, 4)) for _ in range(16)]
    edits = {
        word: chance.choice([chance.choice(WORDS), f"{word} {chance.choice(WORDS)}", ""])
        for word in vocabulary[:3]
    }
    edited = [[edits.get(w, w) if chance.random() < 0.9 else w for w in line] for line in lines]
    old, new = (
        workflow(*(" \n ".join(map(" ".join, side[at::8])) for at in range(8)))
        for side in (lines, edited)
    )
    for _, gone, come in folded(diff(repo, old, new)):
        for side, file in ((gone, old), (come, new)):
            assert re.search(rf"(?<!\w){re.escape(side)}(?!\w|\.\d)", file)


def test_a_report_folds_another_file_s_edit_only_under_its_own_subject(repo):
    def write(n):
        scripts = {"two": [f"a --ngpu {n}"] * 2, "one": [f"b --ngpu {n}"], "else": [f"c --tp {n}"]}
        for name, jobs in scripts.items():
            repo.write(f".github/workflows/{name}.yml", workflow(*jobs))

    write(4)
    repo.commit()
    write(8)
    report = repo.out("report", "--base", "HEAD")
    assert "--ngpu 4 → 8  (3 times" in report
    assert "c --tp 4 → c --tp 8" in report


def test_a_change_that_cannot_be_seen_is_put_into_words(repo):
    old = workflow("make \\\n  all")
    spaced = text(repo, old, workflow("make \\ \n  all"))
    assert "line 1: only the spaces at the end of the line" in spaced
    assert "line 2: 1 blank line added" in text(repo, old, workflow("make \\\n\n  all"))


def test_an_item_that_moves_is_named(repo):
    old, new = (workflow({"strategy": {"matrix": {"os": list(order)}}}) for order in ("xyz", "yzx"))
    assert 'matrix.os "x": moved from position 1 to 3' in text(repo, old, new)


@pytest.mark.parametrize(("left", "was"), [("docs", ""), ("html", "was: make docs --jobs 2 ")])
def test_the_place_that_lacks_a_substitution_is_shown_beside_what_was_expected(repo, left, was):
    old = workflow("make --jobs 2", "test --jobs 2", "make docs --jobs 2")
    new = workflow("make --jobs 6", "test --jobs 6", f"make {left} --jobs 2")
    said = " ".join(text(repo, old, new).split())
    assert "lacks a substitution that is made elsewhere" in said
    assert f"expected: make {left} --jobs 6 {was}is: make {left} --jobs 2" in said


def test_the_jobs_of_a_substitution_are_counted_if_their_names_are_long(repo):
    def file(minutes):
        job = {"runs-on": "x", "timeout-minutes": minutes, "steps": [{"run": "make"}]}
        return json.dumps({"on": "push", "jobs": {name * 20: job for name in "abc"}})

    assert "30 → 60  (3 times in 3 jobs)" in text(repo, file(30), file(60))


def test_the_report_names_the_place_that_lacks_a_substitution(repo):
    scripts = ("make --jobs {}", "test --jobs {}", "make docs --jobs 2")
    repo.workflow("ci.yml", workflow(*(script.format(2) for script in scripts)))
    repo.commit()
    repo.workflow("ci.yml", workflow(*(script.format(6) for script in scripts)))
    assert "expected: make docs --jobs 6" in repo.out("report", "--base", "HEAD")
