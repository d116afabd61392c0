"""`lint --base`, `--rule` and `--format sarif`."""

import json
import os
import shutil
from pathlib import Path

import jsonschema
import pytest
from click.shell_completion import ShellComplete
from conftest import FLOWS

from generator.cli.main import wfgen


def flow(*scripts, job="a"):
    steps = "".join(f"      - run: {script}\n" for script in scripts)
    return f"on: push\njobs:\n  {job}:\n    runs-on: x\n    steps:\n      - uses: actions/checkout@v4\n{steps}"


def found(repo, *arguments, key="about"):
    return [finding[key] for finding in repo.json("lint", *arguments)["findings"]]


@pytest.fixture
def old(repo):
    repo.workflow("w.yml", flow("pytest || true", "bash ci/old.sh"))
    repo.commit()
    return repo


def test_only_new_findings_show_and_fail(old):
    assert old.out("lint", "--strict", "--base", "HEAD") == (
        "1 workflow: no findings since the base. Left out: 2 older findings.\n"
    )
    old.workflow("w.yml", flow("bash ci/new.sh", "pytest || true", "bash ci/old.sh"))
    old.run("lint", "--strict", "--base", "HEAD", code=1)
    assert found(old, "--base", "HEAD") == ["ci/new.sh"]
    assert old.json("lint", "--base", "HEAD")["left_out"] == 2


def test_the_base_is_the_merge_base(old):
    old.git("branch", "topic")
    old.workflow("w.yml", flow("make"))
    old.commit()
    old.git("checkout", "-q", "topic")
    assert found(old, "--base", "main") == []
    assert "nowhere" in old.error("lint", "--base", "nowhere")


@pytest.mark.parametrize("files", [(), ("moved.yml",)])
def test_a_renamed_file_and_job_bring_nothing_new(old, files):
    old.remove(f"{FLOWS}/w.yml")
    old.workflow("moved.yml", "\n\n" + flow("pytest || true", "bash ci/old.sh", job="b"))
    assert old.json("lint", "--base", "HEAD", *files) == {
        "version": 1,
        "findings": [],
        "left_out": 2,
    }


def test_of_two_like_findings_in_a_job_the_added_one_is_new(old):
    old.workflow("w.yml", flow("pytest gpu || true", "pytest || true", "bash ci/old.sh"))
    assert found(old, "--base", "HEAD", key="line") == [7]


def test_an_error_is_new_although_another_in_its_job_was_mended(repo):
    repo.workflow("w.yml", flow("make") + "    needs: gone\n")
    repo.commit()
    repo.run("lint", "--base", "HEAD")
    repo.workflow("w.yml", flow("make") + "    timeout-minutes: [1]\n")
    repo.run("lint", "--base", "HEAD", code=1)


def test_a_deleted_script_is_new_in_an_untouched_workflow(repo):
    repo.workflow("w.yml", flow("bash " + repo.write("ci/run.sh", "make\n")))
    repo.commit()
    repo.remove("ci/run.sh")
    assert found(repo, "--base", "HEAD") == ["ci/run.sh"]


def test_a_file_outside_the_workflows_folder_is_compared_too(old):
    old.write("drafts/w.yml", flow("tox || true"))
    assert found(old, "--base", "HEAD", "drafts/w.yml") == ["tox"]
    old.commit()
    assert found(old, "--base", "HEAD", "drafts/w.yml") == []


def test_a_base_that_cannot_be_linted_hides_nothing(old):
    settings = old.write(".github/matrices/settings.yml", "ignore: 3\n")
    old.commit()
    old.remove(settings)
    result = old.run("lint", "--base", "HEAD")
    assert "every finding counts as new" in result.stderr
    assert "2 warnings" in result.stdout


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_reads_the_base_and_not_the_disk(repo):
    repo.workflow("w.yml", flow("make"))
    repo.commit()
    repo.workflow("w.yml", flow("make ${{ github.shaa }}"))
    assert found(repo, "--base", "HEAD", "--rule", "actionlint") == ["expression"]


