"""The commands that run tests: one row for each tool."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple


class Tool(NamedTuple):
    """Each field is a regular expression."""

    program: str
    # Found among the arguments that are no options. Empty if the program does nothing but test.
    goal: str = ""
    # Options that take the next word, which is then no goal: `make -C test`.
    valued: str = ""
    # Arguments with which no test runs.
    skips: str = ""

    def goal_in(self, arguments: Sequence[str]) -> str | None:
        """None if these arguments run no test."""
        if re.search(_whole(f"{_ONLY_ASKS}|{self.skips or _ONLY_ASKS}"), " ".join(arguments)):
            return None
        operands = (
            word
            for before, word in zip(["", *arguments], arguments, strict=False)
            if not word.startswith(("-", "+"))
            and not (before and re.fullmatch(self.valued, before))
        )
        found = re.search(_whole(self.goal), " ".join(operands)) if self.goal else [""]
        return found[0] if found else None


def _whole(words: str) -> str:
    return rf"(?<!\S)(?:{words})(?!\S)"


_ONLY_ASKS = r"--(version|help|collect-only|co|notest|no-run|show-only\S*)|--?list[\w-]*"
# `test-unit` and `test:e2e` run tests; `test-clean` and `test:build` only prepare for them.
_TEST_TARGET = r"tests?(?![-_:](clean|build|deps|setup|install|data|report)\b)([-_:]\S+)?"
_SCRIPT_OR_RUNNER = rf"t|{_TEST_TARGET}|jest|vitest|mocha|playwright test"

TOOLS = (
    Tool(r"pytest|py\.test|unittest|nosetests|phpunit|jest|vitest|mocha|rspec|bats"),
    Tool(r"run[-_](suite|tests?)\w*\.(py|sh)|test_\w+\.py|\w+_test\.py"),
    Tool("ctest", skips="-N"),
    Tool("tox|nox", skips="-l"),
    Tool("go", "^test", valued="-C", skips="-c"),
    Tool("dotnet|bazel|bazelisk|swift|mix|deno|flutter|dart|meson|playwright", "^test"),
    Tool(
        "cargo|cross",
        "^(t|(miri )?test|nextest (run|r))",
        valued="-[CZ]|--(color|config|manifest-path|profile)",
    ),
    Tool(
        "g?make",
        rf"{_TEST_TARGET}|(dist|install)?check|(unit|integration|e2e)[-_]?tests?",
        valued="-[CfIoW]|--(directory|file|makefile)",
        skips="-n|--(dry-run|just-print)",
    ),
    Tool(
        "mvn[wd]?",
        "test|integration-test|verify|package|install|surefire:test|failsafe:verify",
        valued="-(f|pl|rf|s|P)|--(file|projects|resume-from|settings|activate-profiles)",
        skips=r"-D ?(skipTests|maven\.test\.skip(\.exec)?)(=true)?",
    ),
    Tool(
        "gradlew?",
        r"(\S*:)?(check|build|test(?!\w*(Classes|Jar|Report)\b)([A-Z]\w*)?|connectedCheck"
        r"|(?!assemble|compile|clean|install|package|lint)\w+Tests?)",
        valued="-[xpb]|--(exclude-task|project-dir|tests|task)",
        skips=r"-m|--dry-run|(-x|--exclude-task)[ =](test|check)",
    ),
    Tool("npm", rf"^(run |run-script |exec )?({_SCRIPT_OR_RUNNER})", "-w|--(prefix|workspace)"),
    Tool(
        "pnpm|yarn|bun",
        rf"^(workspace \S+ |workspaces (foreach )?)?(run |exec |dlx )?({_SCRIPT_OR_RUNNER})",
        valued="-[CF]|--(filter|dir|cwd)",
    ),
    Tool(
        "xcodebuild",
        "test|test-without-building",
        valued="-(scheme|target|project|workspace|configuration|testPlan|derivedDataPath)",
        skips="-(dry-run|showBuildSettings|showTestPlans|showdestinations|enumerate-tests)",
    ),
    Tool("zig", rf"^(test|build (\S+ )*?{_TEST_TARGET})", "-p|--prefix", "--test-no-exec|-l"),
)
_ANY_PROGRAM = re.compile("|".join(f"(?P<row{n}>{tool.program})" for n, tool in enumerate(TOOLS)))


def tool_named(program: str) -> Tool | None:
    found = _ANY_PROGRAM.fullmatch(program)
    return TOOLS[int(str(found.lastgroup).removeprefix("row"))] if found else None
