"""Whether two near-copies are alike where one of them was edited.

Workflows that do different jobs can share most of their lines, in their set-up. An edit of the
part that tells them apart, like a database's own install step, is not missing from the other.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable

from generator.twins.edits import Edit, EditedFile
from generator.twins.pair import Pair
from generator.yamlfile.outline import OutlineLine

# The lines of code on each side of an edit that are looked at.
_CONTEXT = 2
# Around changed lines one of the four may differ. New lines have only their context to go by.
_ALIKE_AROUND_CHANGE = 0.75


def is_alike_at_any(pair: Pair, edits: Iterable[Edit]) -> bool:
    code = [node for node in pair.file.old.nodes if not node.is_trivia]

    def is_shared(node: OutlineLine) -> bool:
        if node.index not in pair.before:
            return False
        ours, theirs = node.text.strip(), pair.twin.old.lines[pair.before[node.index]].strip()
        return theirs == ours or theirs == pair.terms.phrase(ours, node.key)

    def is_alike(edit: Edit) -> bool:
        start, end = (
            bisect_left(code, index, key=lambda node: node.index)
            for index in (edit.old.start, edit.old.stop)
        )
        context = code[max(start - _CONTEXT, 0) : start] + code[end : end + _CONTEXT]
        needed = len(context) * (_ALIKE_AROUND_CHANGE if end > start else 1)
        return all(map(is_shared, code[start:end])) and sum(map(is_shared, context)) >= needed

    return any(is_alike(edit) for edit in edits if not _only_moves(pair.file, edit))


def _only_moves(file: EditedFile, edit: Edit) -> bool:
    """The order of steps or options is often a file's own affair."""
    old, new = (Counter(map(str.strip, text.lines)) for text in (file.old, file.new))
    lines = [*(file.old.lines[i] for i in edit.old), *(file.new.lines[i] for i in edit.new)]
    return all(old[line] == new[line] for line in map(str.strip, lines) if line)
