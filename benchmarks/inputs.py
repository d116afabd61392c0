"""Builds repositories of a chosen size."""

from __future__ import annotations

import subprocess
from pathlib import Path
from typing import NamedTuple

FLOWS = ".github/workflows"
_FAMILY = """\
version: 1
workflows:
  - {template: ci.yml.j2, output: "ci!{{ suffix }}.yml"}
knobs:
  suffix: {why: Names must be unique.}
  image: {why: One stack each.}
  capped: {default: false, why: The first shares its runners.}
  on_pull_request: {why: One gate is enough.}
roles:
  gate: {why: Blocks pull requests., set: {on_pull_request: true}}
  shadow: {why: Runs on pushes., set: {on_pull_request: false}}
"""
_JOB = """\
  {name}{suffix}:
    runs-on: gpu
    strategy:
{cap}      matrix:
        part: [0, 1, 2]
    steps:
      - uses: actions/checkout@v6
      - name: Start {name}
        run: docker run --detach --name ci {image}
      - name: Test {name}
        timeout-minutes: 30
        run: |
          docker exec ci python3 run_suite.py --hw amd --suite {name} \\
            --auto-partition-id ${{{{ matrix.part }}}} --auto-partition-size 3
"""


class Size(NamedTuple):
    jobs: int = 25
    variants: int = 2
    # Hand-written ones, of five jobs each.
    workflows: int = 20


def build(root: Path, size: Size, wfgen: Path) -> None:
    """A committed family, two copies to adopt, other workflows, and five tests for each job."""
    names = [f"suite-{number}" for number in range(size.jobs)]
    cap = "{% if capped %}\n      max-parallel: 1\n{% endif %}\n"
    on = "{% if on_pull_request %}pull_request{% else %}push{% endif %}"
    files = {
        "matrices/ci/family.yml": _FAMILY,
        "templates/ci.yml.j2": _workflow(on, names, "!{{ suffix }}", "!{{ image }}", cap),
        f"{FLOWS}/copy.yml": _workflow("release", names, "", "cuda12"),
        f"{FLOWS}/copy-next.yml": _workflow("release", names, "-next", "cuda13"),
    }
    for number in range(size.variants):
        own = "role: shadow" if number else "role: gate\ncapped: true"
        files[f"matrices/ci/overlays/v{number}.yml"] = (
            f"{own}\nsuffix: -v{number}\nimage: rocm{number}\n"
        )
    for number in range(size.workflows):
        files[f"{FLOWS}/other-{number}.yml"] = _workflow("push", names[:5], f"-o{number}", "cpu")
    for number in range(5 * size.jobs):
        files[f"test/registered/test_{number}.py"] = (
            f"register_amd_ci(60, '{names[number // 5]}')\n"
        )
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    for command in (
        [*git, "init"],
        [str(wfgen), "render"],
        [*git, "add", "."],
        [*git, "commit", "-m", "."],
    ):
        subprocess.run(command, cwd=root, check=True, capture_output=True)


def bump(root: Path) -> None:
    """What a bot would do to every workflow."""
    for path in (root / FLOWS).iterdir():
        path.write_text(path.read_text().replace("checkout@v6", "checkout@v7"))


def _workflow(on: str, names: list[str], suffix: str, image: str, cap: str = "") -> str:
    jobs = (_JOB.format(name=name, suffix=suffix, image=image, cap=cap) for name in names)
    return f"on: {on}\njobs:\n" + "\n".join(jobs)
