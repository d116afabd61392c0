import random
import shlex

import pytest
from conftest import FLOWS, prepared
from copies import copy

from generator.base.writing import transaction
from generator.twins import lacking

RED, BLUE, GREEN = (f"{FLOWS}/{name}.yml" for name in ("red", "blue", "green"))
SETTINGS = ".github/matrices/settings.yml"


def text_of(name):
    return copy(f"-{name}", "12.4", ["unit", "kernels"])


def bumped(name):
    return text_of(name).replace("@v4", "@v5")


def pairs(answer):
    return [(twin["file"], twin["copy"]) for twin in answer["twins"]]


@prepared
def three(repo):
    for name in ("red", "blue", "green"):
        repo.workflow(f"{name}.yml", text_of(name))
    repo.commit()


@pytest.fixture
def edited(three):
    three.edit(RED, "@v4", "@v5")
    return three


def test_it_writes_the_edit_to_each_twin_and_shows_it(edited):
    assert "+       - uses: actions/checkout@v5" in edited.out("port")
    assert (edited.read(BLUE), edited.read(GREEN)) == (bumped("blue"), bumped("green"))
    assert "no twin lacks" in edited.out("port", "--check")


@pytest.mark.parametrize(("option", "code"), [("--check", 1), ("--dry-run", 0)])
def test_looking_writes_nothing(edited, option, code):
    before = edited.files()
    assert "blue.yml" in edited.out("port", option, code=code)
    assert edited.files() == before


def test_the_report_agrees_says_the_edit_once_and_its_line_works(edited):
    found = edited.json("report")
    assert found["twins"] == edited.json("port", "--dry-run")["twins"]
    assert pairs(found) == [(RED, BLUE), (RED, GREEN)]
    text = edited.out("report")
    assert text.count("became v5") == 1
    edited.run(*shlex.split(text.partition("over: wfgen")[2].splitlines()[0]))
    assert "lack" not in edited.out("report")


@pytest.mark.parametrize("edit", [("Tests-red", "Checks"), ("jobs:", "# All of them.\njobs:")])
def test_no_notice_of_a_name_or_a_comment(three, edit):
    three.edit(RED, *edit)
    assert three.json("report")["twins"] == []


def test_a_renamed_files_edits_count(edited):
    edited.git("mv", RED, f"{FLOWS}/pink.yml")
    assert {name for _, name in pairs(edited.json("report"))} == {BLUE, GREEN}


def test_without_a_default_branch_the_base_is_head(edited):
    edited.git("branch", "-m", "develop")
    edited.run("port")
    assert edited.read(BLUE) == bumped("blue")
    assert "does not know" in edited.error("port", "--base", "main")


def test_settings_part_and_join_files(three):
    other = three.workflow(
        "other.yml",
        "on: push\njobs:\n  unit-red:\n    runs-on: x\n    steps:\n"
        "      - uses: actions/checkout@v4\n",
    )
    three.commit()
    three.edit(RED, "@v4", "@v5")
    assert pairs(three.json("report")) == [(RED, BLUE), (RED, GREEN)]
    entry = "{}:\n  - files: [red.yml, {}]\n    why: So it is.\n"
    three.write(SETTINGS, entry.format("twins", "oth*") + entry.format("unrelated", "blue.yml"))
    assert pairs(three.json("report")) == [(RED, GREEN), (RED, other)]


def test_an_edit_of_what_tells_loose_twins_apart_is_passed_over(three):
    three.edit(RED, "run: echo done", "run: ./upload\n      - run: ./sign")
    three.commit()
    three.edit(RED, "./sign", "./sign\n      - run: ./publish")
    assert three.json("report")["twins"] == []
    text = three.out("port")
    assert "Passed over: blue.yml, green.yml" in text and "no twin lacks" not in text
    three.run("port", "--to", "blue.yml")
    assert "./publish" in three.read(BLUE)


