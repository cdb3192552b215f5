"""The public Python API. Nothing else in the package is public."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any

import polars as pl

from ncutui.analysis.views.registry import view_named
from ncutui.model.errors import NcutuiError, UsageError
from ncutui.model.origins import OriginRules
from ncutui.model.report import Result
from ncutui.model.selector import Selector
from ncutui.model.source import SourceSearch
from ncutui.model.view_options import ViewOptions
from ncutui.queries import tables
from ncutui.queries.request import Request
from ncutui.reader.open_reports import OpenReports

__all__ = ["NcutuiError", "Report", "ReportWarning", "open_report"]

_PathLike = str | os.PathLike[str]
_Kernels = str | int | Iterable[str | int] | None


class ReportWarning(UserWarning):
    """A table was made, but the report lacks something or is damaged."""


def _warn(message: str) -> None:
    warnings.warn(message, ReportWarning, stacklevel=1)


def _several(items: object) -> tuple[Any, ...]:
    """One string is one item, and not its characters."""
    if isinstance(items, Iterable) and not isinstance(items, str):
        return tuple(items)
    return (items,)


def _selector(kernel: _Kernels) -> Selector:
    return None if kernel is None else tuple(map(str, _several(kernel)))


class Report(AbstractContextManager["Report"]):
    """An open report, from `open_report`. Close it, or use it in a `with` block."""

    def __init__(self, results: Sequence[Result], close: Callable[[], None]) -> None:
        self._all: Sequence[Result] | None = results
        self._close = close

    @property
    def _results(self) -> Sequence[Result]:
        if self._all is None:
            raise UsageError("the report is closed")
        return self._all

    def results(self) -> pl.DataFrame:
        """A row per result: the `kernel` view."""
        return self.view("kernel")

    def view(
        self,
        by: str = "line",
        kernel: _Kernels = None,
        *,
        top: int | None = None,
        blame: bool = False,
        not_issued: bool = False,
        fold_library: bool = False,
        metrics: str | Iterable[str] = (),
        merge: bool = False,
    ) -> pl.DataFrame:
        """The table of `ncutui export --by BY -k KERNEL`. Addresses are integers here."""
        options = ViewOptions(not_issued=not_issued, fold_library=fold_library)
        request = Request(view_named(by), top, options, blame, _several(metrics), merge)
        return tables.table(self._results, _selector(kernel), request, _warn).collect()

    def diff(
        self,
        baseline: "Report",
        by: str = "line",
        kernel: _Kernels = None,
        *,
        top: int | None = None,
        not_issued: bool = False,
        fold_library: bool = False,
        metrics: str | Iterable[str] = (),
        pairs: Mapping[str | int, str | int] | None = None,
    ) -> pl.DataFrame:
        """The table of `ncutui diff BASELINE THIS --by BY -k KERNEL`."""
        options = ViewOptions(not_issued=not_issued, fold_library=fold_library)
        request = Request(view_named(by, compared=True), top, options, metrics=_several(metrics))
        named = [(str(old), str(new)) for old, new in (pairs or {}).items()]
        chosen = tables.selected_pairs(
            baseline._results, self._results, _selector(kernel), named, _warn
        )
        return tables.diff_table(chosen, request, _warn).collect()

    def close(self) -> None:
        self._all = None
        self._close()

    def __exit__(self, *_: object) -> None:
        self.close()


def open_report(
    path: _PathLike,
    *,
    source_dirs: _PathLike | Iterable[_PathLike] = (),
    source_map: Mapping[str, _PathLike] | None = None,
    user: str | Iterable[str] = (),
    library: str | Iterable[str] = (),
) -> Report:
    """The options are those of the command line. The settings file is not read."""
    maps = tuple((os.fspath(old), os.fspath(new)) for old, new in (source_map or {}).items())
    search = SourceSearch(maps, tuple(map(Path, _several(source_dirs))))
    rules = OriginRules.of(_several(user), _several(library))
    with ExitStack() as cleanup:
        opened = cleanup.enter_context(OpenReports(rules, search))
        report = Report(tables.all_results(opened.open(Path(path)), _warn), opened.close)
        cleanup.pop_all()
    return report
