"""Gives a twin the lines that a file has gained, unless it has them already."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from generator.base.alignment import text_likeness
from generator.twins.edits import Edit
from generator.twins.indentation import Indenter, shifted
from generator.twins.outcome import Splice, State
from generator.twins.pair import Pair
from generator.twins.pairing import Text, owner_of, twin_lines
from generator.twins.placing import Partner, position_of, runs_of
from generator.yamlfile.outline import OutlineLine, indent_of

# From this share of words on, a line that the twin always had is the one that we have only now.
_SAME_NEW_LINE = 0.9


class Inserter:
    def __init__(self, pair: Pair) -> None:
        self._pair, self.file, self.twin = pair, pair.file, pair.twin
        self.before, self.now = pair.before, pair.now
        self._indenter = Indenter(pair)

    def insertions(self, edit: Edit) -> Iterator[Splice | State]:
        new = self.file.new
        fresh = [index for index in edit.new if index not in self.file.was]
        present = self._present(fresh)
        for run in runs_of(new, [index for index in fresh if index not in present]):
            if present and all(node.kind == "blank" for node in run):
                continue
            position = position_of(run, new, self.twin.new, self._partner)
            if position is None:
                yield State.OWN_PART
                continue
            shifts = self._indenter.shifts(run, position.shift)
            lines = list(map(shifted, map(self._pair.new_line, run), shifts))
            yield Splice(position.at, position.at, lines)

    def _present(self, fresh: list[int]) -> set[int]:
        """Those of the new lines that stand in a block which the twin has already."""
        among, present = set(fresh), set[int]()
        for node in (self.file.new.nodes[index] for index in fresh):
            owner = owner_of(node)
            if owner and owner.index in among:
                present.update([node.index] if owner.index in present else [])
            elif node.index in self._had_already:
                present.update(each.index for each in (node, *node.lead))
        return present

    @cached_property
    def _had_already(self) -> dict[int, int]:
        """The partners of our new lines, among those that are no partner of an old one."""
        new, twin, taken = self.file.new, self.twin.new, set(self.now.values())
        expected = [self._expected(node) for node in new.nodes]

        def is_same(index: int, other: int) -> bool:
            if other not in self.twin.was or twin.nodes[other].kind == "key":
                return True
            return text_likeness(expected[index], twin.lines[other]) >= _SAME_NEW_LINE

        pairs = twin_lines(Text(expected), twin).items()
        return {
            a: b for a, b in pairs if a not in self.file.was and b not in taken and is_same(a, b)
        }

    def _expected(self, node: OutlineLine) -> str:
        """Our line in the twin's words, which makes the two easier to pair."""
        if node.index not in self.file.was:
            return self._pair.new_line(node)
        other = self.now.get(self.file.was[node.index])
        theirs = self.twin.new.nodes[other] if other is not None else node
        is_title = node.kind == "job" or (node.kind == "step" and node.key == theirs.key)
        is_reworded = is_title and theirs.kind == node.kind
        return " " * indent_of(node.text) + theirs.text.strip() if is_reworded else node.text

    def _partner(self, node: OutlineLine) -> Partner | None:
        """For a line of our new text. Indentation is compared before either file was edited."""
        was = self.file.was.get(node.index)
        other = self._had_already.get(node.index) if was is None else self.now.get(was)
        if other is None:
            return None
        ours, theirs = node, self.twin.new.nodes[other]
        line = (theirs.enclosing("step") or theirs) if node.kind == "step" else theirs
        if was is not None and line is theirs:
            ours, theirs = self.file.old.nodes[was], self.twin.old.nodes[self.before[was]]
        return Partner(
            line, indent_of((theirs if line.index == other else line).text) - indent_of(ours.text)
        )
