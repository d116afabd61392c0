import re

import pytest
from conftest import FLOWS
from one_off_family import FAMILY, HEAD, ROWS, TEMPLATE, block, body, flow, make, overlay

STEP = "      - run: ./x\n"
GPU = "  gpu: {choices: [big, small], default: small, why: Pools.}\n"
ROLES = """\
  blocks: {why: Cost.}
roles:
  gate: {why: Blocks., set: {blocks: true}}
  shadow: {why: Watches., set: {blocks: false}}
"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('only("c", why="W.")', ""),
        ('not only("c", why="W.")', STEP),
        ('only("a", "b", why="W.")', STEP),
        ('not only("a", "b", why="W.")', ""),
        ("only('c', 'a', why='W.')", block("only(\"a\", why='W.')", "./x")),
        ('only("a", why="W.")', block('only("a", why="W.")', "./x")),
        ('only("c", why="C.") or only("a", why="A.")', block('only("a", why="A.")', "./x")),
        ('only("a", why="A.") and not only("c", why="C.")', block('only("a", why="A.")', "./x")),
    ],
)
@pytest.mark.parametrize("overlay_is_gone", [False, True])
def test_a_one_off_loses_the_name_or_is_dissolved(repo, before, after, overlay_is_gone):
    make(repo, block(before, "./x"))
    others = flow(repo, "a"), flow(repo, "b")
    # If no one-off names a deleted overlay, `render` does the job.
    if overlay_is_gone and "c" in before:
        repo.remove(overlay("c"))
        assert "`wfgen retire c`" in repo.error("render")
    repo.run("retire", "c")
    assert body(repo) == after
    assert (flow(repo, "a"), flow(repo, "b")) == others
    assert not repo.exists(overlay("c")) and not repo.exists(f"{FLOWS}/ci-c.yml")
    repo.run("check")


@pytest.mark.parametrize("overlay_is_gone", [False, True])
def test_rows_go_or_lose_the_name(repo, overlay_is_gone):
    rows = """\
- {id: own, variants: [c], why: C., tests: [{suite: s, variants: [c], why: C.}]}
- id: both
  variants: [a, c]
  why: Both.
  tests: [{suite: s, variants: [c], why: C.}, {suite: t}]
