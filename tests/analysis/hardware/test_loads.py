import pytest

from ncutui.analysis.findings.verdict import verdict
from ncutui.analysis.hardware.loads import busy_pct, limiting_part, part_loads
from ncutui.analysis.hardware.readings import Readings
from ncutui.analysis.hardware.units import limiting_row, missing_units, unit_table
from tests.support.counters import loads
from tests.support.evidence import findings, launch


def limit(**pct_by_counter):
    return limiting_part(part_loads(Readings(loads(**pct_by_counter)))).unit


@pytest.mark.parametrize(
    ("counter", "unit"),
    [
        ("sm__inst_executed_pipe_fp16", "fp16"),
        ("sm__inst_executed_pipe_fma_type_fp16", "fp16"),  # from sm_86 on
        ("sm__pipe_alu_cycles_active", "integer"),
        ("sm__pipe_aluheavy_cycles_active", "integer"),  # sm_120
        ("sm__pipe_tensor_cycles_active", "tensor"),
        ("sm__pipe_tensor_cycles_active_v2", "tensor"),  # Ada
        ("sm__pipe_tc_cycles_active", "tensor"),  # B200
        ("sm__mem_tensor_cycles_active", "tensor"),  # B200
    ],
)
def test_each_architectures_counter_of_a_pipe(counter, unit):
    assert limit(sm__throughput=85, sm__issue_active=40, **{counter: 85}) == unit
    while_active = {
        f"{counter}.avg.pct_of_peak_sustained_active": 80,
        "sm__cycles_active.avg": 750,
        "gpc__cycles_elapsed.max": 1000,
    }
    assert busy_pct(Readings(while_active)) == {unit: 60}


@pytest.mark.parametrize(
    "pipe", ["sm__pipe_fma_cycles_active", "sm__pipe_fmaheavy_cycles_active", "sm__issue_active"]
)
@pytest.mark.parametrize(("fp16", "named"), [(85, True), (82, False)])
def test_fp16_is_named_where_it_is_nearly_all_of_a_busier_units_work(pipe, fp16, named):
    assert (limit(sm__inst_executed_pipe_fma_type_fp16=fp16, **{pipe: 90}) == "fp16") is named


@pytest.mark.parametrize(("whole", "unit"), [(70.8, "fp32"), (71.2, "SM")])
def test_a_whole_that_is_a_point_above_its_parts_has_a_part_that_is_not_measured(whole, unit):
    assert limit(sm__throughput=whole, sm__pipe_fma_cycles_active=70) == unit


def test_the_pipe_that_doubles_and_tensors_share_counts_only_if_both_fill_it():
    assert limit(sm__pipe_shared_cycles_active=90.5, sm__pipe_fp64_cycles_active=90) == "fp64"
    assert limit(sm__pipe_shared_cycles_active=90, sm__pipe_fp64_cycles_active=50) == "SM"


@pytest.mark.parametrize(
    ("pct", "start"), [(81, "limited by"), (79, "busiest is"), (61, "busiest is"), (59, "no unit")]
)
def test_a_unit_is_busy_from_60_percent_and_at_its_peak_from_80(pct, start):
    assert verdict(Readings(launch({"DRAM": pct}))).sentence.startswith(start)


def test_the_table_of_units_and_the_verdict_give_one_answer():
    readings = Readings(loads(dram__cycles_active=80, lts__t_sectors=85, lts__throughput=85))
    table = unit_table(readings)
    assert table.select("unit", "pct_of_peak", "group").rows() == [
        ("L2 sector lookups", 85, "L2"),
        ("DRAM bandwidth", 80, "DRAM"),
    ]
    assert (limiting_row(table).unit, verdict(readings).label) == ("L2", "L2 85%")
    assert missing_units(readings) is None
    assert "SpeedOfLight" in missing_units(Readings({}))


@pytest.mark.parametrize("capability", [(8, 7), (11, 0), (12, 1)])
def test_dram_without_counters_is_unmeasured_and_no_gain_is_promised(capability):
    def launched(dram):
        waiting = {"long_scoreboard": 0.9}
        return launch({"DRAM": dram}, shared=49_152, capability=capability, stalls=waiting)

    assert "DRAM" not in busy_pct(Readings(launched(None)))
    assert "DRAM is unmeasured" in verdict(Readings(launched(None))).sentence
    assert findings(None, launched(None)) == []
    assert findings(None, launched(5)) != []
