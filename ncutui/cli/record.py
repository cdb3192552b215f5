"""The command `ncutui record`."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from ncutui.capture import dry_run, selection
from ncutui.capture.commands import opening
from ncutui.capture.installation import ANY_VERSION, find_ncu
from ncutui.capture.recorder import Recorder
from ncutui.capture.request import Request
from ncutui.capture.running import Files, Runner
from ncutui.cli import console
from ncutui.cli.explore import explore, has_terminal
from ncutui.cli.options import Options
from ncutui.model.errors import CaptureError, ReportError, UsageError
from ncutui.model.names import short_name
from ncutui.model.report import Result, Survey
from ncutui.model.selector import matcher


def _say(message: str) -> None:
    console.say(f"ncutui: {message}")


def _read(options: Options, path: Path) -> list[Result]:
    from ncutui.queries.tables import each_result

    return list(each_result(options.reports.open(path)))


def _read_trace(options: Options, path: Path) -> Survey | None:
    """Reads a trace whole, so that its file need not stay open."""
    report = _read(options, path)[0].report
    options.reports.release(report)
    return report.survey


def _warn_of_missing_lines(results: Sequence[Result]) -> None:
    from ncutui.analysis.findings.gaps import compiler_gaps

    warn = console.Warnings()
    for result in results:
        # What cannot be read is told of where it is shown.
        with suppress(ReportError):
            for gap in compiler_gaps(result.report.profile(result)) if result.has_user_code else ():
                warn(f"{short_name(result.name)}: {gap}")


def _check(request: Request) -> None:
    matcher(request.kernel)
    selection.check_request(request)


def print_commands(options: Options, request: Request, ncu_path: str | None) -> None:
    _check(request)
    try:
        ncu = find_ncu(ncu_path)
    except CaptureError:
        if ncu_path:
            raise
        _say(
            "warning: there is no ncu here, so these commands use only flags that all versions have"
        )
        ncu = ANY_VERSION
    lines = dry_run.script(request, ncu, partial(_read, options))
    console.write(os.fsencode("".join(f"{line}\n" for line in lines)))


def record(options: Options, request: Request, ncu_path: str | None, opens: bool) -> int:
    _check(request)
    if "%" in str(request.name):
        raise UsageError("ncu would expand the % in -o, which only `--dry-run` allows")
    from ncutui.cli.summary import print_summary
    from ncutui.reader.format.rewriting import write_results

    files = Files(partial(_read, options), partial(_read_trace, options), write_results)
    with Runner(request, find_ncu(ncu_path), files, _say) as runner:
        recorder = Recorder(runner)
        try:
            results = recorder.record()
        except CaptureError as error:
            if (survey := recorder.survey_path) is None:
                raise
            print_summary(options, [survey], None, None, "text")
            raise CaptureError(f"{error} The survey is whole: {opening(survey)}") from None
        _warn_of_missing_lines(results)
        report = results[0].report.path
        if opens and has_terminal():
            return explore(options, [report], None, None, (), None, recorder.record_again)
    print_summary(options, [report], None, None, "text")
    _say(f"explore it with: {opening(report)}")
    return 0
