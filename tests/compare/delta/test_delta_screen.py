import pytest

from generator.compare.delta.summary import telling_parts

FAMILY, TEMPLATE = "matrices/f/family.yml", "templates/ci.yml.j2"


def one_off(text, why, variant="new"):
    return f'{{% if only("{variant}", why="{why}") %}}\n{text}\n{{% endif %}}\n'


def job(name):
    return f"  {name}:\n    runs-on: x\n    steps:\n      - run: {name}"


@pytest.fixture
def three(small):
    small.edit(FAMILY, "  python:", "  cover: {default: false, why: TODO}\n  python:")
    small.append("templates/ci.yml.j2", "{% if cover %}\n      - run: cover\n{% endif %}\n")
    small.write("matrices/f/overlays/next.yml", "suffix: -next\npython: 3.14\ncover: true\n")
    return small


def test_three_variants_share_one_list(three):
    assert three.out("delta").splitlines() == [
        "new → next, old  (ci-new.yml)",
        "  • python: 3.10 (new) → 3.14 (next), 3.9 (old). One version each.",
        '  • Names only (1 job renamed): suffix: -new (new) → -next (next), "" (old)',
        "  Unexplained (1):",
        "  • matrices/f/family.yml:7 cover: false (new) → true (next)",
        '      + step: "cover"  (in test-next)',
        "",
        "In all: 2 stated reasons, 1 unexplained.",
        "  Write each reason in place of its TODO, or end a difference: "
        "`wfgen converge cover --to new`",
        "  This is a summary. Every detail: wfgen delta --all. Two variants: wfgen delta A B",
    ]
    assert three.out("delta", "old", "new").startswith("old → new")
    assert len(three.json("delta")["pairs"]) == 2


def test_jobs_come_before_steps_and_drift_comes_last(small):
    small.append(TEMPLATE, one_off("      - run: odd", "Nobody knows why."))
    small.append(TEMPLATE, one_off("      - run: warm", "Its cache is cold."))
    small.append(TEMPLATE, one_off(job("gpu"), "It has a GPU."))
    text = small.out("delta", "old", "new")
    order = [
        "+ job: gpu",
        "is cold",
        "One version each.",
        "Names only",
        "Admitted drift (1)",
        "odd",
    ]
    assert sorted(order, key=text.index) == order
    assert "In all: 4 stated reasons, 1 that admits drift, nothing unexplained." in text


def test_many_todos_fit_the_screen_and_all_has_the_rest(small):
    first = len(small.read(TEMPLATE).splitlines()) + 1
    for number in range(30):
        small.append(TEMPLATE, one_off(f"      - run: step{number} {'long ' * 40}end", "TODO"))
    lines = small.out("delta").splitlines()
    assert len(lines) <= 38 and max(map(len, lines)) <= 100
    listed = sum(f"{TEMPLATE}:" in line and "•" in line for line in lines)
    assert f"  • … and {30 - listed} more" in lines and "  Unexplained (30):" in lines
    assert f"  • {TEMPLATE}:{first}" in lines
    whole = small.out("delta", "--all")
    assert all(f"step{number} {'long ' * 40}end" in whole for number in range(30))
    unexplained = small.json("delta")["pairs"][0]["unexplained"]
    assert unexplained[0]["places"] == [{"file": TEMPLATE, "line": first}]


def test_a_knob_that_renames_jobs_and_picks_a_version_is_no_mere_renaming(small):
    setup = "      - uses: actions/setup-go@v5\n        with:\n          go-version: '!{{ go }}'\n"
    small.append(TEMPLATE, f"  build-!{{{{ go }}}}:\n    runs-on: x\n    steps:\n{setup}")
    small.append(FAMILY, "  go: {default: stable, why: Two toolchains.}\n")
    small.append("matrices/f/overlays/new.yml", "go: tip\n")
    assert "go: stable → tip. Two toolchains." in small.out("delta", "old", "new")


@pytest.mark.parametrize(("word", "is_renaming"), [("test", True), ("image", False)])
def test_a_suffix_in_a_script_is_renaming_only_in_a_job_id(small, word, is_renaming):
    small.append(TEMPLATE, f"      - run: echo {word}!{{{{ suffix }}}}\n")
    assert ("Names only" in small.out("delta")) == is_renaming


def test_two_workflows_of_one_template_stay_apart_and_share_their_reasons(small):
    second = "  - {template: ci.yml.j2, output: 'cd!{{ suffix }}.yml'}\n"
    small.edit(FAMILY, "knobs:", f"{second}knobs:")
    text = small.out("delta", "old", "new")
    assert "(ci.yml → ci-new.yml)" in text and "(cd.yml → cd-new.yml)" in text
    assert text.count("One version each.") == text.count("Reason as above.") == 1


def test_workflow_picks_the_pairs_that_have_the_file(three):
    assert len(three.json("delta", "--workflow", ".github/workflows/ci-new.yml")["pairs"]) == 2
    assert three.out("delta", "--workflow", "ci.yml").startswith("new → old")
    assert "ci-new.yml, ci-next.yml, ci.yml" in three.error("delta", "--workflow", "cd.yml")


