import pytest

from ncutui import api
from tests.support.reports import SAMPLES, sample


def test_it_returns_what_the_command_line_prints(ncutui):
    with api.open_report(sample("stalls"), library=["collatz"]) as report:
        assert report.results()["kernel"][0] == "gather"
        frame = report.view("function", "call_tree")
    printed = ncutui(
        "export", sample("stalls"), "--by", "function", "-k", "5", "--library", "collatz"
    )
    assert frame.write_csv() == printed.out


def test_diff():
    with (
        api.open_report(sample("stalls")) as before,
        api.open_report(sample("stalls_tuned")) as after,
    ):
        change = after.diff(before, "kernel", "gather")["change_pct"].item()
    assert change == pytest.approx(-68.9, abs=0.05)


def test_errors_and_warnings():
    with pytest.raises(api.NcutuiError, match="No such file"):
        api.open_report("gone.ncu-rep")
    with api.open_report(sample("stalls_source_not_embedded")) as report:
        with pytest.raises(api.NcutuiError, match="no view 'colour'"):
            report.view("colour")
        with pytest.warns(api.ReportWarning, match="was not found"):
            report.view("line", 0)
    with pytest.raises(api.NcutuiError, match="closed"):
        report.view("line", 1)


def test_source_options():
    path = sample("stalls_source_not_embedded")
    for options in (
        {"source_dirs": [SAMPLES]},
        {"source_map": {"/home/dev/samples": SAMPLES / "src"}},
    ):
        with api.open_report(path, **options) as report:
            assert "value * scale" in report.view("line", 0)["source"][0]


def test_one_string_is_one_pattern_and_one_folder():
    path = sample("stalls_source_not_embedded")
    with api.open_report(
        path, library="*/helpers.cuh", source_dirs=str(SAMPLES / "src/stalls")
    ) as report:
        lines = report.view("line", 5)
    helpers = lines["file"].str.ends_with("helpers.cuh")
    assert set(lines.filter(helpers)["origin"]) == {"library"}
    assert set(lines.filter(~helpers)["origin"]) == {"user"}
    assert lines.drop_nulls("line")["source"].null_count() == 0


def test_several_selectors():
    with api.open_report(sample("stalls")) as report:
        assert set(report.view("line", [0, 1])["id"]) == {0, 1}
        assert report.view("kernel", ("hist", 0))["id"].to_list() == [0, 4]
        for selectors in ([0, 99], []):
            with pytest.raises(api.NcutuiError, match="no result matches"):
                report.view("line", selectors)


@pytest.mark.parametrize("view", ["kernel", "instruction"])
def test_a_closed_report_gives_no_table(view):
    with api.open_report(sample("odd_text")) as report:
        assert report.view(view).height
    with pytest.raises(api.NcutuiError, match="closed"):
        report.view(view)


def test_chosen_metrics_and_named_pairs():
    with api.open_report(sample("stalls")) as report:
        grids = report.view("kernel", "transpose", metrics="launch__grid_s*")
        assert grids["launch__grid_size"].item() == 16_384
        with pytest.warns(api.ReportWarning, match="Comparing transpose with gather"):
            change = report.diff(report, "kernel", 1, pairs={"gather": 1})
        assert change["before_duration_ns"][0] == 246_048
