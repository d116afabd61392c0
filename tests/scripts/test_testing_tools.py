import shlex

import pytest

from generator.scripts import programs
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
