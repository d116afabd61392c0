"""Turns a workflow's own words into parts of a knob's name."""

from __future__ import annotations

import re
from collections.abc import Collection

from generator.workflow.expressions import WRAPPED
from generator.yamlfile.outline import OutlineLine

# A name has to fit beside its value in an overlay, and inside a template line.
MOST_WORDS = 4
# For a part of a name, which leaves room for one more word, such as `_label`.
MOST_WORDS_OF_PART = MOST_WORDS - 1
# The ids of sibling jobs often differ only in their last words, so they are cut late.
MOST_WORDS_OF_JOB_ID = 8
# `os` or `gpu` is a good name where it is the key that holds the value, but not as a guess.
SHORTEST_GUESS = 4

_FILLER = re.compile("an?|and|as|at|by|for|from|in|into|of|or|the|to|with|steps|outputs|github")
# Keys that say little without the key above them.
_VAGUE_KEYS = re.compile("default|description|group|image|key|name|options|path|type|value")
# Keys that every workflow has, and that say nothing about what stands under them.
_STRUCTURE_KEYS = ("with", "steps", "jobs")
# Keys that are words of Jinja, or that would be taken for something else.
_KEYS_IN_OTHER_WORDS = {"if": "condition", "env": "env_block", "with": "action_inputs"}


def slug(text: str, most: int = MOST_WORDS) -> str:
    """The first words of the text, without expressions, filler and repeats, in snake case."""
    words = re.findall(r"[a-z0-9]+", WRAPPED.sub("", text).lower())
    return "_".join([word for word in dict.fromkeys(words) if not _FILLER.fullmatch(word)][:most])


def key_name(line: OutlineLine) -> str:
    """The line's key, with what it belongs to if it says little alone."""
    key = "_".join(re.findall(r"[a-z0-9]+", line.key.lower())) or "line"
    if _is_event_or_its_filter(line):
        return "_".join([*line.path, key] if line.has_key else line.path).replace("-", "_")
    if not _VAGUE_KEYS.fullmatch(key):
        return _KEYS_IN_OTHER_WORDS.get(key, key)
    return slug(f"{slug(_owner_of(line), MOST_WORDS_OF_PART)} {key}")


def place_names(line: OutlineLine) -> list[str]:
    """The step and the job that hold the line, to tell two knobs of one name apart."""
    step, job = line.enclosing("step"), line.enclosing("job")
    names = [slug(step.title) if step else "", slug(job.key, MOST_WORDS_OF_JOB_ID) if job else ""]
    return [name for name in names if name] or [slug(" ".join(line.path[-1:])) or "workflow"]


def variants_word(variants: Collection[str], everyone: Collection[str]) -> str:
    """What the names of just these variants have in common: `npu` for `test-npu` and `npu-docs`."""
    words = {name: re.findall("[a-z0-9]+", name.lower()) for name in everyone}
    others = [{*words[name]} for name in everyone if name not in variants]
    shared = [word for word in words[min(variants)] if all(word in words[v] for v in variants)]
    alone = [word for word in shared if not any(word in other for other in others)]
    # `cuda` and `torch` may each be in other names, but not together.
    telling = alone or [word for word in shared if not all(word in other for other in others)]
    word = slug(" ".join(telling), MOST_WORDS_OF_PART)
    is_theirs = not any({*word.split("_")} <= other for other in others)
    # `base` is what `adopt` calls the copy whose file name has no word of its own.
    return word if is_theirs and word[:1].isalpha() and word != "base" else ""


def _is_event_or_its_filter(line: OutlineLine) -> bool:
    """As `on.push` and `on.push.paths` are. `cron` says enough by itself."""
    return line.path[:1] == ("on",) and not line.path[2:] and line.key != "cron"


def _owner_of(line: OutlineLine) -> str:
    if line.parent and line.parent.kind == "job":
        return "job"
    if step := line.enclosing("step"):
        return step.title
    above = [key for key in line.path if key not in (line.key, *_STRUCTURE_KEYS)]
    return above[-1] if above else ""
