import gc
import os
import subprocess
import sys
import tempfile

import pytest

from generator.__main__ import main


@pytest.fixture
def exit_code(repo, monkeypatch):
    """Of `wfgen check`, where importing the command raises the given error."""

    def run(error):
        def fail(name):
            raise error

        monkeypatch.setattr("generator.cli.main.import_module", fail)
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code

    monkeypatch.setattr(sys, "argv", ["wfgen", "check"])
    monkeypatch.setattr(tempfile, "tempdir", str(repo.root))
    monkeypatch.delenv("CI", raising=False)
    for name in ("freeze", "set_threshold"):
        monkeypatch.setattr(gc, name, lambda *_: None)
    return run


def test_a_bug_exits_3_and_leaves_a_log(exit_code, repo, capsys):
    assert exit_code(KeyError("oops")) == 3
    [log] = repo.root.glob("wfgen-crash-*.log")
    said = capsys.readouterr().err
    assert str(log) in said
    assert "Traceback" not in said
    for part in ("Command: wfgen check", "Python 3.", "click ", "KeyError: 'oops'"):
        assert part in log.read_text(encoding="utf-8")


def test_without_a_log_the_traceback_is_printed(exit_code, repo, capsys, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(repo.root / "absent"))
    assert exit_code(ImportError("oops")) == 3
    assert "Traceback" in capsys.readouterr().err


def test_being_stopped_is_neither_a_bug_nor_drift(exit_code):
    assert exit_code(KeyboardInterrupt()) == 130


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe in another way")
def test_a_closed_pipe_changes_neither_the_work_nor_the_exit_code(repo):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "generator", "-C", str(repo.root), "init"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
    repo.run("check")
