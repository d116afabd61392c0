"""Edits of one workflow arrive in its twin, in the twin's own terms."""

import random
import re
from itertools import pairwise

import pytest

from generator.base.text import spliced_lines
from generator.twins.carry import carry
from generator.twins.edits import EditedFile
from generator.twins.outcome import State

BASE = """\
name: Test cuda
on:
  workflow_dispatch:
    inputs:
      stage:
        options:
          - build
          - unit
jobs:
  build:
    runs-on: cuda-runner
    timeout-minutes: 10
    steps:
      - name: Checkout
        uses: actions/checkout@v3
      # The image is large.
      - name: Compile
        env:
          LEVEL: high
        run: |
          make all \\
            --device cuda

  unit:
    needs: [build]
    steps:
      - name: Fetch data
        run: ./fetch.sh
      - name: Run suite
        run: pytest --device cuda
  finish:
    needs:
      - build
      - unit
    steps:
      - run: echo done
"""
FETCH = "      - name: Fetch data\n        run: ./fetch.sh\n"
LINT = "  lint:\n    steps:\n      - name: Style\n        with:\n          device: cuda\n"


def edited(*replacements, text=BASE):
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return text


def outcomes(old, new, twin, now=None):
    file = EditedFile("test-cuda", old.splitlines(), new.splitlines())
    return carry(file, EditedFile("test-rocm", twin.splitlines(), (now or twin).splitlines()))


def ported(old, new, twin, now=None):
    splices = [splice for each in outcomes(old, new, twin, now) for splice in each.splices]
    assert all(one.end <= other.start for one, other in pairwise(sorted(splices)))
    return "\n".join(spliced_lines((now or twin).splitlines(), splices)) + "\n"


def rocm(text):
    return text.replace("cuda", "rocm")


def suffixed(text):
    return re.sub(r"\b(build|unit|finish|lint|checks)\b", r"\1-amd", text)


def four_spaces(text):
    def widened(line):
        indent = len(line) - len(line.lstrip())
        return " " * (2 * indent if indent <= 6 else indent + 6) + line.lstrip()

    return "\n".join(map(widened, text.split("\n")))


def lists_at_key(text):
    head, jobs = text.split("jobs:\n")
    return head.replace("  - ", "- ") + "jobs:\n" + re.sub(r"(?m)^ {6}", "    ", jobs)


EDITS = {
    "bump": [("@v3", "@v4")],
    "option": [("pytest --device", "pytest -x --device")],
    "deleted step": [(FETCH, "")],
    "moved step": [(FETCH, ""), ("  finish:", FETCH + "  finish:")],
    "step after a continued line": [("cuda\n\n", "cuda\n      - run: ls cuda\n\n")],
    "renamed job": [("unit", "checks")],
    "new job": [
        ("          - unit\n", "          - unit\n          - lint\n"),
        ("[build]", "[build, lint]"),
        ("  finish:", LINT + "  finish:"),
        ("      - unit\n    steps", "      - unit\n      - lint\n    steps"),
    ],
}


@pytest.mark.parametrize("terms", [str, rocm, suffixed, lists_at_key])
@pytest.mark.parametrize("edit", EDITS)
def test_edit_arrives_in_the_twins_terms_in_both_directions(edit, terms):
    new = edited(*EDITS[edit])
    assert ported(BASE, new, terms(BASE)) == terms(new)
    assert ported(terms(BASE), terms(new), BASE) == new
    again = outcomes(BASE, new, terms(BASE), terms(new))
    assert {each.state for each in again} == {State.PRESENT}


def test_new_job_is_indented_by_four_at_every_level():
    job = "  lint:\n    needs:\n      - build\n    steps:\n      - name: Style\n        run: ruff\n"
    old = BASE[BASE.index("jobs:") :]
    assert ported(old, old + job, four_spaces(old)) == four_spaces(old + job)


def test_own_lines_follow_a_change_of_indentation():
    twin = edited(("LEVEL: high\n", "LEVEL: high\n          OWN: 1\n"))
    twin += "      - name: Own\n        run: ./own.sh\n"
    assert ported(BASE, lists_at_key(BASE), twin) == lists_at_key(twin)


def test_own_name_and_values_are_left_alone():
    twin = edited((": 10", ": 45"), text=rocm(BASE))
    new = edited(("Test cuda", "Nightly"), (": 10", ": 20"))
    assert [o.state for o in outcomes(BASE, new, twin)] == [State.OWN_PART, State.OWN_VALUE]
    assert ported(BASE, new, twin) == twin


def test_uncommitted_edits_of_the_twin_are_kept():
    now = edited(("pytest", "python -m pytest"), (FETCH, ""))
    change = ("pytest --device cuda", "pytest --device cuda -x")
    assert ported(BASE, edited(change), BASE, now) == edited(change, text=now)


def states(*texts):
    return [each.state for each in outcomes(*texts)]


def with_unit_key(lines):
    return edited(("    needs: [build]\n", f"    needs: [build]\n{lines}"))


def test_a_new_key_that_the_twin_has_with_another_value_is_not_taken_for_present():
    new, twin = (with_unit_key(f"    timeout-minutes: {minutes}\n") for minutes in (5, 7))
    assert states(BASE, new, twin) == [State.OWN_VALUE]
    assert states(BASE, new, BASE, twin) == [State.DIVERGED]


