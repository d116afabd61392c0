"""What a command really starts, behind wrappers such as `docker exec` and `timeout`."""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache

from generator.scripts.shell import UNKNOWN, Command

_Words = tuple[str, ...]
_LAUNCHER = re.compile(
    rf"(python|pypy)[\d.]*|(ba|z)?sh|source|\.|node|ruby|perl|php|timeout|time|sudo|env|nice|retry"
    rf"|docker|podman|uvx?|poetry|pipenv|hatch|conda|coverage|torchrun|xvfb-run|npx|bundle|mpirun"
    rf"|.*\.sh|.*{UNKNOWN}.*"
)
# After one of these, the rest of the command is only talked about.
_NOT_RUNNING = re.compile(
    "install|add|pip3?|sync|cp|ls|cat|rm|chmod|pkill|pgrep|grep|echo|which|logs"
)
_TEST_RUNNER = re.compile(
    r"pytest|py\.test|unittest|nosetests|ctest|tox|nox|phpunit|jest|vitest|mocha|rspec|bats"
    r"|run[-_](suite|tests?)\w*\.(py|sh)|test_\w+\.py|\w+_test\.py"
)
_TEST_SUBCOMMAND = re.compile(
    r"(go|cargo|npm|yarn|pnpm|make|mvn|gradlew?|dotnet|bazel|swift|mix)( run)? test|make check$"
)
_ONLY_ASKS = re.compile(
    r"--(version|help|collect-only|co|notest|no-run|show-only.*)|--?list\w*|test-clean"
)
_LISTINGS = (["ctest", "-N"], ["tox", "-l"], ["nox", "-l"])
_INTERPRETER = re.compile(r"(python|pypy)[\d.]*|(ba|z)?sh|source|\.|node|ruby|perl|php|torchrun")
_SCRIPT = re.compile(r"[^-=][^=\s]*\.(sh|bash|py|[mc]?js|rb|pl|php)")
_PYTEST_TARGET = re.compile(r"([\w.][\w./+-]*(?:\.py|/[\w./+-]*))(?:::.*)?")
_PYTEST_SWITCH = re.compile(r"-[vsxq]+|--[\w-]+=.*|-[a-z]\S+|--(verbose|quiet|exitfirst|forked)")


def started(command: Command) -> list[str]:
    """The words among which the started program is."""
    return list(_started(tuple(command.words)))


def _started(words: _Words) -> _Words:
    if not _LAUNCHER.fullmatch(posixpath.basename(words[0]) or words[0]):
        return words[:1]
    return words[: next((i for i, word in enumerate(words) if _NOT_RUNNING.fullmatch(word)), None)]


def test_program(command: Command) -> str | None:
    """The word that makes this a test command."""
    return _test_program(tuple(command.words))


# A command comes again in each matrix row, and for each caller.
@lru_cache(maxsize=8192)
def _test_program(words: _Words) -> str | None:
    if any(map(_ONLY_ASKS.fullmatch, words)) or list(words[:2]) in _LISTINGS:
        return None
    for index, word in enumerate(_started(words)):
        name = posixpath.basename(word)
        if _TEST_RUNNER.fullmatch(name):
            return name
        if found := _TEST_SUBCOMMAND.match(" ".join([name, *words[index + 1 : index + 3]])):
            return found[0]
    return None


def is_script(path: str) -> bool:
    return bool(_SCRIPT.fullmatch(path))


def files_run(command: Command) -> list[tuple[str, bool]]:
    """The scripts and tests that it runs, each with whether its path starts at our folder."""
    return _files_run(tuple(command.words))


@lru_cache(maxsize=8192)
def _files_run(words: _Words) -> list[tuple[str, bool]]:
    found = []
    if "/" in words[0] and _SCRIPT.fullmatch(words[0]):
        found.append((words[0], True))
    for index, word in enumerate(_started(words)):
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
