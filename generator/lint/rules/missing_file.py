"""A step that runs a script, a test or an action of the repository that is not there."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from generator.base.errors import nearest
from generator.base.snapshot import Snapshot
from generator.base.text import decode_loosely
from generator.lint.finding import Finding, Repository
from generator.scripts.programs import files_run
from generator.scripts.shell import UNKNOWN
from generator.scripts.steps import WORKSPACE, StepRun
from generator.workflow.model import Step, strings_in
from generator.yamlfile.scalars import to_text

NAME = "missing-file"
_NOT_OURS = re.compile(
    rf"^[/~]|[*?{{\[$]|{UNKNOWN}|(^|/)(\.\.|build|dist|out|target|vendor|node_modules|\.?venv|\.?env)/"
)
# These bring files whose names the workflow does not show.
_FETCHES = re.compile(
    r"\b(git (clone|checkout(?! -[bB])|pull)|unzip|tar|gh (pr checkout|repo clone))\b"
)


_WRITES = re.compile(r">|\b(curl|wget|cp|mv|tee|ln|touch)\b|(\[|test) (! )?-[fex] ")


class _Files:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in {
            "/".join(file.split("/")[:end])
            for file in self.snapshot.files()
            for end in range(1, file.count("/") + 2)
        }:
            found.setdefault(posixpath.basename(path), []).append(path)
        return found

    @cached_property
    def _submodules(self) -> tuple[str, ...]:
        # Not `text_or_nothing`: a read error would make every file of a submodule look missing.
        text = decode_loosely(self.snapshot.read(".gitmodules") or b"")
        paths = re.findall(r"path\s*=\s*(.+)", text)
        return tuple(f"{path.strip()}/" for path in paths)

    def namesakes(self, path: str) -> list[str]:
        return sorted(self._by_name.get(posixpath.basename(path), []))

    def has(self, path: str, anywhere: bool = False) -> bool:
        if self.snapshot.exists(path) or path.startswith(self._submodules):
            return True
        return anywhere and any(each.endswith(f"/{path}") for each in self.namesakes(path))


def check(repository: Repository) -> Iterator[Finding]:
    files, seen = _Files(repository.snapshot), set()
    for run in repository.step_runs():
        uses = to_text(run.step.data.get("uses"))
        wanted = (
            [(f"./{uses[2:]}", True, "", run.file.location((*run.step.path, "uses")))]
            if run.step.local_path is not None
            else []
        )
        wanted += [
            (
                path,
                direct and command.folder is not None,
                posixpath.join(run.folder, command.folder or ""),
                run.location(command.line),
            )
            for command in run.commands
            for path, direct in files_run(command)
        ]
        for named, exact, folder, location in wanted:
            path = posixpath.normpath(posixpath.join(folder, named) if exact else named)
            if exact and path.startswith(f"{WORKSPACE}/"):
                path = path.removeprefix(f"{WORKSPACE}/")
            # An action may well be called `build`.
            below = path.removeprefix(f"{run.action.folder}/") if run.action else path
            if path == "." or (location, path) in seen or _NOT_OURS.search(below):
                continue
            seen.add((location, path))
            if not files.has(path, not exact) and not _may_arrive(run, path, exact, files):
                meant = nearest(path, files.namesakes(path))
                remedy = f"Did you mean {meant}?" if meant else "Mend the path, or add the file."
                yield Finding(
                    location,
                    run.job_id,
                    f"'{run.owner_name}' runs {path}, which does not exist",
                    remedy,
                    path,
                )


def _may_arrive(run: StepRun, path: str, exact: bool, files: _Files) -> bool:
    """Whether the file may come from somewhere else than this commit."""
    earlier = run.steps_so_far
    if not _checks_out_only_this(earlier):
        return True
    text = "\n".join(text for step in earlier for _, text in strings_in(step.data))
    folder, name = posixpath.split(path)
    targets = [name, *([f" {folder}"] if folder and files.namesakes(path) else [])]
    before = (line[: line.rindex(t)] for line in text.split("\n") for t in targets if t in line)
    if any(map(_WRITES.search, before)) or any(files.has(path + end) for end in (".in", ".j2")):
        return True
    if not exact:
        # In a container it may be another project's, unless its folders are ours.
        return not folder or not files.has("/".join(folder.split("/")[:2]), anywhere=True)
    # A fetch explains a folder that is missing, but not one file of a folder that is there.
    brings = _FETCHES.search(text) or any("download-artifact" in step.action for step in earlier)
    return bool(brings) and not (folder and files.has(folder))


def _checks_out_only_this(steps: list[Step]) -> bool:
    checkouts = [step.inputs for step in steps if step.action == "actions/checkout"]
    # A fixed `ref` is another commit. One from an input is this commit by default.
    foreign = (
        "path" in inputs
        or "${{" not in to_text(inputs.get("repository", "${{"))
        or "${{" not in to_text(inputs.get("ref", "${{"))
        for inputs in checkouts
    )
    return bool(checkouts) and not any(foreign)
