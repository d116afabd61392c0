import re
import shlex
import textwrap

import pytest
from conftest import FLOWS

from generator.family.header import body_of

START = "on: push\njobs:\n  test:\n    runs-on: big\n"
STEPS = "    steps:\n      - run: make\n"
NAMES = ["t-one.yml", "t-two.yml", "t-six.yml"]
TEMPLATE = ".github/templates/t.yml.j2"


def job(text, steps=STEPS):
    return START + textwrap.indent(textwrap.dedent(text), "    ") + steps


def adopt(repo, *texts, flags=("--tidy",)):
    for name, text in zip(NAMES, texts, strict=False):
        repo.write(f"{FLOWS}/{name}", text.encode())
    return repo.out("adopt", *flags, "--family", "ci", *NAMES[: len(texts)])


def tidy(repo, *texts):
    adopt(repo, *texts)
    return [body_of(repo.read(f"{FLOWS}/{name}")) for name in NAMES[: len(texts)]]


@pytest.mark.parametrize(
    ("odd", "usual"),
    [
        ("env:\n      A: b   \n\n", "env:\n  A: b\n"),
        ("env: {A: 'b'}\n", "env:\n  A: b\n"),
        ("env:\n  A:\n    b\n", "env:\n  A: b\n"),
        ("env:\n  B: 2\n  A: 1\n", "env:\n  A: 1\n  B: 2\n"),
        ("env:\n  'A': |\n        x\n          y\n", "env:\n  A: |\n    x\n      y\n"),
        ("if: ${{always()}}\n", "if: always()\n"),
        ("container:\n  ports:\n  - 80\n  image: x\n", "container:\n  image: x\n  ports: [ 80 ]\n"),
        (
            "container:\n  image: x\n  ports: [\n    80,\n    81]\n",
            "container:\n  image: x\n  ports:\n    - 80\n    - 81\n",
        ),
    ],
)
def test_the_majority_decides(repo, odd, usual):
    assert tidy(repo, job(odd), job(usual), job(usual)) == [job(usual)] * 3


@pytest.mark.parametrize(
    ("odd", "usual"),
    [
        ("env:\n  V: 3.10\n", 'env:\n  V: "3.10"\n'),
        ("env:\n  V: 'true'\n", "env:\n  V: true\n"),
        ("env:\n  V: 'on'\n", "env:\n  V: on\n"),
        (
            "strategy:\n  matrix:\n    a: [1]\n    b: [2]\n",
            "strategy:\n  matrix:\n    b: [2]\n    a: [1]\n",
        ),
        (
            "strategy:\n  matrix:\n    include: [{a: 1, b: 2}]\n",
            "strategy:\n  matrix:\n    include: [{b: 2, a: 1}]\n",
        ),
        ("env:\n  B: &v x\n  A: *v\n", "env:\n  A: &v x\n  B: *v\n"),
        ("env:\n  A: |\n    x \n    # y\n", "env:\n  A: |\n    x\n"),
        ("env:\n  ? A\n  : b\n", "env:\n  A: b\n"),
        ("env:\n  A:\n    &v 'x'\n", "env:\n  A: x\n"),
    ],
)
def test_what_may_mean_something_stays(repo, odd, usual):
    texts = [job(odd), job(usual), job(usual)]
    assert tidy(repo, *texts) == texts


def test_a_piece_that_cannot_be_proved_holds_up_no_other(repo):
    odd, usual = "env:\n    B: &v x\n    A: *v\n", "env:\n  A: &v x\n  B: *v\n"
    assert tidy(repo, job(odd), job(usual), job(usual))[0] == job("env:\n  B: &v x\n  A: *v\n")


def test_line_endings_follow_the_majority(repo):
    said = adopt(repo, job("").replace("\n", "\r\n"), job(""), job(""))
    assert b"\r" not in repo.files()[f"{FLOWS}/t-one.yml"]
    assert "t-one.yml: line endings\n" in said
    assert "t-two.yml:" not in said


def test_a_comment_goes_to_all_that_have_its_code(repo):
    own = "# Slow.\ntimeout-minutes: 90\n"
    shared = "# For the cache.\nenv:\n  A: b # Not c.\n"
    assert tidy(repo, job("env:\n  A: b\n"), job(own + shared)) == [job(shared), job(own + shared)]


