"""Writes the spec as JSON Schema files, for editors. `make schemas` runs this."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from generator.family import spec


def write_schemas(folder: Path) -> None:
    for name, document in (("family", spec.FAMILY), ("settings", spec.SETTINGS)):
        text = json.dumps(document.schema(), indent=2) + "\n"
        (folder / f"{name}.schema.json").write_bytes(text.encode())


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
