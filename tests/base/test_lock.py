"""Writing commands that run at the same time, as real processes."""

import errno
import subprocess
import sys

import pytest
from conftest import FLOWS, Repo, posix_only, slow_case

from generator.base.writing import lock

HOLD = """
import pathlib, sys
from generator.base.writing.lock import exclusive
with exclusive(pathlib.Path(sys.argv[1]), print):
    print("held", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def start():
    started = []

    def python(*arguments):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        started.append(subprocess.Popen([sys.executable, *map(str, arguments)], text=True, **pipes))
        return started[-1]

    yield python
    for process in started:
        with process:
            process.kill()


def hold(start, repo):
    holder = start("-c", HOLD, repo.root)
    assert holder.stdout.readline() == "held\n"
    return holder


def queue(start, repo, *command):
    process = start("-m", "generator", "-C", repo.root, *command)
    assert "waiting for another wfgen command" in process.stderr.readline()
    return process


@pytest.mark.parametrize(
    "place", ["in git", slow_case("outside git"), slow_case("in a linked worktree")]
)
def test_commands_that_wait_for_a_killed_one_keep_each_others_changes(small, start, place):
    repo = small
    if place != "outside git":
        small.commit()
    if place == "in a linked worktree":
        repo = Repo(small.root.with_name("linked"))
        small.git("worktree", "add", "-q", str(repo.root))
    before = repo.files()
    holder = hold(start, repo)
    renames = [queue(start, repo, "rename", old, f"{old}_2") for old in ("python", "suffix")]
    assert repo.files() == before
    holder.kill()
    assert [process.wait(60) for process in renames] == [0, 0]
    assert repo.read("matrices/f/overlays/new.yml") == "suffix_2: -new\npython_2: 3.10\n"
    assert repo.files().keys() == before.keys()
    repo.run("check")


@pytest.mark.slow
@pytest.mark.parametrize("command", ["port", "adopt --family ci test.yml test-next.yml"])
def test_a_command_reads_only_after_it_has_the_lock(pair, start, command):
    holder = hold(start, pair)
    process = queue(start, pair, *command.split())
    pair.edit(f"{FLOWS}/test.yml", "jobs:\n", "env:\n  LATE: 1\njobs:\n")
    holder.stdin.close()
    assert process.wait(60) == 0
    written = f"{FLOWS}/test-next.yml" if command == "port" else ".github/templates/test.yml.j2"
    assert "LATE: 1" in pair.read(written)


@pytest.mark.slow
def test_reading_and_other_worktrees_do_not_wait(small, start):
    small.commit()
    linked = Repo(small.root.with_name("linked"))
    small.git("worktree", "add", "-q", str(linked.root))
    hold(start, small)
    for repo, *command in [(small, "check"), (small, "render", "--dry-run"), (linked, "render")]:
        assert start("-m", "generator", "-C", repo.root, *command).wait(60) == 0


@posix_only
def test_a_file_system_without_locks_gets_a_warning(small, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(lock.fcntl, "flock", flock)
    assert "cannot lock" in small.run("render").stderr
