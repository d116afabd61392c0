"""A download of an artifact that nothing in the run uploads."""

from __future__ import annotations

from collections.abc import Iterator

from generator.lint.finding import Finding, Repository
from generator.workflow.artifacts import DOWNLOAD, Transfer

NAME = "artifact-never-uploaded"


def check(repository: Repository) -> Iterator[Finding]:
    runs = repository.artifacts.runs
    for run in runs(repository.linted_paths, "download-artifact"):
        for download in run:
            if download.kind != DOWNLOAD or download.name == "*" or download.may_fail:
                continue
            # A called workflow may have the step for the sake of another caller.
            others = runs([p.workflow.path for p in download.places[1:]], "download-artifact")
            if not _may_upload(run, download) and not any(_may_upload(r, download) for r in others):
                job, name = download.job.id, download.name
                message = f"'{job}' downloads '{name}', which nothing in its run uploads"
                remedy = "Mend the name, or remove the step."
                yield Finding(download.location, job, message, remedy, name)


def _may_upload(run: list[Transfer], download: Transfer) -> bool:
    return any(
        set(each.places[0].workflow.events) == {"workflow_call"}  # Its caller is elsewhere.
        or (each.kind != DOWNLOAD and each.matches(download))
        for each in run
    )