"""
    make(repo, "", rows=rows)
    if overlay_is_gone:
        repo.remove(overlay("c"))
        assert "`wfgen retire c`" in repo.error("check")
    repo.run("retire", "c")
    assert repo.read(ROWS) == "- id: both\n  variants: [a]\n  why: Both.\n  tests: [{suite: t}]\n"


def test_its_macros_includes_and_knobs_go(repo):
    repo.write("templates/part.j2", "# A part.\n      - run: ./part\n")
    kept = "{% macro spare() %}x{% endmacro %}\n\n{% macro both() %}./y{% endmacro %}\n"
    own = (
        "{% macro inner() %}./z{% endmacro %}\n\n{% macro own() %}!{{ inner() }}{% endmacro %}\n\n"
    )
    repo.write("templates/macros.j2", own + kept)
    template = (
        '{% from "macros.j2" import own, both %}\n      - run: !{{ both() }}\n'
        + block('only("c", why="C.")', '!{{ own() }} !{{ level }}\n{% include "part.j2" %}')
        + block("extra", "./extra")
        + block('gpu == "big"', "./big")
    )
    knobs = "  level: {required: if_read, why: L.}\n  extra: {default: false, why: E.}\n" + GPU
    make(repo, template, knobs, c="level: 3\nextra: true\ngpu: big\n")
    assert "level, extra, gpu" in repo.out("retire", "c").replace("`", "")
    assert body(repo) == '{% from "macros.j2" import both %}\n      - run: !{{ both() }}\n'
    assert repo.read("templates/macros.j2") == kept and not repo.exists("templates/part.j2")


def test_a_choice_goes_with_its_branch(repo):
    make(repo, "      - run: ./on !{{ gpu }}\n" + block('gpu == "big"', "./big"), GPU, c="gpu: big")
    repo.run("retire", "c")
    assert "choices: [small]" in repo.read(FAMILY)


def test_heirs_keep_what_they_inherited(repo):
    template = block('only("c", why="C.")', "./c !{{ gpu }}") + block('only("b", why="B.")', "./b")
    make(repo, template, GPU, c="extends: b\ngpu: big\n", d="extends: c\n", e="extends: d\n")
    before = flow(repo, "e")
    repo.run("retire", "c")
    assert flow(repo, "e") == before and "./c big" in before and "./b" in before
    assert repo.read(overlay("d")) == "tag: d\nextends: b\ngpu: big\n"
    assert repo.read(overlay("e")) == "tag: e\nextends: d\n"
    assert 'only("d", why="C.")' in body(repo)


def test_the_gate_is_refused_and_the_branches_of_a_role_stay(repo):
    template = block("not blocks", "./watch") + block('only("b", why="B.")', "./b")
    shadow = "role: shadow\n"
    make(repo, template, ROLES, a="role: gate\n", b=shadow, c=shadow + "extends: b\n")
    assert "wfgen promote" in repo.error("retire", "a")
    repo.run("promote", "c")
    assert "./b" in flow(repo, "c") and "./watch" not in flow(repo, "c")
    repo.run("retire", "a")
    repo.run("retire", "b")
    assert body(repo) == block("not blocks", "./watch") + "      - run: ./b\n"
    assert "last variant" in repo.error("retire", "c")


def test_edits_and_callers_stop_it_and_mentions_are_listed(repo):
    make(repo, "")
    assert "no variant 'z'" in repo.error("retire", "z")
    repo.edit(f"{FLOWS}/ci-c.yml", "./setup", "./mine")
    assert "absorb" in repo.error("retire", "c")
    repo.run("render", "--force")
    repo.write(f"{FLOWS}/release.yml", f"on: push\njobs:\n  t:\n    uses: ./{FLOWS}/ci-c.yml\n")
    assert "release.yml:4" in repo.error("retire", "c")
    repo.remove(f"{FLOWS}/release.yml")
    repo.write("README.md", "See\nci-c.yml\n")
    before = repo.files()
    assert "README.md:2" in repo.out("retire", "c", "--dry-run") and repo.files() == before
    repo.remove(f"{FLOWS}/ci-c.yml")
    assert "README.md:2" in repo.out("retire", "c")


@pytest.mark.parametrize(("name", "is_told"), [("c", True), ("b", False)])
def test_the_end_of_all_runs_on_pull_requests_is_told(repo, name, is_told):
    make(repo, "")
    repo.edit(TEMPLATE, "push", '[push{% if only("c", why="W.") %}, pull_request{% endif %}]')
    repo.run("render")
    assert ("No variant that is left runs on" in repo.out("retire", name)) == is_told


def call(name, variant):
    return f"  {name}:\n    uses: ./{FLOWS}/ci-{variant}.yml\n"


def make_callable(repo, **overlays):
    make(repo, "", **overlays)
    repo.edit(TEMPLATE, "on: push", "on: workflow_call")
    repo.run("render")


@pytest.mark.parametrize(
    ("overlays", "others", "successor"),
    [({}, "", "b"), ({"a": "extends: c\n"}, "", "a"), ({"d": ""}, call("other", "b"), "d")],
)
def test_a_caller_is_told_which_file_to_call(repo, overlays, others, successor):
    make_callable(repo, **overlays)
    caller = repo.workflow("scout.yml", f"on: push\njobs:\n{call('old', 'c')}{others}")
    assert f"Write `uses: ./{FLOWS}/ci-{successor}.yml` here" in repo.error("retire", "c")
    repo.edit(caller, "ci-c.yml", f"ci-{successor}.yml")
    repo.run("retire", "c")


def test_a_caller_of_the_successor_is_not_sent_to_an_older_variant(repo):
    make_callable(repo)
    repo.workflow("scout.yml", f"on: push\njobs:\n{call('old', 'b')}{call('new', 'c')}")
    assert "fix: Delete the job. Then run" in repo.error("retire", "b")


def test_a_caller_of_every_variant_is_told_which_lines_to_delete(repo):
    make_callable(repo)
    finish = (
        "  finish:\n    needs:\n      - a\n      - c\n    runs-on: x\n    steps:\n"
        "      - run: echo c ${{ needs.a.result }}\n      - run: echo ${{ needs.c.result }}\n"
        "  notify:\n    needs: c\n    uses: other/repo/.github/workflows/notify.yml@v1\n"
    )
    calls = "".join(call(name, name) for name in "abc")
    repo.workflow("scout.yml", f"on: push\njobs:\n{calls}{finish}")
    said = repo.error("retire", "c")
    assert re.findall(r"scout.yml:(\d+)", said) == ["8", "12", "16", "18"]
    assert "fix: Delete the job, and its uses listed above." in said


def test_a_rendered_caller_is_shown_at_its_source(repo):
    make(repo, call("old", "c"))
    assert f"{TEMPLATE}:8: 'old' calls" in repo.error("retire", "c")


@pytest.mark.slow
@pytest.mark.amd_jobs("nightly-accuracy-8-gpu", "nightly-perf-2-gpu-text")
def test_the_shipped_shadow_retires(amd):
    gate = amd.read(f"{FLOWS}/pr-test-amd-rocm720.yml")
    said = amd.out("retire", "rocm700")
    assert f"removed {FLOWS}/pr-test-amd.yml" in said and ".j2:1:" not in said
    assert "rocm700" not in amd.read(f"{FLOWS}/pr-test-amd-extra.yml")
    assert amd.read(f"{FLOWS}/pr-test-amd-rocm720.yml") == gate
    amd.run("check", "--strict")


def test_rows_that_share_their_variants_by_an_anchor(repo):
    rows = """\
