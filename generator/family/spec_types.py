"""The types that `spec.py` is written in. Each checks a value, and states itself as JSON Schema."""

from __future__ import annotations

import re
from typing import Any, ClassVar, NamedTuple

from generator.family.model import FORMAT_VERSION
from generator.family.source_file import SourceFile
from generator.yamlfile.reader import KeyPath

Schema = dict[str, Any]
DRAFT: Schema = {"$schema": "http://json-schema.org/draft-07/schema#"}
_JSON_TYPES = {
    str: "string",
    bool: "boolean",
    int: "integer",
    list: "array",
    dict: "object",
    type(None): "null",
}


class Pattern(NamedTuple):
    """What a text must look like. Python and JSON Schema must read `regex` alike."""

    regex: str
    # `{text}` stands for the refused text.
    message: str
    remedy: str

    def check(self, text: object, file: SourceFile, path: KeyPath) -> None:
        if not isinstance(text, str) or not re.fullmatch(self.regex, text):
            raise file.error(path, self.message.replace("{text}", str(text)), self.remedy)

    def schema(self) -> Schema:
        return {"pattern": f"^{self.regex}$"}


class Spec:
    """Any value. The subclasses narrow it."""

    kind: ClassVar[type] = object

    def __init__(self, description: str = "", *, default: Any = None, required: bool = False):
        self.description = description
        self.default = default
        self.required = required

    def read(self, file: SourceFile, path: KeyPath) -> Any:
        """The value at `path`, checked, and with the defaults filled in."""
        if self.kind is object:
            return file.at(path)
        if self.required:
            return file.get(path, self.kind)
        return file.get(path, self.kind, self.default or self.kind())

    def schema(self) -> Schema:
        schema: Schema = {"description": self.description} if self.description else {}
        if self.kind in _JSON_TYPES:
            schema["type"] = _JSON_TYPES[self.kind]
        if isinstance(self.default, str | int):
            schema["default"] = self.default
        return schema


class Text(Spec):
    kind = str


class Flag(Spec):
    kind = bool


class Number(Spec):
    kind = int


class Null(Spec):
    kind = type(None)


class Matching(Text):
    def __init__(self, pattern: Pattern, description: str = "") -> None:
        super().__init__(description)
        self.pattern = pattern

    def read(self, file: SourceFile, path: KeyPath) -> Any:
        self.pattern.check(file.at(path), file, path)
        return super().read(file, path)

    def schema(self) -> Schema:
        return super().schema() | self.pattern.schema()


class Reason(Text):
    """A `why`, read as one line. Its lack is the fault of its owner, `{name}` in the message."""

    def __init__(self, description: str, message: str, remedy: str) -> None:
        super().__init__(description, required=True)
        self.message = message
        self.remedy = remedy

    def read(self, file: SourceFile, path: KeyPath) -> str:
        why = " ".join(file.get(path, str, "").split())
        if not why:
            raise file.error(path[:-1], self.message.format(name=path[-2]), self.remedy)
        return why


class Version(Spec):
    kind = int

    def read(self, file: SourceFile, path: KeyPath) -> int:
        if path[-1] not in file.mapping(()):
            raise file.error((), "'version' is missing", "Start the file with `version: 1`.")
        found: int = file.get(path, int, FORMAT_VERSION)
        if found > FORMAT_VERSION:
            message = f"this is format version {found}, and this wfgen reads up to {FORMAT_VERSION}"
            raise file.error(path, message, "Upgrade wfgen.")
        if found is True or found < 1:
            raise file.error(path, "there is no such version", "Write `version: 1`.")
        return found

    def schema(self) -> Schema:
        return super().schema() | {"minimum": 1, "maximum": FORMAT_VERSION}


class ListOf(Spec):
    kind = list

    def __init__(self, item: Spec, description: str = "", **options: Any) -> None:
        super().__init__(description, **options)
        self.item = item

    def read(self, file: SourceFile, path: KeyPath) -> list[Any]:
        count = len(super().read(file, path))
        return [self.item.read(file, (*path, index)) for index in range(count)]

    def schema(self) -> Schema:
        return super().schema() | {"items": self.item.schema()}


class MappingOf(Spec):
    """A mapping whose keys the user names."""

    kind = dict

    def __init__(
        self, value: Spec, description: str = "", names: Pattern | None = None, **options: Any
    ) -> None:
        super().__init__(description, **options)
        self.value = value
        self.names = names

    def read(self, file: SourceFile, path: KeyPath) -> dict[str, Any]:
        found = {}
        for name in file.mapping(path):
            if self.names:
                self.names.check(name, file, (*path, name))
            found[name] = self.value.read(file, (*path, name))
        return found

    def schema(self) -> Schema:
        names = {"propertyNames": self.names.schema()} if self.names else {}
        return super().schema() | names | {"additionalProperties": self.value.schema()}


class OneOf(Spec):
    """The spec that has the value's type. If none has, the last one words the error."""

    def __init__(self, specs: list[Spec], description: str = "", **options: Any) -> None:
        super().__init__(description, **options)
        self.specs = specs

    def read(self, file: SourceFile, path: KeyPath) -> Any:
        value = file.at(path)
        fitting = (spec for spec in self.specs if isinstance(value, spec.kind))
        chosen = next(fitting, self.specs[-1])
        return None if isinstance(chosen, Null) else chosen.read(file, path)

    def schema(self) -> Schema:
        return super().schema() | {"anyOf": [spec.schema() for spec in self.specs]}


class Record(Spec):
    """A mapping with fixed keys. One that is not written and has no default is left out."""

    kind = dict

    def __init__(self, description: str = "", /, **keys: Spec) -> None:
        defaults = {name: key.default for name, key in keys.items() if key.default is not None}
        super().__init__(description, default=defaults)
        self.keys = keys

    def read(self, file: SourceFile, path: KeyPath = ()) -> dict[str, Any]:
        written = file.mapping(path, self.keys)
        found = dict(self.default)
        for name, key in self.keys.items():
            if name in written or key.required:
                found[name] = key.read(file, (*path, name))
        return found

    def schema(self) -> Schema:
        properties = {name: key.schema() for name, key in self.keys.items()}
        for name, key in self.keys.items():
            if key.kind in (list, dict) and not key.required:
                # A heading such as `knobs:` may have nothing below it.
                properties[name]["type"] = [properties[name]["type"], "null"]
        return super().schema() | {
            "required": [name for name, key in self.keys.items() if key.required],
            "additionalProperties": False,
            "properties": properties,
        }


class Document(Record):
    """A whole file. One of its keys is `version`."""

    def read(self, file: SourceFile, path: KeyPath = ()) -> dict[str, Any]:
        # A newer format has keys that we do not know, so its version is the error to show.
        if "version" in file.mapping(()):
            self.keys["version"].read(file, ("version",))
        return super().read(file, path)

    def schema(self) -> Schema:
        return DRAFT | super().schema()
