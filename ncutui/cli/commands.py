"""The commands and their arguments. Heavy imports wait until a command needs them."""

import math
from contextlib import suppress
from pathlib import Path

import click
from click.core import ParameterSource
from click.shell_completion import CompletionItem, get_completion_class

from ncutui import __version__
from ncutui.cli import console
from ncutui.cli.options import (
    REPORT,
    Options,
    ViewName,
    named_pairs,
    reports_argument,
    selector,
    shared_options,
    table_options,
)
from ncutui.model.formats import STACK_FORMATS
from ncutui.model.view_options import GROUPINGS
from ncutui.reader.open_reports import report_paths
from ncutui.ui.keys import THEMES

EXIT_REGRESSION = 3
COMPLETION_VARIABLE = "_NCUTUI_COMPLETE"

_EXAMPLES = """\b
Examples:
  ncutui record -- ./app                      profile a program, and explore it
  ncutui report.ncu-rep                       explore; ? lists the keys
  ncutui ranks/ -k solve                      every report in a folder
  ncutui new.ncu-rep --baseline old.ncu-rep   before and after, side by side
  ncutui summary report.ncu-rep               what to change, in a few lines
  ncutui export report.ncu-rep --by function -o functions.csv
  ncutui export report.ncu-rep --columns file,line,samples_pct,source
  ncutui export runs/ --group name --nvtx backward
  ncutui diff old.ncu-rep new.ncu-rep --by kernel --fail-above 5
  ncutui check report.ncu-rep                 what it lacks, and the fix

\b
Other commands, each with its own --help:
  record      Profile a program with ncu.
  summary     Say what limits each kernel, and what to change.
  export      Print or write a table.
  diff        Compare two reports, or many versions.
  check       Say what a report has and lacks.
  completion  Print a script for shell completion.
"""


