"""Prints what GitHub's published workflow schema has and wfgen's tables lack. Exits 1 if anything.

What only wfgen has is not shown, since the published schema trails the service by weeks.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import click

from generator.workflow.expressions import FUNCTIONS
from generator.workflow.schema import WORKFLOW, Shape

PUBLISHED = (
    "https://raw.githubusercontent.com/actions/languageservices/main/"
    "workflow-parser/src/workflow-v1.0.json"
)
# The other root takes any event, and so lists none.
ROOT = "workflow-root-strict"
BUILT_IN = ("any", "null", "boolean", "number", "string", "sequence", "mapping")


class Comparison:
    """Walks GitHub's definitions and our shapes side by side."""

    def __init__(self, definitions: dict[str, Any]) -> None:
        self._definitions = definitions

    def lacking(
        self,
        name: str,
        shape: Shape,
        place: str = "",
        reads: frozenset[str] = frozenset(),
        above: tuple[str, ...] = (),
    ) -> Iterator[str]:
        """`above` has the definitions that led here, since steps may hold steps."""
        if name in BUILT_IN or name in above or shape.scalar == "any":
            return
        definition, reads, above = self._definitions[name], reads | shape.reads, (*above, name)
        where = place or "the top level"
        yield from (f"{where}: {what}" for what in _lacking_here(definition, shape, reads))
        for form in definition.get("one-of", ()):
            yield from self.lacking(form, shape, place, reads, above)
        if "sequence" in definition:
            if shape.item:
                item = definition["sequence"]["item-type"]
                yield from self.lacking(item, shape.item, f"{place}[]", reads, above)
            else:
                yield f"{where}: a list"
        if "mapping" in definition:
            yield from self._in_mapping(definition["mapping"], shape, place, reads, above)

    def _in_mapping(
        self,
        mapping: dict[str, Any],
        shape: Shape,
        place: str,
        reads: frozenset[str],
        above: tuple[str, ...],
    ) -> Iterator[str]:
        where, entries = place or "the top level", dict(mapping.get("properties", {}))
        if shape.kinds:
            kind = next((key for key in shape.kinds if key in entries), None)
            if kind is None:
                yield f"{where}: the kind '{above[-1]}', with {', '.join(entries)}"
                return
            shape = shape.kinds[kind]
        if shape.keys is None:
            yield f"{where}: a mapping"
            return
        if "loose-value-type" in mapping:
            entries["*"] = mapping["loose-value-type"]
        for key, entry in entries.items():
            if below := shape.keys.get(key, shape.other_keys):
                name = entry["type"] if isinstance(entry, dict) else entry
                yield from self.lacking(name, below, f"{place}.{key}".lstrip("."), reads, above)
            else:
                yield f"{where}: the {shape.noun or 'key'} '{key}'"


def _lacking_here(definition: dict[str, Any], shape: Shape, reads: frozenset[str]) -> Iterator[str]:
    for entry in definition.get("context", ()):
        name, is_function, _ = entry.partition("(")
        if name.lower() not in reads or (is_function and name.lower() not in FUNCTIONS):
            yield f"the {'function' if is_function else 'context'} '{name}'"
    constant = definition.get("string", {}).get("constant")
    for word in [constant] if constant else definition.get("allowed-values", ()):
        if word not in shape.words and shape.scalar not in ("text", "name"):
            yield f"the value '{word}'"


def _read(source: str) -> bytes:
    if source.startswith(("https://", "http://")):
        with urlopen(source, timeout=60) as response:
            return bytes(response.read())
    return Path(source).read_bytes()


@click.command(help=__doc__)
@click.argument("source", metavar="[FILE|URL]", default=PUBLISHED)
def main(source: str) -> None:
    try:
        definitions = json.loads(_read(source))["definitions"]
        lacking = list(dict.fromkeys(Comparison(definitions).lacking(ROOT, WORKFLOW)))
    except (OSError, ValueError) as error:
        raise click.UsageError(f"cannot read {source}: {error}") from None
    except (KeyError, TypeError) as error:
        raise click.UsageError(f"{source} is not shaped like workflow-v1.0.json: {error}") from None
    heading = "generator/workflow/schema.py lacks" + (":" if lacking else " nothing.")
    click.echo("\n  ".join([heading, *lacking]))
    sys.exit(1 if lacking else 0)


if __name__ == "__main__":
    main()