def test_the_report_follows_a_one_off_that_comes_gets_a_reason_and_goes(small):
    def report(*more):
        small.run("render")
        return small.out("report", "--base", "HEAD", *more)

    small.commit()
    small.append(TEMPLATE, one_off("      - run: warm", "TODO"))
    assert "Grew from 0 to 1" in report() and "Unexplained" in report()
    opened = report("--format", "markdown").partition("<summary>The intentional delta")[2]
    assert '"warm"' in opened.partition("<details>")[0]

    small.commit()
    small.write(TEMPLATE, b"!{# This moves every line. #}\n" + small.read(TEMPLATE).encode())
    assert small.json("report", "--base", "HEAD")["delta"]["shifts"] == []
    small.edit(TEMPLATE, "TODO", "Its cache is cold.")
    assert "Has a new reason" in report() and "Shrank" not in report()

    small.commit()
    small.edit(TEMPLATE, one_off("      - run: warm", "Its cache is cold."), "")
    assert "Shrank from 1 to 0" in report() and "The reason was: Its cache is cold." in report()


def test_converge_is_not_offered_where_each_variant_has_its_own_value(three):
    three.edit(FAMILY, "One version each.", "TODO")
    text = three.out("check", "--strict", code=1)
    assert "'python' is still TODO" in text and "converge python" not in text
    assert "`wfgen converge cover --to new`" in text


def test_the_report_counts_what_is_unexplained_as_check_does(three):
    three.commit()
    three.edit(FAMILY, "One version each.", "TODO")
    three.run("render")
    assert "; 2 unexplained differences." in three.out("check", "--strict", code=1)
    assert "; 2 unexplained differences." in three.out("report", "--base", "HEAD")


def test_what_no_knob_explains_is_shown_once(three):
    three.append(
        "templates/ci.yml.j2", '{% if python == "3.10" %}\n      - run: odd\n{% endif %}\n'
    )
    text = " ".join(three.out("delta").split())
    assert text.count("The text knob 'python' does more than print itself") == 1
    assert "ci.yml.j2:14" in text and 'step: "odd"' in text


def test_long_values_can_be_told_apart():
    same = "a long start that\nall of these values share, " * 3
    values = [f"{same}{name} {same}" for name in ("x86", "arm")]
    assert telling_parts(values, 20) == ["…share, x86 a long …", "…share, arm a long …"]


def script(*lines):
    return "      - run: |\n" + "".join(
        f"{line}\n" if "{%" in line[:2] else f"          {line}\n" for line in lines
    )


@pytest.mark.parametrize(
    ("inside", "shown"),
    [
        (["warm up", "wait"], "run: adds warm up"),
        (["{% else %}", "cool down"], "run: drops cool down"),
        (["wait --seconds 90", "{% else %}", "wait --seconds 60"], "run: --seconds 60 → 90"),
        (["wait", "{% else %}", "wait --quiet"], "run: drops --quiet"),
        (["wait --quiet", "{% else %}", "wait"], "run: adds --quiet"),
        (["wait  long", "{% else %}", "wait long"], "run: other spacing"),
    ],
)
def test_a_one_off_in_a_script_is_told_by_the_words_that_change(small, inside, shown):
    condition = '{% if only("new", why="It is cold.") %}'
    small.append(TEMPLATE, script("start", condition, *inside, "{% endif %}", "stop"))
    assert shown in small.out("delta", "old", "new").partition("It is cold.")[2]


def test_a_one_off_below_an_expression_of_two_lines_keeps_its_reason(small):
    condition = '{% if only("new", why="It is cold.") %}'
    lines = ["start ${{ vars.A ||", "  vars.B }}", condition, "warm up", "{% endif %}", "stop"]
    small.append(TEMPLATE, script(*lines))
    text = small.out("delta", "old", "new")
    assert "adds warm up" in text.partition("It is cold.")[2] and "nothing unexplained" in text


def test_many_long_values_of_one_key_are_counted(small):
    for name in "abc":
        runner = f"{{% if only('new', why='It has GPUs.') %}}{name * 30}{{% else %}}x{{% endif %}}"
        small.append(TEMPLATE, f"  {name}:\n    runs-on: {runner}\n    steps: [run: {name}]\n")
    assert "and 2 more  (in 3 jobs)" in small.out("delta", "old", "new")


def test_a_switch_that_brings_a_whole_job_explains_a_value_in_it(small):
    knobs = (
        "  cpu: {default: false, why: It is cheap.}\n  gpu: {default: false, why: It is fast.}\n"
    )
    small.append(FAMILY, knobs)
    small.append("matrices/f/overlays/old.yml", "cpu: true\n")
    small.append("matrices/f/overlays/new.yml", "gpu: true\n")
    bench = job("bench").replace(": x", ": {% if gpu %}big{% else %}small{% endif %}")
    small.append(TEMPLATE, f"{{% if cpu or gpu %}}\n{bench}\n{{% endif %}}\n")
    text = small.out("delta", "old", "new")
    assert "small → big" in text and "It is fast." in text and "nothing unexplained" in text


def test_the_lines_that_a_switch_adds_to_a_script_are_one_difference(three):
    three.append(TEMPLATE, script("start", "{% if cover %}", "trace", "report", "{% endif %}"))
    assert "run: adds trace report" in three.out("delta", "new", "next")
