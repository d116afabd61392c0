"""Any change of behaviour shows in the report, and a change of layout never does."""

import copy
import json
import random

import pytest
from ruamel.yaml import YAML

FILES = {
    ".github/workflows/ci.yml": """\
name: CI
run-name: CI of ${{ github.ref_name }}
on:
  pull_request: {types: [opened, synchronize], paths: ["src/**", "!src/docs/**"]}
  schedule: [{cron: "0 3 * * *"}]
  workflow_dispatch:
    inputs:
      depth: {type: choice, default: quick, options: [quick, full], required: true}
permissions: {contents: read, checks: write}
concurrency: {group: "ci-${{ github.ref }}", cancel-in-progress: true}
env: {LEVEL: high, RETRIES: 2}
defaults: {run: {shell: bash, working-directory: src}}
jobs:
  build:
    runs-on: [self-hosted, gpu]
    timeout-minutes: 30
    container: {image: "base:22", options: --shm-size 8g, volumes: ["/a:/a", "/b:/b"]}
    services: {db: {image: "postgres:16", ports: ["5432:5432"]}}
    outputs: {version: "${{ steps.make.outputs.version }}"}
    strategy:
      fail-fast: false
      max-parallel: 2
      matrix:
        os: [linux, mac]
        python: ["3.10", "3.12"]
        include: [{os: linux, extra: first}, {os: linux, extra: second}]
        exclude: [{os: mac, python: "3.10"}]
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 1, submodules: true}
      - id: make
        name: Make
        run: "make clean\\nmake all\\nmake install\\n"
        env: {CC: gcc}
      - uses: ./tools/checks
        if: github.event_name == 'schedule' && !cancelled()
        continue-on-error: false
  publish:
    needs: [build, verify]
    runs-on: small
    environment: production
    steps: [{run: make release}, {run: make announce}]
  verify:
    uses: ./.github/workflows/called.yml
    with: {strict: true}
    secrets: {token: "${{ secrets.TOKEN }}"}
""",
    ".github/workflows/called.yml": """\
on:
  workflow_call:
    inputs: {strict: {type: boolean, default: false}}
    secrets: {token: {required: true}}
jobs:
  verify:
    runs-on: small
    steps: [{run: make verify}, {uses: ./tools/bot, with: {mode: loud}}]
""",
    "tools/checks/action.yml": """\
name: Checks
inputs:
  target: {default: unit, required: false}
  shards: {default: 4}
outputs: {count: {value: "${{ steps.test.outputs.count }}"}}
runs:
  using: composite
  steps:
    - {uses: actions/setup-python@v5, with: {python-version: "3.12", cache: pip}}
    - id: test
      if: inputs.target != 'none'
      shell: bash
      run: "pip install .\\npytest ${{ inputs.target }}\\n"
      env: {CI: true}
""",
    "tools/bot/action.yml": """\
name: Bot
inputs: {mode: {default: quiet}}
runs:
  using: docker
  image: docker://bot:1
  args: [--mode, "${{ inputs.mode }}"]
  post-if: always()
""",
}
UNCHANGED = "No workflow changes.\n"
# Lists whose order means nothing, and mappings whose order names checks.
SETS = {"types", "needs", "runs-on"}
ORDERED = {"matrix", "include"}


