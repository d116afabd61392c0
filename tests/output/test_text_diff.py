from generator.output.blocks import Code, Diff, DiffLine, Heading
from generator.output.text_diff import file_diffs


def test_files_that_change_alike_share_a_diff():
    changes = {"a": ("x\n1\n", "x\n2\n"), "b": ("y\n1\n", "y\n2\n"), "same": ("z\n", "z\n")}
    assert list(file_diffs(changes)) == [
        Heading([Code("a"), ", ", Code("b")], 2),
        Diff([DiffLine("-", "1"), DiffLine("+", "2")]),
    ]


def test_a_long_diff_is_cut():
    _, diff = file_diffs({"a": ("", "x\n" * 30)})
    assert diff.lines[-1].text == "… and 10 more lines"
