"""An edit never costs a twin its own value, invents a name, or repeats what the twin has."""

import pytest

from generator.base.text import spliced_lines
from generator.twins.carry import carry
from generator.twins.edits import EditedFile
from generator.twins.outcome import State

BASE = """\
name: Test TERM
on:
  push:
    paths:
      - src/**
      - docs/**
      - setup.cfg
jobs:
  test:
    runs-on: linux
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v4
      - name: Install
        run: |
          ./install.sh --runtime TERM
          pip install lib extras --no-cache --index-url https://example.test/cpu
          ./verify.sh
      - run: make lint
      - name: Test
        run: make test
"""
LINT = "      - run: make lint\n"
JOB = "    runs-on: linux\n"
BY_HAND = None


def changed(text, *replacements):
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new, 1)
    return text


def port(old, new, twin, names=("test-a", "test-b"), suffix="yml"):
    """Return the twin's new text, or BY_HAND."""
    lines = twin.splitlines()
    file = EditedFile(names[0], old.splitlines(), new.splitlines(), "yml")
    outcomes = carry(file, EditedFile(names[1], lines, lines, suffix))
    if any(each.state is State.BY_HAND for each in outcomes):
        return BY_HAND
    return "\n".join(spliced_lines(lines, [s for o in outcomes for s in o.splices])) + "\n"


def port_between(ours, theirs, edit, **options):
    old, twin = (BASE.replace("TERM", term) for term in (ours, theirs))
    return port(old, changed(old, edit), twin, (f"test-{ours}", f"test-{theirs}"), **options)


def step(text):
    return LINT, f"{LINT}      - {text}\n"


INSTALL = "pip install lib extras --no-cache --index-url https://example.test/cpu"
SPLIT = 'pip install \\\n            lib=="$LIB" \\\n            --index-url "$INDEX"'


@pytest.mark.parametrize(
    "own",
    [
        INSTALL.replace("cpu", "rocm6.0"),
        INSTALL.replace("lib", "lib==2.1"),
        INSTALL.replace(" --no-cache", ""),
        "conda env update -f environment.yml",
    ],
)
def test_a_replaced_line_does_not_take_the_twins_own_words_with_it(own):
    new = changed(BASE, (INSTALL, SPLIT))
    twin = changed(BASE, (INSTALL, own))
    assert port(BASE, new, twin) in (BY_HAND, twin)
    assert port(BASE, new, BASE) == new


def test_a_script_is_not_rewritten_around_a_line_that_only_the_twin_has():
    new = changed(BASE, (INSTALL, "uv sync"), ("./verify.sh", "uv run check"))
    twin = changed(BASE, ("./verify.sh", "git checkout v1\n          ./verify.sh"))
    assert port(BASE, new, twin) is BY_HAND


def test_a_word_that_sets_the_file_apart_does_not_reach_the_twin():
    new = changed(BASE, step("run: ./select.sh 2.1+cpu"))
    twin = changed(BASE, (INSTALL, "./drivers.sh"))
    assert port(BASE, new, twin, ("cpu-latest", "nightly")) is BY_HAND


def test_a_variable_is_not_read_while_the_edit_that_sets_it_is_left_to_a_person():
    new = changed(BASE, job_key("env:\n      LIB_REF: main"), step("run: git checkout $LIB_REF"))
    twin = changed(BASE, job_key("env: {OWN: 1}")).splitlines()
    file = EditedFile("a", BASE.splitlines(), new.splitlines())
    assert [each.state for each in carry(file, EditedFile("b", twin, twin))] == [State.BY_HAND] * 2


def test_a_step_that_is_moved_and_changed_does_not_lose_the_twins_own_words():
    test = "      - name: Test\n        run: make test\n"
    new = changed(BASE, (test, ""), ("    steps:\n", "    steps:\n" + test[:-1] + " -k\n"))
    assert port(BASE, new, changed(BASE, ("make test", "make test GPU=1"))) is BY_HAND


@pytest.mark.parametrize(
    "text",
    [
        "run: pip install python-dateutil",
        "run: |\n          pip install \\\n            python",
        "run: python tools/check.py",
        "run: make --python-only",
        "run: echo $PYTHON_HOME",
        "run: ls /usr/lib/python/site",
        "run: curl https://example.test/python/latest",
        "run: docker run acme/python:3 true",
        "uses: example/python-audit@v1",
        "uses: docker://python",
        "uses: example/audit@v1\n        with:\n          python-version: 3",
        "uses: example/audit@v1\n        with:\n          extra: python-dateutil",
        "run: print(1)\n        shell: python",
        "run: cat .github/workflows/release-python.yml",
    ],
)
def test_no_name_is_invented(text):
    assert port_between("python", "node", step(text)) is BY_HAND


def test_no_name_is_invented_by_merging_two_that_exist():
    old, twin = (changed(BASE, step(f"uses: actions/setup-{x}@v4")) for x in ("python", "node"))
    assert port(old, old.replace("actions/setup", "acme/setup"), twin) is BY_HAND
    assert port(old, old.replace("@v4", "@v5"), twin) == twin.replace("@v4", "@v5")


@pytest.mark.parametrize(
    ("edit", "wanted"),
    [
        (("minutes: 5", "minutes: 20"), ("minutes: 5", "minutes: 20")),
        (step("run: sleep 20"), step("run: sleep 20")),
        (step("run: pip install attrs==20"), step("run: pip install attrs==20")),
        (step("run: ./pack.sh --runtime 20"), step("run: ./pack.sh --runtime 18")),
        (step("run: tail --lines 20 log"), BY_HAND),
    ],
)
def test_a_number_is_translated_only_in_its_role(edit, wanted):
    twin = BASE.replace("TERM", "18")
    assert port_between("20", "18", edit) == (wanted and changed(twin, wanted))


