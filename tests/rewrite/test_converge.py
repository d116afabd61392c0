import re

import pytest
from conftest import FLOWS, slow_case
from copies import TEMPLATE, adopt, knobs

from generator.base.snapshot import WorkTree
from generator.rewrite.inlining import inlined
from generator.template.engine import Engine


def _one_offs(repo, template):
    lines = enumerate(repo.read(template).split("\n"), 1)
    return [f"{template}:{number}" for number, line in lines if "only(" in line]


def test_every_variant_takes_the_value_and_the_knob_goes(pair):
    adopt(pair)
    pair.run("converge", *_one_offs(pair, TEMPLATE), "--to", "next")
    pair.run("converge", "with_max_parallel", "--to", "base")
    pair.run("converge", "cuda", "--to", "next")
    pair.run("converge", "comments", "--to", "next")
    assert list(knobs(pair)) == ["suffix"]
    assert "{% if" not in pair.read(TEMPLATE)
    old, new = (
        pair.read(f"{FLOWS}/{name}").split("\n", 1)[1] for name in ("test.yml", "test-next.yml")
    )
    assert old == new.replace("-next", "")
    assert "  deepseek:\n" in old and "13.0" in old and old.count("max-parallel") == 1
    pair.run("check", "--strict")


@pytest.mark.parametrize("knob", ["cron", slow_case("deepseek_v4"), slow_case("cap_parallel")])
@pytest.mark.amd_jobs("nightly-4-gpu", "nightly-perf-2-gpu-text")
def test_a_knob_leaves_hand_written_sources_and_roles(amd, knob):
    gate = amd.read(f"{FLOWS}/pr-test-amd-rocm720.yml")
    amd.run("converge", knob, "--to", "rocm720")
    assert amd.read(f"{FLOWS}/pr-test-amd-rocm720.yml") == gate
    assert f"{knob}:" not in amd.read("matrices/amd/family.yml")
    amd.run("check", "--strict")


def test_what_cannot_converge_is_refused(amd):
    assert "would both be" in amd.error("converge", "suffix", "--to", "rocm720")
    assert "Did you mean 'cron'" in amd.error("converge", "corn", "--to", "rocm720")
    assert "must differ" in amd.error("converge", "rocm_version", "--to", "rocm720")


@pytest.mark.parametrize(
    ("source", "value", "result"),
    [
        (
            "{% if k %}\na\n{% elif b %}\nb\n{% else %}\nc\n{% endif %}\n",
            False,
            "{% if b %}\nb\n{% else %}\nc\n{% endif %}\n",
        ),
        (
            "{% if b %}\na\n{% elif k %}\nb\n{% else %}\nc\n{% endif %}\n",
            True,
            "{% if b %}\na\n{% else %}\nb\n{% endif %}\n",
        ),
        ("x{% if not k %} a{% else %} b{% endif %}\n", True, "x b\n"),
        ("{% if k and b %}a{% endif %}", True, "{% if true and b %}a{% endif %}"),
        ("!{{ k | upper }} !{{ job.k }} !{# k #}", "a{%", "A!{{ '{%' }} !{{ job.k }} !{# k #}"),
    ],
)
def test_inlining(tmp_path, source, value, result):
    assert inlined(source, "k", value, Engine(WorkTree(tmp_path), "templates"), {}) == result


def _workflow(jobs):
    return "on: push\njobs:\n" + "".join(
        f"  {name}:\n    runs-on: ubuntu-latest\n{rest}" for name, rest in jobs.items()
    )


def _steps(*scripts):
    steps = ("      - run: |\n" + "".join(f"          {x}\n" for x in s.split()) for s in scripts)
    return "    steps:\n" + "".join(steps)


_ENV, _MAKE = "    env:\n      A: b\n", _steps("make")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"a": _steps("strict cd umask go")}, {"a": _steps("cd umask strict go")}),
        ({"a": _steps("x strict y", "p q r")}, {"a": _steps("x y", "p q strict r")}),
        ({"a": _steps("lint", "build", "test")}, {"a": _steps("build", "test", "lint")}),
        ({"a": _ENV + _steps("p q r")}, {"a": _steps("p q r") + _ENV}),
        ({"a": _MAKE, "b": _ENV + _MAKE, "c": _MAKE}, {"b": _ENV + _MAKE, "c": _MAKE, "a": _MAKE}),
    ],
)
@pytest.mark.parametrize("to", ["red", "blue"])
def test_text_that_moved_is_neither_lost_nor_repeated(repo, one, other, to):
    repo.workflow("red.yml", _workflow(one))
    repo.workflow("blue.yml", _workflow(other))
    adopt(repo, "red.yml", "blue.yml")
    repo.commit()
    paths = [f"{FLOWS}/red.yml", f"{FLOWS}/blue.yml"]
    lines = [sorted(repo.read(path).splitlines()) for path in paths]
    ended = 0
    for knob in knobs(repo):
        result = repo.run("converge", knob, "--to", to, code=None)
        if "would both be" in result.stderr:
            continue
        if result.exit_code:
            repo.run(*re.search(r"`wfgen (converge [^`]*)`", result.stderr)[1].split())
        assert [sorted(repo.read(path).splitlines()) for path in paths] == lines
        ended += 1
        repo.git("checkout", ".")
    assert ended


def test_unrelated_jobs_with_like_lines_converge_one_by_one(repo):
    repo.workflow("red.yml", _workflow({"docs": _steps("sphinx"), "b": _ENV + _MAKE}))
    repo.workflow("blue.yml", _workflow({"b": _ENV + _MAKE, "fuzz": _steps("afl")}))
    adopt(repo, "red.yml", "blue.yml")
    (template,) = (path for path in repo.files() if path.endswith(".j2"))
    said = repo.out("converge", _one_offs(repo, template)[0], "--to", "blue")
    assert re.search(r"- +sphinx", said) and "fuzz" not in repo.read(f"{FLOWS}/red.yml")