def test_each_wording_is_kept_and_says_whose_it_is(repo):
    texts = [job(f"# Read this.\n# {words}\nenv: {{A: b}}\n") for words in ("Fast.", "Is cheap.")]
    both = "# Read this.\n# From t-one.yml:\n# Fast.\n# From t-two.yml:\n# Is cheap.\nenv: {A: b}\n"
    assert tidy(repo, *texts) == [job(both)] * 2
    assert "{%" not in repo.read(TEMPLATE)


def test_wordings_that_differ_by_a_knob_are_one_comment(repo):
    texts = [job(f"# Needs CUDA {v}.\nenv:\n  CUDA: {v}\n") for v in ("11.8", "12.4", "13.0")]
    assert tidy(repo, *texts[:2], job("env:\n  CUDA: 13.0\n")) == texts
    assert repo.read(TEMPLATE).count("Needs CUDA") == 1


def test_a_comment_on_one_value_is_not_said_of_another(repo):
    _, other = tidy(repo, job("timeout-minutes: 90 # Slow disks.\n"), job("timeout-minutes: 30\n"))
    assert other == job("# From t-one.yml:\n# Slow disks.\ntimeout-minutes: 30\n")


def test_a_version_comment_stays_with_its_pin(repo):
    old, new = (f"    steps:\n      - uses: a/b@{digit * 40}" for digit in "12")
    texts = [job("", f"{old} # v1\n"), job("", f"{new} # stable\n"), job("", f"{old}\n")]
    assert tidy(repo, *texts) == texts


@pytest.mark.parametrize(
    "comment",
    [
        "# zizmor: ignore[template-injection]",
        "# wfgen: ignore[no-timeout] It is quick.",
        "# renovate: datasource=pypi depName=sdk",
        "# some-new-bot: hold until March",
        "#checkov:skip=CKV_GHA_7:Reviewed",
        "# yamllint disable-line rule:line-length",
        "# shellcheck shell=bash",
        "# prettier-ignore",
        "# pragma: allowlist secret",
        "# Only a test key. # gitleaks:allow",
        "# NOSONAR",
        "# codeql[actions/unpinned-tag]",
        "# x-release-please-version",
        '# {"$imagepolicy": "ci:sdk"}',
        "# yaml-language-server: $schema=workflow.json",
        "# -*- mode: yaml -*-",
        "# SPDX-License-Identifier: MIT",
        "# v2.4.0",
    ],
)
def test_a_directive_stays_in_the_copy_that_has_it(repo, comment):
    plain = job("env:\n  A: b\ncontainer:\n  image: c\n")
    marked = job(f"env:\n  A: b {comment}\ncontainer:\n  # Why.\n  {comment}\n  image: c\n")
    texts = [plain, marked, plain]
    assert tidy(repo, *texts) == texts


@pytest.mark.parametrize(
    "comment",
    [
        "# Skip on forks.",
        "# runs on the big pool",
        "# https://example.invalid",
        "# shell: bash",
        "# excluded: it fails on most days",
        "# org/model: dense",
    ],
)
def test_a_remark_is_no_directive(repo, comment):
    said = job(f"{comment}\nenv:\n  A: b\n")
    assert tidy(repo, said, job("env:\n  A: b\n")) == [said] * 2


@pytest.mark.parametrize(
    ("marked", "usual"),
    [
        ('env:\n  # bot: track\n  A: "b"\n', "env:\n  A: b\n"),
        ("env:\n  # bot: track\n  A: b\n", "env:\n  # Not c.\n  A: c # Or d.\n"),
        ("env:\n  A: b # nosec\n", "env:\n  A: c # nosec B101\n"),
        ("# prettier-ignore\nenv: { A: b }\n", "env:\n  A: b\n"),
        (
            "env:\n  A: a\n  # lint disable\n  C: c\n  B: b\n  # lint enable\n  D: d\n  E: e\n",
            "env:\n  A: a\n  B: b\n  C: c\n  E: e\n  D: d\n",
        ),
    ],
)
def test_a_directive_keeps_the_lines_that_it_applies_to(repo, marked, usual):
    texts = [job(marked), job(usual), job(usual)]
    assert tidy(repo, *texts) == texts


