import pytest
from conftest import FLOWS

TEMPLATE = "templates/ci.yml.j2"
LOOP = """{% for n in [1, 2] %}
      - name: Pack !{{ n }}
        run: tar c dist
        shell: sh
        timeout-minutes: 5
{% endfor %}
"""
LAST_TWO = "        shell: sh\n        timeout-minutes: 5\n"
UPLOAD = "      - name: Upload logs\n        run: up\n"


@pytest.mark.parametrize(
    ("old", "new", "source"),
    [
        (LAST_TWO, "", "{% if not skip_shell %}\n" + LAST_TWO + "{% endif %}\n"),
        (LAST_TWO, LAST_TWO + UPLOAD, "{% if upload_logs_step %}\n" + UPLOAD + "{% endif %}\n"),
        ("shell: sh", "shell: bash", "shell: {% if shell_bash %}bash{% else %}sh{% endif %}\n"),
    ],
)
def test_one_variants_edit_in_a_loop_gets_a_switch_named_after_it(small, old, new, source):
    small.append(TEMPLATE, LOOP)
    small.run("render")
    small.commit()
    small.edit(f"{FLOWS}/ci-new.yml", old, new)
    small.run("absorb", "--why", "Only here.")
    small.run("check")
    assert source in small.read(TEMPLATE)
