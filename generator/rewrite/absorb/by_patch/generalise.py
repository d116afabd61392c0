"""Rewrites one variant's new text as template source that suits the others too.

This gathers the evidence of where the family prints its knobs, and `guesses` weighs it.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise, product

from generator.rewrite.absorb.edits import Edit
from generator.rewrite.infer import guesses
from generator.rewrite.infer.express import generalised
from generator.rewrite.infer.knob_draft import KnobDraft, KnobSpelling, Parts, source_of
from generator.template.structure import structure_of
from generator.template.syntax import escape
from generator.yamlfile.outline import outline

_NAME = re.compile(r"[\w-]+")
_NEEDED_JOB = re.compile(r"(?<=needs\.)[\w-]+")


class Generaliser:
    def __init__(
        self, known: Sequence[KnobDraft], sources: Mapping[str, str], edits: Sequence[Edit]
    ) -> None:
        self._spellings = [knob.spellings()[0] for knob in known if knob.is_distinctive]
        self._edits = edits
        self._job_sources = cache(self._suffixed_jobs)
        # By variant and text, the template line behind a line that prints only these knobs.
        self._lines: dict[tuple[str, str], Parts] = {}
        printing = cache(lambda path: _printing_lines(sources[path], self._spellings))
        for edit in edits:
            for text, (first, *_) in zip(edit.old, edit.output.body_pieces, strict=True):
                parts = first.site and printing(first.site.file).get(first.site.line)
                if parts and _rendered(parts, edit.variant) == text:
                    self._lines[edit.variant, text] = parts
        self._texts_before: dict[KnobDraft, set[str]] = defaultdict(set)
        for parts in self._lines.values():
            for before, part in pairwise(parts):
                if isinstance(before, str) and isinstance(part, KnobSpelling):
                    self._texts_before[part.knob].add(before)

    def source(self, edit: Edit, text: str) -> str:
        if not edit.variant:
            return escape(text)
        return "\n".join(self._line_source(edit, part) for part in text.split("\n"))

    def _line_source(self, edit: Edit, text: str) -> str:
        """`text` is a line, or the part of one between two printed values."""
        if (edit.variant, text) in self._lines:
            return source_of(self._lines[edit.variant, text])
        fresh = (line for line in edit.new if text in line and line not in edit.old)
        line = text if text in edit.new else next(fresh, text)
        if guesses.is_literal(line):
            return escape(text)
        spellings = [s for s in self._spellings if guesses.is_recognisable(s.values[edit.variant])]
        parts = generalised([text], [edit.variant], spellings, self._is_knob)
        names_jobs = guesses.names_jobs(line)
        # A name at the end of a part of a line is followed by its suffix already.
        is_cut = names_jobs and not line.endswith(text)
        pattern, jobs = _NAME if names_jobs else _NEEDED_JOB, self._job_sources(edit)
        return "".join(
            _with_suffixes(escape(part), pattern, jobs, is_cut and number == len(parts))
            if isinstance(part, str)
            else part.source
            for number, part in enumerate(parts, 1)
        )

    def _is_knob(self, spelling: KnobSpelling, before: str, value: str, after: str) -> bool:
        is_usual = guesses.follows_usual_word(before, self._texts_before[spelling.knob])
        return is_usual or guesses.is_the_knob(spelling, before, value, after)

    def _suffixed_jobs(self, edit: Edit) -> dict[str, str]:
        """The source of each job id with a suffix that is empty here, so only siblings show it."""
        old = edit.output.workflow.jobs
        siblings = [each for each in self._edits if each.output.entry is edit.output.entry]
        empty = [spelling for spelling in self._spellings if not spelling.values[edit.variant]]
        sources: dict[str, str] = {}
        votes = Counter[str]()
        for sibling, spelling in product(siblings, empty):
            value = spelling.values[sibling.variant]
            for job in (job for job in sibling.output.workflow.jobs if value and value in job):
                if (plain := job.replace(value, "")) in old and plain not in sources:
                    sources[plain] = job.replace(value, spelling.source)
                    votes[spelling.source] += 1
        new = (job.key for root in outline(edit.new) for job in root.children if job.kind == "job")
        for suffix, count in votes.most_common(1):
            if guesses.is_usual_suffix(count, len(old)):
                sources |= {job: job + suffix for job in new if job not in old}
        return sources


def _with_suffixes(
    text: str, names: re.Pattern[str], jobs: Mapping[str, str], keeps_end: bool
) -> str:
    def source(name: re.Match[str]) -> str:
        return name[0] if keeps_end and name.end() == len(text) else jobs.get(name[0], name[0])

    return names.sub(source, text)


def _printing_lines(source: str, spellings: Sequence[KnobSpelling]) -> dict[int, Parts]:
    """By number from 1, the lines that print some of these knobs. Other tags count as text."""
    template, texts = structure_of(source), source.split("\n")
    by_source = {spelling.source: spelling for spelling in spellings}
    lines: dict[int, Parts] = {}
    for tag in template.tags:
        if spelling := by_source.get(template.text_of(tag)):
            index = template.lines_of(tag).start
            end = source.rfind("\n", 0, tag.start) + 1 + len(texts[index])
            parts = lines.setdefault(index + 1, [texts[index]])
            # The last part is the rest of the line, which this tag cuts in two.
            parts[-1:] = [source[end - len(parts[-1]) : tag.start], spelling, source[tag.end : end]]
    return lines


def _rendered(parts: Parts, variant: str) -> str:
    return "".join(p if isinstance(p, str) else p.values.get(variant, "") for p in parts)
