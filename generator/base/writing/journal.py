"""Lets a write of several files be finished after the process was killed in the middle of it."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from pathlib import Path

from generator.base.writing.state import State
from generator.base.writing.transaction import Edits, on_disk, write_all

_JOURNAL = "journal"


def write_journaled(root: Path, edits: Edits, command: str) -> None:
    if not edits:
        return
    state = State(root)
    now = _contents(root, edits)
    files = {path: [now[path], _text(data)] for path, data in edits.items()}
    state.remember(_JOURNAL, json.dumps({"command": command, "files": files}))
    write_all(root, edits)
    state.forget(_JOURNAL)


def recover(root: Path, command: str) -> bool:
    """Returns whether it finished another command's work.

    The same command finds its files as they were, so that it runs anew and says all that it would.
    Files that were touched since are the user's, and then nothing is written.
    """
    state = State(root)
    if (stored := state.recall(_JOURNAL)) is None:
        return False
    journal = json.loads(stored)
    files: Mapping[str, list[str | None]] = journal["files"]
    now = _contents(root, files)
    is_same = journal["command"] == command
    is_intact = all(now[path] in sides for path, sides in files.items())
    has_begun = any(now[path] != before for path, (before, _) in files.items())
    wanted = {path: sides[not is_same] for path, sides in files.items() if is_intact and has_begun}
    edits = {path: _bytes(text) for path, text in wanted.items() if text != now[path]}
    write_all(root, edits)
    state.forget(_JOURNAL)
    return bool(edits) and not is_same


def _contents(root: Path, paths: Collection[str]) -> dict[str, str | None]:
    present = on_disk(root, paths)
    return {path: _text(_read(root / path)) if path in present else None for path in paths}


def _read(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() and not file.is_symlink() else None


def _text(data: bytes | None) -> str | None:
    return None if data is None else data.hex()


def _bytes(text: str | None) -> bytes | None:
    return None if text is None else bytes.fromhex(text)