def test_rules_are_picked_by_name(old):
    assert found(old, "--rule", "missing-file") == ["ci/old.sh"]
    assert len(found(old, "--rule", "missing-file", "--rule", "swallowed-failure")) == 2
    assert old.json("lint", "--rule", "missing-file", "--base", "HEAD", "w.yml")["left_out"] == 1
    assert "Did you mean 'missing-file'?" in old.error("lint", "--rule", "missing-files")
    assert "\n  timeout-order\n" in old.error("lint", "--rule", "zzz")
    offered = ShellComplete(wfgen, {}, "wfgen", "").get_completions(["lint", "--rule"], "swal")
    assert [each.value for each in offered] == ["swallowed-failure"]


def test_only_exceptions_to_the_picked_rules_can_be_unused(repo):
    excepted = "# wfgen: ignore[swallowed-failure, timeout-order] Watched.\n"
    repo.workflow("w.yml", excepted + flow("pytest || true"))
    assert found(repo, "--rule", "missing-file") == []
    assert found(repo, "--rule", "timeout-order") == ["timeout-order"]
    assert found(repo, "--rule", "unused-exception") == ["timeout-order"]


def test_many_findings_end_with_the_ways_to_start_small(old):
    assert "--base" not in old.out("lint")
    old.workflow("w.yml", flow(*(f"bash ci/{number}.sh" for number in range(10))))
    last = old.out("lint").splitlines()[-1]
    assert all(way in last for way in ("--base", "--rule", "wfgen: ignore"))


def sarif_results(repo, *arguments):
    """The results, from a log that has everything which code scanning requires."""
    log = json.loads(repo.out("lint", "--format", "sarif", *arguments, code=None))
    assert (set(log), log["version"]) == ({"$schema", "version", "runs"}, "2.1.0")
    if schema := os.environ.get("WFGEN_SARIF_SCHEMA"):
        jsonschema.validate(log, json.loads(Path(schema).read_bytes()))
    (run,) = log["runs"]
    assert run["tool"]["driver"]["name"] == "wfgen"
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    for rule in rules.values():
        for key in ("shortDescription", "fullDescription", "help"):
            assert 0 < len(rule[key]["text"]) <= 1024
    for result in run["results"]:
        assert result["ruleId"] in rules
        assert result["level"] in ("error", "warning")
        assert result["message"]["text"]
        for location in result["locations"] + result["relatedLocations"]:
            region = location["physicalLocation"]["region"]
            assert 1 <= region["startLine"] <= region["endLine"]
            assert 1 <= region["startColumn"] <= region["endColumn"]
    assert len(set(fingerprints(run["results"]))) == len(run["results"])
    return run["results"]


def fingerprints(results):
    return [result["partialFingerprints"]["primaryLocationLineHash"] for result in results]


def test_sarif_with_no_findings_has_an_empty_list(old):
    assert sarif_results(old, "--base", "HEAD") == []


def test_sarif_encodes_paths_and_keeps_messages_text(repo):
    repo.workflow("a b#é.yml", flow("make") + "    needs: '[x](1){0}'\n")
    (result,) = sarif_results(repo)
    assert result["level"] == "error"
    assert r"\[x\](1){{0}}" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": f"{FLOWS}/a%20b%23%C3%A9.yml"},
        "region": {"startLine": 8, "startColumn": 5, "endLine": 8, "endColumn": 23},
    }


def test_fingerprints_outlive_moved_lines_and_tell_like_findings_apart(old):
    before = fingerprints(sarif_results(old))
    old.workflow("w.yml", flow("make", "pytest -x || true", "bash ci/old.sh", "pytest || true"))
    assert fingerprints(sarif_results(old))[:-1] == before


def test_sarif_links_to_the_templates_line(small):
    small.edit("templates/ci.yml.j2", "python }}", "python }} || true")
    small.run("render")
    (result,) = sarif_results(small)
    assert "Rendered from [templates/ci.yml.j2:9](1)." in result["message"]["text"]
    source = result["relatedLocations"][0]
    assert (source["id"], source["physicalLocation"]["region"]["startLine"]) == (1, 9)
    assert source["physicalLocation"]["artifactLocation"]["uri"] == "templates/ci.yml.j2"


@pytest.mark.parametrize(("count", "others"), [(3, "w0.yml, w2.yml"), (9, "w5.yml and 3 more")])
def test_a_finding_lists_the_other_workflows_and_not_its_own(repo, count, others):
    for number in range(count):
        repo.workflow(f"w{number}.yml", flow("make") + "concurrency: one\n")
    (message,) = found(repo, "w1.yml", key="message")
    assert f"{others} cancel each other" in message
    assert message.count("w1.yml") == 1
