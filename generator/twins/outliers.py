"""What a group's copies agree on except for one or two: the likely mistakes.

Most differences between copies are their reason to exist, so each rule here asks for more than a
majority before it speaks.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from generator.base.errors import Location
from generator.twins.copies import Copy
from generator.twins.fields import Field, Fields, is_step
from generator.yamlfile.reader import KeyPath

_MOST_OUTLIERS = 2
# So many copies must agree for each one that does not. Two against one is as often chance.
_AGREEING = 3
# They guard a run and say nothing of what it tests, so even one twin that has one is evidence.
_GUARDS = {"timeout-minutes", "permissions", "concurrency", "fail-fast", "persist-credentials"}
# They tell a copy from the others: what it is called, when and where it runs, and on what.
_OWN = {"name", "run-name", "id", "description", "schedule", "matrix", "services", "inputs"}
_OWN |= {"runs-on", "container", "needs", "outputs"}
# Someone raised it, for the copy that needed more.
_TUNED = re.compile(r"timeout|attempts|retr[iy]|parallel", re.IGNORECASE)
# A copy that stands alone in more places than this is another kind of workflow, and means it.
_MOST_SLIPS = 3


class Outlier(NamedTuple):
    location: Location
    subject: str
    # None where the subject is missing, and empty where one line of it is.
    has: str | None
    # Empty where the rest have it, but have no single value to show.
    rest_have: str
    # How many copies have that.
    agreeing: int


def find_outliers(copies: list[Copy], fields: Fields) -> list[Outlier]:
    """The surest kinds first."""
    own = _own_words(copies)
    slips: dict[Copy, list[Outlier]] = defaultdict(list)
    # The mappings and lists in which a copy has something that the rest have not.
    own_entries = {
        (copy, keys[:-1])
        for keys, held in fields.items()
        if keys and len(held) <= _MOST_OUTLIERS
        for copy in held
    }
    guards: list[Outlier] = []
    for keys, held in fields.items():
        if not keys or keys[-1] == "uses":
            continue
        if keys[-1] in _GUARDS and "inputs" not in keys:
            guards += _missing_guards(keys, fields)
        elif not _is_own(keys):
            for copy, outlier in (*_missing(keys, fields, own_entries), *_different(held, own)):
                slips[copy].append(outlier)
    likely = (each for found in slips.values() if len(found) <= _MOST_SLIPS for each in found)
    return [*_action_versions(fields), *guards, *likely]


def _is_own(keys: KeyPath) -> bool:
    is_argument_of_call = keys[0] == "jobs" and keys[2:3] == ("with",)
    return is_argument_of_call or not _OWN.isdisjoint(keys) or bool(_TUNED.search(str(keys[-1])))


def _stand_out(few: int, many: int, ratio: int = _AGREEING) -> bool:
    return 0 < few <= _MOST_OUTLIERS and many >= ratio * few


def _action_versions(fields: Fields) -> Iterator[Outlier]:
    """`checkout@v3` among `@v4`, in any step. Of two copies, the one that is behind."""
    uses: dict[str, dict[str, dict[Copy, Field]]] = defaultdict(lambda: defaultdict(dict))
    for held in (held for keys, held in fields.items() if keys[-1:] == ("uses",)):
        for copy, field in held.items():
            action, _, version = "".join(field.value or ()).partition("@")
            uses[action][version].setdefault(copy, field)
    for action, versions in uses.items():
        usual = max(versions, key=lambda version: (len(versions[version]), _numbers(version)))
        for version, held in versions.items():
            rest = versions[usual].keys() - held.keys()
            if _stand_out(len(held), len(rest), ratio=1):
                for field in held.values():
                    yield Outlier(field.location, action, f"@{version}", f"@{usual}", len(rest))


def _numbers(version: str) -> list[int]:
    """A commit or a branch has no place in the order."""
    is_numbered = re.fullmatch(r"v?[0-9]{1,9}(\.[0-9]{1,9})*", version)
    return [int(part) for part in version.lstrip("v").split(".")] if is_numbered else []


def _lacking(keys: KeyPath, fields: Fields) -> dict[Copy, Field]:
    """The field above it, in each copy that has that one and not this."""
    held, above = fields[keys], fields[keys[:-1]]
    if len(above) - len(held) > _MOST_OUTLIERS:
        return {}
    return {c: field for c, field in above.items() if c not in held and field.value is None}


def _absence(above: Field, keys: KeyPath, held: dict[Copy, Field]) -> Outlier:
    usual = Counter(field.value for field in held.values()).most_common(1)[0][0]
    title = next(iter(held.values())).step_title
    place = above._replace(keys=(*above.keys, keys[-1]))
    subject = f"{above.keys[1]} > {title}" if is_step(keys) else place.subject
    # Values of their own are no agreement: then the rest merely have it.
    is_agreed = all(field.value == usual for field in held.values())
    agreed = "; ".join(usual) if usual and is_agreed else ""
    return Outlier(above.location, subject, None, agreed, len(held))


def _missing_guards(keys: KeyPath, fields: Fields) -> Iterator[Outlier]:
    """No `timeout-minutes`, unless the copy sets it on a level above or below."""
    lacking = _lacking(keys, fields)
    if _stand_out(len(lacking), len(fields[keys]), ratio=1):
        for above in lacking.values():
            if not _is_set_nearby(above, str(keys[-1])):
                yield _absence(above, keys, fields[keys])


def _is_set_nearby(above: Field, key: str) -> bool:
    workflow = above.workflow
    if key in ("concurrency", "permissions") and "workflow_call" in workflow.events:
        # Its caller may.
        return True
    jobs = [job for job in workflow.jobs.values() if above.keys[1:2] in ((), (job.id,))]
    levels = [workflow.data, *(job.data for job in jobs)]
    if len(above.keys) == 2:
        levels += [step.data for job in jobs for step in job.steps]
    return any(key in level for level in levels)


def _missing(
    keys: KeyPath, fields: Fields, own_entries: set[tuple[Copy, KeyPath]]
) -> Iterator[tuple[Copy, Outlier]]:
    """A key or step that the rest have. One with something else in its place was replaced."""
    lacking, held = _lacking(keys, fields), fields[keys]
    is_job = keys[:-1] == ("jobs",)
    if is_job or not _stand_out(len(lacking), len(held)):
        return
    if is_step(keys):
        versions = Counter(f.value for f in fields.get((*keys, "run"), {}).values())
        is_agreed = len(versions) <= 1
    else:
        is_agreed = len({field.value for field in held.values()}) == 1
    for copy, above in lacking.items() if is_agreed else ():
        if (copy, keys[:-1]) not in own_entries:
            yield copy, _absence(above, keys, held)


def _different(
    held: dict[Copy, Field], own: dict[Copy, set[str]]
) -> Iterator[tuple[Copy, Outlier]]:
    """One value, or one line of a script or list, unless it has to do with the copy's name."""
    usual, agreeing = Counter(field.value for field in held.values()).most_common(1)[0]
    if usual is None or not _stand_out(len(held) - agreeing, agreeing):
        return
    for copy, field in held.items():
        ours, theirs = set(field.value or ()), set(usual)
        extra, missing = ours - theirs, theirs - ours
        # A line more, or a word more, is what the copy needs for its own job.
        if field.value is None or len(missing) != 1 or len(extra) > 1:
            continue
        gained, lost = _words(extra) - _words(missing), _words(missing) - _words(extra)
        # `cuda` in `test-cuda.yml`, or no `cpu` where most of the rest are called so.
        named = sum(bool((lost - own[copy]) & own[other]) for other in held)
        if lost and not gained & own[copy] and named < agreeing / 2:
            has = next(iter(extra), "")
            place = _line_of(field, copy, has)
            yield copy, Outlier(place, field.subject, has, missing.pop(), agreeing)


def _line_of(field: Field, copy: Copy, text: str) -> Location:
    """Within a script or a list."""
    start = field.location
    lines = enumerate(copy.new[(start.line or 1) - 1 :], start.line or 1)
    found = (number for number, line in lines if text and text in " ".join(line.split()))
    is_long = len(field.value or ()) > 1
    return Location(start.file, next(found, start.line)) if is_long else start


def _own_words(copies: list[Copy]) -> dict[Copy, set[str]]:
    """Those of its file's name that not every copy has, such as `mysql` or `311`."""
    words = {copy: _words([PurePosixPath(copy.path).stem]) for copy in copies}
    shared = set.intersection(*words.values())
    return {copy: own - shared for copy, own in words.items()}


def _words(lines: Iterable[str]) -> set[str]:
    """`3.11` is spelled as in a file's name."""
    return set(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=\d)\.", "", " ".join(lines).lower())))