def test_a_directive_moves_with_its_line(repo):
    odd = job("env:\n    B: b\n\n    # bot: track\n    A: a # nosec\n")
    usual = job("env:\n  A: a\n  B: b\n")
    moved = job("env:\n  # bot: track\n  A: a # nosec\n  B: b\n")
    assert tidy(repo, odd, usual, usual) == [moved, usual, usual]


@pytest.mark.parametrize("holder", ["family", "later copy"])
def test_a_later_copy_neither_gives_nor_takes_a_directive(repo, holder):
    marked, plain = "env:\n  # bot: track\n  N: {} # nosec\n", "env:\n  N: {}\n"
    earlier, later = (marked, plain) if holder == "family" else (plain, marked)
    texts = [job(earlier.format("x1")), job(earlier.format("y2")), job(later.format("z3"))]
    adopt(repo, *texts[:2])
    repo.write(f"{FLOWS}/t-six.yml", texts[2].encode())
    repo.run("adopt", "--tidy", "--family", "ci", "t-six.yml")
    assert [body_of(repo.read(f"{FLOWS}/{name}")) for name in NAMES] == texts


def test_comments_in_a_script_are_part_of_it(repo):
    script = "    steps:\n      - run: |\n{}          make\n"
    adopt(repo, job("", script.format("          # Build.\n")), job("", script.format("")))
    assert "{% if script_comments %}" in repo.read(TEMPLATE)


def test_a_dry_run_writes_nothing(repo):
    said = adopt(repo, job("env: {A: b}\n"), job("env: { A: b }\n"), flags=("--tidy", "--dry-run"))
    assert "t-two.yml: spacing" in said
    assert not repo.exists(TEMPLATE)


def test_plain_adopt_gives_a_line_that_tidies_what_it_wrote(repo):
    said = adopt(repo, job("env: {A: b}\n"), job("\nenv: {A: b}\n"), flags=())
    assert "would save 1 knob (layout) and 3 template lines" in " ".join(said.split())
    repo.run(*shlex.split(re.search(r"wfgen (adopt .*)", said)[1]))
    assert repo.read(TEMPLATE) == job("env: {A: b}\n")
    repo.run("check", "--strict")


def test_edited_sources_are_not_written_anew(repo):
    adopt(repo, job("env: {A: b}\n"), job("\nenv: {A: b}\n"), flags=())
    repo.edit(".github/matrices/ci/family.yml", "TODO", "Meant.")
    assert "renders this file already" in repo.error(
        "adopt", "--tidy", "--family", "ci", *NAMES[:2]
    )


def test_plain_adopt_is_silent_where_tidy_would_save_nothing(repo):
    assert "--tidy" not in adopt(repo, job("env: {A: b}  \n"), job("env: {A: b}  \n"), flags=())


def test_tidy_is_not_offered_where_it_would_add_a_knob(repo):
    on = "on:\n  schedule:\n{}"
    daily = on.format("    # Only a shadow,\n    # so once a day.\n    - cron: '30 17 * * *'")
    gate = on.format("    - cron: '0 */12 * * *' # Twice a day.\n  pull_request:")
    texts = [job("").replace("on: push", each) for each in (daily, gate)]
    exact = adopt(repo, *texts, flags=())
    assert "1 knob has" in exact and "--tidy" not in exact
    assert "2 knobs have" in repo.out("adopt", "--tidy", "--family", "ci", *NAMES[:2])


def test_tidied_copies_can_be_promoted(repo):
    on = "on:\n  {}\n  workflow_dispatch:"
    gate, shadow = (
        job("").replace("on: push", on.format(e), 1) for e in ("pull_request:", "push:")
    )
    adopt(repo, gate, shadow)
    repo.run("check")
    repo.run("promote", "two")
    assert body_of(repo.read(f"{FLOWS}/t-two.yml")) == gate


