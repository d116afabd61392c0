"""What a command really starts, behind wrappers such as `docker exec` and `timeout`."""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache

from generator.scripts.shell import UNKNOWN
from generator.scripts.testing_tools import tool_named

_Words = tuple[str, ...]
_LAUNCHER = re.compile(
    rf"(python|pypy)[\d.]*|(ba|z)?sh|source|\.|node|ruby|perl|php|timeout|time|sudo|env|nice|retry"
    rf"|docker|podman|uvx?|poetry|pipenv|hatch|conda|coverage|torchrun|xvfb-run|npx|bundle|mpirun"
    rf"|py|pdm|pixi|bunx|corepack|rustup|xcrun|arch|stdbuf|dbus-run-session|gtimeout"
    rf"|.*\.sh|.*{UNKNOWN}.*"
)
# After one of these, the rest of the command is only talked about.
_NOT_RUNNING = re.compile(
    "install|add|pip3?|sync|cp|ls|cat|rm|chmod|pkill|pgrep|grep|echo|which|logs"
)
_INTERPRETER = re.compile(r"(python|pypy)[\d.]*|(ba|z)?sh|source|\.|node|ruby|perl|php|torchrun")
_SCRIPT = re.compile(r"[^-=][^=\s]*\.(sh|bash|py|[mc]?js|rb|pl|php)")
_TEMPLATE_SUFFIX = re.compile(
    r"\.(in|j2|jinja2?|tmpl|tpl|templ|template|cmake(in)?|erb|m4|mako|mustache|hbs|ejs)(?=\.|$)"
)
_PYTEST_TARGET = re.compile(r"([\w.][\w./+-]*(?:\.py|/[\w./+-]*))(?:::.*)?")
_PYTEST_SWITCH = re.compile(r"-[vsxq]+|--[\w-]+=.*|-[a-z]\S+|--(verbose|quiet|exitfirst|forked)")


def started(words: _Words) -> _Words:
    """The words of a command among which the started program is."""
    if not _LAUNCHER.fullmatch(_program_name(words[0])):
        return words[:1]
    return words[: next((i for i, word in enumerate(words) if _NOT_RUNNING.fullmatch(word)), None)]


# A command comes again in each matrix row, and for each caller.
@lru_cache(maxsize=8192)
def test_program_in(words: _Words) -> str | None:
    """The words that make this a test command."""
    for index, word in enumerate(started(words)):
        name = _program_name(word)
        if (tool := tool_named(name)) and (goal := tool.goal_in(words[index + 1 :])) is not None:
            return f"{name} {goal}".strip()
    return None


def _program_name(word: str) -> str:
    return re.sub(r"\.(exe|bat|cmd)$", "", posixpath.basename(word) or word)


def is_script(path: str) -> bool:
    return bool(_SCRIPT.fullmatch(path))


def without_template_suffix(name: str) -> str:
    """What a build step would write from it: `run.sh` from `run.sh.in` or `run.template.sh`."""
    return _TEMPLATE_SUFFIX.sub("", name)


@lru_cache(maxsize=8192)
def files_run(words: _Words) -> list[tuple[str, bool]]:
    """The scripts and tests that it runs, each with whether its path starts at our folder."""
    found = []
    if "/" in words[0] and _SCRIPT.fullmatch(words[0]):
        found.append((words[0], True))
    for index, word in enumerate(started(words)):
        name, rest = posixpath.basename(word) or word, words[index + 1 :]
        # Behind a script or a container, the folder is theirs to choose.
        direct = not any(
            re.search(r"docker|podman|\.sh$|directory|^-C$", each) for each in words[:index]
        )
        if name == "pytest":
            pairs = zip(words[index:], rest, strict=False)
            targets = (
                w for before, w in pairs if before[:1] != "-" or _PYTEST_SWITCH.fullmatch(before)
            )
            found += [(path[1], direct) for w in targets if (path := _PYTEST_TARGET.fullmatch(w))]
        elif _INTERPRETER.fullmatch(name):
            first = next((each for each in rest if each in ("-m", "-c") or each[:1] != "-"), "")
            found += [(first, direct)] if _SCRIPT.fullmatch(first) else []
    return found
