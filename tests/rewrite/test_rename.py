import re

import pytest
from one_off_family import ROWS, block, body, flow, make, overlay

from generator.base.snapshot import WorkTree
from generator.base.text import spliced
from generator.family.project import Project
from generator.rewrite.rename import rename
from generator.template.references import references

FAMILY = "matrices/f/family.yml"
TEMPLATE = "templates/ci.yml.j2"


# `K` is where the knob `k` is read.
@pytest.mark.parametrize(
    "marked",
    [
        "k: !{{ K }} !{# k #} {% raw %}!{{ k }}{% endraw %} !{{ 'k' ~ kk ~ K.k }}",
        "!{{ job.k }} !{{ job['k'] }} !{{ f(k=K) }} !{{ K | k }} !{{ {'k': K} }} !{{ a is k }}",
        "{% for k in K if k %}!{{ k }}{% else %}!{{ K }}{% endfor %}!{{ K }}",
        "{% for a, k in b %}!{{ k }}{% endfor %}",
        "!{{ K }}{% set k = K | lower %}!{{ k }}",
        "{% set k %}!{{ K }}{% endset %}!{{ k }}",
        "{% for a in b %}{% set k = 1 %}!{{ k }}{% endfor %}!{{ K }}",
        "{% if a %}{% set K = 1 %}{% endif %}!{{ K }}",
        "{% with k = K %}!{{ k }}{% endwith %}!{{ K }}",
        "{% macro m(k) %}!{{ k }}{% endmacro %}{% macro n(a=K) %}!{{ K }}{% endmacro %}",
        "{% macro m() %}!{{ k }}{% endmacro %}{% set k = 1 %}",
        "{% call(k) m(K) %}!{{ k }}{% endcall %}",
        "{% import K as k %}!{{ k.a }}",
        "{% from 'm' import k as a %}!{{ K }}{% from 'm' import k %}!{{ k() }}",
        "!{{ gate.K }} !{{ gate['K'] }} !{{ variants[0].K }} !{{ gate.data.k }} !{{ gate.K.k }}",
        "{% for v in variants | selectattr('K') %}!{{ v.K }}{% endfor %}",
        "{% set all = variants | sort(attribute='K') %}!{{ (all | first).K }}",
        "!{{ variants | map(attribute='K') }} !{{ jobs | map(attribute='k') }}",
        "{% for variant in data.rows %}!{{ variant.k }}{% endfor %}",
        "{% set k = 0 %}{% if a %}{% set k = 1 %}{% endif %}!{{ k }}",
        "{% for v in [gate] + others %}!{{ v.K }}{% endfor %}!{{ [job][0].k }}",
        "!{{ variants | sort(reverse=true, attribute='K') }}",
        "{% macro m(variant, job) %}!{{ variant.K }}!{{ job.k }}{% endmacro %}",
    ],
)
def test_only_reads_of_the_knob_are_found(marked):
    source = marked.replace("K", "k")
    assert (
        spliced(source, [(r.offset, r.offset + 1, "K") for r in references(source, "k")]) == marked
    )


def test_every_place_in_the_sources(repo):
    """`@` is the knob. Each plain `fast` must stay, and so must the CRLF."""
    sources = {
        FAMILY: """\
version: 1
workflows:
  - template: ci.yml.j2
    output: "ci-!{{ tag }}!{{ \\"-fast\\" if @ else '' }}.yml"
    line_endings: "!{{ 'crlf' if @ else 'lf' }}"
  - {template: ci.yml.j2, output: "fast-!{{ tag }}.yml", when: @}
knobs:
  # fast is fast
  "@": {default: false, why: It is fast.}
  tag: {why: Names.}
  label:
    computed: true
    why: Titles.
    default: >-  # fast
      fast
      !{{ @ }}
unique:
  - {knobs: [tag, @], why: Names.}
roles:
  gate: {why: Blocks., set: &on {@: true}}
  next: {why: Follows., set: {<<: *on}}
tables:
  jobs:
    rows: data.jobs
    key: id
    columns:
      requires: {type: switch, choices: [@, not @]}
      fast: {default: 1, when: @}
      tests: {columns: {requires: {type: switch, choices: [@]}}}
""",
        "matrices/f/jobs.yml": "- {id: fast, requires: not @}\n- id: b\n  if @: {fast: 2}\n",
        "matrices/f/overlays/a.yml": "role: gate\ntag: fast1\n",
        "matrices/f/overlays/b.yml": "\ufeff# é\r\n@: false  # fast\r\nrole: next\r\ntag: b",
        TEMPLATE: "name: !{{ label }}\non: push\njobs:\n{% for job in data.jobs %}\n"
        "  !{{ job.id }}: {runs-on: x, steps: [run: fast !{{ job.fast }} !{{ @ }}]}\n"
        "{% endfor %}\n",
    }
    for path, text in sources.items():
        repo.write(path, text.replace("@", "fast").encode())
    repo.run("render")
    before = repo.files()
    assert "would update matrices/f/jobs.yml" in repo.out("rename", "fast", "quick", "--dry-run")
    assert repo.files() == before
    said = repo.out("rename", "fast", "quick")
    assert "if quick: {fast: 2}" in said and "'fast' is now 'quick'." in said
    assert repo.files() == before | {
        p: t.replace("@", "quick").encode() for p, t in sources.items()
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pyton", "py", "Did you mean 'python'?"),
        ("python", "suffix", "has a knob 'suffix' already"),
        ("python", "python", "has a knob 'python' already"),
        ("python", "data", "cannot be a knob's name"),
        ("python", "caller", "cannot be a knob's name"),
        ("python", "py-version", "cannot be a knob's name"),
    ],
)
def test_a_bad_name_is_refused(small, old, new, message):
    assert message in small.error("rename", old, new)


