"""Carries knobs between a family's sources and the commands that rewrite them.

`known_knobs` hands the declared knobs to inference, so that it reuses them. The rest edit
family.yml and the overlays in a draft: they declare a knob, change its values, or remove it
once nothing reads it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from generator.base.errors import WfgenError
from generator.family.computed import names_read, written_formulas
from generator.family.loader import EXTENDS
from generator.family.model import Family, Variant, is_todo, same_value
from generator.family.source_file import SourceFile, typed
from generator.family.unique import unique_entries
from generator.rewrite.draft import Draft
from generator.rewrite.infer.guesses import is_small_number
from generator.rewrite.infer.knob_draft import KnobDraft
from generator.rewrite.value_edits import with_changes
from generator.template.references import reads
from generator.template.structure import structure_of
from generator.workflow.model import dig
from generator.yamlfile.splice import with_item, with_value, without

_LOOKUP = re.compile(r"\bdata\.(\w+)\[(\w+)\]\.(\w+)")


def known_knobs(family: Family, templates: Mapping[str, str]) -> list[KnobDraft]:
    """Return the family's declared knobs as drafts, so that inference can reuse them."""
    printed = _printed_in(templates.values())
    in_names = _printed_in(entry.output for entry in family.entries)
    knobs = []
    for name in family.knobs:
        values = family.values_of(name)
        knob = KnobDraft(values, name, is_new=False, names_variant=name in in_names)
        is_text = all(type(value) is int or isinstance(value, str) for value in values.values())
        if is_text and not family.is_block(name):
            knob.values = {variant: str(value) for variant, value in values.items()}
            special = name in printed and not is_small_number(knob.values.values())
            knob.is_distinctive = knob.names_variant or special
        knobs.append(knob)
    return [*knobs, *known_lookups(family, templates.values())]


def known_lookups(family: Family, templates: Iterable[str]) -> Iterator[KnobDraft]:
    """Yield each `data.table[knob].column` in the templates, so that inference can print it."""
    found = {match[0]: match for text in templates for match in _LOOKUP.finditer(text)}
    for source, match in found.items():
        table, knob, column = match.groups()
        keys = family.values_of(knob) if knob in family.knobs else {}
        if not all(isinstance(key, str | int) for key in keys.values()):
            continue
        cells = {variant: dig(family.data, table, key, column) for variant, key in keys.items()}
        if cells and all(type(cell) is int or isinstance(cell, str) for cell in cells.values()):
            texts = {variant: str(cell) for variant, cell in cells.items()}
            special = not is_small_number(texts.values())
            yield KnobDraft(texts, source, is_new=False, is_distinctive=special)


def lineages_of(family: Family) -> dict[str, tuple[str, ...]]:
    return {variant.name: variant.lineage for variant in family.variants}


def _printed_in(sources: Iterable[str]) -> set[str]:
    return {name for source in sources for name in structure_of(source).printed_names}


def own_words(knobs: Sequence[KnobDraft]) -> dict[str, list[str]]:
    """Return the values that each variant prints in its file names, and often in its job ids."""
    words: dict[str, list[str]] = {}
    for knob in (knob for knob in knobs if knob.names_variant and knob.is_distinctive):
        for variant, value in knob.values.items():
            words.setdefault(variant, []).extend([value] if value else [])
    return words


def declare(
    draft: Draft, family_file: str, overlays: Mapping[str, str], knob: KnobDraft, why: str
) -> None:
    """Add a knob to family.yml, and its values to the overlays, whose paths `overlays` gives.

    A switch is off by default. Text defaults to nothing if several variants have nothing, or else
    to the value of a majority. Any other value would be a silent guess for the next variant, so
    each overlay that reads the knob states its own, be it `""`.
    """
    values = stored_values(knob.values)
    (usual, times), *_ = Counter(values.values()).most_common(1)
    spec: dict[str, Any] = {}
    if all(isinstance(value, bool) for value in values.values()):
        spec["default"] = False
    elif list(values.values()).count("") > 1:
        spec["default"] = ""
    elif 2 * times > len(values) > 1:
        spec["default"] = usual
    elif len(values) < len(overlays):
        spec["required"] = "if_read"
    if knob.needs_choices:
        spec["choices"] = list(dict.fromkeys(values.values()))
    draft.change(family_file, with_value, ("knobs", knob.name), {**spec, "why": why})
    parents = _parents(draft, family_file, overlays)
    for variant, value in values.items():
        ancestor = parents.get(variant)
        while ancestor and ancestor not in values:
            ancestor = parents.get(ancestor)
        if value != (values[ancestor] if ancestor else spec.get("default")):
            draft.change(overlays[variant], with_value, (knob.name,), value)


def _parents(draft: Draft, family_file: str, overlays: Mapping[str, str]) -> dict[str, str]:
    """Return the variant that each overlay extends. The draft need not be a valid family yet."""
    texts = {name: draft.text(path) for name, path in overlays.items()}
    keys = {n: SourceFile("", text).mapping(()) for n, text in texts.items() if EXTENDS in text}
    if keys and EXTENDS in SourceFile("", draft.text(family_file)).mapping(("knobs",)):
        return {}
    return {name: str(own[EXTENDS]) for name, own in keys.items() if own.get(EXTENDS)}