- &own {id: one, variants: [c], why: C.}
- {<<: *own, id: two}
- {<<: *own, id: three, variants: null}
- &most {id: four, variants: [a, b], why: Most.}
- {<<: *most, id: five}
- {id: six, variants: &pair [a, c], why: Pair.}
- {id: seven, variants: *pair, why: Pair.}
"""
    make(repo, "", rows=rows)
    before = flow(repo, "a")
    repo.run("retire", "c")
    assert flow(repo, "a") == before and "Most" not in repo.read(ROWS)


def test_a_template_with_crlf_keeps_it(repo):
    make(repo, block('only("c", why="C.")', "./c") + block('only("a", "c", why="A.")', "./a"))
    file = repo.root / TEMPLATE
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    repo.run("retire", "c")
    expected = HEAD + block('only("a", why="A.")', "./a")
    assert file.read_bytes() == expected.replace("\n", "\r\n").encode()


def test_a_workflow_for_all_variants_loses_the_retired_one(repo):
    make(repo, "")
    steps = "{% for each in variants %}\n      - run: ./call !{{ each.tag }}\n{% endfor %}\n"
    repo.write("templates/all.j2", "on: push\njobs:\n  all:\n    runs-on: x\n    steps:\n" + steps)
    repo.edit(FAMILY, "knobs:", "  - {template: all.j2, output: all.yml, once: true}\nknobs:")
    repo.run("render")
    repo.run("retire", "b")
    assert repo.read(f"{FLOWS}/all.yml").endswith("./call a\n      - run: ./call c\n")


def test_the_variants_that_stay_in_a_row_keep_their_comments(repo):
    rows = "- id: one\n  why: W.\n  variants:\n    - a  # It has a GPU.\n    - b\n  tests: []\n"
    make(repo, "", rows=rows)
    repo.run("retire", "b")
    assert repo.read(ROWS) == rows.replace("    - b\n", "")
