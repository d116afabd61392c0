"""Reads and checks the families of a repository."""

from __future__ import annotations

import posixpath
import re
from typing import Any

from generator.base.errors import Location, WfgenError, suggest
from generator.base.snapshot import Snapshot
from generator.family.layout import Layout, layout_of
from generator.family.model import (
    FORMAT_VERSION,
    GATE,
    RESERVED_NAMES,
    Entry,
    Family,
    Knob,
    Setting,
    Variant,
)
from generator.family.scenarios import load_scenarios
from generator.family.source_file import SourceFile
from generator.template.data import DataMapping
from generator.template.source_map import Value
from generator.yamlfile.reader import KeyPath

FAMILY_KEYS = ("version", "workflows", "knobs", "roles", "scenarios")
ENTRY_KEYS = ("template", "output", "once", "when", "line_endings")
KNOB_KEYS = ("default", "why", "choices", "raw")
ROLE_KEYS = ("why", "set")
NAME = re.compile(r"\w[\w.+-]*")
_KNOB_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def load_families(snapshot: Snapshot) -> list[Family]:
    layout = layout_of(snapshot)
    return [_load(snapshot, layout, path) for path in layout.family_files(snapshot)]


def check_version(file: SourceFile) -> None:
    version = file.get(("version",), int, FORMAT_VERSION)
    if version > FORMAT_VERSION:
        message = f"this is format version {version}, and this wfgen reads up to {FORMAT_VERSION}"
        raise file.error(("version",), message, "Upgrade wfgen.")
    if version is True or version < 1:
        raise file.error(("version",), "there is no such version", "Write `version: 1`.")


def _load(snapshot: Snapshot, layout: Layout, path: str) -> Family:
    folder = posixpath.dirname(path)
    file = SourceFile.read(snapshot, path, layout.matrices)
    file.mapping(())
    # A newer format has keys that we do not know, so its version is the error to show.
    check_version(file)
    if "version" not in file.mapping((), FAMILY_KEYS):
        raise file.error((), "'version' is missing", "Start the file with `version: 1`.")
    beside = _read_folder(snapshot, layout, folder, file)
    data = DataMapping({stem: found.data for stem, found in beside.items() if found is not file})
    knobs = {name: _knob(file, name, data) for name in file.mapping(("knobs",))}
    defaults = {
        name: _setting(file, ("knobs", name, "default"), spec["default"], knobs[name], "default")
        for name, spec in file.mapping(("knobs",)).items()
        if "default" in spec
    }
    roles = {name: _role_settings(file, name, knobs) for name in file.mapping(("roles",))}
    overlays = _read_folder(snapshot, layout, f"{folder}/overlays", file)
    if not overlays:
        remedy = f"Add an overlay, such as {folder}/overlays/main.yml."
        raise WfgenError("the family has no variant", Location(path), remedy)
    family = Family(
        name=posixpath.basename(folder),
        layout=layout,
        file=file,
        entries=[_entry(file, i, knobs) for i in range(len(file.get(("workflows",), list)))],
        knobs=knobs,
        roles={name: _reason(file, ("roles", name)) for name in roles},
        variants=[_variant(n, overlays[n], knobs, defaults, roles) for n in sorted(overlays)],
        data=data,
        scenarios=load_scenarios(file),
    )
    _check_gate(family)
    _check_switch_values(family, defaults)
    return family


def _read_folder(
    snapshot: Snapshot, layout: Layout, folder: str, family_file: SourceFile
) -> dict[str, SourceFile]:
    files: dict[str, SourceFile] = {}
    for path in snapshot.yaml_files(folder):
        stem = posixpath.splitext(posixpath.basename(path))[0]
        if stem.startswith("."):
            continue
        if not all(map(NAME.fullmatch, path.removeprefix(f"{layout.matrices}/").split("/"))):
            remedy = "Rename it, with only letters, digits and `_ . + -`."
            raise WfgenError("this is not a usable name", Location(path), remedy)
        if stem in files:
            message = f"{files[stem].path} has the same name"
            raise WfgenError(message, Location(path), "Keep one of the two.")
        known = path == family_file.path
        files[stem] = family_file if known else SourceFile.read(snapshot, path, layout.matrices)
    return files


def _reason(file: SourceFile, path: KeyPath) -> str:
    why = " ".join(file.get((*path, "why"), str, "").split())
    if not why:
        remedy = "Add `why:` with the reason that variants differ in it, or `why: TODO`."
        raise file.error(path, f"'{path[-1]}' has no reason", remedy)
    return why


