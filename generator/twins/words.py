"""Edits within one line, and their three-way merge, by words."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from generator.base.text import spliced

# A version such as `3.10` is one word, since `3.9` is not half of it.
_WORD = re.compile(r"[^\W_]+(?:\.[0-9]+)*|\s+|.", re.DOTALL)
# Changes that only this separates are one: `ubuntu-latest` to `macos-14`.
_GLUE = re.compile(r"[-_.]")
# Past this, difflib may skip frequent words, so that a huge line stays cheap.
_MOST_WORDS = 600


class WordEdit(NamedTuple):
    """A range of the old line's characters, and what replaces it."""

    start: int
    end: int
    text: str

    def meets(self, other: WordEdit) -> bool:
        is_same_point = self.start == self.end == other.start == other.end
        return is_same_point or (self.start < other.end and other.start < self.end)

    def holds(self, other: WordEdit) -> bool:
        return self.start <= other.start and other.end <= self.end


def word_edits(old: str, new: str) -> list[WordEdit]:
    left, right = _WORD.findall(old), _WORD.findall(new)
    starts = [0, *accumulate(map(len, left))]
    edits: list[WordEdit] = []
    for tag, a, b, c, d in SequenceMatcher(
        None, left, right, autojunk=len(right) > _MOST_WORDS
    ).get_opcodes():
        if tag == "equal":
            continue
        edit = WordEdit(starts[a], starts[b], "".join(right[c:d]))
        if edits and _GLUE.fullmatch(between := old[edits[-1].end : edit.start]):
            last = edits.pop()
            edit = WordEdit(last.start, edit.end, last.text + between + edit.text)
        edits.append(edit)
    return edits


class Clash(Enum):
    """Why an edit of a line cannot be made in the twin's line."""

    # It changes only words in which the two lines differed anyway, as `10` against `45`.
    OWN_WORDS = auto()
    # It changes such words together with shared ones.
    MIXED = auto()


def merged_words(old: str, ours: list[WordEdit], twin: str) -> str | Clash:
    """The twin's line with our edits of `old`."""
    theirs = word_edits(old, twin)
    for edit in ours:
        met = [other for other in theirs if other.meets(edit)]
        if edit in theirs or _ends_own_word(edit, theirs) or _is_there_already(edit, old, twin):
            continue
        if not met:
            theirs.append(edit)
        elif edit.start == edit.end == met[0].start == met[0].end:
            # `, b` goes after the twin's own suffix, and `-large` before it.
            texts = (met[0].text, edit.text) if edit.text[0] in " ," else (edit.text, met[0].text)
            theirs[theirs.index(met[0])] = edit._replace(text="".join(texts))
        else:
            own = word_edits(old, twin)
            is_inside = all(any(other.holds(each) for other in own) for each in ours)
            return Clash.OWN_WORDS if is_inside else Clash.MIXED
    return spliced(old, theirs)


def _ends_own_word(edit: WordEdit, theirs: list[WordEdit]) -> bool:
    """We add a `-` after `windows`, where the twin has `linux-`."""
    touching = (other for other in theirs if other.start < other.end == edit.start == edit.end)
    return any(other.text.endswith(edit.text) for other in touching)


def _is_there_already(edit: WordEdit, old: str, twin: str) -> bool:
    """An option or an item that the twin has elsewhere in the line."""
    added = edit.text.strip(" ,")
    whole = re.compile(rf"(?<![\w-]){re.escape(added)}(?![\w-])")
    is_item = edit.start == edit.end and added != edit.text and re.search(r"\w", added)
    return bool(is_item and whole.search(twin) and not whole.search(old))
