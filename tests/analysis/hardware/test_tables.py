"""The hardware tables, on real reports and on constructed metrics."""

import math
from fnmatch import fnmatchcase
from functools import cache

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ncutui.analysis.hardware import memory, occupancy, roofline, summaries, timeline, units
from ncutui.analysis.hardware.readings import OF_PEAK, Readings
from ncutui.model import metrics
from tests.analysis.hardware import against_ncu
from tests.support.reports import Reports, by, sample

TABLES = {
    units.unit_table: units.missing_units,
    memory.memory_table: memory.missing_memory,
    roofline.roofline_table: roofline.missing_roofline,
    occupancy.occupancy_table: occupancy.missing_occupancy,
    timeline.timeline_table: timeline.missing_timeline,
}
ACTIVE = "TPC.TriageCompute.sm__cycles_active.avg"


def readings_of(result):
    values = result.report.values(result)
    wanted = (name for name in values for glob in summaries.INSTANCES if fnmatchcase(name, glob))
    return Readings(values, {name: result.report.instances(result, name) for name in wanted})


@cache
def every_reading(name):
    with Reports() as reports:
        return list(map(readings_of, reports.results(name)))


def case(index):
    return every_reading("cases_before")[index]


@against_ncu.needs_ncu
def test_roofline_and_memory_equal_what_ncu_prints(reports):
    printed = against_ncu.printed_by_ncu(sample("stalls"))
    results = reports.results("stalls")
    assert sum(against_ncu.check_roofline(each, printed[each.id]) for each in results) > 15
    assert sum(against_ncu.check_memory(each, printed[each.id]) for each in results) > 100


def test_the_busiest_part_of_the_sm_is_its_throughput():
    for readings in every_reading("cases_before"):
        table = units.unit_table(readings)
        assert table["unit"].is_unique().all()
        assert not table["unit"].str.contains("__").any()
        assert table["pct_of_peak"].is_sorted(descending=True)
        busiest = table.filter(group="SM")["pct_of_peak"].max()
        assert busiest == pytest.approx(readings.number(metrics.COMPUTE), abs=1)
        assert table["pct_of_peak"].max() >= readings.number(metrics.MEMORY) - 1e-9


@pytest.mark.parametrize(
    ("index", "unit"),
    [(1, "L1 and shared wavefronts"), (3, "Special functions, casts (XU)"), (16, "DRAM bandwidth")],
)
def test_the_planted_bottleneck_is_the_first_unit(index, unit):
    assert units.unit_table(case(index))["unit"][0] == unit


def test_an_unknown_part_of_a_throughput_keeps_its_name_and_a_whole_stands_in_for_its_parts():
    new = f"sm__pipe_new_cycles_active.avg.{OF_PEAK}"
    values = {f"breakdown:{metrics.COMPUTE}": new, new: 70, f"lts__throughput.avg.{OF_PEAK}": 5}
    assert by(units.unit_table(Readings(values)), "unit", "pct_of_peak") == {
        "sm__pipe_new_cycles_active": 70,
        "L2 as a whole": 5,
    }


def test_kernels_at_the_peak():
    horner, axpy = (roofline.roofline_table(case(index)).row(0, named=True) for index in (17, 16))
    assert (
        (horner["precision"], horner["level"])
        == (axpy["precision"], axpy["level"])
        == ("fp32", "dram")
    )
    assert (horner["ops_per_second"], horner["peak_ops_per_second"]) == pytest.approx(
        (61.7e12, 66.8e12), rel=1e-3
    )
    figures = (axpy["bytes_per_second"], axpy["peak_bytes_per_second"], axpy["intensity"])
    assert figures == pytest.approx((3.04e12, 3.35e12, 0.171), rel=2e-3)


