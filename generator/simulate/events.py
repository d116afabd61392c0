"""What each event runs on, and its activity types, from GitHub's reference of events."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple


class Ref(Enum):
    DEFAULT_BRANCH = auto()
    # The branch or tag that was pushed, created, dispatched or deployed.
    GIVEN = auto()
    MERGE = auto()
    MERGE_QUEUE = auto()
    TAG = auto()


class Event(NamedTuple):
    # None if it is not known.
    ref: Ref | None = None
    # What `github.event.action` can be. Empty if it is null, and None if it could be anything.
    actions: tuple[str, ...] | None = None


def _event(ref: Ref, actions: str = "") -> Event:
    return Event(ref, tuple(actions.split()))


_EDITS = "created edited deleted"
_SHARED = "edited labeled unlabeled locked unlocked"
_TRACKED = f"{_SHARED} opened closed reopened assigned unassigned milestoned demilestoned"
_MOVED = "deleted transferred pinned unpinned"
_PULL_REQUEST = (
    f"{_TRACKED} synchronize converted_to_draft ready_for_review enqueued dequeued stacked "
    "review_requested review_request_removed auto_merge_enabled auto_merge_disabled"
)
_EVENTS = {
    "branch_protection_rule": _event(Ref.DEFAULT_BRANCH, _EDITS),
    "check_run": _event(Ref.DEFAULT_BRANCH, "created rerequested completed requested_action"),
    "check_suite": _event(Ref.DEFAULT_BRANCH, "completed"),
    "create": _event(Ref.GIVEN),
    "delete": _event(Ref.DEFAULT_BRANCH),
    "deployment": Event(Ref.GIVEN),
    "deployment_status": Event(Ref.GIVEN),
    "discussion": _event(
        Ref.DEFAULT_BRANCH, f"{_SHARED} {_MOVED} created category_changed answered unanswered"
    ),
    "discussion_comment": _event(Ref.DEFAULT_BRANCH, _EDITS),
    "fork": _event(Ref.DEFAULT_BRANCH),
    "gollum": _event(Ref.DEFAULT_BRANCH),
    "image_version": Event(Ref.DEFAULT_BRANCH),
    "issue_comment": _event(Ref.DEFAULT_BRANCH, _EDITS),
    "issues": _event(
        Ref.DEFAULT_BRANCH, f"{_TRACKED} {_MOVED} typed untyped field_added field_removed"
    ),
    "label": _event(Ref.DEFAULT_BRANCH, _EDITS),
    "merge_group": _event(Ref.MERGE_QUEUE, "checks_requested"),
    "milestone": _event(Ref.DEFAULT_BRANCH, f"{_EDITS} opened closed"),
    "page_build": _event(Ref.DEFAULT_BRANCH),
    "public": _event(Ref.DEFAULT_BRANCH),
    "pull_request": _event(Ref.MERGE, _PULL_REQUEST),
    "pull_request_review": _event(Ref.MERGE, "submitted edited dismissed"),
    "pull_request_review_comment": _event(Ref.MERGE, _EDITS),
    "pull_request_target": _event(Ref.DEFAULT_BRANCH, _PULL_REQUEST),
    "push": _event(Ref.GIVEN),
    "registry_package": _event(Ref.GIVEN, "published updated"),
    "release": _event(Ref.TAG, f"{_EDITS} published unpublished prereleased released"),
    "repository_dispatch": Event(Ref.DEFAULT_BRANCH),
    "schedule": _event(Ref.DEFAULT_BRANCH),
    "status": _event(Ref.DEFAULT_BRANCH),
    "watch": _event(Ref.DEFAULT_BRANCH, "started"),
    "workflow_dispatch": _event(Ref.GIVEN),
    "workflow_run": _event(Ref.DEFAULT_BRANCH, "requested in_progress completed"),
}


def event_named(name: str) -> Event:
    return _EVENTS.get(name, Event())
