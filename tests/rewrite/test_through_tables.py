import pytest
from conftest import FLOWS, prepared

ROWS, FAMILY, TEMPLATE = "matrices/f/jobs.yml", "matrices/f/family.yml", "templates/ci.yml.j2"
OLD, NEW = f"{FLOWS}/ci-old.yml", f"{FLOWS}/ci-new.yml"
JOBS = """\
- id: unit
  env: {A: 1}
- &slow
  id: slow
  minutes: 45
  if drift: {pip: [x]}
  tests: [{suite: a}, {suite: b, requires: not drift}]
# Needs the new stack.
- {id: fresh, requires: drift}
- {<<: *slow, id: slower, cache: true}
- {id: docs, pip: [sphinx]}
"""


@prepared
def tabled(repo):
    repo.write(ROWS, JOBS)
    repo.write(
        FAMILY,
        """\
        version: 1
        workflows:
          - {template: ci.yml.j2, output: "ci-!{{ stack }}.yml"}
        knobs:
          stack: {why: One each.}
          drift: {default: false, why: Nobody knows.}
        tables:
          jobs:
            rows: data.jobs
            key: id
            columns:
              requires: {type: switch}
              minutes: {default: 10, min: 1}
              cache: {default: false, when: drift}
              pip: {type: list}
              env: {type: mapping}
              tests:
                columns: {suite: {}, requires: {type: switch}}
        """,
    )
    repo.write(
        TEMPLATE,
        """\
        on: push
        jobs:
        {% for job in data.jobs %}
          !{{ job.id }}:
            runs-on: ubuntu-latest
            timeout-minutes: !{{ job.minutes }}
            env:
              CI: 1
        {% for name, value in job.env.items() %}
              !{{ name }}: !{{ value }}
        {% endfor %}
            steps:
              - uses: actions/checkout@v4
        {% if job.cache %}
              - run: ./cache
        {% endif %}
              - run: pip install . !{{ job.pip | join(" ") }} -q
        {% for test in job.tests %}
              - run: ./test !{{ test.suite }}
        {% endfor %}
        {% endfor %}
        """,
    )
    repo.write("matrices/f/overlays/old.yml", "stack: old\n")
    repo.write("matrices/f/overlays/new.yml", "stack: new\ndrift: true\n")
    repo.run("render")
    repo.commit()


@pytest.mark.parametrize(
    ("to", "rows"),
    [
        ("new", "  pip: [x]\n  tests: [{suite: a}]\n# Needs the new stack.\n- {id: fresh}\n"),
        ("old", "  tests: [{suite: a}, {suite: b}]\n- {<<: *slow, id: slower}\n"),
    ],
)
def test_converge_takes_a_switch_out_of_the_tables(tabled, to, rows):
    kept, template = tabled.read(f"{FLOWS}/ci-{to}.yml"), tabled.read(TEMPLATE)
    tabled.run("converge", "drift", "--to", to)
    assert f"  minutes: 45\n{rows}" in tabled.read(ROWS)
    assert "drift" not in tabled.read(ROWS) + tabled.read(FAMILY)
    assert (tabled.read(f"{FLOWS}/ci-{to}.yml"), tabled.read(TEMPLATE)) == (kept, template)


@pytest.mark.parametrize(
    ("old", "new", "count", "file", "result"),
    [
        ("minutes: 45", "minutes: 50", 2, ROWS, "  minutes: 50\n"),
        ("minutes: 10", "minutes: 20", 1, ROWS, "  env: {A: 1}\n  minutes: 20\n"),
        ("minutes: 10", "minutes: 20", -1, FAMILY, "{default: 20, min: 1}"),
        ("sphinx", "sphinx furo", 1, ROWS, "pip: [sphinx, furo]"),
        ("sphinx", "", 1, ROWS, "{id: docs}"),
        ("      A: 1\n", "      A: 1\n      B: two\n", 1, ROWS, "env: {A: 1, B: two}"),
        ("      A: 1\n", "", 1, ROWS, "- id: unit\n- &slow"),
        ("checkout@v4", "checkout@v5", -1, TEMPLATE, "checkout@v5"),
    ],
)
def test_absorb_finds_the_cell(tabled, old, new, count, file, result):
    for path in (OLD, NEW):
        tabled.edit(path, old, new, count)
    tabled.run("absorb")
    assert result in tabled.read(file)
    assert len(tabled.git("diff", "--name-only").split()) == 3


def test_a_deleted_job_takes_its_row_along(tabled):
    for path in (OLD, NEW):
        tabled.write(path, tabled.read(path).partition("  docs:")[0])
    tabled.run("absorb")
    assert tabled.read(ROWS) == JOBS.replace("- {id: docs, pip: [sphinx]}\n", "")