def test_a_word_that_only_ever_named_the_file_is_not_translated_in_a_command():
    old, twin = (changed(BASE, ("Test TERM", name)) for name in ("build", "release"))
    assert (
        port(old, changed(old, step("run: npm run build")), twin, ("build", "release")) is BY_HAND
    )


def test_the_files_own_path_becomes_the_twins_with_its_suffix():
    edit = ("      - setup.cfg\n", "      - setup.cfg\n      - .github/workflows/test-cuda.yml\n")
    result = port_between("cuda", "rocm", edit, suffix="yaml")
    assert "      - .github/workflows/test-rocm.yaml\n" in result


def test_the_files_own_name_becomes_the_twins_or_stays_out():
    def group(name):
        return changed(BASE, ("jobs:", f"concurrency:\n  group: {name}-x\njobs:"))

    assert port(BASE, group("cpu-latest"), BASE, ("cpu-latest", "amd")) == group("amd")
    assert port(BASE, group("nightly"), BASE, ("nightly", "amd")) == group("amd")
    assert port(BASE, group("lint"), BASE, ("lint", "amd")) is BY_HAND
    assert port(BASE, changed(BASE, ("Test TERM", "Nightly")), BASE) == BASE
    nameless = changed(BASE, ("name: Test TERM\n", ""))
    assert port(nameless, BASE, nameless) == nameless


def first_step(text):
    return "    steps:\n", f"    steps:\n      - {text}\n"


def job_key(text):
    return JOB, f"{JOB}    {text}\n"


STEP_ENV = ("make test\n", "make test\n        env:\n          CI: 1\n")


@pytest.mark.parametrize(
    ("edit", "own"),
    [
        (step("run: make docs"), first_step("{run: 'make docs'}")),
        (step("run: make docs"), first_step("name: Manual\n        run: |\n          make docs")),
        (STEP_ENV, job_key("env: {CI: '1'}")),
        (STEP_ENV, ("jobs:", "env:\n  CI: 1\njobs:")),
        (("setup.cfg\n", "setup.cfg\n      - a.txt\n"), ("paths:\n", 'paths:\n      - "a.txt"\n')),
        (job_key("continue-on-error: true"), job_key('"continue-on-error": true')),
    ],
)
def test_what_the_twin_has_in_another_place_or_form_is_not_added(edit, own):
    twin = changed(BASE, own)
    assert port(BASE, changed(BASE, edit), twin) == twin


@pytest.mark.parametrize(
    ("edit", "own"),
    [
        (step("uses: acme/setup@v2"), first_step("name: Tools\n        uses: acme/setup@v1")),
        (step("run: make docs"), ("./verify.sh\n", "./verify.sh\n          make docs\n")),
        (("./verify.sh\n", "./verify.sh\n          make docs\n"), step("run: make docs")),
        (STEP_ENV, job_key("env:\n      CI: 0")),
        (job_key("env:\n      CI: 1"), STEP_ENV),
        (job_key("concurrency: one"), ("jobs:", "concurrency: other\njobs:")),
    ],
)
def test_what_the_twin_has_in_its_own_way_is_left_to_a_person(edit, own):
    assert port(BASE, changed(BASE, edit), changed(BASE, own)) is BY_HAND


def test_a_step_that_only_another_job_has_is_added():
    other, new = (
        "  docs:\n    steps:\n      - run: make docs\n",
        changed(BASE, step("run: make docs")),
    )
    assert port(BASE, new, BASE + other) == new + other


def test_an_item_that_a_flow_list_has_in_quotes_is_not_added():
    old, new, twin = (changed(BASE, ("linux", x)) for x in ("[a]", "[a, big]", "['big', a]"))
    assert port(old, new, twin) == twin


@pytest.mark.parametrize("edit", [("make test", "make test -k"), step("run: make docs")])
def test_an_edit_reaches_no_other_job_through_an_anchor(edit):
    anchored = changed(BASE, ("steps:", "steps: &steps")) + "  again:\n    steps: *steps\n"
    assert port(BASE, changed(BASE, edit), anchored) is BY_HAND
    assert port(anchored, changed(anchored, edit), anchored) == changed(anchored, edit)


@pytest.mark.slow
def test_a_huge_line_is_merged():
    def script(word):
        return " ".join(f"{word}{n}" if n % 7 == 0 else f"w{n}" for n in range(15_000))

    old, twin = (changed(BASE, ("./verify.sh", script(word))) for word in ("ours", "theirs"))
    assert port(old, old.replace(" w52 ", " -x "), twin) == twin.replace(" w52 ", " -x ")


CALL = "jobs:\n  a:\n    uses: {}\n    with:\n      distro: jazzy\n"
STEP = "jobs:\n  a:\n    steps:\n    - name: Set up\n      uses: {}\n      with:\n        distro: jazzy\n"


@pytest.mark.parametrize("text", [CALL, STEP])
@pytest.mark.parametrize(
    ("used", "is_carried"), [("acme/ci/deb@v2", True), ("./rpm", True), ("acme/ci/rpm@v1", False)]
)
def test_a_new_input_goes_only_to_what_may_take_it(text, used, is_carried):
    old, twin = text.format("acme/ci/deb@v1"), text.format(used)
    added = old.splitlines(keepends=True)[-1].replace("distro: jazzy", "mirror: eu")
    assert port(old, old + added, twin) == (twin + added if is_carried else twin)
