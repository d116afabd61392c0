from generator.output import terminal
from generator.output.blocks import Paragraph


def test_a_command_is_not_broken_over_two_lines():
    said = Paragraph(
        ["Write one, or end it with `wfgen converge a --to b`. Then commit."], width=40
    )
    assert terminal.render([said]).splitlines() == [
        "Write one, or end it with",
        "`wfgen converge a --to b`. Then commit.",
    ]
