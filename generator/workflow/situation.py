"""Something that happens in a repository, for which one can ask what would run."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from generator.workflow.model import Workflow

PULL_REQUEST_EVENTS = frozenset({"pull_request", "pull_request_target"})


class Situation(NamedTuple):
    """What is None or empty is not known."""

    event: str
    changed: tuple[str, ...] | None = None
    inputs: Mapping[str, str] = MappingProxyType({})
    labels: tuple[str, ...] = ()
    # What is pushed or dispatched, or a pull request's base.
    branch: str = ""
    tag: str = ""
    # The activity type, such as `labeled`.
    action: str = ""
    repository: str = ""
    failing: tuple[str, ...] = ()
    assumed: Mapping[str, str] = MappingProxyType({})
    default_branch: str = ""

    def assumption(self, *paths: str) -> str:
        """What is assumed for one of these lower-case context paths."""
        return next((text for path, text in self.assumed.items() if path.lower() in paths), "")


def runs_on_pull_requests(workflow: Workflow | None) -> bool:
    return workflow is not None and not PULL_REQUEST_EVENTS.isdisjoint(workflow.events)
