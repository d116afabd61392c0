"""Runs actionlint, and takes its findings as ours."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator

from generator.base.errors import Location, WfgenError
from generator.lint.finding import Finding, Repository

NAME = "actionlint"


def check(repository: Repository) -> Iterator[Finding]:
    command = [NAME, "-no-color", "-format", "{{json .}}", "--", *repository.workflows.paths]
    try:
        done = subprocess.run(command, cwd=repository.snapshot.root, capture_output=True)
        found = json.loads(done.stdout) or []
    except FileNotFoundError:
        raise WfgenError(
            "actionlint is not on the PATH", remedy="Install it, or drop --actionlint."
        ) from None
    except ValueError:
        reason = done.stderr.decode(errors="replace").strip()
        raise WfgenError(
            f"actionlint failed: {reason}", remedy="Run it by itself to see why."
        ) from None
    for each in found:
        location = Location(each["filepath"].replace("\\", "/"), each["line"] or 1)
        yield Finding(location, None, f"{each['message']} [{each['kind']}]", "", each["kind"])
