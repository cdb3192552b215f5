import pytest

from ncutui.analysis.hardware import traffic
from ncutui.analysis.hardware.readings import Readings

# An RTX 3080 has 320 wires at 9,501 MHz, which its data sheet gives as 760 GB/s.
BUS = {
    "device__attribute_global_memory_bus_width": 320,
    "device__attribute_memory_clock_rate": 9_501_000,
    "gpu__time_duration.sum": 2_000_000,
}
HALF_BUSY = BUS | {"gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed": 50}


def test_the_peak_is_the_measured_one_or_else_that_of_the_bus():
    assert traffic.dram_peak_bytes_per_second(Readings(BUS)) == pytest.approx(760.08e9)
    measured = {"dram__bytes.sum.peak_sustained": 80, "dram__cycles_elapsed.avg.per_second": 9e9}
    assert traffic.dram_peak_bytes_per_second(Readings(BUS | measured)) == 720e9


def test_the_bytes_are_counted_or_else_follow_from_the_load():
    assert traffic.dram_bytes(Readings(HALF_BUSY)) == pytest.approx(760.08e6)
    counted = HALF_BUSY | {"dram__bytes.sum.per_second": 100e9}
    assert traffic.dram_bytes(Readings(counted)) == pytest.approx(200e6)


@pytest.mark.parametrize("name", ["dram__bytes_read.sum", "dram__bytes_op_read.sum"])
def test_reads_are_all_of_the_traffic_unless_counted_apart(name):
    assert traffic.dram_bytes_read(Readings(HALF_BUSY)) == pytest.approx(760.08e6)
    assert traffic.dram_bytes_read(Readings(HALF_BUSY | {name: 0})) == 0


def test_a_gpu_without_dram_counters_moves_an_unknown_amount():
    assert traffic.dram_bytes(Readings(BUS)) is None
    assert traffic.dram_bytes_read(Readings(BUS)) is None
