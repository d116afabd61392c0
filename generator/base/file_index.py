"""Quick questions about all of a snapshot's files, which are listed only once one needs it."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from functools import cache, cached_property

from generator.base.snapshot import Snapshot
from generator.base.text import decode_loosely


class FileIndex:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._exists = cache(snapshot.exists)

    @cached_property
    def paths(self) -> list[str]:
        """Sorted. A submodule is one file, as it is in a diff."""
        return sorted({*self.snapshot.files(), *(each[:-1] for each in self.submodules)})

    @cached_property
    def submodules(self) -> tuple[str, ...]:
        """Each with a slash at its end."""
        # Not `text_or_nothing`: a read error would make every file of a submodule look missing.
        text = decode_loosely(self.snapshot.read(".gitmodules") or b"")
        paths = re.findall(r"path\s*=\s*(.+)", text)
        return tuple(f"{path.strip()}/" for path in paths)

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for path in self.paths:
            while path:
                folder, _, name = path.rpartition("/")
                same = found.setdefault(name, set())
                if path in same:
                    break
                same.add(path)
                path = folder
        return found

    @cached_property
    def _names(self) -> str:
        return "/".join(set("/".join(self.paths).split("/")))

    def has_word(self, word: str) -> bool:
        """Whether it is part of the name of any file or folder."""
        return word in self._names

    def starting_with(self, prefix: str) -> list[str]:
        paths = self.paths
        return paths[bisect_left(paths, prefix) : bisect_left(paths, f"{prefix}\U0010ffff")]

    def namesakes(self, path: str) -> list[str]:
        """The files and folders of this name, in any folder."""
        return sorted(self._by_name.get(posixpath.basename(path), ()))

    def has(self, path: str, anywhere: bool = False) -> bool:
        """What a submodule holds is unknown, and so counts as there."""
        if self._exists(path) or path.startswith(self.submodules):
            return True
        return anywhere and any(each.endswith(f"/{path}") for each in self.namesakes(path))
