import gc
import json
import os
import posixpath
import re
import shutil
import subprocess
import tempfile
import textwrap
from functools import cache, wraps
from pathlib import Path

import pytest
from click.testing import CliRunner
from copies import NEW, OLD

from generator.base.snapshot import WorkTree
from generator.base.writing.state import digest
from generator.cli.main import wfgen
from generator.family.project import Project

PROJECT = Path(__file__).parent.parent
FLOWS = ".github/workflows"
IN_MEMORY = "/dev/shm"
# As the command does: looking for cycles more often would take a good part of the time.
gc.set_threshold(500_000)
# Scratch repositories are quicker in memory. Some tests run a script there, which may be forbidden.
if os.access(IN_MEMORY, os.W_OK) and not os.statvfs(IN_MEMORY).f_flag & os.ST_NOEXEC:
    tempfile.tempdir = IN_MEMORY
# Windows has no terminal device or processor timer, links take a privilege, and `bash` may be WSL.
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX system")

TEMPLATE = """\
on: push
jobs:
  test!{{ suffix }}:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - name: Test
        run: tox -e py!{{ python }}
"""
FAMILY = """\
version: 1
workflows:
  - template: ci.yml.j2
    output: ci!{{ suffix }}.yml
knobs:
  suffix: {default: "", why: Names must be unique.}
  python: {why: One version each.}
"""


def pytest_runtest_logstart():
    # What outlives a test is mostly code and caches, so the collector need not look at it again.
    if gc.get_count()[0] > 1_000:
        gc.collect()
        gc.freeze()


def pytest_generate_tests(metafunc):
    if seeds := metafunc.definition.get_closest_marker("seeds"):
        (count,), times = seeds.args, int(os.environ.get("WFGEN_FUZZ", "0"))
        quick = seeds.kwargs.get("quick", range(count))
        metafunc.parametrize("seed", range(count * times) if times else quick)


def slow_case(*arguments, **options):
    """One case of a parametrized test, which `make test` leaves to `make slow`."""
    return pytest.param(*arguments, marks=pytest.mark.slow, **options)


def files_in(folder, without=None):
    """The content of each file below the folder, by its relative path."""
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != without]
        prefix = f"{parent}/"[len(str(folder)) + 1 :].replace(os.sep, "/")
        for name in names:
            if name != without and (file := Path(parent, name)).is_file():
                found[prefix + name] = file.read_bytes()
    return found


def write_files(folder, files):
    for parent in {posixpath.dirname(path) for path in files}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    for path, data in files.items():
        (folder / path).write_bytes(data)


@cache
def _empty_git_folder():
    """What `git init` makes. A copy of it is quicker than another run of git."""
    folder = tempfile.TemporaryDirectory()
    with tempfile.TemporaryDirectory() as work_tree:
        options = ["-q", "-b", "main", "--template=", f"--separate-git-dir={folder.name}"]
        subprocess.run(["git", "init", *options, work_tree], check=True)
    return folder


class Repo:
    """A scratch repository that is used through the command line."""

    def __init__(self, root):
        self.root = root

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    def workflow(self, name, text):
        return self.write(f"{FLOWS}/{name}", text)

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def exists(self, path):
        return (self.root / path).exists()

    def remove(self, path):
        (self.root / path).unlink()

    def edit(self, path, old, new, count=-1):
        text = self.read(path)
        assert old in text
        (self.root / path).write_bytes(text.replace(old, new, count).encode())

    def append(self, path, text):
        (self.root / path).write_bytes((self.read(path) + text).encode())

    def files(self):
        return files_in(self.root, without=".git")

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *arguments], cwd=self.root, check=check, capture_output=True)
        return done.stdout.decode()

    def commit(self):
        if not self.exists(".git"):
            shutil.copytree(_empty_git_folder().name, self.root / ".git")
        self.git("add", "-A")
        # Git would start one more process after each commit, to see if the repository needs packing.
        self.git("-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", "step")

    def run(self, *arguments, code=0):
        result = CliRunner().invoke(
            wfgen, ["-C", str(self.root), *arguments], catch_exceptions=False
        )
        assert code is None or result.exit_code == code, result.output
        return result

    def out(self, *arguments, code=0):
        return self.run(*arguments, code=code).stdout

    def error(self, *arguments):
        """The message of a refusal, which must have changed nothing."""
        before = self.files()
        message = self.run(*arguments, code=2).stderr
        assert self.files() == before
        return message

    def json(self, *arguments):
        return json.loads(self.out(*arguments, "--format", "json", code=None))


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # No test survives a power cut, so none need wait for the disk.
    monkeypatch.setattr(os, "fsync", lambda _: None)
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "GIT_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    # Git for Windows sets core.autocrlf there.
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "tests")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "tests@example.invalid")
    (tmp_path / "a repo/.github").mkdir(parents=True)
    return Repo(tmp_path / "a repo")


