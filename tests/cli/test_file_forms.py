"""The same sources and workflows, as other editors, systems and hands write them."""

import os
import re
import subprocess
import sys

import pytest
from conftest import FLOWS

OVERLAY, FAMILY, TEMPLATE = (
    "matrices/f/overlays/new.yml",
    "matrices/f/family.yml",
    "templates/ci.yml.j2",
)
FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "no final newline": lambda text: text.rstrip("\n"),
    "document start": lambda text: "---\n" + text,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "indented": lambda text: re.sub(r"(?m)^(?=.)", "   ", text),
    "non-ASCII": lambda text: "# Größe 大小 🙂\n" + text,
}


@pytest.mark.parametrize("form", FORMS)
def test_sources_in_any_form_render_the_same(small, form):
    for path in (OVERLAY, FAMILY, *([TEMPLATE] if form in list(FORMS)[:3] else [])):
        small.write(path, FORMS[form](small.read(path)).encode())
    (small.root / OVERLAY).rename(small.root / OVERLAY.replace(".yml", ".yaml"))
    small.run("check", "--strict")


@pytest.mark.parametrize("form", FORMS)
def test_a_workflow_in_any_form_means_the_same(repo, form):
    text = "on: push\njobs:\n  a: &job\n    runs-on: x\n    steps:\n      - run: pytest || true\n  b: *job\n"
    results = []
    for each in (text, FORMS[form](text)):
        repo.workflow("w.yaml", each.encode())
        findings = [(f["rule"], f["job"]) for f in repo.json("lint")["findings"]]
        results.append((findings, repo.json("simulate", "--event", "push"), repo.json("lanes")))
    assert results[0] == results[1] and len(results[0][0]) == 2


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (
            "python: 3\n".encode("utf-16"),
            ":1: the file is not UTF-8 (byte 0xff)\n  fix: Save it as UTF-8.",
        ),
        (b"python: \xe9\n", ":1: the file is not UTF-8 (byte 0xe9)"),
        (b"\xef\xbb\xbfpython: 3\n\xe9", ":2: the file is not UTF-8 (byte 0xe9)"),
        (
            "python: 3\n".encode("utf-16-le"),
            ":1: the line has a NUL byte\n  fix: Save it as UTF-8.",
        ),
        (b"python:\n\t- 3\n", ":2: the line is indented with a tab"),
        (
            b"<<<<<<< HEAD\npython: 3\n=======\npython: 4\n>>>>>>> b\n",
            ":1: the file has merge-conflict",
        ),
        ("python:\xa03\nsuffix: x\n".encode(), ":1: the line has a no-break space"),
        ("python:\n\xa0\xa0a: 3\n".encode(), ":2: the line has a no-break space"),
        (b"", ":1: the knob 'python' has no value"),
        (b"python: 3\npython: 4\n", ":2: the key 'python' is defined twice"),
        (b"python: 3\nRole: Gate\n", ":2: unknown knob 'Role'\n  fix: Did you mean 'role'?"),
    ],
)
def test_what_cannot_be_read_gets_its_file_line_and_cause(small, data, message):
    small.write(OVERLAY, data)
    assert OVERLAY + message in small.error("render")


@pytest.mark.slow
def test_any_locale_and_any_subfolder(small):
    small.edit(TEMPLATE, "name: Test", "name: Prüfung 試験")
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def run(command):
        arguments = [sys.executable, "-m", "generator", command]
        return subprocess.run(
            arguments, cwd=small.root / "matrices/f", env=environment, capture_output=True
        )

    assert "試験" in run("check").stdout.decode()
    assert run("render").returncode == 0
    assert "Prüfung 試験" in small.read(f"{FLOWS}/ci.yml")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_rendered_file_that_cannot_be_decoded_is_drift_that_render_mends(small, encoding):
    path = f"{FLOWS}/ci.yml"
    saved = (small.read(path) + "# Größe\n").encode(encoding)
    small.write(path, saved)
    small.commit()
    assert re.search(rf"{path}:\d+: the file is not UTF-8", small.out("check", code=1))
    assert "Save it as UTF-8." in small.error("absorb")
    assert small.files()[path] == saved
    small.run("render")
    small.run("check")
    assert [copy.read_bytes() for copy in small.root.glob(".git/wfgen/rescued/*/ci.yml")] == [saved]


def test_the_header_tells_whose_an_undecodable_file_is(small):
    small.workflow("old.yml", small.read(f"{FLOWS}/ci.yml").encode("utf-16"))
    small.workflow("ci.yml", "on: push\n".encode("utf-16"))
    found = [(drift["kind"], drift["file"]) for drift in small.json("check")["drift"]]
    assert found == [("foreign", f"{FLOWS}/ci.yml"), ("orphaned", f"{FLOWS}/old.yml")]
    assert "lacks the wfgen header" in small.error("render")


def test_drift_shows_a_no_break_space(small):
    small.edit(f"{FLOWS}/ci.yml", "tox -e", "tox\xa0-e")
    assert r"run: tox\xa0-e" in small.out("check", code=1)
