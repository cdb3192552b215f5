"""The workload of a report, or of the survey beside it."""

from collections.abc import Sequence
from contextlib import suppress

from ncutui.analysis.workload.overview import Workload, workload_of
from ncutui.model.errors import ReportError
from ncutui.model.report import Result


def command_line_of(result: Result) -> str:
    """The command line of ncu. It is empty if ncu was too old to record it, or it is damaged."""
    with suppress(ReportError):
        return dict(result.report.session(result)).get("Command line", "")
    return ""


def read_workload(results: Sequence[Result], is_whole: bool) -> Workload:
    """The workload of one report. A whole report's survey is preferred, as it has every launch."""
    reports = {result.report for result in results}
    if len(reports) != 1:
        return Workload()
    if is_whole and (survey := results[0].report.survey):
        return workload_of(survey.results, is_surveyed=True)
    return workload_of(results, command_line_of(results[0]))
