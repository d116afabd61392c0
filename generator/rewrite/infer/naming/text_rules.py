"""What a knob that prints text is called.

Every rule is asked about every place where the knob stands, and the earliest rule in `RULES` that
answers gives the name. Later answers are used when that name is taken.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from generator.rewrite.infer.naming.rule import FILE_NAME, JOB, SCRIPT, Example, Rule
from generator.rewrite.infer.naming.words import (
    MOST_WORDS_OF_PART,
    SHORTEST_GUESS,
    key_name,
    place_names,
    slug,
)
from generator.yamlfile.outline import OutlineLine

_KINDS = {
    "database": "mysql|mariadb|pgsql|postgres(ql)?|sqlite|mssql|oracle|mongo(db)?|redis",
    "compiler": r"(gcc|g\+\+|clang(\+\+)?|msvc|icx?)",
    "device": "cpu|gpu|cuda|rocm|npu|xpu|tpu|mps|metal",
    "platform": "linux|ubuntu|windows|win|macos|mac|darwin|android|ios|freebsd",
    "arch": "x86|x64|x86_64|amd64|arm|arm64|aarch64|armv7|ppc64le|s390x|riscv64",
    "environment": "dev|development|qa|test|stag(e|ing)|prod|production",
}
# The lists are not complete, so one value in four may be unknown. One in three is too many.
_SHARE_OF_KIND = 0.7
# A program and its subcommand, as in `pip install`.
_WORDS_OF_COMMAND = 2
# `gpu` can be the start of a name. One or two letters, as the `v` of `v2`, are seldom a word.
_SHORTEST_OPTIONAL_WORD = 3
_VERSION = re.compile(r"v?[0-9]+(\.[0-9x]+)*")


class Place(NamedTuple):
    """One place where a knob prints."""

    line: OutlineLine
    # The line's text on either side of the knob.
    before: str
    after: str
    # The knob's values, without the empty ones.
    values: list[str]
    # Whether it is empty in some variant.
    is_optional: bool
    # The name of a knob whose values differ from these only in case and punctuation, if any.
    lookalike: str

    @property
    def value_before(self) -> str:
        """What stands between the line's key and the knob."""
        return self.before[self.line.value_at :].lstrip()

    @property
    def is_whole_value(self) -> bool:
        """Quotes, brackets and a comment may stand around it."""
        around = self.value_before + self.after.partition(" #")[0]
        return 0 < self.line.value_at <= len(self.before) and not re.search(r"\w", around)

    @property
    def is_in_script(self) -> bool:
        """Also in an `if`, and in any text of several lines, since inputs hold scripts too."""
        return self.line.kind == "text" or self.line.key in ("run", "if")


@Example("ci.yml", "ci-nightly.yml", under=FILE_NAME, gives="suffix")
def addition_to_file_name(place: Place) -> str | None:
    """What one file adds to the name of another marks its jobs and artifacts too."""
    if place.line.kind == "file" and place.is_optional:
        return "suffix" if place.before else "prefix"
    return None


@Example("ci-mysql.yml", "ci-sqlite.yml", under=FILE_NAME, gives="database")
def known_kind_in_file_name(place: Place) -> str | None:
    """What the files are named after is what the family is about, whatever keys hold it."""
    return known_kind.apply(place) if place.line.kind == "file" else None


@Example("timeout-minutes: 10", "timeout-minutes: 45", under=JOB, gives="timeout_minutes")
def whole_value_of_key(place: Place) -> str | None:
    """The workflow has named the value already. `name`, `run` and `if` could hold anything."""
    is_named = place.is_whole_value and place.line.key not in ("name", "run", "if")
    return key_name(place.line) if is_named else None


@Example(
    "name: OpenBLAS\nenv:\n  BLAS: open_blas",
    "name: FlexiBLAS\nenv:\n  BLAS: flexi_blas",
    gives="blas_label",
)
def other_spelling_of_knob(place: Place) -> str | None:
    """One fact in a spelling that no filter gives. The names should show that they go together."""
    is_first = place.lookalike and not place.lookalike.endswith("_label")
    return f"{place.lookalike}_label" if is_first else None


@Example("make --jobs 2", "make --jobs 4", "make --jobs 8", under=SCRIPT, gives="jobs")
def value_of_option(place: Place) -> str | None:
    """`--option value`, `VARIABLE=value` and `-DVARIABLE=value` name a value as a key does."""
    return None if place.is_optional else _option_before(place)


@Example("./build gcc", "./build clang", "./build msvc", under=SCRIPT, gives="compiler")
def known_kind(place: Place) -> str | None:
    """Some values say what they are, wherever they stand."""
    for kind, pattern in _KINDS.items():
        known = [value for value in place.values if re.fullmatch(pattern, value.lower())]
        if not place.is_optional and len(known) > _SHARE_OF_KIND * len(place.values):
            return kind
    return None


@Example("make --silent", "make --trace", "make", under=SCRIPT, gives="silent_flag")
def command_line_flag(place: Place) -> str | None:
    """A flag names itself. Without a space before it, the dash only joins two words."""
    flag = re.match(r"\s*--?([A-Za-z][\w-]+)(?:\s|=|$)", place.values[0])
    stands_alone = place.values[0].startswith(" ") or place.before.endswith(" ")
    return f"{slug(flag[1])}_flag" if flag and stands_alone else None


@Example("name: Test on Node 18", "name: Test on Node 20", gives="node_version")
def version_of_previous_word(place: Place) -> str | None:
    """A number after a word is mostly its version."""
    product = _versioned_word(place)
    return f"{product}_version" if product else None


