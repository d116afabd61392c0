"""Test commands, and the ways in which a shell loses their exit code."""

import shlex
import textwrap

import pytest

from generator.scripts import programs, windows
from generator.scripts.testing_tools import TOOLS, tool_named

# For each row of the table: commands that run tests, and commands that do not.
ROWS = [
    (["pytest -q", "uv run pytest", "python -m unittest"], ["pytest --co", "pip install pytest"]),
    (["python test/run_suite.py", "bash run-tests.sh"], ["cat test_a.py"]),
    (["ctest -j4", "ctest.exe -C Release"], ["ctest -N", "ctest --test-dir b -N"]),
    (["tox -e py"], ["nox -l"]),
    (["go test ./...", "go -C x test"], ["go vet test", "go test -c", "go test -list ."]),
    (["dotnet test", "npx playwright test"], ["dotnet build test", "dotnet test --list-tests"]),
    (
        ["cargo +nightly test", "cargo nextest run", "env A=1 cargo --color always test"],
        ["cargo test --no-run", "cargo nextest list", "cargo build -p test", "cargo check"],
    ),
    (
        ["make -C x -j4 check", "sudo make -j 4 all test", "make V=1 test-unit"],
        ["make -C test", "make -n test", "make test-clean", "make testdata", "make check-format"],
    ),
    (
        ["mvn -B test", "timeout 9m ./mvnw clean verify", "mvn -DskipTests=false install"],
        ["mvn verify -DskipTests", "mvn -Dmaven.test.skip=true package", "mvn -pl test compile"],
    ),
    (
        ["./gradlew :app:testDebug", "xvfb-run -a gradle clean check", "gradlew.bat jvmTest"],
        ["gradle build -x test", "gradle testClasses", "gradle assembleAndroidTest", "gradle -m test"],
    ),
    (["npm run test:unit", "npm -w a test"], ["npm i jest", "npm run test:build"]),
    (
        ["pnpm -w test", "pnpm --filter a test", "pnpm exec vitest run", "yarn workspace a jest"],
        ["yarn why jest", "pnpm --filter test build"],
    ),
    (
        ["xcodebuild -scheme A -destination 'name=a b' clean test", "xcrun xcodebuild test"],
        ["xcodebuild build-for-testing", "xcodebuild -scheme test build"],
    ),
    (["zig build -Dx=1 test", "zig test a.zig"], ["zig build", "zig fmt test"]),
]  # fmt: skip


@pytest.mark.parametrize(("tool", "row"), list(zip(TOOLS, ROWS, strict=True)))
def test_each_row_of_the_table(tool, row):
    tests, others = (
        [programs.test_program_in(tuple(shlex.split(c))) for c in side] for side in row
    )
    assert [name and tool_named(name.split()[0]) for name in tests] == [tool] * len(tests)
    assert others == [None] * len(others)


def findings(repo, script, job="runs-on: x", step=""):
    head = f"on: push\njobs:\n  a:\n    {job}\n    steps:\n      - name: x\n        {step}\n        run: |\n"
    repo.workflow("w.yml", head + textwrap.indent(script, " " * 10) + "\n")
    return repo.json("lint")["findings"]


@pytest.mark.parametrize(
    ("script", "swallowed"),
    [
        ("if pytest | tee log; then echo ok; else exit 1; fi", True),
        ("if pytest 2>&1 | tee log; then c=0; else c=${PIPESTATUS[0]}; fi; exit $c", True),
        ("if ! pytest | tee log; then exit 1; fi", True),
        ("if ! pytest 2>&1 | tee log; then exit 1; fi", True),
        ("if ! (cd t && pytest 2>&1 | tee log); then exit 1; fi", True),
        ("while ! make test | tee log; do sleep 1; done", True),
        ("until make test | tee log; do sleep 1; done", True),
        ("set -o pipefail\nif ! pytest 2>&1 | tee log; then exit 1; fi", False),
        ("if pytest | tee log; then exit ${PIPESTATUS[0]}; fi", False),
        ("if pytest | grep -q FAILED; then exit 1; fi", False),
        ("if ! pytest 2>&1 | grep -q passed; then exit 1; fi", False),
    ],
)
def test_a_piped_test_as_a_condition(repo, script, swallowed):
    assert ["pipefail" in f["message"] for f in findings(repo, script)] == [True] * swallowed


@pytest.mark.parametrize(
    ("shell", "script", "lines"),
    [
        ("pwsh", "pytest\ncoverage report", [0]),
        ("pwsh", "# Both.\npytest a `\n  -q\ncargo test\nnpm test", [1, 3]),
        ("pwsh", "pytest 2>&1 | Tee-Object log; git status", [0]),
        ("pwsh", "& .\\venv\\python.exe -m pytest\nexit 0", [0]),
        ("pwsh", "if ($a) {\n  pytest\n}\ngit status", [1]),
        ("pwsh", "pip install .\npytest", []),
        ("pwsh", "pytest `\n  tests", []),
        ("pwsh", "pytest\nWrite-Host done\ncd ..\necho 'a\tb'\n$x = 1", []),
        ("pwsh", "pytest\nif ($LastExitCode) { exit 1 }\ngit status", []),
        ("pwsh", "$PSNativeCommandUseErrorActionPreference = $true\npytest\ngit status", []),
        ("pwsh", "if ($a) { pytest a } else { pytest b }", []),
        ("pwsh", "pytest &&\n  coverage report", []),
        ("pwsh", "pytest || $(exit 1)\ngit status", []),
        ("pwsh", "$a = @'\npytest\n'@\n<#\npytest\n#>\ngit status", []),
        ("cmd", "call npm test\ngit status", [0]),
        ("cmd", "npm test\ngit status", []),
        ("cmd", "ctest || exit /b 1\ngit status", []),
        ("cmd", "ctest\nif errorlevel 1 exit 1\ngit status", []),
    ],
)
def test_windows_shells_keep_the_last_code(shell, script, lines):
    assert [lost.line for lost in windows.lost_codes(script, shell)] == lines


@pytest.mark.parametrize(
    ("step", "count"),
    [
        ("", 1),
        ("shell: bash", 0),
        ("if: runner.os == 'Linux'", 0),
        ("if: matrix.os != 'windows-2025'", 0),
    ],
)
def test_one_windows_row_of_a_matrix_is_enough(repo, step, count):
    job = "runs-on: ${{ matrix.os }}\n    strategy: {matrix: {os: [ubuntu-latest, windows-2025]}}"
    found = findings(repo, "pytest\ncoverage report", job, step)
    assert ["pwsh goes on to `coverage report`" in f["message"] for f in found] == [True] * count
