"""What a difference in whole lines is about, and so what its switch is called.

The first rule in `RULES` that answers decides. `switches.py` then lets differences share a switch.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from generator.base.alignment import shared_start
from generator.rewrite.infer.conditionals import Branch
from generator.rewrite.infer.naming.rule import JOB, SCRIPT, STEPS, Example, Rule
from generator.rewrite.infer.naming.words import (
    MOST_WORDS_OF_JOB_ID,
    MOST_WORDS_OF_PART,
    SHORTEST_GUESS,
    key_name,
    place_names,
    slug,
)
from generator.yamlfile.outline import OutlineLine

# The topics of differences that do not change what a workflow does.
LAYOUT, COMMENTS = ("layout",), ("comments",)
# The switch of all steps and jobs that differ only in what they are called.
NAMES_SWITCH = "own_names"

# A value of more words is a list or a sentence, which its first words do not sum up.
_MOST_WORDS_OF_VALUE = 2
# Room for a key that has its owner's name in it, and for the value.
_MOST_WORDS_OF_KEY_AND_VALUE = 6
# About one command. The first words of more than that would name only a part of the difference.
_MOST_WORDS_OF_COMMAND = 6
# The last resort must tell any two jobs apart, so it keeps the whole of any likely id.
_MOST_WORDS_OF_WHOLE_ID = 12

_WORD = re.compile(r"[^\W_]+(?:\.[0-9]+)*")
_COMMIT_HASH = re.compile("[0-9a-f]{12}")
_FREE_TEXT_KEYS = ("run", "script", "if")
# Under these, `name` is a setting and not a title.
_KEYS_ABOVE_SETTINGS = ("with", "environment", "include")


class Subject(NamedTuple):
    # Equal for the same difference in another place.
    topic: Hashable
    # What its switch could be called, best first.
    names: Sequence[str]
    # Names for a switch that covers more than this one difference.
    general_names: Sequence[str] = ()
    # Equal for other differences that stand in the same script or list.
    place: Hashable = None
    # The ids, if the difference is whole jobs.
    jobs: Sequence[str] = ()
    # Whether it is a variable or an input, which goes with its neighbours.
    is_entry: bool = False


@dataclass
class Difference:
    """A branch of a conditional, and the others. With no others, the rest lack these lines."""

    branch: Branch
    others: list[Branch]

    @property
    def branches(self) -> list[Branch]:
        return [self.branch, *self.others]

    @cached_property
    def content(self) -> list[OutlineLine]:
        """The outermost lines of all branches, without comments and blank lines."""
        return [line for each in self.branches for line in each.lines if not line.is_trivia]

    @property
    def line(self) -> OutlineLine:
        return self.content[0]

    @cached_property
    def own_words(self) -> list[str]:
        """The words of this branch that no other has, in order."""
        theirs = {word for other in self.others for word in _words(other)}
        return [word for word in dict.fromkeys(_words(self.branch)) if word not in theirs]

    @property
    def own_slug(self) -> str:
        return slug(" ".join(self.own_words))

    @property
    def is_cosmetic(self) -> bool:
        """Whether only comments, spaces and quotes differ."""
        bare = {re.sub(r"""[\s"']""", "", "".join(_code(each))) for each in self.branches}
        return not self.content or (bool(self.others) and len(bare) == 1)

    @property
    def is_about_key(self) -> bool:
        """Two wordings of a script are about their words, and not about `run`."""
        return self.line.has_key and not (self.others and self.line.key in _FREE_TEXT_KEYS)

    def in_each_place(self, name: str) -> list[str]:
        """The name after that of the step, and after that of the job."""
        return [f"{place}_{name}" for place in place_names(self.line)]


@Example("# Runs at night.\nname: CI", "name: CI", gives="comments")
def only_comments(difference: Difference) -> Subject | None:
    """One switch for all comments, so that one `converge` evens them out."""
    comments = {_comments(each) for each in difference.branches}
    differ = len(comments) > 1 if difference.others else any(comments)
    return Subject(COMMENTS, ["comments"]) if differ and difference.is_cosmetic else None


