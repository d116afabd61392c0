"""Prints each command's processor time and memory, and how both grow at ten times the input."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from inputs import FLOWS, Size, build, bump

WFGEN = Path(sys.executable).with_name("wfgen")
ROUNDS = 3
USUAL = Size()
SIZES = {
    "Usual": USUAL,
    "10 × jobs": USUAL._replace(jobs=10 * USUAL.jobs),
    "10 × variants": USUAL._replace(variants=10 * USUAL.variants),
    "10 × workflows": USUAL._replace(workflows=10 * USUAL.workflows),
}
COMMANDS = [
    "render",
    "check",
    "delta",
    f"diff {FLOWS}/ci-v0.yml {FLOWS}/ci-v1.yml",
    "report --base HEAD",
    "adopt --family copy copy.yml copy-next.yml",
    "absorb",
    "converge capped --to v0",
    "promote v1",
    "simulate --event push",
    "lanes",
    "lint",
    "suites",
]
AFTER_A_BUMP = ("report", "absorb")


def measure(original: Path, command: str) -> tuple[float, float]:
    """Seconds and megabytes, on a fresh copy."""
    with tempfile.TemporaryDirectory() as folder:
        root = shutil.copytree(original, Path(folder) / "repository")
        if command.startswith(AFTER_A_BUMP):
            bump(root)
        process = subprocess.Popen([WFGEN, *command.split()], cwd=root, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"wfgen {command} failed")
    per_megabyte = 1024 * 1024 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / per_megabyte


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        roots = [Path(folder) / str(number) for number in range(len(SIZES))]
        for root, size in zip(roots, SIZES.values(), strict=True):
            build(root, size, WFGEN)
        print(f"| Command | {' | '.join(SIZES)} |\n|---|{'---|' * len(SIZES)}")
        for command in (each for each in COMMANDS if each.startswith(tuple(sys.argv[1:]) or "")):
            results = (min(measure(root, command) for _ in range(ROUNDS)) for root in roots)
            cells = (f"{seconds:.2f} s, {megabytes:.0f} MB" for seconds, megabytes in results)
            print(f"| `{command.split()[0]}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
