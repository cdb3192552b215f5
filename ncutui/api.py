"""The public Python API. Nothing else in the package is public."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

import polars as pl

from ncutui.analysis.launches import kernel_view
from ncutui.model.errors import NcutuiError, UsageError
from ncutui.model.formats import DIFF_VIEWS, VIEWS
from ncutui.model.origins import OriginRules
from ncutui.model.report import Result
from ncutui.model.source import SourceSearch
from ncutui.model.view_options import ViewOptions
from ncutui.queries import tables
from ncutui.reader.open_reports import OpenReports

__all__ = ["NcutuiError", "Report", "ReportWarning", "open_report"]

_PathLike = str | os.PathLike[str]


class ReportWarning(UserWarning):
    """A table was made, but the report lacks something or is damaged."""


def _warn(message: str) -> None:
    warnings.warn(message, ReportWarning, stacklevel=1)


def _request(
    by: str,
    views: tuple[str, ...],
    kernel: str | int | None,
    top: int | None,
    options: ViewOptions,
    blame: bool,
) -> tables.Request:
    if by not in views:
        raise UsageError(f"there is no view '{by}'; choose from {', '.join(views)}")
    return tables.Request(by, kernel, top, options, blame)


class Report(AbstractContextManager["Report"]):
    """An open report, from `open_report`. Close it, or use it in a `with` block."""

    def __init__(
        self, results: Sequence[Result], close: Callable[[], None], warn: tables.Warn
    ) -> None:
        self._results, self._close, self._warn = results, close, warn

    def results(self) -> pl.DataFrame:
        """A row per result: the `kernel` view."""
        return kernel_view(self._results, among=self._results)

    def view(
        self,
        by: str = "line",
        kernel: str | int | None = None,
        *,
        top: int | None = None,
        blame: bool = False,
        not_issued: bool = False,
        fold_library: bool = False,
    ) -> pl.DataFrame:
        """The table of `ncutui export --by BY -k KERNEL`. Addresses are integers here."""
        options = ViewOptions(not_issued=not_issued, fold_library=fold_library)
        request = _request(by, VIEWS, kernel, top, options, blame)
        return tables.table(self._results, request, self._warn)

    def diff(
        self,
        baseline: "Report",
        by: str = "line",
        kernel: str | int | None = None,
        *,
        top: int | None = None,
        not_issued: bool = False,
        fold_library: bool = False,
    ) -> pl.DataFrame:
        """The table of `ncutui diff BASELINE THIS --by BY -k KERNEL`."""
        options = ViewOptions(not_issued=not_issued, fold_library=fold_library)
        request = _request(by, DIFF_VIEWS, kernel, top, options, blame=False)
        pairs = tables.selected_pairs(baseline._results, self._results, kernel)
        return tables.diff_table(pairs, request, self._warn)

    def close(self) -> None:
        self._close()

    def __exit__(self, *_: object) -> None:
        self.close()


def open_report(
    path: _PathLike,
    *,
    source_dirs: Iterable[_PathLike] = (),
    source_map: Mapping[str, _PathLike] | None = None,
    user: Iterable[str] = (),
    library: Iterable[str] = (),
) -> Report:
    """The options are those of the command line. The settings file is not read."""
    maps = tuple((old, os.fspath(new)) for old, new in (source_map or {}).items())
    search = SourceSearch(maps, tuple(map(Path, source_dirs)))
    with ExitStack() as cleanup:
        opened = cleanup.enter_context(OpenReports(OriginRules.of(user, library), search))
        report = Report(tables.all_results(opened.open(Path(path)), _warn), opened.close, _warn)
        cleanup.pop_all()
    return report
