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
    study = reports.study("optix_pathtracer", 3)
    assert study.profile.results[0].name == "optixLaunch __raygen__render"
    assert by(study.origins(), "origin") == {
        "user": 224_801,
        "library": 17_273,
        "internal": 975_933,
    }
    others = {"__internal_accurate_pow": 17_273, "NVIDIA internal": 975_933}
    assert by(study.functions(), "function") == PROGRAMS | others
    hottest = study.located_lines().row(0, named=True)
    assert hottest == line(study, "pathtracer.cu", 27)
    assert (hottest["samples"], hottest["stall_long_scoreboard"]) == (27_416, 27_299)
    assert hottest["avg_threads"] == pytest.approx(8.40, abs=0.005)


def test_optix_build_is_all_internal(reports):
    study = reports.study("optix_pathtracer", 0)
    build = study.profile.results[0]
    assert (build.optix, build.has_user_code, build.sub_launches) == (Optix.BUILD, False, 40)
    assert by(study.functions(), "function") == {"NVIDIA internal": 47_345}


def test_a_library_file_moves_its_samples_but_not_their_functions(reports):
    study = reports.study("optix_pathtracer", 3, library=["*/rt.cuh"])
    assert by(study.origins(), "origin")["user"] == 224_801 - 23_450
    programs = study.functions().filter(origin="user")
    assert by(programs, "function") == PROGRAMS
    assert programs["inlined_library"].sum() == 23_450


def test_optix_without_lines_still_has_functions(reports):
    study = reports.study("optix_nolines", 3)
    assert set(study.functions().filter(origin="user")["function"]) == set(PROGRAMS)
    assert study.located_lines().is_empty()


def test_function_ends_from_sass_equal_those_from_counters(reports, monkeypatch):
    expected = by(reports.study("optix_pathtracer", 3).functions(), "function")
    monkeypatch.setitem(COUNTERS, "inst_executed", ())
    study = reports.study("optix_pathtracer", 3)
    assert study.total()["inst_executed"] is None
    assert by(study.functions(), "function") == expected


def test_gather(reports):
    study = reports.study("stalls", 0)
    assert (study.profile.results[0].duration_ns, study.total()["samples"]) == (246_048, 30_847)
    hottest = study.lines().select("line", "samples", "stall_long_scoreboard", "source").row(0)
    assert hottest == (13, 21_534, 21_431, "    out[i] = value * scale;")


def test_callees_inside_the_kernels_section(reports):
    functions = reports.study("stalls", 5).functions()
    assert functions.select("function", "origin", "samples").rows() == [
        ("shading::call_tree<float, 4>", "user", 33_995),
        ("collatz", "user", 23_590),
        ("polish", "user", 1_578),
        ("__cuda_sm20_div_rn_f64_full", "library", 416),
    ]


def test_the_users_patterns_win(reports):
    study = reports.study("stalls", 5, user=["__cuda_*"], library=["collatz"])
    assert by(study.origins(), "origin") == {"user": 59_579 - 23_590, "library": 23_590}


@pytest.mark.parametrize(("name", "number", "ways"), [("stalls", 24, 32), ("stalls_tuned", 26, 1)])
def test_conflict_ways(name, number, ways, reports):
    assert line(reports.study(name, 1), "stalls.cu", number)["shared_conflict_ways"] == ways


def test_other_kinds_of_result(reports):
    replay = reports.study("range_replay")
    assert replay.profile.results[0].kind is Kind.RANGE
    assert by(replay.origins(), "origin") == {"unattributed": 39_661}
    graph = reports.study("graph")
    assert graph.profile.results[0].kind is Kind.GRAPH
    assert set(graph.functions()["function"]) == {"relax", "stride_copy"}


def test_modules_of_two_processes_do_not_mix(reports):
    for index, file in ((0, "launches.cu"), (2, "lookup.cu")):
        assert reports.study("two_processes", index).lines()["file"].str.ends_with(file).all()


def test_missing_is_blank(reports):
    only = reports.results("sampling_only")[0]
    assert (only.samples, only.duration_ns) == (32_659, None)
    lines = reports.study("stalls_basic_set").lines()
    assert lines.height
    assert lines.select(pl.col("samples", "inclusive", "avg_threads").count()).row(0) == (0, 0, 0)


def test_without_code_the_kernel_keeps_its_samples(reports):
    assert by(reports.study("no_sass").functions(), "function") == {"gather": 32_786}
