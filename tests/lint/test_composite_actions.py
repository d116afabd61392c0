"""The step rules reach into the repository's own composite actions."""

ACTION = ".github/actions/build/action.yml"


def action(repo, *steps, name="build"):
    head = "name: x\ninputs: {script: {default: here.sh}}\nruns:\n  using: composite\n  steps:\n"
    repo.write(f".github/actions/{name}/action.yml", head + "".join(f"    - {s}\n" for s in steps))


def use(repo, *settings, name="build"):
    jobs = (
        f"  j{n}:\n    runs-on: x\n    defaults: {{run: {{working-directory: elsewhere}}}}\n"
        f"    steps:\n      - uses: actions/checkout@v4\n"
        f"      - {{uses: ./.github/actions/{name}, {each}}}\n"
        for n, each in enumerate(settings or ["id: a"])
    )
    repo.workflow("w.yml", "on: push\njobs:\n" + "".join(jobs))


def found(repo):
    return [(f["rule"], f["file"], f["line"]) for f in repo.json("lint")["findings"]]


def test_a_fault_is_found_once_at_the_actions_line(repo):
    action(repo, "{shell: bash, run: pytest | tee log}", "{shell: bash, run: pytest || true}")
    use(repo, "id: a", "id: b")
    assert found(repo) == [("swallowed-failure", ACTION, 7)]
    use(repo, "continue-on-error: true")
    assert found(repo) == []


def test_inputs_pass_through_actions_that_even_use_each_other(repo):
    outer = "uses: ./.github/actions/outer"
    action(repo, "{shell: bash, run: 'bash ${{ inputs.script }}'}", outer)
    passing = "{uses: ./.github/actions/build, with: {script: '${{ inputs.script }}'}}"
    action(repo, passing, name="outer")
    repo.write("here.sh", "")
    use(repo, "id: a", "with: {script: '${{ vars.SCRIPT }}'}", name="outer")
    assert found(repo) == []
    use(repo, "with: {Script: gone.sh}", name="outer")
    assert found(repo) == [("missing-file", ACTION, 6)]


def test_the_actions_own_folder_is_understood(repo):
    scripts = ("${{ github.action_path }}/a.sh", "cd $GITHUB_ACTION_PATH && ./b.sh")
    action(repo, *(f"{{shell: bash, run: '{script}'}}" for script in scripts))
    use(repo)
    assert found(repo) == [("missing-file", ACTION, 6), ("missing-file", ACTION, 7)]
    for name in "ab":
        repo.write(f".github/actions/build/{name}.sh", "")
    assert found(repo) == []


def test_the_using_steps_timeout_holds_inside(repo):
    action(repo, "{shell: bash, run: timeout 1h make}")
    use(repo, "timeout-minutes: 30")
    assert found(repo) == [("timeout-order", ACTION, 6)]


def test_a_comment_in_the_action_is_an_exception(repo):
    comment = "  # wfgen: ignore[swallowed-failure] Watched."
    action(repo, *(f"{{shell: bash, run: {s}}}{comment}" for s in ("tox || true", "tox")))
    use(repo)
    assert found(repo) == [("unused-exception", ACTION, 7)]


def test_the_report_sees_an_edited_action_and_a_script_that_it_lost(repo):
    action(repo, "{shell: bash, run: bash ci/run.sh}")
    repo.write("ci/run.sh", "")
    use(repo)
    repo.commit()

    def added():
        return [f["rule"] for f in repo.json("report", "--base", "HEAD")["lint"]["added"]]

    repo.remove("ci/run.sh")
    assert added() == ["missing-file"]
    action(repo, "{shell: bash, run: tox || true}")
    assert added() == ["swallowed-failure"]
