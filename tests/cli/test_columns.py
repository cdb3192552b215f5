"""Every exported column has a checked value."""

import pytest

from ncutui.analysis.profile import columns
from ncutui.analysis.views.inputs import Samples
from ncutui.analysis.views.registry import DIFF_VIEWS, VIEWS
from tests.analysis.findings.test_damage import captured
from tests.support.builder import STALL, Builder
from tests.support.reports import sample
from tests.support.traces import saved_trace

STALLS, TUNED = sample("stalls"), sample("stalls_tuned")
CU = "/home/dev/samples/stalls/stalls.cu"
CALL_TREE = "shading::call_tree<float, 4>"

# Two instructions in one function, and one in none. No two counts are alike.
_COUNTERS = {
    STALL + "wait_not_issued": {16: 10, 32: 20, 1 << 30: 20},
    "inst_executed": {16: 100, 32: 300},
    "thread_inst_executed": {16: 3200, 32: 2400},
    "smsp__branch_targets_threads_divergent": {32: 7},
    "memory_l2_theoretical_sectors_global": {16: 900},
    "memory_l2_theoretical_sectors_global_ideal": {16: 400},
    "memory_l1_wavefronts_shared": {32: 1800},
    "memory_l1_wavefronts_shared_ideal": {32: 600},
    "memory_l2_theoretical_sectors_local": {16: 11, 32: 2},
}
COUNTS = {
    "samples": 150,
    "samples_pct": 75,
    "not_issued": 30,
    "not_issued_pct": 60,
    "stall_wait": 60,
    "stall_drain": 90,
    "stall_wait_not_issued": 30,
    "top_stall": "drain",
    "inst_executed": 400,
    "thread_inst_executed": 5600,
    "avg_threads": 14,
    "divergent_branches": 7,
    "local_sectors": 13,
    "global_sectors": 900,
    "global_sectors_ideal": 400,
    "global_sectors_ratio": 2.25,
    "shared_wavefronts": 1800,
    "shared_wavefronts_ideal": 600,
    "shared_conflict_ways": 6,
    "shared_wavefronts_ratio": 3,
}

_BLEND = {
    "function": "blend<4>",
    "depth": 1,
    "call_file": CU,
    "call_line": 68,
    "origin": "user",
    "inclusive": 24_817,
    "device_function": CALL_TREE,
    "blamed": 0,
    "unresolved": 0,
    "caused": 29,
}
_CHANGE = {"within_noise": "false", "status": ""}

