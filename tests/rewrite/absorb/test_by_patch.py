import pytest
from conftest import FLOWS, prepared

TEMPLATE = "templates/ci.yml.j2"
LOOP = """{% for n in [1, 2] %}
      - name: Pack !{{ n }}
        run: tar c dist
        shell: sh
        timeout-minutes: 5
{% endfor %}
"""
LAST_TWO = "        shell: sh\n        timeout-minutes: 5\n"
UPLOAD = "      - name: Upload logs\n        run: up\n"


ONLY_NEW = 'only("new", why="Only here.")'
OLD, NEW, NEWER = (f"{FLOWS}/ci{suffix}.yml" for suffix in ("", "-new", "-newer"))


@prepared
def looped(small):
    small.append(TEMPLATE, LOOP)
    small.run("render")
    small.commit()


def absorb(repo, *options):
    """Absorb and commit, and return what was said. No rendered file may change."""
    before = {path: data for path, data in repo.files().items() if path.startswith(FLOWS)}
    said = repo.out("absorb", *options)
    repo.run("check")
    assert before.items() <= repo.files().items()
    repo.commit()
    return said


def add_variant(repo, overlay):
    repo.write("matrices/f/overlays/newer.yml", f"suffix: -newer\n{overlay}")
    repo.run("render")
    repo.commit()


@pytest.mark.parametrize(
    ("old", "new", "source"),
    [
        (LAST_TWO, "", f"{{% if not {ONLY_NEW} %}}\n{LAST_TWO}{{% endif %}}\n"),
        (LAST_TWO, LAST_TWO + UPLOAD, f"{{% if {ONLY_NEW} %}}\n{UPLOAD}{{% endif %}}\n"),
        ("c dist", "c dist -v", f"tar c dist{{% if {ONLY_NEW} %}} -v{{% endif %}}\n"),
    ],
)
def test_one_variants_edit_in_a_loop_is_a_one_off_until_the_others_follow(looped, old, new, source):
    template = looped.read(TEMPLATE)
    looped.edit(NEW, old, new)
    said = absorb(looped, "--why", "Only here.")
    assert "New one-offs" in said and "new: Only here." in said
    assert source in looped.read(TEMPLATE)
    looped.edit(OLD, old, new)
    assert "Ended one-offs" in absorb(looped)
    assert looped.read(TEMPLATE) == template.replace(old, new)


def test_a_value_in_a_loop_becomes_a_knob(looped):
    looped.edit(NEW, "shell: sh", "shell: bash")
    assert "New knobs: shell." in absorb(looped, "--why", "Only here.")
    assert "shell: !{{ shell }}\n" in looped.read(TEMPLATE)


@prepared
def uploading(looped):
    looped.edit(NEW, LAST_TWO, LAST_TWO + UPLOAD)
    absorb(looped, "--why", "Only here.")


def test_an_edit_inside_a_one_off_needs_no_decision(uploading):
    template = uploading.read(TEMPLATE)
    uploading.edit(NEW, "run: up", "run: up --all")
    assert "one-offs" not in absorb(uploading)
    assert uploading.read(TEMPLATE) == template.replace("run: up", "run: up --all")


def test_a_one_off_ends_when_its_only_variant_deletes_it(uploading):
    uploading.edit(NEW, UPLOAD, "")
    absorb(uploading)
    assert uploading.read(TEMPLATE).endswith(LOOP)


def test_a_second_of_three_variants_joins_the_list_with_a_reason(uploading):
    add_variant(uploading, "python: 3.11\n")
    uploading.edit(NEWER, LAST_TWO, LAST_TWO + UPLOAD)
    uploading.run("absorb", code=1)
    absorb(uploading, "--why", "Here too.")
    assert 'only("new", "newer", why="Only here. Here too.")' in uploading.read(TEMPLATE)


def test_a_new_step_does_not_join_a_one_off_that_has_one_of_its_lines(small):
    line = "        shell: bash\n"
    small.append(TEMPLATE, f"      - run: a\n{{% if {ONLY_NEW} %}}\n{line}{{% endif %}}\n")
    add_variant(small, "python: 3.11\n")
    small.append(NEWER, UPLOAD + line)
    absorb(small, "--why", "It has logs.")
    assert ONLY_NEW in small.read(TEMPLATE)


@pytest.mark.parametrize("path", [NEW, NEWER])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (UPLOAD, ""),
        ("run: up", "run: up --all"),
        ("        shell: sh\n", ""),
        ("shell: sh", "shell: bash"),
        ("jobs:\n", "permissions: {}\njobs:\n"),
        ("3.10", "3.12"),
    ],
)
def test_an_edit_of_a_parent_or_its_heir_leaves_the_other_alone(uploading, path, old, new):
    add_variant(uploading, "extends: new\n")
    uploading.edit(path, old, new)
    uploading.run("absorb", code=1)
    absorb(uploading, "--why", "Its own.")


def test_an_heir_keeps_the_default_that_its_parent_leaves(small):
    small.append(TEMPLATE, "      - run: sleep !{{ pause }}\n")
    small.edit("matrices/f/family.yml", "knobs:\n", "knobs:\n  pause: {default: 30, why: Slow.}\n")
    add_variant(small, "extends: new\n")
    small.edit(NEW, "sleep 30", "sleep 45")
    absorb(small, "--why", "Slower.")
    assert "pause: 30" in small.read("matrices/f/overlays/newer.yml")
    assert "only" not in small.read(TEMPLATE)


def test_an_item_that_is_added_beside_another_goes_into_the_list(small):
    small.write("matrices/f/tools.yml", "unused: [lint]\nnames:\n  - lint\n  - docs\n")
    loop = "{% for name in data.tools.names %}\n      - run: ./!{{ name }} --all\n{% endfor %}\n"
    small.append("templates/ci.yml.j2", loop)
    small.run("render")
    small.commit()
    for name in ("ci.yml", "ci-new.yml"):
        small.edit(f"{FLOWS}/{name}", "lint --all\n", "lint --all\n      - run: ./types --all\n")
    small.run("absorb")
    assert (
        small.read("matrices/f/tools.yml")
        == "unused: [lint]\nnames:\n  - lint\n  - types\n  - docs\n"
    )


def test_a_line_that_two_template_lines_print_gets_a_neighbour(small):
    macro = "{% macro tool(name) %}./!{{ name }}{% endmacro %}\n"
    loop = "{% for name in ['a', 'b'] %}\n      - run: !{{ tool(name) }}\n        shell: sh\n{% endfor %}\n"
    small.append("templates/ci.yml.j2", macro + loop)
    small.run("render")
    small.commit()
    for name in ("ci.yml", "ci-new.yml"):
        small.edit(
            f"{FLOWS}/{name}", "        shell: sh\n", "        env: {A: 1}\n        shell: sh\n"
        )
    small.run("absorb")
    assert "tool(name) }}\n        env: {A: 1}\n" in small.read("templates/ci.yml.j2")


def test_an_edit_of_what_a_loop_counts_is_refused(looped):
    for path in (OLD, NEW):
        looped.edit(path, "Pack 2", "Pack 3")
    assert f"{TEMPLATE}:11" in looped.error("absorb")
