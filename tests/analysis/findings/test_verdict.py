import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ncutui.analysis.findings.verdict import METRICS, verdict_of
from ncutui.analysis.findings.verdict import verdict as verdict_from
from ncutui.analysis.hardware.readings import Readings, result_readings
from ncutui.analysis.hardware.units import limiting_row, unit_table
from ncutui.model import metrics
from tests.support.evidence import launch

ATOMICS = "lts__d_atomic_input_cycles_active"


def verdict(values):
    return verdict_from(Readings(values))


def values_of(reports, name, index):
    result = reports.results(name)[index]
    return dict(result.report.values(result))


def test_names_the_limit_of_each_planted_case(reports):
    found = [verdict(each.report.values(each)) for each in reports.results("cases_before")]
    assert [each.label for each in found] == [
        *("L1 95%", "L1 98%", "L2 89%", "special 92%", "int mul 82%", "issue 92%", "atomics"),
        *("issue 97%", "grid", "occupancy", "barrier", "latency", "tail", "constant 99%"),
        *("latency", "imbalance", "DRAM 91%", "fp32 92%"),
    ]
    assert all(len(each.limiter) <= 9 and len(each.sentence) <= 48 for each in found)


def test_tells_l1_from_dram_where_nvidia_says_memory(reports):
    values = values_of(reports, "cases_before", 1)
    found = verdict(values)
    assert found.l1_pct == pytest.approx(values[metrics.MEMORY], abs=1)
    assert found.dram_pct < 2


def test_occupancy_reads_as_achieved_of_theoretical(reports):
    assert verdict(values_of(reports, "cases_before", 9)).occupancy == "19 of 25% (shared memory)"
    assert verdict(values_of(reports, "cases_before", 6)).occupancy == "68 of 100%"
    assert verdict(values_of(reports, "optix_marble_before", 0)).occupancy == "23%"


@pytest.mark.parametrize("name", ["cases_before", "stalls_basic_set", "graph", "optix_nolines"])
def test_reads_no_metric_beyond_its_list(reports, name):
    for result in reports.results(name):
        found = verdict_of(result)
        assert found is not None
        assert found == verdict_from(result_readings(result, result.report.values(result)))


def test_contended_atomics_show_in_the_averages_of_an_older_report(reports):
    values = values_of(reports, "stalls_basic_set", 4)
    del values[f"{ATOMICS}.max.pct_of_peak_sustained_elapsed"]
    assert verdict(values).limiter == "atomics"


def test_the_gaps_of_a_graph_are_no_imbalance(reports):
    assert verdict(values_of(reports, "graph", 0)).limiter == "idle"


def test_no_verdict_without_throughputs(reports):
    assert verdict(values_of(reports, "sampling_only", 0)) is None
    assert verdict(dict.fromkeys(METRICS, math.nan)) is None
    assert verdict({}) is None


odd_values = st.one_of(st.floats(), st.floats(0, 100), st.integers(-1, 2**63), st.none(), st.text())


@given(st.fixed_dictionaries({}, optional=dict.fromkeys(sorted(METRICS), odd_values)))
def test_any_values_give_a_verdict_or_none(values):
    found = verdict(values)
    assert found is None or (found.sentence and 0 <= (found.pct or 0) <= 100)


def idle(**launched):
    return verdict(launch({}, **launched))


@pytest.mark.parametrize(
    ("limiter", "told", "not_told"),
    [
        ("grid", {"blocks": 79}, {"blocks": 81, "threads": 1024, "registers": 64}),
        ("imbalance", {"active": 0.79}, {"active": 0.81}),
        ("grid", {"blocks": 190}, {"blocks": 200}),
        ("occupancy", {"registers": 128}, {"registers": 80}),
        ("barrier", {"stalls": {"barrier": 0.31}}, {"stalls": {"barrier": 0.29}}),
    ],
)
def test_why_nothing_is_busy(limiter, told, not_told):
    assert (idle(**told).limiter, idle(**not_told).limiter) == (limiter, "latency")


@pytest.mark.parametrize(("pct", "limiter"), [(9, "barrier"), (11, "latency")])
def test_a_kernel_on_the_tensor_cores_waits_at_barriers_on_purpose(pct, limiter):
    assert verdict(launch({"tensor": pct}, stalls={"barrier": 0.5})).limiter == limiter


@pytest.mark.parametrize(("dram", "limiter"), [(81, "DRAM"), (40, "atomics")])
def test_contended_atomics_are_no_limit_beside_a_unit_at_its_peak(dram, limiter):
    busiest = {f"{ATOMICS}.max.pct_of_peak_sustained_elapsed": 52}
    assert verdict(launch({"DRAM": dram, "atomics": 5}, more=busiest)).limiter == limiter


def test_occupancy_is_never_more_than_is_possible():
    assert idle(achieved=105).occupancy == "100 of 100%"


def test_any_loads_give_a_verdict():
    pipes = {"sm__inst_executed_pipe_lsu.avg.pct_of_peak_sustained_active": 92}
    assert verdict(launch(more=pipes)).label == "L1 92%"


def test_the_verdict_and_the_table_of_units_agree(reports):
    for result in (*reports.results("pipelines"), *reports.results("cases_before")):
        found, table = verdict_of(result), unit_table(Readings(result.report.values(result)))
        if found.pct is not None:
            first = limiting_row(table)
            assert (found.limiter, found.pct) == (first.unit, first.pct)
            assert table["group"][0] == table.filter(unit=first.name)["group"][0]
