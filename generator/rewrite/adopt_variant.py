"""Takes one more copy of a workflow that the family renders already, as one more variant.

The new variant starts with the overlay of the output that is most like the copy, with one knob
changed so that it renders to the copy's file name. What still differs is absorbed like any edit.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from generator.base.alignment import overlap
from generator.base.errors import Location, WfgenError
from generator.base.text import split_lines
from generator.family.computed import with_results
from generator.family.model import GATE, TODO, Family, Variant
from generator.family.output import Output
from generator.family.project import Project
from generator.rewrite.absorb.absorber import absorb_into
from generator.rewrite.absorb.by_patch.place import Decision
from generator.rewrite.absorb.by_value import new_values
from generator.rewrite.copies import Copy
from generator.rewrite.draft import Draft
from generator.yamlfile.splice import with_value

# The overlap of words below which a file is another workflow, and gets a template of its own.
_LEAST_LIKENESS = 0.6


def as_variant(project: Project, family: Family, copy: Copy) -> Draft | None:
    """None unless the family's one workflow per variant can take both its name and its text."""
    if len(family.entries) > 1 or family.entries[0].once:
        return None
    outputs = project.outputs_of(family, family.entries[0])
    ranked = sorted(outputs, key=lambda output: -_likeness(output, copy))
    for model in (output for output in ranked if _likeness(output, copy) >= _LEAST_LIKENESS):
        for settings in _overlays(project, model, copy):
            draft = Draft(project.snapshot)
            path = f"{family.folder}/overlays/{copy.variant}.yml"
            for key, value in settings.items():
                draft.change(path, with_value, (key,), value)
            targets = {
                output.path: split_lines(output.body) for output in draft.project.outputs.values()
            }
            return absorb_into(
                draft, targets | {copy.workflow.path: copy.lines}, Decision(why=TODO)
            )
    return None


def _likeness(output: Output, copy: Copy) -> float:
    return overlap(frozenset(output.body.split()), frozenset(copy.workflow.text.split()))


def _overlays(project: Project, model: Output, copy: Copy) -> Iterator[dict[str, Any]]:
    """The model's overlay, with one knob changed so that it names the copy's file."""
    variant, name = model.variant, copy.workflow.file_name
    assert variant
    settings = dict(variant.file.mapping(()))
    if variant.role == GATE:
        roles = [role for role in model.family.roles if role != GATE]
        if not roles:
            return
        settings["role"] = roles[0]
    for knob, old in variant.settings.items():
        if old.formula or not isinstance(old.value, str):
            continue
        for value in new_values(old.value, model.workflow.file_name, name):
            trial = variant._replace(settings={**variant.settings, knob: old.fixed_at(value)})
            if _file_name(project, model, trial) == name:
                yield settings | {knob: value}


def _file_name(project: Project, model: Output, variant: Variant) -> str | None:
    try:
        values = with_results(variant, project.engine).values
        return project.engine.render_inline(model.entry.output, values, Location(""))
    except WfgenError:
        return None
