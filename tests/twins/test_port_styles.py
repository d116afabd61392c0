"""`port` carries the same edit, as parsed, whatever the styles of the two files."""

import json
import random
import re

import pytest
from conftest import FLOWS
from ruamel.yaml import YAML

STYLES = ("quotes", "flow", "wide", "flush", "crlf", "comments", "blocks", "anchors")


def workflow(device, is_twin):
    def job(suite):
        install = (
            f"python -m venv venv\npip install lib --index-url https://example.test/{device}\n"
        )
        return {
            "runs-on": ["self-hosted", device],
            "timeout-minutes": "30",
            "env": {"LEVEL": "high", "COLOR": "always"},
            "steps": [
                {"uses": "actions/checkout@v3", "with": {"fetch-depth": "0", "lfs": "true"}},
                {"name": "Install", "run": install},
                {"name": "Compile", "run": "make all"},
                {"name": f"Run {suite}", "run": f"pytest tests/{suite} --device {device}"},
            ],
        }

    jobs = {"unit": job("unit"), "slow": job("slow")}
    if is_twin:
        jobs["slow"]["steps"].append({"name": "Clean up", "run": "./reset-driver.sh"})
    paths = ["src/**", f".github/workflows/test-{device}.yml"]
    return {"name": f"Test {device}", "on": {"push": {"paths": paths}}, "jobs": jobs}


def step_of(job, name):
    return next(step for step in job["steps"] if name in step.get("name", step.get("uses")))


def reword(name, key, old, new):
    def edit(job, _device):
        step = step_of(job, name)
        step[key] = re.sub(old, new, step[key])

    return edit


EDITS = {
    "bump": reword("checkout", "uses", "v3", "v4"),
    "option inside": reword("Run", "run", "pytest", "pytest -x"),
    "option at the end": reword("Compile", "run", "all$", "all --silent"),
    "apostrophes": reword("Compile", "run", "make", "make MODE='fast'"),
    "double quotes": reword("Compile", "run", "make", 'make OUT="a b"'),
    "text that needs quotes": reword("Compile", "name", "Compile", "Compile: all #1"),
    "second command": reword("Compile", "run", "^(.*)$", r"\1\nmake docs\n"),
    "script line": reword("Install", "run", "venv\n", "venv\npip install wheel\n"),
    "deleted script line": reword("Install", "run", "python -m venv venv\n", ""),
    "split command": reword("Install", "run", " --index", " \\\\\n  --index"),
    "value": lambda job, _: job["env"].update(LEVEL="low"),
    "new variable": lambda job, _: job["env"].update(CACHE="warm"),
    "deleted variable": lambda job, _: job["env"].pop("COLOR"),
    "input": lambda job, _: job["steps"][0]["with"].update({"fetch-depth": "2"}),
    "new input": lambda job, _: job["steps"][0]["with"].update(submodules="true"),
    "deleted inputs": lambda job, _: job["steps"][0].pop("with"),
    "timeout": lambda job, _: job.update({"timeout-minutes": "45"}),
    "new key": lambda job, _: step_of(job, "Run").update({"working-directory": "app"}),
    "new item": lambda job, _: job["runs-on"].append("large"),
    "deleted item": lambda job, _: job["runs-on"].remove("self-hosted"),
    "new step": lambda job, device: job["steps"].insert(2, {"run": f"./probe.sh {device}"}),
    "deleted step": lambda job, _: job["steps"].remove(step_of(job, "Compile")),
    "moved step": lambda job, _: job["steps"].insert(1, job["steps"].pop(2)),
}


