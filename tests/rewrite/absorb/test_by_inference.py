"""Edits in and beside the one-offs that a template has already."""

import pytest
from conftest import FLOWS, prepared
from copies import SOURCES

TEMPLATE = ".github/templates/ci.yml.j2"
START = "on: push\njobs:\n  test:\n    runs-on: linux\n    steps:\n      - run: make test\n"
PROFILE = "      - name: Profile\n        run: ./profile --gpu\n"
UPLOAD = "      - name: Upload\n        uses: ./store\n"
END = "      - run: echo done\n"


def block(condition, text):
    return f"{{% if {condition} %}}\n{text}{{% endif %}}\n"


OLD = block('only("a", "b", why="They can profile.")', PROFILE)


@prepared
def family(repo):
    repo.write(
        f"{SOURCES}/family.yml",
        "version: 1\nworkflows:\n  - {template: ci.yml.j2, output: 'ci-!{{ tag }}.yml'}\n"
        "knobs:\n  tag: {why: Names.}\n",
    )
    for name in "abcd":
        repo.write(f"{SOURCES}/overlays/{name}.yml", f"tag: {name * 3}\n")
    repo.write(TEMPLATE, START + OLD + END)
    repo.run("render")
    repo.commit()


def absorbed(repo, variants, old, new, *options):
    for name in variants:
        repo.edit(f"{FLOWS}/ci-{name * 3}.yml", old, new)
    repo.run("absorb", *options)
    return repo.read(TEMPLATE).removeprefix(START).removesuffix(END)


def test_an_edit_inside_a_one_off_keeps_its_reason(family):
    assert absorbed(family, "ab", "--gpu", "--all") == OLD.replace("--gpu", "--all")


def test_a_new_step_beside_a_one_off_gets_its_own_reason(family):
    found = absorbed(family, "ab", END, UPLOAD + END, "--why", "They have a store.")
    assert found == OLD + block('only("a", "b", why="They have a store.")', UPLOAD)


def test_a_variant_that_gains_a_one_off_in_other_words_leaves_the_older_reason(family):
    own = PROFILE.replace("--gpu", "--cpu")
    found = absorbed(family, "c", END, own + END, "--why", "It is slow.")
    assert 'only("a", "b", why="They can profile.")' in found and "It is slow." in found
    family.run("check", "--strict")


def test_a_deleted_step_names_the_variant_that_deleted_it(family):
    found = absorbed(family, "c", END, "", "--why", "It is quiet.")
    assert found == OLD + block('not only("c", why="It is quiet.")', END)


@pytest.mark.parametrize(
    "edit", [(END, UPLOAD + END), ("    steps", "    container: x\n    steps")]
)
def test_an_edit_of_a_variant_does_not_reach_one_that_extends_it(family, edit):
    family.append(f"{SOURCES}/overlays/d.yml", "extends: c\n")
    family.commit()
    before = family.read(f"{FLOWS}/ci-ddd.yml")
    absorbed(family, "c", *edit, "--why", "It needs this.")
    assert family.read(f"{FLOWS}/ci-ddd.yml") == before
    family.run("check", "--strict")


def test_a_like_line_of_another_variant_continues_the_chain(family):
    start = START + "      - run: |\n          make venv\n"
    gpu, npu = (f"          pip install -r needs/{name}.txt\n" for name in ("gpu", "--pre npu"))
    family.write(TEMPLATE, start + block('only("a", why="GPU.")', gpu) + END)
    family.run("render")
    family.commit()
    absorbed(family, "b", END, npu + END, "--why", "NPU.")
    chain = f'{gpu}{{% elif only("b", why="NPU.") %}}\n{npu}'
    assert family.read(TEMPLATE) == start + block('only("a", why="GPU.")', chain) + END


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("      - name", "!{# The tool needs a GPU. #}\n      - name"),
        ("name: Profile", "name: Pro!{# Keep it short. #}file"),
        ("name: Profile", 'name: Profile{% if only("a", why="It is slow.") %} once{% endif %}'),
    ],
)
def test_the_tags_inside_a_one_off_outlast_an_edit_of_it(family, old, new):
    tagged = OLD.replace(old, new)
    family.write(TEMPLATE, START + tagged + END)
    family.run("render")
    assert absorbed(family, "ab", "--gpu", "--all") == tagged.replace("--gpu", "--all")
