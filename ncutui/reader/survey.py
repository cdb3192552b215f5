"""Finding the survey that `ncutui record` wrote beside a report, and checking that it belongs."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from operator import attrgetter
from pathlib import Path

from ncutui.model.errors import ReportError
from ncutui.model.formats import is_trace
from ncutui.model.ncu_command import NcuCommand, parse_command
from ncutui.model.origins import OriginRules
from ncutui.model.report import Capture, Kind, Report, Result, Survey
from ncutui.model.runs import Run, is_survey
from ncutui.model.survey import kernel_of, survey_of
from ncutui.model.text import visible
from ncutui.reader.format.container import Container
from ncutui.reader.format.record import Records
from ncutui.reader.format.session import read_capture
from ncutui.reader.format.storage import open_storage
from ncutui.reader.result_summary import summarise
from ncutui.reader.trace_events import read_trace


def _launches(container: Container, report: Report, rules: OriginRules) -> Iterator[Result]:
    record = Records(container)
    for entry in container.entries():
        yield summarise(report, record(entry.id), tuple, rules, ())


def _capture(container: Container) -> Capture:
    return read_capture(next(iter(container.sessions.values()), ()))


def _kernels(launches: Iterable[Result], kernel: Callable[[Result], str]) -> Counter[str]:
    return Counter(kernel(launch) for launch in launches if launch.kind is Kind.KERNEL)


def _ran_the_same(first: Capture, second: Capture) -> bool:
    """Compares the ends of two commands. One that was not recorded agrees with any.

    ncu records a path with spaces unquoted, so its last words can pass for the program's first.
    """
    programs = (parse_command(run.ncu_command).program for run in (first, second))
    words = ([word.replace(".survey-", "-") for word in reversed(each)] for each in programs)
    return all(one == other for one, other in zip(*words, strict=False))


def _checked(timed: Sequence[Result], command: NcuCommand) -> Survey:
    """Makes a survey of what ncu wrote, and raises unless that only timed the launches."""
    if command.has("--set", "--section") or any(each.samples is not None for each in timed):
        raise ReportError("it is a full report, and no survey")
    limit = command.value("--launch-count") or ""
    return survey_of(timed, int(limit) if re.fullmatch("[0-9]{1,9}", limit) else None)


def as_survey(results: Sequence[Result]) -> Survey | None:
    """Takes all results of a report for a survey, if the file is named as one and is one."""
    report = results[0].report
    with suppress(ReportError):
        return _checked(results, report.command(results[0])) if is_survey(report.path) else None
    return None


def _read(path: Path, report: Report, rules: OriginRules) -> tuple[Survey, Capture]:
    if is_trace(path):
        with closing(open_storage(path)) as storage:
            survey = read_trace(storage, report, rules)
        return survey, Capture("", "", survey.trace.host if survey.trace else "", 0)
    with closing(Container(path)) as container:
        timed = tuple(_launches(container, report, rules))
        if container.warnings:
            raise ReportError("it is cut off or damaged")
        run = _capture(container)
    return _checked(timed, parse_command(run.ncu_command)), run


def _read_checked(path: Path, report: Report, own: Container, rules: OriginRules) -> Survey:
    """Reads a survey, and raises unless it is whole and of the program that `own` captured."""
    survey, survey_run = _read(path, report, rules)
    timed = survey.results
    if not survey.nanoseconds.total():
        raise ReportError("it has no times")

    captured: list[Result] = []
    own_run = Capture("", "", "", 0)
    with suppress(ReportError):  # scanning the report tells of its own damage
        captured += _launches(own, report, rules)
        own_run = _capture(own)
    if not _ran_the_same(survey_run, own_run):
        raise ReportError("it is of another program, or of one with other arguments")
    gpus = [{each.device for each in launches if each.device} for launches in (timed, captured)]
    hosts = {survey_run.host, own_run.host} - {""}
    if len(hosts) > 1 or (all(gpus) and gpus[0].isdisjoint(gpus[1])):
        raise ReportError("it was made on another machine")
    # The report's launches were chosen from among the survey's. A trace has no symbols.
    kernel = kernel_of if survey.trace else attrgetter("symbol")
    if _kernels(captured, kernel) - _kernels(timed, kernel):
        raise ReportError("it lacks launches that the report has")
    return survey


def read_survey(report: Report, own: Container, rules: OriginRules) -> Survey | None:
    """Reads the survey beside a report. Raises if there is one that cannot count."""
    run = Run.of(report.path)
    if run is None or report.path.stem != run.report.stem:
        return None
    for path in filter(os.path.isfile, run.surveys):
        try:
            return _read_checked(path, report, own, rules)
        except ReportError as error:
            raise ReportError(visible(f"its survey {path.name} is not used: {error}")) from None
    return None
