"""What wfgen remembers between runs. It protects text; no verdict depends on it."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from generator.base import git
from generator.base.text import decode_loosely


class State:
    """A folder in the git directory, or outside git in the user's cache."""

    def __init__(self, root: Path) -> None:
        home = None
        # The cache serves as well, and a rescued copy is always named by its full path.
        with suppress(git.GitError):
            home = git.directory(root)
        home = home or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        inside_own_git = home == root / ".git"
        self.folder = home / "wfgen" / ("" if inside_own_git else digest(os.fsencode(root)))

    def last_output(self, path: str) -> str | None:
        return self.recall(f"rendered/{Path(path).name}")

    def remember_output(self, path: str, text: str) -> None:
        self.remember(f"rendered/{Path(path).name}", text)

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
                self.store(name, f"{digest(data)}\n".encode() + data)

    def forget(self, name: str) -> None:
        with suppress(OSError):
            (self.folder / name).unlink()

    def rescue(self, path: str, data: bytes) -> Path:
        return self.store(f"rescued/{digest(data)}/{Path(path).name}", data)

    def store(self, name: str, data: bytes) -> Path:
        target = self.folder / name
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
