"""A step that runs a script, a test or an action of the repository that is not there."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from generator.base.errors import Location, nearest
from generator.base.file_index import FileIndex
from generator.base.snapshot import YAML_SUFFIXES
from generator.lint.finding import Finding, Repository
from generator.scripts.programs import files_run, without_template_suffix
from generator.scripts.shell import UNKNOWN, WORKSPACE
from generator.scripts.steps import StepRun
from generator.workflow.actions import METADATA_NAMES, Action
from generator.workflow.model import Job, Step, strings_in
from generator.yamlfile.reader import KeyPath
from generator.yamlfile.scalars import to_text

NAME = "missing-file"
_UNTRACKED_PATH = re.compile(
    rf"^[/~]|[*?{{\[$]|{UNKNOWN}|(^|/)(\.\.|build|dist|out|target|vendor|node_modules|\.?venv|\.?env)/"
)
# These commands create files whose names do not appear in the workflow.
_FETCHES = re.compile(
    r"\b(git (clone|checkout(?! -[bB])|pull)|unzip|tar|gh (pr checkout|repo clone))\b"
)
_WRITES = re.compile(r">|\b(curl|wget|cp|mv|tee|ln|touch)\b|(\[|test) (! )?-[fex] ")
# A checkout is of this repository if `repository` is empty, `github.repository` or the pull
# request's repository. Any other expression may name a different one.
_THIS_REPOSITORY = re.compile(
    r"(?i)|\$\{\{(\s*github\.(repository|event\.[\w.]*(repo|repository)\.full_name)\s*(\|\|)?)+\}\}"
)
# A `ref` that comes from an input is this commit by default. A fixed `ref`, even one kept in a
# variable, is a different commit.
_THIS_COMMIT = re.compile(r"\$\{\{(?!\s*(env|matrix|vars)\.)")
# A Dockerfile alone is enough for an action, because the runner builds and runs it.
_ACTION_FILES = (*METADATA_NAMES, "Dockerfile", "dockerfile")


def check(repository: Repository) -> Iterator[Finding]:
    files, seen = repository.files, set()
    for run in repository.step_runs():
        if run.step.local_path is not None:
            yield from _missing_action(run, run.step.local_path, files)
        for command in run.commands:
            for named, direct in files_run(command.words):
                exact = direct and command.folder is not None
                path = posixpath.join(run.folder, command.folder or "", named) if exact else named
                path = posixpath.normpath(path).removeprefix(f"{WORKSPACE}/" if exact else "")
                key = run.job, run.file, run.step.path, command.line, path
                if key not in seen and _is_missing(run, path, exact, files):
                    yield _finding(run, run.location(command.line), path, files)
                seen.add(key)


def _missing_action(run: StepRun, folder: str, files: FileIndex) -> Iterator[Finding]:
    """Yield a finding if the local action's folder or its metadata file is missing."""
    folder = posixpath.normpath(folder)
    paths = [posixpath.normpath(f"{folder}/{name}") for name in _ACTION_FILES]
    if any(map(files.has, paths)):
        return
    location = run.file.location((*run.step.path, "uses"))
    if folder != "." and not files.has(folder):
        if _is_missing(run, folder, True, files):
            yield _finding(run, location, folder, files)
    elif all(_is_missing(run, path, True, files) for path in paths):
        message = (
            f"'{run.owner_name}' uses {folder}, which has no action.yml, action.yaml or Dockerfile"
        )
        is_file = folder.endswith(YAML_SUFFIXES)
        remedy = (
            "Name an action by its folder. A workflow is called by a job's `uses`, not a step's."
            if is_file
            else "Add the action's metadata, or fix the path."
        )
        yield Finding(location, run.job_id, message, remedy, folder)


def _finding(run: StepRun, location: Location, path: str, files: FileIndex) -> Finding:
    meant = nearest(path, files.namesakes(path))
    remedy = f"Did you mean {meant}?" if meant else "Fix the path, or add the file."
    message = f"'{run.owner_name}' runs {path}, which does not exist"
    return Finding(location, run.job_id, message, remedy, path)


