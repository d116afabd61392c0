"""Rewrites one variant's new text as template source that suits the others too."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from generator.family.syntax import escape
from generator.rewrite.edits import Edit
from generator.weave.outline import outline
from generator.weave.tokens import Knob, generalised, source_of

_NAME = re.compile(r"[\w-]+")


class Habits:
    """Where the templates print knobs. An empty suffix shows nowhere else that it belongs."""

    def __init__(
        self, known: Sequence[Knob], sources: Mapping[str, str], edits: Sequence[Edit]
    ) -> None:
        self._tokens = [knob.tokens()[0] for knob in known if knob.is_distinctive]
        self._edits = edits
        self._lines: dict[tuple[str, str], str] = {}
        for edit in edits:
            for text, pieces in zip(edit.old, edit.output.body_pieces, strict=True):
                site = pieces[0].site
                line = (
                    sources[site.file].split("\n")[site.line - 1] if site and self._tokens else ""
                )
                if "!{{" in line and self._rendered(line, edit.variant) == text:
                    self._lines[edit.variant, text] = line

    def source(self, edit: Edit, text: str) -> str:
        if not edit.variant:
            return escape(text)
        names = self._job_names(edit)
        return "\n".join(self._line(edit.variant, line, names) for line in text.split("\n"))

    def _line(self, variant: str, line: str, names: dict[str, str]) -> str:
        if (variant, line) in self._lines:
            return self._lines[variant, line]
        # A comment that names a sibling file means that file, whichever variant it stands in.
        tokens = [
            t for t in self._tokens if not line.lstrip().startswith("#") and "uses:" not in line
        ]
        parts = generalised(
            [line], [variant], [t for t in tokens if len(t.values[variant].strip()) > 2]
        )
        source = source_of(parts)
        # A suite or a folder often has a job's name, and does not follow its suffix.
        named = re.match(r"\s*(- )?([\w-]+:?$|(name|needs|if):|[(!&|]|contains)", line)
        return _NAME.sub(lambda found: names.get(found[0], found[0]), source) if named else source

    def _rendered(self, line: str, variant: str) -> str:
        for token in self._tokens:
            line = line.replace(token.source, token.values.get(variant, ""))
        return line

    def _job_names(self, edit: Edit) -> dict[str, str]:
        """The source of each job id that has a suffix which is empty in this variant."""
        old, new = (
            [b.key for root in outline(s) for b in root.children if b.kind == "job"]
            for s in (edit.old, edit.new)
        )
        names: dict[str, str] = {}
        votes = Counter[str]()
        for other in (
            o for o in self._edits if o.output.entry is edit.output.entry and o is not edit
        ):
            for token in (
                t for t in self._tokens if not t.values[edit.variant] and t.values[other.variant]
            ):
                value = token.values[other.variant]
                for job in (job for job in other.output.workflow.jobs if value in job):
                    if job.replace(value, "") in old and job.replace(value, "") not in names:
                        names[job.replace(value, "")] = job.replace(value, token.source)
                        votes[token.source] += 1
        for suffix, count in votes.most_common(1):
            if 2 * count >= len(old):
                names |= {job: job + suffix for job in new if job not in old}
        return names
