"""Runs the manual's examples. docs/development.md describes the blocks."""

import json
import re
import shlex
import subprocess
import sys

import click
import pytest
from conftest import AMD_JOBS, PROJECT, Repo, copy_own_family, keep_amd_jobs, posix_only

from generator.base.snapshot import WorkTree
from generator.cli.main import COMMANDS, wfgen
from generator.lint.runner import RULES
from generator.rewrite import init
from generator.workflow.model import Workflow
from generator.workflow.validity import faults

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SHOW_EXIT_CODE = "echo $?"
MI35X_NIGHTLY = "nightly-test-1-gpu-mi35x"


def examples(body):
    """Each command with the output that the page shows and its exit code, from `$ echo $?`."""
    parts = [part.partition("\n")[::2] for part in re.split(r"(?m)^\$ ", body)[1:]]
    for (command, shown), (following, code) in zip(parts, [*parts[1:], ("", "")], strict=True):
        if command != SHOW_EXIT_CODE:
            yield command, shown, int(code) if following == SHOW_EXIT_CODE else 0


def run(repo, command):
    """wfgen runs in this process, which is faster, and all else in a shell."""
    program, *arguments = shlex.split(command, comments=True)
    if program == "wfgen" and not {">", "|", "&&"} & set(arguments):
        result = repo.run(*arguments, code=None)
        return result.exit_code, result.output
    command = re.sub(r"\bwfgen\b(?= )", f"{shlex.quote(sys.executable)} -m generator", command)
    done = subprocess.run(
        ["bash", "-c", command], cwd=repo.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    return done.returncode, done.stdout.decode()


def sides(diff):
    """The text that a `diff` block replaces, and what it puts there."""
    lines = diff.splitlines(keepends=True)
    return ("".join(line[1:] for line in lines if line[0] in kept) for kept in (" -", " +"))


def run_blocks(repo, text):
    """The reader starts in a repository, with the files above the first command committed."""
    for language, path, body in BLOCK.findall(text):
        if path and language == "diff":
            repo.edit(path, *sides(body))
        elif path:
            repo.write(path, body.encode())
        for command, shown, code in examples(body) if language == "console" else []:
            if not repo.exists(".git"):
                repo.commit()
            exit_code, output = run(repo, command)
            pattern = r"(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
            assert re.fullmatch(pattern, output), f"$ {command}\n{output}"
            assert exit_code == code, f"$ {command}\n{output}"
            if re.search(r"\bgit commit\b", command):
                assert repo.git("status", "--porcelain") == "", f"$ {command} leaves files out"


@posix_only
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_print_what_the_page_says(repo, page, tmp_path, monkeypatch):
    # Each rule's example has a repository to itself, below.
    text = page.read_text(encoding="utf-8").partition("\n## Rules\n")[0]
    if "$ wfgen init amd" in text:
        starter = copy_own_family(Repo(tmp_path / "starter"))
        keep_amd_jobs(starter, {*AMD_JOBS, "multimodal-gen-test-1-gpu-amd", MI35X_NIGHTLY})
        monkeypatch.setattr(init, "_shipped", lambda name: WorkTree(starter.root))
    run_blocks(repo, text)


@posix_only
@pytest.mark.parametrize("rule", [rule.NAME for rule in RULES])
def test_each_rules_example_gives_that_finding_and_no_other(repo, rule):
    page = (PROJECT / "docs/reference/lint.md").read_text(encoding="utf-8")
    run_blocks(repo, page.split(f"\n### {rule}\n")[1].partition("\n### ")[0])
    assert {finding["rule"] for finding in repo.json("lint")["findings"]} == {rule}


def test_the_readme_shows_the_real_delta_of_the_amd_family(repo):
    blocks = BLOCK.findall(PAGES[0].read_text(encoding="utf-8"))
    (shown,) = [body for language, _, body in blocks if language == "text"]
    keep_amd_jobs(copy_own_family(repo), {MI35X_NIGHTLY}, ["nightly"])
    gate = repo.out("delta", "--workflow", "pr-test-amd-rocm720.yml")
    assert shown in gate
    assert len(gate.splitlines()) <= 20 and "nightly" not in gate
    order = ["+ on.pull_request", "max-parallel", "+ 2 jobs: stage-c-dsv4", "21 jobs renamed"]
    assert sorted(order, key=gate.index) == order


def test_the_workflows_to_copy_are_valid():
    pages = (PROJECT / f"docs/{name}.md" for name in ("github", "bots"))
    blocks = [block for page in pages for block in BLOCK.findall(page.read_text(encoding="utf-8"))]
    workflows = [Workflow(path, body) for _, path, body in blocks if "/workflows/" in path]
    assert len(workflows) >= 2
    assert [fault for workflow in workflows for fault in faults(workflow)] == []


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them of the headings."""
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    paths = [page.relative_to(PROJECT).as_posix() for page in PAGES[1:]]
    assert [path for path in paths if f"({path})" not in prose(PAGES[0])] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_row_has_exactly_its_options_and_formats(name):
    row = re.search(
        rf"(?m)^\| \[`{name}`\].*?\|(.*)\|(.*)\|$", prose(PROJECT / "docs/reference/commands.md")
    )
    parameters = wfgen.get_command(None, name).params
    options = {each.opts[0]: each for each in parameters if isinstance(each, click.Option)}
    formats = options.pop("--format").type.choices if "--format" in options else ["text"]
    assert set(re.findall(r"`(?:[A-Z.]+ )?(--[a-z-]+)", row[1])) == set(options)
    assert {"text", *re.findall(r"\w+", row[2])} == set(formats)


@pytest.mark.parametrize("source", ["family", "settings"])
def test_the_manual_names_every_key_of_the_sources(source):
    keys = set()
    schema = (PROJECT / f"schemas/{source}.schema.json").read_bytes()
    json.loads(schema, object_hook=lambda each: keys.update(each.get("properties", ())) or each)
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert (
        keys and [key for key in keys if not re.search(rf"[`.]{key}[`.\[]| {key}:", manual)] == []
    )


def test_the_manual_names_every_environment_variable():
    code = "".join(file.read_text("utf-8") for file in (PROJECT / "generator").rglob("*.py"))
    names = re.findall(r'(?:environ\.get\(|environ\[|_required\()"([A-Z_]+)"', code)
    page = prose(PROJECT / "docs/reference/commands.md")
    assert names and [name for name in names if f"`{name}`" not in page] == []


def test_the_architecture_names_only_files_that_exist():
    files = [
        file.as_posix() for top in ("generator", "tests") for file in PROJECT.glob(f"{top}/**/*.py")
    ]
    page = (PROJECT / "docs/architecture.md").read_text(encoding="utf-8")
    names = re.findall(r"(?<![\w/])[a-z_/]+\.py", page)
    assert [name for name in names if not any(file.endswith(f"/{name}") for file in files)] == []


@pytest.mark.parametrize(
    "command",
    [
        "survey",
        "report --base HEAD",
        "port",
        "check",
        "delta",
        "lint",
        "lanes",
        "simulate --event push",
    ],
)
def test_the_manual_lists_the_keys_of_a_commands_json(small, command):
    small.commit()
    name, *options = command.split()
    page = (PROJECT / "docs/reference/commands.md").read_text(encoding="utf-8")
    outline = re.search(rf"(?m)^{name}:\n((?: .*\n)+)", page)[1]
    assert set(small.json(name, *options)) == {"version", *re.findall(r"(?m)^  (\w+):", outline)}
