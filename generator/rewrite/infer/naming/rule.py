"""A naming rule is a function, the reason in its docstring, and an example that the tests run."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

Given = TypeVar("Given")
Answer = TypeVar("Answer")

# The lines that the copies of an example stand under, each inside the one before it.
JOB = "jobs: > test:"
STEPS = f"{JOB} > steps:"
SCRIPT = f"{STEPS} > - run: |"
# In place of lines: the copies are the names of the files.
FILE_NAME = "the file name"


class Example:
    """Tiny copies that differ in one thing, and the name that its knob gets. As a decorator, it
    makes a rule of a function.

    A script line that differs only once is printed by a text knob if it has three wordings. With
    two, it gets a switch.
    """

    def __init__(self, *copies: str, under: str = "", gives: str) -> None:
        self.copies, self.under, self.gives = copies, under, gives

    def __call__(self, apply: Callable[[Given], Answer | None]) -> Rule[Given, Answer]:
        return Rule(apply, self)


class Rule(Generic[Given, Answer]):
    def __init__(self, apply: Callable[[Given], Answer | None], example: Example) -> None:
        """`apply` returns None where the rule has nothing to say."""
        self.apply, self.example = apply, example