# By view: a report, a result, and the values of one of its rows.
ROWS = {
    "kernel": (STALLS, 0, {
        "duration_ns": 246_048, "samples": 30_847, "duration_pct": 16.028, "grid": "65536",
        "block": "256", "kind": "kernel", "failed": "false", "outlier_factor": "",
        "nvtx": "memory", "process": "stalls [1536]", "stream": "7", "sub_launches": "",
        "interval_cycles": 2048, "short_name": "gather", "limiter": "L2", "limiter_pct": 95.686,
        "floor_ns": 161_055, "clock_hz": 1_971_110_281, "surveyed_pct": "", "family": "user",
        "start_ns": "", "phase": "", "call_site": "",
        "ops_per_second": 2.0456e+11, "dram_bytes_per_second": 3.14932e+12,
        "full_name": "gather(const float *, const unsigned int *, float *)",
    }),
    "finding": (STALLS, 0, {
        "rank": 1, "kind": "uncoalesced", "title": "Uncoalesced load", "function": "gather",
        "file": CU, "line": 11, "saving_pct": range(55, 80), "saving_ns": range(135_000, 197_000),
        "evidence": {"8.0 times"}, "advice": {"Sort the requests"}, "remedy": "sort_work",
    }),
    "origin": (STALLS, 5, {"origin": "library", "samples": 416}),
    "function": (STALLS, 5, {
        "function": CALL_TREE, "origin": "user", "inlined_library": 0, "samples": 33_995,
        "blamed": 32_138, "unresolved": 0, "caused": 34_514, "live_registers": 11,
        "calls": 16_384 * 256, "samples_per_call": 33_995 / (16_384 * 256),
        "calls_per_launch_index": "", "active_threads": "",
    }),
    "line": (STALLS, 0, {
        "file": CU, "line": 13, "source": "    out[i] = value * scale;", "inclusive": 21_534,
        "function": "gather", "origin": "user", "blamed": 42, "unresolved": 0, "caused": 346,
        "live_registers": 8,
    }),
    "instruction": (STALLS, 0, {
        "address": hex(140127057346928), "function": "gather", "file": CU, "line": 13,
        "sass": "FMUL R11, R4, R11", "ptx": "mul.f32 %f4, %f3, %f1;", "origin": "user",
        "samples": 21_453, "blamed": 0, "unresolved": 0, "caused": 22, "live_registers": 5,
    }),
    "ptx": (STALLS, 0, {
        "address": hex(140127057346928), "function": "gather", "file": CU, "line": 13,
        "ptx": "mul.f32 %f4, %f3, %f1;", "instructions": 1, "opcodes": "FMUL", "origin": "user",
        "samples": 21_453, "blamed": 0, "unresolved": 0, "caused": 22, "live_registers": 5,
    }),
    "inline": (STALLS, 5, _BLEND),
    "call": (STALLS, 5, {**_BLEND, "calls": "", "kind": "inlined", "inferred": "false"}),
    "loop": (sample("cases_before"), 17, {
        "function": "horner", "depth": 1, "file": {"cases.cu"}, "line": 159, "last_line": 159,
        "origin": "user", "address": {"0x7"},
        "iterations": 8448 * 8 * 32, "trips": 1024 / 32, "inclusive": 17_687,
        "caused": range(17_000, 17_688), "live_registers": 9,
    }),
    "opcode": (STALLS, 0, {
        "opcode": "FMUL", "category": "fp32", "inst_executed_pct": 100 / 26, "caused": 22,
    }),
    "metric": (STALLS, 0, {
        "metric": "gpu__time_duration.sum", "value": "246048", "number": 246_048, "unit": "ns",
        "description": {"duration"},
    }),
    "rule": (STALLS, 0, {
        "rule": "MemoryCacheAccessPattern", "speedup_pct": 74.374, "message": {"7.1 of the 32"},
        "speedup_scope": "kernel-wide", "title": "L2 Global Load Access Pattern",
        "message_type": "finding",
    }),
    "unit": (STALLS, 0, {
        "unit": "L2 as a whole", "pct_of_peak": 95.686, "group": "L2",
        "metric": "lts__throughput.avg.pct_of_peak_sustained_elapsed",
    }),
    "memory": (STALLS, 0, {
        "source": "l1", "target": "kernel", "access": "", "sectors": 18_874_365,
        "bytes": 32 * 18_874_365, "bytes_per_second": 32 * 18_874_365 / 246_048e-9,
        "pct_of_peak": 11.082, "hit_pct": 0.058951, "busy_pct": 29.985, "requests": 1 << 20,
        "sectors_per_request": 18, "wavefronts": 7_094_514, "wavefronts_per_request": 6.7659,
    }),
    "roofline": (STALLS, 0, {
        "precision": "fp32", "level": "dram", "ops_per_second": 3 * 2**24 / 246_048e-9,
        "bytes_per_second": 3.1493e12, "intensity": 0.064954, "pct_of_roof": 65.457,
        "peak_ops_per_second": 66.608e12, "peak_bytes_per_second": 4.8113e12,
    }),
    "occupancy": (sample("cases_before"), 9, {
        "resource": "shared_memory", "current": "true", "limiting": "true", "occupancy_pct": 25,
        "value": 101 << 10, "reserved": 1 << 10, "achieved_pct": 18.924,
    }),
    "timeline": (STALLS, 0, {
        "metric": "TPC.TriageCompute.sm__cycles_active.avg", "label": "SMs active",
        "time_ns": 384, "value": 2699.2, "pct_of_peak": 91.049, "duration_ns": 245_888,
    }),
}  # fmt: skip
_CHANGE_OF_FMUL = {
    "before_samples": 21_453,
    "after_samples": 4700,
    "before_cycles": 21_453 * 2048,
    "after_cycles": 4700 * 2048,
    "change_pct": -78.092,
    "change_cycles": (4700 - 21_453) * 2048,
    "before_inst_executed": 524_288,
    "after_inst_executed": 524_288,
    **_CHANGE,
}
DIFF_ROWS = {
    "finding": {
        "kind": "uncoalesced",
        "title": "Uncoalesced load",
        "status": "fixed",
        "file": CU,
        "before_line": 11,
        "after_line": "",
        "before_saving_pct": range(55, 80),
        "after_saving_pct": "",
    },
    "kernel": {
        "before_duration_ns": 246_048,
        "after_duration_ns": 76_512,
        "change_ns": -169_536,
        "before_samples": 30_847,
        "after_samples": 9589,
        "change_pct": -68.904,
        "before_id": 0,
        "after_id": 0,
        "status": "",
        "short_name": "gather",
    },
    "function": {
        "function": "gather",
        "origin": "user",
        "before_samples": 30_847,
        "after_samples": 9589,
        "before_cycles": 30_847 * 2048,
        "after_cycles": 9589 * 2048,
        "change_pct": -68.914,
        "change_cycles": (9589 - 30_847) * 2048,
        **_CHANGE,
    },
    "line": {
        "file": {"stalls_tuned/stalls.cu"},
        "before_line": 13,
        "after_line": 15,
        "source": {"out[i] ="},
        "before_samples": 21_534,
        "after_samples": 4799,
        "before_cycles": 21_534 * 2048,
        "after_cycles": 4799 * 2048,
        "change_pct": -77.714,
        "change_cycles": (4799 - 21_534) * 2048,
        "function": "gather",
        "origin": "user",
        **_CHANGE,
    },
    "instruction": {
        "function": "gather",
        "file": {"stalls_tuned/stalls.cu"},
        "before_line": 13,
        "after_line": 15,
        "sass": "FMUL R11, R4, R11",
        "before_sass": "FMUL R11, R4, R11",
        "before_address": "0x7f71df7a0170",
        "after_address": "0x7f51677a0150",
        "position": 26,
        **_CHANGE_OF_FMUL,
    },
    "opcode": {"opcode": "FMUL", "category": "fp32", **_CHANGE_OF_FMUL},
    "metric": {
        "metric": "gpu__time_duration.sum",
        "before_value": "246048",
        "after_value": "76512",
        "change_pct": -68.904,
        "unit": "ns",
    },
}


