import re
import shutil

import pytest
from conftest import FLOWS, Repo, prepared, slow_case
from copies import SOURCES, TEMPLATE, adopt, job, knobs

OLD, NEW = f"{FLOWS}/test.yml", f"{FLOWS}/test-next.yml"
SHADOW, GATE = f"{FLOWS}/pr-test-amd.yml", f"{FLOWS}/pr-test-amd-rocm720.yml"
EXTRA = f"{FLOWS}/pr-test-amd-extra.yml"


@prepared
def adopted(pair):
    adopt(pair)
    pair.commit()


@prepared
def looped(small):
    """The small family, with two jobs that a macro prints in a loop."""
    macro = "{% macro call(name) %}\n  !{{ name }}:\n    uses: o/r/.github/workflows/w.yml@v1\n{% endmacro %}\n"
    loop = "{% for name in ['a', 'b'] %}\n!{{ call(name) -}}\n{% endfor %}\n"
    small.append("templates/ci.yml.j2", f"{macro}{loop}  # The end.\n")
    small.run("render")
    small.commit()


def absorb(repo, *options):
    """Absorbs, and returns the source lines that changed. The rendered files must not."""
    before = {path: data for path, data in repo.files().items() if path.startswith(FLOWS)}
    repo.run("absorb", *options)
    repo.run("check")
    assert "--all-variants" in options or before.items() <= repo.files().items()
    diff = repo.git("diff", "-U0", "--", ".", f":!{FLOWS}")
    return re.findall(r"(?m)^[-+](?![-+]{2} ).*", diff)


def test_check_names_absorb_for_an_edit_and_render_for_a_source_change(adopted):
    adopted.edit(OLD, "echo done", "echo ok")
    assert "wfgen absorb" in adopted.out("check", code=1)
    adopted.git("checkout", ".")
    adopted.edit(TEMPLATE, "echo done", "echo ok")
    assert "wfgen absorb" not in adopted.out("check", code=1)


@pytest.mark.amd_jobs("nightly-test-1-gpu-mi35x")
def test_a_bots_bump_changes_one_line_of_a_macro(amd):
    amd.commit()
    nightlies = [path.replace("pr-test", "nightly-test") for path in (SHADOW, GATE)]
    for path in (SHADOW, GATE, EXTRA, *nightlies):
        amd.write(
            path, re.sub(r"checkout@.*", "checkout@0123abc # v8.0.0", amd.read(path)).encode()
        )
    amd.commit()
    assert absorb(amd)[1:] == ["+        uses: actions/checkout@0123abc # v8.0.0"]


def test_the_same_edit_allowing_for_knobs_goes_into_the_template(adopted):
    for path, suffix in ((OLD, ""), (NEW, "-next")):
        adopted.edit(
            path,
            "      - run: echo done",
            f"      - run: report.sh finish{suffix}\n      - run: echo done",
        )
    assert absorb(adopted) == ["+      - run: report.sh finish!{{ suffix }}"]


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        slow_case("--timeout-per-file 2700", "--timeout-per-file 2500", "file_seconds: 2500"),
        ("SGLANG_E2E_TOLERANCE=0.3", "SGLANG_E2E_TOLERANCE=0.4", "SGLANG_E2E_TOLERANCE: "),
        slow_case(
            "test_topk.py\n", "test_topk.py\n            test_new.py\n", "+      - test_new.py"
        ),
        ("            test_topk.py\n", "", "-      - test_topk.py"),
    ],
)
@pytest.mark.amd_jobs("sgl-kernel-unit-test-amd", "multimodal-gen-test-1-gpu-amd")
def test_an_edit_of_a_printed_value_goes_into_the_data(amd, old, new, change):
    amd.commit()
    for path in (SHADOW, GATE):
        amd.edit(path, old, new)
    assert change in absorb(amd)[-1]
    assert not amd.git("diff", "templates")


def test_a_one_sided_edit_shows_both_choices_and_changes_nothing(adopted):
    adopted.edit(NEW, "echo done", "echo ok")
    before = adopted.files()
    said = adopted.out("absorb", code=1)
    assert all(part in said for part in ("+       - run: echo ok", "--all-variants", "--why"))
    assert adopted.files() == before


def test_an_edit_beside_a_conditional_does_not_borrow_its_reason(adopted):
    adopted.edit(NEW, "max-parallel: 1\n", "max-parallel: 1\n      # why?\n", 1)
    adopted.edit(
        NEW, "      - kernels-next\n    runs", "      - kernels-next\n    if: always()\n    runs"
    )
    adopted.run("absorb", code=1)


