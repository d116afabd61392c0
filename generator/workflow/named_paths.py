"""The files and folders that a workflow or a local action names, and so may read."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from generator.base.snapshot import WORKFLOWS
from generator.workflow.actions import Action, steps_of
from generator.workflow.model import Workflow, strings_in

# These only talk about a path, or ask whether it changed.
_NOT_READING = {
    *("on", "name", "run-name", "description", "if", "uses", "sparse-checkout"),
    *("paths", "paths-ignore", "paths_ignore", "files_ignore", "files_yaml"),
}
_COMMENT = re.compile(r"^[ \t]*(#|//).*", re.MULTILINE)
_OWN_FOLDER = re.compile(r"\$\{\{\s*github\.action_path\s*\}\}|\$(\{|env:)?GITHUB_ACTION_PATH\}?")
_VARIABLE = re.compile(r"\$\{\{[^{}]{0,200}\}\}|\$\{[^{}]{0,200}\}|\$\w+|\{\w*\}")
_REST = r"(?:/[\w.*?@+-]*)*"
_UNDER_GITHUB = re.compile(rf"(?<![\w-])\.github{_REST}")
_UNDER_ACTION = re.compile(rf"\0({_REST})")
# The path in a link is another repository's, or is only shown.
_LINK = re.compile(r"https?://\S+")
# To name one of these says nothing about which files are meant.
_TOO_WIDE = {".github", WORKFLOWS, "."}


def named_paths(owner: Workflow) -> set[str]:
    """Below `.github`, or from an action's own folder. A `*` stands for what a run fills in."""
    found = set(_settings_files(owner))
    folder = owner.folder if isinstance(owner, Action) else ""
    for keys, text in strings_in(owner.data):
        # A path filter written in place has lines. One that is a file's name has not.
        if _NOT_READING.isdisjoint(keys) and not (keys[-1] == "filters" and ":" in text):
            found |= paths_in(text, folder)
    if isinstance(owner, Action):
        entries = (owner.runs.get(key) for key in ("main", "pre", "post", "image"))
        found |= {posixpath.normpath(f"./{folder}/{e}") for e in entries if isinstance(e, str)}
    return found


def paths_in(text: str, action_folder: str = "") -> set[str]:
    text = _LINK.sub("", _COMMENT.sub("", text)).replace("\\", "/")
    text = _VARIABLE.sub("*", _OWN_FOLDER.sub("\0", text)).replace('\0"/', "\0/")
    paths = _UNDER_GITHUB.findall(text)
    paths += [f"./{action_folder}{rest}" for rest in _UNDER_ACTION.findall(text)]
    found = {posixpath.normpath(path.rstrip(".")) for path in paths}
    return {path for path in found if path.rstrip("*/") not in _TOO_WIDE}


def covers(named: str, path: str) -> bool:
    """Whether it is the file, a folder above it, or the file as `require` names it."""
    if "*" not in named and "?" not in named:
        return path in (named, f"{named}.js") or path.startswith(f"{named}/")
    parts, patterns = path.split("/"), named.split("/")
    if "**" in patterns:
        return fnmatchcase(path, named.replace("**/", "*"))
    return len(patterns) <= len(parts) and all(map(fnmatchcase, parts, patterns))


def _settings_files(owner: Workflow) -> Iterator[str]:
    """`actions/labeler` reads `.github/labeler.yml` unasked, or what `config-name` names there."""
    for step in steps_of(owner):
        if named := step.inputs.get("config-name"):
            yield f".github/{named}"
        elif "/" in step.action and not any("config" in key for key in step.inputs):
            yield f".github/{step.action.split('/')[1]}.yml"
