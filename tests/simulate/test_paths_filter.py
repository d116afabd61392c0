import json

import pytest

EXCLUDES = {"predicate-quantifier": "some-with-excludes"}
CODE = "code: ['lib/**', '!lib/**/*.md']"
PIN = "a" * 40


@pytest.mark.parametrize(
    ("version", "inputs", "filters", "changed", "runs"),
    [
        ("v4", {}, CODE, "docs/a.md", "yes"),
        ("v3", {"predicate-quantifier": "every"}, CODE, "docs/a.md", "no"),
        ("v4", EXCLUDES, CODE, "docs/a.md", "no"),
        ("v4", EXCLUDES, CODE, "lib/a.md", "no"),
        ("v4", EXCLUDES, CODE, "lib/a.c", "yes"),
        ("v4", EXCLUDES, "code: ['!lib/a.c', 'lib/**']", "lib/a.c", "no"),
        ("v4", EXCLUDES, "code: ['!docs/**']", "lib/a.c", "no"),
        ("v4", EXCLUDES, "code: ['!(docs)/**']", "lib/a.c", "yes"),
        ("v4", EXCLUDES, "code: ['lib/**', deleted: '!lib/a.c']", "lib/a.c", "maybe"),
        (f"{PIN} # v4.0.3", EXCLUDES, CODE, "lib/a.c", "yes"),
        (PIN, {}, CODE, "lib/a.c", "maybe"),
        ("v3", EXCLUDES, CODE, "lib/a.c", "maybe"),
        ("v2", {"predicate-quantifier": "every"}, CODE, "lib/a.c", "maybe"),
        ("v5", {}, CODE, "lib/a.c", "maybe"),
        ("master", {}, CODE, "lib/a.c", "maybe"),
        ("v4", {"predicate-quantifier": "most"}, CODE, "lib/a.c", "maybe"),
        ("v4", {"predicate-quantifier": "${{ vars.Q }}"}, CODE, "lib/a.c", "maybe"),
        ("v4", {"base": "HEAD"}, CODE, "lib/a.c", "maybe"),
        ("v4", {"ref": "next"}, CODE, "lib/a.c", "maybe"),
        ("v4", {"working-directory": "lib"}, CODE, "lib/a.c", "maybe"),
        ("v4", {"token": "${{ github.token }}", "list-files": "json"}, CODE, "lib/a.c", "yes"),
        ("v4", {}, "code: ['${{ vars.DIR }}/**']", "lib/a.c", "maybe"),
        ("v4", {}, "code: [7]", "lib/a.c", "maybe"),
        ("v4", {}, "changes: ['lib/**']", "lib/a.c", "yes"),
        ("v4", {}, "changes: ['lib/**']", "a.c", "no"),
    ],
)
def test_what_a_filter_gives(repo, version, inputs, filters, changed, runs):
    repo.workflow(
        "w.yml",
        f"""
        on: pull_request
        jobs:
          look:
            runs-on: x
            outputs:
              go: ${{{{ steps.f.outputs.{filters.partition(":")[0]} }}}}
            steps:
              - id: f
                uses: dorny/paths-filter@{version}
                with: {json.dumps({**inputs, "filters": filters})}
          build: {{needs: look, if: needs.look.outputs.go == 'true', runs-on: x, steps: [run: x]}}
        """,
    )
    (found,) = repo.json("simulate", "--event", "pull_request", "--changed", changed)["workflows"]
    assert found["jobs"][1]["runs"] == runs
