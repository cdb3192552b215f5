import math
import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from ncutui.model import units
from ncutui.model.text import decode, visible


@given(st.text(st.characters(max_codepoint=0x2100)))
def test_visible_text_has_nothing_that_acts_on_a_terminal(text):
    for character in visible(text):
        assert unicodedata.category(character) not in ("Cc", "Cs", "Zl", "Zp")
        assert unicodedata.bidirectional(character) not in ("RLO", "LRO", "RLI", "LRI", "PDF")


def test_controls_are_shown_and_not_dropped():
    assert decode(b"a\x1b[31m\tb\xe2\x80\xae\xff") == "a␛[31m  b<U+202E>\ufffd"


def test_units():
    durations = (9_864_384, 755_712, 999_700, 12, None, math.nan)
    assert list(map(units.duration, durations)) == [
        "9.86 ms",
        "756 us",
        "1.00 ms",
        "12 ns",
        "",
        "NaN",
    ]
    assert units.quantity(1_345_995_478_522.98, "byte/s") == "1.35 TB/s"
    assert units.quantity(math.nan, "%") == "NaN"
    assert (units.share(1, 10_000), units.share(None, 5), units.change(-68.9)) == (
        "<0.1%",
        "",
        "-68.9%",
    )
