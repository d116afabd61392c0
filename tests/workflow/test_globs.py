import json

import pytest
from conftest import PROJECT

from generator.workflow.filters import is_selected
from generator.workflow.picomatch import UnreadablePattern, is_match


def test_paths_filter_globs_match_as_the_real_picomatch_did():
    recorded = json.loads((PROJECT / "tests/data/picomatch.json").read_bytes())
    ours = {
        pattern: "".join(str(int(is_match(pattern, path))) for path in recorded["paths"])
        for pattern in recorded["patterns"]
    }
    assert ours == recorded["patterns"]


@pytest.mark.parametrize("pattern", ["a/{1..3}", "@(a", "(" * 99 + ")" * 99])
def test_what_picomatch_treats_erratically_is_not_guessed(pattern):
    with pytest.raises(UnreadablePattern):
        is_match(pattern, "a/1")


@pytest.mark.parametrize(
    ("patterns", "yes", "no"),
    [
        (["*"], "a.md", "docs/a.md"),
        (["**.js"], "a/b/c.js", "a.jsx"),
        (["docs/**/*.md"], "docs/a.md", "a/docs/a.md"),
        (["**/x"], "x", "ax"),
        (["*.jsx?"], "a.js", "a.jsy"),
        (["v[12].[0-9]+"], "v1.10", "v3.0"),
        ([r"a\*"], "a*", "ab"),
        (["*.md", "!README.md"], "a.md", "README.md"),
        (["*.md", "!R*", "README*"], "README.md", "RULES.md"),
        (["./a", "b"], "b", "a"),
    ],
)
def test_githubs_own_globs(patterns, yes, no):
    assert is_selected(patterns, yes) and not is_selected(patterns, no)


def test_patterns_that_would_hang_a_regular_expression_do_not():
    assert not is_selected(["a+" * 40 + "b"], "a" * 200)
    assert not is_match("+(" * 15 + "a|aa" + ")" * 15 + "b", "a" * 60)
