"""Getting from the arguments to the explorer, or to a printed summary without a terminal."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ncutui.cli import console
from ncutui.cli.options import Options
from ncutui.model.errors import ReportError, UsageError
from ncutui.model.report import Report
from ncutui.model.selector import matcher
from ncutui.model.text import visible
from ncutui.reader.open_reports import OpenReports, reports_in
from ncutui.ui.startup import Startup

_Openers = dict[str, Callable[[], Report]]


def _check_all(library: OpenReports, arguments: Sequence[Path]) -> tuple[_Openers, list[str]]:
    """The files that look like reports, and what is wrong with the others."""
    openers: _Openers = {}
    errors = []
    for argument in arguments:
        paths = reports_in(argument) if os.path.isdir(argument) else [argument]
        if not paths:
            errors.append(visible(f"{argument}: there is no report in this folder"))
        for path in paths:
            try:
                openers[visible(str(path))] = partial(library.report, library.check(path))
            except ReportError as error:
                errors.append(str(error))
    if not openers:
        raise ReportError("; ".join(errors))
    return openers, errors


def _has_terminal() -> bool:
    streams = (sys.stdin, sys.stdout, sys.stderr)
    return all(stream and stream.isatty() for stream in streams) and os.getenv("TERM") != "dumb"


def _print_summaries(options: Options, startup: Startup) -> None:
    from ncutui.cli.headless import Headless

    headless, warn = Headless(options), console.Warnings()
    for message in startup.warnings:
        warn(message)
    failures: list[ReportError | UsageError] = []
    for opener in startup.reports.values():
        try:
            headless.hottest_lines(opener(), startup.selector)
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
    theme: str | None,
) -> int:
    library = options.library
    matcher(selector)  # a bad selector is refused before the screen opens
    if not arguments and not reports_in(Path()):
        raise UsageError("there is no report in this folder; name one, or see `ncutui --help`")
    openers, warnings = _check_all(library, arguments or [Path()])
    startup = Startup(
        reports=openers,
        ask_which=not arguments,
        baseline=partial(library.report, library.check(baseline)) if baseline else None,
        selector=selector,
        options=replace(options.view_options, rank="blamed")
        if options.blame
        else options.view_options,
        warnings=warnings,
        theme=theme or options.settings.theme,
        ascii=options.ascii,
        keys=options.settings.keys,
    )
    if not _has_terminal():
        _print_summaries(options, startup)
        return 0

    from ncutui.ui.app import run

    return run(startup)
