"""One rendered file against the text that it should have."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property

from generator.base import alignment
from generator.base.errors import Location
from generator.base.text import split_lines
from generator.family import header
from generator.family.output import Output
from generator.family.project import Project
from generator.rewrite.absorb.targets import Targets
from generator.rewrite.infer.align import old_and_new_lines
from generator.rewrite.infer.holes import WORDS
from generator.yamlfile.outline import OutlineLine, outline


class OutputEdit:
    def __init__(self, output: Output, target: list[str]) -> None:
        self.output = output
        self.old, self.new = split_lines(output.body), target
        self.variant = output.variant.name if output.variant else ""

    def __bool__(self) -> bool:
        return self.old != self.new

    @cached_property
    def became(self) -> dict[int, int]:
        """The new index of each old line that is still there, changed or not."""
        if not self:
            return {index: index for index in range(len(self.old))}
        return dict(old_and_new_lines(self.old, self.new))

    def location(self, index: int) -> Location:
        """Of a new line, in the file with its header."""
        return Location(self.output.path, index + 1 + self.output.text.count("\n") - len(self.old))

    def changes(self, index: int) -> bool:
        """Whether this old line is still there, with other text."""
        return index in self.became and self.old[index] != self.new[self.became[index]]

    @cached_property
    def changed(self) -> list[int]:
        return list(filter(self.changes, self.became))

    @cached_property
    def was(self) -> dict[int, int]:
        """The old index of each new line that was there before."""
        return {new: old for old, new in self.became.items()}

    @cached_property
    def outlines(self) -> tuple[list[OutlineLine], list[OutlineLine]]:
        """Of the old text and the new."""
        return outline(self.old), outline(self.new)

    @cached_property
    def gaps(self) -> list[alignment.Range]:
        """The old lines that went, each with the new ones that came in their place."""
        return list(alignment.gaps(list(self.became.items()), len(self.old), len(self.new)))

    @property
    def first_line(self) -> int:
        """The old index at which the first difference stands."""
        return min([*self.changed, *(gap[0] for gap in self.gaps)])

    def replaces_literal(self, index: int) -> bool:
        """Whether the changed line only has other words for some of the template's own."""
        pieces = self.output.body_pieces[index]
        is_literal = [piece.is_literal for piece in pieces for _ in piece.text]
        changes = changed_words(self.old[index], self.new[self.became[index]])
        return all(text and a < b and all(is_literal[a:b]) for a, b, text in changes)

    def source_of(self, index: int) -> Location:
        return self.output.source_of(index + header.LINES + 1)


def edits_of(project: Project, targets: Targets) -> list[OutputEdit]:
    """One for every output. That of an output which is as it should be is false."""
    return [OutputEdit(output, targets[path]) for path, output in project.outputs.items()]


def changed_words(old: str, new: str) -> Iterator[tuple[int, int, str]]:
    """Ranges of the old line, each with the text that replaces it."""
    old_words, new_words = WORDS.findall(old), WORDS.findall(new)
    start, end = alignment.shared_ends([old_words, new_words])
    left, right = (words[start : len(words) - end] for words in (old_words, new_words))
    for tag, a, b, c, d in SequenceMatcher(None, left, right, autojunk=False).get_opcodes():
        if tag != "equal":
            at = len("".join(old_words[: start + a]))
            yield at, at + len("".join(left[a:b])), "".join(right[c:d])


def parts_after_edit(parts: Sequence[str], new: str, fixed: Sequence[bool]) -> list[str]:
    """What each part of a line reads after the line is edited. A `fixed` part changes last."""
    starts = [len("".join(parts[:index])) for index in range(len(parts) + 1)]
    texts = list(parts)
    for start, end, text in reversed(list(changed_words("".join(parts), new))):
        spans = range(len(parts))
        inside = [i for i in spans if starts[i] < end and start < starts[i + 1]]
        touching = inside or [i for i in spans if starts[i] <= start <= starts[i + 1]]
        # An empty suffix stays with its name: `, b` goes after it, and `-large` before it.
        order = touching if inside or re.match(r"[\w-]", text) else touching[::-1]
        taker = min(order, key=lambda index: fixed[index])
        for index in touching:
            first, last = max(start - starts[index], 0), min(end, starts[index + 1]) - starts[index]
            texts[index] = (
                texts[index][:first] + (text if index == taker else "") + texts[index][last:]
            )
    return texts
