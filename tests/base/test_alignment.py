import pytest

from generator.base import alignment


@pytest.mark.parametrize(
    ("old", "new", "edits"),
    [
        ("", "", []),
        ("abc", "abc", []),
        ("", "ab", [("", "ab")]),
        ("abc", "aXc", [("b", "X")]),
        ("abcd", "bcdX", [("a", ""), ("", "X")]),
        # What moved is what crosses the most others.
        ("abcd", "bcda", [("a", ""), ("", "a")]),
        # An item that stands once outweighs any number that repeat.
        ("u...", "...u", [("", "..."), ("...", "")]),
        ("XaabbY", "PaabbQ", [("X", "P"), ("Y", "Q")]),
    ],
)
def test_line_edits(old, new, edits):
    assert [(old[a:b], new[c:d]) for a, b, c, d in alignment.line_edits(old, new)] == edits


def test_unique_pairs_may_cross_until_put_in_order():
    pairs = alignment.unique_pairs("abcxx", "cabx")
    assert pairs == [(0, 1), (1, 2), (2, 0)]
    assert alignment.in_order(pairs) == [(0, 1), (1, 2)]


@pytest.mark.parametrize(
    ("texts", "ends"),
    [
        (["ci-a.yml", "ci-bb.yml", "ci-c.yml"], (3, 4)),
        (["aa", "aaa"], (2, 0)),
        (["ab", "ab"], (2, 0)),
        (["", "a"], (0, 0)),
    ],
)
def test_shared_ends(texts, ends):
    assert alignment.shared_ends(texts) == ends


def likeliest(old, new):
    gap = (0, len(old), 0, len(new))
    return alignment.likeliest_pairs(gap, lambda a, b: alignment.text_likeness(old[a], new[b]))


@pytest.mark.parametrize(
    ("old", "new", "pairs"),
    [
        (["run a", "name b"], ["if c", "name d"], [(1, 1)]),
        (["a b c"], ["a x y", "a b z"], [(0, 1)]),
        (["a"], ["a x", "a y"], [(0, 0)]),
        (["a x", "b c d"], ["b c e", "a y"], [(1, 0)]),
        (["a"], ["b"], []),
        ([], ["b"], []),
    ],
)
def test_likeliest_pairs(old, new, pairs):
    assert likeliest(old, new) == pairs


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "columns"), [(500, 500), (100, 2000), (2000, 100), (3, 60_000)])
def test_a_huge_gap_is_paired_along_its_diagonal(rows, columns):
    size = min(rows, columns)
    wanted = [(at * rows // size, at * columns // size) for at in range(size)]
    asked, alike = [], set(wanted)

    def likeness(row, column):
        asked.append((row, column))
        return float((row, column) in alike)

    assert alignment.likeliest_pairs((0, rows, 0, columns), likeness) == wanted
    assert len(asked) < rows * columns


@pytest.mark.parametrize(
    ("left", "right", "likeness"),
    [("Run_Tests", "tests: run", 1), ("a b", "a c", 0.5), ("a", "b", 0), ("", "--", 1)],
)
def test_text_likeness(left, right, likeness):
    assert alignment.text_likeness(left, right) == likeness
