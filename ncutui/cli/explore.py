"""Getting from the arguments to the explorer, or to a printed summary without a terminal."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ncutui.cli import console
from ncutui.cli.interpreter import tune_interpreter
from ncutui.cli.options import Options
from ncutui.model import units
from ncutui.model.errors import ReportError, UsageError
from ncutui.model.names import short_name
from ncutui.model.report import Report
from ncutui.model.selector import matcher, select
from ncutui.model.text import visible
from ncutui.reader.open_reports import OpenReports, one_report, report_paths, reports_in
from ncutui.ui.startup import RecordAgain, Startup

_HOTTEST_LINES = 10
_PAGE_WIDTH = 120

_Openers = dict[str, Callable[[], Report]]


def _check_all(reports: OpenReports, arguments: Sequence[Path]) -> tuple[_Openers, list[str]]:
    """Find the files that look like reports, and say what is wrong with the others."""
    openers: _Openers = {}
    errors = []
    for argument in arguments:
        try:
            paths = report_paths([argument])
        except ReportError as error:
            errors.append(str(error))
            continue
        for path in paths:
            try:
                openers[visible(str(path))] = partial(reports.report, reports.check(path))
            except ReportError as error:
                errors.append(str(error))
    if not openers:
        raise ReportError("; ".join(errors))
    return openers, errors


def has_terminal() -> bool:
    streams = (sys.stdin, sys.stdout, sys.stderr)
    return all(map(console.is_terminal, streams)) and os.getenv("TERM") != "dumb"


def _print_hottest_lines(
    options: Options, report: Report, selector: str | None, warn: console.Warnings
) -> None:
    from ncutui.analysis.launches.times import most_relevant
    from ncutui.analysis.views import line
    from ncutui.export.formats import render
    from ncutui.queries import tables
    from ncutui.queries.request import Request

    results = tables.all_results(report, warn)
    result = most_relevant(select(results, selector, options.nvtx))
    request = Request(line.VIEW, _HOTTEST_LINES, options.view_options, options.blame)
    table = tables.table([result], None, request, warn)
    rows, width = table.collect().drop("id", "kernel"), console.terminal_width() or _PAGE_WIDTH
    facts = [f"result {result.id}", short_name(result.name), units.duration(result.duration_ns)]
    facts += [f"launched by {result.users_line.place}"] if result.users_line else []
    text = render(rows, "table", width, table.columns).decode()
    console.write_text(f"{report.name}: {', '.join(filter(None, facts))}\n{text}", options.ascii)


def _print_summaries(options: Options, startup: Startup) -> None:
    warn = console.Warnings()
    for message in startup.warnings:
        warn(message)
    failures: list[ReportError | UsageError] = []
    for opener in startup.reports.values():
        try:
            _print_hottest_lines(options, opener(), startup.selector, warn)
        except (ReportError, UsageError) as error:
            failures.append(error)
    if len(failures) == len(startup.reports):
        raise failures[0]
    for failure in failures:
        warn(str(failure))
    command = "diff BEFORE AFTER" if startup.baseline else "export REPORT"
    console.say(
        "The explorer needs a terminal that can move the cursor (over SSH, use `ssh -t`). "
        f"For whole tables, run `ncutui {command} --by line`."
    )


def explore(
    options: Options,
    arguments: Sequence[Path],
    selector: str | None,
    baseline: Path | None,
    pairs: Sequence[tuple[str, str]],
    theme: str | None,
    record_again: RecordAgain | None = None,
) -> int:
    reports = options.reports
    matcher(selector)  # a bad selector is refused before the screen opens
    if pairs and not baseline:
        raise UsageError("--pair needs --baseline")
    if not arguments and not reports_in(Path()):
        raise UsageError("there is no report in this folder; name one, or see `ncutui --help`")
    if arguments and has_terminal():
        reports.expect(arguments[0], selector, hurry=False)
    openers, warnings = _check_all(reports, arguments or [Path()])
    startup = Startup(
        reports=openers,
        ask_which=not arguments,
        baseline=partial(reports.report, reports.check(one_report(baseline))) if baseline else None,
        pairs=pairs,
        reopen=reports.reopen,
        release=reports.release,
        record_again=record_again,
        selector=selector,
        nvtx=options.nvtx,
        options=replace(options.view_options, rank="caused")
        if options.blame
        else options.view_options,
        warnings=warnings,
        theme=theme or options.settings.theme,
        ascii=options.ascii,
        keys=options.settings.keys,
    )
    if not has_terminal():
        _print_summaries(options, startup)
        return 0

    from ncutui.ui.app import run

    tune_interpreter(for_explorer=True)
    return run(startup)
