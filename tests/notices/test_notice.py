import shlex

import pytest
from conftest import FLOWS

from generator.base.snapshot import WorkTree
from generator.twins.copies import Copies
from generator.twins.history import History
from generator.twins.lacking import Search
from generator.workflow.merge_base import merge_base

CI, RELEASE, SETTINGS = f"{FLOWS}/ci.yml", f"{FLOWS}/release.yml", ".github/matrices/settings.yml"
MAKE = ("run: make deps", "run: make build", "run: make check")


def job(name, *steps, runner="ubuntu-22.04", more=""):
    lines = "".join(f"      - {step}\n" for step in steps or MAKE)
    return f"  {name}:\n    runs-on: {runner}\n    timeout-minutes: 5\n{more}    steps:\n{lines}"


def unlike(name, *steps, **options):
    """Return a job that shares little but the given steps with any other."""
    return job(name, *steps, *(f"run: ./{name * 2} {n}" for n in range(8)), **options)


def flow(*jobs, on="push"):
    return f"on: {on}\njobs:\n{''.join(jobs)}"


def start(repo, *jobs, release=None):
    repo.write(CI, flow(*jobs))
    if release:
        repo.write(RELEASE, release)
    repo.commit()


def likely(repo, *options):
    twins = repo.json("report", *options)["twins"]
    return [edit["job"] for twin in twins for edit in twin["edits"] if edit["likely"]]


def search_since_head(repo):
    base = merge_base(repo.root, "HEAD")
    return Search(Copies(base, WorkTree(repo.root)), History(repo.root, base.commit))


def run_printed_command(repo):
    repo.run(*shlex.split(repo.out("report").partition("over: wfgen")[2].splitlines()[0]))


def test_a_copied_job_is_named_and_its_line_carries_the_edit(repo):
    start(repo, job("one"), job("two"))
    repo.edit(CI, "make build", "make -j4 build", 1)
    assert likely(repo) == ["two"]
    run_printed_command(repo)
    assert repo.read(CI).count("-j4") == 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("minutes: 5", "minutes: 9"),
        ("      - run: make check", "      - run: ls -l build\n      - run: make check"),
        ("make build", "make build ${{ inputs.flags }}"),
    ],
    ids=["timeout", "debugging", "an input that the copy lacks"],
)
def test_an_edit_for_one_job_is_not_likely(repo, old, new):
    start(repo, job("test"), release=flow(job("test"), unlike("ship"), on="release"))
    repo.edit(CI, old, new)
    if "inputs" in new:
        repo.edit(CI, "on: push", "on: {workflow_call: {inputs: {flags: {type: string}}}}")
    assert likely(repo) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("uses: actions/cache@v3", "uses: actions/cache@v4"),
        ("uses: docker://old/tools:1", "uses: docker://new/kit:2"),
    ],
    ids=["action", "image of another name"],
)
def test_a_value_left_in_an_unlike_job_is_named_and_its_line_replaces_it(repo, old, new):
    start(repo, unlike("api", old), unlike("web", old), release=flow(unlike("ship", old)))
    repo.edit(CI, old, new)
    assert likely(repo) == ["ship"]
    run_printed_command(repo)
    assert repo.read(RELEASE) == flow(unlike("ship", new))


def test_the_line_replaces_a_value_that_the_edited_job_itself_still_has(repo):
    start(repo, unlike("api", "uses: actions/cache@v3", *MAKE, "uses: actions/cache@v3"))
    repo.edit(CI, "@v3", "@v4", 1)
    run_printed_command(repo)
    assert repo.read(CI).count("@v4") == 2


@pytest.mark.parametrize("version", ["v2", "v3.1.0", "main"])
def test_a_version_that_is_no_upgrade_is_not_likely(repo, version):
    start(repo, *(unlike(name, "uses: actions/cache@v3") for name in ("api", "web")))
    repo.edit(CI, "@v3", f"@{version}", 1)
    assert likely(repo) == []


@pytest.mark.parametrize(("runner", "named"), [("a100", ["web"]), ("h100", [])])
def test_an_image_is_left_behind_only_on_the_same_machines(repo, runner, named):
    image = "    container: torch:23\n"
    start(repo, unlike("api", runner="a100", more=image), unlike("web", runner=runner, more=image))
    repo.edit(CI, "torch:23", "torch:24", 1)
    assert likely(repo) == named


def test_a_version_in_a_script_is_left_behind_in_a_similar_job(repo):
    fetch = "run: ./fetch --tag 1.9.0"
    start(repo, job("one", *MAKE, fetch), job("two", *MAKE, fetch, "run: make docs"))
    repo.edit(CI, "1.9.0", "1.10.0", 1)
    assert likely(repo) == ["two"]
    run_printed_command(repo)
    assert repo.read(CI).count("1.10.0") == 2


@pytest.mark.parametrize(("edited", "named"), [(3, ["d"]), (2, [])])
def test_a_job_is_left_out_only_if_most_of_its_kind_got_the_edit(repo, edited, named):
    start(repo, *(unlike(name, "run: pip install .") for name in "abcd"))
    repo.edit(CI, "pip install", "pip install -U", edited)
    assert likely(repo) == named


def test_a_copy_of_a_rendered_file_is_named_when_the_template_changes(repo):
    for name in ("alpha", "beta", "gamma"):
        repo.write(f"{FLOWS}/{name}.yml", flow(job(f"test-{name}")))
    repo.run("adopt", "--family", "t", "alpha.yml", "beta.yml")
    repo.commit()
    (template,) = (repo.root / ".github/templates").glob("*.j2")
    template.write_text(template.read_text().replace("make build", "make -j4 build"))
    repo.run("render")
    assert likely(repo) == ["test-gamma"]
    run_printed_command(repo)
    assert "-j4" in repo.read(f"{FLOWS}/gamma.yml")