def test_tensor_operations_count_once_against_the_peak_of_their_instruction():
    values = {"sm__cycles_elapsed.avg.per_second": 1, "dram__bytes.sum.per_second": 1}
    for path, (done, peak) in {
        "src_fp16": (30, 800),
        "op_hgmma_src_fp16_sparsity_off": (20, 400),
        "op_hmma_src_fp16_dst_fp32_sparsity_off": (10, 250),
        "op_hgmma_src_fp16_sparsity_on": (0, 800),
        "src_int8_sparsity_on": (5, 1600),
    }.items():
        values[f"sm__ops_path_tensor_{path}.sum.per_cycle_elapsed"] = done
        values[f"sm__ops_path_tensor_{path}.sum.peak_sustained"] = peak
    table = roofline.roofline_table(Readings(values))
    assert table.select("precision", "ops_per_second", "peak_ops_per_second").rows() == [
        ("tensor_fp16_hgmma", 20, 400),
        ("tensor_fp16_hmma_fp32", 10, 250),
        ("tensor_int8_sparse", 5, 1600),
    ]


def test_accesses_show_the_planted_waste_and_add_up_to_their_links():
    uncoalesced, conflicts = (memory.memory_table(case(index)) for index in (0, 1))
    assert by(uncoalesced, "access", "sectors_per_request")["global load"] == 32
    assert round(by(conflicts, "access", "wavefronts_per_request")["shared load"]) == 32
    for table in map(memory.memory_table, every_reading("cases_before")):
        links, accesses = table.filter(pl.col("access").is_null()), table.drop_nulls("access")
        for ends in ({"source": "l1", "target": "kernel"}, {"source": "kernel", "target": "l1"}):
            assert accesses.filter(**ends)["bytes"].sum() == links.filter(**ends)["bytes"].item()
        assert links.filter(source="shared")["bytes"].item() is None


def test_hit_rates_by_access_average_to_that_of_l1():
    for readings in every_reading("stalls"):
        accesses = memory.memory_table(readings).drop_nulls(["access", "sectors", "hit_pct"])
        mean = (accesses["hit_pct"] * accesses["sectors"]).sum() / accesses["sectors"].sum()
        assert mean == pytest.approx(readings.number("l1tex__t_sector_hit_rate.pct"), abs=2)


def test_shared_memory_limits_the_occupancy():
    table = occupancy.occupancy_table(case(9))
    assert table.filter("current").select(
        "resource", "value", "occupancy_pct", "limiting"
    ).rows() == [
        ("registers", 16, 25, False),
        ("shared_memory", 103_424, 25, True),
        ("block_size", 256, 25, False),
    ]
    curve = by(table.filter(resource="shared_memory"), "value", "occupancy_pct")
    assert (curve[77_824], curve[78_336]) == (37.5, 25)


@pytest.mark.parametrize(
    ("kib", "limits"), [(15, ["registers"]), (99, ["registers", "shared_memory"])]
)
def test_shared_memory_is_no_limit_where_the_driver_could_grant_more(kib, limits):
    changes = {
        "launch__occupancy_limit_registers": 2,
        "launch__shared_mem_per_block_dynamic": kib * 1024,
    }
    readings = Readings({**case(9).values, **changes}, case(9).instances)
    assert occupancy.occupancy_table(readings).filter("limiting")["resource"].to_list() == limits


def test_nothing_limits_a_full_occupancy():
    table = occupancy.occupancy_table(case(16))
    assert not table["limiting"].any()
    assert by(table.filter(resource="registers"), "value", "occupancy_pct")[64] == 50


def test_the_timeline_shows_the_tail():
    active = timeline.timeline_table(case(12)).filter(label=timeline.SMS_ACTIVE)
    assert active["duration_ns"][0] == 252_704
    assert 0 <= active["time_ns"].min() < active["time_ns"].max() <= 252_704
    assert active.filter(pl.col("time_ns").is_between(2_000, 172_000))["pct_of_peak"].min() > 90
    assert active.filter(pl.col("time_ns") > 174_000)["pct_of_peak"].max() < 10


def test_sampled_activity_agrees_with_the_counter_of_the_whole_launch():
    for readings in every_reading("cases_before"):
        active = timeline.timeline_table(readings).filter(label=timeline.SMS_ACTIVE)
        counted = readings.number("sm__cycles_active.avg") / readings.number(
            "sm__cycles_elapsed.avg"
        )
        assert active["pct_of_peak"].mean() == pytest.approx(100 * counted, abs=3)