@pytest.mark.parametrize(("path", "suffix", "version"), [(OLD, "", "12.4"), (NEW, "-next", "13.0")])
def test_all_variants_get_a_new_job_each_with_its_own_suffix(adopted, path, suffix, version):
    adopted.edit(
        path,
        f"\n  finish{suffix}:\n    needs:",
        f"{job('lint', suffix, version)}\n  finish{suffix}:\n    needs:\n      - lint{suffix}",
    )
    absorb(adopted, "--all-variants")
    for each, own, cuda in ((OLD, "", "12.4"), (NEW, "-next", "13.0")):
        assert job("lint", own, cuda) in adopted.read(each)
        assert f"      - lint{own}\n" in adopted.read(each)


def test_why_keeps_a_difference_until_the_variants_agree_again(adopted):
    original = adopted.read(f"{SOURCES}/family.yml"), adopted.read(f"{SOURCES}/overlays/next.yml")
    step = "      - name: Clear the cache\n        run: rm -rf cache\n      - run: echo done"
    adopted.edit(NEW, "      - run: echo done", step)
    absorb(adopted, "--why", "Its cache: is # large")
    assert 'only("next", why="Its cache: is # large")' in adopted.read(TEMPLATE)
    adopted.commit()
    adopted.edit(OLD, "      - run: echo done", step)
    adopted.run("absorb")
    assert "Its cache" not in adopted.read(TEMPLATE)
    assert step in adopted.read(TEMPLATE)
    assert (
        adopted.read(f"{SOURCES}/family.yml"),
        adopted.read(f"{SOURCES}/overlays/next.yml"),
    ) == original


def test_a_knob_stays_while_one_of_its_places_still_differs(adopted):
    adopted.edit(OLD, "false\n", "false\n      max-parallel: 1\n", 1)
    assert "+      max-parallel: 1" in absorb(adopted)
    assert "with_max_parallel" not in adopted.read(TEMPLATE)
    assert "{% if with_max_parallel %}" in adopted.read(".github/templates/ci-macros.j2")


def test_a_knobs_new_value_goes_into_its_overlay(adopted):
    adopted.edit(NEW, "13.0", "13.1")
    adopted.run("absorb", code=1)
    assert '+cuda: "13.1"' in absorb(adopted, "--why", "Newer.")
    assert not adopted.git("diff", TEMPLATE)


def test_hand_written_text_around_an_edit_stays(small):
    small.edit(
        "templates/ci.yml.j2", "      - name: Test\n", "  !{# Keep me. #}\n      - name: Test\n"
    )
    small.commit()
    small.edit(f"{FLOWS}/ci.yml", "name: Test", "name: Check")
    small.edit(f"{FLOWS}/ci-new.yml", "name: Test", "name: Check")
    assert absorb(small) == ["-      - name: Test", "+      - name: Check"]


def test_a_difference_can_be_kept_inside_a_macro_and_ended_there(amd):
    amd.commit()
    amd.edit(GATE, "ensure_vram_clear.sh rocm", "ensure_vram_clear.sh rocm --hard")
    assert "`once` workflow" in amd.error("absorb", "--why", "Stuck.")
    amd.git("checkout", ".")
    amd.edit(GATE, "Wait for stage", "Await stage")
    assert "+      - name: {% if " in "\n".join(absorb(amd, "--why", "Wording."))
    amd.commit()
    amd.edit(SHADOW, "Wait for stage", "Await stage")
    assert "+      - name: Await stage !{{ stage | upper }}" in absorb(amd)


def test_one_of_many_uses_of_a_macro_is_refused_with_its_line(looped):
    for name in ("ci.yml", "ci-new.yml"):
        looped.edit(
            f"{FLOWS}/{name}", "o/r/.github/workflows/w.yml@v1", "o/r/.github/workflows/w.yml@v2", 1
        )
    line = (
        looped.read("templates/ci.yml.j2")
        .split("\n")
        .index("    uses: o/r/.github/workflows/w.yml@v1")
        + 1
    )
    assert f"templates/ci.yml.j2:{line}" in looped.error("absorb")


def test_a_new_job_goes_between_a_loop_and_what_follows(looped):
    for name in ("ci.yml", "ci-new.yml"):
        looped.edit(
            f"{FLOWS}/{name}",
            "  # The end.",
            "  docs:\n    uses: a/b/.github/workflows/c.yml@v1\n  # The end.",
        )
    assert absorb(looped) == ["+  docs:", "+    uses: a/b/.github/workflows/c.yml@v1"]