@Example("name: CI\n\non: push", "name: CI\non: push", gives="layout")
def only_layout(difference: Difference) -> Subject | None:
    """One switch for all blank lines, spaces and quotes, for the same reason."""
    return Subject(LAYOUT, ["layout"]) if difference.is_cosmetic else None


@Example("test:\ntest-docs:", "test:", under="jobs:", gives="docs_job")
def whole_jobs(difference: Difference) -> Subject | None:
    """Called by the words that set these jobs apart from the others."""
    if difference.line.kind != "job":
        return None
    ids = [line.key for line in difference.content if line.kind == "job"]
    noun = "jobs" if ids[1:] else "job"
    names = [f"{name}_{noun}" for name in _names_of_jobs(ids, difference.line.parent)]
    return Subject(tuple(ids), names, jobs=ids)


@Example("- run: make\n- name: Upload logs", "- run: make", under=STEPS, gives="upload_logs")
def whole_step(difference: Difference) -> Subject | None:
    """A step has a title already, and is the same difference in every job that has it."""
    if difference.line.kind != "step" or _is_only_first_line_of_step(difference):
        return None
    name = slug(difference.line.title) or "step"
    return Subject(("step", name), [name, *difference.in_each_place(name)[1:]])


@Example("- uses: actions/cache@v3", "- uses: actions/cache@v4", under=STEPS, gives="cache_v4")
def version_of_action(difference: Difference) -> Subject | None:
    """An action is updated in all its steps at once. A commit hash is no name."""
    if difference.line.key != "uses" or not difference.others:
        return None
    action = slug(difference.line.value.partition("@")[0].rpartition("/")[2])
    version = "" if _COMMIT_HASH.search(difference.own_slug) else difference.own_slug
    general = [f"{action}_version"]
    return Subject(("uses", action), [slug(f"{action} {version or 'version'}"), *general], general)


@Example(
    "- name: Get\n- name: Make\n- name: Try\n- name: Ship",
    "- name: Get it\n- name: Make all\n- name: Try out\n- name: Ship off",
    under=STEPS,
    gives=NAMES_SWITCH,
)
def only_titles(difference: Difference) -> Subject | None:
    """Titles change nothing that runs, so they share one switch, which needs no explaining."""
    are_names = all(line.key == "name" and line.has_key for line in difference.content)
    if difference.others and are_names and _key_above(difference.line) not in _KEYS_ABOVE_SETTINGS:
        return Subject(("name",), [NAMES_SWITCH])
    return None


@Example("CI: 1\nDEBUG: 1", "CI: 1", under="env:", gives="with_debug")
def variable_or_input(difference: Difference) -> Subject | None:
    """Called after its key. Several in one `env` or `with` mostly serve one purpose."""
    line = difference.line
    noun = {"env": "env", "with": "inputs"}.get(_key_above(line))
    if line.kind != "key" or difference.others or not noun:
        return None
    key, owner = key_name(line), line.enclosing("step") or line.enclosing("job")
    return Subject(
        topic=("entry", key),
        names=[f"with_{key}", *difference.in_each_place(key)],
        general_names=difference.in_each_place(noun),
        place=(owner and owner.text, line.path),
        is_entry=True,
    )


@Example("runs-on: macos", "runs-on:\n  - linux", under=JOB, gives="runs_on_macos")
def key_with_short_value(difference: Difference) -> Subject | None:
    """With the value in it, the name says what `true` means. The numbers of a `cron` would not."""
    subject = whole_key.apply(difference)
    key, is_short = key_name(difference.line), 0 < len(difference.own_words) <= _MOST_WORDS_OF_VALUE
    if not (subject and difference.others and is_short) or key == "cron":
        return None
    name = slug(f"{key} {difference.own_slug}", _MOST_WORDS_OF_KEY_AND_VALUE)
    return subject._replace(names=[name, *subject.names])


@Example("needs: a\ntimeout-minutes: 5", "needs: a", under=JOB, gives="timeout_minutes")
def whole_key(difference: Difference) -> Subject | None:
    """A key is the same difference wherever it stands."""
    if not difference.is_about_key:
        return None
    key = key_name(difference.line)
    names = [key, *difference.in_each_place(key)]
    return Subject(("key", key, bool(difference.others)), names, general_names=names)


