import pytest
from conftest import FLOWS
from copies import TEMPLATE, adopt, knobs

from generator.base.snapshot import WorkTree
from generator.rewrite.inlining import inlined
from generator.template.engine import Engine


def test_every_variant_takes_the_value_and_the_knob_goes(pair):
    adopt(pair)
    pair.run("converge", "deepseek_job", "--to", "next")
    pair.run("converge", "max_parallel", "--to", "base")
    pair.run("converge", "cuda", "--to", "next")
    pair.run("converge", "comments", "--to", "next")
    assert list(knobs(pair)) == ["suffix"]
    assert "{%" not in pair.read(TEMPLATE)
    old, new = (
        pair.read(f"{FLOWS}/{name}").split("\n", 1)[1] for name in ("test.yml", "test-next.yml")
    )
    assert old == new.replace("-next", "")
    assert "  deepseek:\n" in old and "13.0" in old and old.count("max-parallel") == 1
    pair.run("check", "--strict")


@pytest.mark.parametrize("knob", ["deepseek_v4", "cap_parallel", "cron", "rocm_label"])
def test_a_knob_leaves_hand_written_sources_and_roles(amd, knob):
    gate = amd.read(f"{FLOWS}/pr-test-amd-rocm720.yml")
    amd.run("converge", knob, "--to", "rocm720")
    assert amd.read(f"{FLOWS}/pr-test-amd-rocm720.yml") == gate
    assert f"{knob}:" not in amd.read("matrices/amd/family.yml")
    amd.run("check", "--strict")


def test_what_cannot_converge_is_refused(amd):
    assert "would both be" in amd.error("converge", "suffix", "--to", "rocm720")
    assert "Did you mean 'cron'" in amd.error("converge", "corn", "--to", "rocm720")
    assert "pr-test-amd" in amd.error("converge", "rocm_version", "--to", "rocm720")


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
    assert inlined(source, "k", value, Engine(WorkTree(tmp_path), "templates")) == result