def _knob(file: SourceFile, name: str, data: dict[str, Any]) -> Knob:
    path = ("knobs", name)
    if name in RESERVED_NAMES or not _KNOB_NAME.fullmatch(name):
        remedy = "Use letters, digits and `_`, and not a word that templates already use."
        raise file.error(path, f"'{name}' cannot be a knob's name", remedy)
    choices = file.mapping(path, KNOB_KEYS).get("choices")
    if isinstance(choices, str):
        root, *keys = choices.split(".")
        table: Any = data if root == "data" and keys else None
        for key in keys:
            table = table.get(key) if isinstance(table, dict) else None
        if not isinstance(table, dict | list):
            remedy = suggest(choices, (f"data.{stem}" for stem in data))
            raise file.error((*path, "choices"), f"'{choices}' is not a data mapping", remedy)
        choices = list(table)
    elif choices is not None:
        choices = file.get((*path, "choices"), list)
    raw = file.get((*path, "raw"), bool, False)
    return Knob(str(name), _reason(file, path), file.location(path), choices, raw)


def _setting(file: SourceFile, path: KeyPath, value: Any, knob: Knob, origin: str) -> Setting:
    if knob.choices is not None and str(value) not in map(str, knob.choices):
        message = f"'{value}' is not a choice of the knob '{knob.name}'"
        raise file.error(path, message, suggest(str(value), map(str, knob.choices)))
    if isinstance(value, Value):
        value = Value.at(value, value.site, knob.name)
    return Setting(value, file.location(path), origin)


def _settings(
    file: SourceFile, path: KeyPath, knobs: dict[str, Knob], origin: str
) -> dict[str, Setting]:
    others = ["role"] if origin == "overlay" else []
    settings = {}
    for name, value in file.mapping(path).items():
        if name in knobs:
            settings[name] = _setting(file, (*path, name), value, knobs[name], origin)
        elif name not in others:
            remedy = f"{suggest(name, [*knobs, *others])} Knobs are declared in family.yml."
            raise file.error((*path, name), f"unknown knob '{name}'", remedy)
    return settings


def _role_settings(file: SourceFile, name: str, knobs: dict[str, Knob]) -> dict[str, Setting]:
    file.mapping(("roles", name), ROLE_KEYS)
    return _settings(file, ("roles", name, "set"), knobs, "role")


def _variant(
    name: str,
    overlay: SourceFile,
    knobs: dict[str, Knob],
    defaults: dict[str, Setting],
    roles: dict[str, dict[str, Setting]],
) -> Variant:
    own = _settings(overlay, (), knobs, "overlay")
    role = overlay.get(("role",), str, "")
    if role and role not in roles:
        remedy = suggest(role, roles) if roles else "Declare it under `roles` in family.yml."
        raise overlay.error(("role",), f"unknown role '{role}'", remedy)
    settings = defaults | roles.get(role, {}) | own
    for knob in knobs:
        if knob not in settings:
            remedy = f"Add `{knob}:` here, or give the knob a default in family.yml."
            if not role and any(knob in set_by_role for set_by_role in roles.values()):
                remedy = f"Add a `role:` ({', '.join(roles)}), which sets it."
            raise overlay.error((), f"the knob '{knob}' has no value", remedy)
    return Variant(name, role or None, {knob: settings[knob] for knob in knobs}, overlay)


def _entry(file: SourceFile, index: int, knobs: dict[str, Knob]) -> Entry:
    path = ("workflows", index)
    file.mapping(path, ENTRY_KEYS)
    once = file.get((*path, "once"), bool, False)
    when = file.get((*path, "when"), str, "")
    if when and when not in knobs:
        raise file.error((*path, "when"), f"unknown knob '{when}'", suggest(when, knobs))
    if when and once:
        raise file.error((*path, "when"), "a `once` workflow has no variant to ask", "Remove one.")
    template, output = (file.get((*path, key), str) for key in ("template", "output"))
    line_endings = file.get((*path, "line_endings"), str, "lf")
    return Entry(index, template, output, once, when or None, line_endings)


def _check_gate(family: Family) -> None:
    gates = [variant for variant in family.variants if variant.role == GATE]
    if len(gates) > 1:
        message = f"{' and '.join(gate.name for gate in gates)} each have the role 'gate'"
        raise gates[1].file.error(("role",), message, "Give all but one of them another role.")
    if family.roles and not gates:
        remedy = "Define that role, and write `role: gate` in exactly one overlay."
        raise family.file.error(("roles",), "no variant has the role 'gate'", remedy)


def _check_switch_values(family: Family, defaults: dict[str, Setting]) -> None:
    """`no` and `False` are text, and a template would take them as true."""
    for name, knob in family.knobs.items():
        settings = [variant.settings[name] for variant in family.variants]
        settings += [defaults[name]] if name in defaults else []
        if knob.choices is None and any(isinstance(each.value, bool) for each in settings):
            for value, location, _ in settings:
                if isinstance(value, str) and re.fullmatch("(?i)true|false|yes|no|on|off", value):
                    message = f"the knob '{name}' is a switch, and '{value}' is text"
                    raise WfgenError(message, location, "Write `true` or `false`, with no quotes.")