def test_a_local_would_hide_the_new_name(small):
    small.append(TEMPLATE, "{% for py in [] %}\n!{{ python }}\n{% endfor %}\n")
    message = small.error("rename", "python", "py")
    assert "ci.yml.j2:11" in message and "would hide the knob" in message


def test_a_read_that_cannot_be_followed_is_refused(small):
    small.write(
        "templates/all.j2",
        "# !{{ variants[0]['pyt' ~ 'hon'] }}\n"
        + small.read(".github/workflows/ci.yml").split("\n", 2)[2],
    )
    small.edit(FAMILY, "knobs:", "  - {template: all.j2, output: all.yml, once: true}\nknobs:")
    small.run("render")
    assert "all.j2:1" in small.error("rename", "python", "py")
    small.edit("templates/all.j2", "['pyt' ~ 'hon']", " | join(' ')")
    small.run("render")
    assert "would also change this workflow" in small.error("rename", "python", "py")


def test_an_edit_of_a_rendered_file_is_kept(small):
    small.commit()
    small.edit(".github/workflows/ci.yml", "minutes: 10", "minutes: 20")
    assert "absorb" in small.error("rename", "python", "py")


def test_families_that_share_a_template_go_together(small):
    small.write("templates/own.j2", small.read(TEMPLATE))
    for name, template in (("g", "ci.yml.j2"), ("h", "own.j2")):
        family = small.read(FAMILY).replace("output: ci", f"output: {name}")
        small.write(f"matrices/{name}/family.yml", family.replace("ci.yml.j2", template))
        small.write(f"matrices/{name}/overlays/one.yml", "python: 3.8\n")
    small.run("render")
    assert "--family" in small.error("rename", "python", "py")
    assert "f, g share a template" in small.run("rename", "python", "py", "--family", "f").stderr
    assert small.read("matrices/g/overlays/one.yml") == "py: 3.8\n"
    assert small.read("matrices/h/overlays/one.yml") == "python: 3.8\n"
    small.run("check")


@pytest.mark.slow
@pytest.mark.amd_jobs("nightly-4-gpu")
def test_every_knob_of_the_amd_family(amd):
    project = Project(WorkTree(amd.root))
    knobs = list(project.family("amd").knobs)
    for knob in knobs:
        planned = rename(project, knob, f"{knob}_renamed", None).plan
        assert not planned.drifts
        project = planned.project
    assert list(project.family("amd").knobs) == [f"{knob}_renamed" for knob in knobs]
    assert re.search(
        r"gate\.rocm_version_renamed\b", project.snapshot.text("templates/pr-test-amd-extra.yml.j2")
    )


def test_a_variant_is_renamed_in_one_offs_rows_and_extends(repo):
    rows = "- {id: one, variants: [b, c], why: W., tests: []}\n"
    make(repo, block('only("c", why="W.")', "./x"), rows=rows, a="extends: c\n")
    heir, own = flow(repo, "a"), flow(repo, "c")
    repo.run("rename", "c", "sdk1.0")
    assert 'only("sdk1.0", why="W.")' in body(repo) and "[b, sdk1.0]" in repo.read(ROWS)
    assert repo.read(overlay("sdk1.0")) == "tag: c\n" and not repo.exists(overlay("c"))
    assert flow(repo, "a") == heir
    assert flow(repo, "c") == own.replace("overlays/c.yml", "overlays/sdk1.0.yml")
    repo.run("check")


@pytest.mark.parametrize("name", ["old", "OLD", "../x"])
def test_a_variant_cannot_take_a_used_or_unusable_name(small, name):
    assert "cannot be this variant's name" in small.error("rename", "new", name)


def test_a_variant_whose_name_is_printed_is_not_renamed(small):
    small.edit(FAMILY, "knobs:", "  - {template: all.yml.j2, output: all.yml, once: true}\nknobs:")
    job = "jobs:\n  a:\n    runs-on: x\n    steps:\n      - run: make !{{ variants[0].name }}\n"
    small.write("templates/all.yml.j2", f"on: push\n{job}")
    small.run("render")
    assert "would also change this workflow" in small.error("rename", "new", "next")


@pytest.mark.parametrize(
    "second", ["{id: two, variants: *few, why: W., tests: []}", "{<<: *one, id: two}"]
)
def test_a_renamed_variant_keeps_the_comments_of_a_rows_list(repo, second):
    names = "&few\n    - b # Until May.\n    - c # Slow.\n"
    make(
        repo, "", rows=f"- &one\n  id: one\n  variants: {names}  why: W.\n  tests: []\n- {second}\n"
    )
    repo.run("rename", "c", "d")
    assert "    - b # Until May.\n    - d # Slow.\n" in repo.read(ROWS)


def test_a_renamed_overlay_keeps_its_line_ends(small):
    old, new = (small.root / f"matrices/f/overlays/{name}.yml" for name in ("new", "next"))
    old.write_bytes(saved := old.read_bytes().replace(b"\n", b"\r\n"))
    small.run("rename", "new", "next")
    assert new.read_bytes() == saved


def test_a_variant_cannot_take_a_name_that_git_ignores(small):
    small.write(".gitignore", "build*\n")
    small.commit()
    assert "git ignores `build*`" in small.error("rename", "new", "build")
