import json
import lzma

import pytest

from ncutui.model import metrics
from ncutui.prose.size import MOST_BYTES
from tests.analysis.findings.test_damage import captured
from tests.support.programs import report
from tests.support.reports import SAMPLES, sample
from tests.support.workloads import EAGER, saved_report


@pytest.fixture
def eager(tmp_path):
    return saved_report(tmp_path / "eager.ncu-rep", EAGER)


def data_of(ncutui, *arguments):
    return json.loads(ncutui("summary", *arguments, "--format", "json").out)


@pytest.mark.parametrize(
    ("format_name", "row"),
    [
        ("text", "  60.0%  600 us  elementwise and copies, 12 launches\n"),
        ("markdown", "| 60.0% | 600 us | elementwise and copies, 12 launches |\n"),
    ],
)
def test_it_begins_with_the_families_and_their_findings(ncutui, eager, format_name, row):
    out = ncutui("summary", eager, "--format", format_name).out
    parts = [row, "matrix products", "could be fused", "sees no gaps", "ampere_sgemm"]
    assert list(map(out.index, parts)) == sorted(map(out.index, parts))


def test_the_json_has_them_too(ncutui, eager):
    data = data_of(ncutui, eager)
    assert data["families"] == [
        {"family": "elementwise", "launches": 12, "total_ns": 600_000, "share_pct": 60},
        {"family": "matmul", "launches": 4, "total_ns": 400_000, "share_pct": 40},
    ]
    keys = "kind", "remedy", "saving_pct", "step_pct"
    found = [tuple(map(each.get, keys)) for each in data["workload_findings"]]
    assert found == [("fusion", "compile", 34, None)]


def test_a_trace_gives_the_saving_of_the_kernels_and_that_of_the_step(ncutui, tmp_path):
    trace = tmp_path / "gpt2.json"
    trace.write_bytes(lzma.decompress((SAMPLES / "calls/development/gpt2.json.xz").read_bytes()))
    data = data_of(ncutui, trace, "--top", 1)
    (padding,) = [it for it in data["workload_findings"] if it["remedy"] == "pad_dimension"]
    assert (padding["saving_pct"], padding["step_pct"]) == (21, 1)
    assert "Savings are shares of the kernels' time" in data["workload_note"]
    text = " ".join(ncutui("summary", trace).out.split())
    assert "~1% A size spoils the alignment" in text and "shares of a step" in text
    assert "The kernels would take ~20% less, but the step waits for the host." in text


def test_a_few_kernels_of_the_users_get_no_workload(ncutui):
    assert "time goes" not in ncutui("summary", sample("cases_before")).out
    data = data_of(ncutui, sample("cases_before"))
    assert sum(each["total_ns"] for each in data["families"]) == data["total_ns"]
    assert data["workload_findings"] == []


def test_the_json_says_which_ncu_and_which_command_made_the_report(ncutui, eager):
    data = data_of(ncutui, sample("stalls_basic_set"))
    assert data["ncu_version"] == "2025.3"
    assert data["command_line"].endswith("stalls_basic_set stalls")
    data = data_of(ncutui, eager)
    assert (data["ncu_version"], data["command_line"]) == (None, None)


def test_a_survey_stands_in_for_the_whole_report_only(ncutui, tmp_path):
    report = saved_report(tmp_path / "app-01.ncu-rep", EAGER[:2])
    saved_report(tmp_path / "app.survey-01.ncu-rep", EAGER)
    assert "Where the steady time goes" in ncutui("summary", report).out
    data = data_of(ncutui, report)
    assert sum(each["total_ns"] for each in data["families"]) == data["survey"]["total_ns"]
    assert data["workload_findings"][0]["kind"] == "fusion"
    assert "time goes" not in ncutui("summary", report, "-k", "0").out


@pytest.mark.parametrize("flags", [f"--kernel-id ::regex:{'x' * 3000}:1", "--set full " * 300])
def test_a_long_command_keeps_the_programs_name(ncutui, flags):
    out = ncutui("summary", report("long.ncu-rep", [("k", 9)], flags), "--format", "json").out
    assert json.loads(out)["command_line"].endswith("... app") and len(out) < MOST_BYTES


def test_the_time_of_a_damaged_launch_is_in_no_summary(ncutui, tmp_path):
    path = captured(tmp_path, "norms", ("sound", {metrics.DURATION: 7e6}), "pairs")
    data = json.loads(ncutui("summary", path, "--format", "json").out)
    times = {it["kernel"]: (it["duration_ns"], it["total_ns"]) for it in data["kernels"]}
    assert times == {"sound": (7e6, 7e6), "norms": (None, None), "pairs": (None, None)}
    assert data["total_ns"] == sum(it["total_ns"] or 0 for it in data["families"]) == 7e6
    assert "3 kernels, 7.00 ms" in ncutui("summary", path).out
