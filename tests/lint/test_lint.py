"""Each rule's main case is its example in docs/reference/lint.md. These are the edges, and the false alarms."""

import json
import shutil
import textwrap

import pytest
from conftest import FLOWS

CHECKOUT = "{uses: actions/checkout@v4}"


def found(repo, *arguments):
    return [(f["rule"], f["job"]) for f in repo.json("lint", *arguments)["findings"]]


def with_script(repo, script, step="", job=""):
    head = f"on: push\njobs:\n  a:\n    runs-on: x\n    {job}\n    steps:\n      - {CHECKOUT}\n      - name: x\n        {step}\n        run: |\n"
    repo.workflow("w.yml", head + textwrap.indent(script, " " * 10) + "\n")
    return [rule for rule, _ in found(repo)]


def with_jobs(repo, jobs, on="push", name="w.yml", top=""):
    plain = "runs-on: x, steps: [run: make]"
    lines = [
        f"  {job}: {{{body if 'steps:' in body or body.startswith('uses') else ', '.join(filter(None, [body, plain]))}}}"
        for job, body in jobs.items()
    ]
    repo.workflow(name, "\n".join([f"on: {on}", top, "jobs:", *lines, ""]))


@pytest.mark.parametrize(
    ("script", "swallowed"),
    [
        ("pytest || true", True),
        ("pytest || echo failed", True),
        ("docker exec c bash -c 'cd t && python3 -m pytest || :'", True),
        ("pytest ${{ vars.x && '|| true' || '' }}", True),
        ("pytest || C=$?\necho $C", True),
        ("pytest || C=$?\nif [ $X ]; then\n  exit 0\nfi\nexit $C", True),
        ("set +e\npytest\nexit 0", True),
        ("pytest && echo ok\necho done", True),
        ("(cd t && pytest) || true", True),
        ("if ! pytest; then echo bad; fi", True),
        ("pytest || C=$?\nif [ $C != 0 ]; then echo bad; fi", True),
        ("for i in 1 2; do pytest && exit 0; done\nexit 1", False),
        ("pytest || true\npytest --lf", False),
        ("ctest -N | tail -1\ncargo test --no-run || true", False),
        ("npm test 2>&1 | tee log", True),
        ("pytest || C=$?\necho done || true\nexit ${C:-0}", False),
        ("pytest || C=$?\nif [ $C = 5 ]; then exit 0; fi\nexit $C", False),
        ("set +e\npytest\nC=$?\necho c=$C >> $GITHUB_OUTPUT", False),
        ("set -euo pipefail\npytest | tee log", False),
        ("pytest | tee log\nexit ${PIPESTATUS[0]}", False),
        ("pytest || pytest --last-failed", False),
        ("pytest || { cat log; exit 1; }", False),
        ("cd t && pytest\necho done", False),
        ("pytest\nexit 0", False),
        ("if ! pytest; then exit 1; fi", False),
        ("pip install pytest || true\npytest --version || true\npkill -f pytest || true", False),
        ("cat <<END\npytest || true\nEND\n# pytest || true", False),
    ],
)
def test_swallowed_failures(repo, script, swallowed):
    assert with_script(repo, script) == ["swallowed-failure"] * swallowed


@pytest.mark.parametrize(
    ("script", "missing"),
    [
        ("bash ci/old.sh", True),
        ("bash $GITHUB_WORKSPACE/ci/old.sh", True),
        ("cd ci\n./ci/new.sh", True),
        ("D=ci\npython3 -u $D/old.py", True),
        ("docker exec -w /src c pytest -q ci/old.py::test_a", True),
        ("cd ci && ./new.sh", False),
        ("docker exec -w /src/ci c bash new.sh", False),
        ("curl -o get.sh https://example.invalid\nbash get.sh", False),
        ("git clone x\nbash x/build.sh", False),
        (
            "bash $SOMEWHERE/x.sh\nbash /opt/x.sh\npython -m pip install x.py\npytest --junitxml out/x.py",
            False,
        ),
    ],
)
def test_missing_files(repo, script, missing):
    repo.write("ci/new.sh", "")
    assert with_script(repo, script) == ["missing-file"] * missing


