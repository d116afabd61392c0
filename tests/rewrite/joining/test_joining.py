import pytest
from conftest import FLOWS, prepared

from generator.family.header import body_of
from generator.family.project import Project

SOURCES = ".github/matrices/ci"
TEMPLATE = ".github/templates/ci.yml.j2"
STEPS = """\
      - uses: actions/checkout@v6
      - run: ./configure --prefix /opt --enable-shared --with-tests
      - run: make all && make check
"""
HEAD = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n"


def family(repo, template, knobs, overlays, output="ci-!{{ name }}.yml", more=""):
    repo.write(TEMPLATE, template)
    repo.write(
        f"{SOURCES}/family.yml",
        f"version: 1\nworkflows:\n  - template: ci.yml.j2\n    output: {output}\n{more}"
        f"knobs:\n  # Kept.\n{knobs}",
    )
    for name, text in overlays.items():
        repo.write(f"{SOURCES}/overlays/{name}.yml", text)
    repo.run("render")
    repo.commit()


def join(repo, copies):
    """Returns the files that were there before and have changed."""
    before = {path: repo.read(path) for path in repo.files()}
    for name, text in copies.items():
        repo.workflow(name, text)
    repo.run("adopt", "--family", "ci", *copies)
    repo.run("check")
    assert {name: body_of(repo.read(f"{FLOWS}/{name}")) for name in copies} == copies
    return {path for path, text in before.items() if repo.read(path) != text}


def overlay(repo, name):
    return repo.read(f"{SOURCES}/overlays/{name}.yml").partition("\n")[2]


def tool(version, extra=""):
    return f"{HEAD}    steps:\n{STEPS}      - run: fetch {version}\n{extra}"


@prepared
def tools(repo):
    family(
        repo,
        tool("!{{ version }}", "{% if docs %}\n      - run: make !{{ book }}\n{% endif %}\n"),
        "  version: {why: One each.}\n  docs: {default: false, why: Slow.}\n"
        "  book: {required: if_read, why: Its own.}\n",
        {"tool24": 'version: "2.4"\n', "tool25": 'version: "2.5"\ndocs: true\nbook: guide\n'},
        output='tool!{{ version | replace(".", "") }}.yml',
    )


def test_several_copies_get_values_through_filters_and_switches(tools):
    copies = {"tool26.yml": tool("2.6"), "tool310.yml": tool("3.10", "      - run: make api\n")}
    assert join(tools, copies) == set()
    assert overlay(tools, "tool26") == 'version: "2.6"\n'
    assert overlay(tools, "tool310") == 'version: "3.10"\ndocs: true\nbook: api\n'


def test_what_is_left_gets_a_knob_and_no_other_overlay_changes(tools):
    text = tool("2.6").replace("ubuntu-latest", "macos-15")
    assert join(tools, {"tool26.yml": text}) == {TEMPLATE, f"{SOURCES}/family.yml"}
    assert overlay(tools, "tool26") == 'version: "2.6"\nruns_on: macos-15\n'
    declared = tools.read(f"{SOURCES}/family.yml")
    assert "  # Kept.\n  version: {why: One each.}\n" in declared
    assert declared.endswith("  runs_on:\n    default: ubuntu-latest\n    why: TODO\n")


@pytest.mark.parametrize(
    ("file", "variant", "line"),
    [
        ("tool25-arm.yml", "tool25-arm", "suffix: -arm"),
        ("old-tool25.yml", "old-tool25", "prefix: old-"),
        ("legacy.yml", "legacy", "file_stem: legacy"),
    ],
)
def test_a_name_that_does_not_fit_extends_the_output(tools, file, variant, line):
    assert join(tools, {file: tool("2.5")}) == {f"{SOURCES}/family.yml"}
    assert overlay(tools, variant) == f'version: "2.5"\n{line}\n'


def test_a_known_value_in_the_name_wins_over_nearer_text(repo):
    lines = "".join(f"      - run: use{n} !{{{{ engine }}}}\n" for n in range(3))
    knobs = "  engine: {default: old, why: Two.}\n  size: {why: Two.}\n"
    overlays = {"a": "size: s\n", "b": "engine: new\nsize: l\n"}
    family(repo, tool("it", lines), knobs, overlays, output="ci-!{{ engine }}-!{{ size }}.yml")
    join(repo, {"ci-new-s.yml": tool("it", lines.replace("!{{ engine }}", "old"))})
    assert overlay(repo, "new-s").startswith("engine: new\nsize: s\n")


