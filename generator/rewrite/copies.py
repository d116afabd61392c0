"""The hand-kept files that `adopt` takes, and the variant that each becomes.

Unless the user names it, a variant is called what its file's name does not share with the others:
`ci.yml` and `ci-rocm7.2.yml` become `base` and `rocm7.2`.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from generator.base import git
from generator.base.errors import Location, WfgenError, listing
from generator.base.snapshot import WORKFLOWS, YAML_SUFFIXES, Snapshot
from generator.base.text import decode, split_lines, uses_crlf
from generator.family import header
from generator.family.allowed import Allowed
from generator.family.loader import NAME
from generator.family.model import Family
from generator.match.grid import find_grids
from generator.match.similarity import LEAST_IN_GROUP, Content, content_of, similarity
from generator.match.terms import own_parts
from generator.rewrite.infer import holes, naming
from generator.rewrite.infer.infer import Excerpt, InferredTemplate, infer_template
from generator.rewrite.infer.knob_draft import KnobDraft
from generator.rewrite.infer.one_offs import Lineages
from generator.template.structure import structure_of
from generator.workflow.model import Workflow, parsed_workflow
from generator.workflow.validity import refuse_invalid
from generator.yamlfile.outline import OutlineLine, outline

# This names the variant whose file name has no part of its own.
_PLAIN_VARIANT = "base"


class Copy(NamedTuple):
    """A file that is being adopted. `twins/copies.py` has the files that stay hand-kept."""

    variant: str
    workflow: Workflow
    crlf: bool

    @property
    def lines(self) -> list[str]:
        return split_lines(self.workflow.text)


def read_copies(
    snapshot: Snapshot, files: Sequence[tuple[str, str]], family: Family | None
) -> list[Copy]:
    """Read and validate `files`, which are pairs of a variant's name and a path.

    An empty name is guessed from the file names.
    """
    read = [_read(snapshot, path) for _, path in files]
    paths = [path for _, path in files]
    guessed = guessed_names([workflow.file_name for workflow, _ in read], family)
    names = [given or guess for (given, _), guess in zip(files, guessed, strict=True)]
    _refuse_bad_names(names, paths)
    if family and len(files) > 1 and not all(given for given, _ in files):
        _refuse_unrelated_names(names, paths, family)
    return [Copy(name, *found) for name, found in zip(names, read, strict=True)]


def by_workflow(
    snapshot: Snapshot, files: Sequence[tuple[str, str]]
) -> list[list[tuple[str, str]]]:
    """Sort the files into the copies of each workflow, if they are several in the same variants.

    `pr-a.yml`, `pr-b.yml`, `nightly-a.yml` and `nightly-b.yml` are two workflows in two variants.
    As four variants of one template, they would differ in nearly every line.
    """
    texts = {path: header.body_of(snapshot.text_or_nothing(path)) for _, path in files}
    contents = {path: content_of(split_lines(text)) for path, text in texts.items()}

    def variants(group: list[tuple[str, str]]) -> frozenset[str]:
        guessed = split_names([posixpath.basename(path) for _, path in group])[1]
        return frozenset(given or guess for (given, _), guess in zip(group, guessed, strict=True))

    for parts in (*(grid.workflows for grid in find_grids(contents)), _alike_sets(contents)):
        groups = [[file for file in files if file[1] in part] for part in sorted(parts, key=min)]
        has_all = sum(map(len, groups)) == len(files)
        if has_all and len(set(map(variants, groups))) == 1 and len(groups[0]) > 1:
            return groups
    return [list(files)]


def _alike_sets(contents: Mapping[str, Content]) -> list[list[str]]:
    """Return the paths in sets, so that no file is like one of another set."""
    sets: list[list[str]] = []
    for path, content in contents.items():
        alike = [
            paths
            for paths in sets
            if any(similarity(content, contents[other]) >= LEAST_IN_GROUP for other in paths)
        ]
        sets = [*(paths for paths in sets if paths not in alike), [*chain(*alike), path]]
    return sets


def inferred(
    *workflows: Sequence[Copy], known: Sequence[KnobDraft] = (), lineages: Lineages | None = None
) -> list[InferredTemplate]:
    """Return two templates for the copies of each workflow: for their file names, and their text.

    The workflows must have the same variants. They are inferred together, so that they share knobs.
    """
    variants = [copy.variant for copy in workflows[0]]
    excerpts = []
    for workflow in workflows:
        copies = sorted(workflow, key=lambda copy: variants.index(copy.variant))
        excerpts += [
            Excerpt({c.variant: [OutlineLine(0, c.workflow.file_name, "file")] for c in copies}),
            Excerpt({copy.variant: outline(copy.lines) for copy in copies}),
        ]
    lineages = {name: (lineages or {}).get(name, [name]) for name in variants}
    return infer_template(excerpts, variants, known, own_words(workflows[0]), lineages=lineages)


def unexplained_knobs(copies: Sequence[Copy], knobs: Sequence[KnobDraft]) -> list[KnobDraft]:
    """Return the knobs that need a reason, since they do more than tell names apart."""
    names = [name for c in copies for name in (c.workflow.file_name, *c.workflow.jobs)]
    return [knob for knob in dict.fromkeys(knobs) if not naming.only_renames(knob, names)]


def own_words(copies: Sequence[Copy]) -> dict[str, list[str]]:
    """Return the texts that the inferred `output` pattern will print for each variant."""
    file_names = {copy.variant: copy.workflow.file_name for copy in copies}
    own = [each for each in holes.split(file_names) if isinstance(each, dict)]
    return {variant: [hole[variant] for hole in own if hole[variant]] for variant in file_names}


def guessed_names(file_names: list[str], family: Family | None) -> list[str]:
    """Return a variant's name for each file, reusing the family's variants where they fit."""
    if family and len(file_names) == 1:
        # Alone, a file's own part is what it does not share with the family's first output.
        shared = structure_of(family.entries[0].output).literal_text
        return split_names([*file_names, shared])[1][:1]
    own = split_names(file_names)[1]
    return [_existing(family, name) for name in own] if family else own


def _refuse_bad_names(names: list[str], paths: list[str]) -> None:
    for index, (name, path) in enumerate(zip(names, paths, strict=True)):
        if path in paths[:index]:
            raise WfgenError("the file is named twice", Location(path), "Name each file once.")
        if not NAME.fullmatch(name) or name.lower() in map(str.lower, names[:index]):
            remedy = "Give each file a name of its own, of letters, digits and `-`: NAME=FILE."
            raise WfgenError(f"'{name}' cannot be this variant's name", Location(path), remedy)


def _refuse_unrelated_names(names: list[str], paths: list[str], family: Family) -> None:
    existing = [variant.name for variant in family.variants]
    if existing and set(names).isdisjoint(existing):
        raise WfgenError(
            f"the files' names do not tell which is which of the variants {listing(existing)}",
            remedy=f"Say it, as in {existing[0]}={paths[0]}, or adopt them as another family.",
        )


def split_names(file_names: list[str]) -> tuple[str, list[str]]:
    """Return what the file names share, and a variant's name from the rest of each."""
    common, own = own_parts(file_names)
    return common, [re.sub(r"[^\w.+-]", "-", name) or _PLAIN_VARIANT for name in own]


