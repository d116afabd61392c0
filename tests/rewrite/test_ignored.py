import shlex

import pytest
from conftest import slow_case

ADOPT = ("adopt", "--family", "build", "test.yml", "test-next.yml")


@pytest.mark.parametrize("rule", ["build", "build/", "templates/", "*.j2", "overlays", "next.yml"])
@pytest.mark.parametrize("flags", [slow_case(()), slow_case(("--tidy",)), ("--dry-run",)])
def test_adopt_names_the_rule_that_would_hide_a_source(pair, rule, flags):
    pair.write(".gitignore", f"*.log\n{rule}\n")
    said = pair.error(*ADOPT, *flags)
    assert f".gitignore:2: git ignores `{rule}`" in said
    assert "`!` exception" in said


def test_an_exception_is_the_remedy(pair):
    pair.write(".gitignore", "build\n*.j2\n!/.github/matrices/build/\n!/.github/templates/*.j2\n")
    pair.run(*ADOPT)
    assert not pair.git("ls-files", "--others", "--ignored", "--exclude-standard")


def test_a_later_copy_is_refused_only_for_a_source_that_git_does_not_track(small):
    small.commit()
    small.write(".git/info/exclude", "overlays\nfamily.yml\n")
    text = small.read(".github/workflows/ci-new.yml").replace("-new", "-arm")
    small.workflow("ci-arm.yml", text.replace("minutes: 10", "minutes: 20"))
    said = small.error("adopt", "--family", "f", "ci-arm.yml")
    assert ".git/info/exclude:1" in said and "matrices/f/overlays/arm.yml" in said
    assert "family.yml" not in said


def test_init_names_the_rule(repo):
    repo.write(".github/.gitignore", "templates\n")
    repo.commit()
    assert ".github/.gitignore:1: git ignores `templates`" in repo.error("init")


@pytest.mark.parametrize("rule", ["build", "build*", "*build*/"])
def test_survey_proposes_a_name_that_git_does_not_ignore(repo, rule):
    steps = "".join(f"      - run: part {number}\n" for number in range(90))
    for name, more in (("alpha", ""), ("beta", "      - run: more\n")):
        text = f"on: push\njobs:\n  a:\n    runs-on: x\n    steps:\n{steps}{more}"
        repo.workflow(f"{name}-build.yml", text)
    repo.write(".gitignore", f"{rule}\n")
    repo.commit()
    repo.run(*shlex.split(repo.json("survey")["groups"][0]["advice"]["command"])[1:])
    assert not repo.git("ls-files", "--others", "--ignored", "--exclude-standard")