def _is_missing(run: StepRun, path: str, exact: bool, files: FileIndex) -> bool:
    """Tell whether the path is certain to be absent when the step runs.

    `exact` means that the path is known to be relative to the repository's root. The cheap tests
    come first, because the last two list the repository and search the job.
    """
    # An action's folder may be named `build`, which must not be taken for build output.
    below = path.removeprefix(f"{run.action.folder}/") if run.action else path
    if run.step.local_path is not None and path.startswith(".github/"):
        below = posixpath.basename(path)
    if path == "." or _UNTRACKED_PATH.search(below) or files.has(path):
        return False
    # `$/` is read from this commit, whatever the job checks out.
    if to_text(run.step.data.get("uses")).startswith("$/"):
        return True
    # An inexact path may belong to another project in a container, so it counts only if this
    # repository has its leading folders.
    top = "/".join(posixpath.dirname(path).split("/")[:2])
    return (
        _checks_out_only_this(run.steps_so_far)
        and (exact or (top != "" and files.has(top, anywhere=True)))
        and not files.has(path, anywhere=not exact)
        and not _may_be_created(run, path, exact, files)
    )


def _may_be_created(run: StepRun, path: str, exact: bool, files: FileIndex) -> bool:
    """Tell whether this step or an earlier one may write or fetch the file."""
    folder, name = posixpath.split(path)
    texts = [
        text
        for each in run.nesting
        for at, text in _step_texts(each.action or each.job)
        if at <= each.step.path
    ]
    text = "\n".join(texts)
    if _has_template(path, text, files):
        return True
    has_moved = folder and f" {folder}" in text and files.namesakes(path)
    targets = [name, f" {folder}"] if has_moved else [name]
    before = (
        line[: line.rindex(target)]
        for target in targets
        if target in text
        for line in text.split("\n")
        if target in line
    )
    if any(map(_WRITES.search, before)):
        return True
    # A fetch explains a folder that is missing, but not one file of a folder that is there.
    if not exact or (folder and files.has(folder)):
        return False
    downloads = any("download-artifact" in step.action for step in run.steps_so_far)
    return downloads or any(map(_fetches, texts))


# The same set-up steps stand in many jobs, and the search is slow.
@lru_cache(maxsize=4096)
def _fetches(step_text: str) -> bool:
    return bool(_FETCHES.search(step_text))


@lru_cache(maxsize=64)
def _step_texts(owner: Job | Action) -> list[tuple[KeyPath, str]]:
    """Return the path of each step, with all of its values as one text."""
    return [(s.path, "\n".join(text for _, text in strings_in(s.data))) for s in owner.steps]


def _has_template(path: str, steps: str, files: FileIndex) -> bool:
    """Tell whether the file may be written from a template beside it. `steps` is their text."""
    folder, name = posixpath.split(path)
    if folder and not files.has(folder):
        return False
    beside = files.snapshot.names(folder)
    if name in map(without_template_suffix, beside):
        return True
    # cmake's `configure_file` takes a template with any name.
    rules = files.snapshot.text_or_nothing(posixpath.join(folder, "CMakeLists.txt"))
    call = rf"(?i)configure_file\s*\(\s*\S+\s[^)]*\b{re.escape(name)}[\s\")]"
    if rules and re.search(call, rules):
        return True
    return "cmake" in steps.lower() and any(each.startswith(name) for each in beside)


def _checks_out_only_this(steps: list[Step]) -> bool:
    """Tell whether the steps check out this commit into the workspace root, and nothing else."""
    checkouts = [step for step in steps if step.action == "actions/checkout"]
    return bool(checkouts) and all(
        "path" not in step.inputs and checks_out_this_commit(step) for step in checkouts
    )


def checks_out_this_commit(checkout: Step) -> bool:
    inputs = checkout.inputs
    is_this_ref = "ref" not in inputs or _THIS_COMMIT.search(to_text(inputs["ref"]))
    return bool(is_this_ref and _THIS_REPOSITORY.fullmatch(to_text(inputs.get("repository"))))