def test_a_later_copy_follows_the_family_and_shares_its_comments(repo):
    adopt(repo, *(job(f"# Set it.\nenv:\n  A: b # Why.\n  N: {n}\n") for n in ("x1", "y2")))
    repo.write(f"{FLOWS}/t-six.yml", job("\n# Mine.\nenv: {N: z3,  A: 'b'} # Too.\n").encode())
    said = repo.out("adopt", "--tidy", "--family", "ci", "t-six.yml")
    assert "t-one.yml, t-two.yml: comments" in said
    assert "{%" not in repo.read(TEMPLATE)
    expected = "# Set it.\n# From t-six.yml:\n# Mine.\nenv: # Too.\n  A: b # Why.\n  N: z3\n"
    assert body_of(repo.read(f"{FLOWS}/t-six.yml")) == job(expected)


def test_a_line_of_spaces_after_a_script_is_layout(repo):
    steps = "    steps:\n      - run: |\n          make\n{}\n      - run: ls\n"
    adopt(repo, job("", steps.format(" " * 14)), job("", steps.format("")))
    assert "{%" not in repo.read(TEMPLATE)


def test_a_comment_does_not_move_to_a_step_that_only_resembles_its_own(repo):
    body = "        shell: bash\n        run: |\n          cd tests\n          ./start\n          ./stop\n"
    steps = "    steps:\n{}      - name: {}\n" + body
    commented = job("", steps.format("      # Saves and loads.\n", "Train with checkpoints"))
    plain = job("", steps.format("", "Measure the reward model"))
    assert tidy(repo, commented, plain) == [commented, plain]
    assert '{% if only("one", why="TODO") %}\n      # Saves' in repo.read(TEMPLATE)


def write_two_workflows(repo):
    """Write `t` and `u` in two variants, each pair differing only in a blank line."""
    for stem, script in (("t", "make"), ("u", "tox")):
        steps = f"  {stem}:\n    runs-on: {script}\n    steps:\n      - run: {script}\n"
        repo.workflow(f"{stem}-one.yml", f"name: {stem}\non: push\njobs:\n{steps}")
        repo.workflow(f"{stem}-two.yml", f"name: {stem}\n\non: push\njobs:\n{steps}")


def follow_advice(repo, *files):
    said = repo.out("adopt", "--family", "ci", *files)
    repo.run(*shlex.split(re.search(r"wfgen (adopt .*)", said)[1]))
    repo.run("check")


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_second_workflow_gets_advice_that_tidies_it_alone(repo, is_edited):
    write_two_workflows(repo)
    repo.run("adopt", "--family", "ci", "t-one.yml", "t-two.yml")
    if is_edited:
        repo.edit(".github/matrices/ci/family.yml", "TODO", "Meant.")
        repo.commit()
    first = repo.read(TEMPLATE)
    follow_advice(repo, "u-one.yml", "u-two.yml")
    assert "{%" not in repo.read(".github/templates/u.yml.j2")
    assert repo.read(TEMPLATE) == first and "{%" in first
    assert ("Meant." in repo.read(".github/matrices/ci/family.yml")) == is_edited


def test_two_workflows_at_once_get_that_advice_too(repo):
    write_two_workflows(repo)
    follow_advice(repo, "t-one.yml", "t-two.yml", "u-one.yml", "u-two.yml")
    assert "{%" not in repo.read(TEMPLATE) + repo.read(".github/templates/u.yml.j2")


def test_an_edit_after_the_second_workflow_is_not_lost(repo):
    write_two_workflows(repo)
    repo.run("adopt", "--family", "ci", "t-one.yml", "t-two.yml")
    repo.commit()
    repo.run("adopt", "--family", "ci", "u-one.yml", "u-two.yml")
    repo.append(TEMPLATE, "!{# Mine. #}\n")
    said = repo.error("adopt", "--tidy", "--family", "ci", "u-one.yml", "u-two.yml")
    assert "renders this file already" in said


def test_tidy_redoes_one_adoption_beside_another_family(repo):
    repo.workflow("docs.yml", job(""))
    repo.run("adopt", "--family", "docs", "docs.yml")
    odd, usual = job("env: {A: 'b'}\n"), job("env:\n  A: b\n")
    adopt(repo, odd, usual, usual, flags=())
    repo.run("adopt", "--tidy", "--family", "ci", *NAMES)
    assert body_of(repo.read(f"{FLOWS}/{NAMES[0]}")) == usual
