import pytest
from conftest import FLOWS


@pytest.mark.slow
def test_the_amd_starter_is_in_sync_and_explained(repo):
    repo.run("init", "amd")
    assert "every difference has a reason" in repo.out("check", "--strict")
    before = repo.files()
    repo.run("init", "amd")
    assert repo.files() == before


def test_the_example_passes_the_suggested_makefile(repo):
    # It must pass even where another workflow has a lint error.
    repo.workflow("other.yml", "on: push\njobs:\n  a: {needs: gone, uses: ./missing.yml}\n")
    said = repo.out("init")
    assert "workflows:\n\twfgen render\n" in said
    for command in (line for line in said.splitlines() if line.startswith("\t")):
        repo.run(*command.split()[1:])
    before = repo.files()
    repo.run("init")
    assert repo.files() == before


def test_the_amd_starter_has_no_host_guard_and_keeps_the_hosts_gate(repo):
    repo.workflow("pr-gate.yml", "mine")
    repo.run("init", "amd")
    assert "github.repository" not in repo.read(f"{FLOWS}/pr-test-amd-rocm720.yml")
    assert repo.read(f"{FLOWS}/pr-gate.yml") == "mine"


def test_init_overwrites_nothing(repo):
    repo.workflow("example.yml", "mine")
    assert "lacks the wfgen header" in repo.error("init")
    repo.write(".github/templates/example.yml.j2", "mine")
    assert "would overwrite" in repo.error("init", "--force")
