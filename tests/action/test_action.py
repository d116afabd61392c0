"""The action's steps, in a shallow clone of a private repository on the loopback interface."""

import json
import os
import threading
from http.server import HTTPServer

import pytest
from action_runner import AUTHORIZATION, TOKEN, Job, PrivateGitHost
from conftest import FLOWS, Repo, slow_case

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in for Python is a shell script")
OTHER = "on: push\njobs: {a: {runs-on: x, steps: [{run: x}]}}\n"


class Origin:
    def __init__(self, repo, url):
        self.repo, self.url, self.folder = repo, url, repo.root.parent
        (self.folder / "o").mkdir()
        (self.folder / "o/r").symlink_to(repo.root)

    def sha(self, name="HEAD"):
        return self.repo.git("rev-parse", name).strip()

    def pull_request(self, edit, commits_behind=0):
        """After the event, main gains other.yml, which is no part of the pull request."""
        repo = self.repo
        repo.commit()
        repo.commit()
        repo.git("checkout", "-qb", "topic")
        edit()
        repo.commit()
        self.head = self.sha()
        repo.git("checkout", "-q", "main")
        for _ in range(commits_behind):
            repo.git("commit", "-qm", "step", "--allow-empty")
        self.base = self.sha()
        repo.workflow("other.yml", OTHER)
        repo.commit()
        repo.git("checkout", "-q", "--detach")
        repo.git("merge", "-q", "--no-edit", "topic")
        self.merge = self.sha()

    def job(self, commit=None, event_name="pull_request", depth=("--depth=1",), name="job"):
        """As after actions/checkout with `persist-credentials: false`."""
        clone = Repo(self.folder / name / "work space")
        clone.root.mkdir(parents=True)
        clone.git("init", "-q")
        clone.git("fetch", "-q", *depth, self.repo.root.as_uri(), commit or self.merge)
        clone.git("checkout", "-q", "FETCH_HEAD")
        pull = {"number": 1, "base": {"sha": self.base}, "head": {"sha": self.head}}
        details = {"pull_request": pull, "merge_group": {"base_sha": self.sha("main")}}
        event = {event_name: details.get(event_name, {"id": 1})}
        (event_file := self.folder / name / "event.json").write_text(json.dumps(event))
        github = {"event_name": event_name, "event": event, "token": TOKEN}
        environment = {
            "GITHUB_EVENT_PATH": event_file,
            "GITHUB_REPOSITORY": "o/r",
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_API_URL": self.url,
            # Git's own switch for what a container does.
            "GIT_TEST_ASSUME_DIFFERENT_OWNER": "1",
            "GIT_TRACE": "1",
        }
        # Only conditions read this one.
        github["server_url"] = "https://github.com"
        return Job(self.folder / name, clone.root, github, environment)


