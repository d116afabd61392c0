import pytest

from generator.family.source_file import SourceFile
from generator.yamlfile.splice import with_item, with_value, without

SCALAR = "a: &v 1\nb: *v\n"
MERGED = "a: &v\n  x: [1]\n  y: 2\nb:\n  <<: *v\n  z: 3\n"
A = {"x": [1], "y": 2}


@pytest.mark.parametrize(
    ("edit", "text", "arguments", "expected"),
    [
        (with_value, SCALAR, (("b",), 2), {"a": 1, "b": 2}),
        (without, SCALAR, (("b",),), {"a": 1}),
        (without, SCALAR, (("a",),), {"b": 1}),
        (with_value, "a: &v\n  x: 1\nb: *v\n", (("b", "x"), 2), {"a": {"x": 1}, "b": {"x": 2}}),
        (with_value, MERGED, (("b", "y"), 5), {"a": A, "b": {**A, "y": 5, "z": 3}}),
        (without, MERGED, (("b", "y"),), {"a": A, "b": {"x": [1], "z": 3}}),
        (with_item, MERGED, (("b", "x"), 1, 2), {"a": A, "b": {**A, "x": [1, 2], "z": 3}}),
    ],
)
def test_an_edit_changes_only_its_own_path(edit, text, arguments, expected):
    assert SourceFile("f", edit(text, *arguments)).data == expected


def test_a_new_key_lands_below_an_alias():
    assert with_value(SCALAR, ("c",), 3) == SCALAR + "c: 3\n"
