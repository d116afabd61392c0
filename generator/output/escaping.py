"""Keeps users' text from acting on a terminal or on the Actions runner that reads our output."""

from __future__ import annotations

import re

# Slow to compile, and seldom needed.
_CONTROL = "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
# The runner obeys `::name::` at the start of a line, and the older `##[name]` anywhere.
_COMMAND_START = re.compile(r"^([^\S\n]*):(?=:)", re.MULTILINE)
ZERO_WIDTH_SPACE = "\u200b"


def one_line(text: str) -> str:
    """Line ends and control characters become visible escapes."""
    if not text.isprintable():
        text = re.sub(_CONTROL, lambda found: ascii(found[0])[1:-1], text)
    return text.replace("##[", f"##{ZERO_WIDTH_SPACE}[")


def without_commands(text: str) -> str:
    return _COMMAND_START.sub(rf"\1:{ZERO_WIDTH_SPACE}", text)
