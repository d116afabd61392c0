"""A job's token may write more than before."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from generator.compare.changes import Change
from generator.output.blocks import Spans, Strong
from generator.review.risks.risk import Risk, changes_json, grouped, in_files, some
from generator.review.sides import FileChange, Review
from generator.workflow.model import Workflow, as_mapping, dig
from generator.yamlfile.reader import KeyPath

_EVERY_SCOPE = "write-all"


def check(review: Review) -> Risk:
    files = review.files
    grants = grouped((grant, file.path) for file in files for grant in _new_grants(file))
    together = grouped((tuple(paths), grant) for grant, paths in grants.items())
    items: list[Spans] = [
        [
            Strong("Write access"),
            " is granted in ",
            *in_files(review, paths),
            ": ",
            *some(review, scopes, 4),
            ".",
        ]
        for paths, scopes in together.items()
    ]
    if unlimited := [file.path for file in files if _loses_limit(file)]:
        fate = ", so the token gets its default access, which may be to write."
        items.append(
            [Strong("Permissions"), " are no longer set in ", *in_files(review, unlimited), fate]
        )
    changes = [changes_json(file, each) for file in files for each in permission_changes(file)]
    return Risk(items, {"permissions": changes})


def _new_grants(file: FileChange) -> Iterator[str]:
    for old, new in _before_and_after(file):
        held = _writes(old)
        if _EVERY_SCOPE in held:
            continue
        for grant in (grant for grant in _writes(new) if grant not in held):
            # Whoever first limits a workflow spells out what its jobs had by default. No default
            # token has `id-token`.
            is_spelt_out = old is None and _is_first_limited(file) and grant != "id-token: write"
            if not is_spelt_out:
                yield grant


def _is_first_limited(file: FileChange) -> bool:
    limit = file.new.data.get("permissions") if file.old and file.new else None
    return limit is not None and not _writes(limit)


def _loses_limit(file: FileChange) -> bool:
    return any(
        old not in (None, _EVERY_SCOPE) and new is None for old, new in _before_and_after(file)
    )


def _before_and_after(file: FileChange) -> Iterator[tuple[Any, Any]]:
    """The permissions that hold for each job. A new job is held against its workflow's."""
    former = {new: old for old, new in file.comparison.renamed.items()}
    for job in file.new.jobs if file.new and file.kind != "repaired" else ():
        yield _permissions(file.old, former.get(job, job)), _permissions(file.new, job)


def _permissions(workflow: Workflow | None, job: str) -> Any:
    data = workflow.data if workflow else {}
    return as_mapping(dig(data, "jobs", job)).get("permissions", data.get("permissions"))


def _writes(permissions: Any) -> list[str]:
    if permissions == _EVERY_SCOPE:
        return [_EVERY_SCOPE]
    return [
        f"{scope}: write" for scope, level in as_mapping(permissions).items() if level == "write"
    ]


def permission_changes(file: FileChange) -> Iterator[Change]:
    if file.new and not file.old:
        owners: list[tuple[KeyPath, Any]] = [((), file.new.data)]
        owners += [(job.path, job.data) for job in file.new.jobs.values()]
    else:
        owners = [(c.path, c.new) for c in file.unfolded if c.is_whole_job and c.kind == "added"]
    for path, data in owners:
        if isinstance(data, dict) and "permissions" in data:
            place = (*map(str, path), "permissions")
            yield Change("added", place, None, data["permissions"], place, place)
    for change in file.unfolded:
        if (change.path[2:3] if change.job else change.path[:1]) == ("permissions",):
            yield change
