"""Plans what `port` writes: each twin's new bytes, and the edits that are left to a person."""

from __future__ import annotations

import codecs
import posixpath
from collections import defaultdict
from collections.abc import Iterable

from generator.base.errors import Location, WfgenError, nearest
from generator.base.text import spliced_lines
from generator.twins.carry import carry
from generator.twins.copies import Copies, Copy
from generator.twins.lacking import Search, Twin
from generator.twins.outcome import LineSplice, Outcome, State


def refuse_unfit(copies: Copies, files: list[str], to: list[str]) -> None:
    """A file that was asked for by name is never skipped in silence."""
    for path in (*files, *to):
        copy, place = copies.files.get(path), Location(path)
        if path in copies.unreadable or (copy and not copies.is_readable(copy)):
            raise copies.unreadable[path]
        if copy is None:
            name, names = posixpath.basename(path), map(posixpath.basename, copies.files)
            match = nearest(name, names)
            remedy = "Name a file in .github/workflows that is no symbolic link."
            remedy = f"Did you mean '{match}'? {remedy}" if match else remedy
            raise WfgenError("there is no such workflow", place, remedy)
        if copy.is_rendered:
            remedy = "Make the edit in one rendered file, and run `wfgen absorb --all-variants`."
            raise WfgenError("wfgen renders this file", place, remedy)
        if copy.is_new and path in files:
            remedy = "Commit it before you edit it, or give a later --base."
            raise WfgenError("the base lacks this file, so it has no edits", place, remedy)
    if len({*files, *to}) == 1 and files and to:
        raise WfgenError("a file is not its own copy", Location(to[0]), "Give --to another.")


class Port:
    """Applies, in memory, the edits that the search finds lacking."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.twins = search.twins()
        # The new state of each copy that changes.
        self.results: dict[Copy, Copy] = {}
        # What happened, which differs from `twins` where one edit met another or broke the copy.
        self.carried: list[Twin] = []
        # For each copy, the files whose edits it took.
        self._origins: dict[Copy, set[Copy]] = defaultdict(set)
        # Those that lack an edit only once a twin of theirs has it, and that file's new state.
        self.passed_on: list[Twin] = []
        for twin in self.twins:
            if self._apply(twin):
                self._origins[twin.copy].add(twin.file)
        self._pass_on()

    def left(self, twin: Twin) -> list[Outcome]:
        """What a person must look at. Whoever names a copy expects all edits to reach it."""
        return [
            outcome
            for outcome in twin.outcomes
            if outcome.state in (State.BY_HAND, State.DIVERGED)
            or (self.search.to and is_own_value(outcome))
        ]

    def latest(self, copy: Copy) -> Copy:
        first = self.search.copies.files[copy.path]
        return self.results.get(first, first)

    def _pass_on(self) -> None:
        """To the twins of twins, which a second run would otherwise find lacking."""
        search = self.search
        if not self.results:
            return
        offered = {copy: {copy, *search.sources_of(copy)} for copy in search.targets}
        for twin in search.doubtful:
            offered[twin.copy].discard(twin.file)
        pending = list(self.results)
        for file in pending:
            if search.files and file.path not in search.files:
                continue
            origins = self._origins[file]
            for copy in (copy for copy in search.targets if not origins <= offered[copy]):
                if search.copies.twins_among(copy, [file]) and search.copies.is_readable(copy):
                    offered[copy] |= origins
                    source = self.results[file]
                    twin = Twin(source, copy, carry(source.edited, copy.edited))
                    if not search.is_doubtful(twin) and self._apply(twin):
                        self._origins[copy] |= origins
                        self.passed_on.append(twin)
                        pending.append(copy)

    def _apply(self, twin: Twin) -> bool:
        """Returns whether the copy changed."""
        copy, outcomes = self.latest(twin.copy), twin.outcomes
        if copy is not twin.copy:
            outcomes = carry(twin.file.edited, copy.edited)
        wanted = [outcome for outcome in outcomes if outcome.splices]
        result = _with(copy, wanted)
        if wanted and result.faults and (broken := result.faults - copy.faults):
            kept, why = _sound_part(copy, wanted), min(broken)
            outcomes = [
                Outcome(each.edit, State.BY_HAND, why=why)
                if each.splices and each not in kept
                else each
                for each in outcomes
            ]
            result = _with(copy, kept)
        self.carried.append(Twin(twin.file, copy, outcomes))
        if result.data != copy.data:
            self.results[twin.copy] = result
        return result.data != copy.data


def is_own_value(outcome: Outcome) -> bool:
    """Whether all of the edit, or a line of it, met a value that was always the copy's own."""
    return outcome.state is State.OWN_VALUE or bool(outcome.state is State.LACKING and outcome.why)


def _sound_part(copy: Copy, outcomes: list[Outcome]) -> list[Outcome]:
    """Those of the edits that add no fault to the copy."""

    def is_sound(some: list[Outcome]) -> bool:
        return _with(copy, some).faults <= copy.faults

    # Mostly one edit is to blame, and others may hold only together, like a job's id and `needs`.
    for culprit in outcomes:
        if is_sound(rest := [each for each in outcomes if each is not culprit]):
            return rest
    kept: list[Outcome] = []
    # Twice, since an edit may need one below it.
    for outcome in outcomes * 2:
        if outcome not in kept and is_sound([*kept, outcome]):
            kept.append(outcome)
    return [outcome for outcome in outcomes if outcome in kept]


def _with(copy: Copy, outcomes: list[Outcome]) -> Copy:
    splices = [splice for outcome in outcomes for splice in outcome.splices]
    if not splices:
        return copy
    return Copy(copy.path, copy.old, _spliced_bytes(copy.data, splices), copy.allowed)


def _spliced_bytes(data: bytes, splices: Iterable[LineSplice]) -> bytes:
    """A new line ends as the one that it replaces, or else as the one above it."""
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    lines = [line.decode() for line in data.removeprefix(mark).splitlines(keepends=True)] or [""]
    ends = [line[len(line.rstrip("\r\n")) :] for line in lines]
    is_unended = not ends[-1]
    if is_unended:
        ends[-1] = ends[-2] if len(ends) > 1 else "\n"
        lines[-1] += ends[-1]

    def ended(splice: LineSplice) -> LineSplice:
        end = ends[splice.start if splice.end > splice.start else max(splice.start - 1, 0)]
        return splice._replace(lines=[line + end for line in splice.lines])

    result = spliced_lines(lines, map(ended, splices))
    if is_unended and result:
        result[-1] = result[-1].rstrip("\r\n")
    return mark + "".join(result).encode()
