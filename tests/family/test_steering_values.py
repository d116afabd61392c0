import pytest

from generator.base.errors import WfgenError, WfgenWarning
from generator.base.snapshot import WorkTree
from generator.family.project import Project

FOLDER = ".github/matrices/ci"


def project(repo, line="", value="no", when=""):
    entry = f"{{template: t.j2, output: ci.yml, {when}}}"
    repo.write(
        f"{FOLDER}/family.yml", f"version: 1\nworkflows: [{entry}]\nknobs: {{x: {{why: w}}}}"
    )
    repo.write(f"{FOLDER}/overlays/a.YML", f"\nx: {value}\n")
    repo.write(".github/templates/t.j2", f"on: push\n# {line}\n")
    return Project(WorkTree(repo.root))


@pytest.mark.parametrize(
    "line",
    [
        "{% if 1 and x %}{% endif %}",
        "{% for i in [x] if i %}{% endfor %}",
        "!{{ not x }}",
        "!{{ x or 1 }}",
        "!{{ 1 if x else 2 }}",
        "!{{ [x] | reject | list }}",
        "!{{ [{'k': x}] | selectattr('k') | list }}",
        "!{{ x | default(1, true) }}",
    ],
)
def test_false_text_may_not_be_tested(repo, line):
    with pytest.raises(WfgenError, match=r"t\.j2:2 takes it as true") as caught:
        _ = project(repo, line).outputs
    assert caught.value.problem.location.line == 2
    assert project(repo, line, "yes").outputs


def test_false_text_may_be_printed_and_compared(repo):
    outputs = project(repo, "!{{ x | default(1) }} !{{ x == 'no' }}").outputs
    assert "# no true" in outputs[".github/workflows/ci.yml"].text


def test_false_text_may_not_decide_on_a_workflow(repo):
    with pytest.raises(WfgenError, match=r"family\.yml:2 takes it as true"):
        project(repo, when="when: x")


@pytest.mark.parametrize("name", ["overlays/b", "overlays/b.yml.txt", "Overlays/old/b.yml"])
def test_a_skipped_source_is_named(repo, name):
    for each in (name, "overlays/README", "overlays/a.yml~", "overlays/.c.yml"):
        repo.write(f"{FOLDER}/{each}", "x: 1\n")
    with pytest.warns(WfgenWarning) as caught:
        project(repo)
    assert [each.message.problem.location.file for each in caught] == [f"{FOLDER}/{name}"]
