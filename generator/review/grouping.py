"""Finds the changes that are one edit, made in many steps, jobs or files."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from generator.compare.changes import Change, Substitution
from generator.compare.substitutions import is_case_of
from generator.family.output import Output
from generator.review.sides import FileChange
from generator.template.spellings import SPELLINGS


class Rename(NamedTuple):
    old: str
    new: str


Item = Rename | Substitution | Change


class OwnWords:
    """`lint-arm` in arm.yml reads as `lint`, and `CC=gcc` in gcc.yml as `CC=icc` in icc.yml."""

    def __init__(self, name: str, outputs: Iterable[Output] = ()) -> None:
        stem = posixpath.splitext(name)[0]
        # The 310 of a file's name is the 3.10 in it.
        words = {r"\.?".join(digits) for digits in re.findall(r"[0-9]{2,}", stem)}
        words.update(re.findall(r"[^\W_]{2,}", stem), re.findall(r"[^\W\d_]{2,}", stem))
        words.update(
            re.escape(way.apply(value).strip("-_"))
            for output in outputs
            if output.variant
            for knob, value in output.variant.values.items()
            if isinstance(value, str)
            and any(other.values.get(knob) != value for other in output.family.variants)
            for way in SPELLINGS
        )
        either = "|".join(sorted(filter(None, words), key=lambda w: (-len(w), w))) or "(?!)"
        self._words = re.compile(
            rf"(?:(?<=[^\W_])([-_])|(?<![^\W_]))(?:{either})(?![^\W_])", re.IGNORECASE
        )

    def left_out_of(self, text: str) -> str:
        return self._words.sub(lambda found: "" if found[1] else "\0", text)


class Variants:
    """The files that one template renders."""

    def __init__(self, outputs: Sequence[Output]) -> None:
        self.outputs = {output.path: output for output in outputs}
        # What all their names share. The rest is a knob's value, and its parts are no words of one
        # variant: the others of `ci-rocm7.yml` say `rocm` too.
        self.name = re.sub(r"!\{\{.*?\}\}", " ", outputs[0].entry.output)
        self.words = OwnWords(self.name, outputs)

    @cached_property
    def jobs(self) -> dict[str, set[str]]:
        """The ids of each file's jobs, as they are in all variants."""
        return {
            path: set(map(self.words.left_out_of, output.workflow.jobs))
            for path, output in self.outputs.items()
        }


class ChangedFile:
    def __init__(self, change: FileChange, variants: Variants | None = None) -> None:
        self.change, self.variants = change, variants
        self.siblings = variants.outputs if variants else {}

    @cached_property
    def own_words(self) -> OwnWords:
        if self.variants:
            return OwnWords(self.variants.name, [self.siblings[self.change.path]])
        return OwnWords(self.change.file_name)

    def place_of(self, change: Change) -> str:
        """Its job and step, by names that they have in the file's copies too."""
        words = self.variants.words if self.variants else self.own_words
        return words.left_out_of(repr(split_label(change)[:2]))


class Occurrence(NamedTuple):
    file: ChangedFile
    item: Item


# The places that have one edit.
Edit = list[Occurrence]


def edits_by_files(files: Sequence[ChangedFile]) -> dict[tuple[ChangedFile, ...], list[Edit]]:
    """Each edit once, under the files that have it."""
    found = [Occurrence(file, item) for file in files for item in _items(file.change)]
    rules = {wording(item): item for _, item in found if isinstance(item, Substitution)}
    found = [Occurrence(file, _as_substitution(item, rules)) for file, item in found]
    # First the same job of different files, to learn which edits miss a variant.
    edits = _joined([[each] for each in found], with_job=True)
    order = {file: index for index, file in enumerate(files)}
    groups: dict[tuple[ChangedFile, ...], list[Edit]] = {}
    for edit in _joined(edits, with_job=False):
        edit.sort(key=lambda each: order[each.file])
        groups.setdefault(tuple(dict.fromkeys(file for file, _ in edit)), []).append(edit)
    return groups