def stored_values(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values as they should be stored: as numbers or booleans, if all of them are."""
    plain = {v: typed(value) if isinstance(value, str) else value for v, value in values.items()}
    return plain if {type(value) for value in plain.values()} in ({int}, {bool}) else dict(values)


def overlay_paths(family: Family) -> dict[str, str]:
    return {variant.name: variant.file.path for variant in family.variants}


def allow_raw_text(draft: Draft, knobs: Sequence[KnobDraft]) -> None:
    """Declare `raw` each new knob whose text has quotes or commas that are meant as YAML."""
    project, names = draft.project, {knob.name for knob in knobs}
    for family in project.families:
        for entry in (entry for entry in family.entries if names and not entry.once):
            for variant in family.variants_of(entry):
                for _, name in project.harmful_knobs(project.render(family, entry, variant)):
                    if name in names:
                        draft.change(family.file.path, with_value, ("knobs", name, "raw"), True)


def set_values(draft: Draft, family: Family, knob: str, values: Mapping[str, Any]) -> None:
    """Change each value where it is set, or in the overlay if other variants share that place."""
    path, spec = family.file.path, family.file.mapping(("knobs", knob))
    _widen_choices(draft, family, knob, values.values())
    # A variant that inherits the knob keeps its value, unless it is given a new one too.
    heirs = {v.name: v.values[knob] for v in family.variants if _giver(v, knob, values)}
    values = heirs | dict(values)
    for name, value in values.items():
        variant = family.variant(name)
        _, location, origin, formula, _ = variant.settings[knob]
        if (giver := _giver(variant, knob, values)) and same_value(values[giver], value):
            continue
        if formula is not None:
            message = f"the edit would replace this computed value of '{knob}' with plain text"
            raise WfgenError(message, location, "Make the change here, and run `wfgen render`.")
        sharing = (v.name for v in family.variants if v.settings[knob].location == location)
        together = all(same_value(values.get(other), value) for other in sharing)
        is_default = "default" in spec and same_value(spec["default"], value)
        if origin == "default" and together:
            draft.change(path, with_changes, ("knobs", knob, "default"), value)
        elif origin == "role" and together:
            draft.change(path, with_changes, ("roles", variant.role, "set", knob), value)
        elif is_default and not (variant.role or variant.extends):
            draft.change(variant.file.path, without, (knob,))
        else:
            draft.change(variant.file.path, with_changes, (knob,), value)


def _giver(variant: Variant, knob: str, changed: Collection[str]) -> str | None:
    """Return the nearest of the `changed` ancestors whose new value the variant would inherit."""
    setting = variant.settings[knob]
    if setting.is_own or setting.origin == "role":
        return None
    for ancestor in variant.ancestors:
        if ancestor in changed:
            return ancestor
        if ancestor == setting.inherited_from:
            break
    return None


def _widen_choices(draft: Draft, family: Family, knob: str, values: Iterable[Any]) -> None:
    choices = family.file.mapping(("knobs", knob)).get("choices")
    if isinstance(choices, list):
        place = ("knobs", knob, "choices")
        for value in (each for each in dict.fromkeys(values) if each not in choices):
            draft.change(family.file.path, with_item, place, len(choices), value)


def add_reason(draft: Draft, family: Family, knob: str, why: str) -> None:
    """Append `why` to the knob's reason, or replace a reason that is still TODO."""
    old = family.knobs[knob].why
    if not is_todo(why) and why not in old:
        both = why if is_todo(old) else f"{old.rstrip('.')}. {why}"
        draft.change(family.file.path, with_value, ("knobs", knob, "why"), both)


def undeclare(draft: Draft, family: Family, name: str) -> None:
    """Remove a knob from family.yml, its roles and all overlays."""
    draft.change(family.file.path, without, ("knobs", name))
    for role in family.roles:
        draft.change(family.file.path, without, ("roles", role, "set", name))
    for path in overlay_paths(family).values():
        draft.change(path, without, (name,))


def used_knobs(draft: Draft, family: Family) -> set[str]:
    """Return the knobs that any of the family's sources reads."""
    texts = [draft.text(path) for path in draft.project.templates_of(family)]
    texts += [text for entry in family.entries for text in (entry.output, entry.line_endings)]
    names = {knob for knob in family.knobs if any(reads(text, knob) for text in texts)}
    names.update(family.tables.switches)
    names.update(*(names_read(text) for _, _, text in written_formulas(family)))
    names.update(*(entry["knobs"] for entry in unique_entries(family)))
    return (names | {entry.when or "" for entry in family.entries}) & set(family.knobs)


def drop_unused(draft: Draft, family_name: str, used_before: set[str]) -> None:
    """Remove the knobs that the draft stopped using. Knobs that were unused before are kept."""
    family = draft.project.family(family_name)
    for knob in sorted((used_before & set(family.knobs)) - used_knobs(draft, family)):
        undeclare(draft, family, knob)
