"""CI renders a stranger's sources. None of these may work, or take the machine down."""

import sys

import pytest
from conftest import FLOWS, posix_only

from generator.base import limits

TEMPLATE, FAMILY = "templates/ci.yml.j2", "matrices/f/family.yml"
BOMB = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}' if n else 'x'] * 9)}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('{% include "../secret.txt" %}', "outside templates/"),
        ('{% include "/etc/passwd" %}', "outside templates/"),
        ("!{{ python.__class__.__mro__ }}", "not allowed"),
        ("!{{ python.site }}", "not allowed"),
        ("!{{ range.__globals__ }}", "not allowed"),
        ("!{{ '{0.__class__}'.format(1) }}", "not allowed"),
        ("!{{ self._TemplateReference__context }}", "not allowed"),
        ("!{{ env.HOME }}", "unknown name 'env'"),
        ("!{{ data.clear() }}", "not allowed"),
        ("!{{ 'x' * 10**9 }}", "limit"),
        ("!{{ 9**(9**9) }}", "limit"),
        pytest.param(
            "!{{ 'x'.ljust(10**10) }}",
            "limit",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux bounds memory"),
        ),
        pytest.param(
            "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
            "seconds",
            marks=posix_only,
        ),
        (
            "{% for a in range(99999) %}{% for b in range(99999) %}xxxxxxxx{% endfor %}{% endfor %}",
            "limit",
        ),
        ("{% macro m() %}!{{ m() }}{% endmacro %}!{{ m() }}", "too deeply"),
    ],
)
def test_a_template_stays_in_its_sandbox(small, monkeypatch, source, message):
    if message == "seconds":
        monkeypatch.setattr(limits, "RENDER_SECONDS", 0.1)
    small.write("secret.txt", "secret")
    small.append(TEMPLATE, f"# {source}\n")
    assert message in small.error("render")


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("../x!{{ suffix }}.yml", "not a workflow's file name"),
        ('\'!{{ "a" if suffix else "A" }}.yml\'', "both render to"),
    ],
)
def test_an_output_stays_in_its_folder_and_has_one_owner(small, output, message):
    small.edit(FAMILY, "ci!{{ suffix }}.yml", output)
    assert message in small.error("render")


@posix_only
@pytest.mark.parametrize("target", ["secret.txt", ".git/config"])
def test_no_template_is_read_through_a_link_that_leads_out(small, target):
    small.write("secret.txt", "secret")
    small.commit()
    (small.root / "templates/link.j2").symlink_to(f"../{target}")
    small.append(TEMPLATE, '# {% include "link.j2" %}\n')
    assert "symbolic link" in small.error("render")


@posix_only
def test_nothing_is_written_through_a_link(small):
    small.write("victim.yml", small.read(f"{FLOWS}/ci.yml").encode() + b"# mine\n")
    small.remove(f"{FLOWS}/ci.yml")
    (small.root / FLOWS / "ci.yml").symlink_to("../../victim.yml")
    assert "symbolic link" in small.error("render", "--force")


@pytest.mark.parametrize(
    "text",
    [BOMB, "a: " + "[" * 5000 + "]" * 5000, "#" * (limits.FILE_BYTES + 1)],
    ids=["aliases", "nesting", "size"],
)
def test_yaml_past_a_limit_is_refused(small, text):
    small.workflow("w.yml", text)
    assert "limit" in small.out("lint", code=1)
    small.write("matrices/f/data.yml", text)
    assert "limit" in small.error("render")


def test_calls_that_multiply_are_refused(repo):
    for level in range(6):
        job = f"uses: ./{FLOWS}/w{level + 1}.yml" if level < 5 else "runs-on: x, steps: [run: x]"
        repo.workflow(
            f"w{level}.yml",
            f"on: [push, workflow_call]\njobs:\n  a: {{strategy: {{matrix: {{n: {list(range(200))}}}}}, {job}}}\n",
        )
    assert "limit" in repo.error("lanes")


@pytest.mark.parametrize("command", [["report"], ["simulate", "--event", "push"]])
def test_a_revision_is_never_an_option_to_git(small, command):
    small.commit()
    assert "is not a revision" in small.error(*command, "--base=--output=x")
