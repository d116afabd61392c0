import pytest

TEMPLATE, FAMILY = "templates/ci.yml.j2", "matrices/f/family.yml"


def groups(repo):
    (pair,) = repo.json("delta", "old", "new")["pairs"]
    by_knobs = {" ".join(group["knobs"]): group["changes"] for group in pair["groups"]}
    return by_knobs, pair["unexplained"]


def add_switches(repo, *names):
    for name in names:
        repo.append(FAMILY, f"  {name}: {{default: false, why: Because of {name}.}}\n")
        repo.append("matrices/f/overlays/new.yml", f"{name}: true\n")


def test_each_difference_is_credited_to_its_knob(small):
    add_switches(small, "lint")
    small.edit(
        TEMPLATE, "      - name", "{% if lint %}\n      - run: ruff\n{% endif %}\n      - name"
    )
    found, unexplained = groups(small)
    assert {
        knobs: [(c["kind"], c["new"]) for c in changes] for knobs, changes in found.items()
    } == {
        "suffix": [("changed", "test-new")],
        "python": [("changed", "tox -e py3.10")],
        "lint": [("added", {"run": "ruff"})],
    }
    assert unexplained == []


@pytest.mark.parametrize(
    "timeout",
    [
        "{% if suffix %}10{% else %}99{% endif %}",
        "!{{ 10 if python == '3.9' else 99 }}",
        "!{{ {'3.9': 10, '3.10': 99}[python] }}",
        "!{{ 99 if lint and suffix else 10 }}",
    ],
)
def test_a_text_knob_that_steers_explains_nothing(small, timeout):
    add_switches(small, "lint")
    small.edit(TEMPLATE, ": 10", f": {timeout}")
    small.run("render")
    assert [change["path"] for change in groups(small)[1]] == [
        ["jobs", "test-new", "timeout-minutes"]
    ]
    assert f"{TEMPLATE}:5: the text knob" in small.out("check", "--strict", code=1)


@pytest.mark.parametrize(
    "printed",
    [
        "!{{ python | replace('.', '') }}",
        "x!{{ suffix | upper }}",
        "!{{ python | yaml }}",
        "!{{ output }}",
    ],
)
def test_a_text_knob_may_be_respelled(small, printed):
    small.append(
        TEMPLATE, f"        env:\n          A: {printed}\n          B!{{{{ suffix }}}}: 1\n"
    )
    assert groups(small)[1] == []


@pytest.mark.parametrize("operator", ["and", "or"])
@pytest.mark.parametrize("negation", ["", "not"])
def test_two_switches_share_the_credit(small, operator, negation):
    add_switches(small, "a", "b")
    condition = f"{negation} (a {operator} b)"
    small.append(
        TEMPLATE,
        f"{{% if {condition} %}}\n  more!{{{{ suffix }}}}:\n    runs-on: x\n{{% endif %}}\n",
    )
    found, unexplained = groups(small)
    assert [change["kind"] for change in found["a b"]] == ["removed" if negation else "added"]
    assert unexplained == []


def test_lines_of_one_script_go_to_their_own_knobs(small):
    add_switches(small, "a", "b")
    script = "run: |\n{% if a %}\n          a\n{% endif %}\n          x\n{% if not b %}\n          b\n{% endif %}\n          y\n          tox"
    small.edit(TEMPLATE, "run: tox", script)
    found, _ = groups(small)
    assert [[(c["old"], c["new"]) for c in found[knob]] for knob in ("a", "b", "python")] == [
        [(None, "a")],
        [("b", None)],
        [("tox -e py3.9", "tox -e py3.10")],
    ]


def test_a_workflow_that_only_one_variant_has(small):
    add_switches(small, "extra")
    small.edit(FAMILY, "    output:", "    when: extra\n    output:")
    assert [change["kind"] for change in groups(small)[0]["extra"]] == ["added"]


def test_an_unknown_variant_gets_the_nearest(small):
    assert "Did you mean 'new'?" in small.error("delta", "old", "nwe")