@pytest.fixture
def origin(repo):
    with HTTPServer(("127.0.0.1", 0), PrivateGitHost) as server:
        server.folder = repo.root.parent
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield Origin(repo, f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


def edit_one_copy(pair):
    return lambda: pair.edit(f"{FLOWS}/test.yml", "checkout@v4", "checkout@v5")


def assert_reports_only_the_pull_request(job):
    # The report words a bump in one job differently from a bump in several.
    assert "checkout@v5" in job.summary or "checkout: v4 → v5" in job.summary
    assert "other.yml" not in job.summary


@pytest.mark.parametrize("system", ["Linux", slow_case("Windows")])
def test_a_repository_with_no_family_gets_the_report_and_the_twin_notice(pair, origin, system):
    origin.pull_request(edit_one_copy(pair))
    job = origin.job()
    job.os = system
    settings = (job.workspace / ".git/config").read_bytes()
    assert job.run(), job.log
    assert_reports_only_the_pull_request(job)
    assert "test-next.yml" in job.summary
    assert "wfgen port" in job.summary
    assert "test-next.yml" in job.artifacts["wfgen-report"].read_text(encoding="utf-8")
    # The log has git's trace, and so the arguments of every process that git starts.
    assert TOKEN not in job.log
    assert AUTHORIZATION.split()[1] not in job.log
    assert (job.workspace / ".git/config").read_bytes() == settings
    assert Repo(job.workspace).git("status", "--porcelain") == ""


def test_drift_fails_with_the_advice_that_history_gives_and_is_still_reported(small, origin):
    origin.pull_request(lambda: small.edit(f"{FLOWS}/ci.yml", "checkout@v4", "checkout@v5"))
    job = origin.job()
    assert not job.run()
    assert f"::error file={FLOWS}/ci.yml" in job.log
    assert "The file was edited" in job.log
    assert_reports_only_the_pull_request(job)
    assert job.artifacts


@pytest.mark.slow
def test_generated_workflows_that_lost_their_family_fail(small, origin):
    origin.pull_request(lambda: small.remove("matrices/f/family.yml"))
    job = origin.job(event_name="push")
    assert not job.run()
    assert "there is no family" in job.log


@pytest.mark.slow
@pytest.mark.parametrize("strict", ["true", "false"])
def test_a_push_is_only_checked(small, origin, strict):
    origin.pull_request(lambda: None)
    job = origin.job(event_name="push")
    assert job.run(strict=strict), job.log
    assert "In sync: 2 workflows" in job.log
    assert ("every difference has a reason" in job.log) == (strict == "true")
    assert job.summary == ""


@pytest.mark.slow
def test_a_checkout_of_a_head_far_behind_with_its_credentials_kept(pair, origin):
    origin.pull_request(edit_one_copy(pair), commits_behind=40)
    job = origin.job(origin.head)
    header = f"AUTHORIZATION: {AUTHORIZATION}"
    Repo(job.workspace).git("config", f"http.{origin.url}/.extraheader", header)
    assert job.run(token=""), job.log
    assert_reports_only_the_pull_request(job)


@pytest.mark.slow
def test_a_merge_queue_gets_the_summary_and_uploads_nothing(pair, origin):
    origin.pull_request(edit_one_copy(pair))
    job = origin.job(event_name="merge_group")
    assert job.run(), job.log
    assert_reports_only_the_pull_request(job)
    assert not job.artifacts


@pytest.mark.slow
def test_a_whole_clone_on_an_enterprise_server_with_the_runners_python(pair, origin):
    origin.pull_request(edit_one_copy(pair))
    job = origin.job(depth=())
    job.github["server_url"] = "https://git.example.invalid"
    python = job.python(job.folder / "own/python3")
    assert job.run(python=python, token=""), job.log
    assert_reports_only_the_pull_request(job)
    assert job.outcomes["python"] == job.outcomes["Upload the report"] == "skipped"
    # The stand-in refuses the request, so the report of the first run was found and read.
    assert job.run(python=python, task="comment"), job.log
    assert "401" in job.log.partition("The report was not posted")[2]


@pytest.mark.slow
def test_the_comment_job_reads_the_upload_even_if_it_has_no_checkout(pair, origin):
    origin.pull_request(edit_one_copy(pair))
    first, second = origin.job(), origin.job(event_name="workflow_run", name="second")
    assert first.run(), first.log
    second.artifacts, second.workspace = first.artifacts, second.temp
    assert second.run(task="comment"), second.log
    assert "401" in second.log.partition("The report was not posted")[2]


@pytest.mark.slow
def test_a_failed_upload_fails_nothing(pair, origin):
    origin.pull_request(edit_one_copy(pair))
    job = origin.job()
    job.upload_artifact = lambda _: (False, {})
    assert job.run(), job.log
    assert job.outcomes["Upload the report"] == "failure"


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"task": "render"}, "must be check or comment"),
        ({"python": "no-such-python"}, "needs Python 3.10 or later"),
        ({"token": "expired"}, "Give the job 'contents: read'"),
    ],
)
def test_a_bad_input_gets_its_remedy(pair, origin, inputs, message):
    origin.pull_request(edit_one_copy(pair))
    job = origin.job()
    assert not job.run(**inputs)
    assert any(line.startswith("::error::") and message in line for line in job.log.splitlines())


def test_a_workspace_that_is_no_clone_gets_its_remedy(pair, origin):
    origin.pull_request(edit_one_copy(pair))
    job = origin.job()
    job.workspace = job.temp
    assert not job.run()
    assert "Run actions/checkout first" in job.log
