"""The options that every command takes, merged with the settings file."""

import locale
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from ncutui.cli.settings import Settings, load_settings
from ncutui.model.formats import FORMATS
from ncutui.model.origins import OriginRules
from ncutui.model.report import Result
from ncutui.model.selector import in_range
from ncutui.model.source import SourceSearch
from ncutui.model.view_options import ViewOptions
from ncutui.reader.open_reports import OpenReports, one_report

Command = Callable[..., Any]

# Not checked here: an unreadable report is not a usage error, and gets its own message.
REPORT = click.Path(path_type=Path, readable=False)


@dataclass(frozen=True)
class Options:
    reports: OpenReports
    view_options: ViewOptions
    blame: bool
    ascii: bool
    settings: Settings
    nvtx: str | None = None

    def all_results(self, arguments: Sequence[Path], warn: Callable[[str], None]) -> list[Result]:
        """Read the results of every report that these files and folders stand for."""
        from ncutui.queries.tables import all_results

        return self.reports.read_all(arguments, partial(all_results, warn=warn), warn)

    def results_of_one(self, argument: Path, warn: Callable[[str], None]) -> list[Result]:
        """Read one side of a comparison, keeping the results that `--nvtx` selects."""
        return in_range(self.all_results([one_report(argument)], warn), self.nvtx)


def _old_and_new(_: object, __: object, values: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    pairs = [value.partition("=") for value in values]
    if not all(old and new for old, _, new in pairs):
        raise click.BadParameter("write it as OLD=NEW")
    return tuple((old, new) for old, _, new in pairs)


def _names(_: object, __: object, values: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(name.strip() for value in values for name in value.split(","))
    if not all(names):
        raise click.BadParameter("write it as A,B,C, with no empty name")
    return names


class ViewName(click.Choice[str]):
    """The type of `--by`. It reads the view registry late, because that imports polars."""

    def __init__(self, compared: bool = False) -> None:
        self._compared = compared
        self.case_sensitive = True

    @property
    def choices(self) -> Sequence[str]:  # type: ignore[override]
        from ncutui.analysis.views.registry import DIFF_VIEWS, VIEWS

        return tuple(DIFF_VIEWS if self._compared else VIEWS)


def _locale_is_utf8() -> bool:
    # Python moves itself from a C locale to C.UTF-8, which says nothing about the terminal.
    coerced = os.environ.get("LANG") in ("C", "POSIX") and not os.environ.get("LC_ALL")
    coerced = coerced and os.environ.get("LC_CTYPE") in ("C.UTF-8", "C.utf8")
    return locale.getencoding().lower().replace("-", "") == "utf8" and not coerced


def _all_of(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


reports_argument = click.argument(
    "reports", nargs=-1, required=True, type=REPORT, metavar="REPORT..."
)

selector = click.option(
    "-k",
    "--kernel",
    metavar="SELECTOR",
    help="A result's ID, IDs such as 1-4, or a regular expression on the name.",
)

named_pairs = click.option(
    "--pair",
    "pairs",
    multiple=True,
    callback=_old_and_new,
    metavar="OLD=NEW",
    help="Compare these two kernels, each given by its name or ID.",
)

table_options = _all_of(
    selector,
    click.option(
        "--metric",
        "metrics",
        multiple=True,
        metavar="GLOB",
        help="Add these metrics to --by kernel, or keep only them in --by metric.",
    ),
    click.option("--top", type=click.IntRange(0), metavar="N", help="Keep N rows of each result."),
    click.option(
        "--columns",
        multiple=True,
        callback=_names,
        metavar="A,B,...",
        help="Keep only these columns, in this order. A name can be a glob.",
    ),
    click.option(
        "--format",
        "format_name",
        type=click.Choice([*FORMATS, "md"]),
        help="Default: table on a terminal, csv in a pipe, by extension with -o.",
    ),
    click.option(
        "-o",
        "--output",
        type=click.Path(readable=False),
        metavar="FILE",
        help="Write to FILE, not to stdout.",
    ),
)

_shared = _all_of(
    click.option("--nvtx", metavar="RANGE", help="Only launches in an NVTX range with this text."),
    click.option(
        "--source-dir",
        multiple=True,
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        metavar="DIR",
        help="Look for source files below DIR.",
    ),
    click.option(
        "--source-map",
        multiple=True,
        callback=_old_and_new,
        metavar="OLD=NEW",
        help="Replace the start of recorded source paths.",
    ),
    click.option("--user", multiple=True, metavar="GLOB", help="A function or path of yours."),
    click.option("--library", multiple=True, metavar="GLOB", help="A library function or path."),
    click.option("--fold-library", is_flag=True, help="Charge library lines to their callers."),
    click.option("--not-issued", is_flag=True, help="Rank by samples in which nothing issued."),
    click.option(
        "--blame",
        is_flag=True,
        help="Fill the columns that need SASS; in the explorer, rank by cause.",
    ),
    click.option("--ascii", "ascii_only", is_flag=True, help="Draw with ASCII characters only."),
)


def shared_options(command: Command) -> Command:
    """Add the shared options. The command gets one `Options`, whose reports close at its end."""

    @wraps(command)
    def run(
        nvtx: str | None,
        source_dir: tuple[Path, ...],
        source_map: tuple[tuple[str, str], ...],
        user: tuple[str, ...],
        library: tuple[str, ...],
        fold_library: bool,
        not_issued: bool,
        blame: bool,
        ascii_only: bool,
        **own: object,
    ) -> Any:
        settings = load_settings()
        rules = OriginRules.of(user, library).over(settings.rules)
        maps = tuple((old, os.path.expanduser(new)) for old, new in source_map)
        search = SourceSearch(maps, source_dir).over(settings.search)
        ascii_only |= not _locale_is_utf8() if settings.ascii is None else settings.ascii
        view_options = ViewOptions(not_issued=not_issued, fold_library=fold_library)
        # A reader that has seen enough, as `head` has, is no failure.
        with OpenReports(rules, search) as reports, suppress(BrokenPipeError):
            options = Options(reports, view_options, blame, ascii_only, settings, nvtx)
            return command(options, **own)
        return 0

    return _shared(run)