def test_a_new_choice_and_a_new_row(repo):
    repo.write(f"{SOURCES}/databases.yml", "# Kept.\nmysql: {port: 3306, driver: my}\n")
    row = "data.databases[name]"
    family(
        repo,
        tool(f"!{{{{ {row}.driver }}}}:!{{{{ {row}.port }}}} !{{{{ name | upper }}}}"),
        "  name: {choices: [mysql], why: One each.}\n",
        {"mysql": "name: mysql\n"},
    )
    changed = join(repo, {"ci-pgsql.yml": tool("pq:5432 PGSQL")})
    assert changed == {f"{SOURCES}/family.yml", f"{SOURCES}/databases.yml"}
    assert "choices: [mysql, pgsql]" in repo.read(f"{SOURCES}/family.yml")
    assert repo.read(f"{SOURCES}/databases.yml").endswith("pgsql: {port: 5432, driver: pq}\n")


@pytest.mark.parametrize(
    ("printed", "value", "written"),
    [
        ("trim", "|\n  A: 1\n  B: 2", "|\n  C: x\n  B: 2\n  D: z"),
        ("block_yaml", "{A: 1, B: 2}", "\n  C: x\n  B: 2\n  D: z"),
    ],
)
def test_a_block_goes_into_the_overlay(repo, printed, value, written):
    def with_env(env):
        return f"{HEAD}    env:\n      {env}\n    steps:\n{STEPS}"

    family(
        repo,
        with_env(f"!{{{{ env | {printed} | indent(6) }}}}"),
        "  name: {why: One each.}\n  env: {raw: true, why: Its own.}\n",
        {"a": f"name: a\nenv: {value}\n"},
    )
    assert join(repo, {"ci-b.yml": with_env("C: x\n      B: 2\n      D: z")}) == set()
    assert overlay(repo, "b") == f"name: b\nenv: {written}\n".replace(" \n", "\n")


def test_a_loop_and_a_macro_written_by_hand(repo):
    macro = "{% macro step(what) %}- run: test !{{ what }} on !{{ name }}{% endmacro -%}\n"
    loop = "{% for suite in suites %}\n      !{{ step(suite) }}\n{% endfor %}\n"
    family(
        repo,
        macro + tool("it", loop),
        "  name: {why: One each.}\n  suites: {why: Its own.}\n",
        {"a": "name: a\nsuites: [unit]\n"},
    )
    steps = "      - run: test api on b\n      - run: test web on b\n"
    assert join(repo, {"ci-b.yml": tool("it", steps)}) == set()
    assert overlay(repo, "b") == "name: b\nsuites: [api, web]\n"


def test_a_mapping_that_a_loop_prints(repo):
    loop = (
        "{% for k, v in env.items() %}\n      - run: set !{{ k }}=!{{ v | shell }}\n{% endfor %}\n"
    )
    knobs = "  name: {why: One each.}\n  env: {default: {}, why: Its own.}\n"
    family(repo, tool("it", loop), knobs, {"a": "name: a\n"})
    steps = "      - run: set A=x\n      - run: set B='y z'\n"
    assert join(repo, {"ci-b.yml": tool("it", steps)}) == set()
    assert overlay(repo, "b") == "name: b\nenv:\n  A: x\n  B: y z\n"


def test_a_copy_without_the_block_that_all_others_have(repo):
    template = f"{HEAD}    env:\n      !{{{{ env | block_yaml | indent(6) }}}}\n    steps:\n{STEPS}"
    knobs = "  name: {why: One each.}\n  env: {why: Its own.}\n"
    family(repo, template, knobs, {"a": "name: a\nenv: {A: 1, B: 2}\n"})
    changed = join(repo, {"ci-b.yml": f"{HEAD}    steps:\n{STEPS}"})
    assert changed == {TEMPLATE, f"{SOURCES}/family.yml"}


def test_a_copy_of_the_gate_is_no_second_gate(repo):
    family(
        repo,
        tool("!{{ name }}").replace("push", "!{{ event }}"),
        "  name: {why: One each.}\n  event: {why: By role.}\nroles:\n"
        "  gate: {why: Blocks., set: {event: pull_request}}\n"
        "  shadow: {why: Follows., set: {event: push}}\n",
        {"a": "role: gate\nname: a\n"},
    )
    join(repo, {"ci-b.yml": tool("b"), "ci-c.yml": tool("c").replace("push", "pull_request")})
    assert overlay(repo, "b") == "role: shadow\nname: b\n"
    assert overlay(repo, "c") == "role: shadow\nname: c\nevent: pull_request\n"


