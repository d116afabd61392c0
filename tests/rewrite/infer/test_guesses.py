import pytest

from generator.rewrite.infer import guesses
from generator.rewrite.infer.express import generalised
from generator.rewrite.infer.knob_draft import KnobDraft, source_of


@pytest.mark.parametrize(
    ("name", "value", "text", "source"),
    [
        ("suffix", "-rocm720", "a-rocm720-b", "a!{{ suffix }}-b"),
        ("suffix", "-arm", "build-arm", "build!{{ suffix }}"),
        ("suffix", "-arm", "gcc-arm-none", "gcc-arm-none"),
        ("suffix", "-arm", "make --arm", "make --arm"),
        ("suffix", "arm", "warm", "warm"),
        ("python_version", "3.10", "python 3.10", "python !{{ python_version }}"),
        ("python_version", "3.10", "cmake 3.10", "cmake 3.10"),
    ],
)
def test_is_this_text_the_knob(name, value, text, source):
    knob = KnobDraft({"a": value}, name, names_variant=name == "suffix")
    assert source_of(generalised([text], ["a"], knob.spellings(), guesses.is_the_knob)) == source


def test_a_value_after_the_word_that_the_knob_usually_follows():
    assert guesses.follows_usual_word("build --arch ", ["make --arch "])
    assert not guesses.follows_usual_word("build --host ", ["make --arch "])
