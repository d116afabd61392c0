"""How the workflows on disk differ from what the sources render to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from generator.base.errors import Location, WfgenError
from generator.base.snapshot import WORKFLOWS
from generator.base.text import decode_loosely, split_lines
from generator.family import header
from generator.family.output import Output
from generator.family.project import Project


class Hunk(NamedTuple):
    # In the file on disk.
    line: int
    on_disk: list[str]
    rendered: list[str]
    source: Location


class Drift(NamedTuple):
    # "stale", "missing", "orphaned", "UTF-16", or "foreign" for a file of ours without the header.
    kind: str
    path: str
    output: Output | None
    on_disk: str | None
    # Whether the file was edited by hand. None if that is not known.
    edited: bool | None = None

    def hunks(self) -> Iterator[Hunk]:
        if self.output is None or self.on_disk is None:
            return
        from generator.base.alignment import line_edits

        old, new = split_lines(self.on_disk), split_lines(self.output.text)
        for start, end, new_start, new_end in line_edits(old, new):
            source = self.output.source_of(new_start + (new_end > new_start))
            yield Hunk(start + 1, old[start:end], new[new_start:new_end], source)


def find_drift(project: Project) -> list[Drift]:
    drifts = []
    for path in sorted({*project.outputs, *project.snapshot.yaml_files(WORKFLOWS)}):
        output = project.outputs.get(path)
        try:
            data = project.snapshot.read(path)
        except WfgenError:
            if output:
                raise
            # A hand-written file that we may not read is not ours to judge.
            continue
        text = None if data is None else decode_loosely(data)
        if output is None:
            kind = "orphaned" if text and header.is_generated(text) else ""
        elif text is None:
            kind = "missing"
        elif not header.is_generated(text):
            kind = "foreign"
        else:
            is_wide = data is not None and b"\0" in data[:4]
            kind = "UTF-16" * is_wide if text.rstrip("\n") == output.text.rstrip("\n") else "stale"
        if kind:
            drifts.append(Drift(kind, path, output, text))
    return drifts