def test_without_bounds_the_work_is_the_busiest_stretch_of_its_duration():
    series = [(0, 9), (100, 1), (200, 0), (300, 0), (400, 8), (500, 9), (600, 7), (700, 0)]
    table = timeline.timeline_table(Readings({metrics.DURATION: 250}, {ACTIVE: series}))
    assert table.select("time_ns", "value").rows() == [(0, 8), (100, 9), (200, 7)]


def test_each_replay_has_its_own_start():
    first, second = (f"pmsampling:{unit}__throughput.avg.{OF_PEAK}" for unit in ("lts", "dram"))
    instances = {
        "profiler__pmsampler_pass_groups": [(0, first), (1, second)],
        first: [(90, 1), (110, 2), (130, 3)],
        second: [(5010, 4), (5040, 5)],
    }
    for number, start in enumerate((100, 5000)):
        instances[f"profiler__timestamp_workload_start_{number}"] = [(start, 0)]
        instances[f"profiler__timestamp_workload_end_{number}"] = [(start + 20, 0)]
    table = timeline.timeline_table(Readings({}, instances))
    assert table.select("label", "time_ns", "value").rows() == [("L2", 10, 2), ("DRAM", 10, 4)]


def test_a_kernel_between_two_samples_says_so():
    instances = {
        ACTIVE: [(100, 1), (200, 1)],
        "profiler__timestamp_workload_start_0": [(120, 0)],
        "profiler__timestamp_workload_end_0": [(180, 0)],
    }
    assert timeline.timeline_table(Readings({}, instances)).is_empty()
    assert "--pm-sampling-interval" in timeline.missing_timeline(Readings({}, instances))


def test_series_and_curves_are_summed_up():
    axpy, stage = map(summaries.summarise_instances, (case(16), case(9)))
    dram = axpy[f"FBSP.TriageCompute.dramc__throughput.avg.{OF_PEAK}"]
    assert dram.value == pytest.approx(91, abs=2)
    curve = stage["derived__pct_occupancy_per_shared_mem_size"]
    assert (curve.value, curve.is_curve) == (25, True)


@pytest.mark.parametrize(
    ("table", "option"),
    [
        (units.unit_table, "--section SpeedOfLight`"),
        (memory.memory_table, "--section MemoryWorkloadAnalysis_Tables`"),
        (roofline.roofline_table, "--section SpeedOfLight_RooflineChart`"),
        (occupancy.occupancy_table, "--section Occupancy`"),
        (timeline.timeline_table, "--section PmSampling`"),
    ],
)
def test_a_table_without_its_metrics_is_empty_and_names_the_option(table, option):
    readings = Readings(every_reading("sampling_only")[0].values)
    assert table(readings).is_empty()
    assert table(readings).schema == table(case(0)).schema
    assert option in TABLES[table](readings)
    assert TABLES[table](case(0)) is None


def damaged(random):
    """A real result with some of its metrics absent, NaN, zero or text."""
    readings, share = case(random.choice([1, 9, 12])), random.choice([0.02, 0.3, 0.9])
    values = {
        name: random.choice([None, math.nan, math.inf, 0, "text"])
        if random.random() < share
        else value
        for name, value in readings.values.items()
    }
    kept = {name: pairs for name, pairs in readings.instances.items() if random.random() > share}
    cut = {name: pairs[: random.choice([1, 2, None, None])] for name, pairs in kept.items()}
    return Readings(values, cut)


@settings(max_examples=30)
@given(st.randoms(use_true_random=True))
def test_damaged_metrics_give_finite_figures_or_a_reason(random):
    readings = damaged(random)
    for compute, missing in TABLES.items():
        table = compute(readings)
        assert len(table) or missing(readings)
        assert all(column.is_finite().all() for column in table.select(pl.col(pl.Float64)))
