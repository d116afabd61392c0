"""What a knob that steers several differences is called, and in which variants it is `true`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from generator.base.alignment import shared_start
from generator.rewrite.infer.conditionals import Variants
from generator.rewrite.infer.naming.difference import Subject
from generator.rewrite.infer.naming.words import key_name, place_names, slug, variants_word
from generator.yamlfile.outline import OutlineLine

# From this many kinds of differences on, the name of any one of them would mislead.
_MANY_KINDS = 3
# The longest list of variants that still reads as a name, as `sgl_and_vllm_ascend` does.
_MOST_WORDS_OF_VARIANTS = 5


class Guarded(NamedTuple):
    """A difference, and the side of the switch that has its lines."""

    subject: Subject
    side: Variants


def named(
    guarded: Sequence[Guarded], domain: Variants, everyone: Sequence[str]
) -> tuple[Variants, list[str]]:
    """The variants in which the switch is `true`, and its names, best first.

    The weightiest difference leads, so `true` adds something and `false` is the plain case.
    """
    subject, side = max(guarded, key=lambda each: each.subject.weight)
    subjects = [each.subject for each in guarded]
    ours = [each.subject for each in guarded if each.side == side]
    word = variants_word(side, everyone)
    last = [f"{subject.names[0]}_for_{word}"] if word else []
    if all(each.names[0] == subject.names[0] for each in subjects):
        return side, [*subject.names, *last]
    if all(each.topic == subject.topic for each in subjects):
        return side, [*_common_start(ours), *subject.general_names, *subject.names, *last]
    if common := len(ours) == len(subjects) and _common_start(ours):
        return side, [*common, *subject.names, *last]
    # Several kinds of differences have in common only who has them: the exception, if it can be.
    sides = sorted((side, domain - side), key=len)
    words = [(each, variants_word(each, everyone)) for each in sides]
    if len({each.topic for each in subjects}) >= _MANY_KINDS:
        words.insert(1 + (len(sides[0]) == len(sides[1])), (sides[0], _listed(sides[0])))
    for variants, word in words:
        if word:
            own = subject.names if variants == side else []
            return variants, [*_after_variants(word, subjects), *own]
    return side, [*subject.names]


def stem(name: str) -> str:
    """Without the word that makes it a yes or no, as people often call a switch."""
    return re.sub(r"^(with|own|more|runs)_|_step$", "", name)


def choice_names(lines: Sequence[OutlineLine]) -> list[str]:
    """For a knob that chooses between these lines: their key, or else the key above them."""
    line = lines[0]
    if line.kind == "step" or line.key == "run":
        what = f"{place_names(line)[0]}_steps" if line.kind == "step" else place_names(line)[0]
    elif line.kind != "job" and all(each.key == line.key for each in lines):
        what = key_name(line)
    else:
        what = slug(" ".join(line.path[-1:])) or "workflow"
    return [f"{what}_kind"]


def _common_start(subjects: Sequence[Subject]) -> list[str]:
    """`with_database` for `with_database_port` and `with_database_image`."""
    words = [each.names[0].split("_") for each in subjects]
    start = words[0][: shared_start(words)]
    return ["_".join(start)] if subjects[1:] and start[:1] == ["with"] and start[1:] else []


def _after_variants(word: str, subjects: Sequence[Subject]) -> list[str]:
    jobs = {each.steps_of for each in subjects}
    if "" in jobs:
        return [f"for_{word}", f"{word}_setup"]
    in_job = [f"{word}_steps_in_{job}" for job in jobs if len(jobs) == 1]
    return [f"{word}_steps", *in_job, f"for_{word}"]


def _listed(variants: Variants) -> str:
    words = re.findall("[a-z0-9]+", " and ".join(sorted(variants)).lower())
    return "_".join(words) if len(words) <= _MOST_WORDS_OF_VARIANTS else ""
