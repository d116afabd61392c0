import pytest
from click import unstyle
from conftest import slow_case

from generator.output.blocks import Bullets, Diff, DiffLine, Heading, Paragraph
from generator.output.fitting import fitted_markdown, fitted_text


def document(warnings, changes, notes):
    return [
        Paragraph(["Verdict."]),
        Heading(["Care"]),
        Bullets([[f"warning {n}."] for n in range(warnings)]),
        Heading(["Changes"]),
        Diff([DiffLine("+", f"change {n}.") for n in range(changes)]),
        Heading(["Notes"]),
        *(Paragraph([f"note {n}."]) for n in range(notes)),
    ]


# Every size of one part meets every size of each other part.
@pytest.mark.parametrize(
    ("warnings", "changes", "notes"),
    [
        *[(1, 1, 1), (1, 73, 500), (1, 500, 70)],
        *[(50, 1, 500), (50, 73, 70), (50, 500, 1)],
        *[(500, 1, 70), (500, 73, 1), slow_case(500, 500, 500)],
    ],
)
def test_any_document_fits_and_keeps_its_verdict_and_headings(warnings, changes, notes):
    blocks = document(warnings, changes, notes)
    lines = unstyle(fitted_text(blocks)).splitlines()
    assert len(lines) <= 80 and lines[0] == "Verdict."
    assert {"Care", "Changes", "Notes"} <= set(lines)
    assert len(fitted_markdown(blocks, 2_000)) <= 2_000


def test_the_last_section_gives_way_first():
    text = fitted_text(document(5, 40, 100))
    assert "change 39." in text and "note 0." in text and "note 99." not in text


def test_warnings_outlast_detail():
    text = fitted_text(document(60, 100, 100))
    assert "warning 59." in text and "change 99." not in text


def test_text_spends_its_lines_on_the_heaviest_changes_of_all_files():
    blocks = [Paragraph(["Verdict."]), Heading(["Changes"])]
    for name, weight, count in (("titles", 0, 50), ("gate", 3, 60), ("flags", 1, 50)):
        lines = [DiffLine("~", f"{name} {n}.", weight=weight) for n in range(count)]
        blocks += [Paragraph([f"{name}.yml:"]), Diff(lines)]
    text = unstyle(fitted_text(blocks))
    assert "gate 59." in text and "flags 0." in text and "titles.yml: 50 changes." in text
    assert len(text.splitlines()) <= 80
