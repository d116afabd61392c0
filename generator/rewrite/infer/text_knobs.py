"""Decides how each line is written: plainly, with printed knobs, or once per group of variants."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from generator.rewrite.infer import guesses, holes
from generator.rewrite.infer.align import AlignedLine
from generator.rewrite.infer.express import distinguishing, express, generalised
from generator.rewrite.infer.holes import Hole, Segments
from generator.rewrite.infer.knob_draft import KnobDraft, KnobSpelling, Parts, Texts, joined

_SCALAR = re.compile(r"""(["']?)(.+?)\1(\s+#.*|\s*)""")


class LineForm(NamedTuple):
    """One way to write a line, and the variants whose text it gives."""

    variants: list[str]
    parts: Parts


class _Difference:
    """A line that the variants write differently."""

    def __init__(self, aligned: AlignedLine) -> None:
        self.aligned, self.first = aligned, aligned.first
        self.texts = texts_of(aligned)
        self.segments = holes.split(self.texts)
        copies = aligned.copies.values()
        self.is_action = any(map(guesses.pins_action, copies))
        self.is_flow = any(b.value_at and b.value.startswith(("[", "{")) for b in copies)

    @property
    def holes(self) -> list[Hole]:
        return [segment for segment in self.segments if isinstance(segment, dict)]

    def can_print(self, hole: Hole) -> bool:
        """Whether a text knob in this hole would print a value, and not build or drop YAML."""
        if self.is_action or len({"".join(text.split()) for text in hole.values()}) == 1:
            return False
        if self.first.kind in ("job", "file", "text", "comment"):
            return True
        if self.is_flow:
            return all(re.fullmatch(r"[^,\[\]{}]+", text) for text in hole.values())
        copies = self.aligned.copies.values()
        same_key = len({(line.key, line.has_key) for line in copies}) == 1
        scalars = all(line.value[:1] not in "|>&*#" for line in copies)
        return same_key and scalars and not any(" #" in text for text in hole.values())

    def whole_value(self) -> Segments | None:
        """The line with all of its value as the one hole."""
        shapes, hole = set(), {}
        for variant, line in self.aligned.copies.items():
            found = line.value_at and _SCALAR.fullmatch(self.texts[variant], line.value_at)
            if not found or len(found[2]) > guesses.LONGEST_VALUE:
                return None
            shapes.add((found.string[: found.start(2)], found.string[found.end(2) :]))
            hole[variant] = found[2]
        (before, after), *others = shapes
        if (
            others
            or not self.can_print(hole)
            or any(isinstance(s, KnobSpelling) for s in self.segments)
        ):
            return None
        is_one_word = len(self.holes) == 1 and guesses.is_word_of_sentence(self.holes[0], hole)
        return None if is_one_word else [before, hole, after]


class TextKnobs:
    """Finds the text knobs of some lines with `discover`, and then gives each line's forms."""

    def __init__(
        self, lines: Iterable[AlignedLine], known: Sequence[KnobDraft], everyone: Sequence[str]
    ):
        self._everyone = everyone
        self._spellings = [
            spelling for knob in known if knob.is_distinctive for spelling in knob.spellings()
        ]
        self._differences = {
            aligned: _Difference(aligned)
            for aligned in lines
            if len(set(texts_of(aligned).values())) > 1
        }
        self._earlier: dict[AlignedLine, Sequence[KnobSpelling]] = {}
        # The spellings of each line that prints some, by variant and text.
        self._printed: dict[tuple[str, str], list[KnobSpelling]] = {}

    def discover(self, printed_before: dict[AlignedLine, Sequence[KnobSpelling]]) -> None:
        """Makes the text knobs. `printed_before` has those that a line is known to have had."""
        self._earlier = printed_before
        for difference in self._differences.values():
            self._explain(difference)
        self._add_indentation()
        self._add_repeated()
        one_offs = [each for each in self._differences.values() if each.holes]
        by_key = Counter(each.first.key for each in one_offs if each.first.kind != "comment")
        for difference in one_offs:
            self._add_one_off(difference, by_key[difference.first.key])
        for difference in self._differences.values():
            if not difference.holes:
                self._remember_printed(difference)

    def _add_repeated(self) -> None:
        """Each new knob explains parts of other holes, which leaves new holes to try."""
        tried: set[tuple[tuple[str, str], ...]] = set()
        while candidates := {
            key: (hole, difference)
            for difference in reversed(self._differences.values())
            for hole in difference.holes
            if (key := tuple(hole.items())) not in tried and difference.can_print(hole)
        }:
            for key in sorted(candidates, key=_plainest_first):
                tried.add(key)
                self._add_if_repeated(*candidates[key])

    def _remember_printed(self, difference: _Difference) -> None:
        """The same text, in a job that only one variant has, is then written the same way."""
        printed = (each for each in difference.segments if isinstance(each, KnobSpelling))
        spellings = [each for each in printed if each.knob.is_distinctive]
        for variant, text in difference.texts.items():
            self._printed[variant, text.strip()] = spellings

    def forms_of(self, aligned: AlignedLine, kept: Container[AlignedLine]) -> list[LineForm]:
        """A line in `kept` has its source line already."""
        difference, texts = self._differences.get(aligned), texts_of(aligned)
        if aligned in kept:
            return [LineForm(list(texts), [])]
        if difference and not difference.holes:
            parts = joined(each for each in difference.segments if not isinstance(each, dict))
            found = [LineForm(list(texts), parts)]
        else:
            found = self._groups(aligned, texts)
        return [each._replace(parts=self._generalised(aligned, each)) for each in found]

    def _usable(self, aligned: AlignedLine) -> list[KnobSpelling]:
        difference, key = self._differences.get(aligned), aligned.first.key
        spellings = [
            spelling for spelling in self._spellings if spelling.knob.only_under in ("", key)
        ]
        if difference and difference.is_action:
            spellings = [
                spelling for spelling in spellings if not "".join(spelling.values.values()).strip()
            ]
        return [*self._earlier.get(aligned, ()), *spellings]

    def _groups(self, aligned: AlignedLine, texts: Texts) -> list[LineForm]:
        """Variants share a form if the knobs are all that their texts differ in."""
        groups: list[LineForm] = []
        for variant, text in texts.items():
            for index, group in enumerate(groups):
                members = [*group.variants, variant]
                parts = express({each: texts[each] for each in members}, self._usable(aligned))
                if parts is not None:
                    groups[index] = LineForm(members, parts)
                    break
            else:
                groups.append(LineForm([variant], [text]))
        return groups

    def _generalised(self, aligned: AlignedLine, form: LineForm) -> Parts:
        spellings, guessed = list(self._earlier.get(aligned, ())), []
        # A comment that only some copies have often speaks of the others, so it stays as it is.
        partial = len(form.variants) < len(self._everyone) and aligned.first.kind != "comment"
        if partial and aligned.first.key != "uses":
            variant = form.variants[0]
            spellings += self._printed.get((variant, aligned.copies[variant].text.strip()), [])
            guessed = [
                spelling
                for spelling in self._spellings
                if len(spelling.values) >= len(self._everyone)
                and guesses.may_name_variant(spelling, aligned.first)
            ]
        parts = generalised(form.parts, form.variants, spellings)
        return generalised(parts, form.variants, guessed, guesses.is_the_knob)

    def _explain(self, difference: _Difference) -> None:
        """Fills as many of its holes as the knobs so far can."""
        spellings = self._usable(difference.aligned)
        if (parts := express(difference.texts, spellings)) is not None:
            difference.segments = [*parts]
            return
        difference.segments = [
            part
            for segment in difference.segments
            for part in (
                holes.explained(segment, spellings) if isinstance(segment, dict) else [segment]
            )
        ]

    def _add(self, knob: KnobDraft) -> None:
        spellings = knob.spellings()
        self._spellings += spellings
        for difference in self._differences.values():
            if difference.holes and distinguishing(difference.texts, spellings):
                self._explain(difference)

    def _add_indentation(self) -> None:
        shifts = Counter[tuple[tuple[str, str], ...]]()
        for difference in self._differences.values():
            indents = {v: len(text) - len(text.lstrip()) for v, text in difference.texts.items()}
            least = min(indents.values())
            if difference.holes and least < max(indents.values()):
                shifts[tuple((v, " " * (width - least)) for v, width in indents.items())] += 1
        for shift, count in shifts.most_common():
            if count >= guesses.LEAST_REINDENTED_LINES:
                self._add(KnobDraft(dict(shift), names=["indent"]))

    def _add_if_repeated(self, hole: Hole, source: _Difference) -> None:
        if hole not in source.holes or max(map(len, hole.values())) > guesses.LONGEST_VALUE:
            return
        differences = [
            difference
            for difference in self._differences.values()
            for each in difference.holes
            if holes.contains(each, hole)
        ]
        in_file_name = any(difference.first.kind == "file" for difference in differences)
        knob = KnobDraft(hole, names_variant=in_file_name)
        knob.is_distinctive = in_file_name or not guesses.is_small_number(hole.values())
        if not knob.is_distinctive:
            differences = [
                difference for difference in differences if difference.first.key == source.first.key
            ]
            knob.only_under = source.first.key
        if not guesses.is_repeated([difference.first for difference in differences], in_file_name):
            return
        if in_file_name or not guesses.is_stray_letters(hole):
            self._add_widened(knob, differences)

    def _add_widened(self, knob: KnobDraft, differences: list[_Difference]) -> None:
        """A hole that is always part of the same value gives way to that value."""
        values = [difference.whole_value() for difference in differences]
        if values[0] and all(value and value[1] == values[0][1] for value in values):
            knob.values = holes.merged(values[0][1:2]) or knob.values
        elif (
            all(values)
            and all(len(difference.holes) > 1 for difference in differences)
            and not knob.names_variant
        ):
            # Each of these values differs in more than the hole, and is better a knob as a whole.
            return
        self._add(knob)

    def _add_one_off(self, difference: _Difference, with_this_key: int) -> None:
        """A lone difference gets a knob in a name or a setting, or to spare three branches."""
        line = difference.first
        is_setting = guesses.is_setting(line)
        if line.kind not in ("file", "job") and not (
            (line.kind != "comment" and len(self._groups(difference.aligned, difference.texts)) > 2)
            or (is_setting and line.has_key and with_this_key <= guesses.MOST_ONE_OFFS)
        ):
            return
        places = [index for index, each in enumerate(difference.segments) if isinstance(each, dict)]
        span = slice(places[0], places[-1] + 1)
        hole = holes.merged(difference.segments[span])
        assert hole
        if is_setting and (segments := difference.whole_value()):
            difference.segments, span = segments, slice(1, 2)
            hole = holes.merged(segments[span]) or hole
        if difference.can_print(hole):
            difference.segments[span] = KnobDraft(hole).spellings()[:1]


def texts_of(aligned: AlignedLine) -> dict[str, str]:
    """Without trailing spaces, which get a conditional, unless they are all that the line has."""
    return {variant: line.text.rstrip() or line.text for variant, line in aligned.copies.items()}


def _plainest_first(hole: tuple[tuple[str, str], ...]) -> tuple[int, int, int]:
    """A short value may explain longer ones, and one that all variants have, those of a few."""
    text = "".join(value for _, value in hole)
    return -len(hole), len(text), sum(map(str.isupper, text))
