"""A pattern of a path filter that matches no file, so that what it was to watch goes untested."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache

from generator.base.file_index import FileIndex
from generator.lint.finding import Finding, Repository
from generator.lint.path_filters import Glob, Pattern, patterns_of

NAME = "dead-path-filter"
# How alike two names in one folder are if one is a slip for the other.
_SLIP = 0.85
_MOST_TRIED = 20
# Comparing names is slow, and among very many some are always alike.
_MOST_COMPARED = 500


def check(repository: Repository) -> Iterator[Finding]:
    files = repository.files
    is_dead = cache(lambda glob: glob.is_dead(files))
    meant_by = cache(lambda glob: _meant(glob, files))
    # With nothing but `.github` and other dotfiles, the code is kept elsewhere.
    has_code = cache(lambda: any(path[0] != "." for path in files.paths))
    for workflow in repository.linted:
        patterns = list(patterns_of(workflow, repository.workflows))
        seen = set()
        for pattern in patterns:
            glob = pattern.glob
            if glob in seen or (pattern.excludes and not glob.is_literal) or not is_dead(glob):
                continue
            if not (glob.text.startswith(".github/") or has_code()):
                continue
            if pattern.excludes and not meant_by(glob):
                continue
            fellows = (p for p in patterns if (p.job, p.filter) == (pattern.job, pattern.filter))
            alive = (p.glob for p in fellows if not p.excludes and not is_dead(p.glob))
            if not _is_precaution(glob, alive):
                seen.add(glob)
                yield _finding(pattern, meant_by(glob))


def _is_precaution(glob: Glob, alive: Iterable[Glob]) -> bool:
    """`src/*.cc` beside `src/*.cpp` waits for a kind of file, and has lost no place."""
    stem, _, ending = glob.text.rpartition("*.")
    is_kind = "*." in glob.text and "/" not in ending
    return is_kind and any(not glob.prefix or each.text.startswith(f"{stem}*.") for each in alive)


def _finding(pattern: Pattern, meant: str | None) -> Finding:
    text, job = pattern.glob.text, pattern.job
    where = f"the filter '{pattern.filter}'" if job else f"`{pattern.keys[2]}`"
    remedy = f"Did you mean {meant}?" if meant else "Mend the pattern, or remove it."
    return Finding(
        pattern.location,
        job.id if job else None,
        f"{text} in {where} matches no file",
        remedy,
        text,
    )


def _meant(glob: Glob, files: FileIndex) -> str | None:
    """The nearest pattern that does match a file."""
    return next((t for t in _repairs(glob, files) if any(glob._replace(text=t).files(files))), None)


def _repairs(glob: Glob, files: FileIndex) -> Iterator[str]:
    text = glob.text
    # GitHub matches whole paths of files from the root, so `./src`, `/src` and `src/` match none.
    plain = text.removeprefix("./").strip("/")
    yield from (plain, f"{plain}/**")
    place = plain if glob.is_literal else posixpath.dirname(glob.prefix)
    rest = plain[len(place) :]
    if place and not files.starting_with(f"{place}/"):
        moved = get_close_matches(place, files.namesakes(place), _MOST_TRIED, cutoff=0)
        yield from (each + rest for each in moved)
        yield from (each + rest for each in _respelt(place, files))
    elif rest.startswith("/*") and "**" not in rest:
        yield f"{place}/**{rest}".removesuffix("/*")


def _respelt(place: str, files: FileIndex) -> Iterator[str]:
    """With the first part that is not there replaced by a like name beside it."""
    parts = place.split("/")
    for at, part in enumerate(parts):
        folder = "".join(f"{each}/" for each in parts[:at])
        if not files.starting_with(f"{folder}{part}/"):
            below = files.snapshot.names(folder.rstrip("/"))
            names = {name.lower(): name for name in below if len(below) <= _MOST_COMPARED}
            for name in get_close_matches(part.lower(), names, cutoff=_SLIP):
                yield "/".join([*parts[:at], names[name], *parts[at + 1 :]])
            return
