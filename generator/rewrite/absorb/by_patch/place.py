"""Absorbs edits in hand-written templates, loops and macros too, by changing only their text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from generator.base.alignment import line_edits, shared_ends
from generator.base.errors import WfgenError, counted
from generator.base.text import split_lines
from generator.family import header
from generator.family.model import Family
from generator.rewrite import knobs
from generator.rewrite.absorb.by_patch.habits import Habits
from generator.rewrite.absorb.by_patch.tracer import Patch, Spot, Tracer
from generator.rewrite.absorb.edits import Edit
from generator.rewrite.draft import Draft
from generator.rewrite.infer import naming
from generator.rewrite.infer.knob_draft import KnobDraft, express, source_of
from generator.rewrite.inlining import Splice, spliced
from generator.yamlfile.outline import outline


class Decision(NamedTuple):
    """What the user said to do with an edit that only some variants have."""

    all_variants: bool = False
    why: str | None = None


class Unplaceable(WfgenError):
    pass


def place_by_patch(
    draft: Draft, family: Family, edits: Sequence[Edit], decision: Decision
) -> list[Edit]:
    """Returns the files whose edits need a choice that was not made. Then it changes nothing."""
    return _Splicer(draft, family, edits, decision).run()


class _Splicer:
    def __init__(
        self, draft: Draft, family: Family, edits: Sequence[Edit], decision: Decision
    ) -> None:
        self.draft, self.family, self.decision = draft, family, decision
        self.sources = dict(draft.project.engine.sources)
        self.tracer = Tracer(self.sources, edits)
        self.known = knobs.known_knobs(family, self.sources)
        self.habits = Habits(self.known, self.sources, edits)
        self.tokens = [t for knob in self.known if knob.is_distinctive for t in knob.tokens()]
        self.switches: dict[frozenset[str], KnobDraft] = {}

    def run(self) -> list[Edit]:
        splices: dict[str, list[Splice]] = {}
        undecided: list[Edit] = []
        for spot, texts in self._placed().items():
            source = self._common(spot, texts)
            if source is None and self.decision.all_variants:
                source = self._for_all(spot, texts)
            elif source is None and self.decision.why:
                source = self._conditional(spot, texts)
            if source is None:
                undecided += texts
            else:
                splices.setdefault(spot.file, []).append((spot.start, spot.end, source))
        if undecided:
            return list(dict.fromkeys(undecided))
        for path, each in splices.items():
            self.draft.write(path, spliced(self.sources[path], _joined(each)))
        overlays = knobs.overlay_paths(self.family)
        for knob in self.switches.values():
            knobs.declare(
                self.draft, self.family.file.path, overlays, knob, self.decision.why or ""
            )
        return []

    def _placed(self) -> dict[Spot, dict[Edit, str]]:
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
        placed: dict[Spot, dict[Edit, str]] = {}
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
        return placed

    def _is_private(self, spot: Spot, edit: Edit) -> bool:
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

    def _common(self, spot: Spot, texts: dict[Edit, str]) -> str | None:
        """Source that gives each file its text, if all that render the spot have the same edit."""
        if texts.keys() != self.tracer.uses(spot).keys():
            return None
        if len({edit.variant for edit in texts}) < len(texts) and len(set(texts.values())) == 1:
            return source_of([*set(texts.values())])
        return self._expressed(texts)

    def _expressed(self, texts: dict[Edit, str]) -> str | None:
        by_variant = {edit.variant: text for edit, text in texts.items()}
        if len(by_variant) == 1 or any(by_variant[e.variant] != text for e, text in texts.items()):
            return (
                self.habits.source(*next(iter(texts.items())))
                if len(set(texts.values())) == 1
                else None
            )
        lines = {variant: text.split("\n") for variant, text in by_variant.items()}
        if len({len(each) for each in lines.values()}) > 1:
            return None
        rows = [
            express(dict(zip(lines, row, strict=True)), self.tokens)
            for row in zip(*lines.values(), strict=True)
        ]
        return None if None in rows else "\n".join(source_of(row or []) for row in rows)

    def _for_all(self, spot: Spot, texts: dict[Edit, str]) -> str:
        old = self.sources[spot.file][spot.start : spot.end]
        if source := self._expressed(texts):
            return source
        first, *others = (self.habits.source(edit, text) for edit, text in texts.items())
        longest = max([first, *others], key=len)
        lines = split_lines(longest)
        if not longest or (
            not old
            and all(
                c == d for o in (first, *others) for _, _, c, d in line_edits(lines, split_lines(o))
            )
        ):
            return longest
        raise WfgenError(
            "the variants were edited in different ways here",
            self.tracer.location(spot),
            "Edit them alike, or keep the difference with --why.",
        )

    def _conditional(self, spot: Spot, texts: dict[Edit, str]) -> str:
        old = self.sources[spot.file][spot.start : spot.end]
        groups: list[dict[Edit, str]] = []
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
        end = "\n" if spot.whole else ""
        if not spot.whole and not any("!{{" in source for source in sources):
            before, after, (*sources, old) = _shared_edges([*sources, old])
        tests = [
            self._switch(group, spot, source or old)
            for group, source in zip(groups, sources, strict=False)
        ]
        if sources == [""]:
            return f"{before}{{% if not {tests[0]} %}}{end}{old}{{% endif %}}{end}{after}"
        branches = "".join(
            f"{{% {'elif' if index else 'if'} {test} %}}{end}{source}"
            for index, (test, source) in enumerate(zip(tests, sources, strict=True))
        )
        otherwise = f"{{% else %}}{end}{old}" if old else ""
        return f"{before}{branches}{otherwise}{{% endif %}}{end}{after}"

    def _switch(self, group: dict[Edit, str], spot: Spot, text: str) -> str:
        variants = frozenset(edit.variant for edit in group)
        if any(not edit.variant for edit in self.tracer.uses(spot)):
            message = "a `once` workflow renders this line too, and it sees no knobs"
            raise Unplaceable(
                message,
                self.tracer.location(spot),
                "Make the change here by hand, or use --all-variants.",
            )
        if variants not in self.switches:
            source = self.sources[spot.file]
            line = text if spot.whole else source[source.rfind("\n", 0, spot.start) + 1 : spot.end]
            block = outline(split_lines(re.sub(r"!\{\{.*?\}\}", "", line)) or [""])[0]
            name = naming.slug(
                block.title if block.key == "name" else f"own {block.key or block.text}"
            )
            knob = KnobDraft(
                {v.name: v.name in variants for v in self.family.variants},
                names=[name or "own_text"],
            )
            naming.name_all([knob], (each.name for each in (*self.known, *self.switches.values())))
            self.switches[variants] = knob
        return self.switches[variants].name


def _joined(splices: list[Splice]) -> list[Splice]:
    """Neighbouring lines that the same variants lose share one conditional."""
    joined: list[Splice] = []
    for start, end, text in sorted(splices):
        opener, _, rest = text.partition("\n")
        last = joined[-1] if joined and joined[-1][1] == start else None
        if last and opener.startswith("{% if not ") and last[2].startswith(f"{opener}\n"):
            joined[-1] = (last[0], end, last[2].removesuffix("{% endif %}\n") + rest)
        else:
            joined.append((start, end, text))
    return joined


def _shared_edges(texts: list[str]) -> tuple[str, str, list[str]]:
    """The words that all texts start with, those that they end with, and what is left of each."""
    words = [re.findall(r"\s*\S+|\s+", text) for text in texts]
    start, end = shared_ends(words)
    middles = ["".join(each[start : len(each) - end]) for each in words]
    before = "".join(words[0][:start])
    if all(middle.startswith(" ") for middle in middles):
        before, middles = before + " ", [middle[1:] for middle in middles]
    return before, "".join(words[0][len(words[0]) - end :]), middles
