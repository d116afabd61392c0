"""Finds the jobs that sum up others: finish jobs, so that one check can be required, and alarms."""

from __future__ import annotations

import re
from functools import lru_cache

from generator.workflow.expressions import WRAPPED
from generator.workflow.model import Job, Step, Workflow
from generator.workflow.need_results import ALL_NEEDS, code_of, only_prints, results_read
from generator.yamlfile.scalars import to_text

FINISH_NAME = re.compile(
    r"finish|(?<![a-z])gate|required|conclu|succe|complete|passe[ds]"
    r"|(?<![a-z])(all|done|ok|green|pass|final|status|results?|ci)(?![a-z])"
)
_MESSENGER_NAME = re.compile("notif|slack|discord|report|summary|comment|print|show")
# What a failure is told through, as an action, a called workflow or a command names it.
_CHANNEL = re.compile(
    r"slack|discord|teams|telegram|mattermost|zulip|feishu|lark|dingtalk|pagerduty|opsgenie"
    r"|webhook|notif|alert|mail|jira|issue(?!_number|\.number|s\.\w+comment)"
)
_FAILS = re.compile(
    r"""(?m)\bexit[ (]+["']?[1-9$]|setFailed|\bthrow\b|SystemExit|jq .*(-e|--exit-status)\b"""
    r"|^\s*(false$|test |!? ?\[\[? .*\]$)"
)
_PREPARES = ("actions/checkout", "step-security/harden-runner")
_CHECKED_EVENTS = {"pull_request", "pull_request_target", "merge_group", "push", "workflow_call"}


@lru_cache(maxsize=4096)
def aggregate_jobs(workflow: Workflow) -> list[Job]:
    needed = {need for job in workflow.jobs.values() for need in workflow.needed_by(job)}
    is_checked = not _CHECKED_EVENTS.isdisjoint(workflow.events)
    return [
        job
        for job in workflow.jobs.values()
        if job.needs
        and (_judges_needs(job) or (is_checked and job not in needed and _is_placeholder(job)))
    ]


def title(job: Job) -> str:
    return f"{job.id} {to_text(job.data.get('name'))}".lower()


def can_fail(job: Job) -> bool:
    return any(map(_is_meant_to_fail, job.steps))


def deciding_steps(job: Job) -> list[Step]:
    """All but those that only write a summary or a message."""
    return [
        step
        for step in job.steps
        if _is_meant_to_fail(step)
        or "id" in step.data
        or "GITHUB_ENV" in step.run
        or not (sends_message(step) or re.search("STEP_SUMMARY|createComment", repr(step.data)))
    ]


def _is_meant_to_fail(step: Step) -> bool:
    if step.data.get("continue-on-error") is True:
        return False
    if script := step.run or to_text(step.inputs.get("script")):
        return bool(_FAILS.search(code_of(WRAPPED.sub("_", script))))
    # As re-actors/alls-green does.
    judges = FINISH_NAME.search(step.action) and results_read(step.inputs)
    return bool(judges) and not sends_message(step)


def sends_message(step: Step) -> bool:
    return _names_channel(repr({**step.data, "if": None}))


@lru_cache(maxsize=1024)
def _names_channel(text: str) -> bool:
    return bool(_CHANNEL.search(text.lower()))


def is_messenger(job: Job) -> bool:
    return _names_channel(f"{title(job)} {job.uses}") or any(map(sends_message, job.steps))


def only_informs(job: Job) -> bool:
    return not can_fail(job) and bool(_MESSENGER_NAME.search(title(job)) or is_messenger(job))


def _judges_needs(job: Job) -> bool:
    """A job that reads results and then does real work only guards that work."""
    text = repr(job.data).lower()
    if not re.search(r"needs(?!'|\.[\w-]+\.outputs)", text) or not (read := results_read(job.data)):
        return False
    if ALL_NEEDS in results_read({**job.data, "if": None}):
        return True
    by_name = ALL_NEEDS not in read
    return (
        can_fail(job)
        and not (by_name and "success" in job.condition and "failure" not in job.condition)
        and all(_is_verdict(job, step) for step in job.steps)
    )


def _is_verdict(job: Job, step: Step) -> bool:
    return bool(
        only_prints(step)
        or step.action in _PREPARES
        or re.fullmatch(r"[\s;&]*(exit 1|false)\s*", code_of(WRAPPED.sub("", step.run)))
        or results_read([step.data, job.data.get("env") if step.run else None])
    )


def _is_placeholder(job: Job) -> bool:
    """It does nothing, and is named as a verdict, or as `test` is after `test-matrix`."""
    name = title(job)
    return (
        bool(FINISH_NAME.search(name) or any(job.id in need for need in job.needs))
        and not _MESSENGER_NAME.search(name)
        and bool(job.steps)
        and all(map(only_prints, job.steps))
        and ".outputs." not in repr({**job.data, "if": None})
    )
