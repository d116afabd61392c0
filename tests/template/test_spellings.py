import pytest
from jinja2 import BaseLoader

from generator.template.sandbox import Sandbox
from generator.template.spellings import SPELLINGS


@pytest.mark.parametrize("way", [way for way in SPELLINGS if way.filter], ids=lambda w: w.filter)
def test_a_spelling_is_what_its_filter_prints(way):
    template = Sandbox(BaseLoader()).from_string(f"!{{{{ value{way.filter} }}}}")
    for value in ("e2e", "x86_64-gnu", "c++17", "3.10", "macOS (arm)", "it's", "-next", "ßé", ""):
        assert way.apply(value) == template.render(value=value)
