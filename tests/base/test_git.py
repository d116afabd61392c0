import shutil

import pytest
from conftest import FLOWS

from generator.base import git


@pytest.fixture(params=["not installed", "safe.directory", "bad config"])
def failure(request, small, monkeypatch):
    """Words that name the cause, in a repository where git has stopped working."""
    small.commit()
    if request.param == "not installed":
        monkeypatch.setenv("PATH", "")
    elif request.param == "safe.directory":
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    else:
        small.write(".git/config", "[core\n")
    return request.param


def test_a_command_that_needs_git_names_the_cause(small, failure):
    assert failure in small.error("report", "--base", "HEAD")


def test_other_commands_go_on_and_say_what_it_costs(small, failure):
    assert small.run("check").stderr == small.run("render").stderr == ""
    small.run("lint")
    assert failure in small.run("simulate", "--event", "push").stderr
    small.edit(f"{FLOWS}/ci.yml", "10", "20")
    assert failure in small.out("check", code=1)
    assert "A copy is at" in small.run("render").stderr


def test_no_is_an_answer(small):
    assert git.directory(small.root) is None
    small.git("init", "-q")
    assert git.commit_of(small.root, "HEAD") is None
    assert git.ask(small.root, "config", "no.such") is None
    assert "no commit" in small.error("report")


def test_without_git_a_plain_folder_is_no_repository(small, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert git.directory(small.root) is None


@pytest.mark.parametrize("lost", ["HEAD", "HEAD^{tree}", f"HEAD:{FLOWS}/ci.yml"])
def test_a_lost_object_is_not_an_absent_file(small, lost):
    small.commit()
    name = small.git("rev-parse", lost).strip()
    file = small.root / ".git/objects" / name[:2] / name[2:]
    file.chmod(0o600)
    file.unlink()
    assert "git fsck" in small.error("report", "--base", "HEAD")


def test_a_damaged_git_folder_is_still_a_repository(small):
    small.commit()
    shutil.rmtree(small.root / ".git/refs")
    with pytest.raises(git.GitError):
        git.directory(small.root)


def test_adopt_works_without_git(pair, monkeypatch):
    monkeypatch.setenv("PATH", "")
    pair.run("adopt", "--family", "f", "test.yml", "test-next.yml")
    pair.run("check")
