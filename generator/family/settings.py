"""`matrices/settings.yml`: lint exceptions, and where tests are registered."""

from __future__ import annotations

from typing import NamedTuple

from generator.base.errors import Location
from generator.base.snapshot import Snapshot
from generator.family.layout import layout_of, yaml_named
from generator.family.loader import check_version
from generator.family.source_file import SourceFile
from generator.yamlfile.reader import KeyPath

SETTINGS_KEYS = ("version", "ignore", "suites")
IGNORE_KEYS = ("rule", "why", "files", "jobs", "about")
SUITE_KEYS = ("folder", "calls", "runner")
BACKEND = "{backend}"


class Ignore(NamedTuple):
    """Empty globs match anything."""

    rule: str
    location: Location
    files: list[str]
    jobs: list[str]
    about: list[str]


class SuiteSettings(NamedTuple):
    folder: str = "test/registered"
    # One name with `{backend}` in it, or each name with its backend.
    calls: str | dict[str, str] = f"register_{BACKEND}_ci"
    runner: str = "run_suite.py"


class Settings(NamedTuple):
    ignores: list[Ignore]
    suites: SuiteSettings


def load_settings(snapshot: Snapshot) -> Settings:
    # A repository that only lints has no family to tell which of the two places is its own.
    for folder in (layout_of(snapshot).matrices, "matrices"):
        if path := yaml_named(snapshot, f"{folder}/settings"):
            file = SourceFile.read(snapshot, path, folder)
            file.mapping(())
            check_version(file)
            file.mapping((), SETTINGS_KEYS)
            count = len(file.get(("ignore",), list, []))
            return Settings([_ignore(file, ("ignore", i)) for i in range(count)], _suites(file))
    return Settings([], SuiteSettings())


def _ignore(file: SourceFile, path: KeyPath) -> Ignore:
    entry = file.mapping(path, IGNORE_KEYS)
    if not file.get((*path, "why"), str, "").strip():
        raise file.error(path, "this exception has no reason", "Add `why:`.")
    globs = (
        [entry[key]] if isinstance(entry.get(key), str) else file.texts((*path, key))
        for key in ("files", "jobs", "about")
    )
    return Ignore(file.get((*path, "rule"), str), file.location(path), *globs)


def _suites(file: SourceFile) -> SuiteSettings:
    usual = SuiteSettings()
    calls = file.mapping(("suites",), SUITE_KEYS).get("calls", usual.calls)
    if isinstance(calls, dict):
        calls = {
            name: file.get(("suites", "calls", name), str)
            for name in file.mapping(("suites", "calls"))
        }
    elif not isinstance(calls, str) or calls.count(BACKEND) != 1:
        remedy = f"Write a name such as register_{BACKEND}_ci, or a mapping from names to backends."
        raise file.error(("suites", "calls"), f"'calls' needs {BACKEND} in it, once", remedy)
    folder = file.get(("suites", "folder"), str, usual.folder).removeprefix("./").rstrip("/")
    if {"", ".", ".."} & set(folder.split("/")):
        raise file.error(
            ("suites", "folder"),
            "this is no folder of the repository",
            "Give its path from the root.",
        )
    return SuiteSettings(folder, calls, file.get(("suites", "runner"), str, usual.runner))
