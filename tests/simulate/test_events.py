"""Each row of GitHub's table of events, with `main` as the default branch and `topic` given."""

import pytest

from generator.simulate.contexts import scope_of
from generator.simulate.defaults import completed
from generator.workflow.model import Workflow
from generator.workflow.situation import Situation
from generator.workflow.unknown import Unknown

DEFAULT = ("refs/heads/main", "main", "branch")
GIVEN = ("refs/heads/topic", "topic", "branch")
MERGE = ("refs/pull/1/merge", "1/merge", "branch")
QUEUE = ("refs/heads/gh-readonly-queue/topic/pr-1", "gh-readonly-queue/topic/pr-1", "branch")
NO_REQUEST, REQUEST = ("", ""), ("topic", "?")
KEYS = ("ref", "ref_name", "ref_type", "base_ref", "head_ref", "event.action", "sha")


def context(event, keys=KEYS, **given):
    situation = Situation(event, **{"branch": "topic", **given})
    situation = completed(situation, Situation("", default_branch="main"))
    scope = scope_of(Workflow("w.yml", f"on: {event}\n"), situation)
    values = (scope.resolve(f"${{{{ github.{key} }}}}") for key in keys)
    return tuple("?" if isinstance(value, Unknown) else value for value in values)


@pytest.mark.parametrize(
    ("event", "ref", "branches", "action"),
    [
        ("branch_protection_rule", DEFAULT, NO_REQUEST, "?"),
        ("check_run", DEFAULT, NO_REQUEST, "?"),
        ("check_suite", DEFAULT, NO_REQUEST, "completed"),
        ("create", GIVEN, NO_REQUEST, None),
        ("delete", DEFAULT, NO_REQUEST, None),
        ("deployment", GIVEN, NO_REQUEST, "?"),
        ("deployment_status", GIVEN, NO_REQUEST, "?"),
        ("discussion", DEFAULT, NO_REQUEST, "?"),
        ("discussion_comment", DEFAULT, NO_REQUEST, "?"),
        ("fork", DEFAULT, NO_REQUEST, None),
        ("gollum", DEFAULT, NO_REQUEST, None),
        ("image_version", DEFAULT, NO_REQUEST, "?"),
        ("issue_comment", DEFAULT, NO_REQUEST, "?"),
        ("issues", DEFAULT, NO_REQUEST, "?"),
        ("label", DEFAULT, NO_REQUEST, "?"),
        ("merge_group", QUEUE, NO_REQUEST, "checks_requested"),
        ("milestone", DEFAULT, NO_REQUEST, "?"),
        ("page_build", DEFAULT, NO_REQUEST, None),
        ("public", DEFAULT, NO_REQUEST, None),
        ("pull_request", MERGE, REQUEST, "opened"),
        ("pull_request_review", MERGE, NO_REQUEST, "?"),
        ("pull_request_review_comment", MERGE, NO_REQUEST, "?"),
        ("pull_request_target", DEFAULT, REQUEST, "opened"),
        ("push", GIVEN, NO_REQUEST, None),
        ("registry_package", GIVEN, NO_REQUEST, "?"),
        ("release", ("?", "?", "tag"), NO_REQUEST, "?"),
        ("repository_dispatch", DEFAULT, NO_REQUEST, "?"),
        ("schedule", DEFAULT, NO_REQUEST, None),
        ("status", DEFAULT, NO_REQUEST, None),
        ("watch", DEFAULT, NO_REQUEST, "started"),
        ("workflow_call", "???", "??", "?"),
        ("workflow_dispatch", GIVEN, NO_REQUEST, None),
        ("workflow_run", DEFAULT, NO_REQUEST, "?"),
        ("an_event_of_tomorrow", "???", "??", "?"),
    ],
)
def test_the_context_of_each_event(event, ref, branches, action):
    assert context(event) == (*ref, *branches, action, "?")


@pytest.mark.parametrize(
    ("event", "given", "ref"),
    [
        ("release", {"tag": "v1"}, ("refs/tags/v1", "v1", "tag")),
        ("create", {"tag": "v1"}, ("refs/tags/v1", "v1", "tag")),
        ("delete", {"tag": "v1"}, DEFAULT),
        ("push", {"assumed": {"github.ref": "refs/tags/a/b"}}, ("refs/tags/a/b", "a/b", "tag")),
        ("pull_request", {"action": "closed"}, ("?", "?", "branch")),
        (
            "pull_request",
            {"action": "closed", "assumed": {"github.event.pull_request.merged": "true"}},
            GIVEN,
        ),
        ("schedule", {"assumed": {"github.event.repository.default_branch": "topic"}}, GIVEN),
    ],
)
def test_the_ref_follows_what_is_given(event, given, ref):
    assert context(event, KEYS[:3], **given) == ref


def test_an_activity_type_is_one_of_those_of_its_event():
    tests = ("event.action == 'opened'", "event.action == 'created'")
    assert context("issue_comment", tests) == (False, "?")


def test_the_labels_agree_with_the_activity():
    keys = ("event.label.name", "event.pull_request.labels.*.name")
    assert context("pull_request", keys, action="labeled") == ("?", "?")
    assert context("pull_request", keys, action="unlabeled", labels=("a", "b")) == ("b", ["a"])
