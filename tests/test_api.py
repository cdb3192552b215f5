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