def test_a_new_mapping_adds_its_entries_to_the_twins():
    new, twin = (with_unit_key(f"    env:\n      {name}: 1\n") for name in ("OURS", "OWN"))
    assert ported(BASE, new, twin) == with_unit_key("    env:\n      OWN: 1\n      OURS: 1\n")


def test_a_step_that_both_added_in_other_words_has_diverged():
    now = BASE + "      - name: Upload\n        run: ./upload\n"
    assert states(BASE, now + "        shell: sh\n", BASE, now) == [State.DIVERGED]


def test_an_edit_of_a_step_that_the_twin_deleted_has_diverged():
    new = edited(("fetch.sh", "fetch.sh --all"))
    assert states(BASE, new, BASE, edited((FETCH, ""))) == [State.DIVERGED]


@pytest.mark.parametrize("own", ["", FETCH + "        shell: sh\n"])
def test_a_move_neither_doubles_a_step_nor_brings_one_that_the_twin_never_had(own):
    twin = edited((FETCH, own))
    assert ported(BASE, edited(*EDITS["moved step"]), twin) == twin


def test_a_script_of_one_line_becomes_a_block_when_it_gains_a_line():
    old = edited(("run: ./fetch.sh\n", "run: |\n          ./fetch.sh\n"))
    new = edited(("./fetch.sh\n", "./fetch.sh\n          ./unpack.sh\n"), text=old)
    assert ported(old, new, BASE) == new


def test_emptied_mapping_goes():
    old = edited(("high\n", "high\n          TOKEN: secret\n"))
    new = edited(("          LEVEL: high\n", ""), text=old)
    assert ported(old, new, BASE) == edited(("        env:\n          LEVEL: high\n", ""))


def test_own_path_becomes_the_twins():
    old = "on:\n  push:\n    paths:\n      - .github/workflows/test.yml\n"
    new = old.replace("test.", "test-cuda.")
    assert ported(old, new, old) == rocm(new)


def test_name_that_the_twin_spells_as_we_do_is_not_translated():
    shared = ("./fetch.sh", "./fetch.sh lib_cuda")
    step = "      - run: ldd lib_cuda cuda\n"
    old, twin = edited(shared), edited(shared, text=rocm(BASE))
    assert ported(old, old + step, twin) == twin + "      - run: ldd lib_cuda rocm\n"


def test_suffix_is_not_added_twice():
    twin, step = BASE.replace("cuda", "cuda-12"), "      - run: ls cuda-12\n"
    assert ported(BASE, BASE + step, twin) == twin + step


def random_step(rng):
    name, tool, flag = (f"w{rng.getrandbits(32):x}" for _ in range(3))
    lead = rng.choice(["", "", "\n", f"      # About {name}.\n"])
    body = rng.choice(
        [
            f"uses: {tool}/{flag}@v1",
            f"run: {tool} --{flag} cuda",
            f"run: |\n          {tool} \\\n            --{flag} cuda",
        ]
    )
    return f"{lead}      - name: {name}\n        {body}\n"


def workflow(jobs):
    blocks = (f"  {job}:\n    runs-on: cuda\n    steps:\n{''.join(jobs[job])}" for job in jobs)
    return "name: cuda\njobs:\n" + "".join(blocks)


def random_change(rng):
    jobs = {f"job{n}": [random_step(rng) for _ in range(5)] for n in range(rng.randint(2, 4))}
    old = workflow(jobs)
    for _ in range(rng.randint(1, 4)):
        steps = rng.choice(list(jobs.values()))
        at = rng.randrange(len(steps))
        match rng.choice(["add", "delete", "move", "reword"]):
            case "add":
                steps.insert(at, random_step(rng))
            case "delete":
                del steps[at]
            case "move":
                steps.insert(rng.randrange(len(steps)), steps.pop(at))
            case "reword":
                steps[at] = steps[at].replace("@v1", "@v2").replace(" cuda", " cuda -v")
    return old, workflow(jobs)


@pytest.mark.seeds(50, quick=[*range(10), 29, 40, 46])
def test_identical_twin_ends_identical(seed):
    old, new = random_change(random.Random(seed))
    assert ported(old, new, old) == new


@pytest.mark.seeds(50, quick=[4])
def test_substituted_twin_gets_the_substituted_text_once(seed):
    old, new = random_change(random.Random(seed))
    own = "  own:\n    steps:\n      - run: ./publish.sh\n"
    twin, wanted = rocm(old) + own, rocm(new) + own
    result = ported(old, new, twin)
    # A step that is replaced in place may read as a line rewritten across the twin's term.
    by_hand = [each.why for each in outcomes(old, new, twin) if each.state is State.BY_HAND]
    assert result == wanted or by_hand == ["the copy's version of this line is too different"]
    assert ported(old, new, twin, result) == result
    assert ported(old, new, twin, wanted) == wanted


def test_line_rewritten_across_a_term_is_left_to_a_person():
    new = edited(("run: pytest --device cuda", "run: |\n          tox"))
    assert [each.state for each in outcomes(BASE, new, rocm(BASE))] == [State.BY_HAND]
