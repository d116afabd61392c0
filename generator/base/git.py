"""Every call to git."""

from __future__ import annotations

import os
from pathlib import Path

from generator.base.errors import WfgenError

DEEPEN = "Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`."


def run(root: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """Git's output, or None if it fails or is not installed."""
    # A check that passes never asks git, and so need not import this.
    import subprocess

    # Without this, a read such as `git diff` may rewrite the index.
    environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0"}
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=root, env=environment, input=stdin, capture_output=True
        )
    except FileNotFoundError:
        return None
    return done.stdout if done.returncode == 0 else None


def ask(root: Path, *arguments: str) -> str | None:
    output = run(root, *arguments)
    return None if output is None else os.fsdecode(output).rstrip("\n")


def paths(root: Path, command: str, *arguments: str) -> list[str]:
    return os.fsdecode(run(root, command, "-z", *arguments) or b"").split("\0")[:-1]


def directory(root: Path) -> Path | None:
    found = ask(root, "rev-parse", "--absolute-git-dir")
    return Path(found) if found else None


def is_shallow(root: Path) -> bool:
    return ask(root, "rev-parse", "--is-shallow-repository") == "true"


def commit_of(root: Path, revision: str) -> str | None:
    if revision.startswith("-"):
        raise WfgenError(f"'{revision}' is not a revision", remedy="Name a branch, tag or commit.")
    return ask(root, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")


def read_blobs(root: Path, blob_ids: list[str]) -> list[bytes]:
    output = run(root, "cat-file", "--batch", stdin="".join(f"{b}\n" for b in blob_ids).encode())
    blobs, at = [], 0
    for blob_id in blob_ids:
        body = output.index(b"\n", at) + 1 if output else 0
        if not output or output[at:body].endswith(b" missing\n"):
            raise WfgenError(f"git cannot read the object {blob_id}", remedy="Run `git fetch`.")
        end = body + int(output[at:body].split()[2])
        blobs.append(output[body:end])
        at = end + 1
    return blobs