@Example("make\nmake install", "make", under=SCRIPT, gives="make_install")
def short_command(difference: Difference) -> Subject | None:
    """A few words of a script say what they do."""
    subject, name = part_of_script.apply(difference), difference.own_slug
    is_name = len(name) >= SHORTEST_GUESS and name[0].isalpha()
    if subject and is_name and len(difference.own_words) <= _MOST_WORDS_OF_COMMAND:
        return subject._replace(names=[name, *subject.names])
    return None


@Example(
    "- name: Build\n  run: |\n    make\n    tar czf out.tgz bin lib share docs",
    "- name: Build\n  run: |\n    make",
    under=STEPS,
    gives="build_script",
)
def part_of_script(difference: Difference) -> Subject | None:
    """More of a script than a name can sum up is called after its step."""
    if difference.line.key != "run":
        return None
    names = difference.in_each_place("script")
    return _by_words(difference, names, names)


@Example("- main\n- stable", "- main", under="on: > push: > branches:", gives="branches_stable")
def part_of_value(difference: Difference) -> Subject:
    """The last resort, for items of a list and lines of text: the key, and the words."""
    key, words = key_name(difference.line), difference.own_slug
    return _by_words(difference, [slug(f"{key} {words}"), key] if words else [key], [key])


# What changes nothing comes first, so that every later rule has a line of content to look at.
# Then from the largest part of a workflow to the smallest. The last rule always answers.
RULES: list[Rule[Difference, Subject]] = [
    only_comments,
    only_layout,
    whole_jobs,
    whole_step,
    version_of_action,
    only_titles,
    variable_or_input,
    key_with_short_value,
    whole_key,
    short_command,
    part_of_script,
    part_of_value,
]


def subject_of(difference: Difference) -> Subject:
    return next(subject for rule in RULES if (subject := rule.apply(difference)))


def widened(names: list[str], subject: Subject) -> list[str]:
    """The names of a switch that now covers this subject too.

    For `with_database_port` and `with_database_image`, the best is `with_database`.
    """
    if names[:1] == list(subject.names[:1]):
        return names
    words = [name.split("_") for name in (*names[:1], subject.names[0])]
    start = words[0][: shared_start(words)]
    # Every entry's name starts with `with`, which alone says nothing.
    common = ["_".join(start)] if subject.is_entry and start[1:] else []
    return [*common, *subject.general_names, *names]


def _by_words(difference: Difference, names: list[str], general_names: list[str]) -> Subject:
    line = difference.line
    step, job = line.enclosing("step"), line.enclosing("job")
    owner = step.title if step else job and job.key
    return Subject(("words", *difference.own_words), names, general_names, (owner, key_name(line)))


def _names_of_jobs(ids: list[str], jobs: OutlineLine | None) -> list[str]:
    """The words that only these jobs have, then all that they share, then the first id."""
    other_ids = [job.key for job in jobs.children if job.key not in ids] if jobs else []
    usual = set(_WORD.findall(" ".join(other_ids)))
    shared = [word for word in _WORD.findall(ids[0]) if all(word in key for key in ids)]
    special = slug(" ".join(word for word in shared if word not in usual), MOST_WORDS_OF_PART)
    # One word of the id's allowance goes to `_job`.
    rest = [slug(" ".join(shared), MOST_WORDS_OF_JOB_ID - 1), slug(ids[0], _MOST_WORDS_OF_WHOLE_ID)]
    return [special, *rest] if special[:1].isalpha() else rest


def _is_only_first_line_of_step(difference: Difference) -> bool:
    """Whether the variants all have the step, and word the line with its dash differently."""
    step, others = difference.line, difference.others
    is_one_line = len(difference.branch.items) == 1 or not step.children
    return bool(others) and is_one_line and others[0].lines[-1].key == step.key


def _key_above(line: OutlineLine) -> str:
    return line.path[-1] if line.path else ""


def _words(branch: Branch) -> list[str]:
    return _WORD.findall(" ".join(_code(branch)).lower())


def _code(branch: Branch) -> list[str]:
    return [line.text.partition(" #")[0] for line in branch.lines if not line.is_trivia]


def _comments(branch: Branch) -> str:
    return "".join("".join(line.text.partition("#")[1:]).strip() for line in branch.lines)
