"""Writes several files as one step: all of them or none, and each atomically."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from generator.base.errors import Location, WfgenError
from generator.base.snapshot import WorkTree
from generator.base.writing.state import write_durably

Edits = Mapping[str, bytes | None]


def write_all(root: Path, edits: Edits) -> None:
    """Give each path its bytes, or remove it for None."""
    for path in edits:
        if Path(os.path.realpath(root / path)) != root / path:
            message = "the path is, or lies behind, a symbolic link, so nothing was written"
            raise WfgenError(
                message, Location(path), "Replace the link with a real file or folder."
            )
    off_disk = WorkTree(root).off_disk
    for path in filter(off_disk.exists, edits):
        message = "the sparse checkout leaves this file out, so nothing was written"
        remedy = "Add its folder with `git sparse-checkout add`, and run the command again."
        raise WfgenError(message, Location(path), remedy)
    before: dict[str, bytes | None] = {}
    done: list[str] = []
    path = ""
    try:
        for path, data in edits.items():
            before[path] = (root / path).read_bytes() if (root / path).exists() else None
            _stage(root / path, data)
        for path, data in edits.items():
            done.append(path)
            _put_in_place(root / path, data)
    except BaseException as error:
        _roll_back(root, edits, {changed: before[changed] for changed in done})
        if not isinstance(error, OSError):
            raise
        raise WfgenError(
            f"cannot write the file: {error.strerror}",
            Location(path),
            "Mend that and run the command again.",
        ) from None


def _roll_back(root: Path, edits: Edits, originals: Edits) -> None:
    for path, data in originals.items():
        with suppress(OSError):
            _stage(root / path, data)
            _put_in_place(root / path, data)
    for path in edits:
        with suppress(OSError):
            _staged(root / path).unlink()


def _staged(file: Path) -> Path:
    # GitHub and wfgen both ignore this name, and the next run reuses it after a kill.
    return file.with_name(f".{file.name}.wfgen-tmp")


def _stage(file: Path, data: bytes | None) -> None:
    if data is not None:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_durably(_staged(file), data)
        if file.exists():
            shutil.copymode(file, _staged(file))


def _put_in_place(file: Path, data: bytes | None) -> None:
    if data is None:
        file.unlink(missing_ok=True)
    else:
        _staged(file).replace(file)