@pytest.mark.parametrize(
    ("job", "script", "wrong"),
    [
        (
            "part: [0, 1, 2]",
            "r --auto-partition-id ${{ matrix.part }} --auto-partition-size 3",
            False,
        ),
        (
            "part: [1, 2, 3]",
            "r --auto-partition-id ${{ matrix.part }} --auto-partition-size 3",
            True,
        ),
        (
            "os: [a, b], part: [0, 1]",
            "r --partition-id=${{ matrix.part }} --total-partitions=2",
            False,
        ),
        ("n: [1, 2]", "r --shard=${{ matrix.n }}/3", True),
        ("shard: [1, 2], num_shards: [3]", "r", True),
        ("os: [a, b]", "r --shard=${{ matrix.os == 'a' && 1 || 2 }}/3", True),
        ("part: [1, 2]", "r --shard=1/2", True),
        ("part: '${{ fromJSON(vars.P) }}'", "r --group ${{ matrix.part }} --splits 3", False),
    ],
)
def test_shard_counts(repo, job, script, wrong):
    assert (
        with_script(repo, script, job=f"strategy: {{matrix: {{{job}}}}}") == ["shard-count"] * wrong
    )


@pytest.mark.amd_jobs("stage-b-test-1-gpu-small-amd", "stage-b-test-2-gpu-large-amd")
def test_a_wait_list_must_count_the_shards(amd):
    amd.edit("templates/pr-test-amd.yml.j2", "job.shards or 1", "1")
    amd.run("render")
    findings = amd.json("lint")["findings"]
    assert [finding["about"] for finding in findings] == [
        f"stage-b-test-{each}-amd-rocm720" for each in ("1-gpu-small", "1-gpu-large", "2-gpu-large")
    ]
    assert findings[0]["also_in"] == [f"{FLOWS}/pr-test-amd.yml"]
    for key, text in (("source", "shards: 14"), ("printed_by", "expected_count")):
        place = findings[0][key]
        assert text in amd.read(place["file"]).split("\n")[place["line"] - 1]


@pytest.mark.amd_jobs("stage-b-test-2-gpu-large-amd")
def test_timeouts_are_held_against_each_architecture(amd):
    assert with_script(amd, "r --timeout-per-file 600", step="timeout-minutes: 10") == []
    amd.edit("matrices/amd/jobs.yml", "    file_seconds: 2700\n", "    file_seconds: 2701\n")
    amd.run("render")
    assert found(amd) == [("timeout-order", "stage-b-test-2-gpu-large-amd-rocm720")]


def test_a_finish_job_need_not_wait_for_what_cannot_fail_it(repo):
    finish = "needs: a, if: always(), runs-on: x, steps: [run: 'echo ${{ toJSON(needs) }} | check']"
    with_jobs(
        repo,
        {
            "a": "",
            "off": "if: false",
            "alarm": "needs: a, if: failure()",
            "finish": finish,
            "after": "needs: finish",
        },
    )
    assert found(repo) == []


def test_braces_in_a_string_do_not_make_an_idle_finish_job_look_busy(repo):
    echo = """run: "echo ${{ vars.x == '}}' && 'a' || 'b' }}\""""
    with_jobs(repo, {"a": "", "finish": f"needs: a, if: always(), runs-on: x, steps: [{echo}]"})
    assert found(repo) == [("gate-misses-job", "finish")]


def test_a_file_of_a_submodule_is_not_missing(repo):
    assert with_script(repo, "bash lib/run.sh") == ["missing-file"]
    (repo.root / ".gitmodules").write_bytes(b'\xef\xbb\xbf[submodule "l"]\r\n\tpath = lib\r\n')
    assert with_script(repo, "bash lib/run.sh") == []


def test_a_selector_may_name_the_callees_jobs_but_not_a_stale_id(repo):
    on = "{workflow_dispatch: {inputs: {only: {type: string}}}}"
    with_jobs(repo, {"inner": ""}, "workflow_call", "c.yml")
    jobs = {name: f"if: inputs.only == '{name}'" for name in ("a", "b")}
    with_jobs(
        repo, {**jobs, "call": "uses: ./.github/workflows/c.yml, if: inputs.only == 'inner'"}, on
    )
    assert found(repo) == []
    with_jobs(repo, {**jobs, "gpu-test-large": "if: inputs.only == 'gpu-test'"}, on)
    assert found(repo) == [("stage-selector", "gpu-test-large")]


@pytest.mark.parametrize(
    ("group", "count"),
    [
        ("ci-${{ github.ref }}", 2),
        ("${{ github.workflow }}-${{ github.ref }}", 0),
        ("${{ github.run_id }}", 0),
        ("${{ vars.X }}", 0),
    ],
)
def test_groups_between_workflows(repo, group, count):
    for name in ("a.yml", "b.yml"):
        with_jobs(
            repo,
            {"a": ""},
            "pull_request",
            name,
            f"concurrency: {{group: '{group}', cancel-in-progress: true}}",
        )
    assert len(found(repo)) == count


