"""The lists and mappings that templates get from the sources."""

from __future__ import annotations

from typing import Any


class DataList(list[Any]):
    """Shared by all variants, so templates may not change it."""


class DataMapping(dict[Any, Any]):
    """Shared by all variants, so templates may not change it."""
