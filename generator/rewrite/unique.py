"""Takes converged knobs out of the `unique` list of family.yml."""

from __future__ import annotations

from generator.base.errors import listing
from generator.family.model import Family
from generator.family.unique import clashes, unique_entries
from generator.rewrite.draft import Draft
from generator.yamlfile.splice import with_value, without


def drop_from_unique(draft: Draft, family: Family, converged: list[str]) -> None:
    """A knob with one value tells no variants apart, so an entry means the same without it."""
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
            draft.change(family.file.path, with_value, (*place, "knobs"), left)
        else:
            draft.change(family.file.path, without, place)
