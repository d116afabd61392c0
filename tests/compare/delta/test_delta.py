import itertools
import random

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
        f"{{% if {condition} %}}\n  more!{{{{ suffix }}}}:\n    runs-on: x\n    steps: [run: x]\n{{% endif %}}\n",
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


def test_strict_finds_a_steering_value_among_many_nearer_ones(small):
    for name in ("lint", "a", "b"):
        small.append(FAMILY, f"  {name}: {{default: false, why: Reason.}}\n")
    overlays = {"p": "python: 3.50\nlint: true", "z": "python: 4.0\nlint: true\na: true\nb: true"}
    for number in range(6):
        overlays[f"q{number}"] = f"python: 3.2{number}"
        overlays[f"r{number}"] = f"python: 3.3{number}\na: true\nb: true"
    for name, overlay in overlays.items():
        small.write(f"matrices/f/overlays/{name}.yml", f"suffix: -{name}\n{overlay}\n")
    step = "      - name: Lint\n        run: !{{ 'ty' if python.startswith('4') else 'flake8' }}\n"
    small.append(TEMPLATE, "{% if lint %}\n" + step + "{% endif %}\n")
    small.run("render")
    assert small.json("delta", "p", "z")["pairs"][0]["unexplained"]
    assert "the text knob" in small.out("check", "--strict", code=1)


def random_steps(rng, depth):
    conditions = ["a", "b", "not a", "c", "not c", "a or b", "d", "python == '3.9'", "a and d"]
    steps = ""
    for _ in range(rng.randint(1, 2)):
        steps += f"      - run: step{rng.randrange(10**6)} {rng.choice(['', '!{{ python }}'])}\n"
        if depth and rng.random() < 0.7:
            inner = rng.choice(["        shell: sh\n", "", ""]) or random_steps(rng, depth - 1)
            condition = rng.choice(conditions[: 6 if depth > 2 else None])
            steps += f"{{% if {condition} %}}\n{inner}{{% endif %}}\n"
    return steps


@pytest.mark.seeds(12, quick=[1, 3, 8])
def test_strict_fails_exactly_when_some_pair_is_unexplained(small, seed):
    rng = random.Random(seed)
    for name in "abcd":
        why = "TODO" if name == "d" else "Reason."
        small.append(FAMILY, f"  {name}: {{default: false, why: {why}}}\n")
    if rng.random() < 0.3:
        small.edit(FAMILY, "    output:", "    when: b\n    output:")
    names = ["old", "new", "x", "y", "z"][: rng.randint(3, 5)]
    for name in names:
        switches = "".join(f"{knob}: {rng.choice(['true', 'false'])}\n" for knob in "abcd")
        python = rng.choice(["3.9", "3.10", "3.11"])
        overlay = f"suffix: -{name}\npython: {python}\n{switches}"
        small.write(f"matrices/f/overlays/{name}.yml", overlay)
    small.append(TEMPLATE, random_steps(rng, 3))
    small.run("render")
    deltas = (small.json("delta", *two)["pairs"] for two in itertools.permutations(names, 2))
    expected = any(pair["unexplained"] for pairs in deltas for pair in pairs)
    assert bool(small.json("check", "--strict")["unexplained"]) == expected


@pytest.mark.parametrize(
    "guard",
    [
        "{% if lint != (python == '3.10') %}!{{ fail('no') }}{% endif %}",
        "{% set _ = {'3.9': {false: 1}, '3.10': {true: 1}}[python][lint] + 1 %}",
    ],
)
def test_a_failed_experiment_credits_no_switch(small, guard):
    add_switches(small, "lint")
    small.edit(TEMPLATE, ": 10", f": {guard}!{{{{ 10 if python == '3.9' else 99 }}}}")
    found, unexplained = groups(small)
    assert "lint" not in found
    assert [change["path"][-1] for change in unexplained] == ["timeout-minutes"]


def test_a_value_with_a_dot_may_change_its_underscores_alone(small):
    small.edit("matrices/f/overlays/new.yml", "3.10", "3.10_rc")
    small.edit(TEMPLATE, "!{{ python }}", "!{{ python | replace('_', '-') }}")
    assert groups(small)[1] == []


def test_a_knob_that_nothing_reads_gets_a_warning(small):
    add_switches(small, "unread", "read")
    small.append(TEMPLATE, "!{# !{{ unread }} #}{% if '}}' and read %}{% endif %}\n")
    small.run("render")
    warnings = small.run("check").stderr
    assert "overlays/new.yml:3: the knob 'unread' is set here" in warnings
    assert "'read'" not in warnings
    assert small.json("check")["in_sync"]


def test_converge_is_advised_only_where_it_works(small):
    small.edit(FAMILY, "Names must be unique.", "TODO")
    small.edit(FAMILY, "One version each.", "TODO")
    small.commit()
    for shown in (small.out("check", "--strict", code=1), small.out("delta")):
        assert "converge suffix" not in shown
        assert "`wfgen converge python --to old`" in shown
    small.run("converge", "python", "--to", "old")


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("test!{{ suffix }}:", "test{% if fast %}-fast{% endif %}:", "test-fast"),
        ("on: push", "on: {% if fast %}pull_request{% else %}push{% endif %}", "on.pull_request"),
    ],
)
def test_a_switch_inside_a_line_is_the_cause_of_what_it_changes(small, old, new, shown):
    small.edit("templates/ci.yml.j2", old, new)
    small.append("matrices/f/family.yml", "  fast: {default: false, why: It skips slow tests.}\n")
    small.append("matrices/f/overlays/new.yml", "fast: true\n")
    small.run("render")
    assert shown in small.out("delta").partition("It skips slow tests.")[2]