def nodes(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from nodes(item, (*path, key))


def holder(document, path):
    for key in path[:-1]:
        document = document[key]
    return document


def mutations(document):
    """Each as a path, its new value (None removes it), and a word that the report must have."""
    for path, value in list(nodes(document))[1:]:
        if len(holder(document, path)) > 1:
            yield path, None, ""
        if isinstance(value, bool):
            yield path, not value, str(not value).lower()
        elif isinstance(value, int):
            yield path, value + 731, str(value + 731)
        elif isinstance(value, str):
            yield path, value.rstrip() + "_mutant", "_mutant"
            if value.count("\n") > 1:
                yield path, "".join(reversed(value.splitlines(keepends=True))), ""
        elif isinstance(value, dict):
            yield path, value | {"mutant": "x"}, "mutant"
            if path[-1] == "matrix":
                yield path, dict(reversed(value.items())), "matrix"
        else:
            new = {"run": "mutant"} if isinstance(value[0], dict) else "mutant"
            yield path, [*value, new], "mutant"
            if len(value) > 1 and path[-1] not in SETS:
                yield path, value[::-1], ""


def relaid(value, rng, path=()):
    if isinstance(value, dict):
        items = [(key, relaid(item, rng, (*path, key))) for key, item in value.items()]
        return dict(items if ORDERED & set(path) else rng.sample(items, len(items)))
    if isinstance(value, list):
        items = [relaid(item, rng, (*path, index)) for index, item in enumerate(value)]
        return rng.sample(items, len(items)) if path[-1] in SETS else items
    if rng.random() < 0.5:
        return value
    if path[-1] in ("if", "post-if"):
        return f"${{{{ {value} }}}}"
    is_text = path[-2:-1] == ("env",) or ("steps" in path and "with" in path)
    if not isinstance(value, str):
        return json.dumps(value) if is_text or path[-2:] == ("shards", "default") else value
    return value.replace("${{ ", "${{").replace(" }}", "   }}")


def write(repo, path, document, rng):
    """In one of the many ways to spell the same YAML."""
    yaml = YAML(typ="safe", pure=True)
    yaml.sort_base_mapping_type_on_output = False
    yaml.default_flow_style = rng.choice([True, False, None])
    yaml.width = rng.choice([60, 4096])
    yaml.dump(document, repo.root / path)
    text = rng.choice([repo.read(path), json.dumps(document, indent=rng.choice([None, 4]))])
    text = rng.choice(["", "\ufeff", "---\n", "# A comment\n\n"]) + text
    repo.write(path, text.replace("\n", rng.choice(["\n", "\r\n"])).encode())


@pytest.fixture
def documents(repo):
    for path, text in FILES.items():
        repo.write(path, text)
    repo.commit()
    return {path: YAML(typ="safe", pure=True).load(text) for path, text in FILES.items()}


@pytest.mark.seeds(20, quick=[1, 2, 4, 6, 7, 8, 10, 15, 16, 17, 19])
def test_a_change_of_behaviour_shows(repo, documents, seed):
    rng = random.Random(seed)
    choices = [(file, *each) for file in documents for each in mutations(documents[file])]
    for file, path, value, word in rng.sample(choices, 5):
        mutant = copy.deepcopy(documents[file])
        holder(mutant, path)[path[-1]] = value
        if value is None:
            del holder(mutant, path)[path[-1]]
        write(repo, file, mutant, rng)
        verdict, _, rest = repo.out("report", "--base", "HEAD", "--all").partition("\n")
        name = file.split("/")[-1 if "workflows" in file else -2]
        assert "no workflow changes" not in verdict.lower(), (path, value)
        assert name in rest and word in rest, (path, value, rest)
        repo.write(file, FILES[file])


@pytest.mark.seeds(10, quick=[1])
def test_a_change_of_layout_never_shows(repo, documents, seed):
    rng = random.Random(seed)
    for file, document in documents.items():
        write(repo, file, relaid(document, rng), rng)
    assert repo.out("report", "--base", "HEAD", "--all") == UNCHANGED


INLINE = """\
on: pull_request
permissions: {contents: read, packages: write}
env: {LEVEL: high}
defaults: {run: {shell: bash, working-directory: core}}
jobs:
  test:
    if: github.actor != 'bot'
    runs-on: small
    steps:
      - uses: actions/checkout@v4
      - id: make
        run: make all --fast | tee log
        env: {TOKEN: "${{ secrets.TOKEN }}"}
      - {run: make docs, if: github.ref_name == 'main', env: {TOKEN: "${{ secrets.TOKEN }}"}}
      - run: make test TAG=${{ steps.make.outputs.tag }}
"""
# The same job, moved into a called workflow, with two of its steps in an action.
MOVED = {
    ".github/workflows/ci.yml": """\
on: pull_request
permissions: {contents: read, packages: write}
jobs:
  test:
    if: github.actor != 'bot'
    uses: ./.github/workflows/test.yml
    with: {flags: --fast, docs: "${{ github.ref_name == 'main' }}"}
    secrets: {key: "${{ secrets.TOKEN }}"}
""",
    ".github/workflows/test.yml": """\
on:
  workflow_call:
    inputs: {flags: {type: string}, docs: {type: boolean}, runner: {type: string, default: small}}
    secrets: {key: {required: false}}
env: {LEVEL: high}
jobs:
  test:
    runs-on: ${{ inputs.runner }}
    defaults: {run: {shell: bash, working-directory: ./core}}
    steps:
      - uses: actions/checkout@v4
      - id: build
        uses: ./tools/build
        with: {flags: "all ${{ inputs.flags }}", docs: "${{ inputs.docs }}"}
        env: {TOKEN: "${{ secrets.key }}"}
      - run: make test TAG=${{ steps.build.outputs.label }}
""",
    "tools/build/action.yml": """\
name: Build
inputs: {flags: {}, docs: {}}
outputs: {label: {value: "${{ steps.make.outputs.tag }}"}}
runs:
  using: composite
  steps:
    - id: make
      run: make ${{ inputs.flags }} | tee log
      shell: bash
      working-directory: core
    - {run: make docs, if: inputs.docs == 'true', shell: bash, working-directory: core}
""",
}
CALLER, CALLEE, ACTION = MOVED
# Each is a file, the path of a key to remove, and a word of the loss that follows.
LOSSES = [
    (CALLER, ("jobs", "test", "secrets"), "TOKEN"),
    (CALLER, ("jobs", "test", "with", "flags"), "--fast"),
    (CALLER, ("jobs", "test", "with", "docs"), "make docs"),
    (CALLER, ("jobs", "test", "if"), "github.actor != 'bot'"),
    (CALLER, ("permissions", "packages"), "packages: write"),
    (CALLEE, ("env",), "LEVEL"),
    (CALLEE, ("jobs", "test", "defaults"), "core"),
    (CALLEE, ("jobs", "test", "steps", 1, "env"), "TOKEN"),
    (CALLEE, ("jobs", "test", "steps", 1, "id"), "steps.make.outputs.tag"),
    (ACTION, ("outputs",), "steps.make.outputs.tag"),
    (ACTION, ("runs", "steps", 0, "working-directory"), "core"),
    (ACTION, ("runs", "steps", 1), "make docs"),
]


def write_side(repo, files, rng, lost=(None, ())):
    for file, text in files.items():
        document = YAML(typ="safe", pure=True).load(text)
        if file == lost[0]:
            del holder(document, lost[1])[lost[1][-1]]
        repo.write(file, "")
        write(repo, file, relaid(document, rng), rng)


@pytest.mark.seeds(6, quick=[0, 1])
def test_a_faithful_move_never_shows_a_change(repo, seed):
    rng = random.Random(seed)
    old, new = rng.sample([{CALLER: INLINE}, MOVED], 2)
    write_side(repo, old, rng)
    repo.commit()
    for file in old:
        repo.remove(file)
    write_side(repo, new, rng)
    report = repo.json("report", "--base", "HEAD")
    assert [move["changes"] for move in report["moves"]] == [[]]
    assert report["care"]["lost_in_moves"] == []


@pytest.mark.seeds(4, quick=[0])
def test_any_loss_in_a_move_shows(repo, seed):
    rng = random.Random(seed)
    write_side(repo, {CALLER: INLINE}, rng)
    repo.commit()
    for file, path, word in LOSSES:
        write_side(repo, MOVED, rng, (file, path))
        report = repo.json("report", "--base", "HEAD")
        assert report["moves"][0]["changes"], path
        assert word in [loss["name"] for loss in report["care"]["lost_in_moves"]], path
