import pytest

from generator.compare.delta.table import knob_table
from generator.output import terminal

FAMILY = "matrices/f/family.yml"


@pytest.fixture
def three(small):
    small.edit(FAMILY, "  python:", "  cover: {default: false, why: TODO}\n  python:")
    small.append("templates/ci.yml.j2", "{% if cover %}\n      - run: cover\n{% endif %}\n")
    small.write("matrices/f/overlays/next.yml", "suffix: -next\npython: 3.14\ncover: true\n")
    return small


def lines_of(values):
    return terminal.render([knob_table(values)]).splitlines()[1:]


def test_three_variants_are_one_table(three):
    assert (
        three.out("delta")
        == """\
f: 3 variants differ in 3 knobs
  Knob    new   next   old
  suffix  -new  -next  ""
  cover*  no    yes    no
  python  3.10  3.14   3.9

  Reasons
    • suffix: Names must be unique.
    • python: One version each.

  Unexplained (*): 1 reason is still TODO
    Write it in matrices/f/family.yml.
    Or end a difference: wfgen converge cover --to new

  To see a pair in full: wfgen delta new next
"""
    )
    assert "| `cover*` | no | yes | no |" in three.out("delta", "--format", "markdown")
    assert three.out("delta", "old", "new").startswith("old → new")
    assert len(three.json("delta")["pairs"]) == 2


def test_converge_is_not_offered_where_each_variant_has_its_own_value(three):
    three.edit(FAMILY, "One version each.", "TODO")
    text = three.out("check", "--strict", code=1)
    assert "'python' is still TODO" in text and "converge python" not in text
    assert "`wfgen converge cover --to new`" in text


def test_the_report_counts_what_is_unexplained_as_check_does(three):
    three.commit()
    three.edit(FAMILY, "One version each.", "TODO")
    three.run("render")
    assert "; 2 unexplained differences." in three.out("check", "--strict", code=1)
    assert "; 2 unexplained differences." in three.out("report", "--base", "HEAD")


def test_what_no_knob_explains_is_shown_once(three):
    three.append(
        "templates/ci.yml.j2", '{% if python == "3.10" %}\n      - run: odd\n{% endif %}\n'
    )
    text = three.out("delta")
    assert text.count("the text knob 'python' does more than print itself") == 1
    assert "ci.yml.j2:14" in text and "run: odd" in text


def test_roles_are_shown(three):
    three.append(FAMILY, "roles:\n  gate: {why: Blocks merges.}\n  shadow: {why: TODO}\n")
    three.append("matrices/f/overlays/new.yml", "role: gate\n")
    three.append("matrices/f/overlays/old.yml", "role: shadow\n")
    text = three.out("delta")
    assert "role*   gate  none   shadow" in text
    assert "role gate: Blocks merges." in text and "role shadow: TODO" in text


def test_long_values_can_be_told_apart():
    same = "a long start that\nall of these values share, " * 3
    rows = lines_of({"run": {name: f"{same}{name} {same}" for name in ("x86", "arm", "ppc")}})
    assert [row[9:23] for row in rows] == [f"…{name} a long st" for name in ("x86", "arm", "ppc")]


def test_a_table_that_is_too_wide_either_way_goes_on_below():
    names = [f"long_variant_{n}" for n in range(9)]
    rows = lines_of({f"long_knob_name_{k}": {n: n[-1] for n in names} for k in range(6)})
    assert rows[0].split() == ["long_knob_name_0", *"01234"]
    assert rows[7].split() == ["Knob", *names[5:]]
    assert rows[8].split() == ["long_knob_name_0", *"5678"]


def test_fifteen_variants_turn_the_table():
    names = [f"variant{n}" for n in range(15)]
    values = {"os": {n: n.upper() for n in names}, "gpu": {n: n == "variant1" for n in names}}
    rows = lines_of(values | {"cpu": dict.fromkeys(names, "x")})
    assert [row.split() for row in rows[:2]] == [
        ["variant0", "VARIANT0", "x"],
        ["variant1", "VARIANT1", "x", "gpu"],
    ]


@pytest.mark.parametrize("count", [60, 600])
def test_more_variants_are_grouped_by_value(count):
    numbers = range(100, 100 + count)
    rows = lines_of(
        {"board": {f"t{n}": n for n in numbers}, "gpu": {f"t{n}": n == 101 for n in numbers}}
    )
    assert len(rows) <= 14 and max(map(len, rows)) <= 98
    assert rows[-1] == f"gpu    yes (t101), no (the other {count - 1})"
    assert rows[-2].endswith("159 (t159)" if count == 60 else " more")
