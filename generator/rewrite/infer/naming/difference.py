"""What a rule for switches is given, and what it answers."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from generator.rewrite.infer.conditionals import Branch
from generator.rewrite.infer.guesses import CODE_KEYS
from generator.rewrite.infer.naming.words import (
    slug,
)
from generator.yamlfile.outline import OutlineLine

# A value of more words is a list or a sentence, which its first words do not sum up.
_MOST_WORDS_OF_VALUE = 2
WORD = re.compile(r"[^\W_]+(?:\.[0-9]+)*")

# These quotes are not layout: without them, `"3.10"` is the number 3.1.
_TELLING_QUOTES = re.compile(r"""["'](?:[0-9]+\.?[0-9]*|true|false|null|on|off|yes|no)["'](?!:)""")


class Weight(NamedTuple):
    """Orders differences by how well each could stand for a switch that they share."""

    adds: bool = False
    # Whole jobs, and whether pull requests are tested, are what people know a copy by.
    is_landmark: bool = False
    lines: int = 0


class Subject(NamedTuple):
    # Equal for differences that have one reason.
    topic: Hashable
    # What its switch could be called, best first. Each reads as a yes or no.
    names: Sequence[str]
    # Names for a switch that covers other differences of its topic too.
    general_names: Sequence[str] = ()
    # The ids, if the difference is whole jobs.
    jobs: Sequence[str] = ()
    # The job, if the difference is in what its steps do.
    steps_of: str = ""
    # Equal for the very same difference in another place.
    wording: Hashable = None
    weight: Weight = Weight()


@dataclass
class Difference:
    """A branch of a conditional, and the others. With no others, the rest lack these lines."""

    branch: Branch
    others: list[Branch]

    @property
    def branches(self) -> list[Branch]:
        return [self.branch, *self.others]

    @cached_property
    def content(self) -> list[OutlineLine]:
        """The outermost lines of all branches, without comments and blank lines."""
        return [line for each in self.branches for line in each.lines if not line.is_trivia]

    @property
    def line(self) -> OutlineLine:
        return self.content[0]

    @cached_property
    def own_words(self) -> list[str]:
        """The words of this branch that no other has, in order."""
        theirs = {word for other in self.others for word in _words(other)}
        return [word for word in dict.fromkeys(_words(self.branch)) if word not in theirs]

    @property
    def own_slug(self) -> str:
        return slug(" ".join(self.own_words))

    @property
    def is_cosmetic(self) -> bool:
        """Whether only comments, spaces and quotes differ."""
        # `Set up` and `Setup` are different words.
        bare = {tuple(re.findall(r"""\w+|[^\s"']""", " ".join(code_of(b)))) for b in self.branches}
        types = {len(_TELLING_QUOTES.findall("\n".join(code_of(b)))) for b in self.branches}
        return not self.content or (bool(self.others) and len(bare) == len(types) == 1)

    @property
    def is_about_key(self) -> bool:
        """Two wordings of a script are about their words, and not about `run`."""
        return self.line.has_key and not (self.others and self.line.key in CODE_KEYS)

    @property
    def short_value(self) -> str:
        """The words that only this branch has, if they are few enough to be a name."""
        return self.own_slug if len(self.own_words) <= _MOST_WORDS_OF_VALUE else ""


def _words(branch: Branch) -> list[str]:
    return WORD.findall(" ".join(code_of(branch)).lower())


def code_of(branch: Branch) -> list[str]:
    return [line.text.partition(" #")[0] for line in branch.lines if not line.is_trivia]
