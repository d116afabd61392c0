"""`adopt` makes macros of what repeats, and the sources still give every file back."""

import random
import re

import pytest
from conftest import FLOWS

from generator.family.header import body_of

MACROS = ".github/templates/ci-macros.j2"
TEMPLATE = ".github/templates/test.yml.j2"
SETUP = """\
      - name: Start the database
        run: |
          docker run --detach --name database --publish 5432:5432 postgres:17
          ./scripts/wait-for-port.sh 5432 --attempts 30
          ./scripts/load-fixtures.sh --quiet
"""
NAMES = ["api", "billing", "search", "mail", "export", "admin"]


def workflow(names=NAMES, steps=lambda name: SETUP, title="Test"):
    """Return a workflow whose jobs have `steps`, and too much of their own to be one macro."""
    text = f"name: {title}\non: push\njobs:\n"
    for name in names:
        text += f"  {name}:\n    runs-on: ubuntu-latest\n    steps:\n{steps(name)}"
        text += f"      - run: ./{title.lower()}-{name}\n"
    return text


def adopt(repo, *options, **files):
    """Adopt the files, check that they render back from scratch, and return what was said."""
    for name, text in files.items():
        repo.write(f"{FLOWS}/{name}.yml", text.encode())
    said = repo.run("adopt", "--family", "ci", *options, *(f"{name}.yml" for name in files))
    for name in files:
        repo.remove(f"{FLOWS}/{name}.yml")
    repo.run("render")
    for name, text in files.items():
        rendered = (repo.root / FLOWS / f"{name}.yml").read_bytes().decode()
        assert rendered.endswith(text)
        assert body_of(rendered.replace("\r\n", "\n")) == text.replace("\r\n", "\n")
    return " ".join((said.stdout + said.stderr).split())


def signatures(repo):
    return re.findall(r"\{% macro (.*) %\}", repo.read(MACROS))


def test_one_file_is_folded_and_the_saving_is_told(repo):
    said = adopt(repo, test=workflow())
    assert signatures(repo) == ["start_database()"]
    after = repo.read(TEMPLATE).count("\n") + repo.read(MACROS).count("\n")
    assert f"from {workflow().count(chr(10))} lines to {after}" in said
    assert "New macros: start_database" in said
    assert not re.search("warning|variant|[Kk]nob", said)


def test_a_file_that_would_not_get_shorter_has_no_macros(repo):
    adopt(repo, test=workflow(steps=lambda name: "      - uses: actions/checkout@v6\n"))
    assert not repo.exists(MACROS)
    assert repo.read(TEMPLATE).startswith("name: Test\n")


def test_the_simplest_form_has_the_plain_name_and_another_says_what_it_adds(repo):
    seeded = SETUP + "        env:\n          SEED: '1'\n"
    names = [*NAMES, "auth", "chat", "docs"]
    adopt(repo, test=workflow(names, lambda name: SETUP if name in names[5:] else seeded))
    assert signatures(repo) == ["start_database()", "start_database_with_seed()"]


@pytest.mark.parametrize(
    "odd",
    [
        SETUP.replace("Start the database", "Start Postgres"),
        SETUP.replace("--quiet", "--quiet  # Slow here."),
        SETUP.replace("--quiet", "--all"),
    ],
    ids=["title", "comment", "option"],
)
def test_one_odd_use_stays_as_text(repo, odd):
    adopt(repo, test=workflow(steps=lambda name: odd if name == "mail" else SETUP))
    assert signatures(repo) == ["start_database()"]
    assert odd in repo.read(TEMPLATE)


def test_a_rare_form_stays_as_text(repo):
    rare = SETUP + "        timeout-minutes: 5\n"
    names = [*NAMES, "auth", "chat", "docs"]
    adopt(repo, test=workflow(names, lambda name: rare if name in names[6:] else SETUP))
    assert signatures(repo) == ["start_database()"]
    assert repo.read(TEMPLATE).count(rare) == 3


