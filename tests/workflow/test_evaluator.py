"""References and chains, with values that are known, assumed and unknown."""

import pytest

from generator.workflow.evaluator import Scope
from generator.workflow.expressions import ExpressionError, parse
from generator.workflow.unknown import Unknown

SCOPE = Scope({"inputs": {"yes": "y", "no": "", "deep": {"list": ["first"]}}})


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("inputs.yes && inputs.no && inputs.yes", ""),
        ("inputs.no || inputs.yes || inputs.no", "y"),
        ("INPUTS.Deep.list[0]", "first"),
        ("inputs['deep'] . list[0]", "first"),
        ("""fromJSON('{"a": {"b": 1}}').a.b""", 1),
        ("inputs.deep.list[false]", "first"),
        ("inputs.deep.list[true]", None),
        ("fromJSON('[5, 6]')[true]", 6),
        ("inputs.absent.deeper", None),
        ("inputs.yes && vars.A", Unknown.at("vars.A")),
        ("vars.A || inputs.yes", Unknown(("vars.A",), truth=True)),
        ("vars.A == 1 && vars.B == 2", Unknown(("vars.A", "vars.B"), is_boolean=True)),
        ("vars.A == 1 && false", False),
        ("endsWith(inputs.deep.list[0], 'ST')", True),
        ("tomorrow.key", Unknown()),
        ("needs.build-.result", Unknown.at("needs.build-.result")),
    ],
)
def test_the_value_of_an_expression(source, value):
    assert SCOPE.evaluate(parse(source)) == value


def test_an_assumed_value_may_be_any_part_of_a_path():
    scope = Scope(assumed={"github.event": {"number": 7}})
    assert scope.evaluate(parse("github.event.number")) == 7
    assert scope.evaluate(parse("github.sha")) == Unknown.at("github.sha")


@pytest.mark.parametrize("source", ["true.x", "a.b(1)", "a.b.", "a..b", "a.1", "a.b$", "a.b c.d"])
def test_a_malformed_path_is_refused(source):
    with pytest.raises(ExpressionError):
        parse(source)