def matches(text, expected):
    """A set holds words that the text contains, and a range bounds an estimate."""
    if isinstance(expected, set):
        return all(words in text for words in expected)
    if isinstance(expected, str) or not text:
        return text == expected
    if isinstance(expected, range):
        return int(float(text)) in expected
    exact = isinstance(expected, int) and "." not in text
    return float(text) == (expected if exact else pytest.approx(expected, rel=1e-4))


def assert_has_row(rows, expected):
    def wrong(row):
        return {name: row[name] for name in expected if not matches(row[name], expected[name])}

    assert min(map(wrong, rows), key=len) == {}


@pytest.mark.parametrize("name", [name for name in VIEWS if isinstance(VIEWS[name].needs, Samples)])
def test_the_counts_of_every_view_of_samples(name, tmp_path, ncutui):
    stalls = {"wait": {16: 25, 32: 35, 1 << 30: 50}, "drain": {32: 90}}
    path = Builder().kernel("k", _COUNTERS, stalls, starts=[16]).save(tmp_path / "r")
    rows = ncutui("export", path, "--by", name).rows
    if name == "instruction":
        assert_has_row(rows, {"samples": 25, "avg_threads": 32, "global_sectors_ratio": 2.25})
        assert_has_row(rows, {"samples_pct": 62.5, "avg_threads": 8, "shared_conflict_ways": 6})
    elif name == "opcode":
        # Without SASS, all instructions are one row.
        assert_has_row(rows, {"samples": 200, "avg_threads": 14, "shared_wavefronts_ratio": 3})
    else:
        assert_has_row(rows, {"id": 0, "kernel": "k", **COUNTS})


