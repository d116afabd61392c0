"""The action's requirements.txt. When one of these fails, run `make pins`."""

import pytest
from action_runner import ACTION
from conftest import PROJECT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

tomllib = pytest.importorskip("tomllib")
LINES = (ACTION / "requirements.txt").read_text(encoding="utf-8").splitlines()
# An option, such as a registry's address, is no requirement and raises.
PINS = [Requirement(line) for line in LINES if not line.startswith("#")]


def test_every_version_is_exact():
    assert {tuple(each.operator for each in pin.specifier) for pin in PINS} == {("==",)}


@pytest.mark.parametrize("python", ["3.10", "3.13"])
@pytest.mark.parametrize("system", ["linux", "darwin", "win32"])
def test_each_dependency_and_the_build_backend_is_pinned_within_its_range(system, python):
    runner = {"sys_platform": system, "python_version": python, "python_full_version": python}
    versions = {
        canonicalize_name(pin.name): next(iter(pin.specifier)).version
        for pin in PINS
        if not pin.marker or pin.marker.evaluate(runner)
    }
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))
    declared = project["project"]["dependencies"] + project["build-system"]["requires"]
    for wanted in map(Requirement, declared):
        if not wanted.marker or wanted.marker.evaluate(runner):
            assert versions[canonicalize_name(wanted.name)] in wanted.specifier
