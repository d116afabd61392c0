"""GitHub's own cases, from the folder that WFGEN_CONFORMANCE names."""

import re

from generator.errors import WfgenError
from generator.workflow.model import Workflow
from generator.workflow.validity import faults


def parser_cases(conformance):
    for path in sorted((conformance / "workflow-parser").glob("*.yml")):
        options, text, *called, expected = re.split(r"(?m)^---\n", path.read_text(encoding="utf-8"))
        yield path.stem, options, text, called, '"errors"' in expected[:30]


def is_refused(text):
    try:
        return faults(Workflow("w.yml", text))
    except WfgenError as error:
        return [error]


def test_no_valid_workflow_is_refused(conformance):
    cases = parser_cases(conformance)
    refused = {name: is_refused(text) for name, _, text, _, bad in cases if not bad}
    assert {name: found for name, found in refused.items() if found} == {}
