"""The `github` and `inputs` contexts that a situation gives a workflow."""

from __future__ import annotations

from typing import Any

from generator.base.errors import WfgenError, suggest
from generator.simulate.triggers import action_of
from generator.workflow.evaluator import Scope
from generator.workflow.functions import EvaluationError, from_json
from generator.workflow.model import Workflow, as_list, as_mapping, dig
from generator.workflow.situation import Situation
from generator.workflow.unknown import PartlyKnown, Unknown
from generator.workflow.values import lookup
from generator.yamlfile.scalars import parse_number, to_text

# Parts of a payload that conditions often ask for, with the events that have them.
_PAYLOAD_KEYS = {
    "pull_request": ("pull_request",),
    "number": ("pull_request",),
    "label": ("pull_request", "issues", "label", "discussion"),
    "head_commit": ("push",),
    "commits": ("push",),
    "schedule": ("schedule",),
    "merge_group": ("merge_group",),
    "workflow_run": ("workflow_run",),
    "release": ("release",),
    "issue": ("issue",),
    "comment": ("issue_comment", "pull_request_review_comment", "discussion_comment"),
    "client_payload": ("repository_dispatch",),
}
_WITHOUT_ACTION = ("push", "schedule", "workflow_dispatch", "create", "delete")
_TEXT_CONTEXTS = ("steps", "needs", "jobs", "vars", "secrets", "env")


def scope_of(workflow: Workflow, situation: Situation) -> Scope:
    inputs = _inputs(workflow, situation)
    assumed = {path.lower(): _assumed(path, text) for path, text in situation.assumed.items()}
    return Scope({"github": _github(workflow, situation, inputs), "inputs": inputs}, {}, assumed)


def declared_inputs(workflow: Workflow, event: str) -> dict[str, Any]:
    takes_inputs = event in ("workflow_dispatch", "workflow_call")
    return as_mapping(dig(workflow.events, event, "inputs")) if takes_inputs else {}


def _assumed(path: str, text: str) -> Any:
    if path.lower().partition(".")[0] in _TEXT_CONTEXTS or text[:1].isdigit():
        return text
    try:
        return from_json(text)
    except EvaluationError:
        return text


def _inputs(workflow: Workflow, situation: Situation) -> dict[str, Any]:
    inputs = {}
    for name, spec in declared_inputs(workflow, situation.event).items():
        kind, options = dig(spec, "type"), [to_text(o) for o in as_list(dig(spec, "options"))]
        given = lookup(dict(situation.inputs), name)
        allowed = ["true", "false"] if kind == "boolean" else options if kind == "choice" else []
        if given is not None and allowed and given not in allowed:
            location = workflow.location(("on", situation.event, "inputs", name))
            raise WfgenError(
                f"the input '{name}' cannot be '{given}'", location, suggest(given, allowed)
            )
        text = to_text(dig(spec, "default")) if given is None else given
        value: Any = text.lower() == "true" if kind == "boolean" else text
        if kind == "number" and situation.event == "workflow_call":
            value = parse_number(text) or 0
        must_be_given = dig(spec, "required") is True and dig(spec, "default") is None
        inputs[name] = Unknown.at(f"inputs.{name}") if given is None and must_be_given else value
    return inputs


def _github(workflow: Workflow, situation: Situation, inputs: dict[str, Any]) -> PartlyKnown:
    event, name = situation.event, situation.tag or situation.branch
    known: dict[str, Any] = {"workflow": to_text(workflow.data.get("name")) or workflow.path}
    if situation.repository:
        known |= {
            "repository": situation.repository,
            "repository_owner": situation.repository.partition("/")[0],
        }
    if event == "workflow_call":
        # All the rest is the caller's.
        return PartlyKnown("github", known)
    known |= {"event_name": event, "event": _payload(workflow, situation, inputs)}
    if event.startswith("pull_request"):
        known["base_ref"] = name
    else:
        known |= {"base_ref": "", "head_ref": ""}
    if event.startswith("pull_request") and event != "pull_request_target":
        # Any number does: a condition can tell only that it is no branch.
        known |= {"ref": "refs/pull/1/merge", "ref_name": "1/merge", "ref_type": "branch"}
    elif event == "merge_group":
        known |= {"ref": f"refs/heads/gh-readonly-queue/{name}/pr-1", "ref_type": "branch"}
    elif situation.tag:
        known |= {"ref": f"refs/tags/{name}", "ref_name": name, "ref_type": "tag"}
    elif event != "release":
        known |= {"ref": f"refs/heads/{name}", "ref_name": name, "ref_type": "branch"}
    return PartlyKnown("github", known)


def _payload(workflow: Workflow, situation: Situation, inputs: dict[str, Any]) -> PartlyKnown:
    event, action = situation.event, action_of(workflow, situation)
    known: dict[str, Any] = {
        k: None for k, events in _PAYLOAD_KEYS.items() if not event.startswith(events)
    }
    texts = {
        k: value if isinstance(value, Unknown) else to_text(value) for k, value in inputs.items()
    }
    known["inputs"] = texts if event == "workflow_dispatch" else None
    if action or event in _WITHOUT_ACTION:
        known["action"] = action or None
    if situation.repository:
        known["repository"] = PartlyKnown(
            "github.event.repository", {"full_name": situation.repository}
        )
    crons = [dig(entry, "cron") for entry in as_list(workflow.events.get("schedule"))]
    if event == "schedule" and len(crons) == 1:
        known["schedule"] = crons[0]
    if event.startswith("pull_request"):
        labels = [{"name": label} for label in situation.labels]
        base = PartlyKnown("github.event.pull_request.base", {"ref": situation.branch})
        known["pull_request"] = PartlyKnown(
            "github.event.pull_request", {"labels": labels, "base": base}
        )
        if action not in ("labeled", "unlabeled") or labels:
            known["label"] = labels[-1] if action in ("labeled", "unlabeled") else None
    return PartlyKnown("github.event", known)
