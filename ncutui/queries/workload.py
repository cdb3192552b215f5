"""The workload of a report, or of the survey beside it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter

from ncutui.analysis.hardware.readings import Readings
from ncutui.analysis.launches.products import product_of
from ncutui.analysis.launches.steady import has_shares, steady_ones
from ncutui.analysis.launches.tensors import copies_a_view
from ncutui.analysis.workload.overview import Workload, surveyed_workload, workload_of
from ncutui.analysis.workload.stretch import Captured
from ncutui.model.errors import ReportError
from ncutui.model.report import Result, Survey

# So many of a report's launches lend their counters and their lines to its survey.
_MOST_CAPTURED = 32


def _calling_source(launch: Result) -> str:
    with suppress(ReportError):
        if (caller := launch.users_line) and copies_a_view(launch.name):
            return launch.report.profile(launch).source(caller.file).line(caller.line) or ""
    return ""


def _captured(result: Result) -> Iterator[Captured]:
    """Reads what the rules use of the first launches in a result's report."""
    report = result.report
    for launch in (
        () if report.is_survey else report.neighbours(replace(result, id=-1), _MOST_CAPTURED)
    ):
        with suppress(ReportError):
            values = report.values(launch) if product_of(launch) else {}
            yield Captured(launch, Readings(values), _calling_source(launch))


def read_surveyed_workload(survey: Survey, result: Result) -> Workload:
    """Judges the survey beside a result's report, once for each report."""
    key = f"{__name__} {result.report.path}"
    if key not in survey.memos:
        survey.memos[key] = surveyed_workload(survey, captured=list(_captured(result)))
    workload: Workload = survey.memos[key]
    return workload


def read_workload(results: Sequence[Result], is_whole: bool) -> Workload:
    """The workload of one report. A whole report's survey is preferred, as it has every launch."""
    reports = {result.report for result in results}
    if len(reports) != 1:
        return Workload()
    report = reports.pop()
    if not has_shares(report.survey):
        return Workload()
    if report.survey and is_whole:
        return read_surveyed_workload(report.survey, results[0])
    if report.survey and report.is_survey:
        return surveyed_workload(report.survey, steady_ones(sorted(results, key=attrgetter("id"))))
    return workload_of(results, report.command(results[0]))
