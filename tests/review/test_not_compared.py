import pytest

SETTINGS = ".github/matrices/settings.yml"
SOUND = "on: pull_request\njobs:\n  a: {runs-on: x, steps: [run: pytest | tee log]}\n"
BROKEN = "on: [\n"


def reported(repo, side, path, sound, broken):
    """The report of a change in which only `side` has the broken text."""
    before, after = (broken, sound) if side == "base" else (sound, broken)
    repo.write(path, before)
    repo.commit()
    repo.write(path, after)
    data = repo.json("report", "--base", "HEAD")
    assert [(each["side"], each["file"]) for each in data["not_compared"]] == [(side, path)]
    verdict = repo.out("report", "--base", "HEAD").splitlines()[0]
    assert verdict.startswith("Incomplete:")
    assert path.rpartition("/")[2] in verdict
    return data


@pytest.mark.parametrize("side", ["base", "head"])
def test_broken_settings_add_and_mend_nothing(repo, side):
    repo.workflow("ci.yml", SOUND)
    data = reported(repo, side, SETTINGS, "ignore: []\n", "lnit: {}\n")
    assert data["lint"] == {"added": [], "mended": []}


@pytest.mark.parametrize(("side", "status"), [("base", "repaired"), ("head", "broken")])
def test_an_unreadable_workflow_changes_only_its_own_finding(repo, side, status):
    # Its check name clashes with the other's, which is a finding that spans files.
    repo.workflow("twin.yml", SOUND)
    data = reported(repo, side, ".github/workflows/ci.yml", SOUND, BROKEN)
    assert [f["rule"] for found in data["lint"].values() for f in found] == ["invalid-workflow"]
    assert [file["status"] for file in data["workflows"]] == [status]
    assert data["runs"] == []
    assert not any(data["care"]["checks"].values())


@pytest.mark.parametrize("side", ["base", "head"])
def test_an_unreadable_test_file_changes_no_suite(repo, side):
    test = 'register_amd_ci(est_time=5, suite="a")\n'
    assert reported(repo, side, "test/registered/test_a.py", test, "(" + test)["suites"] == []


def test_broken_sources_at_the_base_mend_no_finding(small):
    small.edit("templates/ci.yml.j2", "tox -e", "pytest | tee")
    small.run("render")
    sound = small.read("templates/ci.yml.j2")
    data = reported(small, "base", "templates/ci.yml.j2", sound, sound + "{% if\n")
    assert data["lint"] == {"added": [], "mended": []}
