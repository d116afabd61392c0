"""What differs on Windows and macOS, as far as any system can show it."""

import builtins
import errno
import io
import json
import os
import pathlib
import subprocess
import sys

import pytest
from conftest import FLOWS

from generator.base import git
from generator.base.errors import WfgenError
from generator.base.snapshot import WorkTree

FAMILY = "matrices/f/family.yml"
HAND_WRITTEN = "on: push\njobs:\n  mine: {runs-on: x, steps: [{run: make}]}\n"


def patch_os(monkeypatch, name, function):
    monkeypatch.setattr(os, name, function)
    # Before Python 3.11, pathlib holds its own references.
    if accessor := getattr(pathlib, "_NormalAccessor", None):
        monkeypatch.setattr(accessor, name, staticmethod(function), raising=False)


@pytest.fixture
def caseless(small, monkeypatch):
    """A family whose workflows' folder keeps the case of a name, and ignores it in a look-up."""
    small.commit()
    folder = str(small.root / FLOWS)

    def stored(path):
        if not isinstance(path, str | os.PathLike) or os.path.dirname(path) != folder:  # noqa: PTH120
            return path
        names = {name.lower(): name for name in os.listdir(folder)}  # noqa: PTH208
        name = pathlib.Path(path).name
        return pathlib.Path(folder, names.get(name.lower(), name))

    def ignoring_case(real, count=1):
        return lambda *given, **more: real(*map(stored, given[:count]), *given[count:], **more)

    for name, count in {"stat": 1, "lstat": 1, "unlink": 1, "chmod": 1, "replace": 2}.items():
        patch_os(monkeypatch, name, ignoring_case(getattr(os, name), count))
    opening = ignoring_case(io.open)
    monkeypatch.setattr(io, "open", opening)
    monkeypatch.setattr(builtins, "open", opening)
    if accessor := getattr(pathlib, "_NormalAccessor", None):
        monkeypatch.setattr(accessor, "open", staticmethod(opening))
    assert small.exists(f"{FLOWS}/CI.YML") and small.read(f"{FLOWS}/CI.YML")
    return small


def workflows(repo):
    return sorted(file.name for file in (repo.root / FLOWS).iterdir())


def test_an_output_can_be_renamed_by_case_there_and_back(caseless):
    for old, new in [("ci", "CI"), ("CI", "ci")]:
        caseless.edit(FAMILY, f"output: {old}", f"output: {new}")
        caseless.run("check", code=1)
        result = caseless.run("render")
        assert workflows(caseless) == [f"{new}-new.yml", f"{new}.yml"]
        assert f"created {FLOWS}/{new}.yml" in result.stdout
        assert f"git rm --cached {FLOWS}/{old}.yml" in result.stderr
        caseless.run("check")


@pytest.mark.parametrize("harm", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_rename_by_case_that_fails_is_taken_back(caseless, monkeypatch, harm):
    caseless.edit(FAMILY, "output: ci", "output: CI")
    before, replace = caseless.files(), os.replace

    def failing(source, target):
        if pathlib.Path(target).name == "CI.yml":
            raise harm
        replace(source, target)

    with monkeypatch.context() as patch:
        patch_os(patch, "replace", failing)
        assert caseless.run("render", code=None).exit_code
    assert caseless.files() == before
    caseless.run("render")
    assert workflows(caseless) == ["CI-new.yml", "CI.yml"]


def test_a_hand_written_file_in_other_case_is_not_overwritten(caseless):
    caseless.workflow("CI-Next.yml", HAND_WRITTEN)
    caseless.write("matrices/f/overlays/next.yml", "suffix: -next\npython: 3.14\n")
    assert "only by letter case" in caseless.error("render")


def test_a_file_may_be_named_in_other_case(caseless):
    named = ("simulate", "--event", "push")
    assert caseless.json(*named, "CI.yml") == caseless.json(*named, "ci.yml")


@pytest.mark.parametrize(("one", "other"), [("-a", "-A"), ("-\u00e9", "-e\u0301")])
def test_two_outputs_cannot_be_one_file_on_any_system(small, one, other):
    small.write("matrices/f/overlays/old.yml", f"suffix: {one}\npython: 3.9\n")
    small.write("matrices/f/overlays/new.yml", f"suffix: {other}\npython: 3.10\n")
    assert "both render to" in small.error("render")


def test_creating_a_name_that_windows_reserves_gets_a_warning(small):
    small.edit(FAMILY, "output: ci", "output: aux")
    (warning,) = small.run("render").stderr.split("warning")[1:]
    assert "Windows reserves" in warning
    assert small.run("render").stderr == ""


@pytest.mark.parametrize(
    "folder",
    [
        ".git",
        ".GIT",
        ".git.",
        ".Git . ",
        "GIT~1",
        ".git::$INDEX_ALLOCATION",
        ".g\u200cit",
        "a/.git",
    ],
)
def test_no_spelling_of_the_git_folder_is_read(repo, folder):
    with pytest.raises(WfgenError, match="outside"):
        WorkTree(repo.root).read(f"{folder}/config")


@pytest.mark.parametrize("path", [".gitignore", ".github/a", "a.git/b", "git/a"])
def test_a_name_that_only_resembles_it_is_read(repo, path):
    assert WorkTree(repo.root).read(repo.write(path, "text")) == b"text"


@pytest.mark.parametrize("entry", [".", "", "tools"])
def test_no_program_is_taken_from_the_checkout(small, monkeypatch, entry):
    small.commit()
    for name in ("git", "git.exe", "actionlint", "actionlint.exe"):
        planted = small.write(f"{entry or '.'}/{name}", "#!/bin/sh\necho planted\n")
        (small.root / planted).chmod(0o755)
    monkeypatch.chdir(small.root)
    monkeypatch.setenv("PATH", entry + os.pathsep + os.environ["PATH"])
    assert git.ask(small.root, "branch", "--show-current") == "main"
    monkeypatch.setenv("PATH", entry + os.pathsep)
    assert "not on the PATH" in small.error("lint", "--actionlint")


@pytest.mark.slow
@pytest.mark.parametrize(
    "console", [{"PYTHONIOENCODING": "cp1252"}, {"PYTHONIOENCODING": "ascii"}, {"LC_ALL": "C"}]
)
def test_output_is_the_same_on_any_console(small, console):
    small.edit(FAMILY, "One version each.", "Größe 試験")

    def printed(*arguments):
        command = [sys.executable, "-m", "generator", *arguments]
        done = subprocess.run(
            command, cwd=small.root, env=os.environ | console, capture_output=True
        )
        return (done.stdout + done.stderr).decode()

    assert "Größe 試験" in printed("delta") == small.out("delta")
    assert json.loads(printed("delta", "--format", "json")) == small.json("delta")
    assert "'試験'" in printed("promote", "試験")
