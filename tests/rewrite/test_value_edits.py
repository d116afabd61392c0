import pytest

from generator.rewrite.value_edits import with_changes

ITEMS = "k:\n  # First.\n  - a\n  - b  # Second.\n"
ENTRIES = "k:\n  a: 1  # First.\n  b:\n    # Inner.\n    c: 2\n    d: 3\n"


@pytest.mark.parametrize(
    ("text", "new", "result"),
    [
        (ITEMS, ["a", "c"], ITEMS.replace("- b", "- c")),
        (ITEMS, ["a", "b", "c"], ITEMS + "  - c\n"),
        (ITEMS, ["b"], "k:\n  - b  # Second.\n"),
        (ITEMS, ["b", "c"], "k:\n  - b  # Second.\n  - c\n"),
        (ENTRIES, {"a": 1, "b": {"c": 2}}, ENTRIES.removesuffix("    d: 3\n")),
        (ITEMS, ["a", "b", {}], ITEMS + "  - {}\n"),
        ("k:\n  - - a\n    - b\n  - c  # Last.\n", [["b"], "c"], "k:\n  - [b]\n  - c  # Last.\n"),
        (ENTRIES, {"a": 5}, "k:\n  a: 5  # First.\n"),
        ("k: {a: 1, b: [x, z]}\n", {"a": 1, "b": ["z"]}, "k: {a: 1, b: [z]}\n"),
    ],
)
def test_the_parts_that_stay_keep_their_text(text, new, result):
    assert with_changes(text, ("k",), new) == result


@pytest.mark.parametrize(
    ("new", "result"), [(["b", "a"], "k: [b, a]\n"), ([], "k: []\n"), ("a", "k: a\n")]
)
def test_any_other_value_is_written_whole(new, result):
    assert with_changes("k:\n  - a\n  - b\n", ("k",), new) == result
