"""The hand-kept files that `adopt` takes, and the variant that each becomes."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from generator.base.alignment import shared_ends
from generator.base.errors import Location, WfgenError, listing
from generator.base.snapshot import WORKFLOWS, YAML_SUFFIXES, Snapshot
from generator.base.text import decode, split_lines, uses_crlf
from generator.family import header
from generator.family.loader import NAME
from generator.family.model import Family
from generator.workflow.model import Workflow
from generator.workflow.validity import refuse_invalid

_PARTS = re.compile(r"[^\W_]+(?:[.+]+[0-9]+)*|.")
_PLAIN_VARIANT = "base"


class Copy(NamedTuple):
    variant: str
    workflow: Workflow
    crlf: bool

    @property
    def lines(self) -> list[str]:
        return split_lines(self.workflow.text)


def read_copies(
    snapshot: Snapshot, files: Sequence[tuple[str, str]], family: Family | None
) -> list[Copy]:
    """`files` has each path after its variant's name, which may be empty."""
    read = [_read(snapshot, path) for _, path in files]
    guessed = split_names([workflow.file_name for workflow, _ in read])[1]
    if family and files[1:]:
        guessed = [_existing(family, name) for name in guessed]
    elif family:
        # Alone, a file's own part is what it does not share with the family's first output.
        guessed = split_names(
            [read[0][0].file_name, re.sub(r"!\{\{.*?\}\}", "", family.entries[0].output)]
        )[1][:1]
    names = [given or guess for (given, _), guess in zip(files, guessed, strict=True)]
    for index, (name, (_, path)) in enumerate(zip(names, files, strict=True)):
        if path in [other for _, other in files[:index]]:
            raise WfgenError("the file is named twice", Location(path), "Name each file once.")
        if not NAME.fullmatch(name) or name.lower() in map(str.lower, names[:index]):
            remedy = "Give each file a name of its own, of letters, digits and `-`: NAME=FILE."
            raise WfgenError(f"'{name}' cannot be this variant's name", Location(path), remedy)
    existing = [variant.name for variant in family.variants] if family else []
    if existing and files[1:] and not set(names) & set(existing) and not all(n for n, _ in files):
        raise WfgenError(
            f"the files' names do not tell which is which of the variants {listing(existing)}",
            remedy=f"Say it, as in {existing[0]}={files[0][1]}, or adopt them as another family.",
        )
    return [Copy(name, *found) for name, found in zip(names, read, strict=True)]


def split_names(file_names: list[str]) -> tuple[str, list[str]]:
    """What the names share, and what each has of its own."""
    stems = [_PARTS.findall(posixpath.splitext(name)[0]) for name in file_names]
    start, end = shared_ends(stems)
    own = ["".join(stem[start : len(stem) - end]).strip("-_. ") for stem in stems]
    shared = "".join(stems[0][:start]).strip("-_. "), "".join(stems[0][len(stems[0]) - end :])
    common = "-".join(filter(None, (part.strip("-_. ") for part in shared)))
    return common, [re.sub(r"[^\w.+-]", "-", name) or _PLAIN_VARIANT for name in own]


def _existing(family: Family, name: str) -> str:
    """The variant that has this name, or prints it in its other files' names."""
    if name in (variant.name for variant in family.variants):
        return name
    printed = {word for entry in family.entries for word in re.findall(r"\w+", entry.output)}
    matching = [
        variant.name
        for variant in family.variants
        for knob in printed & set(family.knobs)
        if (str(variant.values[knob]).strip("-_. ") or _PLAIN_VARIANT) == name
    ]
    return matching[0] if len(set(matching)) == 1 else name


def _read(snapshot: Snapshot, path: str) -> tuple[Workflow, bool]:
    if posixpath.dirname(path) != WORKFLOWS or not path.endswith(YAML_SUFFIXES):
        remedy = f"Name a .yml or .yaml file in {WORKFLOWS}/."
        raise WfgenError("this is not one of the repository's workflows", Location(path), remedy)
    data = snapshot.read(path)
    if data is None:
        raise WfgenError("there is no such file", Location(path), "Check the path.")
    workflow = Workflow(path, decode(data, path))
    if header.is_generated(workflow.text):
        remedy = "To adopt it anew, delete its sources and its header first."
        raise WfgenError("wfgen renders this file already", Location(path, 1), remedy)
    refuse_invalid(workflow)
    return workflow, uses_crlf(data)
