"""Writes conditionals as template source, for inference and for patches alike."""

from __future__ import annotations

from collections.abc import Iterable

from generator.rewrite.infer.conditionals import Test


def conditional_source(
    branches: Iterable[tuple[Test | None, Iterable[str]]], indent: str = "", end: str = ""
) -> list[str]:
    """The tags, each between `indent` and `end`, and the branches' texts. None is `else`."""
    pieces: list[str] = []
    for test, texts in branches:
        statement = f"{'elif' if pieces else 'if'} {condition_source(test)}" if test else "else"
        pieces += [f"{indent}{{% {statement} %}}{end}", *texts]
    return [*pieces, f"{indent}{{% endif %}}{end}"]


def condition_source(test: Test) -> str:
    """A new knob has to have its name by now."""
    return test.source.replace("{}", test.knob.name, 1) if test.knob else test.source
