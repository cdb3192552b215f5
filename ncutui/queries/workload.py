"""The workload of a report, or of the survey beside it."""

from collections.abc import Sequence
from operator import attrgetter

from ncutui.analysis.launches.steady import has_shares, steady_ones
from ncutui.analysis.workload.overview import Workload, surveyed_workload, workload_of
from ncutui.model.report import Result


def read_workload(results: Sequence[Result], is_whole: bool) -> Workload:
    """The workload of one report. A whole report's survey is preferred, as it has every launch."""
    reports = {result.report for result in results}
    if len(reports) != 1:
        return Workload()
    report = reports.pop()
    if report.survey and not has_shares(report.survey):
        return Workload()
    if report.survey and is_whole:
        return surveyed_workload(report.survey)
    if report.survey and report.is_survey:
        return surveyed_workload(report.survey, steady_ones(sorted(results, key=attrgetter("id"))))
    return workload_of(results, report.command(results[0]))
