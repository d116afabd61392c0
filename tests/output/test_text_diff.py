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


def test_an_edit_that_repeats_stands_once_and_hides_no_other():
    old = "".join(f"job {n}\nv4\n" for n in range(30)) + "end\n"
    _, diff = file_diffs({"a": (old, old.replace("v4", "v5") + "more\n")})
    assert [line.sign + line.text for line in diff.lines] == ["-v4", "+v5", " (30 times)", "+more"]
