"""Decides how each line is written: plainly, with printed knobs, or once per group of variants."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from generator.rewrite.infer import holes
from generator.rewrite.infer.align import AlignedLine
from generator.rewrite.infer.holes import Hole, Segments
from generator.rewrite.infer.knob_draft import (
    KnobDraft,
    KnobSpelling,
    Parts,
    Texts,
    express,
    generalised,
    is_surely_meant,
    joined,
    telling,
)
from generator.yamlfile.outline import OutlineLine

_REMOTE_ACTION = re.compile(r"""["']?[\w-]+/\S+@""")
_SCALAR = re.compile(r"""(["']?)(.+?)\1(\s+#.*|\s*)""")
_SCRIPT_KEYS = ("run", "script", "if")
_KEYS_THAT_NAME_JOBS = ("needs", "options", "if")
_LONGEST_VALUE = 100
# More one-off values of one key than this are one piece of drift, and share a switch.
_MOST_ONE_OFFS = 3
_LEAST_REINDENTED_LINES = 4


class Wording(NamedTuple):
    variants: list[str]
    parts: Parts


class _Row:
    """A line that the variants write differently."""

    def __init__(self, node: AlignedLine) -> None:
        self.node, self.block = node, node.first
        self.texts = texts_of(node)
        self.segments = holes.split(self.texts)
        blocks = node.blocks.values()
        self.is_action = any(b.key == "uses" and _REMOTE_ACTION.match(b.value) for b in blocks)
        self.is_flow = any(b.value_at and b.value.startswith(("[", "{")) for b in blocks)

    @property
    def holes(self) -> list[Hole]:
        return [segment for segment in self.segments if isinstance(segment, dict)]

    def can_print(self, hole: Hole) -> bool:
        """Whether a text knob in this hole would print a value, and not build or drop YAML."""
        if self.is_action or len({"".join(text.split()) for text in hole.values()}) == 1:
            return False
        if self.block.kind in ("job", "file", "text", "comment"):
            return True
        if self.is_flow:
            return all(re.fullmatch(r"[^,\[\]{}]+", text) for text in hole.values())
        blocks = self.node.blocks.values()
        same_key = len({(block.key, block.has_key) for block in blocks}) == 1
        scalars = all(block.value[:1] not in "|>&*#" for block in blocks)
        return same_key and scalars and not any(" #" in text for text in hole.values())

    def whole_value(self) -> Segments | None:
        """The line with all of its value as the one hole."""
        shapes, hole = set(), {}
        for variant, block in self.node.blocks.items():
            found = block.value_at and _SCALAR.fullmatch(self.texts[variant], block.value_at)
            if not found or len(found[2]) > _LONGEST_VALUE:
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
        # One word of a sentence is a better knob than the sentence.
        differing = sum(len(text) for each in self.holes for text in each.values())
        values = "".join(hole.values())
        small = " " in values and len(self.holes) == 1 and 2 * differing < len(values)
        return None if small else [before, hole, after]