def test_a_callee_in_its_callers_group_is_a_deadlock(repo):
    top = "concurrency: ${{ github.workflow }}"
    with_jobs(repo, {"a": ""}, "workflow_call", "c.yml", top)
    with_jobs(repo, {"a": "uses: ./.github/workflows/c.yml"}, top=top)
    assert "holds around it" in repo.out("lint")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("with: {go: true}", ""),
        ("with: {go: '${{ inputs.go || false }}'}", ""),
        ("with: {go: '${{ inputs.go }}'}", "null on push"),
        ("with: {go: 'true'}", "must be a boolean"),
        ("with: {go: true, extra: 1}", "does not take"),
        ("secrets: inherit", "lacks the input 'go'"),
    ],
)
def test_inputs_of_a_call(repo, given, message):
    on = "{workflow_call: {inputs: {go: {type: boolean, required: true}}}}"
    with_jobs(repo, {"a": "if: inputs.go"}, on, "c.yml")
    with_jobs(
        repo,
        {"a": f"uses: ./.github/workflows/c.yml, {given}"},
        "{push: , workflow_dispatch: {inputs: {go: {type: boolean}}}}",
    )
    assert (message or "no findings") in repo.out("lint", code=bool(message))


def test_permissions_are_followed_through_a_call_that_sets_none(repo):
    with_jobs(repo, {"a": "permissions: {issues: write}"}, "workflow_call", "deep.yml")
    with_jobs(repo, {"a": "uses: ./.github/workflows/deep.yml"}, "workflow_call", "c.yml")
    with_jobs(repo, {"call": "uses: ./.github/workflows/c.yml"}, top="permissions: read-all")
    assert found(repo) == [("caller-permissions", "call")]


@pytest.mark.parametrize(
    ("on", "top", "severities"),
    [
        ("workflow_call", "permissions: {}", ["error"]),
        ("workflow_call", "", []),
        ("[workflow_call, push]", "", ["warning"]),
    ],
)
def test_the_default_permissions_may_grant_an_id_token(repo, on, top, severities):
    asks = "permissions: {id-token: write}"
    with_jobs(repo, {"a": "timeout-minutes: 5"}, on, "c.yml", top=asks)
    with_jobs(repo, {"call": "uses: ./.github/workflows/c.yml"}, top=top)
    assert [finding["severity"] for finding in repo.json("lint")["findings"]] == severities


def test_a_change_that_asks_the_default_token_for_more_is_warned_of(repo):
    with_jobs(repo, {"a": "permissions: {contents: read}"}, "workflow_call", "c.yml")
    with_jobs(repo, {"call": "uses: ./.github/workflows/c.yml"})
    repo.commit()
    repo.edit(".github/workflows/c.yml", "read", "write")
    new = repo.json("lint", "--base", "HEAD")["findings"]
    added = repo.json("report", "--base", "HEAD")["lint"]["added"]
    assert [each["rule"] for each in new + added] == ["caller-permissions"] * 2
    repo.commit()
    assert repo.json("lint", "--base", "HEAD")["findings"] == []


def test_an_upload_in_a_matrix_or_a_callee_counts(repo):
    upload = "{uses: actions/upload-artifact@v4, with: {name: 'w-${{ matrix.n }}'}}"
    with_jobs(
        repo,
        {"a": f"strategy: {{matrix: {{n: [1]}}}}, runs-on: x, steps: [{upload}]"},
        "workflow_call",
        "c.yml",
    )
    jobs = {
        name: f"needs: a, runs-on: x, steps: [{{uses: actions/download-artifact@v4, with: {{pattern: '{glob}'}}}}]"
        for name, glob in (("ok", "w-*"), ("bad", "w-2"))
    }
    with_jobs(repo, {"a": "uses: ./.github/workflows/c.yml", **jobs})
    assert found(repo) == [("artifact-never-uploaded", "bad")]


def test_an_invalid_file_still_gets_the_other_rules_and_only_it_fails(repo):
    assert with_script(repo, "pytest || true") == ["swallowed-failure"]
    assert repo.out("lint", "--format", "github").startswith(
        f"::warning file={FLOWS}/w.yml,line=11,"
    )
    repo.run("lint", "--strict", code=1)
    assert with_script(repo, "pytest || true", job="needs: gone") == [
        "invalid-workflow",
        "swallowed-failure",
    ]
    repo.run("lint", code=1)


@pytest.mark.parametrize(
    ("script", "rules"),
    [
        ("pytest || true  # wfgen: ignore[swallowed-failure] Watched.", []),
        (
            "pytest || true  # wfgen: ignore[swallowed-failure]",
            ["bad-exception", "swallowed-failure"],
        ),
        ("pytest  # wfgen: ignore[swallowed-failure] Watched.", ["unused-exception"]),
        ("pytest  # wfgen: ignore[swalowed] Watched.", ["bad-exception"]),
    ],
)
def test_exceptions_need_a_reason_and_a_finding(repo, script, rules):
    assert with_script(repo, script) == rules