def nightly(name):
    steps = f"      - run: soak --hours 8 --report out/{name}.json --retry never\n"
    return f"on: workflow_dispatch\njobs:\n  soak:\n    runs-on: big\n    steps:\n{steps}"


@pytest.fixture
def two_workflows(repo):
    repo.write(".github/templates/nightly.yml.j2", nightly("!{{ name }}"))
    more = "  - template: nightly.yml.j2\n    output: nightly-!{{ name }}.yml\n"
    family(repo, tool("!{{ name }}"), "  name: {why: One each.}\n", {"a": "name: a\n"}, more=more)
    return repo


def test_a_variant_brings_a_copy_of_each_workflow(two_workflows):
    assert join(two_workflows, {"ci-b.yml": tool("b"), "nightly-b.yml": nightly("b")}) == set()
    assert overlay(two_workflows, "b") == "name: b\n"


def test_a_variant_brings_one_workflow_now_and_the_other_later(two_workflows):
    assert join(two_workflows, {"ci-b.yml": tool("b")}) == {f"{SOURCES}/family.yml"}
    assert overlay(two_workflows, "b") == "name: b\nhas_nightly: false\n"
    assert join(two_workflows, {"nightly-b.yml": nightly("b")}) == {f"{SOURCES}/overlays/b.yml"}


def test_a_once_workflow_that_lists_the_variants_gains_the_new_one(repo):
    listed = "!{{ variants | map(attribute='name') | join('-') }}"
    repo.write(".github/templates/all.yml.j2", nightly(listed))
    more = "  - {template: all.yml.j2, output: all.yml, once: true}\n"
    family(repo, tool("!{{ name }}"), "  name: {why: One each.}\n", {"a": "name: a\n"}, more=more)
    assert join(repo, {"ci-b.yml": tool("b")}) == {f"{FLOWS}/all.yml"}
    assert "out/a-b.json" in repo.read(f"{FLOWS}/all.yml")


def test_tidy_gives_a_copy_the_layout_of_the_family(tools):
    tools.workflow("tool26.yml", tool("2.6").replace("ubuntu-latest", "'ubuntu-latest'"))
    tools.run("adopt", "--tidy", "--family", "ci", "tool26.yml")
    assert overlay(tools, "tool26") == 'version: "2.6"\n'
    assert body_of(tools.read(f"{FLOWS}/tool26.yml")) == tool("2.6")


def test_a_file_that_is_too_different_is_refused_unless_it_is_named(tools):
    text = tool("2.6", "".join(f"      - run: make part{n}\n" for n in range(20)))
    tools.workflow("tool26.yml", text)
    before = tools.files()
    said = tools.error("adopt", "--family", "ci", "tool26.yml")
    assert "too different" in said
    assert "NAME=tool26.yml" in said
    assert tools.files() == before
    tools.run("adopt", "--family", "ci", "odd=tool26.yml")
    assert 'version: "2.6"' in overlay(tools, "odd")


def test_a_copy_of_many_jobs_that_all_have_its_suffix_joins(repo):
    def jobs(suffix):
        body = "    runs-on: x\n    steps:\n      - run: make\n"
        return "on: push\njobs:\n" + "".join(f"  part{n}-{suffix}:\n{body}" for n in range(30))

    family(repo, jobs("!{{ name }}"), "  name: {why: Unique ids.}\n", {"red": "name: red\n"})
    assert join(repo, {"ci-blue.yml": jobs("blue")}) == set()
    assert overlay(repo, "blue") == "name: blue\n"


def test_an_unrelated_file_joins_once_and_is_told_so(tools):
    tools.workflow("soak.yml", nightly("x"))
    assert "not a variant" in tools.run("adopt", "--family", "ci", "soak.yml").stdout
    assert "once: true" in tools.read(f"{SOURCES}/family.yml")


def test_a_variants_missing_file_is_its_own_though_the_name_spells_a_knob(repo):
    job = (
        "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: tox -e {}\n"
    )
    repo.write("templates/ci.yml.j2", job.format("!{{ python }}"))
    repo.write(
        "matrices/f/family.yml",
        """\
        version: 1
        workflows:
          - {template: ci.yml.j2, output: "python-!{{ stack }}.yml", when: tested}
        knobs:
          stack: {why: One each.}
          python: {why: One each.}
          tested: {default: true, why: One is not ready.}
        """,
    )
    repo.write("matrices/f/overlays/a.yml", "stack: old\npython: py39\n")
    repo.write("matrices/f/overlays/b.yml", "stack: new\npython: py313\ntested: false\n")
    repo.run("render")
    repo.workflow("python-new.yml", job.format("py313"))
    repo.run("adopt", "--family", "f", "python-new.yml")
    assert "overlays/b.yml" in repo.read(".github/workflows/python-new.yml")
    assert not repo.exists("matrices/f/overlays/new.yml")


