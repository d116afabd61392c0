"""tools/compare_schema.py, on a small schema in the form of GitHub's."""

import json
import runpy

import pytest
from click.testing import CliRunner
from conftest import PROJECT

MAIN = runpy.run_path(str(PROJECT / "tools/compare_schema.py"))["main"]


def mapping(**properties):
    return {"mapping": {"properties": properties}}


KNOWN = {
    "workflow-root-strict": mapping(on="on", permissions="permissions", jobs={"type": "jobs"}),
    "on": mapping(issues="issues"),
    "issues": mapping(types="types"),
    "types": {"allowed-values": ["opened"]},
    "permissions": mapping(contents="level"),
    "level": {"string": {"constant": "read"}},
    "jobs": {"mapping": {"loose-key-type": "string", "loose-value-type": "job"}},
    "job": mapping(**{"runs-on": "string", "if": "if", "steps": "steps"}),
    "if": {"context": ["github", "always(0,0)"], "string": {}},
    "steps": {"sequence": {"item-type": "step"}},
    "step": {"one-of": ["run-step", "parallel-step"]},
    "run-step": mapping(run="string"),
    "parallel-step": mapping(parallel="steps"),
}


def compare(tmp_path, text):
    (tmp_path / "schema.json").write_text(text, encoding="utf-8")
    return CliRunner().invoke(MAIN, [str(tmp_path / "schema.json")], catch_exceptions=False)


def test_nothing_is_lacking(tmp_path):
    result = compare(tmp_path, json.dumps({"definitions": KNOWN}))
    assert (result.exit_code, result.output) == (0, "generator/workflow/schema.py lacks nothing.\n")


@pytest.mark.parametrize(
    ("name", "definition", "said"),
    [
        ("workflow-root-strict", mapping(egress="string"), "the top level: the key 'egress'"),
        ("on", mapping(eclipse="null"), "on: the event 'eclipse'"),
        ("issues", mapping(authors="string"), "on.issues: the key 'authors'"),
        ("types", {"allowed-values": ["frozen"]}, "on.issues.types: the value 'frozen'"),
        ("permissions", mapping(vault="level"), "permissions: the permission 'vault'"),
        ("level", {"string": {"constant": "own"}}, "permissions.contents: the value 'own'"),
        ("level", {"sequence": {"item-type": "string"}}, "permissions.contents: a list"),
        ("if", {"context": ["env"]}, "jobs.*.if: the context 'env'"),
        ("if", {"context": ["skipped(0,0)"]}, "jobs.*.if: the function 'skipped'"),
        ("if", mapping(all="string"), "jobs.*.if: a mapping"),
        ("run-step", mapping(run="string", tries="number"), "jobs.*.steps[]: the key 'tries'"),
        ("run-step", mapping(ask="string"), "jobs.*.steps[]: the kind 'run-step', with ask"),
    ],
)
def test_what_is_lacking_is_printed(tmp_path, name, definition, said):
    result = compare(tmp_path, json.dumps({"definitions": KNOWN | {name: definition}}))
    assert (result.exit_code, result.output.splitlines()[1:]) == (1, [f"  {said}"])


@pytest.mark.parametrize("text", ["<html>", "[]", '{"definitions": {}}'])
def test_another_file_is_not_taken_for_agreement(tmp_path, text):
    result = compare(tmp_path, text)
    assert result.exit_code == 2
    assert "schema.json" in result.output
