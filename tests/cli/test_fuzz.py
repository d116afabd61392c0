"""Seeded fuzzing. Whatever the input, the answer is a result or a message, never a traceback."""

import contextlib
import random

import pytest
from conftest import FLOWS, PROJECT

from generator.scripts.failures import swallowed
from generator.scripts.programs import files_run
from generator.scripts.shell import commands_in
from generator.workflow.evaluator import Scope
from generator.workflow.expressions import ExpressionError, parse
from generator.workflow.filters import is_selected
from generator.workflow.functions import EvaluationError
from generator.workflow.picomatch import UnreadablePattern, is_match
from generator.workflow.unknown import truth_of

VALUES = [None, True, False, 0, 1.5, "", "a", "1", "[1]", "{0}", [], [1, "a"], {"a": "b"}]


def soup(rng, pieces, most):
    return "".join(rng.choices(pieces, k=rng.randint(0, most)))


def expression(rng, depth=3):
    if not depth or rng.random() < 0.2:
        return rng.choice(
            [
                "x",
                "y",
                "x.a",
                "y.*",
                "x[0]",
                "'a'",
                "''",
                "'{0}'",
                "1",
                "-0x1",
                "1e999",
                "null",
                "true",
            ]
        )
    forms = [
        "{} && {}",
        "{} || {}",
        "!({})",
        "({}) == ({})",
        "({}) < ({})",
        "contains({}, {})",
        "format({}, {})",
        "join({}, {})",
        "fromJSON({})",
        "toJSON({})",
        "case({}, {}, 1)",
        "x[{}]",
    ]
    return rng.choice(forms).format(expression(rng, depth - 1), expression(rng, depth - 1))


@pytest.mark.seeds(12, quick=[0, 1, 2, 9])
def test_an_expression_prints_back_and_what_is_known_early_stays_true(seed):
    rng = random.Random(seed)
    for _ in range(300):
        source = expression(rng)
        at = rng.randrange(len(source))
        noise = soup(rng, [*"()[]'.*,!&|=<-e0 é", "}}"], 2) if rng.random() < 0.3 else ""
        with contextlib.suppress(ExpressionError, EvaluationError):
            tree = parse(source[:at] + noise + source[at:])
            assert str(parse(str(tree))) == str(tree)
            known = Scope({"x": rng.choice(VALUES)})
            early = truth_of(known.evaluate(tree))
            assert early in (None, truth_of(known.having(y=rng.choice(VALUES)).evaluate(tree))), (
                tree
            )


@pytest.mark.seeds(12, quick=range(4))
def test_negating_a_glob_negates_its_answer_in_both_dialects(seed):
    rng = random.Random(seed)
    for _ in range(500):
        pattern, path = (
            "a" + soup(rng, [*"ab/*?+[]{}(),|@!^-.\\é\n", "**"], 10),
            "a" + soup(rng, "ab/.", 6),
        )
        assert is_selected(["**", "!" + pattern], path) != is_selected([pattern], path)
        with contextlib.suppress(UnreadablePattern):
            assert path == pattern or is_match("!" + pattern, path) != is_match(pattern, path)


@pytest.mark.seeds(12)
def test_any_script_gives_commands_on_its_own_lines(seed):
    rng = random.Random(seed)
    pieces = [
        "pytest ",
        "bash -c ",
        "a.sh ",
        "cd ",
        "X=",
        "$X",
        "$?",
        "if ",
        "; then ",
        "; fi",
        "set +e",
        "exit 0",
        "<<E",
        " || ",
        " && ",
        *"\n\n|&;(){}'\"`$\\#!é",
    ]
    for _ in range(200):
        script = soup(rng, pieces, 14)
        for command in commands_in(script):
            assert 0 <= command.line <= 2 * script.count("\n")
            assert all(path for path, _ in files_run(command.words))
            assert (found := swallowed(command)) is None or found.how


def mangled(rng, text):
    lines = text.split("\n")
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(lines))
        key = lines[at].partition(":")[0]
        indent = len(key) - len(key.lstrip(" -"))
        end = next(
            (i for i in range(at + 1, len(lines)) if lines[i][: indent + 1].strip()), len(lines)
        )
        value = rng.choice(
            [
                "",
                "[]",
                "{}",
                "[[1]]",
                "{a: [b]}",
                "[{a: 1}]",
                "0",
                "-1",
                ".inf",
                "true",
                "x",
                "'${{ fromJSON(1) }}'",
                "'${{ x'",
                "'${{ vars.X }}'",
            ]
        )
        lines[at:end] = rng.choice([[f"{key}: {value}"], [f"{key}: {value}"], []])
    return "\n".join(lines)


@pytest.mark.slow
@pytest.mark.seeds(2)
@pytest.mark.amd_jobs("nightly-4-gpu")
def test_a_mangled_repository_gets_answers_or_messages(amd, seed):
    rng = random.Random(seed)
    amd.write("test/registered/test_a.py", "register_amd_ci(1, 'extra-a-test-1-gpu-small-amd')\n")
    amd.commit()
    sources = [
        path.relative_to(PROJECT).as_posix() for path in sorted(PROJECT.glob("matrices/**/*.yml"))
    ]
    workflows = [
        f"{FLOWS}/{name}.yml"
        for name in ("pr-test-amd-extra", "pr-test-amd-extra", "pr-gate", "pr-test-amd-rocm720")
    ]
    path = rng.choice(rng.choice([sources, workflows, workflows]))
    amd.write(path, mangled(rng, amd.read(path)).encode())
    commands = [
        "lint",
        "lanes",
        "suites",
        "check --strict",
        "simulate --event pull_request --changed test/a.py",
        "absorb --why x",
    ]
    amd.run("report", "--base", "HEAD")
    assert all(amd.run(*command.split(), code=None).exit_code in (0, 1, 2) for command in commands)
