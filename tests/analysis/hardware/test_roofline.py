import pytest

from ncutui.analysis.hardware.readings import Readings
from ncutui.analysis.hardware.roofline import missing_roofline, roofline_table
from tests.support.counters import loads, operations

WRITEBACK = "l1tex__lsu_writeback_active"


def level(counter, per_second, peak_per_cycle):
    return {
        f"{counter}.sum.per_second": per_second,
        f"{counter}.sum.peak_sustained": peak_per_cycle,
    }


# 2.56 TFLOP/s, a tenth of the peak, with half of DRAM's 1 TB/s.
STREAMING = operations(ffma=1280) | level("dram__bytes", 500e9, 1000)


def rows(values):
    return {row["level"]: row for row in roofline_table(Readings(values)).to_dicts()}


def test_each_level_has_its_own_bytes_and_the_lower_roof_counts():
    values = STREAMING | level("lts__lts2xbar_cycles_active", 20e9, 80) | level(WRITEBACK, 5e9, 100)
    figures = ("intensity", "bytes_per_second", "peak_bytes_per_second", "pct_of_roof")
    assert {name: [row[it] for it in figures] for name, row in rows(values).items()} == {
        "dram": pytest.approx([5.12, 500e9, 1e12, 50]),
        "l2": pytest.approx([4, 640e9, 2.56e12, 25]),
        "l1": pytest.approx([4, 640e9, 12.8e12, 10]),
    }
    assert missing_roofline(Readings(values)) is None


def test_a_counter_of_l1_that_reads_zero_on_sm_120_gives_no_rate_of_zero():
    blind = STREAMING | level(f"{WRITEBACK}_mem_lg", 0, 100)
    assert list(rows(blind)) == ["dram"]
    assert rows(blind | level(WRITEBACK, 8.6e9, 100))["l1"]["bytes_per_second"] == 1.1008e12


def test_a_gpu_without_dram_counters_has_no_dram_level():
    assert list(rows(operations(ffma=1280) | level("lts__lts2xbar_cycles_active", 2e9, 80))) == [
        "l2"
    ]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({}, "counts of operations"),
        (operations(ffma=1280), "memory bandwidth"),
        (STREAMING | operations(ffma=0), "adds and multiplies nothing"),
        (STREAMING | loads(sm__pipe_tensor_cycles_active=40), "uses tensor cores"),
    ],
)
def test_what_is_missing_is_named(values, words):
    assert words in missing_roofline(Readings(values))
