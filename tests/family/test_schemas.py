import json

import jsonschema
import pytest
from conftest import PROJECT

from generator.family import loader, scenarios, settings
from generator.family.source_file import SourceFile


def schema(name):
    return json.loads((PROJECT / f"schemas/{name}.schema.json").read_text())


def test_the_family_schema_has_the_keys_that_the_loader_takes():
    top = schema("family")["properties"]
    assert set(top) == set(loader.FAMILY_KEYS)
    assert set(top["workflows"]["items"]["properties"]) == set(loader.ENTRY_KEYS)
    assert set(top["knobs"]["additionalProperties"]["properties"]) == set(loader.KNOB_KEYS)
    assert set(top["scenarios"]["additionalProperties"]["properties"]) == set(
        scenarios.SCENARIO_KEYS
    )
    assert set(top["roles"]["additionalProperties"]["properties"]) == set(loader.ROLE_KEYS)


def test_the_settings_schema_has_the_keys_that_the_loader_takes():
    top = schema("settings")["properties"]
    assert set(top) == set(settings.SETTINGS_KEYS)
    assert set(top["ignore"]["items"]["properties"]) == set(settings.IGNORE_KEYS)
    assert set(top["suites"]["properties"]) == set(settings.SUITE_KEYS)


@pytest.mark.parametrize(
    "path", ["matrices/amd/family.yml", "generator/starters/example/matrices/example/family.yml"]
)
def test_shipped_families_fit_the_schema_and_a_typo_does_not(path):
    data = SourceFile(path, (PROJECT / path).read_text()).data
    jsonschema.validate(data, schema("family"))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({**data, "knob": {}}, schema("family"))