def test_the_twin_of_a_twin_is_named_and_not_written(edited):
    edited.write(SETTINGS, "unrelated:\n  - files: [red.yml, green.yml]\n    why: So it is.\n")
    assert edited.json("report")["passed_on"] == edited.json("port", "--dry-run")["passed_on"]
    assert "may want it too: green.yml" in edited.out("port", "--check", code=1)
    for _ in range(2):
        assert "twins of twins: green.yml" in edited.out("port")
        assert edited.read(GREEN) == text_of("green")
    edited.run("port", "blue.yml")
    assert edited.read(GREEN) == bumped("green")


def test_a_named_copy_that_lacks_the_edited_part_is_said(three):
    three.edit(BLUE, "      fail-fast: false\n", "")
    three.commit()
    three.edit(RED, "fail-fast: false", "fail-fast: true")
    assert "Not carried to blue.yml" in three.out("port", "--to", "blue.yml")


def test_a_second_edit_of_a_ported_line_is_carried_from_the_last_commit(edited):
    edited.git("checkout", "-b", "bump")
    edited.run("port")
    edited.commit()
    edited.edit(RED, "@v5", "@v6")
    assert "--base HEAD" in edited.out("port", code=1)
    edited.run("port", "--base", "HEAD")
    assert edited.read(BLUE) == bumped("blue").replace("@v5", "@v6")


def test_two_edits_of_the_same_words_are_left_to_a_person(edited):
    edited.edit(BLUE, "@v4", "@v6")
    text = edited.out("port", "red.yml", code=1)
    assert f"{BLUE}:19: this was edited in the copy too" in text
    assert "@v5" not in edited.read(BLUE)
    assert edited.read(GREEN) == bumped("green")


def test_a_value_of_its_own_fails_only_for_a_named_copy(three):
    three.edit(BLUE, "12.4", "11.8")
    three.commit()
    three.edit(RED, "12.4", "13.0")
    assert "own stay in blue.yml" in three.out("port")
    assert "a value of its own" in three.out("port", "red.yml", "--to", "blue.yml", code=1)


def test_an_edit_that_would_break_the_copy_is_left_and_the_rest_carried(three):
    three.append(
        BLUE, "  last:\n    needs: finish-blue\n    runs-on: x\n    steps:\n      - run: x\n"
    )
    three.commit()
    three.write(RED, bumped("red").partition("  finish-red:")[0])
    assert "the edit would break the file" in three.out("port", code=1)
    assert "  finish-blue:" in three.read(BLUE)
    assert "@v4" not in three.read(BLUE)


def test_rendered_files_are_sent_to_absorb(three):
    three.run("adopt", "--family", "ci", "blue.yml", "green.yml")
    three.commit()
    three.edit(RED, "@v4", "@v5")
    before = three.files()
    assert "absorb" in three.run("port").stderr
    assert three.files() == before
    assert "absorb" in three.error("port", "--to", "blue.yml")


def test_a_broken_file_is_named_and_not_written_to(edited):
    edited.append(BLUE, "  a: [\n")
    assert "blue.yml" in edited.run("port", code=1).stderr
    assert "no twin lacks" not in edited.out("port", "--check", code=1)
    assert "@v5" not in edited.read(BLUE)
    assert "blue.yml" in edited.error("port", "--to", "blue.yml")
    assert "no such workflow" in edited.error("port", "grey.yml")
    assert "Did you mean 'red.yml'" in edited.error("port", "rde.yml")


def test_a_failed_write_changes_no_file(edited, monkeypatch):
    put = transaction._put_in_place

    def fail_on_green(file, data):
        if file.name == "green.yml":
            raise OSError(28, "No space left on device")
        put(file, data)

    monkeypatch.setattr(transaction, "_put_in_place", fail_on_green)
    assert "No space left" in edited.error("port")


