"""What a conditional is about: which others it belongs with, and what its switch is called."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from generator.base.alignment import shared_start
from generator.rewrite.infer.conditionals import Branch
from generator.rewrite.infer.knob_draft import KnobDraft
from generator.rewrite.infer.naming import NAMES_SWITCH, key_name, place_names, slug
from generator.yamlfile.outline import OutlineLine

COSMETIC = (("layout",), ("comments",))
_WORD = re.compile(r"[^\W_]+(?:\.[0-9]+)*")
_FREE_TEXT_KEYS = ("run", "script", "if")


class Subject(NamedTuple):
    # Equal for the same difference in another place.
    topic: Hashable
    names: Sequence[str]
    # Equal for other differences that stand in the same script or list.
    place: Hashable = None
    # Names for a switch that covers more than this one difference.
    general: Sequence[str] = ()
    jobs: Sequence[str] = ()
    # Whether it is a variable or an input, which goes with its neighbours.
    is_entry: bool = False


def subject_of(branch: Branch, others: list[Branch]) -> Subject:
    blocks = [block for each in (branch, *others) for block in each.blocks]
    content = [block for block in blocks if not block.is_trivia]
    words = own_words(branch, others)
    if not content or (others and len({_squashed(each) for each in (branch, *others)}) == 1):
        topic = COSMETIC[len({_comments(each) for each in (branch, *others)} - {""}) > 0]
        if others and len({_comments(each) for each in (branch, *others)}) == 1:
            topic = COSMETIC[0]
        return Subject(topic, topic)
    block = content[0]
    places = place_names(block)
    if block.kind == "job":
        ids = [each.key for each in content if each.kind == "job"]
        return Subject(tuple(ids), _job_names(ids, block), jobs=ids)
    if block.kind == "step" and not _stands_against(block, branch, others):
        name = slug(block.title) or "step"
        return Subject(("step", name), [name, *(f"{place}_{name}" for place in places[1:])])
    key, detail = key_name(block), slug(" ".join(words))
    if block.key == "uses" and others:
        action = slug(block.value.partition("@")[0].rpartition("/")[2])
        version = "" if re.search("[0-9a-f]{12}", detail) else detail
        names = [slug(f"{action} {version or 'version'}"), f"{action}_version"]
        return Subject(("uses", action), names, general=names[1:])
    only_names = all(each.key == "name" and each.has_key for each in content)
    if others and only_names and block.path[-1:] not in (("with",), ("environment",), ("include",)):
        return Subject(("name",), [NAMES_SWITCH])
    if block.kind == "key" and not others and block.path[-1:] in (("env",), ("with",)):
        owner = block.enclosing("step") or block.enclosing("job")
        general = [f"{place}_{'env' if block.path[-1] == 'env' else 'inputs'}" for place in places]
        names = [f"with_{key}", *(f"{place}_{key}" for place in places)]
        return Subject(("entry", key), names, (owner and owner.text, block.path), general, (), True)
    if block.has_key and not (others and block.key in _FREE_TEXT_KEYS):
        specific = (
            [slug(f"{key} {detail}", 6)] if others and 0 < len(words) < 3 and key != "cron" else []
        )
        qualified = [f"{place}_{key}" for place in places]
        topic_key = ("key", key, bool(others))
        return Subject(topic_key, [*specific, key, *qualified], general=[key, *qualified])
    noun = {"run": "script", "if": "condition"}.get(block.key, key)
    general = [f"{place}_{noun}" for place in places] if noun != key else [key]
    name = slug(f"{key} {detail}") if noun == key or not detail[:1].isalpha() else detail
    if noun != key and (len(detail) < 4 or len(words) > 6 or not detail[0].isalpha()):
        name = general[0]
    owner = block.enclosing("step") or block.enclosing("job")
    place = (owner and (owner.title if owner.kind == "step" else owner.key), key)
    return Subject(("words", *words), [name, *general] if detail else general, place, general)


def common_start(knob: KnobDraft, subject: Subject) -> list[str]:
    """`with_database`, for one switch of `with_database_port` and `with_database_image`."""
    words = [name.split("_") for name in (*knob.names[:1], subject.names[0])]
    length = shared_start(words)
    return ["_".join(words[0][:length])] if subject.is_entry and length > 1 else []


def own_words(branch: Branch, others: list[Branch]) -> list[str]:
    """The words of this branch that no other has, in order."""
    theirs = {word for other in others for word in _words(other)}
    return [word for word in dict.fromkeys(_words(branch)) if word not in theirs]


def _words(branch: Branch) -> list[str]:
    return _WORD.findall(" ".join(_code(branch)).lower())


def _squashed(branch: Branch) -> str:
    return re.sub(r"""[\s"']""", "", "".join(_code(branch)))


def _code(branch: Branch) -> list[str]:
    return [block.text.partition(" #")[0] for block in branch.blocks if not block.is_trivia]


def _comments(branch: Branch) -> str:
    return "".join("".join(block.text.partition("#")[1:]).strip() for block in branch.blocks)


def _stands_against(step: OutlineLine, branch: Branch, others: list[Branch]) -> bool:
    """Whether the choice is about the step's first line alone, and not about the step."""
    lines = len(branch.items) == 1 and bool(step.children)
    return bool(others) and (lines or not step.children) and others[0].blocks[-1].key == step.key


def _job_names(ids: list[str], block: OutlineLine) -> list[str]:
    """By the words that set these jobs apart from the others."""
    siblings = [each.key for each in block.parent.children] if block.parent else []
    usual = {word for key in siblings if key not in ids for word in _WORD.findall(key)}
    shared = [word for word in _WORD.findall(ids[0]) if all(word in key for key in ids)]
    special = slug(" ".join(word for word in shared if word not in usual), 3)
    noun = "jobs" if ids[1:] else "job"
    names = [special] if special[:1].isalpha() else []
    return [f"{name}_{noun}" for name in (*names, slug(" ".join(shared), 7), slug(ids[0], 12))]
