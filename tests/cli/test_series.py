"""Metrics that are series over time, or curves."""

import re

import pytest

from ncutui.queries.metrics import read_instances
from tests.support.builder import Builder
from tests.support.reports import sample

RATE, START = "pmsampling:dram__bytes.sum.per_second", 1_700_000_000_000_000_000


@pytest.fixture
def sampled(tmp_path):
    metrics = {
        RATE: {0: 7.0, START - 1000: 1.0, START: 90.0, START + 2000: 110.0, START + 9000: 1.0},
        "pmsampling:late.sum": {START + 9000: 5.0},
        "profiler__timestamp_workload_start_0": {START: 0},
        "profiler__timestamp_workload_end_0": {START + 3000: 0},
    }
    return Builder().kernel("k", metrics).save(tmp_path / "r")


def test_a_series_is_its_mean_over_the_kernel_in_every_table(sampled, ncutui):
    chosen = ("--metric", "pmsampling:*")
    rows = ncutui("export", sampled, "--by", "metric", *chosen).rows
    assert [row["value"] for row in rows] == ["100", ""]
    assert ncutui("export", sampled, "--by", "kernel", *chosen).rows[0][RATE] == "100.0"
    row = ncutui("diff", sampled, sampled, "--by", "metric", "--metric", RATE).rows[0]
    assert (row["before_value"], row["after_value"]) == ("100", "100")


def test_no_real_series_or_curve_exceeds_its_peak(ncutui):
    rows = ncutui("export", sample("stalls"), "-k", 0, "--by", "metric").rows
    shares = [
        float(row["number"])
        for row in rows
        if re.match(r".*Triage.*pct_of_peak|derived__pct_occ", row["metric"]) and row["number"]
    ]
    assert len(shares) > 10
    assert 90 < max(shares) <= 100


def test_the_times_of_a_series_count_from_the_kernels_start(sampled, reports):
    (result,) = reports.results(sampled)
    times = read_instances(result, RATE)["instance"].to_list()
    assert times == ["no time", "-1.000 us", "0.000 us", "2.000 us", "9.000 us"]
    start = read_instances(result, "profiler__timestamp_workload_start_0")["instance"]
    assert start.to_list() == [f"{START:,} ns"]
