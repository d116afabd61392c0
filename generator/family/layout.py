"""Where a repository and its sources are."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from generator.base.snapshot import YAML_SUFFIXES, Snapshot, WorkTree


class Layout(NamedTuple):
    # "" for sources at the repository's root, else ".github/".
    prefix: str

    @property
    def templates(self) -> str:
        return f"{self.prefix}templates"

    @property
    def matrices(self) -> str:
        return f"{self.prefix}matrices"

    def family_files(self, snapshot: Snapshot) -> list[str]:
        folders = (f"{self.matrices}/{name}" for name in snapshot.names(self.matrices))
        found = (yaml_named(snapshot, f"{folder}/family") for folder in folders)
        return [path for path in found if path]


def layout_of(snapshot: Snapshot) -> Layout:
    return Layout("" if Layout("").family_files(snapshot) else ".github/")


def yaml_named(snapshot: Snapshot, stem: str) -> str | None:
    return next((stem + end for end in YAML_SUFFIXES if snapshot.exists(stem + end)), None)


def find_root(start: Path) -> Path:
    """The nearest folder at or above `start` that looks like a repository, else `start`."""
    for folder in (start, *start.parents):
        if (folder / ".git").exists() or (folder / ".github").is_dir():
            return folder
        if folder.name != ".github" and Layout("").family_files(WorkTree(folder)):
            return folder
    return start
