"""Work grows as the input does. It is counted in calls, which a busy machine does not change."""

import cProfile
import pstats

import pytest

from generator.base.snapshot import WorkTree
from generator.workflow.repository import Workflows, renamed_files

FLOWS = ".github/workflows"
SMALL, TIMES = 15, 3


def workflow(jobs, tag):
    steps = "    runs-on: x\n    steps:\n      - uses: actions/checkout@v6\n"
    each = (f"  suite{n}-{tag}:\n{steps}      - run: ./test s{n} {tag}\n" for n in range(jobs))
    return "on: push\njobs:\n" + "".join(each)


def copies(repo, count, jobs):
    names = [f"c{number:03}" for number in range(count)]
    for name in names:
        repo.workflow(f"{name}.yml", workflow(jobs, name))
    return [f"{name}.yml" for name in names]


def adopt_many_copies(repo, size):
    return ["adopt", "--family", "ci", *copies(repo, size // 3, jobs=2)]


def absorb_a_bump_in_many_jobs(repo, size):
    files = copies(repo, 2, jobs=size)
    repo.run("adopt", "--family", "ci", *files)
    repo.commit()
    for file in files:
        repo.edit(f"{FLOWS}/{file}", "@v6", "@v7")
    return ["absorb"]


def delta_of_a_switch_in_many_jobs(repo, size):
    repo.workflow("red.yml", workflow(size, "red"))
    repo.workflow("blue.yml", workflow(size, "blue").replace("x\n", "x\n    timeout-minutes: 5\n"))
    repo.run("adopt", "--family", "ci", "red.yml", "blue.yml")
    return ["delta"]


def port_after_renaming_and_editing_many_files(repo, size):
    files = copies(repo, 2 * size, jobs=2)
    repo.commit()
    for file in files:
        repo.workflow(f"new-{file}", repo.read(f"{FLOWS}/{file}").replace("@v6", "@v7"))
        repo.remove(f"{FLOWS}/{file}")
    return ["port", "--check", "--base", "HEAD"]


def report_of_many_renamed_jobs(repo, size):
    repo.workflow("ci.yml", workflow(6 * size, "red"))
    repo.commit()
    repo.edit(f"{FLOWS}/ci.yml", "  suite", "  batch")
    return ["report", "--base", "HEAD"]


def calls_by_function(repo, arguments):
    with cProfile.Profile(subcalls=False, builtins=False) as profile:
        repo.run(*arguments)
    stats = pstats.Stats(profile).stats
    return {place: calls for place, (_, calls, *_) in stats.items() if "generator" in place[0]}


@pytest.mark.slow
@pytest.mark.parametrize(
    "case",
    [
        adopt_many_copies,
        absorb_a_bump_in_many_jobs,
        delta_of_a_switch_in_many_jobs,
        port_after_renaming_and_editing_many_files,
        report_of_many_renamed_jobs,
    ],
)
def test_no_function_is_called_once_for_each_pair(repo, case):
    counts = []
    for size in (SMALL, TIMES * SMALL):
        each = type(repo)(repo.root / str(size))
        (each.root / FLOWS).mkdir(parents=True)
        counts.append(calls_by_function(each, case(each, size)))
    small, large = counts
    # A quadratic count grows 9 times. What is rarely called may grow by chance.
    often = {place: calls for place, calls in large.items() if calls > TIMES * SMALL**2}
    assert often
    too_often = [place for place, calls in often.items() if calls > 2 * TIMES * small[place]]
    assert not too_often, "\n".join(map(str, too_often))


@pytest.mark.parametrize("have_own_words", [True, False])
def test_each_of_many_renamed_and_edited_files_is_paired(repo, have_own_words):
    count = 100
    before, after = (type(repo)(repo.root / side) for side in ("before", "after"))
    for n in range(count):
        text = workflow(3, "any") + (f"# For w{n}\n" if have_own_words else "")
        before.workflow(f"old-{n:03}.yml", text)
        after.workflow(f"new-{count - n:03}.yml", text.replace("@v6", "@v7"))
    former = renamed_files(*(Workflows(WorkTree(side.root)) for side in (before, after)))
    assert len(set(former.values())) == count
    if have_own_words:
        assert all(int(new[-7:-4]) + int(old[-7:-4]) == count for new, old in former.items())