def test_a_one_sided_edit_is_an_override_until_the_variants_agree(tabled):
    family = tabled.read(FAMILY)
    tabled.edit(NEW, "minutes: 10", "minutes: 20", 1)
    assert "--why" in tabled.out("absorb", code=1)
    tabled.run("absorb", "--why", "It is slower.")
    assert "  if unit_minutes:\n    minutes: 20\n" in tabled.read(ROWS)
    assert "It is slower." in tabled.out("delta")
    tabled.commit()
    tabled.edit(NEW, "minutes: 20", "minutes: 10", 1)
    tabled.run("absorb")
    assert (tabled.read(ROWS), tabled.read(FAMILY)) == (JOBS, family)


def test_refusals_point_at_the_row(tabled):
    for path in (OLD, NEW):
        tabled.edit(path, "minutes: 10", "minutes: 0", 1)
    assert "'minutes' cannot be 0" in tabled.error("absorb")
    tabled.git("checkout", ".")
    for path in (OLD, NEW):
        tabled.edit(path, "ubuntu-latest", "macos-latest", 1)
    error = tabled.error("absorb")
    assert f"{ROWS}:1:" in error and f"Add a column at {FAMILY}:" in error


@pytest.mark.parametrize("third", [False, True])
def test_differences_of_rows_are_credited_to_their_switch(tabled, third):
    if third:
        tabled.write("matrices/f/overlays/next.yml", "stack: next\n")
        tabled.run("render")
    tabled.run("check", "--strict")
    assert "Nobody knows." in tabled.out("delta")
    tabled.edit(FAMILY, "Nobody knows.", "TODO")
    assert "drift" in tabled.run("check", "--strict", code=1).output


def test_variables_that_are_added_together_go_into_their_row(tabled):
    tabled.commit()
    template = tabled.read(TEMPLATE)
    for path in (OLD, NEW):
        tabled.edit(path, "      A: 1\n", "      A: 1\n      B: two words\n      C: 3\n")
    tabled.run("absorb")
    assert "env: {A: 1, B: two words, C: 3}" in tabled.read(ROWS)
    assert tabled.read(TEMPLATE) == template


@pytest.mark.parametrize(
    ("first", "following", "written"),
    [
        ("  docs:", None, "{id: docs, pip: [sphinx], variants: [old], why: Too new.}"),
        ("  slow:", "  fresh:", "cache: true, variants: null}"),
    ],
)
def test_a_job_that_one_variant_deletes_is_a_one_off_until_it_is_back(
    tabled, first, following, written
):
    family, whole = tabled.read(FAMILY), tabled.read(NEW)
    rest = whole[whole.index(following) :] if following else ""
    tabled.write(NEW, (whole.partition(first)[0] + rest).encode())
    assert "only old: Too new." in tabled.out("absorb", "--why", "Too new.")
    assert written in tabled.read(ROWS) and tabled.read(FAMILY) == family
    tabled.commit()
    tabled.write(NEW, whole.encode())
    assert "Ended one-offs" in tabled.out("absorb")
    assert "Too new" not in tabled.read(ROWS) and tabled.read(NEW) == whole


def test_a_test_that_one_variant_deletes_is_a_one_off(tabled):
    tabled.edit(OLD, "      - run: ./test a\n", "")
    tabled.run("absorb", "--why", "Too old.")
    assert "{suite: a, variants: [new], why: Too old.}" in tabled.read(ROWS)


def test_two_values_never_share_a_switch(tabled):
    tabled.edit(NEW, "minutes: 10", "minutes: 20", 1)
    tabled.edit(NEW, "sphinx", "furo")
    tabled.run("absorb", "--why", "Both.")
    assert "if unit_minutes:" in tabled.read(ROWS) and "if docs_pip:" in tabled.read(ROWS)


def copy_docs_job(repo, path, old="sphinx", new="mkdocs"):
    text = repo.read(path)
    job = "  site:" + text.partition("  docs:")[2].partition("  last:")[0].replace(old, new)
    head, last, tail = text.partition("  last:")
    repo.write(path, (head + job + last + tail).encode())


@pytest.mark.parametrize("needs", ["docs]", "docs, site]", "site, docs]"])
def test_a_copied_job_becomes_a_row_and_the_lists_follow(tabled, needs):
    last = '  last:\n    needs: !{{ data.jobs | map(attribute="id") | yaml }}\n    uses: a/b/.github/workflows/c.yml@v1\n'
    tabled.write(TEMPLATE, (tabled.read(TEMPLATE) + last).encode())
    tabled.run("render")
    tabled.commit()
    for path in (OLD, NEW):
        copy_docs_job(tabled, path)
        tabled.write(path, tabled.read(path).replace("docs]", needs).encode())
    output = tabled.run("absorb").output
    assert tabled.read(ROWS) == JOBS + "- id: site\n  pip: [mkdocs]\n"
    assert "docs, site]" in tabled.read(OLD)
    assert ("differs from your edit" in output) == (needs != "docs, site]")


