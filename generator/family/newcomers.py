"""Tells the author of a new variant which one-offs it lacks, or which values it inherits."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from generator.base import git
from generator.base.errors import Location, Problem, counted
from generator.base.text import shortened
from generator.base.words import WORD
from generator.family.foreign_names import is_distinctive
from generator.family.header import parts_of
from generator.family.loader import EXTENDS
from generator.family.model import Family, Variant
from generator.family.one_offs import OneOff, one_offs_of
from generator.family.publish import Plan
from generator.yamlfile.inline import to_yaml

_MOST_LISTED = 8
_LONGEST_REASON = 70
_LONGEST_VALUE = 60
# This matches `7.2` and the end of `rocm720`, but no plain number, which is more often a limit.
_VERSION = re.compile(r"\d+(?:\.\d+)+|(?<=[a-zA-Z])\d{2,}")


def hints_for_new_variants(planned: Plan) -> Iterator[Problem]:
    """Yield what may have been overlooked in each variant whose first files the plan creates."""
    for family in planned.project.families:
        new = _new_variants(planned, family)
        older = [variant for variant in family.variants if variant not in new]
        for variant in new:
            if variant.extends:
                yield from _inherited_values(family, variant)
                continue
            # `extends` cannot give a block that is for all but some variants.
            lacking = [
                each
                for each in one_offs_of(planned.project, family)
                if not each.negated and not each.names(variant) and any(map(each.names, older))
            ]
            if lacking:
                yield _problem(variant, lacking, older)


def outdated_inheritance(planned: Plan) -> Iterator[Problem]:
    """Yield an error for each new variant that inherits a name or a version which it replaces.

    An overlay that sets `suffix: -sdk30` and inherits `--image sdk20` would test the wrong image,
    and pass. This is a guess, so it stops only the first rendering and is no rule of the format.
    """
    for family in planned.project.families:
        if not any(variant.extends for variant in family.variants):
            continue
        newcomers = _new_variants(planned, family)
        # A family without any files may be an old one, whose sources were copied here.
        if len(newcomers) == len(family.variants):
            continue
        for variant in newcomers:
            if not variant.extends:
                continue
            parent = family.variant(variant.extends)
            own = [knob for knob, setting in variant.settings.items() if setting.is_own]
            old = [parent.name, *(str(parent.values[knob]) for knob in own)]
            new = [variant.name, *(str(variant.values[knob]) for knob in own)]
            replaced = _names(old) - _names(WORD.findall(" ".join(new)))
            outdated = [
                knob
                for knob, text in _inherited_texts(variant).items()
                if text in replaced or _names(WORD.findall(text)) & replaced
            ]
            if outdated:
                yield Problem(
                    f"the new variant '{variant.name}' inherits values that name {parent.name}",
                    variant.file.location((EXTENDS,)),
                    "Set each of them in this overlay, even if it is to keep its value.",
                    _as_overlay_lines(variant, outdated),
                )


def _names(texts: Iterable[str]) -> set[str]:
    """Return the versions in the texts, and each text that is a single distinctive word.

    A version is reduced to its digits, so that `7.2` is found to be the version of `rocm720`.
    """
    names = set()
    for text in texts:
        for version in _VERSION.findall(text):
            digits = version.replace(".", "")
            names |= {digits, f"{digits}0"} if "." in version else {digits}
        if WORD.fullmatch(word := text.strip("-_. ").lower()) and is_distinctive(word):
            names.add(word)
    return names


def _new_variants(planned: Plan, family: Family) -> list[Variant]:
    """Return the variants whose workflows the plan would write for the first time.

    A variant is not new if its files only get other names, or were committed and then deleted.
    """
    outputs = [output for output in planned.project.outputs.values() if output.family is family]
    missing = {drift.path for drift in planned.drifts if drift.kind == "missing"}

    def is_new(variant: Variant) -> bool:
        own = [output for output in outputs if output.variant is variant]
        if not own or any(output.path not in missing for output in own):
            return False
        headers = {output.header for output in own}
        if any(parts_of(drift.on_disk or "").header in headers for drift in planned.drifts):
            return False
        return not git.committed_blobs(planned.project.snapshot.root, (each.path for each in own))

    return list(filter(is_new, family.variants))


def _inherited_texts(variant: Variant) -> dict[str, str]:
    """Return the texts and numbers that the variant inherits, by knob, without formulas."""
    return {
        knob: str(setting.value)
        for knob, setting in variant.settings.items()
        if setting.inherited_from and setting.formula is None
        if isinstance(setting.value, str | int) and not isinstance(setting.value, bool)
        if setting.value != ""
    }


def _inherited_values(family: Family, variant: Variant) -> Iterator[Problem]:
    """Yield a warning if the variant inherits values that may be meant only for its parent.

    Text that has no default, such as a title, is usually about the parent. In a family without
    roles, the switches include those that make the parent run on pull requests.
    """
    knobs = [
        knob
        for knob in _inherited_texts(variant)
        if "default" not in family.file.mapping(("knobs", knob))
    ]
    if not family.roles:
        knobs += [k for k, s in variant.settings.items() if s.inherited_from and s.value is True]
    if knobs:
        yield Problem(
            f"the new variant '{variant.name}' has these values of {variant.extends}",
            Location(variant.file.path),
            "Set those here that should differ.",
            _as_overlay_lines(variant, knobs),
        )


def _as_overlay_lines(variant: Variant, knobs: list[str]) -> tuple[str, ...]:
    values = variant.values
    return tuple(f"{knob}: {shortened(to_yaml(values[knob]), _LONGEST_VALUE)}" for knob in knobs)


def _problem(variant: Variant, lacking: list[OneOff], older: list[Variant]) -> Problem:
    notes = [
        f"{each.location} ({each.label}) {shortened(each.why, _LONGEST_REASON)}".rstrip()
        for each in lacking[:_MOST_LISTED]
    ]
    if rest := lacking[_MOST_LISTED:]:
        notes.append(f"and {len(rest)} more, which `wfgen delta --all` shows")
    given = {other.name: sum(each.names(other) for each in lacking) for other in older}
    parent = max(given, key=given.__getitem__)
    share = f"{given[parent]} of them"
    if given[parent] == len(lacking):
        share = "them" if len(lacking) > 1 else "it"
    return Problem(
        f"the new variant '{variant.name}' lacks {counted(len(lacking), 'one-off')} of others",
        Location(variant.file.path),
        f"Add `extends: {parent}` to get {share} and the knobs of {parent}, "
        f"or name {variant.name} in each one-off that it needs.",
        tuple(notes),
    )
