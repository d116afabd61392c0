"""Evens out jobs, then the layout and comments of copies, keeping only changes that prove safe."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import inf
from typing import NamedTuple

from generator.base.errors import WfgenError
from generator.base.text import join_lines
from generator.rewrite.copies import Copy, inferred, own_words
from generator.rewrite.tidy.between_jobs import changes_between_jobs
from generator.rewrite.tidy.comments import CommentMerger
from generator.rewrite.tidy.counterparts import EntryChange, counterparts, majority
from generator.rewrite.tidy.entries import TextEntry, UnusualLayout, read_entries, written
from generator.rewrite.tidy.layout import ORDER, layout_changes
from generator.rewrite.tidy.proof import comments, directives, meaning
from generator.rewrite.tidy.wording import Wording
from generator.workflow.model import Workflow

# Each proof reads the whole file, so finding an unsafe change in every job would take quadratic
# time. With this limit, an unsafe change between jobs may cost a few safe ones next to it.
_HALVINGS_BETWEEN_JOBS = 5


class Tidied(NamedTuple):
    """The copies after tidying, and what changed in them."""

    copies: list[Copy]
    # The kinds of difference that were removed, by the name of each file that changed.
    evened: dict[str, list[str]]


def tidied(copies: Sequence[Copy], model: Copy | None = None) -> Tidied:
    """Return the copies with their layout and comments evened out.

    `model` is a rendered workflow that stays unchanged, and that the copies follow.
    """
    everyone = [model, *copies] if model else list(copies)
    fixed = model.variant if model else None
    files = {copy.variant: _File(copy) for copy in everyone}
    words = own_words(everyone)

    def trees() -> dict[str, TextEntry]:
        return {variant: file.root for variant, file in files.items() if file.root}

    def make(changes: Iterable[EntryChange], halvings: float = inf) -> None:
        wanted = defaultdict(list)
        for change in filter(_changes_something, changes):
            wanted[change.variant].append(change)
        for copy in copies:
            files[copy.variant].change(wanted[copy.variant], halvings)

    # This comes first, so that the copies end up alike. A later copy follows its model instead.
    if not model:
        make(changes_between_jobs(trees()), _HALVINGS_BETWEEN_JOBS)
    if len(trees()) > 1:
        make(layout_changes(counterparts(trees(), words, as_written=False), fixed))
        if any(ORDER in file.kinds for file in files.values()):
            # Jobs that were in a different order have only now been aligned, so their steps need a
            # second pass.
            make(layout_changes(counterparts(trees(), words, as_written=False), fixed))
        wording = Wording(lambda: inferred([file.copy for file in files.values()])[1].new_knobs)
        merger = CommentMerger({c.variant: c.workflow.file_name for c in everyone}, wording, fixed)
        make(merger.changes(counterparts(trees(), words, as_written=True)))
    crlf = model.crlf if model else majority(copy.crlf for copy in copies)
    results, evened = [], {}
    for copy in copies:
        file = files[copy.variant]
        results.append(file.copy._replace(crlf=crlf))
        kinds = file.kinds | ({"line endings"} if copy.crlf != crlf else set())
        if kinds and (copy.crlf != crlf or file.copy.lines != copy.lines):
            evened[copy.workflow.file_name] = sorted(kinds)
    return Tidied(results, evened)


def _changes_something(change: EntryChange) -> bool:
    return any(getattr(change.entry, name) != value for name, value in change.fields.items())


class _File:
    """A copy that is being tidied. `root` is None if its text cannot be read as entries."""

    def __init__(self, copy: Copy) -> None:
        self.copy = copy
        self.kinds: set[str] = set()
        self.root: TextEntry | None = None
        self._meaning, self._comments = meaning(copy.workflow), comments(copy.workflow)
        self._directives = directives(copy.workflow)
        with suppress(UnusualLayout):
            self.root = read_entries(copy.workflow)
        if not self._accept_if_safe():
            self.root = None
        elif self.copy.lines != copy.lines:
            self.kinds.add("spacing")

    def change(self, changes: list[EntryChange], halvings: float) -> None:
        if changes and self.root:
            self._apply_safe(changes, halvings)
            self.root = read_entries(self.copy.workflow)

    def _apply_safe(self, changes: list[EntryChange], halvings: float) -> None:
        """Apply the changes that prove safe. If the batch fails, try each half separately."""
        before = [(c.entry, name, getattr(c.entry, name)) for c in changes for name in c.fields]
        for change in changes:
            vars(change.entry).update(change.fields)
        if self._accept_if_safe():
            self.kinds |= {change.kind for change in changes if change.kind}
            return
        for entry, name, value in before:
            setattr(entry, name, value)
        if halvings and (half := len(changes) // 2):
            self._apply_safe(changes[:half], halvings - 1)
            self._apply_safe(changes[half:], halvings - 1)

    def _accept_if_safe(self) -> bool:
        """Store the tree's text and return True, if it keeps meaning, comments and directives."""
        if not self.root:
            return False
        text = join_lines([line for line, _ in written(self.root)])
        if text == self.copy.workflow.text:
            return True
        try:
            workflow = Workflow(self.copy.workflow.path, text)
            if workflow.yaml_faults or meaning(workflow) != self._meaning:
                return False
            if not self._comments <= comments(workflow) or directives(workflow) != self._directives:
                return False
            read_entries(workflow)
        except (WfgenError, UnusualLayout):
            return False
        self.copy = self.copy._replace(workflow=workflow)
        return True
