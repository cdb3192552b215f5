"""Holds the roofline and memory tables against what `ncu --print-details all` prints."""

import csv
import io
import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from ncutui.analysis.hardware.memory import memory_table
from ncutui.analysis.hardware.readings import OF_PEAK, Readings
from ncutui.analysis.hardware.roofline import roofline_table
from tests.support.reports import unpacked

needs_ncu = pytest.mark.skipif(not shutil.which("ncu"), reason="ncu is not on the path")

_LINKS = {
    ("l2", "l1"): "l1tex__m_xbar2l1tex_read_bytes",
    ("l1", "l2"): "l1tex__m_l1tex2xbar_write_bytes",
    ("dram", "l2"): "dram__bytes_read",
    ("l2", "dram"): "dram__bytes_write",
}
# ncu prints two decimals, so a sum of up to six figures per cycle is off by at most this.
_ROUNDING = 0.04


def printed_by_ncu(path):
    """By result ID, and by section and item: the numbers by metric name. None if ncu fails."""
    Path("plain.ncu-rep").write_bytes(unpacked(path))
    options = "--print-details all --print-units base --print-metric-name name --csv"
    command = ["ncu", "-i", "plain.ncu-rep", *options.split()]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if run.returncode:
        return None
    printed = defaultdict(lambda: defaultdict(dict))
    for row in csv.DictReader(io.StringIO(run.stdout)):
        if re.fullmatch(r"[\d,.]+", row["Metric Value"] or ""):
            item = printed[int(row["ID"])][row["Section Name"], row["Body Item Label"]]
            item[row["Metric Name"]] = float(row["Metric Value"].replace(",", ""))
    return printed


def _work(item, peak):
    """Operations per cycle, and the clock. Before 2021, ncu doubled a multiply-add unseen."""
    counts = (
        value * (2 if re.match(r"sm(sp)?__sass.*[fd]fma_pred_on\.", name) else 1)
        for name, value in item.items()
        if re.search("inst_executed|ops_path", name) and ("smsp" not in name or not peak)
    )
    clock = next(value for name, value in item.items() if re.match("sm(sp)?__cycles", name))
    return sum(counts), clock


def _traffic(item):
    name, value = next((name, value) for name, value in item.items() if "bytes" in name)
    level = "dram" if "dram" in name else "l2" if "lts" in name else "l1"
    clocks = (value for name, value in item.items() if re.match("(dram|lts|l1tex)__cycles", name))
    return level, value * next(clocks, 1)


def _points(printed, word):
    items = (item for (_, label), item in printed.items() if word in label and len(item) > 2)
    return [(*_work(item, word == "Roofline"), *_traffic(item)) for item in items]


def _has(points, level, operations, traffic):
    return any(
        abs(operations / clock - per_cycle) <= _ROUNDING + 1e-9 * per_cycle
        and (other, rate) == (level, pytest.approx(traffic, rel=1e-6, abs=1))
        for per_cycle, clock, other, rate in points
    )


def check_roofline(result, printed):
    """Returns how many rows were compared."""
    rows = roofline_table(Readings(result.report.values(result))).to_dicts()
    achieved, roofs = _points(printed, "Achieved Value"), _points(printed, "Roofline")
    for row in rows:
        level = row["level"]
        assert _has(achieved, level, row["ops_per_second"], row["bytes_per_second"]), row
        assert _has(roofs, level, row["peak_ops_per_second"], row["peak_bytes_per_second"]), row
    for point in achieved:
        ours = ((row["level"], row["ops_per_second"], row["bytes_per_second"]) for row in rows)
        assert not point[0] or any(_has([point], *row) for row in ours), point
    return len(rows)


def check_memory(result, printed):
    """Returns how many figures were compared."""
    numbers = {
        name: value
        for (section, _), item in printed.items()
        if section.startswith("Memory Workload")
        for name, value in item.items()
    }
    expected = []
    for row in memory_table(Readings(result.report.values(result))).to_dicts():
        ends, access = (row["source"], row["target"]), row["access"]
        if access is None and ends in _LINKS:
            name = _LINKS[ends]
            expected += [
                (row["bytes"], f"{name}.sum"),
                (row["bytes_per_second"], f"{name}.sum.per_second"),
                (row["pct_of_peak"], f"{name}.sum.{OF_PEAK}"),
                (row["hit_pct"], "" if "dram" in ends else "lts__t_sector_hit_rate.pct"),
            ]
        elif found := re.fullmatch("(global|local) (load|store)", access or ""):
            kind = f"pipe_lsu_mem_{found[1]}_op_{'ld' if found[2] == 'load' else 'st'}"
            expected += [
                (row["requests"], f"l1tex__t_requests_{kind}.sum"),
                (row["sectors"], f"l1tex__t_sectors_{kind}.sum"),
                (row["wavefronts"], f"l1tex__t_output_wavefronts_{kind}.sum"),
            ]
        elif access == "shared load":
            expected += [
                (row["wavefronts"], "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum")
            ]
    compared = [(ours, name) for ours, name in expected if name in numbers]
    for ours, name in compared:
        assert ours == pytest.approx(numbers[name], abs=0.006), name
    return len(compared)