@pytest.mark.slow
@pytest.mark.parametrize("version", ["@v5", "@v5.{}"])
def test_comparisons_grow_with_the_files_and_not_with_their_pairs(repo, monkeypatch, version):
    names = [f"n{number}" for number in range(20)]
    for name in names:
        repo.workflow(f"{name}.yml", text_of(name))
    repo.commit()
    for number, name in enumerate(names):
        repo.edit(f"{FLOWS}/{name}.yml", "@v4", version.format(number))
    calls, carry = [], lacking.carry
    monkeypatch.setattr(lacking, "carry", lambda *files: calls.append(files) or carry(*files))
    repo.run("port", "--check")
    assert len(calls) <= 2 * len(names)


EDITS = [
    ("@v4", "@v5"),
    ("    runs-on: gpu\n", "    runs-on: gpu\n    timeout-minutes: 30\n"),
    ("      fail-fast: false\n", ""),
    ("pytest tests/unit", "pytest -x tests/unit"),
    ("--cuda 12.4\n", "--cuda 12.4\n      - name: Warm up\n        run: warm.sh\n"),
    ("      - run: echo done\n", "      - run: echo done\n      - run: ./notify\n"),
]


def with_edits(text, edits):
    for old, new in edits:
        text = text.replace(old, new)
    return text


@pytest.mark.seeds(12, quick=[0])
def test_all_copies_end_with_all_edits_and_a_second_run_changes_nothing(three, seed):
    chance = random.Random(seed)
    made = {name: chance.sample(EDITS, chance.randint(0, 2)) for name in ("red", "blue", "green")}
    for name, edits in made.items():
        three.workflow(f"{name}.yml", with_edits(text_of(name), edits))
    three.run("port")
    everything = [edit for edit in EDITS if any(edit in edits for edits in made.values())]
    for name in made:
        assert three.read(f"{FLOWS}/{name}.yml") == with_edits(text_of(name), everything)
    assert three.json("port")["changed"] == []


@pytest.mark.seeds(12, quick=[4])
def test_no_other_byte_of_the_copy_changes(three, seed):
    chance = random.Random(seed)
    lines = [x + chance.choice(["\n", "\r\n"]) for x in text_of("blue").splitlines()]
    mark, is_unended = chance.choice(["", "\ufeff"]), chance.random() < 0.5
    saved = mark + "".join(lines)
    three.write(BLUE, (saved.rstrip() if is_unended else saved).encode())
    three.commit()
    edits = chance.sample(EDITS, 2)
    three.write(RED, with_edits(text_of("red"), edits))
    three.run("port")
    result, wanted = three.files()[BLUE].decode(), mark + with_edits(text_of("blue"), edits)
    assert result.replace("\r\n", "\n") == (wanted.rstrip() if is_unended else wanted)
    written = iter(result.removeprefix(mark).splitlines(keepends=True))
    untouched = [line for line in lines[:-1] if line.rstrip() in wanted.splitlines()]
    assert all(line in written for line in untouched)


def test_a_word_with_the_version_of_the_files_name_is_a_term_though_it_stands_once(repo):
    steps = "      - uses: actions/checkout@v6\n      - run: pip install tox\n"
    start = f"on: push\njobs:\n  build:\n    runs-on: x\n    steps:\n{steps}"
    for version in (311, 312):
        repo.workflow(f"python{version}.yml", f"{start}      - run: tox -e py{version}-linux\n")
    repo.commit()
    repo.append(f"{FLOWS}/python311.yml", "      - run: ruff check --target-version py311\n")
    repo.run("port")
    assert repo.read(f"{FLOWS}/python312.yml").endswith("--target-version py312\n")


def test_many_files_that_all_got_the_edit_need_nothing(three, monkeypatch):
    monkeypatch.setattr(lacking, "_MANY_EDITED", 2)
    for path in (RED, BLUE, GREEN):
        three.edit(path, "@v4", "@v5")
    assert "no twin lacks" in three.out("port", "--check")


def test_a_new_file_does_not_keep_the_edit_from_the_old_twins(edited):
    edited.workflow("black.yml", bumped("black"))
    edited.run("port")
    assert (edited.read(BLUE), edited.read(GREEN)) == (bumped("blue"), bumped("green"))