class Writer:
    """Writes data in a random mix of styles. An edit leaves the style of the rest as it was."""

    def __init__(self, rng):
        self.seed, self.styles = rng.random(), set(rng.sample(STYLES, rng.randint(0, 3)))
        self.indent = " " * (4 if "wide" in self.styles else 2)

    def text(self, data):
        envs = [job["env"] for job in data["jobs"].values()]
        self.shared = envs if "anchors" in self.styles and envs[0] == envs[1] else [None, None]
        end = "\r\n" if "crlf" in self.styles else "\n"
        return "".join(line + end for line in self.mapping(data)).encode()

    def uses(self, style, place):
        return style in self.styles and random.Random(f"{self.seed}{style}{place}").random() < 0.6

    def scalar(self, text, place, in_flow=False):
        needs_quotes = re.search(r": | #|\n", text) or (in_flow and re.search(r"[,*\[\]{}]", text))
        if not (needs_quotes or self.uses("quotes", place)) or text.isdigit():
            return text
        if "\n" in text or self.uses("quotes", f"double {place}"):
            return json.dumps(text)
        return "'" + text.replace("'", "''") + "'"

    def flow(self, value, key):
        if isinstance(value, list):
            return "[" + ", ".join(self.scalar(item, key, True) for item in value) + "]"
        return "{" + ", ".join(f"{k}: {self.scalar(v, k, True)}" for k, v in value.items()) + "}"

    def mapping(self, data):
        for key, value in data.items():
            if self.uses("comments", f"above {key}"):
                yield f"# About {key}."
            head, below = self.value(key, value)
            comment = " # Keep this." if self.uses("comments", key) else ""
            yield f"{key}: {head}".rstrip() + comment
            is_flush = isinstance(value, list) and "flush" in self.styles
            yield from (("" if is_flush else self.indent) + line for line in below)

    def value(self, key, value):
        """Return what goes on the key's line, and the lines below it."""
        if value is self.shared[1]:
            return "*common", []
        anchor = "&common " if value is self.shared[0] else ""
        if isinstance(value, str):
            if "\n" in value:
                return "|", value.splitlines()
            if key == "run" and self.uses("blocks", key):
                return "|-" if self.uses("blocks", "literal") else ">-", [value]
            return self.scalar(value, key), []
        if key in ("env", "with", "runs-on", "paths") and self.uses("flow", key):
            return anchor + self.flow(value, key), []
        return anchor, self.mapping(value) if isinstance(value, dict) else self.items(key, value)

    def items(self, key, items):
        for item in items:
            lines = self.mapping(item) if isinstance(item, dict) else [self.scalar(item, key)]
            dash = "- "
            for line in lines:
                if dash == "- " and line.startswith("#"):
                    yield line
                else:
                    yield dash + line
                    dash = "  "


def parsed(data):
    return YAML(typ="base").load(data)


@pytest.mark.seeds(92, quick=[10, 11, 12, 23, 38, 52, 55, 73, 87, 89])
def test_port_carries_the_same_edit_across_styles(repo, seed):
    rng = random.Random(seed)
    writers = {"cuda": Writer(rng), "rocm": Writer(rng)}
    data = {device: workflow(device, is_twin=device == "rocm") for device in writers}
    for device, writer in writers.items():
        repo.workflow(f"test-{device}.yml", writer.text(data[device]))
    repo.commit()
    edit = list(EDITS)[seed % len(EDITS)]
    jobs = rng.choice([["unit"], ["slow"], ["unit", "slow"]])
    for device in writers:
        for job in jobs:
            EDITS[edit](data[device]["jobs"][job], device)
    edited = writers["cuda"].text(data["cuda"])
    assert parsed(edited) == data["cuda"]
    repo.workflow("test-cuda.yml", edited)

    done = repo.run("port", "test-cuda.yml", "--to", "test-rocm.yml", "--base", "HEAD", code=None)

    twin = repo.files()[f"{FLOWS}/test-rocm.yml"]
    # Only an alias may leave the edit to a person, since it would repeat the edit in another job.
    has_alias = any("anchors" in writer.styles for writer in writers.values())
    may_refuse = has_alias and edit in ("value", "new variable", "deleted variable")
    assert done.exit_code == 0 or (done.exit_code == 1 and may_refuse), done.output
    if done.exit_code == 0:
        assert parsed(twin) == data["rocm"], done.output
    assert twin.count(b"\r\n") == (twin.count(b"\n") if "crlf" in writers["rocm"].styles else 0)