def test_a_parameter_does_not_hide_a_knob(repo):
    def copy(attempts):
        def steps(name):
            wait = f"          ./scripts/ping.sh --attempts {attempts}\n"
            return SETUP.replace("30", str(NAMES.index(name))) + wait

        return workflow(steps=steps)

    adopt(repo, test=copy(77), test_slow=copy(99))
    (knob,) = re.findall(r"ping.sh --attempts !\{\{ (\w+)", repo.read(MACROS))
    (parameter,) = re.findall(r"5432 --attempts !\{\{ (\w+)", repo.read(MACROS))
    assert knob != parameter


def test_the_line_of_a_one_off_is_its_line_in_the_folded_template(repo):
    said = adopt(repo, test=workflow(), test_next=workflow([*NAMES, "preview"]))
    (line,) = re.findall(r"test.yml.j2:(\d+)", said)
    assert 'only("next"' in repo.read(TEMPLATE).split("\n")[int(line) - 1]
    assert repo.exists(MACROS)


def test_tidy_can_redo_a_folded_adoption(repo):
    spaced = workflow().replace("\njobs:", "\n\njobs:").replace("push", "pull_request")
    adopt(repo, test=workflow(), test_next=spaced)
    assert "layout" in repo.read(TEMPLATE)
    repo.run("adopt", "--tidy", "--family", "ci", "test.yml", "test_next.yml")
    assert "layout" not in repo.read(TEMPLATE)
    assert signatures(repo) == ["start_database()"]
    repo.run("check")


def other_workflow(steps):
    """Return a workflow that has `steps` once, and is otherwise unlike `workflow()`."""
    own = "".join(f"      - run: ./publish-{number} --to shelf{number}\n" for number in range(40))
    return f"on: release\njobs:\n  publish:\n    runs-on: macos-15\n    steps:\n{steps}{own}"


def test_a_second_workflow_calls_the_macros_that_exist(repo):
    adopt(repo, test=workflow())
    before = repo.read(MACROS), repo.read(TEMPLATE)
    said = adopt(repo, release=other_workflow(SETUP))
    assert "shared.start_database()" in repo.read(".github/templates/release.yml.j2")
    assert "Macros used again: start_database" in said
    assert (repo.read(MACROS), repo.read(TEMPLATE)) == before


FILLER = "".join(f"      - run: ./announce-{number} --in room{number}\n" for number in range(80))
LONG_STEP = "      - name: Sign\n        run: |\n" + "".join(
    f"          ./scripts/sign.sh --key release-key build/output/part-{number}.bin\n"
    for number in range(20)
)


@pytest.mark.parametrize("names", [NAMES, NAMES[:1]], ids=["folded before", "flat before"])
def test_what_two_adopted_templates_share_becomes_a_macro(repo, names):
    adopt(repo, test=workflow(names, lambda name: SETUP + LONG_STEP * (name == "api")))
    adopt(repo, release=other_workflow(LONG_STEP * 2 if len(names) == 1 else LONG_STEP) + FILLER)
    assert "sign()" in signatures(repo)
    assert repo.read(TEMPLATE).count("{% import") == 1
    assert "shared.sign()" in repo.read(TEMPLATE)
    repo.run("check")


def test_a_template_written_by_hand_is_left_alone(repo):
    by_hand = workflow(NAMES[:1], lambda name: LONG_STEP)
    repo.write(TEMPLATE, by_hand)
    entry = "version: 1\nworkflows:\n  - template: test.yml.j2\n    output: test.yml\n"
    repo.write(".github/matrices/ci/family.yml", entry)
    repo.write(".github/matrices/ci/overlays/base.yml", "")
    repo.run("render")
    adopt(repo, release=other_workflow(LONG_STEP) + FILLER)
    assert repo.read(TEMPLATE) == by_hand


AWKWARD = ["plain", "'a b'", '"q"', "a\\b", "\\n", "{%", "%}", "!{{", "}}", "!{#", "é", "007", "$X"]


