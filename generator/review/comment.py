"""Keeps one comment on a pull request up to date, through GitHub's REST API."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Iterator
from email.message import Message
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from generator.workflow.model import as_list, dig

MARKER = "<!-- wfgen report -->"
_ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 130
_MOST_PAGES = 100


class NotPosted(Exception):
    """Says why. It is never a reason to fail the job."""


class Api:
    def __init__(self, base_url: str, repository: str, token: str) -> None:
        self._base_url = base_url.rstrip("/")
        self._url = f"{self._base_url}/repos/{repository}"
        self._token = token

    def pull_request_of(self, event: Any) -> int:
        """Asked of GitHub, because a number in the upload could name any pull request."""
        if isinstance(number := dig(event, "pull_request", "number"), int):
            return number
        run = dig(event, "workflow_run")
        if not run:
            raise NotPosted("this run belongs to no pull request")
        head = f"{dig(run, 'head_repository', 'owner', 'login')}:{dig(run, 'head_branch')}"
        for pull in self._pages("pulls", state="open", head=head):
            if dig(pull, "head", "sha") == dig(run, "head_sha"):
                return int(pull["number"])
        raise NotPosted("no open pull request has the reported commit as its head any more")

    def keep_comment(self, number: int, text: str, author: str, has_news: bool) -> str:
        """Returns "created", "updated", "unchanged" or "not needed"."""
        body = f"{MARKER}\n{text}"
        for comment in self._pages(f"issues/{number}/comments"):
            # Anyone can paste the marker, and the bot's other workflows comment too.
            if dig(comment, "user", "login") == author and str(comment.get("body")).startswith(
                MARKER
            ):
                if comment["body"] == body:
                    return "unchanged"
                self._request(
                    "PATCH", f"{self._url}/issues/comments/{comment['id']}", {"body": body}
                )
                return "updated"
        if not has_news:
            return "not needed"
        self._request("POST", f"{self._url}/issues/{number}/comments", {"body": body})
        return "created"

    def _pages(self, path: str, **query: str) -> Iterator[Any]:
        url = f"{self._url}/{path}?{urlencode({**query, 'per_page': 100})}"
        for _ in range(_MOST_PAGES):
            items, headers = self._request("GET", url)
            yield from as_list(items)
            following = re.search(r'<([^>]+)>;\s*rel="next"', headers.get("Link", ""))
            if not following:
                return
            url = following[1]
            if not url.startswith(f"{self._base_url}/"):
                raise NotPosted("the next page is on another host, which must not see the token")
        raise NotPosted(f"there are more than {_MOST_PAGES} pages of comments")

    def _request(
        self, method: str, url: str, payload: Any = None, attempt: int = 1
    ) -> tuple[Any, Message]:
        headers = {
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
            "User-Agent": "wfgen",
        }
        try:
            request = Request(url, payload and json.dumps(payload).encode(), headers, method=method)
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
            with urlopen(request, timeout=30) as response:
                return json.load(response), response.headers
        except HTTPError as error:
            wait = _seconds_to_wait(error, attempt)
            if wait is None or wait > _LONGEST_WAIT_SECONDS or attempt == _ATTEMPTS:
                raise NotPosted(_refusal(error.code, limited=wait is not None)) from None
            time.sleep(wait)
            return self._request(method, url, payload, attempt + 1)
        except (OSError, HTTPException, ValueError) as error:
            raise NotPosted(f"GitHub gave no usable answer ({error})") from None


def _seconds_to_wait(error: HTTPError, attempt: int) -> float | None:
    """None if the refusal is not a rate limit."""
    if error.code not in (403, 429):
        return None
    if (after := error.headers.get("retry-after", "")).isdigit():
        return int(after)
    reset = error.headers.get("x-ratelimit-reset", "")
    if error.headers.get("x-ratelimit-remaining") == "0" and reset.isdigit():
        return max(int(reset) - time.time(), 0)
    return 60 * attempt if error.code == 429 or b"rate limit" in error.read() else None


def _refusal(status: int, limited: bool) -> str:
    if limited:
        return "GitHub's rate limit is used up"
    if status in (401, 403, 404):
        return f"GitHub answered {status}; the job needs `pull-requests: write`"
    return f"GitHub answered {status}"
