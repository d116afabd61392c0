"""Ends a difference: gives every variant the same value of a knob, or the same side of a one-off.

First all outputs are rendered as if every overlay had that value. Then the template branches that
no output uses any more are removed, the knob is replaced by its value, and its declaration is
deleted. The new sources must render exactly the outputs of the first step. Macros and knobs that
only the removed branches used are deleted too. A one-off is ended and proved in the same way.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from generator.base.errors import Location, WfgenError, listing
from generator.base.snapshot import Edited
from generator.base.text import shortened
from generator.family.computed import written_formulas
from generator.family.model import Family, Variant
from generator.family.output import Output
from generator.family.project import Project
from generator.family.publish import Plan
from generator.family.unique import clashes, unique_entries
from generator.guard.breaks import breaks_in
from generator.guard.check import Objection, check_write, refuse
from generator.rewrite.differences import (
    Difference,
    argument_for,
    knobs_in,
    named_differences,
    one_offs_in,
    taking,
)
from generator.rewrite.draft import Draft
from generator.rewrite.inlining import inlined
from generator.rewrite.knobs import undeclare
from generator.rewrite.leftovers import drop_leftovers, uses_of
from generator.rewrite.moved_lines import moved_lines, partners
from generator.rewrite.one_off_edits import edit_one_offs
from generator.rewrite.planning import plan_rewrite, prove_unchanged
from generator.rewrite.pruning import prune
from generator.rewrite.table_switches import settle_switches
from generator.rewrite.value_edits import with_changes
from generator.template.structure import names_in, structure_of
from generator.workflow.repository import Workflows
from generator.yamlfile.reader import KeyPath
from generator.yamlfile.splice import with_value, without

_BY_HAND = "Take the knob out of this line by hand, and run the command again."


class Convergence(NamedTuple):
    """The plan that ends some differences."""

    plan: Plan
    differences: list[Difference]
    source: Variant
    # These warn of what other variants gain, such as permissions or secrets.
    widenings: list[Objection]


def converge(
    project: Project, named: Sequence[str], variant: str, family_name: str | None
) -> Convergence:
    """Plan to end the named differences, each given as a knob or as a one-off's `FILE:LINE`."""
    families = project.families_with([variant], family_name)
    family, differences = named_differences(project, families, named)
    draft, source = Draft(project.snapshot, project), family.variant(variant)
    if one_offs_in(differences):
        _end_with_one_offs(draft, family.name, differences, variant)
    else:
        remove_knobs(draft, family.name, knobs_in(differences), variant)
    planned = plan_rewrite(project, draft.project, family.name)
    return Convergence(planned, differences, source, _check_others(project, draft.project, source))


def _end_with_one_offs(
    draft: Draft, family_name: str, differences: list[Difference], to: str
) -> None:
    """End the one-offs in the draft, and then remove any knobs that were named with them."""
    _fill_in_unset(draft, draft.project.family(family_name), differences, to)
    project = draft.project
    family = project.family(family_name)
    source, uses = family.variant(to), uses_of(draft, family_name)
    expected = _expected(project, family, differences, source, family)
    _refuse_partial_move(project, family, differences, source)
    one_offs = one_offs_in(differences)
    edit_one_offs(draft, family, [(each, each.applies_to(source)) for each in one_offs])
    if knobs := knobs_in(differences):
        remove_knobs(draft, family_name, knobs, to)
    drop_leftovers(draft, family_name, uses)
    prove_unchanged(draft, family_name, expected.values(), "ending the one-off")


def _check_others(before: Project, after: Project, model: Variant) -> list[Objection]:
    """Raise an error if the new values break another variant, and return the widening warnings."""
    rendered = Edited(before.snapshot, before.rendered_files)
    models = [path for path, output in before.outputs.items() if output.variant is model]
    edits = dict.fromkeys(before.outputs) | after.rendered_files
    verdict = check_write(rendered, edits, lambda: breaks_in(Workflows(rendered), models))
    refuse(
        verdict.breaks,
        "Name the knobs and one-offs that this one depends on too, or keep the difference.",
    )
    return verdict.widenings


