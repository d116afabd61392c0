import pytest
from conftest import FLOWS

SHADOW, GATE = (f"./{FLOWS}/pr-test-amd{suffix}.yml" for suffix in ("", "-rocm720"))


@pytest.fixture
def called(amd):
    release = f"\ufeffon: release\r\njobs:\n  amd:\r\n    uses: '{GATE}'  # the gate\r\n"
    amd.workflow("release.yml", release.encode())
    amd.workflow("both.yml", f"on: push\njobs:\n  a: {{uses: {GATE}}}\n  b: {{uses: {SHADOW}}}\n")
    amd.write(
        "tools/monitor.py",
        "\nJOB = 'pr-test-amd-rocm720-finish'\nOTHER = 'x-pr-test-amd-rocm720.yml'\n",
    )
    amd.commit()
    return amd


def test_it_swaps_the_roles_repoints_callers_and_lists_the_rest(called):
    before = called.files()
    said = called.out("promote", "rocm700")
    after = called.files()
    assert after[f"{FLOWS}/release.yml"] == before[f"{FLOWS}/release.yml"].replace(b"-rocm720", b"")
    assert after[f"{FLOWS}/both.yml"] == before[f"{FLOWS}/both.yml"]
    assert (
        "Stop requiring pr-test-amd-rocm720-finish" in said and "Require pr-test-amd-finish" in said
    )
    assert "tools/monitor.py:2" in said and "monitor.py:3" not in said
    called.run("check", "--strict")
    called.run("promote", "rocm720")
    assert called.files() == before


def test_a_caller_of_only_the_promoted_variant_is_listed(called):
    called.workflow("old.yml", f"on: push\njobs:\n  a: {{uses: {SHADOW}}}\n")
    assert f"repoint them too:\n  • {FLOWS}/old.yml:3" in called.out("promote", "rocm700")


def test_dry_run_and_the_gate_itself_change_nothing(called):
    before = called.files()
    assert "+ role: gate" in called.out("promote", "rocm700", "--dry-run")
    assert "gate already" in called.out("promote", "rocm720")
    assert called.files() == before


def test_nothing_is_written_if_the_result_would_not_render(called):
    called.append(
        "templates/pr-test-amd.yml.j2",
        "{% if on_pull_request and not suffix %}oops: 1{% endif %}\n",
    )
    assert "unknown key 'oops'" in called.error("promote", "rocm700")


def test_a_family_without_roles_has_no_gate(small):
    assert "no gate to move" in small.error("promote", "new")