@pytest.mark.parametrize(("title", "may_lack"), [("Linux", True), ("Windows", False)])
def test_a_new_name_concerns_only_a_twin_with_the_old_one(repo, title, may_lack):
    for path, name in ((CI, "Linux"), (RELEASE, title)):
        repo.write(path, f"name: {name}\n{flow(job('test'))}")
    repo.commit()
    repo.edit(CI, "name: Linux", "name: Ubuntu")
    repo.edit(CI, "jobs:", "# All of them.\njobs:")
    search = search_since_head(repo)
    twin = search.copies.files[RELEASE]
    assert search.may_lack_an_edit(twin, search.sources) is may_lack
    if not may_lack:
        assert [each.lacking for each in search.twins_of(twin)] == [[]]


def test_an_edit_of_a_step_may_concern_any_twin(repo):
    start(repo, job("test"), release=flow(job("test")))
    repo.edit(CI, "make build", "make -j4 build")
    search = search_since_head(repo)
    assert search.may_lack_an_edit(search.copies.files[RELEASE], search.sources)


def test_a_loose_copy_is_likely_only_once_it_is_declared_a_twin(repo):
    start(repo, job("test"), release=flow(job("test", *MAKE, "run: make ship", "run: ./tell")))
    repo.edit(CI, "make build", "make -j4 build")
    assert likely(repo) == []
    assert "Perhaps on purpose: release.yml:test" in repo.out("report")
    repo.write(SETTINGS, "twins:\n  - {files: [ci.yml, release.yml], why: One pipeline.}\n")
    assert likely(repo) == ["test"]


def test_jobs_of_unrelated_files_get_no_notice(repo):
    steps = (*MAKE, "uses: actions/cache@v3")
    start(repo, job("test", *steps), release=flow(job("test", *steps)))
    repo.edit(CI, "make build", "make -j4 build")
    repo.edit(CI, "@v3", "@v4")
    assert likely(repo) == ["test", "test"]
    repo.write(SETTINGS, "unrelated:\n  - {files: [ci.yml, release.yml], why: By chance.}\n")
    assert repo.json("report")["twins"] == []


def test_an_edit_that_was_taken_back_gets_no_notice(repo):
    start(repo, job("one"), job("two"))
    repo.git("switch", "-c", "topic")
    repo.edit(CI, "make build", "make -j4 build")
    repo.commit()
    repo.write(CI, flow(job("one").replace("make build", "make -j4 build"), job("two")))
    assert repo.json("report", "--base", "main")["twins"] == []


def test_an_edit_that_widens_access_is_left_to_a_person(repo):
    start(repo, job("test"), release=flow(job("test")))
    repo.edit(CI, "make build", "make build ${{ secrets.KEY }}")
    report = repo.out("report")
    assert "Decide by hand for release.yml:test: the edit would widen access" in report
    assert "wfgen port" not in report


def test_a_replaced_secret_gets_the_line_that_replaces_it_elsewhere(repo):
    step = "{run: ./publish, env: {TOKEN: '${{ secrets.OLD }}'}}"
    start(repo, unlike("one", step), release=flow(unlike("two", step)))
    repo.edit(CI, "OLD", "NEW")
    run_printed_command(repo)
    assert repo.read(RELEASE) == flow(unlike("two", step.replace("OLD", "NEW")))


@pytest.mark.parametrize("gap", ["", "\n"])
def test_a_new_job_is_lacking_in_the_twin_and_not_in_its_neighbour(repo, gap):
    jobs = [job("one") + gap, job("two")]
    start(repo, *jobs, release=flow(*jobs))
    repo.write(CI, flow(jobs[0], job("probe", *MAKE[:2], "run: make probe") + gap, jobs[1]))
    (twin,) = repo.json("report")["twins"]
    assert [edit["job"] for edit in twin["edits"]] == [None]


def test_a_removed_step_is_likely_in_the_twin(repo):
    steps = (*MAKE, "run: make clean")
    start(repo, job("one", *steps), release=flow(job("two", *steps)))
    repo.edit(CI, "      - run: make clean\n", "")
    assert likely(repo) == ["two"]


@pytest.mark.parametrize(
    ("comment", "named"), [("", ["two"]), ("      # This runner has only one core.\n", [])]
)
def test_a_comment_above_the_name_of_a_step_explains_its_command(repo, comment, named):
    steps = (*MAKE, "name: Pack\n        run: make dist")
    second = job("two", *steps).replace("      - name", f"{comment}      - name")
    start(repo, job("one", *steps), second)
    repo.edit(CI, "make dist", "make -j4 dist", 1)
    assert likely(repo) == named


@pytest.mark.parametrize(
    ("adopted", "edited", "how"),
    [
        (["alpha", "beta"], ".github/templates/alpha.yml.j2", "or run"),
        (["beta"], f"{FLOWS}/alpha.yml", "or make it in one of them and run"),
    ],
)
def test_a_rendered_file_that_lacks_an_edit_is_sent_to_its_sources(repo, adopted, edited, how):
    for name in ("alpha", "beta"):
        repo.workflow(f"{name}.yml", flow(job(f"test-{name}")))
    for name in adopted:
        repo.run("adopt", "--family", name, f"{name}.yml")
    repo.commit()
    repo.edit(edited, "make build", "make -j4 build")
    repo.run("render")
    assert f"wfgen renders beta.yml. Edit the sources, {how}" in repo.out("report")