def test_a_job_copied_in_one_variant_needs_a_decision(tabled):
    copy_docs_job(tabled, NEW)
    assert "--why" in tabled.out("absorb", code=1)
    tabled.run("absorb", "--why", "It is new.")
    assert "  variants: [new]\n  why: It is new.\n" in tabled.read(ROWS)
    assert "site:" not in tabled.read(OLD)


def test_all_variants_get_a_copied_job(tabled):
    copy_docs_job(tabled, NEW)
    tabled.run("absorb", "--all-variants")
    assert tabled.read(ROWS) == JOBS + "- id: site\n  pip: [mkdocs]\n"
    assert "mkdocs" in tabled.read(OLD)


def test_a_copy_that_no_row_can_hold_asks_for_a_row(tabled):
    for path in (OLD, NEW):
        text = tabled.read(path)
        job = "  site:" + text.partition("  docs:")[2].replace("ubuntu", "macos")
        tabled.write(path, text.replace("  docs:", job + "  docs:").encode())
    assert "Add a row 'site'" in tabled.error("absorb")
    assert tabled.read(ROWS) == JOBS


def test_a_row_that_merges_the_edited_one_follows_only_if_it_was_edited_too(tabled):
    for count, heir in ((2, "cache: true}"), (1, "cache: true, minutes: 45}")):
        tabled.git("checkout", ".")
        for path in (OLD, NEW):
            tabled.edit(path, "minutes: 45", f"minutes: 5{count}", count)
        tabled.run("absorb", "--assume-rendered")
        assert f"  minutes: 5{count}\n" in tabled.read(ROWS) and heir in tabled.read(ROWS)


def test_an_added_test_becomes_a_smaller_row(tabled):
    for path in (OLD, NEW):
        tabled.edit(path, "./test a\n", "./test a\n      - run: ./test c\n", -1)
    tabled.run("absorb")
    assert "tests: [{suite: a}, {suite: c}, {suite: b, requires: not drift}]" in tabled.read(ROWS)


@pytest.mark.slow
def test_more_cells_than_could_be_tried_one_by_one(tabled):
    rows = "".join(f"- {{id: part{n}, minutes: {200 + n}}}\n" for n in range(100, 230))
    tabled.write(ROWS, rows)
    tabled.run("render")
    tabled.commit()
    for path in (OLD, NEW):
        tabled.write(
            path,
            tabled.read(path)
            .replace("minutes: 3", "minutes: 5")
            .replace("minutes: 4", "minutes: 6")
            .encode(),
        )
    tabled.run("absorb")
    assert tabled.read(ROWS) == rows.replace("minutes: 3", "minutes: 5").replace(
        "minutes: 4", "minutes: 6"
    )


def test_a_row_that_one_variant_renames_is_refused_with_a_remedy_that_works(tabled):
    tabled.write(NEW, edited := tabled.read(NEW).replace("docs", "manual"))
    said = tabled.error("absorb", "--why", "W.")
    assert f"{ROWS}:11: the edit renames the row 'docs' to 'manual' in only some" in said
    tabled.edit(ROWS, "id: docs,", "id: docs, variants: [old], why: W.,")
    tabled.append(ROWS, "- {id: manual, variants: [new], why: W., pip: [sphinx]}\n")
    tabled.run("absorb")
    assert tabled.read(NEW) == edited


@pytest.mark.parametrize(
    ("old", "new"), [("sphinx -q", "sphinx"), ("install . sphinx", "wheel . sphinx")]
)
def test_an_edit_of_the_templates_words_in_one_row_is_refused(tabled, old, new):
    for path in (OLD, NEW):
        tabled.edit(path, old, new)
    assert f"{TEMPLATE}:17" in tabled.error("absorb")


@pytest.mark.parametrize(
    ("cells", "kept"),
    [
        (" {minutes: 30, cache: true}\n", " {minutes: 30}\n"),
        (
            "\n    # It swaps less.\n    minutes: 30  # Measured.\n    cache: true\n",
            "\n    # It swaps less.\n    minutes: 30  # Measured.\n",
        ),
    ],
)
def test_converge_keeps_the_text_of_the_cells_under_another_switch(tabled, cells, kept):
    tabled.edit(FAMILY, "knobs:\n", "knobs:\n  big: {default: true, why: More memory.}\n")
    tabled.edit(FAMILY, "      pip:", "      swap: {default: false, when: big}\n      pip:")
    tabled.edit(ROWS, "  minutes: 45\n", f"  minutes: 45\n  if big:{cells}")
    tabled.run("render")
    tabled.run("converge", "drift", "--to", "old")
    assert f"  if big:{kept}  tests:" in tabled.read(ROWS)