@pytest.mark.parametrize("committed", [False, True])
def test_a_source_change_that_is_not_rendered_yet_is_never_undone(adopted, committed):
    adopted.edit(TEMPLATE, "echo done", "echo finished")
    if committed:
        adopted.commit()
    for path in (OLD, NEW):
        adopted.edit(path, "checkout@v4", "checkout@v5")
    shutil.rmtree(adopted.root / ".git/wfgen")
    adopted.run("absorb")
    for path in (TEMPLATE, OLD, NEW):
        assert "echo finished" in adopted.read(path) and "checkout@v4" not in adopted.read(path)


def test_a_source_change_that_was_rendered_and_then_edited_is_absorbed(adopted):
    adopted.edit(TEMPLATE, "echo done", "echo finished")
    adopted.run("render")
    for path in (OLD, NEW):
        adopted.edit(path, "echo finished", "echo over")
    assert absorb(adopted) == ["-      - run: echo done", "+      - run: echo over"]


def test_one_line_changed_on_both_sides_is_refused(adopted):
    adopted.edit(TEMPLATE, "echo done", "echo finished")
    adopted.edit(OLD, "echo done", "echo over")
    assert "its source was changed too" in adopted.error("absorb")


def test_a_shallow_clone_is_refused_with_the_remedy(adopted, tmp_path):
    for path in (OLD, NEW):
        adopted.edit(path, "checkout@v4", "checkout@v5")
    adopted.commit()
    adopted.git("clone", "-q", "--depth=1", adopted.root.as_uri(), str(tmp_path / "shallow"))
    shallow = Repo(tmp_path / "shallow")
    assert "fetch-depth: 0" in shallow.error("absorb")
    shallow.run("absorb", "--assume-rendered")
    assert "checkout@v5" in shallow.read(TEMPLATE)


def test_a_crlf_template_stays_crlf(adopted):
    adopted.write(TEMPLATE, adopted.read(TEMPLATE).replace("\n", "\r\n").encode())
    adopted.commit()
    for path in (OLD, NEW):
        adopted.edit(path, "echo done", "echo over")
    assert absorb(adopted) == ["-      - run: echo done\r", "+      - run: echo over\r"]


def test_text_that_only_looks_like_a_knob_stays_as_it_is(adopted):
    adopted.edit(NEW, "echo done", "pip install a-next-b numpy==13.0 --cuda 13.0")
    assert "+       - run: pip install a-next-b numpy==13.0 --cuda 12.4" in adopted.out(
        "absorb", "--all-variants"
    )


def test_a_new_name_in_a_flow_list_gets_its_suffix_once(repo):
    for suffix in ("", "-arm"):
        jobs = f"  a{suffix}:\n    uses: o/r/.github/workflows/w.yml@v1\n  z{suffix}:\n    needs: [a{suffix}]\n    uses: o/r/.github/workflows/w.yml@v1\n"
        repo.workflow(f"test{suffix}.yml", f"on: push\njobs:\n{jobs}")
    adopt(repo, "test.yml", "test-arm.yml")
    repo.edit(
        OLD,
        "  z:\n    needs: [a]",
        "  b:\n    uses: o/r/.github/workflows/b.yml@v1\n  z:\n    needs: [a, b]",
    )
    repo.run("absorb", "--all-variants")
    assert "needs: [a-arm, b-arm]" in repo.read(f"{FLOWS}/test-arm.yml")


def test_text_after_a_shared_macro_goes_after_its_call(amd):
    amd.commit()
    for path in (SHADOW, GATE):
        amd.append(path, "\n  docs:\n    uses: a/b/.github/workflows/c.yml@v1\n")
    absorb(amd)
    assert "docs:" in amd.read("templates/pr-test-amd.yml.j2")


def test_an_absorbed_edit_can_be_taken_back_before_it_is_committed(adopted):
    adopted.edit(NEW, "echo done", "echo ok")
    absorb(adopted, "--why", "Meant.")
    adopted.edit(NEW, "echo ok", "echo done")
    # `git checkout` of the file would leave the same bytes, and mean no edit.
    assert "--assume-rendered" in adopted.error("absorb")
    assert absorb(adopted, "--assume-rendered") == []


def test_a_copy_of_a_rendered_file_is_not_removed(adopted):
    adopted.workflow("test-arm.yml", adopted.read(NEW).replace("-next", "-arm").encode())
    adopted.commit()
    assert "no variant renders it" in adopted.error("absorb")


def test_other_commands_do_not_drop_an_edit_in_passing(adopted):
    adopted.edit(OLD, "checkout@v4", "checkout@v5")
    adopted.commit()
    assert "wfgen absorb" in adopted.error("converge", "cuda", "--to", "next")


