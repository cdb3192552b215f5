"""Walking a report's blocks, and holding on to its file."""

import pytest

from ncutui.model.errors import ReportError
from ncutui.model.origins import OriginRules
from ncutui.model.source import SourceSearch
from ncutui.reader.open_reports import OpenReports
from tests.support.builder import Builder
from tests.support.reports import Reports


def opened(reports, path):
    return reports.enter_context(OpenReports(OriginRules(), SourceSearch())).open(path)


def test_late_names_equals_the_report_that_it_was_made_from(reports):
    late, usual = (reports.results(name)[0] for name in ("late_names", "sampling_only"))
    assert late.samples == 32_659
    assert late.report.values(late) == usual.report.values(usual)
    assert late.report.profile(late).frame.equals(usual.report.profile(usual).frame)
    assert not late.report.warnings


def test_a_result_waits_for_its_names_and_no_longer(tmp_path, reports):
    builder = Builder().kernel("a", duration=7.0, named=False).kernel("b", duration=8.0)
    for _ in range(50):
        builder.kernel("c")
    report = opened(reports, builder.save(tmp_path / "r"))
    scan = report.scan()
    assert next(scan).duration_ns == 7
    assert report.progress < 0.1
    assert [result.id for result in scan] == list(range(1, 52))


def test_a_name_that_the_whole_file_lacks_is_damage(tmp_path, reports):
    (result,) = reports.results(Builder().kernel("a").kernel("b", named=False).save(tmp_path / "r"))
    assert result.report.warnings == [
        "result 1 is left out: a metric's name is missing from the string table"
    ]


def test_names_that_were_cut_off_say_so(tmp_path):
    data = Builder().kernel("a", named=False).kernel("b").data
    (path := tmp_path / "r").write_bytes(data[: data.index(b"gpu__time")])
    with Reports() as reports, pytest.raises(ReportError, match="cut off"):
        reports.results(path)


def test_every_scan_gives_the_same_results(tmp_path, reports):
    data = Builder().kernel("a").kernel("b").kernel("c").data
    (path := tmp_path / "r").write_bytes(data[:-3])
    report = opened(reports, path)
    abandoned = report.scan()
    assert next(abandoned).name == "a"
    first, second = list(report.scan()), list(report.scan())
    assert [result.name for result in first] == [result.name for result in second] == ["a", "b"]
    assert len(report.warnings) == 1
