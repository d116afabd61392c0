"""Decides which job, step or list item of the new file continues which of the old."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any

from generator.base import alignment
from generator.base.alignment import Pairs
from generator.compare.normalise import Unordered, frozen
from generator.workflow.matrix import leaves
from generator.workflow.model import dig
from generator.yamlfile.scalars import to_text

Same = Callable[[Any, Any], bool]
# From this likeness on, a job or an item was edited, and not removed while another was added.
_ALIKE = 0.5
# Of a job's likeness, the share that its content has. Its id has the rest.
_CONTENT_WEIGHT = 0.75
# What two ids gain if they differ only by added or dropped words, as `test` and `test-arm` do, or
# by the same edit as other ids. They gain up to the second figure more, the more ids have the edit.
_ID_EDIT_BONUS, _SHARED_ID_EDIT_BONUS = 0.1, 0.5


def renamed_jobs(
    old: dict[str, Any], new: dict[str, Any], same_name: Same | None
) -> dict[str, str]:
    gone = [job_id for job_id in old if job_id not in new]
    fresh = [job_id for job_id in new if job_id not in old]
    renames: dict[str, str] = {}
    for old_id in gone:
        if same_name and (new_id := next((job for job in fresh if same_name(old_id, job)), None)):
            renames[old_id] = new_id
            fresh.remove(new_id)
    gone = [job_id for job_id in gone if job_id not in renames]
    free = set(fresh)
    for _, old_id, new_id in sorted(_rename_candidates(old, new, gone, fresh)):
        if old_id not in renames and new_id in free:
            renames[old_id] = new_id
            free.remove(new_id)
    return {job_id: renames[job_id] for job_id in old if job_id in renames}


def _rename_candidates(
    old: dict[str, Any], new: dict[str, Any], gone: list[str], fresh: list[str]
) -> list[tuple[float, str, str]]:
    if not gone or not fresh:
        return []
    old_words, new_words = ({key: _words(job) for key, job in side.items()} for side in (old, new))
    # Steps that every job has say little about which job this is.
    spread = Counter(word for words in (*old_words.values(), *new_words.values()) for word in words)

    def weight(words: frozenset[str]) -> float:
        return sum(1 / spread[word] for word in sorted(words))

    old_weights = {job_id: weight(old_words[job_id]) for job_id in gone}
    new_weights = {job_id: weight(new_words[job_id]) for job_id in fresh}
    pairs = alignment.promising_pairs(
        {job_id: old_words[job_id] | alignment.words_of(job_id) for job_id in gone},
        {job_id: new_words[job_id] | alignment.words_of(job_id) for job_id in fresh},
    )
    edits = {pair: _id_edit(*pair) for pair in pairs}
    repeats = Counter(edit for edit in edits.values() if edit)
    candidates = []
    for (old_id, new_id), edit in edits.items():
        shared = 2 * weight(old_words[old_id] & new_words[new_id])
        content = shared / (old_weights[old_id] + new_weights[new_id] or 1)
        ids = alignment.text_likeness(old_id, new_id)
        score = _CONTENT_WEIGHT * content + (1 - _CONTENT_WEIGHT) * ids
        if edit and (repeats[edit] > 1 or "" in edit):
            # One edit that renames several jobs is the strongest sign there is.
            share = (repeats[edit] - 1) / min(len(gone), len(fresh))
            score += _ID_EDIT_BONUS + _SHARED_ID_EDIT_BONUS * share
        if score >= _ALIKE:
            candidates.append((-score, old_id, new_id))
    return candidates


def _id_edit(old_id: str, new_id: str) -> tuple[str, str] | None:
    """The words that differ between two ids, if they have any in common."""
    old, new = (job_id.replace("_", "-").split("-") for job_id in (old_id, new_id))
    start, end = alignment.shared_ends([old, new])
    gone, come = ("-".join(words[start : len(words) - end]) for words in (old, new))
    return (gone, come) if start or end else None


def paired_items(old: list[Any], new: list[Any], same_name: Same) -> Pairs:
    """By `id`, by `name`, by equality, by a name that `same_name` accepts, and then by likeness."""
    pairs: dict[int, int] = {}
    for key in ("id", "name"):
        sides = ((old, set(pairs)), (new, set(pairs.values())))
        names = [
            [(i not in used and to_text(dig(item, key))) or object() for i, item in enumerate(side)]
            for side, used in sides
        ]
        pairs.update(alignment.unique_pairs(*names))
    partners = {new_index: index for index, new_index in pairs.items()}
    old_keys = [i if i in pairs else frozen(item) for i, item in enumerate(old)]
    new_keys = [partners[i] if i in partners else frozen(item) for i, item in enumerate(new)]
    pairs.update(alignment.equal_pairs(old_keys, new_keys))
    free = [index for index in range(len(new)) if index not in set(pairs.values())]

    def pair_anywhere(fits: Callable[[int, int], bool]) -> None:
        for index in (index for index in range(len(old)) if index not in pairs):
            if (found := next((each for each in free if fits(index, each)), None)) is not None:
                pairs[index] = found
                free.remove(found)

    def likeness(index: int, new_index: int) -> float:
        unused = index not in pairs and new_index in free
        return _likeness(old[index], new[new_index]) if unused else 0

    pair_anywhere(lambda a, b: old_keys[a] == new_keys[b])
    pair_anywhere(lambda a, b: same_name(_name(old[a]), _name(new[b])))
    anchors = [] if isinstance(new, Unordered) else alignment.in_order(list(pairs.items()))
    for gap in alignment.gaps(anchors, len(old), len(new)):
        pairs.update(alignment.likeliest_pairs(gap, likeness))
    return sorted(pairs.items())


def _name(item: Any) -> Any:
    return item.get("name", item) if isinstance(item, dict) else item


def _likeness(old: Any, new: Any) -> float:
    """Steps with one action or one script always pair, as do other items with the same keys."""
    score = alignment.overlap(_words(old), _words(new))
    if isinstance(old, dict) and isinstance(new, dict):
        actions = {to_text(item.get("uses")).partition("@")[0] for item in (old, new)}
        is_step = {"run", "uses"} & {*old, *new}
        if (len(actions) == 1 and actions != {""}) or (not is_step and set(old) == set(new)):
            return score + _ALIKE
        if "run" in old and old["run"] == new.get("run"):
            return score + _ALIKE
    return score if score >= _ALIKE else 0


def _words(value: Any) -> frozenset[str]:
    return frozenset[str]().union(*(alignment.words_of(to_text(leaf)) for leaf in leaves(value)))
