"""Tells which of a family's workflows each file is a later copy of, and for which variant."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from generator.base.alignment import overlap
from generator.base.errors import Location, WfgenError
from generator.family.model import Entry, Family
from generator.family.output import Output
from generator.family.project import Project
from generator.rewrite.copies import Copy, guessed_names, read_copies, split_names
from generator.template.structure import structure_of
from generator.workflow.model import Workflow

# By the overlap of words with the nearest output. From here on, a file joins unasked.
_ALIKE = 0.6
# Below this it is another workflow, which shares little more than `runs-on` and a checkout.
_RELATED = 0.45


class LaterCopy(NamedTuple):
    copy: Copy
    entry: Entry
    # The rendered file that is most like it.
    nearest: Copy


def later_copies(
    project: Project, family: Family, files: Sequence[tuple[str, str]]
) -> list[LaterCopy]:
    """Empty if the files are another workflow, which needs a template of its own."""
    outputs = [o for o in project.outputs.values() if o.family is family and o.variant]
    guessed = guessed_names([posixpath.basename(path) for _, path in files], family)
    # Files that each have a variant, as `nightly-a.yml nightly-b.yml`, are not more variants.
    is_one_each = bool(files[1:]) and set(guessed) <= {v.name for v in family.variants}
    if not outputs:
        return []
    found, unlike = [], []
    for (given, path), guess in zip(files, guessed, strict=True):
        (copy,) = read_copies(project.snapshot, [(given, path)], None)
        nearest = max(outputs, key=lambda output: _likeness(output, copy))
        siblings = [output for output in outputs if output.entry is nearest.entry]
        name = given or (guess if is_one_each else _name(family, siblings, copy))
        if any(output.variant and output.variant.name == name for output in siblings):
            return []
        model = Copy("", Workflow(nearest.path, nearest.body), nearest.crlf)
        found.append(LaterCopy(copy._replace(variant=name), nearest.entry, model))
        if _likeness(nearest, copy) < (_RELATED if given else _ALIKE):
            unlike.append((copy, nearest))
    if len(unlike) == len(files) and all(_likeness(o, c) < _RELATED for c, o in unlike):
        return []
    for copy, nearest in unlike:
        raise _too_different(copy, nearest)
    _refuse_rivals(found)
    return found


def _likeness(output: Output, copy: Copy) -> float:
    return overlap(_words(output.body, output.workflow), _words(copy.workflow.text, copy.workflow))


def _words(text: str, workflow: Workflow) -> frozenset[str]:
    """Less the jobs' ids, each of which a copy may give its suffix."""
    return frozenset(word for word in text.split() if word.strip(":,[]") not in workflow.jobs)


def _name(family: Family, siblings: list[Output], copy: Copy) -> str:
    """What the file's name does not share with its siblings', or the variant that prints that."""
    name = split_names([copy.workflow.file_name, *(o.file_name for o in siblings)])[1][0]
    printed = structure_of(siblings[0].entry.output).names & set(family.knobs)
    for variant in (v for v in family.variants if all(o.variant is not v for o in siblings)):
        if [str(variant.settings[knob].value).strip("-_. ") for knob in printed] == [name]:
            return variant.name
    is_taken = name.lower() in (o.variant.name.lower() for o in siblings if o.variant)
    return (
        re.sub(r"[^\w.+-]", "-", posixpath.splitext(copy.workflow.file_name)[0])
        if is_taken
        else name
    )


def _too_different(copy: Copy, nearest: Output) -> WfgenError:
    file, likeness = copy.workflow.file_name, _likeness(nearest, copy)
    stem = posixpath.splitext(file)[0]
    remedy = f"Give it a family of its own: `wfgen adopt --family {stem} {file}`."
    if likeness >= _RELATED:
        remedy += (
            " To have it join all the same, with many new knobs, name its variant: "
            f"`wfgen adopt --family {nearest.family.name} NAME={file}`."
        )
    return WfgenError(
        f"this file is too different to join the family '{nearest.family.name}'",
        Location(copy.workflow.path),
        f"{remedy} Nothing was written.",
        [f"its similarity to the nearest, {nearest.file_name}, is {likeness:.0%}"],
    )


def _refuse_rivals(found: list[LaterCopy]) -> None:
    seen: dict[tuple[str, Entry], str] = {}
    for copy, entry, _ in found:
        path, place = copy.workflow.path, (copy.variant.lower(), entry)
        if path in seen.values():
            raise WfgenError("the file is named twice", Location(path), "Name each file once.")
        if seen.setdefault(place, path) != path:
            message = f"this and {seen[place]} would be the same file of the variant {copy.variant}"
            raise WfgenError(message, Location(path), "Give each a name of its own: NAME=FILE.")