@Example(
    "name: Test on Node 18\nrun-name: Test on Node 4.2",
    "name: Test on Node 20\nrun-name: Test on Node 5.1",
    gives="node_label",
)
def second_version_of_word(place: Place) -> str | None:
    """Where `_version` is taken, the other number is mostly the one that people are shown."""
    product = _versioned_word(place)
    return f"{product}_label" if product else None


@Example("red-ci.yml", "blue-ci.yml", under=FILE_NAME, gives="flavor")
def part_of_file_name(place: Place) -> str | None:
    """It tells the variants apart, even if nothing says what it is."""
    if place.line.kind == "file" and not place.is_optional:
        return "suffix" if place.after.startswith(".") else "flavor"
    return None


@Example("OUT=bin/red", "OUT=bin/blue", "OUT=bin/green", under=SCRIPT, gives="out_part")
def part_of_variable(place: Place) -> str | None:
    """The variable that a script line sets says more than the script does."""
    assigned = re.match(r"(?:export )?(\w+)=", place.value_before)
    if assigned and place.is_in_script and not _optional_words(place):
        return f"{slug(assigned[1])}_part"
    return None


@Example("ci --skip=", "ci --skip=docs", "ci --skip=lint", under=SCRIPT, gives="skip")
def optional_value_of_option(place: Place) -> str | None:
    """Weaker than `value_of_option`: text that some variants lack may be only the value's start."""
    return _unless_short(_option_before(place)) if place.is_optional else None


@Example("name: Tests", "name: Tests nightly", gives="nightly_label")
def optional_text(place: Place) -> str | None:
    """Text that is either there or not is best called by its own words."""
    words = _optional_words(place)
    return f"{words}_label" if words and place.line.key == "name" else _unless_short(words)


@Example("test-red:\n  needs: a", "test-blue:\n  needs: a", under="jobs:", gives="job_suffix")
def part_of_job_id(place: Place) -> str | None:
    """Its other places, such as `needs`, only repeat the id."""
    if place.line.kind == "job":
        return "job_suffix" if place.before.strip() else "job_id"
    return None


@Example("name: Red tests", "name: Blue tests", gives="workflow_title")
def part_of_title(place: Place) -> str | None:
    """Free text for people: all that is known is whose title it is."""
    if place.line.key != "name" or _optional_words(place):
        return None
    owner = "step" if place.line.enclosing("step") else "job" if place.line.path else "workflow"
    return f"{owner}_title"


@Example("tox lint", "tox docs", "tox unit", under=SCRIPT, gives="tox_arguments")
def part_of_command(place: Place) -> str | None:
    """Called after the command that it is passed to, or after its step if it is the command."""
    if not place.is_in_script or place.line.key == "name" or _optional_words(place):
        return None
    without_flags = re.sub(r"\s-\S+", "", place.value_before)
    command = slug(without_flags, _WORDS_OF_COMMAND) if " " in place.value_before else ""
    return f"{command}_arguments" if command else f"{place_names(place.line)[0]}_command"


@Example("runs-on: [pool-red]", "runs-on: [pool-blue]", under=JOB, gives="pool_kind")
def end_of_compound_word(place: Place) -> str | None:
    """The start of a compound word says what its end chooses between."""
    start = re.search(r"([A-Za-z]{2,})[_-]$", place.before)
    return f"{start[1].lower()}_kind" if start else None


@Example(
    "name: All of the tests nightly\njobs:\n  test:\n    name: All of the units-nightly",
    "name: All of the tests\njobs:\n  test:\n    name: All of the units",
    gives="nightly_in_names",
)
def second_optional_text_in_title(place: Place) -> str | None:
    """Where `_label` is taken by the same words in other punctuation."""
    words = _optional_words(place)
    return f"{words}_in_names" if words and place.line.key == "name" else None


@Example("run-name: Deploy the red stack", "run-name: Deploy the blue stack", gives="run_name")
def part_of_value(place: Place) -> str | None:
    """The last resort: the key at least says where to look."""
    return _unless_short(key_name(place.line))


# Best first: what the workflow itself calls the value, then what the value is, then where it is.
RULES: list[Rule[Place, str]] = [
    addition_to_file_name,
    known_kind_in_file_name,
    whole_value_of_key,
    other_spelling_of_knob,
    value_of_option,
    known_kind,
    command_line_flag,
    version_of_previous_word,
    second_version_of_word,
    part_of_file_name,
    part_of_variable,
    optional_value_of_option,
    optional_text,
    part_of_title,
    part_of_job_id,
    part_of_command,
    end_of_compound_word,
    second_optional_text_in_title,
    part_of_value,
]


def _unless_short(name: str) -> str | None:
    return name if len(name) >= SHORTEST_GUESS else None


def _option_before(place: Place) -> str:
    option = re.search(r"(?:--([\w-]+)[ =]|(?:-D)?(\w+)=)[\"']?$", place.before)
    return slug(option[1] or option[2]) if option else ""


def _versioned_word(place: Place) -> str:
    """The word before the knob, if the values look like versions of it."""
    if place.is_whole_value or place.line.key == "cron":
        return ""
    if not all(map(_VERSION.fullmatch, place.values)):
        return ""
    previous = "".join(re.findall(r"[A-Za-z][\w+]*", place.before)[-1:])
    return slug(previous.replace("++", "xx"))


def _optional_words(place: Place) -> str:
    """The words of a text that each variant either has or lacks, if they can carry a name."""
    if not place.is_optional or len(set(place.values)) > 1 or place.line.kind == "job":
        return ""
    words = slug(re.sub(r"\b[\d.]+\b", "", place.values[0]), MOST_WORDS_OF_PART)
    return words if len(words) >= _SHORTEST_OPTIONAL_WORD else ""
