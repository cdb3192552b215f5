import pytest

from ncutui.analysis.hardware.impossible import is_impossible


@pytest.mark.parametrize(
    ("percent", "impossible"),
    [(100.06, True), (100.04, False), (-0.04, False), (-0.06, True), (None, False)],
)
def test_a_share_is_impossible_once_its_excess_shows_in_one_decimal(percent, impossible):
    assert is_impossible(percent) is impossible