def test_a_setting_that_no_longer_applies_is_reported(repo):
    repo.write("matrices/settings.yml", "ignore:\n  - {rule: missing-file, why: Gone.}\n")
    assert with_script(repo, "make") == ["unused-exception"]
    assert found(repo, "w.yml") == []
    repo.write("matrices/settings.yml", "ignore:\n  - {rule: missing-file}\n")
    assert "settings.yml:2: this exception has no reason" in repo.error("lint")


@pytest.mark.parametrize("broken", [".github/workflows/w.yml", ".github/actions/a/action.yml"])
def test_no_exception_is_called_unused_while_a_file_cannot_be_read(repo, broken):
    repo.write("matrices/settings.yml", "ignore:\n  - {rule: swallowed-failure, why: Flaky.}\n")
    with_jobs(repo, {"a": "runs-on: x, steps: [uses: ./.github/actions/a]"})
    repo.write(broken, "run: [pytest || true\n")
    assert [rule for rule, _ in found(repo)] == ["invalid-workflow"]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlints_findings_are_traced_to_the_template(small):
    small.edit("templates/ci.yml.j2", "tox", "tox ${{ github.shaa }}")
    small.run("render")
    (finding,) = small.json("lint", "--actionlint")["findings"]
    assert finding["source"] == {"file": "templates/ci.yml.j2", "line": 9}


def test_a_missing_actionlint_is_said(small, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "not on the PATH" in small.error("lint", "--actionlint")


def test_the_report_shows_findings_that_are_added_or_mended(repo):
    with_script(repo, "pytest || true\nbash ci/old.sh")
    repo.commit()
    with_script(repo, "echo first\nbash ci/old.sh\nbash ci/other.sh")
    changes = json.loads(repo.out("report", "--base", "HEAD", "--format", "json"))["lint"]
    assert [[f["about"] for f in changes[key]] for key in ("added", "mended")] == [
        ["ci/other.sh"],
        ["pytest"],
    ]


@pytest.mark.parametrize(("comment", "findings"), [("# - perf", 0), ("# - perf-large", 1)])
def test_a_job_that_is_commented_out_of_the_needs_was_left_out_on_purpose(repo, comment, findings):
    work = "{runs-on: x, steps: [run: make]}"
    finish = f"    needs:\n      - unit\n      {comment}\n    if: always()\n    runs-on: x\n    steps: [run: 'echo ${{{{ toJSON(needs) }}}} | check']\n"
    repo.workflow("ci.yml", f"on: push\njobs:\n  unit: {work}\n  perf: {work}\n  finish:\n{finish}")
    assert found(repo) == [("gate-misses-job", "finish")] * findings


def test_a_finding_in_an_edited_generated_file_still_names_its_template_line(small):
    small.edit("templates/ci.yml.j2", "tox -e py!{{ python }}", "pytest || true")
    small.run("render")
    small.edit(f"{FLOWS}/ci-new.yml", "jobs:", "# By hand.\njobs:")
    said = small.run("lint", code=None).output
    assert said.count("[swallowed-failure]") == 1
    assert "rendered from templates/ci.yml.j2:9\n" in said and f"also in {FLOWS}/ci.yml" in said


@pytest.mark.parametrize(
    ("script", "faulty"),
    [
        ("!{{ argument }}", "'pytest || true'"),
        ("pytest{% if argument == 1 %} || true{% endif %}", "1"),
    ],
)
def test_a_finding_names_the_one_call_of_a_macro_that_is_at_fault(small, script, faulty):
    macro = f"{{% macro step(argument) %}}\n      - run: {script}\n{{% endmacro %}}\n"
    small.write("templates/m.j2", macro)
    small.write("templates/more.j2", b"      - run: make docs\n")
    calls = "".join(f"!{{{{ step({each}) }}}}\n" for each in ("'ls'", faulty, "'pwd'"))
    small.append("templates/ci.yml.j2", f"{{% from 'm.j2' import step %}}\n{calls}")
    small.append("templates/ci.yml.j2", "{% include 'more.j2' %}\n")
    small.run("render")
    said = small.run("lint", code=None).output
    assert "rendered from templates/ci.yml.j2:12, through templates/m.j2:2" in said


def test_broken_sources_are_a_warning_and_the_workflows_are_still_linted(small):
    small.append("templates/ci.yml.j2", "{% if %}\n")
    assert with_script(small, "pytest || true") == ["swallowed-failure"]
    assert "warning: templates/ci.yml.j2:10" in small.run("lint", code=None).stderr


def test_no_finding_is_new_where_there_is_none(small):
    small.commit()
    small.edit(f"{FLOWS}/ci.yml", "checkout@v4", "checkout@v5")
    assert found(small, "--base", "HEAD") == []
