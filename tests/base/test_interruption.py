"""Kills and fails each command in the middle of its writes."""

import errno
import itertools
import os
import pathlib
import shutil

import pytest
from conftest import FLOWS, Repo, files_in, prepared, slow_case, write_files
from copies import copy

from generator.base.writing import journal
from generator.base.writing.state import SavedState

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
# One seed interrupts every fifth write, so `make fuzz` reaches them all.
STRIDE = 5
COMMANDS = [
    ("render", "--force"),
    ("promote", "next"),
    slow_case(("adopt", "--family", "ci", "test.yml", "test-next.yml")),
    slow_case(("absorb", "--all-variants")),
    slow_case(("converge", "python_version", "--to", "next")),
]


@prepared
def started(repo):
    repo.run("init")
    repo.workflow("test.yml", copy("", "12.4", ["unit"]))
    repo.workflow("test-next.yml", copy("-next", "13.0", ["unit"]))
    repo.workflow("release.yml", f"on: release\njobs:\n  a: {{uses: ./{FLOWS}/example.yml}}\n")
    repo.commit()


@pytest.fixture(params=COMMANDS, ids=lambda command: command[0])
def work(request, started, tmp_path):
    """A command, a way to get fresh copies of a repository that gives it work, and its result."""
    repo = started
    if request.param[0] == "render":
        repo.edit(".github/templates/example.yml.j2", "minutes: 10", "minutes: 20")
    if request.param[0] in ("render", "absorb"):
        repo.edit(f"{FLOWS}/example.yml", "--version", "--precious")
    numbers, files = itertools.count(), files_in(repo.root)

    def fresh():
        root = tmp_path / str(next(numbers))
        write_files(root, files)
        return Repo(root)

    done = fresh()
    done.run(*request.param)
    return request.param, fresh, done.files()


def sabotage(monkeypatch, number, harm):
    """Does the harm in place of the write with this number. Returns a list that then is not empty."""
    writes, happened = itertools.count(), []
    for name, original in {
        name: getattr(os, name) for name in ("fsync", "replace", "unlink")
    }.items():

        def instead(*arguments, real=original, **keywords):
            if next(writes) == number:
                happened.append(harm)
                harm()
            return real(*arguments, **keywords)

        monkeypatch.setattr(os, name, instead)
        # Before Python 3.11, pathlib holds its own references.
        if accessor := getattr(pathlib, "_NormalAccessor", None):
            monkeypatch.setattr(accessor, name, staticmethod(instead), raising=False)
    return happened


def keeps_the_edit(repo, before):
    had = any(b"--precious" in data for data in before.values())
    return not had or any(b"--precious" in p.read_bytes() for p in repo.root.rglob("example.yml*"))


@pytest.mark.seeds(2, quick=[0])
def test_after_a_kill_no_file_is_half_written_and_a_second_run_finishes(work, monkeypatch, seed):
    command, fresh, after = work
    for number in itertools.count(seed % STRIDE, STRIDE):
        repo = fresh()
        before = repo.files()
        if not (child := os.fork()):
            try:
                sabotage(monkeypatch, number, lambda: os._exit(9))
                repo.run(*command)
            finally:
                os._exit(0)
        if not os.waitpid(child, 0)[1]:
            break
        files = {p: data for p, data in repo.files().items() if not p.endswith(".wfgen-tmp")}
        assert all(data in (before.get(path), after.get(path)) for path, data in files.items())
        # Once all is written, there may be nothing left to do, which some commands refuse.
        repo.run(*command, code=None if files == after else 0)
        assert repo.files() == after and keeps_the_edit(repo, before)
    assert number > 5


@pytest.mark.seeds(2, quick=[0])
def test_a_full_disk_changes_all_or_nothing(work, monkeypatch, seed):
    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    command, fresh, after = work
    for number in itertools.count(seed % STRIDE, STRIDE):
        repo = fresh()
        before = repo.files()
        with monkeypatch.context() as patch:
            happened = sabotage(patch, number, full)
            result = repo.run(*command, code=None)
        if result.exit_code:
            assert "No space left" in result.stderr and repo.files() == before
            repo.run(*command)
        assert repo.files() == after and keeps_the_edit(repo, before)
        if not happened:
            break
    assert number > 5


def test_damaged_or_missing_state_changes_no_result(work):
    command, fresh, after = work
    for damage in (b"", b"\xff\x00{", None):
        repo = fresh()
        state = repo.root / ".git/wfgen"
        write_files(state, dict.fromkeys(["journal", "output/example.yml"], damage or b""))
        if damage is None:
            shutil.rmtree(state)
        repo.run(*command)
        assert repo.files() == after, damage


@pytest.mark.parametrize(("following", "is_kept"), [("adopt", False), ("render", True)])
def test_a_created_file_goes_only_if_its_command_starts_again(
    repo, monkeypatch, following, is_kept
):
    with monkeypatch.context() as patch:
        # The journal stays, as after a kill that follows the last write.
        patch.setattr(SavedState, "forget", lambda *_: None)
        journal.write_journaled(repo.root, {"new.yml": b"a: 1\n"}, "adopt")
    journal.recover(repo.root, following)
    assert repo.exists("new.yml") is is_kept
