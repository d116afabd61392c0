"""Sources that are being changed, in memory, until they are proved and written."""

from __future__ import annotations

import re
from collections.abc import Callable

from generator.base.snapshot import Edited, Snapshot
from generator.base.text import encode_like
from generator.family.project import Project


class Draft:
    def __init__(self, base: Snapshot, project: Project | None = None) -> None:
        """`project` is that of `base`, if the caller has it already."""
        self._base = base
        self.edits: dict[str, bytes | None] = {}
        self._project = project

    @property
    def project(self) -> Project:
        if self._project is None:
            self._project = Project(Edited(self._base, dict(self.edits)))
        return self._project

    def copy(self) -> Draft:
        twin = Draft(self._base, self._project)
        twin.edits = dict(self.edits)
        return twin

    def text(self, path: str) -> str:
        return Edited(self._base, self.edits).text(path) or ""

    def write(self, path: str, text: str) -> None:
        """The file keeps its line endings and its byte order mark."""
        if text != self.text(path) or not Edited(self._base, self.edits).exists(path):
            self.edits[path] = encode_like(text, self._base.read(path))
            self._project = None

    def remove(self, path: str) -> None:
        self.edits[path], self._project = None, None

    def replace_in_line(self, path: str, line: int, pattern: str, new: str) -> bool:
        """Replaces what follows the pattern's first group, and leaves every other byte as it is."""
        lines = (Edited(self._base, self.edits).read(path) or b"").splitlines(keepends=True)
        lines[line - 1], count = re.subn(
            pattern.encode(), lambda found: found[1] + new.encode(), lines[line - 1], count=1
        )
        self.edits[path], self._project = b"".join(lines), None
        return count > 0

    def change(self, path: str, edit: Callable[..., str], *arguments: object) -> None:
        self.write(path, edit(self.text(path), *arguments))