class Wordings:
    def __init__(
        self, nodes: Iterable[AlignedLine], known: Sequence[KnobDraft], everyone: Sequence[str]
    ):
        self._everyone = everyone
        self._tokens = [token for knob in known if knob.is_distinctive for token in knob.tokens()]
        self._rows = {node: _Row(node) for node in nodes if len(set(texts_of(node).values())) > 1}
        self._earlier: dict[AlignedLine, Sequence[KnobSpelling]] = {}
        # The tokens of each line that prints some, by variant and text.
        self._printed: dict[tuple[str, str], list[KnobSpelling]] = {}

    def discover(self, printed_before: dict[AlignedLine, Sequence[KnobSpelling]]) -> None:
        """Makes the text knobs. `printed_before` has those that a line is known to have had."""
        self._earlier = printed_before
        for row in self._rows.values():
            self._explain(row)
        self._add_indentation()
        tried: set[tuple[tuple[str, str], ...]] = set()
        while candidates := {
            key: (hole, row)
            for row in reversed(self._rows.values())
            for hole in row.holes
            if (key := tuple(hole.items())) not in tried and row.can_print(hole)
        }:
            for key in sorted(candidates, key=_plainest_first):
                tried.add(key)
                self._add_if_repeated(*candidates[key])
        one_offs = [row for row in self._rows.values() if row.holes]
        by_key = Counter(row.block.key for row in one_offs if row.block.kind != "comment")
        for row in one_offs:
            self._add_one_off(row, by_key[row.block.key])
        for row in (row for row in self._rows.values() if not row.holes):
            tokens = [
                t for t in row.segments if isinstance(t, KnobSpelling) and t.knob.is_distinctive
            ]
            self._printed |= {
                (variant, text.strip()): tokens for variant, text in row.texts.items()
            }

    def of(self, node: AlignedLine, kept: Container[AlignedLine]) -> list[Wording]:
        """A node in `kept` has its source line already."""
        row, texts = self._rows.get(node), texts_of(node)
        if node in kept:
            return [Wording(list(texts), [])]
        if row and not row.holes:
            parts = joined(each for each in row.segments if not isinstance(each, dict))
            found = [Wording(list(texts), parts)]
        else:
            found = self._groups(node, texts)
        return [each._replace(parts=self._generalised(node, each)) for each in found]

    def _usable(self, node: AlignedLine) -> list[KnobSpelling]:
        row, key = self._rows.get(node), node.first.key
        tokens = [token for token in self._tokens if token.knob.only_under in ("", key)]
        if row and row.is_action:
            tokens = [token for token in tokens if not "".join(token.values.values()).strip()]
        return [*self._earlier.get(node, ()), *tokens]

    def _groups(self, node: AlignedLine, texts: Texts) -> list[Wording]:
        groups: list[Wording] = []
        for variant, text in texts.items():
            for index, group in enumerate(groups):
                members = [*group.variants, variant]
                parts = express({each: texts[each] for each in members}, self._usable(node))
                if parts is not None:
                    groups[index] = Wording(members, parts)
                    break
            else:
                groups.append(Wording([variant], [text]))
        return groups

    def _generalised(self, node: AlignedLine, wording: Wording) -> Parts:
        tokens, guessed = list(self._earlier.get(node, ())), []
        # A comment that only some copies have often speaks of the others, so it stays as it is.
        partial = len(wording.variants) < len(self._everyone) and node.first.kind != "comment"
        if partial and node.first.key != "uses":
            variant = wording.variants[0]
            tokens += self._printed.get((variant, node.blocks[variant].text.strip()), [])
            guessed = [token for token in self._tokens if self._is_meant(token, node.first)]
        parts = generalised(wording.parts, wording.variants, tokens)
        return generalised(parts, wording.variants, guessed, is_surely_meant)

    def _is_meant(self, token: KnobSpelling, block: OutlineLine) -> bool:
        """A name such as `oracle` may be just a word, except where jobs are named."""
        if token.filter or not token.knob.names_variant or len(token.values) < len(self._everyone):
            return False
        affix = any(not text[:1].isalnum() for text in token.values.values())
        return affix or block.kind == "job" or block.key in _KEYS_THAT_NAME_JOBS

    def _explain(self, row: _Row) -> None:
        tokens = self._usable(row.node)
        if (parts := express(row.texts, tokens)) is not None:
            row.segments = [*parts]
            return
        row.segments = [
            part
            for segment in row.segments
            for part in (
                holes.explained(segment, tokens) if isinstance(segment, dict) else [segment]
            )
        ]

    def _add(self, knob: KnobDraft) -> None:
        tokens = knob.tokens()
        self._tokens += tokens
        for row in self._rows.values():
            if row.holes and telling(row.texts, tokens):
                self._explain(row)

    def _add_indentation(self) -> None:
        shifts = Counter[tuple[tuple[str, str], ...]]()
        for row in self._rows.values():
            indents = {v: len(text) - len(text.lstrip()) for v, text in row.texts.items()}
            least = min(indents.values())
            if row.holes and least < max(indents.values()):
                shifts[tuple((v, " " * (width - least)) for v, width in indents.items())] += 1
        for shift, count in shifts.most_common():
            if count >= _LEAST_REINDENTED_LINES:
                self._add(KnobDraft(dict(shift), names=["indent"]))

    def _add_if_repeated(self, hole: Hole, source: _Row) -> None:
        if hole not in source.holes or max(map(len, hole.values())) > _LONGEST_VALUE:
            return
        rows = [
            row for row in self._rows.values() for each in row.holes if holes.contains(each, hole)
        ]
        in_file_name = any(row.block.kind == "file" for row in rows)
        knob = KnobDraft(hole, names_variant=in_file_name)
        knob.is_distinctive = in_file_name or not is_small_number(hole.values())
        if not knob.is_distinctive:
            rows = [row for row in rows if row.block.key == source.block.key]
            knob.only_under = source.block.key
        prose = sum(row.block.kind == "comment" for row in rows)
        if len(rows) - 0.6 * prose < 2 and not (in_file_name and len(rows) > 1):
            return
        # A letter or two, such as the `v` of `rm -v`, is no value that anyone would name.
        is_scrap = max(map(len, hole.values())) < 4 and not any(
            map(str.isdigit, "".join(hole.values()))
        )
        if is_scrap and not (in_file_name or all(hole.values())):
            return
        values = [row.whole_value() for row in rows]
        if values[0] and all(value and value[1] == values[0][1] for value in values):
            knob.values = holes.merged(values[0][1:2]) or hole
        elif all(values) and all(len(row.holes) > 1 for row in rows) and not in_file_name:
            return
        self._add(knob)

    def _add_one_off(self, row: _Row, with_this_key: int) -> None:
        block = row.block
        is_setting = block.kind in ("key", "step", "item") and block.key not in _SCRIPT_KEYS
        if block.kind not in ("file", "job") and not (
            (block.kind != "comment" and len(self._groups(row.node, row.texts)) > 2)
            or (is_setting and block.has_key and with_this_key <= _MOST_ONE_OFFS)
        ):
            return
        places = [index for index, each in enumerate(row.segments) if isinstance(each, dict)]
        span = slice(places[0], places[-1] + 1)
        hole = holes.merged(row.segments[span])
        assert hole
        if segments := row.whole_value() if is_setting else None:
            row.segments, span, hole = segments, slice(1, 2), holes.merged(segments[1:2]) or hole
        if row.can_print(hole):
            row.segments[span] = KnobDraft(hole).tokens()[:1]


def texts_of(node: AlignedLine) -> dict[str, str]:
    """Without trailing spaces, which are woven apart. On a blank line they are all there is."""
    return {variant: block.text.rstrip() or block.text for variant, block in node.blocks.items()}


def is_small_number(values: Iterable[str]) -> bool:
    """Values that say nothing by themselves, and may be equal in two places by chance."""
    return all(re.fullmatch(r"\d{0,4}|true|false|\W{0,2}|\w", text) for text in values)


def _plainest_first(hole: tuple[tuple[str, str], ...]) -> tuple[int, int, int]:
    """A short token may explain longer ones, and one that all variants have, those of a few."""
    text = "".join(value for _, value in hole)
    return -len(hole), len(text), sum(map(str.isupper, text))
