import pytest

FAMILY = "matrices/f/family.yml"
COPY = "matrices/f/overlays/old10.yml"


def test_the_same_value_is_an_error_at_the_later_overlay(small):
    small.append(FAMILY, "unique:\n  - {knobs: [python], why: It would run twice.}\n")
    small.run("check")
    small.write("matrices/f/overlays/old9.yml", "suffix: -9\npython: 4\n")
    small.write(COPY, "suffix: -10\npython: '4'\n")
    error = small.error("render")
    assert f"{COPY}:2: old10 has the same python '4' as old9" in error
    assert "It would run twice." in error


def test_a_warning_names_the_line_to_add_and_changes_no_exit_code(small):
    small.append(
        FAMILY, "  cron: {default: daily, why: Turns.}\n  pool: {default: a, why: Cost.}\n"
    )
    small.append(FAMILY, "unique:\n  - {knobs: [cron, pool], warn: true, why: They queue.}\n")
    for command in ("render", "check"):
        said = small.run(command).stderr
        assert "old has the same cron 'daily' and pool 'a' as new" in said
        assert "Add a line `cron:` or `pool:` to this overlay" in said
    small.append("matrices/f/overlays/old.yml", "pool: b\n")
    assert "the same" not in small.run("check").stderr


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{knobs: [pyton], why: x}", "Did you mean 'python'?"),
        ("{knobs: [], why: x}", "names no knob"),
        ("{knobs: [python]}", "has no reason"),
    ],
)
def test_a_wrong_entry_is_refused_at_its_line(small, entry, message):
    small.append(FAMILY, f"unique:\n  - {entry}\n")
    error = small.error("render")
    assert f"{FAMILY}:9" in error and message in error


def test_converge_refuses_a_knob_that_must_differ(small):
    small.append(FAMILY, "unique:\n  - {knobs: [python], why: It would run twice.}\n")
    error = small.error("converge", "python", "--to", "new")
    assert f"{FAMILY}:9: the variants must differ in python" in error


def test_converge_takes_the_knob_out_of_entries_that_allow_it(small):
    small.append(FAMILY, "unique:\n  - {knobs: [python], warn: true, why: Waste.}\n")
    small.append(FAMILY, "  - {knobs: [python, suffix], why: Names.}\n")
    small.run("converge", "python", "--to", "new")
    assert small.read(FAMILY).endswith("unique:\n  - {knobs: [suffix], why: Names.}\n")