def prepared(build):
    """Make a fixture of a function that only changes the repository which it is given.

    The function runs once. Later tests get a copy of what it wrote, which is much quicker.
    """

    @wraps(build)
    def fixture(**fixtures):
        (repo,) = fixtures.values()
        return _prepare(repo, build)

    return pytest.fixture(fixture)


_PREPARED = {}


def _prepare(repo, build, *arguments):
    # Outside git, wfgen remembers its output in a cache folder that is named after the repository.
    state = Path(os.environ["XDG_CACHE_HOME"], "wfgen", digest(os.fsencode(repo.root)))
    key = (build, arguments, frozenset(repo.files().items()))
    if key not in _PREPARED:
        build(repo, *arguments)
        _PREPARED[key] = files_in(repo.root), files_in(state)
        return repo
    for folder, files in zip((repo.root, state), _PREPARED[key], strict=True):
        present = files_in(folder)
        for path in present.keys() - files.keys():
            (folder / path).unlink()
        write_files(folder, dict(files.items() - present.items()))
    return repo


@prepared
def small(repo):
    """A rendered family of two variants, `new` and `old`."""
    repo.write("templates/ci.yml.j2", TEMPLATE)
    repo.write("matrices/f/family.yml", FAMILY)
    repo.write("matrices/f/overlays/old.yml", "python: 3.9\n")
    repo.write("matrices/f/overlays/new.yml", "suffix: -new\npython: 3.10\n")
    repo.run("render")


@prepared
def pair(repo):
    """Two hand-kept copies, committed."""
    repo.workflow("test.yml", OLD)
    repo.workflow("test-next.yml", NEW)
    repo.commit()


# Each job adds to each test's time, so `amd` has only these, and those that `amd_jobs` marks.
# Without a nightly job, it has no nightly workflow.
AMD_JOBS = {
    "stage-a-test-1-gpu-small-amd",
    "stage-b-test-1-gpu-large-amd",
    "stage-c-dsv4-pro-fp4-amd-mi35x",
    "extra-a-test-1-gpu-small-amd",
}
AMD_ROW = re.compile(r"^  - (?:\{|.*\n    )?id: ([\w-]+).*\n(?:    .*\n)*", re.MULTILINE)
AMD_NIGHTLY = (
    "  - template: nightly-test-amd.yml.j2\n    output: nightly-test-amd!{{ suffix }}.yml\n"
)


def copy_own_family(repo):
    for part in ("templates", "matrices", ".github"):
        shutil.copytree(PROJECT / part, repo.root / part, dirs_exist_ok=True)
    return repo


@pytest.fixture
def amd(repo, request):
    """This project's own family, with a few of its jobs."""
    marks = request.node.iter_markers("amd_jobs")
    return _prepare(repo, _write_amd, frozenset(AMD_JOBS.union(*(mark.args for mark in marks))))


def keep_amd_jobs(repo, jobs, tables=("jobs", "nightly")):
    for path in (f"matrices/amd/{table}.yml" for table in tables):
        text = AMD_ROW.sub(lambda row: row[0] if row[1] in jobs else "", repo.read(path))
        repo.write(path, text.encode())


def _write_amd(repo, jobs):
    keep_amd_jobs(copy_own_family(repo), jobs)
    if not any(job.startswith("nightly") for job in jobs):
        repo.edit("matrices/amd/nightly.yml", "\njobs:\n", "\njobs: []\n")
        repo.edit("matrices/amd/family.yml", AMD_NIGHTLY, "")
        for file in repo.root.glob(f"{FLOWS}/nightly-*"):
            file.unlink()
    for path, output in Project(WorkTree(repo.root)).outputs.items():
        repo.write(path, output.data)


@pytest.fixture
def conformance():
    """GitHub's own test data, which is not part of this repository."""
    if not os.environ.get("WFGEN_CONFORMANCE"):
        pytest.skip("WFGEN_CONFORMANCE is not set")
    return Path(os.environ["WFGEN_CONFORMANCE"])
