"""Cases that no sample report has."""

import math

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ncutui.analysis.findings import gaps as diagnosis
from ncutui.model.errors import ReportError
from ncutui.queries import explain
from ncutui.reader.binary.function_ranges import FunctionRange, narrowest_wins
from ncutui.reader.binary.symbols import readable
from tests.support.builder import STALL, Builder, older_optix
from tests.support.reports import Reports, analysis_of, by


def test_older_optix_form(tmp_path, reports):
    internal, launch = map(analysis_of, reports.results(older_optix(tmp_path / "old.ncu-rep")))
    assert launch.profile.results[0].name == "optixLaunch __raygen__rg"
    assert launch.functions().select("function", "origin", "samples").rows() == [
        ("NVIDIA internal", "internal", 60),
        ("__closesthit__ch", "user", 25),
        ("__raygen__rg", "user", 15),
    ]
    assert explain.OPTIX_LAUNCH in explain.notes(launch.profile)
    assert by(internal.origins(), "origin") == {"internal": 70}
    assert not internal.profile.results[0].has_user_code
    assert diagnosis.gaps(internal.profile) == [diagnosis.NOTHING_OF_YOURS]


_COUNTS = st.dictionaries(st.integers(1, 40).map(lambda n: n * 16), st.integers(0, 1 << 40))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.dictionaries(st.sampled_from(["wait", "drain", "novel"]), _COUNTS, min_size=1))
def test_sparse_counters_are_joined_on_the_address(tmp_path, stalls):
    stalls = {reason.replace("novel", "misc"): counts for reason, counts in stalls.items()}
    with Reports() as reports:
        path = Builder().kernel("k", stalls=stalls, starts=[64]).save(tmp_path / "r")
        analysis = reports.analysis(path)
        for reason, counts in stalls.items():
            found = by(analysis.instructions(), "address", f"stall_{reason}")
            assert {at: n for at, n in found.items() if n} == {
                at: n for at, n in counts.items() if n
            }
        total = sum(sum(counts.values()) for counts in stalls.values())
        assert analysis.profile.results[0].samples == analysis.lines()["samples"].sum() == total


def test_counts_of_mixed_types_stay_with_their_addresses(tmp_path, reports):
    path = Builder().kernel("k", stalls={"wait": {16: None, 32: 2.0, 48: 3}}).save(tmp_path / "r")
    assert by(reports.analysis(path).instructions(), "address") == {32: 2, 48: 3}


def test_the_last_of_two_metrics_of_one_name_counts(tmp_path, reports):
    twice = [(STALL + "wait", {16: 1}), (STALL + "wait", {16: 5})]
    assert (
        reports.analysis(Builder().kernel("k", twice).save(tmp_path / "r")).total()["samples"] == 5
    )


def test_a_failed_result_opens_beside_a_good_one(tmp_path, reports):
    builder = Builder().kernel("good", stalls={"wait": {16: 1}}).kernel("bad", duration=math.nan)
    _, bad = reports.results(builder.save(tmp_path / "r"))
    assert math.isnan(bad.duration_ns)
    assert diagnosis.gaps(analysis_of(bad).profile) == [diagnosis.FAILED]


def test_an_impossible_count_is_an_error(tmp_path, reports):
    path = Builder().kernel("k", stalls={"wait": {16: 1 << 63}}).save(tmp_path / "r")
    with pytest.raises(ReportError, match="counter is damaged"):
        reports.analysis(path)


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(1, 30)), max_size=8))
def test_each_address_goes_to_its_narrowest_symbol(spans):
    extents = [FunctionRange(str(n), start, start + size) for n, (start, size) in enumerate(spans)]
    pieces = narrowest_wins(extents)
    for address in range(100):
        sizes = [size for start, size in spans if start <= address < start + size]
        owners = [spans[int(p.symbol)][1] for p in pieces if p.start <= address < p.end]
        assert owners == ([min(sizes)] if sizes else [])


@pytest.mark.parametrize(
    ("symbol", "optix", "name"),
    [
        ("$_Z6kernelPf$_Z7collatzji", False, "collatz"),
        ("$__internal_0_$__cuda_sm20_div_rn_f64_full", False, "__cuda_sm20_div_rn_f64_full"),
        ("_Z8stage568PKffj$1", False, "stage568"),
        ("_ZN12_GLOBAL__N_16hiddenEv", False, "hidden"),
        ("_Z5shadef_0x2dd9e87043800520", True, "shade"),
        ("table_0xdeadbeef", False, "table_0xdeadbeef"),
        ("f", False, "f"),
        ("_Zbroken", False, "_Zbroken"),
    ],
)
def test_readable_names(symbol, optix, name):
    assert readable(symbol, optix) == name
