"""Which differences share a knob, what it is called, and where it is true."""

import pytest

from generator.rewrite.infer.infer import Excerpt, infer_template
from generator.rewrite.infer.knob_draft import KnobDraft
from generator.yamlfile.outline import OutlineLine, outline

CONTAINER = "    container: x\n"
DRIVER = "      - name: Install driver\n"


def job(name="test", keys="", steps=""):
    return f"  {name}:\n{keys}    steps:\n      - uses: ./setup\n      - uses: ./check\n{steps}"


def inferred(copies, known=()):
    """The source, and the new knobs by name, but for those that are only in the files' names."""
    files = Excerpt({v: [OutlineLine(0, f"{v}.yml", "file")] for v in copies})
    texts = Excerpt({v: outline(f"jobs:\n{text}".splitlines()) for v, text in copies.items()})
    _, template = infer_template([files, texts], list(copies), known, {})
    return "\n".join(template.lines), {knob.name: knob for knob in template.new_knobs}


def true_in(copies, known=()):
    knobs = inferred(copies, known)[1]
    return {name: [v for v, on in knob.values.items() if on] for name, knob in knobs.items()}


def test_differences_that_agree_or_disagree_in_three_variants_are_one_switch():
    plain = job(keys="    timeout-minutes: 5\n", steps="      - name: Report\n")
    copies = {"cpu": plain, "gpu": plain, "npu": job(steps="      - name: Report\n" + DRIVER)}
    assert true_in(copies) == {"for_npu": ["npu"]}


def test_a_pair_keeps_a_setting_and_a_step_apart():
    found = true_in({"cpu": job(), "npu": job(keys=CONTAINER, steps=DRIVER)})
    assert found == {"with_container": ["npu"], "install_driver_step": ["npu"]}


def test_a_difference_inside_a_block_uses_the_switch_that_agrees_there():
    copies = {
        "cpu": job(),
        "gpu": job() + job("docs"),
        "npu": job(keys=CONTAINER) + job("docs", steps=DRIVER),
    }
    assert true_in(copies) == {"for_npu": ["npu"], "docs_job": ["gpu", "npu"]}


def test_a_knob_that_sorts_the_variants_into_kinds_needs_no_switch():
    copies = {
        f"{compiler}-{standard}": job(
            keys=f"    env:\n      CC: {compiler}\n      STD: {standard}\n",
            steps=DRIVER * (compiler == "clang"),
        )
        for compiler in ("gcc", "clang")
        for standard in (11, 14, 17)
    }
    source, knobs = inferred(copies)
    assert '{% if compiler == "clang" %}' in source and knobs["compiler"].needs_choices
    assert all(knob.prints for knob in knobs.values())


def test_a_knob_that_is_asked_anyway_also_answers_for_one_of_its_values():
    actions = {"arm64": "a/b@v1", "s390x": "a/b@v2", "riscv64": "a/b@v3"}
    copies = {
        f"{arch}-{standard}": job(
            keys=f"    env:\n      ARCH: {arch}\n      STD: {standard}\n    uses: {action}\n",
            steps=DRIVER * (arch != "s390x"),
        )
        for arch, action in actions.items()
        for standard in (11, 14)
    }
    assert '{% if arch != "s390x" %}\n' + DRIVER.rstrip() in inferred(copies)[0]


def test_a_knob_that_differs_in_every_variant_steers_nothing():
    copies = {
        name: job(keys=f"    name: {name}\n", steps=DRIVER * (name == "msvc"))
        for name in ("gcc", "clang", "msvc")
    }
    assert "{% if install_driver_step %}" in inferred(copies)[0]


def test_a_chain_of_alternatives_is_one_knob_with_choices():
    actions = {"red": "a/b@v1", "green": "a/b@v2", "blue": "a/b@v3"}
    source, knobs = inferred({v: job(keys=f"    uses: {each}\n") for v, each in actions.items()})
    [knob] = knobs.values()
    assert knob.needs_choices and knob.values == {name: name for name in actions}
    assert f'{{% elif {knob.name} == "green" %}}' in source


@pytest.mark.parametrize(
    ("jobs", "names"),
    [
        (["lint", "docs"], ["nightly_steps", "nightly_steps_in_docs"]),
        (["lint", "docs", "unit", "pack"], ["nightly_steps"]),
    ],
)
def test_many_one_off_steps_of_a_pair_share_a_switch_per_job_or_one_for_all(jobs, names):
    steps = "      - name: Fetch {0}\n      - uses: ./mid\n      - name: Store {0}\n"
    copies = {
        "base": "".join(job(name, steps="      - uses: ./mid\n") for name in jobs),
        "nightly": "".join(job(name, steps=steps.format(name)) for name in jobs),
    }
    assert true_in(copies) == {name: ["nightly"] for name in names}


def test_the_triggers_of_a_pair_are_one_switch():
    copies = {
        "base": job() + "on:\n  push:\n  workflow_dispatch:\n  pull_request:\n",
        "nightly": job() + "on:\n  workflow_dispatch:\n",
    }
    assert true_in(copies) == {"runs_on_pull_requests": ["base"]}


def test_a_switch_with_another_reason_is_not_reused():
    values = {"cpu": False, "gpu": False, "npu": True}
    known = [KnobDraft(values, "slow_runner", is_new=False)]
    copies = {"cpu": job(), "gpu": job(), "npu": job(keys=CONTAINER)}
    assert true_in(copies, known) == {"with_container": ["npu"]}
