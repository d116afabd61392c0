import pytest

from generator.rewrite.infer.align import align, old_and_new_lines
from generator.yamlfile.outline import outline


@pytest.mark.parametrize(
    ("old", "new", "pairs"),
    [
        ("a: 1\nb: 2", "a: 9\nb: 2", [(0, 0), (1, 1)]),
        ("a: 1\nc: 3", "a: 1\nb: 2\nc: 3", [(0, 0), (1, 2)]),
        # The line that both jobs have stays with its own job.
        (
            "jobs:\n  a:\n    x: 1\n  b:\n    x: 1",
            "jobs:\n  b:\n    x: 1",
            [(0, 0), (3, 1), (4, 2)],
        ),
        ("steps:\n- run: make test", "steps:\n- run: ls\n- run: make test-gpu", [(0, 0), (1, 2)]),
    ],
)
def test_which_line_became_which(old, new, pairs):
    assert old_and_new_lines(old.split("\n"), new.split("\n")) == pairs


def test_jobs_pair_by_their_ids_less_the_variants_suffixes():
    copies = {
        "arm": outline(["jobs:", "  a-arm64:", "  b-arm64:"]),
        "x86": outline(["jobs:", "  b-x86:"]),
    }
    (jobs,) = align(copies, {"arm": ["-arm64"], "x86": ["-x86"]})
    ids = [[copy.key for copy in job.copies.values()] for job in jobs.children]
    assert ids == [["a-arm64"], ["b-arm64", "b-x86"]]
