import shlex

import pytest
from ruamel.yaml import YAML

from generator.base.errors import Location, WfgenError
from generator.base.snapshot import WorkTree
from generator.template.engine import Engine
from generator.template.source_map import Site, Value, pieces_of

LIMITS = {"a": 60, "b": 90, "c": 60}


@pytest.fixture
def show(tmp_path):
    engine = Engine(WorkTree(tmp_path), "templates")
    (tmp_path / "templates").mkdir()

    def render(expression, value):
        (tmp_path / "templates/t.j2").write_text(
            f"!{{{{ value | {expression} }}}}", encoding="utf-8"
        )
        return engine.render("t.j2", {"value": value}, Location("family.yml"))

    return render


@pytest.mark.parametrize(
    ("values", "arguments", "printed"),
    [
        (LIMITS, "", "${{ x == 'b' && 90 || 60 }}"),
        (LIMITS, "default='b'", "${{ x == 'a' && 60 || x == 'c' && 60 || 90 }}"),
        (LIMITS, "among=['a', 'c', 'unknown']", "60"),
        ({"a": "big"}, "among=['b'], default='b'", "big"),
        ({"a": "", "b": "it's"}, "", "${{ x == 'b' && 'it''s' || '' }}"),
    ],
)
def test_choose_tests_only_the_keys_that_matter(show, values, arguments, printed):
    assert show(f"choose('x', {arguments})", values) == printed


@pytest.mark.parametrize(("size", "printed"), [(1, "two"), (2, "two"), (3, "ten"), (11, "null")])
def test_at_least_takes_the_smallest_that_fits(show, size, printed):
    assert show(f"at_least({size})", {"10": "ten", 2: "two"}) == printed


def test_shell_quotes_only_where_needed(show):
    words = ["--size=2", "two words", "$HOME", "it's", "", "a[b]"]
    printed = show("shell", [*words, 3, True])
    assert printed.startswith("--size=2 'two words' '$HOME' ")
    assert shlex.split(printed) == [*words, "3", "true"]


def test_block_yaml_reads_like_a_workflow(show):
    steps = [{"if": "${{ always() }}", "with": {"python": "3.10"}}, {"run": "a\n\n  b # c\n"}]
    assert show("block_yaml", steps) == (
        '- if: ${{ always() }}\n  with:\n    python: "3.10"\n- run: |\n    a\n\n      b # c'
    )


@pytest.mark.parametrize(
    "text", ["a\nb", " a\nb\n", "a\n\n", "\na", "a\r\nb", "a\n\tb\n", "a: b", "a #b", "no", ""]
)
def test_block_yaml_reads_back_the_same(show, text):
    value = [{"run": text, "list": [text, [], [1, None]], "empty": {}}]
    assert YAML(typ="safe").load(show("block_yaml", value) + "\n") == value


@pytest.mark.parametrize(
    ("expression", "wrap"),
    [
        ("shell", lambda text: [text]),
        ("choose('x')", lambda text: {"a": "other", "b": text}),
        ("block_yaml | indent(6)", lambda text: [{"run": text}]),
    ],
)
def test_values_keep_their_origin(show, expression, wrap):
    site = Site("jobs.yml", 7, 120)
    printed = show(expression, wrap(Value.at("two: words", site)))
    traced = [piece.text for piece in pieces_of(printed, None) if piece.value_site == site]
    assert traced == ["two: words"]


@pytest.mark.parametrize(
    ("expression", "value", "message"),
    [
        ("choose('x')", {"a": 1, "b": 0}, "would skip it"),
        ("choose('x')", {}, "not empty"),
        ("choose('x')", {"a": 1, "b": [2]}, "cannot hold"),
        ("at_least(1)", {"one": "x"}, "whole numbers"),
        ("shell", None, "not a word"),
    ],
)
def test_what_cannot_be_printed_is_refused_at_its_line(show, expression, value, message):
    with pytest.raises(WfgenError, match=message) as raised:
        show(expression, value)
    assert raised.value.problem.location == Location("templates/t.j2", 1)
