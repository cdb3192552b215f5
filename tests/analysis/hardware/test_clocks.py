import pytest

from ncutui.analysis.hardware.clocks import clock_hz, clocks_differ, highest_clock_hz
from ncutui.analysis.hardware.readings import Readings


def test_a_t4_at_its_base_clock():
    readings = Readings(
        {"gpc__cycles_elapsed.avg.per_second": 585e6, "device__attribute_clock_rate": 1_590_000}
    )
    assert (clock_hz(readings), highest_clock_hz(readings)) == (585e6, 1590e6)
    assert (clock_hz(Readings({})), highest_clock_hz(Readings({}))) == (None, None)


@pytest.mark.parametrize(
    ("other", "differ"), [(1303e6, True), (1640e6, True), (1670e6, False), (None, False)]
)
def test_clocks_within_a_twentieth_are_the_same(other, differ):
    assert clocks_differ(1740e6, other) is clocks_differ(other, 1740e6) is differ
