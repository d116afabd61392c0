"""Runs another program in a checkout, which may be a stranger's and hold a `git.exe` of its own."""

from __future__ import annotations

import errno
import os
import subprocess
import sys
from pathlib import Path


def run(
    root: Path, name: str, *arguments: str, stdin: bytes | None = None, **variables: str
) -> subprocess.CompletedProcess[bytes]:
    """Raises `FileNotFoundError` unless an absolute folder of the PATH has the program.

    Windows would look in the current folder first, and so would `shutil.which` there. On every
    system, an empty or relative entry of the PATH leads into the checkout.
    """
    entries = (entry.strip('"') for entry in os.get_exec_path())
    folders = [entry for entry in entries if Path(entry).is_absolute()]
    file = f"{name}.exe" if sys.platform == "win32" else name
    for program in (Path(folder, file) for folder in folders):
        if os.access(program, os.X_OK) and program.is_file():
            # It may start programs too, as actionlint does shellcheck.
            environment = {**os.environ, **variables, "PATH": os.pathsep.join(folders)}
            return subprocess.run(
                [program, *arguments], cwd=root, env=environment, input=stdin, capture_output=True
            )
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