def remove_knobs(draft: Draft, family_name: str, knobs: list[str], to: str) -> None:
    """Remove the knobs from the draft, so that all variants behave as the variant `to` does."""
    _fill_in_unset(draft, draft.project.family(family_name), knobs, to)
    project = draft.project
    family = project.family(family_name)
    source = family.variant(to)
    _drop_from_unique(draft, family, knobs)
    values = {knob: source.values[knob] for knob in knobs}
    uses = uses_of(draft, family_name)
    settle_switches(draft, family, values)
    expected = _expected(project, family, knobs, source, draft.project.family(family_name))
    # The remaining steps compare with the edited tables, not the original ones. A branch that is
    # unused only because its rows were removed must stay, for rows that are added later.
    has_rows = not values.keys().isdisjoint(family.tables.switches)
    settled = draft.project if has_rows and _renders(draft.project) else project
    own = settled.family(family_name)
    _refuse_partial_move(settled, own, knobs, own.variant(to))
    prune(draft, settled.outputs.values(), expected.values())
    _inline(draft, project, family, values)
    for knob in knobs:
        undeclare(draft, family, knob)
    # If the sources no longer load, the proof says why.
    with suppress(WfgenError):
        drop_leftovers(draft, family_name, uses)
    _prove(draft, project, family, knobs, {path: each.body for path, each in expected.items()})


def _fill_in_unset(
    draft: Draft, family: Family, differences: Sequence[Difference], to: str
) -> None:
    """Copy the values of `to` into each variant that will need knobs which it has not set.

    A variant that gains template lines from `to` also needs values for the knobs in those lines.
    """
    project, source, knobs = draft.project, family.variant(to), knobs_in(differences)
    for knob in knobs:
        if knob in source.unset:
            remedy = f"Name a variant that has one: {', '.join(family.values_of(knob))}."
            raise WfgenError(f"{to} has no value of '{knob}'", family.knobs[knob].location, remedy)
    for variant in family.variants:
        lacking = [knob for knob in variant.unset if knob not in (*knobs, *source.unset)]
        for knob in lacking:
            trial = taking(variant, [*differences, *(k for k in lacking if k != knob)], source)
            try:
                for entry in family.entries:
                    if not entry.once and (not entry.when or trial.values[entry.when]):
                        project.render(family, entry, trial)
            except WfgenError:
                draft.change(variant.file.path, with_value, (knob,), source.values[knob])


def _drop_from_unique(draft: Draft, family: Family, converged: list[str]) -> None:
    """Remove the converged knobs from the `unique` entries of family.yml.

    A knob with a single value distinguishes no variants, so an entry means the same without it.
    Raise an error if the variants would then violate an entry.
    """
    for index, entry in reversed(list(enumerate(unique_entries(family)))):
        place = ("unique", index)
        left = [str(knob) for knob in entry["knobs"] if knob not in converged]
        if left == entry["knobs"]:
            continue
        if not entry.get("warn") and any(clashes(family, left, entry["why"])):
            message = f"the variants must differ in {listing(entry['knobs'])}, and would not"
            remedy = "Keep the knob, or delete this entry if its reason no longer holds."
            raise family.file.error(place, message, remedy)
        if left:
            draft.change(family.file.path, with_changes, (*place, "knobs"), left)
        else:
            draft.change(family.file.path, without, place)


def _inline(draft: Draft, project: Project, family: Family, values: dict[str, Any]) -> None:
    """Replace the knobs by these values wherever the sources read them."""

    tables = {knob: table for knob in values if (table := choices_table(draft, family, knob))}

    def with_values(text: str) -> str:
        for knob, value in values.items():
            data = {tables[knob]: family.data[tables[knob]]} if knob in tables else {}
            text = inlined(text, knob, value, project.engine, data)
        return text

    def inline_at(path: str, keys: KeyPath, text: str) -> None:
        if with_values(text) != text:
            draft.change(path, with_value, keys, with_values(text))

    for path in project.templates_of(family):
        draft.change(path, with_values)
    _remove_unread(draft, family, tables.values(), list(project.templates_of(family)))
    for file, keys, formula in written_formulas(family):
        inline_at(file.path, keys, formula)
    for entry in reversed(family.entries):
        place = ("workflows", entry.index_in_file)
        for key, text in (("output", entry.output), ("line_endings", entry.line_endings)):
            inline_at(family.file.path, (*place, key), text)
        if entry.when and entry.when in values:
            gone = (*place, "when") if values[entry.when] else place
            draft.change(family.file.path, without, gone)


