"""One `absorb` takes more deleted rows and one-sided cells than it could try one by one."""

import pytest
from conftest import FLOWS
from copies import SOURCES

COUNT = 110
ROWS = f"{SOURCES}/jobs.yml"
FAMILY = """\
version: 1
workflows:
  - {template: ci.yml.j2, output: 'ci-!{{ tag }}.yml'}
knobs:
  tag: {why: Names.}
tables:
  jobs:
    rows: data.jobs
    key: id
    columns:
      minutes: {type: number}
"""
TEMPLATE = """\
on: push
jobs:
{% for job in data.jobs %}
  !{{ job.id }}:
    runs-on: linux
    timeout-minutes: !{{ job.minutes }}
    steps:
      - run: make !{{ job.id }}
{% endfor %}
"""


def row(number):
    return f"- id: job{number}\n  minutes: {100 + number}\n"


@pytest.fixture
def family(repo):
    repo.write(f"{SOURCES}/family.yml", FAMILY)
    repo.write(".github/templates/ci.yml.j2", TEMPLATE)
    repo.write(ROWS, "".join(map(row, range(COUNT + 1))))
    for name in ("old", "new"):
        repo.write(f"{SOURCES}/overlays/{name}.yml", f"tag: {name}\n")
    repo.run("render")
    repo.commit()
    return repo


@pytest.mark.slow
def test_the_rows_of_deleted_jobs_go(family):
    for path in (f"{FLOWS}/ci-old.yml", f"{FLOWS}/ci-new.yml"):
        family.write(path, family.read(path).partition("  job1:")[0])
    family.run("absorb")
    assert family.read(ROWS) == row(0)
    family.run("check")


def test_cells_that_one_variant_changed_share_a_switch(family):
    path = f"{FLOWS}/ci-new.yml"
    edited = family.read(path).replace("minutes: 1", "minutes: 3")
    family.write(path, edited)
    family.run("absorb", "--why", "It is slower.")
    assert family.read(ROWS).count("if own_minutes:") == 100
    assert family.read(f"{SOURCES}/family.yml").count("It is slower.") == 1
    assert family.read(path) == edited
    family.run("check")