@pytest.mark.parametrize("name", VIEWS)
def test_one_row_of_every_view(name, ncutui):
    report, result, expected = ROWS[name]
    rows = ncutui("export", report, "--by", name, "-k", result, "--blame").rows
    assert_has_row(rows, {"id": result, **expected})
    counted = COUNTS if isinstance(VIEWS[name].needs, Samples) else ()
    unchecked = rows[0].keys() - {"id", "kernel", *expected, *counted}
    assert not [column for column in unchecked if not column.startswith("stall_")]


@pytest.mark.parametrize("name", DIFF_VIEWS)
def test_one_row_of_every_comparison(name, ncutui):
    rows = ncutui("diff", STALLS, TUNED, "--by", name, "-k", "0").rows
    assert_has_row(rows, {"id": 0, "kernel": "gather", **DIFF_ROWS[name]})
    assert rows[0].keys() == {"id", "kernel", *DIFF_ROWS[name]}


def test_a_merged_row_names_its_kernels(ncutui):
    rows = ncutui("export", STALLS, "--by", "line", "--merge").rows
    assert sum(int(row["samples"]) for row in rows) >= 30_847 + 59_579
    shared = {"id": "", "kernel": "", "file": {"helpers.cuh"}, "kernels": {"gather; histogram"}}
    assert_has_row(rows, shared)
    assert_has_row(rows, {"file": CU, "line": 13, columns.KERNELS.name: "gather"})


def test_the_columns_that_are_blank_above(ncutui):
    launches = ncutui("export", sample("launches"), "--by", "kernel").rows
    assert float(launches[0]["outlier_factor"]) == pytest.approx(9.35, abs=0.05)
    build = ncutui("export", sample("optix_pathtracer"), "--by", "kernel").rows[0]
    assert (build["sub_launches"], build["kind"]) == ("40", "command list")
    calls = ncutui("export", STALLS, "--by", "call", "-k", "5").rows
    assert_has_row(calls, {"function": "collatz", "kind": "call", "calls": 16_384 * 8})


def test_a_damaged_launch_has_no_time_and_no_share_of_it(ncutui, tmp_path):
    path = captured(tmp_path, "norms", ("sound", {"gpu__time_duration.sum": 7e6}), "pairs")
    rows = ncutui("export", path, "--by", "kernel").rows
    assert [(it["duration_ns"], it["duration_pct"], bool(it["limiter"])) for it in rows] == [
        ("", "", False),
        ("7000000", "100.0", True),
        ("", "", False),
    ]
    assert ncutui("export", path, "--by", "kernel", "-k", 0).rows[0]["duration_ns"] == ""


def test_the_metrics_of_a_trace_are_those_of_its_launches_one_by_one(ncutui, tmp_path):
    path = saved_trace(tmp_path / "t.json", [("a", 5), ("b", 2.5), ("a", 7)])
    alone = [ncutui("export", path, "--by", "metric", "-k", at).rows[0] for at in range(3)]
    assert ncutui("export", path, "--by", "metric").rows == alone
    assert [row["value"] for row in alone] == ["5000", "2500", "7000"]
    assert not ncutui("export", path, "--by", "metric", "--top", 0).rows
