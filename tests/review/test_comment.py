"""The commenter, against a stand-in for GitHub's REST API on the loopback interface."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from conftest import FLOWS

from generator.review.comment import MARKER

BOT = "github-actions[bot]"
MORE = "on: push\njobs: {a: {runs-on: x, steps: [{run: x}]}}\n"
NO_CHANGE = f"{MARKER}\n**In sync:** no workflow changes."


def save(repo):
    repo.run("report", "--base", "HEAD", "--save", "saved.json")


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body, headers=()):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        url, server = urlsplit(self.path), self.server
        query = {key: values[0] for key, values in parse_qs(url.query).items()}
        if self.headers["Authorization"] != "Bearer token":
            return self.answer(401, {})
        if url.path == "/repos/o/r/pulls":
            return self.answer(
                200,
                [{"number": 7, "head": {"sha": "abc"}}] if query["head"] == "fork:topic" else [],
            )
        assert url.path == "/repos/o/r/issues/7/comments"
        page, size = int(query.get("page", 1)), int(query["per_page"])
        link = {"Link": f'<{server.url}{url.path}?per_page={size}&page={page + 1}>; rel="next"'}
        return self.answer(
            200,
            server.comments[(page - 1) * size : page * size],
            link if server.comments[page * size :] else {},
        )

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        if self.server.refusals:
            return self.answer(*self.server.refusals.pop())
        if self.command == "POST":
            self.server.add(BOT, body)
        else:
            self.server.comments[int(self.path.removeprefix("/repos/o/r/issues/comments/"))][
                "body"
            ] = body
        return self.answer(200, {})

    def do_PATCH(self):
        self.do_POST()

    def log_message(self, *_):
        pass


class GitHub(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.comments, self.refusals = [], []

    def add(self, login, body):
        self.comments.append({"id": len(self.comments), "user": {"login": login}, "body": body})


@pytest.fixture
def github(small, monkeypatch):
    server = GitHub()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    small.commit()
    small.workflow("more.yml", MORE)
    save(small)
    run = {
        "head_sha": "abc",
        "head_branch": "topic",
        "head_repository": {"owner": {"login": "fork"}},
    }
    event = small.root / small.write("event.json", json.dumps({"workflow_run": run}))
    for name, value in {
        "API_URL": server.url,
        "REPOSITORY": "o/r",
        "TOKEN": "token",
        "EVENT_PATH": str(event),
    }.items():
        monkeypatch.setenv(f"GITHUB_{name}", value)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


def test_one_comment_is_made_and_then_kept(small, github):
    assert "7 is created" in small.out("comment", "saved.json")
    assert "7 is unchanged" in small.out("comment", "saved.json")
    (comment,) = github.comments
    assert comment["body"].startswith(f"{MARKER}\n") and "more.yml" in comment["body"]


def test_no_change_in_ci_gets_no_new_comment(small, github):
    small.remove(f"{FLOWS}/more.yml")
    small.append("matrices/f/overlays/old.yml", "# This renders the same.\n")
    save(small)
    assert "7 is not needed" in small.out("comment", "saved.json")
    assert github.comments == []


def test_an_old_comment_is_updated_when_the_change_is_taken_back(small, github):
    small.run("comment", "saved.json")
    small.remove(f"{FLOWS}/more.yml")
    save(small)
    assert "7 is updated" in small.out("comment", "saved.json")
    assert [each["body"] for each in github.comments] == [NO_CHANGE]


@pytest.mark.parametrize("overlay, verdict", [("python: 3.8", "Drifted"), ("[", "Broken sources")])
def test_faulty_sources_get_a_comment_though_no_workflow_changes(small, github, overlay, verdict):
    small.remove(f"{FLOWS}/more.yml")
    small.write("matrices/f/overlays/old.yml", overlay)
    save(small)
    small.run("comment", "saved.json")
    assert verdict in github.comments[0]["body"]


def test_a_report_that_the_first_release_saved_is_posted(small, github):
    small.write("saved.json", '{"version": 1, "blocks": [{"Paragraph": [["In sync"], false]}]}')
    assert "7 is created" in small.out("comment", "saved.json")


def test_the_comment_is_found_on_a_later_page_by_marker_and_author(small, github):
    github.add("stranger", f"{MARKER}\npasted")
    for _ in range(220):
        github.add(BOT, "another workflow's")
    github.add(BOT, f"{MARKER}\nold")
    assert "updated" in small.out("comment", "saved.json")
    assert [each["id"] for each in github.comments if "In sync" in each["body"]] == [221]


def test_a_read_only_token_is_said_and_fails_nothing(small, github):
    github.refusals = [(403, {})]
    assert "::warning title=wfgen::The report was not posted: GitHub answered 403" in small.out(
        "comment", "saved.json"
    )


def test_a_rate_limit_is_waited_out(small, github):
    github.refusals = [
        (429, {}, {"retry-after": "0"}),
        (403, {}, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1"}),
    ]
    assert "created" in small.out("comment", "saved.json")


def test_a_report_of_an_outdated_commit_is_not_posted(small, github):
    small.edit("event.json", "abc", "old")
    assert "not posted" in small.out("comment", "saved.json")
    assert github.comments == []


@pytest.mark.parametrize(
    "upload",
    [
        "",
        "[]",
        '{"blocks": ["<b>"]}',
        '{"blocks": [{"Heading": [["x"], 99999999]}]}',
        '{"blocks": [{"codes": [[]]}]}',
        '{"blocks": [{"Paragraph": [["x"], true]}], "has_news": "no"}',
    ],
)
def test_a_malformed_upload_is_not_posted(small, github, upload):
    small.write("saved.json", upload)
    assert "not a saved report" in small.out("comment", "saved.json")
    assert github.comments == []


def test_an_upload_cannot_bring_its_own_markup(small, github):
    small.write("saved.json", json.dumps({"blocks": [{"Paragraph": [["@team <a href=x>"], True]}]}))
    small.run("comment", "saved.json")
    assert github.comments[0]["body"] == f"{MARKER}\n@\u200bteam \\<a href=x\\>"
