"""The values that sample_reports/README.md lists."""

import polars as pl
import pytest

from ncutui.model.metrics import COUNTERS
from ncutui.model.report import Kind, Optix
from tests.support.reports import by, line

PROGRAMS = {
    "__closesthit__diffuse": 69_923,
    "__intersection__sphere": 48_108,
    "__closesthit__metal": 32_611,
    "__anyhit__cutout": 23_847,
    "__raygen__render": 23_287,
    "__miss__sky": 15_221,
    "__direct_callable__fresnel": 11_804,
}


def test_optix_launch(reports):
    analysis = reports.analysis("optix_pathtracer", 3)
    assert analysis.profile.results[0].name == "optixLaunch __raygen__render"
    assert by(analysis.origins(), "origin") == {
        "user": 224_801,
        "library": 17_273,
        "internal": 975_933,
    }
    others = {"__internal_accurate_pow": 17_273, "NVIDIA internal": 975_933}
    assert by(analysis.functions(), "function") == PROGRAMS | others
    hottest = analysis.located_lines().row(0, named=True)
    assert hottest == line(analysis, "pathtracer.cu", 27)
    assert (hottest["samples"], hottest["stall_long_scoreboard"]) == (27_416, 27_299)
    assert hottest["avg_threads"] == pytest.approx(8.40, abs=0.005)


def test_optix_build_is_all_internal(reports):
    analysis = reports.analysis("optix_pathtracer", 0)
    build = analysis.profile.results[0]
    assert (build.optix, build.has_user_code, build.sub_launches) == (Optix.BUILD, False, 40)
    assert by(analysis.functions(), "function") == {"NVIDIA internal": 47_345}


def test_a_library_file_moves_its_samples_but_not_their_functions(reports):
    analysis = reports.analysis("optix_pathtracer", 3, library=["*/rt.cuh"])
    assert by(analysis.origins(), "origin")["user"] == 224_801 - 23_450
    programs = analysis.functions().filter(origin="user")
    assert by(programs, "function") == PROGRAMS
    assert programs["inlined_library"].sum() == 23_450


def test_optix_without_lines_still_has_functions(reports):
    analysis = reports.analysis("optix_nolines", 3)
    assert set(analysis.functions().filter(origin="user")["function"]) == set(PROGRAMS)
    assert analysis.located_lines().is_empty()


def test_function_ends_from_sass_equal_those_from_counters(reports, monkeypatch):
    expected = by(reports.analysis("optix_pathtracer", 3).functions(), "function")
    monkeypatch.setitem(COUNTERS, "inst_executed", ())
    analysis = reports.analysis("optix_pathtracer", 3)
    assert analysis.total()["inst_executed"] is None
    assert by(analysis.functions(), "function") == expected


def test_gather(reports):
    analysis = reports.analysis("stalls", 0)
    assert (analysis.profile.results[0].duration_ns, analysis.total()["samples"]) == (
        246_048,
        30_847,
    )
    hottest = analysis.lines().select("line", "samples", "stall_long_scoreboard", "source").row(0)
    assert hottest == (13, 21_534, 21_431, "    out[i] = value * scale;")


def test_callees_inside_the_kernels_section(reports):
    functions = reports.analysis("stalls", 5).functions()
    assert functions.select("function", "origin", "samples").rows() == [
        ("shading::call_tree<float, 4>", "user", 33_995),
        ("collatz", "user", 23_590),
        ("polish", "user", 1_578),
        ("__cuda_sm20_div_rn_f64_full", "library", 416),
    ]


def test_the_users_patterns_win(reports):
    analysis = reports.analysis("stalls", 5, user=["__cuda_*"], library=["collatz"])
    assert by(analysis.origins(), "origin") == {"user": 59_579 - 23_590, "library": 23_590}


@pytest.mark.parametrize(("name", "number", "ways"), [("stalls", 24, 32), ("stalls_tuned", 26, 1)])
def test_conflict_ways(name, number, ways, reports):
    assert line(reports.analysis(name, 1), "stalls.cu", number)["shared_conflict_ways"] == ways


def test_other_kinds_of_result(reports):
    replay = reports.analysis("range_replay")
    assert replay.profile.results[0].kind is Kind.RANGE
    assert by(replay.origins(), "origin") == {"unattributed": 39_661}
    graph = reports.analysis("graph")
    assert graph.profile.results[0].kind is Kind.GRAPH
    assert set(graph.functions()["function"]) == {"relax", "stride_copy"}


def test_modules_of_two_processes_do_not_mix(reports):
    for index, file in ((0, "launches.cu"), (2, "lookup.cu")):
        assert reports.analysis("two_processes", index).lines()["file"].str.ends_with(file).all()


def test_missing_is_blank(reports):
    only = reports.results("sampling_only")[0]
    assert (only.samples, only.duration_ns) == (32_659, None)
    lines = reports.analysis("stalls_basic_set").lines()
    assert lines.height
    assert lines.select(pl.col("samples", "inclusive", "avg_threads").count()).row(0) == (0, 0, 0)


def test_without_code_the_kernel_keeps_its_samples(reports):
    assert by(reports.analysis("no_sass").functions(), "function") == {"gather": 32_786}
