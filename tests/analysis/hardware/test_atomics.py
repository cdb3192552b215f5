import pytest

from ncutui.analysis.hardware.atomics import contention_pct
from ncutui.analysis.hardware.readings import Readings


def contention(average, busiest=None, l2=None):
    """On a GPU with 80 slices of L2."""
    values = {
        "lts__d_atomic_input_cycles_active.avg.pct_of_peak_sustained_elapsed": average,
        "lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed": busiest,
        "lts__throughput.avg.pct_of_peak_sustained_elapsed": l2,
        "device__attribute_fbp_count": 10,
        "device__attribute_num_l2s_per_fbp": 8,
    }
    return contention_pct(Readings(values))


@pytest.mark.parametrize(("busiest", "pct"), [(11, 33.3), (33, 100), (52, 100)])
def test_one_address_fills_a_third_of_its_slices_unit(busiest, pct):
    assert contention(0.4, busiest) == pytest.approx(pct, abs=0.1)


def test_hashed_addresses_load_no_slice_twice_as_much_as_the_average():
    assert contention(10, 19) is None
    assert contention(10, 21) is not None
    assert contention(None) is None


@pytest.mark.parametrize(
    ("average", "l2", "pct"), [(0.33, 1.2, 80), (0.33, 1.4, None), (3, 9, 100), (3, 11, None)]
)
def test_with_only_the_average_an_idle_l2_that_does_little_else_is_contended(average, l2, pct):
    assert contention(average, l2=l2) == pytest.approx(pct)
