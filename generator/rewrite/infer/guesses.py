"""What inference guesses, each with its reason and an example. Names are guessed in `naming`.

A wrong guess gives a clumsier template, or prints a knob in text that is new to other variants.
It cannot spoil the files that the template is inferred from: they are rendered and compared.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from generator.base.alignment import text_likeness
from generator.rewrite.infer.knob_draft import KnobSpelling, Texts
from generator.yamlfile.outline import OutlineLine

# Do two lines correspond? Likeness runs from 0 to 1.

# Lines that share half of their text are one line, edited: `make test` and `make test-gpu`.
ALIKE = 0.5
# Where one line stands against one, the place is evidence too: `make docs` and `make html -j4`.
ALIKE_IN_SAME_PLACE = 0.2
# Blank lines pair up, but never at the cost of a pair of lines with text.
BLANK_LIKENESS = 0.01
# Many steps start so, which makes it no evidence that two of them are one.
ANONYMOUS_STEPS = ("-", "- run: |")
# A line that only one variant has, in this many steps, is one difference of the whole file.
RECURS = 3
# A variant's own entries below these keys go together: `MYSQL_USER` and `MYSQL_PASSWORD`.
ONE_SUBJECT = ("env", "with", "services")
_SAME_JOB_ID = 0.6
_ASSIGNMENT = re.compile(r"""((?:export )?\w+=)(?:[^\s"']*|"[^"]*"|'[^']*')""")
# What a difference costs, in lines: a value to name, or an `if` with its `else` and `endif`.
COST_OF_WORD = 1
COST_OF_CONDITIONAL = 3
# A switch has its lines in family.yml and the overlays, and needs a name and a reason.
_COST_OF_SWITCH = 6
_MOST_SWITCHES_IN_SCRIPT = 3
_WORTH_OF_BOILERPLATE = 0.3
_MOST_WORDS_OF_VALUE = 6


def sharing_pays(saved: float, cost: int, is_lopsided: bool) -> bool:
    """`Upload logs` and `Upload wheel` share `uses:`, and differ in their name, path and `if:`.

    To keep two blocks apart takes a conditional too. Blocks that share nothing stay one only if
    they correspond line for line, where knobs may yet explain them.
    """
    return saved >= cost - COST_OF_CONDITIONAL and bool(saved or not is_lopsided)


def is_tangle(conditions: Collection[frozenset[str]], repeated_lines: int) -> bool:
    """Eight scripts that each download another model would need a switch for nearly every line.

    Each condition is the variants that it holds in. To write the scripts whole repeats lines.
    """
    switches = len(set(conditions))
    cost = COST_OF_CONDITIONAL * len(conditions) + _COST_OF_SWITCH * switches
    return switches > _MOST_SWITCHES_IN_SCRIPT and cost > repeated_lines


def is_file_wide(words: Iterable[Collection[str]], steps: int) -> bool:
    """`gcc` for `g++` in several steps will be one knob. A sentence for another will not."""
    return steps > 1 and max(map(len, words)) <= _MOST_WORDS_OF_VALUE


def worth_of_line(line: OutlineLine, is_boilerplate: bool) -> float:
    """What it saves to store a line once. `env:` and `run: |` say nothing, and a `set -e` that
    other steps have too is little sign that two steps will change together."""
    if line.kind == "key" and line.children:
        return 0
    return _WORTH_OF_BOILERPLATE if is_boilerplate else 1


def variable_set_by(line: OutlineLine) -> str:
    """`export CXX=g++` and `export CXX=clang++` are one line of a script, as a key would be."""
    found = line.kind == "text" and _ASSIGNMENT.fullmatch(line.text.strip())
    return found[1] if found else ""


def is_only_job(line: OutlineLine) -> bool:
    """Copies with one job each are copies of that job, whether it is `php74` or `latest`."""
    return line.kind == "job" and line.parent is not None and len(line.parent.children) == 1


def are_sibling_jobs(first_id: str, second_id: str) -> bool:
    """`test-gpu-1` and `test-gpu-2` come and go together, and `test-gpu-1` and `docs` do not."""
    return text_likeness(first_id, second_id) >= _SAME_JOB_ID


def is_same_text_edited(equal_lines: int, length: int) -> bool:
    """A script that was edited keeps most lines. Two that share only `fi` are unrelated."""
    return 2 * equal_lines > length


# Does a difference deserve a new text knob?

_LONGEST_VALUE = 100
# More one-off values of one key, such as five timeouts, are one piece of drift and share a switch.
MOST_ONE_OFFS = 3
# A block that one copy nests deeper gets an `indent` knob. Fewer lines are clearer written twice.
LEAST_REINDENTED_LINES = 4
# Differences that only this separates are one: `mysqladmin ping` is not two values.
GLUE = re.compile(r"[ _.:/-]{0,2}")
_COMMENT_WEIGHT = 0.4
_SHORTEST_WORD = 4
_MOST_WORDS_OF_CODE = 4
_TITLE_KEYS = ("name", "run-name", "description")
CODE_KEYS = ("run", "script", "if")
_REMOTE_ACTION = re.compile(r"""["']?[\w-]+/\S+@""")


def is_small_number(values: Iterable[str]) -> bool:
    """Values such as `30` or `true` say nothing by themselves, and may be equal by chance."""
    return all(re.fullmatch(r"\d{0,4}|true|false|\W{0,2}|\w", text) for text in values)


def is_repeated(lines: Collection[OutlineLine], in_file_name: bool) -> bool:
    """Two lines make a knob. Comments count for less: they differ in `the` and `a` by chance."""
    comments = sum(line.kind == "comment" for line in lines)
    weight = len(lines) - comments + _COMMENT_WEIGHT * comments
    return weight >= 2 or (in_file_name and len(lines) > 1)


def is_stray_letters(values: Texts) -> bool:
    """A letter or two that some variants lack, such as the `v` of `rm -v`, is no value to name."""
    texts = values.values()
    is_short = max(map(len, texts)) < _SHORTEST_WORD
    return is_short and not any(map(str.isdigit, "".join(texts))) and not all(texts)


def is_better_than_whole(part: Texts, whole: Texts, before: str, line: OutlineLine) -> bool:
    """In the title `Run the tests on Linux`, the last word is a better knob than the sentence.

    So is the value of an option, as in `start.sh --cuda 12`. Any other part would have no name.
    """
    sentences = "".join(whole.values())
    is_small = " " in sentences and 2 * sum(map(len, part.values())) < len(sentences)
    is_one_word = not any(" " in text.strip() for text in part.values())
    is_named = is_one_word and bool(re.search(r"--[\w-]+[ =]$", before))
    return is_named or (is_small and line.key in _TITLE_KEYS)


def is_too_long(values: Iterable[str]) -> bool:
    """A script or a sentence reads better in the template than in an overlay. A URL does not."""
    return any(len(text) > _LONGEST_VALUE and " " in text for text in values)


def is_lump_of_code(values: Texts, line: OutlineLine) -> bool:
    """Commands that differ in much read better side by side in the template, while they are few."""
    most = max(_MOST_WORDS_OF_CODE, len(set(values.values())))
    is_code = line.kind == "text" or line.key in CODE_KEYS
    return is_code and any(len(text.split()) > most for text in values.values())


def is_setting(line: OutlineLine) -> bool:
    """`timeout-minutes: 30` holds a value that an overlay could give. `run: make` holds code."""
    return line.kind in ("key", "step", "item") and line.key not in CODE_KEYS


def pins_action(line: OutlineLine) -> bool:
    """`uses: actions/cache@v4` stays whole, so that people and update bots can find it."""
    return line.key == "uses" and bool(_REMOTE_ACTION.match(line.value))


# Is this text the knob? Asked of text that not every variant has, so that no copy can tell.

_INSIDE_WORD = re.compile(r"[^\W\d_]{2}|\d\d")
_KEYS_THAT_NAME_JOBS = ("needs", "options", "if")
_SHORTEST_UNMISTAKABLE = 6


def stands_at(text: str, at: int, value: str) -> bool:
    """Whether `value` is there as a word or number of its own: `arm` is not in `warm`."""
    end = at + len(value)
    cuts_word = (_INSIDE_WORD.match(text, edge - 1) for edge in (at, end) if edge > 0)
    return at >= 0 and text.startswith(value, at) and not any(cuts_word)


def is_the_knob(spelling: KnobSpelling, before: str, value: str, after: str) -> bool:
    """Whether `value`, between these two texts, is meant to differ from variant to variant."""
    return (
        is_unmistakable(value)
        or _follows_knob_name(spelling, before)
        or _ends_a_name(spelling, before, value, after)
    )


def is_unmistakable(value: str) -> bool:
    """Letters and then digits, such as `-rocm720`, stand nowhere by chance."""
    return len(value) >= _SHORTEST_UNMISTAKABLE and bool(re.search(r"[A-Za-z].*\d", value))


def _follows_knob_name(spelling: KnobSpelling, before: str) -> bool:
    """The `3.10` of `python 3.10` is `python_version`."""
    words = re.findall("[a-z]+", before.lower())
    return bool(words) and words[-1] in spelling.knob.name.split("_")


def _ends_a_name(spelling: KnobSpelling, before: str, value: str, after: str) -> bool:
    """A file's suffix `-arm` is the knob in `build-arm`, but not in `gcc-arm-none` or `--arm`."""
    goes_on = re.match(r"[-_]?[^\W_]|\.\d", after)
    is_option = (before + value).split(" ")[-1].startswith("--")
    has_letters = any(map(str.isalpha, value))
    return spelling.knob.names_variant and has_letters and not goes_on and not is_option


def follows_usual_word(before: str, texts_before_knob: Iterable[str]) -> bool:
    """If the templates print the knob after `--arch`, its value after a new `--arch` is it too."""
    word = "".join(before.split(" ")[-2:] if before.endswith(" ") else before.split()[-1:])
    return bool(word) and any(text.removesuffix(" ").endswith(word) for text in texts_before_knob)


def may_name_variant(spelling: KnobSpelling, line: OutlineLine) -> bool:
    """An affix such as `-arm` may anywhere. `oracle` is just a word, but where jobs are named."""
    if spelling.filter or not spelling.knob.names_variant:
        return False
    is_affix = any(not text[:1].isalnum() for text in spelling.values.values())
    return is_affix or line.kind == "job" or line.key in _KEYS_THAT_NAME_JOBS
