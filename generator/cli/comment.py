from __future__ import annotations

import os

import click

from generator.base.errors import Problem, WfgenError
from generator.base.snapshot import read_file
from generator.cli import console
from generator.output import upload
from generator.output.fitting import fitted_markdown
from generator.output.problems import annotation
from generator.review.comment import Api, NotPosted
from generator.workflow.merge_base import actions_event


@click.command("comment")
@click.argument("file")
@click.option(
    "--author", default="github-actions[bot]", show_default=True, help="The token's login."
)
def command(file: str, author: str) -> None:
    """Keep a saved report as one comment on its pull request.

    For GitHub Actions: it reads GITHUB_TOKEN and the run's event. FILE comes from `wfgen report
    --save`, and is not trusted. A pull request that changes nothing in CI gets no new comment.
    If the comment cannot be posted, it says why and still exits 0.
    """
    try:
        blocks, has_news = upload.loads(read_file(file, file), file)
        api = Api(
            os.environ.get("GITHUB_API_URL", "https://api.github.com"),
            _required("GITHUB_REPOSITORY"),
            _required("GITHUB_TOKEN"),
        )
        number = api.pull_request_of(actions_event())
        state = api.keep_comment(number, fitted_markdown(blocks), author, has_news)
        console.say(f"The comment on pull request {number} is {state}.")
    except (NotPosted, WfgenError, OSError) as reason:
        console.show(
            annotation(Problem(f"The report was not posted: {reason}."), "wfgen", "warning")
        )


def _required(variable: str) -> str:
    if not os.environ.get(variable):
        raise NotPosted(f"{variable} is not set")
    return os.environ[variable]