def _existing(family: Family, name: str) -> str:
    """Return the name of the one variant whose file names contain `name`, or else `name`."""
    if name in (variant.name for variant in family.variants):
        return name
    printed = {word for entry in family.entries for word in structure_of(entry.output).names}
    matching = [
        variant.name
        for variant in family.variants
        for knob in printed & set(family.knobs)
        if (str(variant.values[knob]).strip("-_. ") or _PLAIN_VARIANT) == name
    ]
    return matching[0] if len(set(matching)) == 1 else name


def _read(snapshot: Snapshot, path: str) -> tuple[Workflow, bool]:
    """Return the validated workflow, and whether it is stored with CRLF line endings."""
    if posixpath.dirname(path) != WORKFLOWS or not path.endswith(YAML_SUFFIXES):
        remedy = f"Name a .yml or .yaml file in {WORKFLOWS}/."
        raise WfgenError("this is not one of the repository's workflows", Location(path), remedy)
    data = snapshot.read(path)
    if data is None:
        raise WfgenError("there is no such file", Location(path), "Check the path.")
    workflow = parsed_workflow(path, decode(data, path))
    Allowed(snapshot).refuse_typos(workflow)
    refuse_invalid(workflow)
    # People often start a new variant by copying a rendered file, header included.
    if (body := header.body_of(workflow.text)) != workflow.text:
        workflow = Workflow(path, body)
    return workflow, uses_crlf(data) and _git_keeps_crlf(snapshot, path)


def _git_keeps_crlf(snapshot: Snapshot, path: str) -> bool:
    """Tell whether git stores the file's CRLF, which may otherwise be only this checkout's."""
    root = snapshot.root
    with git.optional("So the line endings are taken from the file as it is here."):
        if git.directory(root):
            held = git.ask(root, "ls-files", "--eol", "--", f":(literal){path}") or ""
            would_hold = git.ask(root, "hash-object", "--", path)
            as_it_is = git.ask(root, "hash-object", "--no-filters", "--", path)
            return held.startswith(("i/crlf", "i/mixed")) or would_hold == as_it_is
    return True