def step(name):
    return f"      - name: {name}\n        run: ./go\n        shell: bash\n        timeout-minutes: 5\n"


def one_off(name, *variants):
    names = ", ".join(f'"{variant}"' for variant in variants)
    return f'{{% if only({names}, why="{name}.") %}}\n{step(name)}{{% endif %}}\n'


@pytest.fixture
def with_one_offs(repo):
    template = tool(
        "!{{ name }}", one_off("Docs", "a") + one_off("Lint", "a") + one_off("Pack", "b")
    )
    family(repo, template, "  name: {why: One each.}\n", {"a": "name: a\n", "b": "name: b\n"})
    return repo


def test_a_copy_joins_the_lists_of_the_one_offs_that_it_has(with_one_offs):
    join(with_one_offs, {"ci-c.yml": tool("c", step("Docs") + step("Pack"))})
    assert overlay(with_one_offs, "c") == "name: c\n"
    steps = one_off("Docs", "a", "c") + one_off("Lint", "a") + one_off("Pack", "b", "c")
    assert with_one_offs.read(TEMPLATE) == tool("!{{ name }}", steps)


def test_a_copy_with_just_the_one_offs_of_a_variant_extends_it(with_one_offs):
    assert join(with_one_offs, {"ci-c.yml": tool("c", step("Docs") + step("Lint"))}) == set()
    assert overlay(with_one_offs, "c") == "extends: a\nname: c\n"


def test_a_step_that_only_looks_like_a_one_off_gets_its_own(with_one_offs):
    assert join(with_one_offs, {"ci-c.yml": tool("c", step("Sign"))}) == {TEMPLATE}
    assert overlay(with_one_offs, "c") == "name: c\n"
    template = with_one_offs.read(TEMPLATE)
    assert one_off("Pack", "b") in template and 'only("c", why="TODO")' in template


def test_a_copy_joins_the_rows_that_it_has(repo):
    rows = "- {id: docs, variants: [a], why: One.}\n- {id: pack, variants: [b], why: Two.}\n"
    repo.write(f"{SOURCES}/steps.yml", rows)
    loop = f"{{% for row in data.steps %}}\n{step('!{{ row.id }}')}{{% endfor %}}\n"
    declared = (
        "  name: {why: One each.}\ntables:\n  steps: {rows: data.steps, key: id, columns: {}}\n"
    )
    family(repo, tool("!{{ name }}", loop), declared, {"a": "name: a\n", "b": "name: b\n"})
    changed = join(repo, {"ci-c.yml": tool("c", step("docs") + step("pack"))})
    assert changed == {f"{SOURCES}/steps.yml"}
    assert repo.read(f"{SOURCES}/steps.yml") == rows.replace("]", ", c]")


@pytest.mark.slow
def test_each_one_off_costs_a_few_renderings(repo, monkeypatch):
    parts = [f"Part{number}" for number in range(40)]
    blocks = "".join(one_off(part, "ab"[index % 2]) for index, part in enumerate(parts))
    overlays = {"a": "name: a\n", "b": "name: b\n"}
    family(repo, tool("!{{ name }}", blocks), "  name: {why: One each.}\n", overlays)
    render, calls = Project.render, []
    monkeypatch.setattr(Project, "render", lambda *given: calls.append(1) or render(*given))
    join(repo, {"ci-c.yml": tool("c", "".join(map(step, parts[:20])))})
    assert repo.read(TEMPLATE).count('"c"') == 20
    assert len(calls) < 6 * len(parts)


def test_a_copy_joins_and_is_edited_beside_another_family(tools):
    tools.workflow("docs.yml", HEAD + "    steps:\n      - run: make docs\n")
    tools.run("adopt", "--family", "docs", "docs.yml")
    assert join(tools, {"tool26.yml": tool("2.6", "      - run: ./publish\n")}) == {TEMPLATE}
    tools.commit()
    for name in ("tool24", "tool25", "tool26", "docs"):
        tools.edit(f"{FLOWS}/{name}.yml", "ubuntu-latest", "ubuntu-24.04")
    tools.run("absorb")
    for template in (TEMPLATE, ".github/templates/docs.yml.j2"):
        assert "ubuntu-24.04" in tools.read(template)