@pytest.mark.parametrize("undo", [["checkout", FLOWS], ["reset", "--hard"]])
def test_what_an_earlier_absorb_remembers_never_undoes_a_source_change(adopted, undo):
    adopted.edit(TEMPLATE, "echo done", "echo finished")
    if undo[0] == "reset":
        adopted.commit()
    for path in (OLD, NEW):
        adopted.edit(path, "checkout@v4", "checkout@v5")
    adopted.run("absorb")
    adopted.git(*undo)
    for path in (OLD, NEW) if undo[0] == "reset" else ():
        adopted.edit(path, "echo done", "echo over")
    adopted.run("absorb", code=None)
    assert "echo finished" in adopted.read(TEMPLATE)


def test_a_needs_reference_gets_the_suffix_and_an_option_keeps_its_name(adopted):
    adopted.edit(OLD, "echo done", "echo ${{ needs.unit.result }}")
    assert "needs.unit-next.result" in adopted.out("absorb", "--all-variants")
    adopted.commit()
    adopted.edit(NEW, "--cuda 13.0", "--cuda 13.0 --skip-next", 1)
    assert "--cuda 12.4 --skip-next" in adopted.out("absorb", "--all-variants")


def test_a_conditional_in_a_loop_goes_with_its_last_line(small):
    loop = "{% for n in [1, 2] %}\n      - run: a !{{ n }}\n{% if n > 1 %}\n        shell: sh\n{% endif %}\n{% endfor %}\n"
    small.append("templates/ci.yml.j2", loop)
    small.run("render")
    small.commit()
    for name in ("ci.yml", "ci-new.yml"):
        small.edit(f"{FLOWS}/{name}", "        shell: sh\n", "")
    assert absorb(small) == ["-{% if n > 1 %}", "-        shell: sh", "-{% endif %}"]


def test_a_variant_with_a_value_of_its_own_is_named_and_nothing_is_written(adopted):
    adopted.edit(OLD, "--cuda 12.4", "--cuda 12.6", 1)
    before = adopted.files()
    said = adopted.out("absorb", "--all-variants", code=1)
    line = adopted.read(OLD).partition("--cuda 12.6")[0].count("\n") + 1
    assert f"{NEW} cannot take this edit of {OLD}:{line}: " in said and "--cuda 12.6" in said
    assert adopted.files() == before


def test_an_edit_that_needs_a_decision_is_shown_with_its_line(adopted):
    adopted.edit(OLD, "jobs:\n", "permissions: {}\njobs:\n")
    line = adopted.read(OLD).splitlines().index("permissions: {}") + 1
    assert f"{OLD}:{line} has an edit that other variants lack" in adopted.out("absorb", code=1)


def test_a_variant_that_lacks_the_edited_job_gets_a_note(adopted):
    adopted.edit(NEW, "  deepseek-next:\n", "  deepseek-next:\n    timeout-minutes: 7\n")
    assert f"Note: {OLD} lacks" in adopted.out("absorb", "--all-variants")
    assert "timeout-minutes: 7" not in adopted.read(OLD)


@pytest.mark.parametrize(("options", "why"), [([], "TODO"), (["--why", "Its own."], "Its own.")])
def test_a_result_that_needs_a_new_one_off_gets_no_guessed_reason(adopted, options, why):
    adopted.edit(f"{SOURCES}/family.yml", "TODO", "Another toolkit.")
    adopted.commit()
    before = knobs(adopted)
    adopted.edit(OLD, "--cuda 12.4", "--cuda 11.8", 1)
    adopted.edit(NEW, "--cuda 13.0", "--cuda 14.2", 1)
    adopted.run("absorb", "--all-variants", *options)
    assert "--cuda 11.8" in adopted.read(OLD) and "--cuda 14.2" in adopted.read(NEW)
    assert knobs(adopted) == before
    assert f'why="{why}") %}}\n        run: start.sh' in adopted.read(TEMPLATE)


def test_all_variants_get_a_knobs_edited_value(adopted):
    adopted.edit(NEW, "13.0", "13.1")
    absorb(adopted, "--all-variants")
    assert "--cuda 13.1" in adopted.read(OLD) and "12.4" not in adopted.read(OLD)


@pytest.mark.amd_jobs("stage-c-dsv4-flash-fp4-fp8-amd-mi35x")
def test_other_workflows_follow_an_edit_of_a_macro_that_they_share(amd):
    amd.commit()
    amd.edit(GATE, "ensure_vram_clear.sh rocm", "ensure_vram_clear.sh rocm --hard")
    assert EXTRA in amd.out("absorb", "--all-variants")
    assert all("rocm --hard" in amd.read(path) for path in (SHADOW, EXTRA))
