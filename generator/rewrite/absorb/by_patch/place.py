"""Absorbs edits in hand-written templates, loops and macros too, by changing only their text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from generator.base.alignment import shared_ends
from generator.base.errors import WfgenError, counted
from generator.base.text import Splice, spliced
from generator.family import header
from generator.family.model import Family
from generator.rewrite import knobs
from generator.rewrite.absorb.by_patch.tracer import Patch, Spot, Tracer
from generator.rewrite.absorb.edits import OutputEdit
from generator.rewrite.draft import Draft
from generator.rewrite.infer import naming
from generator.rewrite.infer.conditionals import Branch, TemplateLine, Test
from generator.rewrite.infer.express import express
from generator.rewrite.infer.knob_draft import KnobDraft, source_of
from generator.rewrite.infer.naming.difference import Difference
from generator.rewrite.infer.naming.shared_switches import stem
from generator.rewrite.infer.naming.switch_rules import subject_of
from generator.rewrite.infer.writer import conditional_source
from generator.template.syntax import tags_in
from generator.yamlfile.outline import OutlineLine, clipped


class Decision(NamedTuple):
    """What the user said to do with an edit that only some variants have."""

    all_variants: bool = False
    why: str | None = None
    # For a switch of several edits, if one of them should not name it. It may exist already.
    switch_name: str = ""


class Unplaceable(WfgenError):
    """No change of a template makes the edit, and only that edit."""


def place_by_patch(
    draft: Draft, family: Family, edits: Sequence[OutputEdit], decision: Decision
) -> list[OutputEdit]:
    """Returns the files whose edits need a choice that was not made. Then it changes nothing."""
    return _Patcher(draft, family, edits, decision).run()


class _Guarded(NamedTuple):
    """A conditional that is to replace a spot, once its switches have names."""

    spot: Spot
    branches: list[tuple[Test | None, list[str]]]
    # The words of the spot that stay outside it.
    before: str = ""
    after: str = ""
    # Whether it only keeps the old text for the variants that did not delete it.
    is_deletion: bool = False

    @property
    def splice(self) -> Splice:
        pieces = conditional_source(self.branches, end="\n" if self.spot.whole else "")
        return self.spot.start, self.spot.end, "".join([self.before, *pieces, self.after])


class _Patcher:
    def __init__(
        self, draft: Draft, family: Family, edits: Sequence[OutputEdit], decision: Decision
    ) -> None:
        self.draft, self.family, self.decision = draft, family, decision
        self.sources = dict(draft.project.engine.sources)
        self.tracer = Tracer(self.sources, edits)
        self.known = knobs.known_knobs(family, self.sources)
        self.spellings = [t for knob in self.known if knob.is_distinctive for t in knob.spellings()]
        # By the variants in which each is true.
        self.switches: dict[frozenset[str], KnobDraft] = {}
        # For naming: the edit behind each spot, and the edits behind each switch.
        self.patches: dict[tuple[Spot, OutputEdit], Patch] = {}
        self.switched: dict[KnobDraft, list[Patch]] = {}

    def run(self) -> list[OutputEdit]:
        splices: dict[str, list[Splice]] = {}
        guarded: list[_Guarded] = []
        undecided: list[OutputEdit] = []
        for spot, texts in self._placed().items():
            source = self._common(spot, texts)
            if source is None and self.decision.why:
                guarded.append(self._conditional(spot, texts))
                continue
            if source is None:
                undecided += texts
            else:
                splices.setdefault(spot.file, []).append((spot.start, spot.end, source))
        if undecided:
            return list(dict.fromkeys(undecided))
        for switch, patches in self.switched.items():
            name = self.decision.switch_name
            if any(knob.name == name and knob.values == switch.values for knob in self.known):
                switch.name, switch.is_new = name, False
            switch.names = [name] * bool(name and patches[1:]) + _switch_names(patches)
        new = [switch for switch in self.switched if switch.is_new]
        naming.name_all(new, (knob.name for knob in self.known))
        for conditional in _joined(guarded):
            splices.setdefault(conditional.spot.file, []).append(conditional.splice)
        for path, each in splices.items():
            self.draft.write(path, spliced(self.sources[path], each))
        overlays = knobs.overlay_paths(self.family)
        for knob in new:
            knobs.declare(
                self.draft, self.family.file.path, overlays, knob, self.decision.why or ""
            )
        return []

    def _placed(self) -> dict[Spot, dict[OutputEdit, str]]:
        """The new text of each spot, in the files that edit it."""
        patches = list(self.tracer.patches())
        votes = Counter(
            (spot, patch.edit, text)
            for patch in patches
            for spot, text in dict.fromkeys(patch.options)
        )
        voters = Counter(
            spot
            for (spot, edit, _), count in votes.items()
            if count == self.tracer.uses(spot)[edit]
        )
        placed: dict[Spot, dict[OutputEdit, str]] = {}
        for patch in patches:
            whole = [
                (spot, text)
                for spot, text in patch.options
                if votes[spot, patch.edit, text] == self.tracer.uses(spot)[patch.edit]
            ]
            if not whole:
                raise self._unplaceable(patch)
            # The same edit in two variants has to land in one spot.
            ranks = [(voters[spot], self._is_private(spot, patch.edit)) for spot, _ in whole]
            spot, text = whole[ranks.index(max(ranks))]
            placed.setdefault(spot, {})[patch.edit] = text
            self.patches.setdefault((spot, patch.edit), patch)
        return placed

    def _is_private(self, spot: Spot, edit: OutputEdit) -> bool:
        """Whether no other kind of workflow renders it."""
        return all(user.output.entry is edit.output.entry for user in self.tracer.uses(spot))

    def _unplaceable(self, patch: Patch) -> Unplaceable:
        edit, index = patch.edit, min(patch.line, len(patch.edit.old) - 1)
        place = f"{edit.output.path}:{edit.became.get(index, index) + header.LINES + 1}"
        if patch.options:
            spot = patch.options[0][0]
            times = counted(self.tracer.uses(spot)[edit], "place")
            message = f"this line is used in {times} of one file, which were not all edited alike"
            location = self.tracer.location(spot)
        else:
            message, location = "the edited text is computed here", edit.source_of(index)
        remedy = "Change this line, or the value that it prints, and run `wfgen render`."
        return Unplaceable(message, location, remedy, [f"the edit is at {place}"])

    def _common(self, spot: Spot, texts: dict[OutputEdit, str]) -> str | None:
        """Source that gives each file its text, if all that render the spot have the same edit."""
        # With --all-variants, an unedited file that renders the spot, as through a macro, follows.
        users = {user for user in self.tracer.uses(spot) if user or not self.decision.all_variants}
        if texts.keys() != users:
            return None
        if len({edit.variant for edit in texts}) < len(texts) and len(set(texts.values())) == 1:
            return source_of([*set(texts.values())])
        return self._expressed(texts)

    def _expressed(self, texts: dict[OutputEdit, str]) -> str | None:
        by_variant = {edit.variant: text for edit, text in texts.items()}
        if len(by_variant) == 1 or any(by_variant[e.variant] != text for e, text in texts.items()):
            return source_of([*set(texts.values())]) if len(set(texts.values())) == 1 else None
        lines = {variant: text.split("\n") for variant, text in by_variant.items()}
        if len({len(each) for each in lines.values()}) > 1:
            return None
        rows = [
            express(dict(zip(lines, row, strict=True)), self.spellings)
            for row in zip(*lines.values(), strict=True)
        ]
        return None if None in rows else "\n".join(source_of(row or []) for row in rows)

    def _conditional(self, spot: Spot, texts: dict[OutputEdit, str]) -> _Guarded:
        old = self.sources[spot.file][spot.start : spot.end]
        groups: list[dict[OutputEdit, str]] = []
        for edit, text in texts.items():
            group = next(
                (g for g in groups if self._expressed({**g, edit: text}) is not None), None
            )
            if group is None:
                groups.append(group := {})
            group[edit] = text
        sources = [self._expressed(group) or "" for group in groups]
        if texts.keys() == self.tracer.uses(spot).keys():
            old = sources.pop()
        before = after = ""
        if not spot.whole and not any(map(tags_in, sources)):
            before, after, (*sources, old) = _shared_edges([*sources, old])
        tests = [self._test(group, spot) for group in groups[: len(sources)]]
        if sources == [""]:
            everyone = frozenset(variant.name for variant in self.family.variants)
            kept = tests[0].negated(everyone)
            return _Guarded(spot, [(kept, [old])], before, after, is_deletion=True)
        branches: list[tuple[Test | None, list[str]]] = [
            (test, [source]) for test, source in zip(tests, sources, strict=True)
        ]
        return _Guarded(spot, [*branches, (None, [old])] if old else branches, before, after)

    def _test(self, group: dict[OutputEdit, str], spot: Spot) -> Test:
        """All edits that the same variants made share one switch."""
        variants = frozenset(edit.variant for edit in group)
        if any(not edit.variant for edit in self.tracer.uses(spot)):
            message = "a `once` workflow renders this line too, and it sees no knobs"
            raise Unplaceable(
                message,
                self.tracer.location(spot),
                "Make the change here by hand, or use --all-variants.",
            )
        if variants not in self.switches:
            values = {variant.name: variant.name in variants for variant in self.family.variants}
            self.switches[variants] = KnobDraft(values)
        switch = self.switches[variants]
        self.switched.setdefault(switch, []).append(self.patches[spot, next(iter(group))])
        return Test("{}", variants, switch)


def _switch_names(patches: list[Patch]) -> list[str]:
    """As inference would name the first of these edits that is more than comments and layout."""
    for patch in patches:
        old, new = _lines_of(patch)
        if not all(line.is_trivia for line in (*old, *new)):
            break
    own, *others = (
        Branch(frozenset(), [TemplateLine([], {}) for _ in lines], lines)
        for lines in (new, old)
        if lines
    )
    names = subject_of(Difference(own, others)).names
    # The switch is true where the edit was made, so that of a deletion says what is missing.
    return list(names) if new else [f"skip_{stem(name)}" for name in names]


def _lines_of(patch: Patch) -> tuple[list[OutlineLine], list[OutlineLine]]:
    """The outermost lines that the edit took away, and those that it put in their place."""
    edit, at = patch.edit, patch.line
    spot = patch.options[0][0]
    is_change = edit.changes(at) and not (spot.whole and spot.start == spot.end)
    gaps = (gap for gap in edit.gaps if gap[0] <= at <= gap[1] and not is_change)
    new_at = edit.became.get(at, at)
    start, end, new_start, new_end = next(gaps, (at, at + 1, new_at, new_at + 1))
    return (
        clipped(edit.outlines[0], range(start, end)),
        clipped(edit.outlines[1], range(new_start, new_end)),
    )


def _joined(conditionals: list[_Guarded]) -> list[_Guarded]:
    """Neighbouring lines that the same variants lose share one conditional."""
    joined: list[_Guarded] = []
    for each in sorted(conditionals, key=lambda each: each.spot):
        if joined and _continues(joined[-1], each):
            last = joined.pop()
            last.branches[0][1].extend(each.branches[0][1])
            each = last._replace(spot=last.spot._replace(end=each.spot.end))
        joined.append(each)
    return joined


def _continues(first: _Guarded, second: _Guarded) -> bool:
    """Whether both keep whole old lines under the same one condition, with nothing between."""
    ours, theirs = first.spot, second.spot
    return (
        (ours.file, ours.end) == (theirs.file, theirs.start)
        and all(each.is_deletion and each.spot.whole for each in (first, second))
        and first.branches[0][0] == second.branches[0][0]
    )


def _shared_edges(texts: list[str]) -> tuple[str, str, list[str]]:
    """The words that all texts start with, those that they end with, and what is left of each."""
    words = [re.findall(r"\s*\S+|\s+", text) for text in texts]
    start, end = shared_ends(words)
    middles = ["".join(each[start : len(each) - end]) for each in words]
    before = "".join(words[0][:start])
    if all(middle.startswith(" ") for middle in middles):
        before, middles = before + " ", [middle[1:] for middle in middles]
    return before, "".join(words[0][len(words[0]) - end :]), middles
