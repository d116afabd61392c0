"""What a knob that prints text is called.

Every rule is asked about every place where the knob stands, and the earliest rule in `RULES` that
answers gives the name. Later answers are used when that name is taken.
"""

from __future__ import annotations

import re
from itertools import dropwhile, takewhile
from typing import NamedTuple

from generator.rewrite.infer.naming.rule import FILE_NAME, JOB, SCRIPT, Example, Rule
from generator.rewrite.infer.naming.words import (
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
    def position(self) -> str:
        """Where it stands in its value."""
        if not re.search(r"\w", self.after.partition(" #")[0]):
            return "suffix"
        return "part" if re.search(r"\w", self.value_before) else "prefix"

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
    if not is_named:
        return None
    name = _key_name(place.line)
    is_version = all("." in value and _VERSION.fullmatch(value) for value in place.values)
    return f"{name}_version" if is_version and name.isalpha() and name != "version" else name


@Example(
    "name: OpenBLAS\nenv:\n  BLAS: openblas",
    "name: Intel MKL\nenv:\n  BLAS: intel_mkl",
    gives="blas_label",
)
def other_spelling_of_knob(place: Place) -> str | None:
    """One fact in a spelling that no filter gives. The names should show that they go together."""
    is_first = place.lookalike and not place.lookalike.endswith("_label")
    return f"{place.lookalike}_label" if is_first and place.line.kind != "job" else None


@Example("make --jobs 2", "make --jobs 4", "make --jobs 8", under=SCRIPT, gives="jobs")
def value_of_option(place: Place) -> str | None:
    """`--option value`, `VARIABLE=value` and `-DVARIABLE=value` name a value as a key does."""
    is_one_value = place.after[:1] in ('"', "'") or not any(" " in each for each in place.values)
    return _option_before(place) if is_one_value and not place.is_optional else None


@Example("./build gcc", "./build clang", "./build msvc", under=SCRIPT, gives="compiler")
def known_kind(place: Place) -> str | None:
    """Some values say what they are, wherever they stand."""
    for kind, pattern in _KINDS.items():
        known = [each for each in place.values if re.fullmatch(f"({pattern})( -.*)?", each.lower())]
        if not place.is_optional and len(known) > _SHARE_OF_KIND * len(place.values):
            return kind
    return None


@Example("make --silent a\nmake --silent b", "make a\nmake b", under=SCRIPT, gives="silent_flag")
def command_line_flag(place: Place) -> str | None:
    """A flag that every value has names itself. Without a space before it, a dash joins words."""
    found = (re.match(r"\s*--([A-Za-z][\w-]+)(?:\s|=|$)", value) for value in place.values)
    flag, *others = {each[1] if each else "" for each in found}
    stands_alone = place.values[0].startswith(" ") or place.before.endswith(" ")
    return f"{slug(flag)}_flag" if flag and stands_alone and not others else None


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
        is_stem = not place.before.rpartition("/")[2] and place.after.startswith(".")
        return "file_stem" if is_stem else "flavor"
    return None


@Example("OUT=bin/red", "OUT=bin/blue", "OUT=bin/green", under=SCRIPT, gives="out_suffix")
def part_of_variable(place: Place) -> str | None:
    """The variable whose value it is part of says more than the line does."""
    assigned = re.search(r"([A-Za-z]\w*)=(?:\"[^\"=]*|[^\s=]*)$", place.value_before)
    if not assigned or (_option_before(place) and place.is_optional):
        return None
    return f"{slug(assigned[1])}_{place.position}"


@Example("ci --skip=", "ci --skip=docs", "ci --skip=lint", under=SCRIPT, gives="skip")
def optional_value_of_option(place: Place) -> str | None:
    """Weaker than `value_of_option`: text that some variants lack may be only the value's start."""
    return _unless_short(_option_before(place)) if place.is_optional else None


@Example("name: All of the tests", "name: All of the tests CUDA 12.4", gives="cuda_label")
def optional_version(place: Place) -> str | None:
    """A product and its version, which some variants leave out. Another may give another."""
    found = (re.fullmatch(r"\W*([A-Za-z]+) v?[\d.]+\W*", value) for value in place.values)
    product, *others = {each[1].lower() if each else "" for each in found}
    return f"{product}_label" if product and not others else None


@Example("cc a.c", "cc a.cc", "cc a.m", under=SCRIPT, gives="extension")
def file_extension(place: Place) -> str | None:
    """A few letters after the last dot of a name."""
    is_short = all(re.fullmatch("[a-z]{1,4}", value) for value in place.values)
    ends_name = re.search(r"\w\.$", place.before) and not place.after[:1].strip()
    return "extension" if is_short and ends_name else None


@Example("test-red:\n  needs: a", "test-blue:\n  needs: a", under="jobs:", gives="job_suffix")
def part_of_job_id(place: Place) -> str | None:
    """Its other places, such as `needs`, only repeat the id."""
    if place.line.kind == "job":
        return "job_suffix" if place.before.strip() else "job_id"
    return None


@Example("name: Red tests", "name: Blue tests", gives="workflow_title")
def part_of_title(place: Place) -> str | None:
    """Free text for people: all that is known is whose title it is."""
    if place.line.key != "name" or place.line.path[-1:] == ("with",):
        return None
    owner = "step" if place.line.enclosing("step") else "job" if place.line.path else "workflow"
    return f"{owner}_title_{place.position}" if place.is_optional else f"{owner}_title"


@Example("tox lint", "tox docs", "tox unit", under=SCRIPT, gives="tox_arguments")
def part_of_command(place: Place) -> str | None:
    """Called after the command that it is passed to, or after what it runs if it is the command."""
    if not place.is_in_script or place.line.key in ("name", "if"):
        return None
    words = place.value_before.split(" ")
    if words == [""]:
        # `python` and `python3`, or two runs of `make`, are called after the program.
        stem, *others = {re.split("[^a-z]", value)[0] for value in place.values}
        subject = stem if stem and not others else place_names(place.line)[0]
        return "command_prefix" if place.is_optional else f"{subject}_command"
    program, *rest = dropwhile(lambda word: "=" in word, [*words, "script"])
    subcommands = takewhile(str.isalpha, rest[:-2][:1])
    command = slug(" ".join([program.rpartition("/")[2].partition(".")[0], *subcommands]))
    starts_word = not words[-1] or all(value.startswith(" ") for value in place.values)
    role = "arguments" if starts_word else "suffix" if place.is_optional else "target"
    return f"{command}_{role}" if command else None


@Example("runs-on: [pool-red]", "runs-on: [pool-blue]", under=JOB, gives="pool_kind")
def end_of_compound_word(place: Place) -> str | None:
    """The start of a compound word says what its end chooses between."""
    start = re.search(r"([A-Za-z]{2,})[_-]$", place.before)
    return f"{start[1].lower()}_kind" if start else None


@Example("run-name: Deploy the red stack", "run-name: Deploy the blue stack", gives="run_name_part")
def part_of_value(place: Place) -> str | None:
    """The last resort: the key at least says where to look, unless it is `name` or `run`."""
    if part_of_title.apply(place) or part_of_command.apply(place):
        return None
    name = _key_name(place.line)
    return name if place.is_whole_value else f"{name}_{place.position}"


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
    file_extension,
    part_of_variable,
    optional_value_of_option,
    optional_version,
    part_of_title,
    part_of_job_id,
    part_of_command,
    end_of_compound_word,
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


def _key_name(line: OutlineLine) -> str:
    """A service's own name is left out, since each variant may have another service."""
    return slug(f"service {line.key}") if line.path[-2:-1] == ("services",) else key_name(line)