def are_opposite(ours: list[Edit], theirs: list[Edit]) -> bool:
    """Whether one file gains what the other loses, as two variants that swap their roles do."""
    own, other = ours[0][0].file, theirs[0][0].file

    def key(item: Item) -> str:
        text = _key(Occurrence(own, item), with_job=True, in_own_words=False)
        return re.sub(r"[-_]?\0", "", other.own_words.left_out_of(own.own_words.left_out_of(text)))

    undone = {key(_undone(item)) for edit in ours for _, item in edit}
    return undone == {key(item) for edit in theirs for _, item in edit}


def _undone(item: Item) -> Item:
    if not isinstance(item, Change):
        return item
    kind = {"added": "removed", "removed": "added"}.get(item.kind, item.kind)
    return item._replace(kind=kind, old=item.new, new=item.old)


def missed_variants(files: Iterable[ChangedFile]) -> list[str]:
    """The paths of the other variants of these files."""
    by_path = {file.change.path: file for file in files}
    siblings = dict.fromkeys(path for file in by_path.values() for path in file.siblings)
    return [path for path in siblings if path not in by_path]


def split_label(change: Change) -> tuple[str, str, tuple[str, ...]]:
    """The job and the step that a change is inside of, or "", and the rest of its label."""
    job, step, rest = "", "", change.label
    if change.job and not change.is_whole_job:
        job, rest = rest[1], rest[2:]
        if rest[1:] and rest[0].startswith("step "):
            step, rest = rest[0], rest[1:]
    return job, step, rest


def wording(item: Item) -> str:
    """All that an item says but its job and step."""
    if isinstance(item, Change):
        return repr((item.kind, split_label(item)[2], item.old, item.new, item.expected))
    return repr(item.words if isinstance(item, Substitution) else item)


def _items(file: FileChange) -> Iterator[Item]:
    yield from (Rename(*pair) for pair in file.comparison.renamed.items())
    yield from file.comparison.substitutions
    yield from file.comparison.changes


def _as_substitution(item: Item, rules: Mapping[str, Substitution]) -> Item:
    """A file that uses an action once has a change where the others have a substitution."""
    if isinstance(item, Change):
        for rule in rules.values():
            if is_case_of(item, rule):
                return rule._replace(places=[item.path])
    return item


def _joined(edits: list[Edit], with_job: bool) -> list[Edit]:
    """Joins those that say the same, and then those of other files that do in their own words."""
    for in_own_words in (False, True):
        alike: dict[Hashable, list[tuple[Edit, dict[ChangedFile, str]]]] = {}
        joined = []
        for edit in edits:
            files = {file: wording(item) for file, item in edit}
            missed = () if with_job else _left_behind(edit, files)
            known = alike.setdefault((_key(edit[0], with_job, in_own_words), missed), [])
            for earlier, its_files in known:
                # What one file words in two ways is two edits.
                if not in_own_words or all(its_files.get(f, w) == w for f, w in files.items()):
                    earlier += edit
                    its_files |= files
                    break
            else:
                known.append((edit, files))
                joined.append(edit)
        edits = joined
    return edits


def _left_behind(edit: Edit, files: Iterable[ChangedFile]) -> frozenset[str]:
    """The variants that lack an edit of one job, though they have that job."""
    missed = missed_variants(files)
    file, item = edit[0]
    if missed and file.variants and isinstance(item, Change) and (job := split_label(item)[0]):
        job, jobs = file.variants.words.left_out_of(job), file.variants.jobs
        return frozenset(path for path in missed if path not in jobs or job in jobs[path])
    return frozenset(missed)


def _key(occurrence: Occurrence, with_job: bool, in_own_words: bool) -> str:
    file, item = occurrence
    text, place = wording(item), ""
    if isinstance(item, Change):
        if in_own_words and file.siblings and (item.is_whole_job or item.kind == "moved"):
            # How a new job differs between variants is the delta's to say.
            text = repr((item.kind, split_label(item)[2]))
        place = file.place_of(item) if with_job else ""
    return (file.own_words.left_out_of(text) if in_own_words else text) + place