def random_workflow(rng):
    """Return a workflow that repeats steps with awkward values, with a marker for the variant."""
    pad = " " * rng.choice([1, 2, 3, 4])
    dash = pad * 2 + rng.choice(["", pad]) + "-" + " " * rng.choice([1, 3])
    inner = " " * len(dash)

    def step(title):
        fixed = " ".join(rng.choices(AWKWARD, k=3))
        return [
            f"{dash}name: {title}",
            f"{inner}env: *settings",
            f"{inner}run: |",
            f"{inner}  ./scripts/{title}.sh --from the/usual/place --sdk @V@ {fixed}",
            f"{inner}  ./scripts/report.sh --after {title} --verbose --level @X@",
            f"{inner}  ./scripts/clean-up.sh --after {title} --keep logs,reports,coverage",
        ]

    steps = [step(title) for title in ("build", "verify", "package")]
    lines = ["on: push", "env: &settings", f"{pad}CI: 'true'", "jobs:"]
    for name in rng.sample([*NAMES, "auth", "chat", "docs", "jobs"], rng.randint(7, 10)):
        lines += [f"{pad}{name}:", f"{pad * 2}runs-on: ubuntu-latest", f"{pad * 2}steps:"]
        # This step saves enough for a file of macros, however few of the others are folded.
        lines += [f"{dash}name: Check", f"{inner}run: |"]
        lines += [f"{inner}  ./scripts/check.sh --part {part}" for part in range(6)]
        for each in [steps[0], *rng.sample(steps[1:], rng.randint(0, 2))]:
            lines += [line.replace("@X@", rng.choice(AWKWARD)) for line in each]
            lines += rng.choice([[], [], [""], ["  "], [f"{pad}# {rng.choice(AWKWARD)}"]])
    return "\n".join([*lines, f"{dash}run: make", ""]).replace("\n", rng.choice(["\n", "\r\n"]))


@pytest.mark.seeds(12, quick=[9, 10])
def test_a_random_workflow_folds_and_renders_back(repo, seed):
    rng = random.Random(seed)
    text = random_workflow(rng)
    files = {"test": text.replace("@V@", "1.0"), "test_next": text.replace("@V@", "2.0")}
    adopt(repo, **dict(list(files.items())[: rng.randint(1, 2)]))
    assert signatures(repo)


def test_macros_that_save_next_to_nothing_are_not_written(repo):
    said = adopt(repo, test=workflow() + FILLER * 4)
    assert not repo.exists(MACROS)
    assert "little to gain" in said


def test_absorb_does_not_list_the_macros_if_they_stay_the_same(repo):
    adopt(repo, test=workflow())
    repo.commit()
    repo.edit(f"{FLOWS}/test.yml", "./test-mail", "./test-post")
    said = repo.run("absorb").stdout
    assert TEMPLATE in said and MACROS not in said


def test_shared_quotes_stay_in_the_macro_and_a_value_ends_at_the_next_flag(repo):
    def steps(name):
        extra = " --features mail" * (name in NAMES[:2])
        inputs = f"        with:\n          args: --locked --out {name}{extra} --quiet\n"
        fixed = "".join(f"          setting-{n}: the same in every job\n" for n in range(9))
        return f'      - name: "Build {name}"\n        uses: ./build\n{inputs}{fixed}'

    adopt(repo, test=workflow(steps=steps))
    assert '- name: "!{{ name }}"' in repo.read(MACROS)
    assert "args: !{{ args }}\n" in repo.read(MACROS)


def test_a_special_form_of_a_step_that_stays_text_says_what_it_adds(repo):
    def steps(name):
        usual = f"      - name: Sign\n        run: ./sign-{name}\n"
        return LONG_STEP + "        shell: pwsh\n" if name in NAMES[:2] else usual

    adopt(repo, test=workflow(steps=steps))
    assert signatures(repo) == ["sign_with_shell()"]


def test_options_that_a_second_workflow_adds_become_a_parameter(repo):
    adopt(repo, test=workflow())
    before = repo.read(TEMPLATE)
    adopt(repo, release=other_workflow(SETUP.replace("--quiet", "--quiet --all") * 3) + FILLER)
    assert signatures(repo) == ['start_database(options="")']
    assert repo.read(TEMPLATE) == before
    repo.run("check")


def test_a_value_that_stands_twice_is_one_parameter(repo):
    def steps(name):
        attempts = 10 + NAMES.index(name)
        return SETUP.replace("30", str(attempts)).replace("--quiet", f"--attempts {attempts}")

    adopt(repo, test=workflow(steps=steps))
    (signature,) = signatures(repo)
    assert signature.endswith("(attempts)")
    assert repo.read(MACROS).count("--attempts !{{ attempts }}") == 2
