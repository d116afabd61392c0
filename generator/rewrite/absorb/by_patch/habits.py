"""Rewrites one variant's new text as template source that suits the others too."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product

from generator.rewrite.absorb.edits import Edit
from generator.rewrite.infer.knob_draft import (
    KnobDraft,
    KnobSpelling,
    generalised,
    is_surely_meant,
    source_of,
)
from generator.template.syntax import escape
from generator.yamlfile.outline import outline

_NAME = re.compile(r"[\w-]+")


class Habits:
    """Where the templates print knobs. An empty suffix shows nowhere else that it belongs."""

    def __init__(
        self, known: Sequence[KnobDraft], sources: Mapping[str, str], edits: Sequence[Edit]
    ) -> None:
        self._tokens = [knob.tokens()[0] for knob in known if knob.is_distinctive]
        self._edits = edits
        # The template line behind each rendered line that prints nothing but these tokens.
        self._lines: dict[tuple[str, str], str] = {}
        source_lines = {path: text.split("\n") for path, text in sources.items()}
        for edit in edits:
            for text, (first, *_) in zip(edit.old, edit.output.body_pieces, strict=True):
                line = source_lines[first.site.file][first.site.line - 1] if first.site else ""
                if "!{{" in line and self._rendered(line, edit.variant) == text:
                    self._lines[edit.variant, text] = line
        self._job_names = cache(self._suffixed_jobs)

    def source(self, edit: Edit, text: str) -> str:
        if not edit.variant:
            return escape(text)
        names = self._job_names(edit)
        return "\n".join(self._part(edit, part, names) for part in text.split("\n"))

    def _part(self, edit: Edit, text: str, names: dict[str, str]) -> str:
        """`text` is a line, or the part of one between two printed values."""
        if (edit.variant, text) in self._lines:
            return self._lines[edit.variant, text]
        fresh = (line for line in edit.new if text in line and line not in edit.old)
        line = text if text in edit.new else next(fresh, text)
        # A comment that names a sibling file means that file, whichever variant it stands in.
        if line.lstrip().startswith("#") or "uses:" in line:
            return escape(text)
        tokens = [token for token in self._tokens if len(token.values[edit.variant].strip()) > 2]

        def is_meant(token: KnobSpelling, before: str, value: str, after: str) -> bool:
            habit = "".join(before.split(" ")[-2:] if before.endswith(" ") else before.split()[-1:])
            seen = habit and any(
                habit + token.source in old.replace(" !{{", "!{{") for old in self._lines.values()
            )
            return bool(seen) or is_surely_meant(token, before, value, after)

        source = source_of(generalised([text], [edit.variant], tokens, is_meant))
        # A suite or a folder often has a job's name, and does not follow its suffix.
        if not re.match(r"\s*(- )?([\w-]+:?$|(name|needs|if):|[(!&|]|contains)", line):
            return re.sub(
                r"(?<=needs\.)[\w-]+", lambda found: names.get(found[0], found[0]), source
            )
        # A name at the end of a part is followed by its suffix already.
        is_cut = not line.endswith(text)
        return _NAME.sub(
            lambda f: f[0] if is_cut and f.end() == len(source) else names.get(f[0], f[0]), source
        )

    def _rendered(self, line: str, variant: str) -> str:
        for token in self._tokens:
            line = line.replace(token.source, token.values.get(variant, ""))
        return line

    def _suffixed_jobs(self, edit: Edit) -> dict[str, str]:
        """The source of each job id that has a suffix which is empty in this variant."""
        old = edit.output.workflow.jobs
        siblings = [each for each in self._edits if each.output.entry is edit.output.entry]
        unseen = [token for token in self._tokens if not token.values[edit.variant]]
        names: dict[str, str] = {}
        votes = Counter[str]()
        for sibling, token in product(siblings, unseen):
            value = token.values[sibling.variant]
            for job in (job for job in sibling.output.workflow.jobs if value and value in job):
                if (plain := job.replace(value, "")) in old and plain not in names:
                    names[plain] = job.replace(value, token.source)
                    votes[token.source] += 1
        new = (b.key for root in outline(edit.new) for b in root.children if b.kind == "job")
        for suffix, count in votes.most_common(1):
            if 2 * count >= len(old):
                names |= {job: job + suffix for job in new if job not in old}
        return names
