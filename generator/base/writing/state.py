"""What wfgen remembers between runs. It protects text; no verdict depends on it."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from generator.base import git
from generator.base.text import decode_loosely


class LastOutput(NamedTuple):
    text: str
    # The id of the blob that HEAD had for the file at the time, which dates the output.
    written_over: str


class State:
    """A folder in the git directory, or without one in the user's cache."""

    def __init__(self, root: Path) -> None:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        own, common = _git_directories(root) or (cache, cache)
        self.folder = own / "wfgen" / ("" if own == root / ".git" else digest(os.fsencode(root)))
        # A linked worktree's own git directory is deleted with it.
        self.rescue_folder = common / "wfgen" / "rescued"

    def last_output(self, path: str) -> LastOutput | None:
        written_over, _, text = (self.recall(f"output/{Path(path).name}") or "").partition("\n")
        return LastOutput(text, written_over) if text else None

    def remember_output(self, path: str, output: LastOutput) -> None:
        self.remember(f"output/{Path(path).name}", f"{output.written_over}\n{output.text}")

    def recall(self, name: str) -> str | None:
        """None if it is missing or damaged."""
        try:
            checksum, _, data = (self.folder / name).read_bytes().partition(b"\n")
        except OSError:
            return None
        return decode_loosely(data) if checksum == digest(data).encode() else None

    def remember(self, name: str, text: str) -> None:
        # Forgetting costs no more than a needless rescue copy, or a question, later.
        with suppress(OSError):
            if self.recall(name) != text:
                data = text.encode(errors="replace")
                _store(self.folder / name, f"{digest(data)}\n".encode() + data)

    def forget(self, name: str) -> None:
        with suppress(OSError):
            (self.folder / name).unlink()

    def rescue(self, path: str, data: bytes) -> Path:
        return _store(self.rescue_folder / digest(data) / Path(path).name, data)


def _git_directories(root: Path) -> tuple[Path, Path] | None:
    """This worktree's own, and the one that all worktrees share."""
    try:
        own = git.directory(root)
        common = own and git.ask(root, "rev-parse", "--git-common-dir")
    except git.GitError:
        # Rendering needs no git. A command that does need it shows this error.
        return None
    return (own, (root / str(common)).resolve()) if own else None


def _store(target: Path, data: bytes) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    staged = target.with_name(f"{target.name}.tmp")
    write_durably(staged, data)
    staged.replace(target)
    return target


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def write_durably(file: Path, data: bytes) -> None:
    # Created anew, so that a link planted under this name is never followed.
    file.unlink(missing_ok=True)
    with file.open("xb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