def choices_table(draft: Draft, family: Family, knob: str) -> str | None:
    """Return the name of the data file that lists the knob's choices and has no other use, or None.

    Such a table is useless without the knob, so its cells are inlined too.
    """
    choices = family.file.mapping(("knobs", knob)).get("choices")
    table = str(choices).removeprefix("data.")
    if table not in family.tables.files or family.file.text.count(f"data.{table}") > 1:
        return None
    templates = (draft.text(path) for path in draft.project.templates_of(family))
    other_use = re.compile(rf"\bdata\b(?!\.)|\bdata\.{re.escape(table)}\b(?!\[{knob}\])")
    tags = (s.text_of(tag) for s in map(structure_of, templates) for tag in s.tags)
    return None if any(map(other_use.search, tags)) else table


def _remove_unread(draft: Draft, family: Family, tables: Iterable[str], paths: list[str]) -> None:
    """Delete the data file of each table that none of the templates in `paths` mentions."""
    for table in tables:
        if not any(f"data.{table}" in draft.text(path) for path in paths):
            draft.remove(family.tables.files[table].path)


def _renders(project: Project) -> bool:
    """Tell whether the project renders.

    It may not: a branch that is about to be removed can look up a row that is already gone.
    """
    try:
        return bool(project.outputs)
    except WfgenError:
        return False


def _refuse_partial_move(
    project: Project, family: Family, differences: Sequence[Difference], source: Variant
) -> None:
    """Raise an error if a variant would lose or repeat text that `source` has in another place."""
    moved = next(moved_lines(project, family, differences, source), None)
    if moved is None:
        return
    text = f"`{shortened(moved.text, 50)}`"
    harm = f"lose {text}" if moved.lost else f"repeat {text}"
    message = f"{moved.path} would {harm}, which {source.name} has in another place"
    remedy = "Give it one place in the template by hand."
    if others := partners(project, family, differences, source):
        arguments = dict.fromkeys(map(argument_for, [*differences, *others]))
        words = ["wfgen", "converge", *arguments, "--to", source.name]
        if len(project.families) > 1:
            words += ["--family", family.name]
        kind = "differences" if one_offs_in([*differences, *others]) else "knobs"
        remedy = f"These {kind} go together. Run `{shlex.join(words)}`."
    first = differences[0]
    location = family.knobs[first].location if isinstance(first, str) else first.location
    raise WfgenError(message, location, remedy)


def _expected(
    project: Project,
    family: Family,
    differences: Sequence[Difference],
    source: Variant,
    settled: Family,
) -> dict[str, Output]:
    """Return all outputs by path, as if every variant took these differences from `source`."""
    agreed = family._replace(variants=[taking(v, differences, source) for v in family.variants])
    outputs = {p: o for p, o in project.outputs.items() if o.family is not family}
    for entry in agreed.entries:
        for variant in [None] if entry.once else agreed.variants_of(entry):
            # A `once` template sees all rows regardless of switches, so it needs the edited tables.
            seen = agreed._replace(tables=settled.tables) if entry.once else agreed
            output = project.render(seen, entry, variant)
            if output.path in outputs:
                naming, knobs = structure_of(entry.output).names, knobs_in(differences)
                knob = next((each for each in knobs if each in naming), knobs[0])
                raise WfgenError(
                    f"with one value of '{knob}', two variants would both be {output.path}",
                    family.knobs[knob].location,
                    "Keep this knob. To drop a variant, run `wfgen retire VARIANT`.",
                )
            outputs[output.path] = output
    return outputs


def _prove(
    draft: Draft, before: Project, family: Family, knobs: list[str], expected: dict[str, str]
) -> None:
    """Raise an error that names the likely cause, unless the draft renders the expected texts."""
    try:
        if {path: output.body for path, output in draft.project.outputs.items()} == expected:
            return
    except WfgenError:
        pass
    for path in before.templates_of(family):
        names = structure_of(draft.text(path)).names
        if knob := next((each for each in knobs if each in names), None):
            line = _line_left(knob, before.snapshot.text(path) or "", draft.text(path))
            location = Location(path, line)
            raise WfgenError(f"'{knob}' cannot be replaced by its value here", location, _BY_HAND)
    knob = knobs[0]
    message = f"without '{knob}', another workflow would change: a template shadows or shares it"
    raise WfgenError(message, family.knobs[knob].location, "Take it out of the templates by hand.")


def _line_left(knob: str, source: str, inlined_source: str) -> int | None:
    """Return the line in the original source of the first tag whose knob was not replaced."""
    template = structure_of(source)
    for tag in template.tags:
        if knob in names_in([tag]) and template.text_of(tag) in inlined_source:
            return template.lines_of(tag).start + 1
    return None
