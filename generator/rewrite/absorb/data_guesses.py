"""Guesses the changes of any data file that may make an edit, from the text of its values."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from generator.family.source_file import SourceFile, typed
from generator.family.tables.model import SourcePlace
from generator.rewrite.absorb.by_value import new_values
from generator.rewrite.absorb.edits import OutputEdit
from generator.rewrite.absorb.table_guesses import Guess
from generator.yamlfile.reader import Entries, Items, KeyPath, Node, Scalar
from generator.yamlfile.splice import with_item, with_value, without


def data_guesses(file: SourceFile, edit: OutputEdit) -> Iterator[Guess]:
    """Yield each distinct change of a value, and then each removal or addition of a list's item."""
    scalars = [(path, node) for path, node in _scalars(file.root, ()) if node.text]
    for path, value in dict.fromkeys(_changed_values(scalars, edit)):
        yield Guess(SourcePlace(file, path), partial(with_value, value=value))
    items = [(path, node.text) for path, node in scalars if isinstance(path[-1], int)]
    removed = "\n".join(line for start, end, _, _ in edit.gaps for line in edit.old[start:end])
    yield from (Guess(SourcePlace(file, path), without) for path, text in items if text in removed)
    for path, index, value in dict.fromkeys(_added_items(items, edit)):
        yield Guess(SourcePlace(file, path), partial(with_item, index=index, value=value))


def _changed_values(
    scalars: list[tuple[KeyPath, Scalar]], edit: OutputEdit
) -> Iterator[tuple[KeyPath, object]]:
    for index in (index for index in edit.changed if not edit.replaces_literal(index)):
        for path, node in scalars:
            for value in new_values(node.text, edit.old[index], edit.new[edit.became[index]]):
                yield path, value if node.style else typed(value)


def _added_items(
    items: list[tuple[KeyPath, str]], edit: OutputEdit
) -> Iterator[tuple[KeyPath, int, str]]:
    """Yield items to insert into a data file's lists, so that the workflow gets the added lines.

    Each guess is (list's path, index, value). If the item `a` prints `run: test a`, and the user
    adds `run: test b` beside that line, the guess is `b`.
    """
    for start, end, new_start, new_end in edit.gaps:
        for path, text in items:
            for neighbour, added, offset in ((start - 1, new_start, 1), (end, new_end - 1, 0)):
                if new_start < new_end and 0 <= neighbour < len(edit.old):
                    for value in new_values(text, edit.old[neighbour], edit.new[added]):
                        yield path[:-1], int(path[-1]) + offset, value


def _scalars(node: Node | None, path: KeyPath) -> Iterator[tuple[KeyPath, Scalar]]:
    if isinstance(node, Scalar) and path:
        yield path, node
    elif isinstance(node, Items):
        for index, item in enumerate(node.items):
            yield from _scalars(item, (*path, index))
    elif isinstance(node, Entries):
        for key, value in node.pairs:
            yield from _scalars(value, (*path, key.text))
