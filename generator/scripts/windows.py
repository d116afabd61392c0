"""Scripts for PowerShell and cmd, which go on after a failure and return only the last code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from generator.base import limits
from generator.scripts.programs import test_program_in
from generator.scripts.shell import UNKNOWN

SHELLS = ("pwsh", "powershell", "cmd")
_CHECKS_CODES = re.compile(
    r"(?i)LASTEXITCODE|\$\?|PSNativeCommandUseErrorActionPreference *= *\$true|errorlevel"
)
_TOKEN = re.compile(
    r"""(?P<skipped><\#.*?(?:\#>|\Z)|\#[^\n]*|[`^\\]\r?\n)
    |(?P<word>@(?P<quote>["'])\r?\n.*?(?:\n(?P=quote)@|\Z)
        |(?:"[^"]*"|'[^'\n]*'|\$\{\w[^}\n]*\}|[^\s;{}()|&"']|(?<=>)&)+)
    |&&\s*|\|\|\s*|\|\s*|[\n;{}()]""",
    re.VERBOSE | re.DOTALL,
)
# Cmdlets, their aliases, keywords and variables leave the last program's code as it is.
_NO_PROGRAM = re.compile(
    rf"(?i)[^\w.].*|\.|.*{UNKNOWN}.*|.*\.ps1|(?!(docker|clang|pre|pip|llvm|cargo)-)[a-z]+-[a-z]+"
    r"|echo\.?|write|cd|chdir|pushd|popd|pwd|ls|dir|gci|cat|type|gc|cp|copy|mv|move|ren|rm|del|rmdir"
    r"|rd|md|mkdir|ni|sleep|start|kill|ps|set|setlocal|endlocal|rem|tee|iwr|irm|iex|diff|sort"
    r"|if|else|elseif|for|foreach|while|do|until|switch|try|catch|finally|function|param"
    r"|exit|return|throw|break|continue|goto"
)
# Started without `call`, a batch file takes over, and cmd never comes back to the script.
_BATCH_FILE = re.compile(r"(?i)(.*/)?(npm|npx|pnpm|yarn|mvnw?|gradlew?)|.*\.(bat|cmd)")


class _Statement(NamedTuple):
    words: tuple[str, ...]
    line: int
    # Where each bracket around it opens.
    blocks: tuple[int, ...]
    # The operator before it.
    after: str


class LostCode(NamedTuple):
    program: str
    # In the script, from 0.
    line: int
    # The command whose code the step gets instead.
    replaced_by: str


@lru_cache(maxsize=1024)
def lost_codes(script: str, shell: str) -> list[LostCode]:
    """The tests whose exit code a later command replaces."""
    if _CHECKS_CODES.search(script):
        return []
    statements = list(islice(_statements(script), limits.SCRIPT_COMMANDS))
    return [
        LostCode(program, test.line, later)
        for index, test in enumerate(statements)
        if (program := test_program_in(test.words[test.words[0].lower() == "call" :] or ("call",)))
        and not (shell == "cmd" and _BATCH_FILE.fullmatch(test.words[0]))
        and (later := _replacing(test, statements[index + 1 :]))
    ]


def _replacing(test: _Statement, later: list[_Statement]) -> str | None:
    for each in later:
        if each.after == "||" or each.words[0] in ("return", "throw", "goto"):
            return None
        # One in a block of its own, or after `&&`, may not run.
        if each.blocks != test.blocks[: len(each.blocks)] or each.after in ("&&", "|"):
            continue
        if each.words[0] == "exit":
            return "exit 0" if each.words[-1] == "0" else None
        if not _NO_PROGRAM.fullmatch(each.words[0]):
            is_retry = each.words == test.words or {"--lf", "--last-failed"} & set(each.words)
            return None if is_retry else " ".join(each.words[:2]).replace(UNKNOWN, "…")
    return None


def _statements(script: str) -> Iterator[_Statement]:
    words: list[str] = []
    blocks: tuple[int, ...] = ()
    line = counted_to = 0
    after = ""
    for token in _TOKEN.finditer(script + "\n"):
        if token["word"]:
            if not words:
                line += script.count("\n", counted_to, token.start())
                counted_to = token.start()
            words.append(token["word"].replace("\\", "/"))
        elif not token["skipped"]:
            sign = token[0].strip()
            if words:
                yield _Statement(tuple(words), line, blocks, after)
            words, after = [], sign if words else ""
            if sign in ("{", "("):
                blocks = (*blocks, token.start())[: limits.SCRIPT_COMMANDS]
            elif sign in ("}", ")"):
                # What follows a bracket on its line is an argument, not a program.
                blocks, after = blocks[:-1], "|"
