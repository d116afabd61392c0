import json
import os
import re
import subprocess
import sys

import pytest
from conftest import FLOWS, Repo, posix_only
from markdown_it import MarkdownIt

HAND = "on: pull_request\njobs:\n  test:\n    runs-on: x\n    steps:\n      - run: make\n"


def report(repo, *more):
    return repo.out("report", "--base", "HEAD", *more)


def markdown(repo):
    return report(repo, "--format", "markdown")


def test_no_change_gets_one_line(small):
    small.commit()
    assert report(small) == "In sync: no workflow changes.\n"


@pytest.mark.amd_jobs(
    "stage-b-test-1-gpu-small-amd",
    "multimodal-gen-test-1-gpu-amd",
    "nightly-accuracy-8-gpu",
    "nightly-perf-2-gpu-text",
    "nightly-test-1-gpu-mi35x",
    "stage-b-test-large-8-gpu-mi35x-disaggregation-amd",
)
def test_a_gate_swap_leads_with_the_required_check(amd):
    amd.commit()
    amd.edit("matrices/amd/overlays/rocm700.yml", "shadow", "gate")
    amd.edit("matrices/amd/overlays/rocm720.yml", "gate", "shadow")
    amd.run("render")
    lines = report(amd).splitlines()
    assert lines[0].startswith("In sync: 3 workflows change")
    assert "Finish job pr-test-amd-rocm720-finish stops reporting" in lines[3]
    assert "The gate of amd moves from rocm720 to rocm700" in "".join(lines[:12])
    assert "  In pr-test-amd.yml, and the reverse in pr-test-amd-rocm720.yml:" in lines
    assert not any("Only in" in line for line in lines)


def test_a_change_in_every_variant_is_shown_once_and_one_in_some_stands_out(small):
    small.commit()
    small.edit("templates/ci.yml.j2", "checkout@v4", "checkout@v5")
    small.edit("matrices/f/overlays/old.yml", "3.9", "3.8")
    small.run("render")
    text = report(small)
    assert text.count("checkout@v5") == 1
    assert text.index("Only in ci.yml, not in ci-new.yml") < text.index("In every variant")


def test_the_delta_grows_with_its_reason(small):
    small.commit()
    small.append("matrices/f/family.yml", "  slow: {default: false, why: The new one is slower.}\n")
    small.append("matrices/f/overlays/new.yml", "slow: true\n")
    small.edit("templates/ci.yml.j2", ": 10", ": {% if slow %}20{% else %}10{% endif %}")
    small.run("render")
    assert re.search(
        r"Grew from 0 to 1 in ci.yml.j2 .* slow\.\n\s+Reason: The new one is slower", report(small)
    )


def test_drift_is_the_verdict(small):
    small.commit()
    small.edit(f"{FLOWS}/ci.yml", ": 10", ": 11")
    assert report(small).startswith("Drifted: 1 file differs from its sources. ")
    assert small.json("report", "--base", "HEAD")["in_sync"] is False


@pytest.mark.parametrize(
    ("source", "words"), [("{% if", "sources that do not render"), (None, "no sources")]
)
def test_the_base_may_have_broken_sources_or_none(small, source, words):
    good = small.files()
    small.write("templates/ci.yml.j2", source) if source else small.remove("matrices/f/family.yml")
    small.edit(f"{FLOWS}/ci.yml", ": 10", ": 11")
    small.commit()
    for path, data in good.items():
        small.write(path, data)
    assert f"The base has {words}" in report(small)


def test_the_base_is_the_merge_base_with_the_default_branch(repo, monkeypatch):
    repo.workflow("w.yml", HAND)
    repo.commit()
    repo.git("branch", "topic")
    repo.workflow("later.yml", HAND)
    repo.commit()
    repo.git("checkout", "-q", "topic")
    repo.edit(f"{FLOWS}/w.yml", "make", "ninja")
    repo.commit()
    assert [each["file"] for each in repo.json("report")["workflows"]] == [f"{FLOWS}/w.yml"]
    monkeypatch.setenv("GITHUB_BASE_REF", "topic")
    assert repo.json("report")["workflows"] == []


def test_a_shallow_clone_is_told_the_remedy(small, tmp_path):
    small.commit()
    small.commit()
    small.git("clone", "-q", "--depth=1", small.root.as_uri(), str(tmp_path / "clone"))
    assert "fetch-depth: 0" in Repo(tmp_path / "clone").error("report", "--base", "HEAD~1")


def test_text_from_a_workflow_stays_text(repo):
    nasty = "@team | <img src=x> [a](http://x.invalid) ``` #1 **b**\n::error::x"
    repo.workflow("w.yml", HAND.replace("  test:\n", f"  test:\n    name: {json.dumps(nasty)}\n"))
    repo.commit()
    repo.workflow(
        "w.yml",
        HAND.replace("make", json.dumps(nasty)) + f"  {json.dumps(nasty)}:\n    needs: test\n",
    )
    html = MarkdownIt("commonmark").enable("table").render(markdown(repo))
    prose = re.sub(r"(?s)<code.*?</code>", "", html)
    assert not re.search(r"<img|<a |@team|<strong>b<", prose)
    assert "&lt;img src=x&gt;" in html
    assert not re.search(r"(?m)^\s*::", markdown(repo) + report(repo))


def many_jobs(count, command):
    rows = (
        f"  job{n}:\n    needs: setup\n    runs-on: x\n    steps:\n      - run: {command(n)}\n"
        for n in range(count)
    )
    return "on: push\njobs:\n  setup:\n    runs-on: x\n    steps:\n      - run: make\n" + "".join(
        rows
    )


def test_a_huge_report_is_cut_visibly_and_keeps_its_verdict(repo):
    for number in range(4):
        repo.workflow(f"w{number}.yml", many_jobs(50, lambda n: f"a{n}" * 120))
    repo.commit()
    for number in range(4):
        repo.workflow(
            f"w{number}.yml", many_jobs(50, lambda n, number=number: f"b{n}x{number}" * 120)
        )
    text = markdown(repo)
    assert len(text) < 65_536
    assert text.startswith("**4 workflows change")
    assert "Cut to fit a comment" in text


def test_the_graph_of_fifty_jobs_has_few_nodes_and_marks_the_new_one(repo):
    repo.workflow("w.yml", many_jobs(49, lambda n: f"test {n}"))
    repo.commit()
    repo.workflow("w.yml", many_jobs(50, lambda n: f"test {n}"))
    nodes = re.findall(r'n\d+\["(.*)"\]:::(\w+)', markdown(repo))
    assert [state for _, state in nodes] == ["plain", "plain", "added"]
    assert "job49" in nodes[2][0]


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_reaches_only_a_terminal_that_wants_it(small, no_color, coloured):
    small.commit()
    assert "\x1b" not in report(small)
    reader, writer = os.openpty()
    environment = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run(
        [sys.executable, "-m", "generator", "report", "--base", "HEAD"],
        cwd=small.root,
        env=environment,
        stdout=writer,
        check=True,
    )
    assert (b"\x1b[" in os.read(reader, 1000)) is coloured
