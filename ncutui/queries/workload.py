"""The workload of a report, or of the survey beside it."""

from collections.abc import Sequence
from contextlib import suppress

from ncutui.analysis.workload.overview import Workload, workload_of
from ncutui.model.errors import ReportError
from ncutui.model.report import Result


def command_line_of(result: Result) -> str:
    """That of ncu. Older versions do not record it, and damage is reported where it is shown."""
    with suppress(ReportError):
        return dict(result.report.session(result)).get("Command line", "")
    return ""


def read_workload(results: Sequence[Result], is_whole: bool) -> Workload:
    """If `results` are the whole report, its survey stands in: that has timed every launch."""
    reports = {result.report for result in results}
    if len(reports) != 1:
        return Workload()
    if is_whole and (survey := results[0].report.survey):
        return workload_of(survey.results, is_surveyed=True)
    return workload_of(results, command_line_of(results[0]))
