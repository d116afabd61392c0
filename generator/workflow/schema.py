"""The shape of a workflow file: its keys, their types, and where expressions may stand."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from generator.workflow.expressions import STATUS_FUNCTIONS


class Shape(NamedTuple):
    """What may stand at one place. A value has to fit one of the forms that are set."""

    # "text", "name" (text that is not empty), "boolean", "number" or "any".
    scalar: str = ""
    words: tuple[str, ...] = ()
    item: Shape | None = None
    keys: Mapping[str, Shape] | None = None
    other_keys: Shape | None = None
    required: tuple[str, ...] = ()
    # A mapping takes the shape that belongs to the first of these keys that it has.
    kinds: Mapping[str, Shape] = MappingProxyType({})
    nullable: bool = False
    # The contexts and special functions that expressions gain here and below.
    reads: frozenset[str] = frozenset()
    condition: bool = False
    # What its `keys` or `words` are called. GitHub may add keys anywhere, and words that have this.
    noun: str = ""
    # GitHub loads the file even if a key or word here is none that it has.
    tolerant: bool = False

    def reading(self, names: frozenset[str]) -> Shape:
        return self._replace(reads=names)


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _either(*words: str, noun: str = "") -> Shape:
    return Shape(words=words, noun=noun)


def _mapping_of(value: Shape) -> Shape:
    return Shape(keys={}, other_keys=value)


_WORKFLOW = _names("github inputs vars")
_NEEDS = _WORKFLOW | {"needs"}
_JOB = _NEEDS | {"strategy", "matrix"}
_RUNNER = _JOB | _names("steps job runner env")
_STEP = _RUNNER | {"secrets", "hashfiles"}

_ANY = Shape("any")
_TEXT = Shape("text")
_NAME = Shape("name")
_BOOLEAN = Shape("boolean")
_NUMBER = Shape("number")
_NAMES = Shape("name", item=_NAME)
_TEXTS = _mapping_of(_TEXT)

PERMISSION_LEVELS = {
    **dict.fromkeys(
        _names(
            "actions artifact-metadata attestations checks code-quality contents deployments "
            "discussions drives issues packages pages pull-requests repository-projects "
            "security-events statuses"
        ),
        ("none", "read", "write"),
    ),
    **dict.fromkeys(["id-token", "copilot-requests"], ("none", "write")),
    **dict.fromkeys(["models", "vulnerability-alerts"], ("none", "read")),
}
EVENTS = _names(
    "branch_protection_rule check_run check_suite create delete deployment deployment_status "
    "discussion discussion_comment fork gollum image_version issue_comment issues label "
    "merge_group milestone page_build project project_card project_column public pull_request "
    "pull_request_comment pull_request_review pull_request_review_comment pull_request_target "
    "push registry_package release repository_dispatch schedule status watch workflow_call "
    "workflow_dispatch workflow_run"
)
_EDITS = "created edited deleted"
_TRIAGE = "labeled unlabeled locked unlocked"
_TRACKING = f"{_TRIAGE} opened edited closed reopened assigned unassigned milestoned demilestoned"
ACTIVITY_TYPES = {
    **dict.fromkeys(
        _names(
            "branch_protection_rule discussion_comment issue_comment label pull_request_comment "
            "pull_request_review_comment"
        ),
        _EDITS,
    ),
    **dict.fromkeys(
        ["pull_request", "pull_request_target"],
        f"{_TRACKING} synchronize converted_to_draft ready_for_review enqueued dequeued stacked "
        "review_requested review_request_removed auto_merge_enabled auto_merge_disabled",
    ),
    "check_run": "created completed rerequested requested_action",
    "check_suite": "completed",
    "discussion": f"{_EDITS} {_TRIAGE} transferred pinned unpinned category_changed answered "
    "unanswered",
    "image_version": "created ready deleted",
    "issues": f"{_TRACKING} deleted transferred pinned unpinned typed untyped field_added "
    "field_removed",
    "merge_group": "checks_requested",
    "milestone": f"{_EDITS} opened closed",
    "project": f"{_EDITS} closed reopened",
    "project_card": f"{_EDITS} moved converted",
    "project_column": "created updated moved deleted",
    "pull_request_review": "submitted edited dismissed",
    "registry_package": "published updated",
    "release": f"{_EDITS} published unpublished prereleased released",
    "watch": "started",
    "workflow_run": "requested in_progress completed",
}
_FILTERS = _names(
    "branches branches-ignore tags tags-ignore paths paths-ignore workflows names versions"
)

_PERMISSIONS = Shape(
    words=("read-all", "write-all"),
    keys={scope: _either(*levels) for scope, levels in PERMISSION_LEVELS.items()},
    noun="permission",
)
_CONCURRENCY = Shape(
    "text",
    keys={
        "group": _NAME,
        "cancel-in-progress": _BOOLEAN,
        "queue": _either("single", "max", noun="queue"),
    },
    required=("group",),
)
_CACHE_MODE = _either("read", "write", "write-only", "none", noun="cache mode")
_RUN_DEFAULTS = Shape(keys={"shell": _NAME, "working-directory": _NAME})

_CALL_INPUT = Shape(
    keys={
        "description": _TEXT,
        "type": _either("string", "boolean", "number", noun="input type"),
        "required": _BOOLEAN,
        "default": _TEXT.reading(_WORKFLOW),
    },
    required=("type",),
)
_CALL_OUTPUT = Shape(
    keys={"description": _TEXT, "value": _TEXT.reading(_WORKFLOW | {"jobs"})}, required=("value",)
)
_CALL_SECRET = Shape(keys={"description": _TEXT, "required": _BOOLEAN}, nullable=True)
# GitHub ignores unknown keys under an event, so wfgen does not refuse them.
_DISPATCH_INPUT = Shape(
    keys={
        "type": _either("string", "boolean", "number", "choice", "environment", noun="input type")
    },
    other_keys=_ANY,
    nullable=True,
)


def _event(name: str) -> Shape:
    types = _ANY
    if name in ACTIVITY_TYPES:
        one = _either(*ACTIVITY_TYPES[name].split(), noun="activity type")._replace(tolerant=True)
        types = one._replace(item=one)
    # `inputs` is here so that only the check which refuses it speaks of it.
    keys = {**dict.fromkeys([*_FILTERS, "inputs"], _ANY), "types": types}
    return Shape("text", item=_ANY, keys=keys, tolerant=True)


_ON = Shape(
    words=tuple(EVENTS),
    noun="event",
    item=_either(*EVENTS, noun="event"),
    keys={
        **{name: _event(name) for name in EVENTS},
        "schedule": Shape(item=Shape(keys={"cron": _NAME, "timezone": _NAME}, required=("cron",))),
        "workflow_dispatch": Shape(
            "text",
            keys={"inputs": _mapping_of(_DISPATCH_INPUT)._replace(nullable=True)},
            other_keys=_ANY,
        ),
        "workflow_call": Shape(
            keys={
                "inputs": _mapping_of(_CALL_INPUT),
                "secrets": _mapping_of(_CALL_SECRET),
                "outputs": _mapping_of(_CALL_OUTPUT),
            },
            nullable=True,
        ),
    },
)

_ANY_STEP = {
    "name": _TEXT.reading(_STEP),
    "id": _NAME,
    "continue-on-error": _BOOLEAN.reading(_STEP),
}
_WORKING_STEP = {
    **_ANY_STEP,
    "if": Shape("text", reads=_RUNNER | STATUS_FUNCTIONS | {"hashfiles"}, condition=True),
    "timeout-minutes": _NUMBER.reading(_STEP),
    "env": _TEXTS.reading(_STEP),
    "background": _BOOLEAN,
}
_STEP_KINDS = {
    "run": Shape(
        keys={
            **_WORKING_STEP,
            "run": _TEXT.reading(_STEP),
            "working-directory": _TEXT.reading(_STEP),
            "shell": _NAME,
        }
    ),
    "uses": Shape(keys={**_WORKING_STEP, "uses": _NAME, "with": _TEXTS.reading(_STEP)}),
    "wait": Shape(keys={**_ANY_STEP, "wait": _NAMES}),
    "wait-all": Shape(keys={**_ANY_STEP, "wait-all": Shape("boolean", nullable=True)}),
    "cancel": Shape(keys={**_ANY_STEP, "cancel": _NAME}),
}
_STEPS = Shape(item=Shape(kinds=_STEP_KINDS))
_STEP_KINDS["parallel"] = Shape(keys={"parallel": _STEPS})

_CONTAINER_KEYS = {
    "image": _NAME,
    "options": _TEXT,
    "env": _mapping_of(_TEXT.reading(_RUNNER | {"secrets"})),
    "ports": Shape(item=_NAME),
    "volumes": Shape(item=_NAME),
    "credentials": Shape(keys={"username": _NAME, "password": _NAME}, reads=_names("secrets env")),
}
_SERVICE = Shape(
    "name", keys={**_CONTAINER_KEYS, "entrypoint": _TEXT, "command": _TEXT}, required=("image",)
)
_MATRIX_ROWS = Shape(item=_mapping_of(_ANY))
_MATRIX = Shape(
    keys={"include": _MATRIX_ROWS, "exclude": _MATRIX_ROWS}, other_keys=Shape(item=_ANY)
)
_ANY_JOB = {
    "name": _TEXT.reading(_JOB),
    "needs": _NAMES,
    "if": Shape("text", reads=_NEEDS | STATUS_FUNCTIONS, condition=True),
    "permissions": _PERMISSIONS,
    "cache-mode": _CACHE_MODE,
    "concurrency": _CONCURRENCY.reading(_JOB),
    "strategy": Shape(
        keys={"fail-fast": _BOOLEAN, "max-parallel": _NUMBER, "matrix": _MATRIX}, reads=_NEEDS
    ),
}
_RUNNING_JOB = {
    **_ANY_JOB,
    "runs-on": Shape("name", item=_NAME, keys={"group": _NAME, "labels": _NAMES}, reads=_JOB),
    "timeout-minutes": _NUMBER.reading(_JOB),
    "cancel-timeout-minutes": _NUMBER.reading(_JOB),
    "continue-on-error": _BOOLEAN.reading(_JOB),
    # With an empty image, the job runs in no container.
    "container": Shape(
        "text", keys={**_CONTAINER_KEYS, "image": _TEXT}, required=("image",), reads=_JOB
    ),
    "services": _mapping_of(_SERVICE).reading(_JOB),
    "env": _TEXTS.reading(_JOB | {"secrets"}),
    "environment": Shape(
        "text",
        keys={"name": _TEXT, "url": _TEXT.reading(_RUNNER), "deployment": _BOOLEAN},
        required=("name",),
        reads=_JOB,
    ),
    "outputs": _mapping_of(_TEXT.reading(_RUNNER | {"secrets"})),
    "defaults": Shape(keys={"run": _RUN_DEFAULTS.reading(_JOB | {"env"})}),
    "steps": _STEPS,
    "snapshot": Shape(
        "name",
        keys={
            "image-name": _NAME,
            "version": _NAME,
            "if": Shape("text", reads=_JOB | STATUS_FUNCTIONS, condition=True),
        },
        required=("image-name",),
    ),
}
_CALLING_JOB = {
    **_ANY_JOB,
    "uses": _NAME,
    "with": _mapping_of(_TEXT.reading(_JOB)),
    "secrets": Shape(words=("inherit",), keys={}, other_keys=_TEXT.reading(_JOB | {"secrets"})),
}

WORKFLOW = Shape(
    keys={
        "on": _ON,
        "name": _TEXT,
        "description": _TEXT,
        "run-name": _TEXT.reading(_WORKFLOW),
        "defaults": Shape(keys={"run": _RUN_DEFAULTS}),
        "env": _TEXTS.reading(_WORKFLOW | {"secrets"}),
        "permissions": _PERMISSIONS,
        "cache-mode": _CACHE_MODE,
        "concurrency": _CONCURRENCY.reading(_WORKFLOW),
        "jobs": _mapping_of(
            Shape(kinds={"runs-on": Shape(keys=_RUNNING_JOB), "uses": Shape(keys=_CALLING_JOB)})
        ),
    },
    required=("on", "jobs"),
)


def _all_shapes() -> Iterator[Shape]:
    pending, seen = [WORKFLOW], set()
    for shape in pending:
        if id(shape) not in seen:
            seen.add(id(shape))
            yield shape
            below = [*(shape.keys or {}).values(), *shape.kinds.values()]
            pending += filter(None, [*below, shape.item, shape.other_keys])


# Whatever has a meaning at some place.
KNOWN_NAMES = frozenset(
    name for shape in _all_shapes() for name in (*(shape.keys or ()), *shape.words)
)
CONTEXTS = _STEP - {"hashfiles"} | {"jobs"}
