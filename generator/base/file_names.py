"""What Windows and macOS make of a file's name."""

from __future__ import annotations

import re
import unicodedata

# Windows drops final dots and spaces, reads what follows a colon as a stream, and has a short name.
_GIT_FOLDER = re.compile(r"(?i)(^|[/\\])(\.git|git~\d)[. ]*($|[/\\:])")
_DEVICE = re.compile(r"(?i)(^|/)(con|prn|aux|nul|com[1-9]|lpt[1-9]) *($|[./])")


def case_folded(path: str) -> str:
    """The same for two paths that name one file where letter case is ignored."""
    return unicodedata.normalize("NFD", path).casefold()


def is_in_git_folder(path: str) -> bool:
    if not path.isascii():
        # HFS+ skips invisible characters.
        path = "".join(each for each in path if unicodedata.category(each) != "Cf")
    return bool(_GIT_FOLDER.search(path))


def is_windows_device(path: str) -> bool:
    return bool(_DEVICE.search(path))
