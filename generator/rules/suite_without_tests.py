"""A job that runs a suite with no enabled test, and so passes while testing nothing."""

from __future__ import annotations

from collections.abc import Iterator

from generator.errors import nearest
from generator.rules.finding import Finding, Repository

NAME = "suite-without-tests"


def check(repository: Repository) -> Iterator[Finding]:
    catalog = repository.catalog
    unread = [
        repository.snapshot.text_or_nothing(p.location.file) for p in catalog.problems if p.location
    ]
    for key, suite in catalog.suites.items():
        # A registration that could not be read may be the missing one.
        if suite.tests or any(key.suite in text for text in unread):
            continue
        for runner in suite.runners:
            filled = [
                k for k, each in catalog.suites.items() if each.tests and k.backend == key.backend
            ]
            remedy = "Register a test in it, or remove the job."
            if suite.disabled:
                remedy = "All of its tests are disabled. Enable one, or remove the job."
            elif key._replace(nightly=not key.nightly) in filled:
                remedy = f"Its tests need a run {'without' if key.nightly else 'with'} --nightly."
            elif meant := nearest(
                key.suite, (k.suite for k in filled if not catalog.suites[k].runners)
            ):
                remedy = f"Did you mean '{meant}'?"
            message = (
                f"'{runner.job}' runs the {key.backend} suite '{key.suite}', which has no test"
            )
            yield Finding(runner.location, runner.job, message, remedy, key.suite)
