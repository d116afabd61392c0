"""The benchmark's inputs and commands still work. Nothing is timed here."""

import shutil
import sys
from importlib import import_module

import pytest
from conftest import FLOWS, PROJECT, Repo

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="It measures with wait4."),
]


@pytest.fixture(autouse=True)
def benchmarks_on_path(monkeypatch):
    monkeypatch.syspath_prepend(PROJECT / "benchmarks")


def test_the_bare_script_prints_each_variant_of_the_amd_family(tmp_path):
    ratios = import_module("ratios")
    root = ratios.amd_family(tmp_path / "amd", 3)
    ratios.usage_of([sys.executable, "-c", ratios.BARE_SCRIPT], root)
    assert len(list(root.glob("*.out"))) == 3
    assert (root / FLOWS / "pr-test-amd-rocm800.yml").exists()


def test_a_tool_that_is_not_installed_is_named(tmp_path, monkeypatch, capsys):
    peers = import_module("peers")
    for name in ("red.yml", "blue.yml"):
        (tmp_path / name).write_text("on: push\njobs:\n  a: {runs-on: x, steps: [run: make]}\n")
    monkeypatch.setattr(peers, "ROUNDS", 1)
    monkeypatch.setattr(peers.shutil, "which", lambda name: None)
    peers.main([str(tmp_path)])
    rows = capsys.readouterr().out.splitlines()[2:]
    others = [row.split(" | ")[2:4] for row in rows]
    assert others == [[name, "not installed"] for name in ("gawd", "jscpd", "actionlint")]


def test_every_case_of_growth_runs(repo, tmp_path):
    growth = import_module("growth")
    growth.inputs.build(repo.root, growth.Size(jobs=5, workflows=2))
    assert growth.measure(repo.root, growth.CASES[0]).megabytes
    for number, case in enumerate(growth.CASES):
        copy = Repo(shutil.copytree(repo.root, tmp_path / str(number)))
        case.prepare(copy.root)
        result = copy.run(*case.words(copy.root), code=None)
        assert result.exit_code in (0, 1), result.output
