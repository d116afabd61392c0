"""Two hand-kept copies of one workflow, for the commands that rewrite sources."""

from generator.family.source_file import SourceFile

SOURCES = ".github/matrices/ci"
TEMPLATE = ".github/templates/test.yml.j2"


def job(name, suffix, version, cap=""):
    return f"""
  {name}{suffix}:
    runs-on: gpu
    strategy:
      fail-fast: false{cap}
      matrix:
        part: [0, 1]
    steps:
      - uses: actions/checkout@v4
      - name: Start
        run: start.sh --cuda {version}
      - name: Test
        run: pytest tests/{name}
"""


def copy(suffix, version, names, cap="", note=""):
    listed = "".join(f"\n          - {name}{suffix}" for name in names)
    needs = "".join(f"\n      - {name}{suffix}" for name in names)
    return f"""\
name: Tests{suffix}
{note}on:
  workflow_dispatch:
    inputs:
      only:
        type: choice
        options:{listed}

jobs:{"".join(job(name, suffix, version, cap) for name in names)}
  finish{suffix}:
    needs:{needs}
    runs-on: ubuntu-latest
    steps:
      - run: echo done
"""


OLD = copy("", "12.4", ["unit", "kernels"], note="# test-next.yml is the gate.\n")
NEW = copy("-next", "13.0", ["unit", "deepseek", "kernels"], cap="\n      max-parallel: 1")


def adopt(repo, *files, **options):
    return repo.run("adopt", "--family", "ci", *(files or ("test.yml", "test-next.yml")), **options)


def knobs(repo):
    return SourceFile("", repo.read(f"{SOURCES}/family.yml")).data["knobs"]