class _ExploreByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        completing_first_word = ctx.resilient_parsing and not args
        if not completing_first_word and (not args or args[0] not in self.commands):
            args = ["explore", *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        if incomplete.startswith("-"):
            return explore.shell_complete(click.Context(explore), incomplete)
        commands = super().shell_complete(ctx, incomplete) if incomplete else []
        return commands or [CompletionItem(incomplete, type="file")]


class _Unnamed(click.Command):
    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_usage("ncutui", "[OPTIONS] [REPORT]...")


@click.group(cls=_ExploreByDefault, context_settings={"help_option_names": ["-h", "--help"]})
def ncutui() -> None:
    pass


@ncutui.command(cls=_Unnamed, hidden=True, epilog=_EXAMPLES)
@click.argument("reports", nargs=-1, type=REPORT)
@selector
@click.option("--baseline", type=REPORT, metavar="REPORT", help="Compare with this report.")
@named_pairs
@click.option("--theme", type=click.Choice(THEMES, case_sensitive=False), help="Default: auto.")
@click.version_option(__version__, prog_name="ncutui", message="%(prog)s %(version)s")
@shared_options
def explore(
    options: Options,
    reports: tuple[Path, ...],
    kernel: str | None,
    baseline: Path | None,
    pairs: tuple[tuple[str, str], ...],
    theme: str | None,
) -> int:
    """Explore NVIDIA Nsight Compute reports in the terminal.

    A REPORT can be a folder of reports. With none, choose among those in the current folder.
    """
    from ncutui.cli.explore import explore

    return explore(options, reports, kernel, baseline, pairs, theme)


@ncutui.command(
    epilog="Example: ncutui record -k blur --build make -- ./app",
    context_settings={"allow_interspersed_args": False},
)
@click.argument("program", nargs=-1, required=True, metavar="-- PROGRAM [ARG]...")
@click.option(
    "-o",
    "--output",
    metavar="NAME",
    help="Write NAME-01.ncu-rep, then -02. Default: the program's.",
)
@click.option("-k", "--kernel", metavar="REGEX", help="Capture the kernels of this name.")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Capture N kernels. Default: 5.")
@click.option("--build", metavar="COMMAND", help="Run this shell command first, and for each P.")
@click.option("--ncu", type=click.Path(), metavar="PATH", help="Default: the first that is found.")
@click.option(
    "--ncu-arg", multiple=True, metavar="ARG", help="Pass this to ncu, in place of our own choice."
)
@click.option("--stop-early", is_flag=True, help="End each run once it has shown enough.")
@click.option("--dry-run", is_flag=True, help="Print the commands, and run none.")
@click.option("--no-open", is_flag=True, help="Print the summary, and do not open the explorer.")
@shared_options
def record(
    options: Options,
    program: tuple[str, ...],
    output: str | None,
    kernel: str | None,
    top: int | None,
    build: str | None,
    ncu: str | None,
    ncu_arg: tuple[str, ...],
    stop_early: bool,
    dry_run: bool,
    no_open: bool,
) -> int:
    """Profile a program with NVIDIA's ncu, and open the kernels that take longest.

    The program runs twice: to find the step that it repeats, and to capture that step's slowest
    kernels. In the explorer, P builds, captures the kernel again, and compares the two runs.
    """
    from ncutui.capture.request import Request, parse_options, run_name
    from ncutui.cli.record import print_commands, record

    name = run_name(output, program)
    passed = parse_options(ncu_arg)
    request = Request(program, name, kernel, top, build, passed, stop_early, options.nvtx)
    if dry_run:
        print_commands(options, request, ncu)
        return 0
    return record(options, request, ncu, opens=not no_open)


@ncutui.command(epilog="Example: ncutui summary report.ncu-rep --format markdown")
@reports_argument
@selector
@click.option("--baseline", type=REPORT, metavar="REPORT", help="Say what has changed since this.")
@named_pairs
@click.option(
    "--top",
    type=click.IntRange(0),
    metavar="N",
    help="Tell of N kernels, with all of their findings. "
    "Default: what fits in 4 kB, which in JSON is for each report.",
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", "markdown", "json"]),
    default="text",
    show_default=True,
)
@shared_options
def summary(
    options: Options,
    reports: tuple[Path, ...],
    kernel: str | None,
    baseline: Path | None,
    pairs: tuple[tuple[str, str], ...],
    top: int | None,
    format_name: str,
) -> None:
    """Say what limits the kernels that matter, which lines to change, and what that is worth."""
    options.reports.expect(reports[0], kernel, hurry=True)

    from ncutui.cli.summary import print_comparison, print_summary

    if baseline or pairs:
        print_comparison(options, reports, baseline, kernel, pairs, top, format_name)
    else:
        print_summary(options, reports, kernel, top, format_name)


@ncutui.command(epilog="Example: ncutui export report.ncu-rep --by line -k gather --blame")
@reports_argument
@click.option("--by", type=ViewName(), default="line", show_default=True)
@click.option("--merge", is_flag=True, help="Sum the results into one profile.")
@click.option(
    "--group",
    type=click.Choice(GROUPINGS),
    help="Sum the launches that share this. It makes --by kernel the default.",
)
@table_options
@shared_options
def export(
    options: Options,
    reports: tuple[Path, ...],
    by: str,
    merge: bool,
    group: str | None,
    kernel: str | None,
    metrics: tuple[str, ...],
    top: int | None,
    columns: tuple[str, ...],
    format_name: str | None,
    output: str | None,
) -> None:
    """Print or write a table, for every result or for those that -k selects.

    A REPORT can be a folder. Rows from several reports have the column `report`.
    """
    from ncutui.analysis.launches.groups import grouping_named
    from ncutui.analysis.views import stacks
    from ncutui.analysis.views.registry import view_named
    from ncutui.cli.output import Destination
    from ncutui.queries import tables
    from ncutui.queries.request import Request

    warn = console.Warnings()
    by_default = click.get_current_context().get_parameter_source("by") is ParameterSource.DEFAULT
    destination = Destination(format_name, output, columns)
    as_stacks = destination.format in STACK_FORMATS and (by_default or by == "call")
    by = "kernel" if by_default and group and not merge else by
    view = stacks.VIEW if as_stacks else view_named(by)
    grouping = grouping_named(group)
    # A column that is asked for by name should not come out blank for want of a second flag.
    blame = options.blame or any(it.needs_blame and it.name in columns for it in view.columns)
    request = Request(
        view, top, options.view_options, blame, metrics, merge, options.nvtx, grouping
    )
    results = options.all_results(reports, warn)
    table = tables.table(results, kernel, request, warn)
    destination.write(table, options.ascii, report_paths(reports))


@ncutui.command(epilog="Example: ncutui diff old.ncu-rep new.ncu-rep --by kernel --fail-above 5")
@click.argument("reports", nargs=-1, required=True, type=REPORT, metavar="FIRST SECOND [MORE]...")
@click.option(
    "--by", type=ViewName(compared=True), help="Default: line, and for three or more, kernel."
)
@click.option(
    "--fail-above",
    type=click.FloatRange(0),
    metavar="PCT",
    help=f"Exit {EXIT_REGRESSION} if a kernel, or the whole, is slower by more than PCT percent.",
)
@named_pairs
@table_options
@shared_options
def diff(
    options: Options,
    reports: tuple[Path, ...],
    by: str | None,
    fail_above: float | None,
    pairs: tuple[tuple[str, str], ...],
    kernel: str | None,
    metrics: tuple[str, ...],
    top: int | None,
    columns: tuple[str, ...],
    format_name: str | None,
    output: str | None,
) -> int:
    """Compare two reports. A summary goes to stderr, and the table to stdout.

    Three or more, or a folder of runs, give a table of kernels against versions.
    """
    from ncutui.analysis.views.registry import view_named
    from ncutui.cli.diff import compare_two, compare_versions, has_regressed, versions_in_order
    from ncutui.cli.output import Destination
    from ncutui.queries.request import Request

    if fail_above is not None and not math.isfinite(fail_above):
        raise click.UsageError(f"--fail-above needs a number, and not {fail_above}.")
    warn = console.Warnings()
    paths = versions_in_order(reports, warn)
    if len(paths) == 1:
        raise click.UsageError(f"diff needs two reports or more, and has only {paths[0]}")
    view = view_named(by or ("line" if len(paths) == 2 else "kernel"), compared=True)
    request = Request(view, top, options.view_options, metrics=metrics, nvtx=options.nvtx)
    destination = Destination(format_name, output, columns)
    if len(paths) == 2:
        table, runs = compare_two(options, paths, kernel, pairs, request, warn)
    else:
        # Named columns are those of the table for programs, so that they mean the same everywhere.
        for_people = destination.format in ("table", "markdown") and not columns
        required = [*reports, *([] if fail_above is None else [paths[0], paths[-1]])]
        table, runs = compare_versions(
            options, paths, required, kernel, pairs, request, warn, for_people
        )
    # A regression fails the command even if nobody reads the table to its end.
    with suppress(BrokenPipeError):
        destination.write(table, options.ascii, paths)
    return (
        EXIT_REGRESSION if fail_above is not None and has_regressed(runs, fail_above, warn) else 0
    )


@ncutui.command(epilog="Example: ncutui check report.ncu-rep --source-dir src")
@reports_argument
@selector
@shared_options
def check(options: Options, reports: tuple[Path, ...], kernel: str | None) -> None:
    """Say what a report has and lacks, and which flag supplies what is missing."""
    from ncutui.cli.check import print_checkups

    print_checkups(options, reports, kernel)


@ncutui.command(epilog='Example, for ~/.bashrc: eval "$(ncutui completion bash)"')
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a script for shell completion."""
    script = get_completion_class(shell)
    assert script
    with suppress(BrokenPipeError):
        console.write(script(ncutui, {}, "ncutui", COMPLETION_VARIABLE).source().encode())
