"""What the commands do when there is no screen."""

import sys
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import polars as pl

from ncutui import api
from ncutui.analysis.diff.pairing import Pair
from ncutui.analysis.launches import duration_of, most_relevant
from ncutui.cli import console
from ncutui.cli.options import Options
from ncutui.export import files
from ncutui.export.formats import render
from ncutui.model import units
from ncutui.model.errors import UsageError
from ncutui.model.report import Report, Result
from ncutui.model.selector import select
from ncutui.model.text import counted
from ncutui.queries import explain, tables
from ncutui.queries.check import check

_SUMMARISED_KERNELS = 3
_HOTTEST_LINES = 10
_PAGE_WIDTH = 120


@dataclass(frozen=True)
class Destination:
    format_name: str | None
    path: Path | None

    def write(self, table: pl.DataFrame, options: Options, reports: Sequence[Path]) -> None:
        format_name = "markdown" if self.format_name == "md" else self.format_name
        if self.path and str(self.path) != "-":
            data = render(table, format_name or files.format_for(self.path))
            files.write(self.path, data, reports)
            console.say(f"Wrote {counted(table.height, 'row')} to {self.path}")
            return
        format_name = format_name or ("table" if sys.stdout.isatty() else "csv")
        if format_name == "parquet" and sys.stdout.isatty():
            raise UsageError("Parquet is binary: write it to a file with -o")
        data = render(table, format_name, console.terminal_width())
        if format_name == "table":
            console.write_text(data.decode(), options.ascii)
        else:
            console.write(data)


class Headless:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._warn = console.Warnings()

    def _results(self, path: Path) -> list[Result]:
        return tables.all_results(self._options.library.open(path), self._warn)

    def _api(self, results: Sequence[Result]) -> api.Report:
        return api.Report(results, self._options.library.close, self._warn)

    def _view(
        self, results: Sequence[Result], by: str, kernel: str | int | None, top: int | None
    ) -> pl.DataFrame:
        view_options = self._options.view_options
        return self._api(results).view(
            by,
            kernel,
            top=top,
            blame=self._options.blame,
            not_issued=view_options.not_issued,
            fold_library=view_options.fold_library,
        )

    def export(
        self, path: Path, by: str, kernel: str | None, top: int | None, to: Destination
    ) -> None:
        to.write(self._view(self._results(path), by, kernel, top), self._options, [path])

    def diff(
        self, paths: Sequence[Path], by: str, kernel: str | None, top: int | None, to: Destination
    ) -> pl.DataFrame:
        """Returns the comparison by kernel, whichever table was written."""
        before, after = map(self._results, paths)
        self._summarise(tables.selected_pairs(before, after, kernel))
        view_options, baseline, report = (
            self._options.view_options,
            self._api(before),
            self._api(after),
        )
        table = report.diff(
            baseline,
            by,
            kernel,
            top=top,
            not_issued=view_options.not_issued,
            fold_library=view_options.fold_library,
        )
        to.write(table, self._options, paths)
        return report.diff(baseline, "kernel", kernel)

    def _summarise(self, pairs: Sequence[Pair]) -> None:
        def moved(pair: tuple[Result, Result]) -> int:
            return abs((duration_of(pair[1]) or 0) - (duration_of(pair[0]) or 0))

        both = [(before, after) for before, after in pairs if before and after]
        for before, after in sorted(both, key=moved, reverse=True)[:_SUMMARISED_KERNELS]:
            console.say(f"{after.name} (ID {after.id})")
            analysis = tables.compared_analysis(before, after, self._options.view_options)
            assert analysis.baseline
            time = explain.time_change(analysis.baseline, analysis.profile)
            for sentence in (*time, *explain.what_changed(analysis)):
                console.say(f"  {sentence}")
        for before, after in both:
            for warning in explain.device_warnings(before, after):
                self._warn(warning)

    def regressed(self, by_kernel: pl.DataFrame, limit: float) -> bool:
        for row in by_kernel.filter(pl.col("change_pct").is_null()).iter_rows(named=True):
            cause = f"it was {row['status']}" if row["status"] else "a duration is missing"
            self._warn(f"--fail-above cannot judge {row['kernel']} (ID {row['id']}): {cause}")
        slower = by_kernel.filter(pl.col("change_pct") > limit)
        for row in slower.iter_rows(named=True):
            change = units.change(row["change_pct"])
            console.say(f"{row['kernel']} (ID {row['id']}) is slower: {change}, above {limit:g}%")
        return not slower.is_empty()

    def check(self, path: Path, kernel: str | None) -> None:
        report = self._options.library.open(path)
        results = select(list(report.scan()), kernel)
        found = check(results)
        devices = ", ".join(dict.fromkeys(filter(None, (result.device for result in results))))
        lines = [
            f"{report.name}: {counted(len(results), 'result')}, {devices or 'unknown GPU'}",
            "",
        ]
        for name, count in found.has.items():
            some = "yes" if count == len(results) else f"{count} of {len(results)} results"
            lines.append(f"  {name:<18}{some if count else 'no'}")
        lines += [f"\nDamaged file\n  {warning}" for warning in report.warnings]
        for gap, ids in found.lacks.items():
            lines += ["", f"{gap.title} ({'result' + 's' * (len(ids) > 1)} {_ranges(ids)})"]
            width = (console.terminal_width() or 10_000) - 1
            lines += textwrap.wrap(
                gap.advice,
                width,
                initial_indent="  ",
                subsequent_indent="  ",
                break_on_hyphens=False,
            )
        if not found.lacks and not report.warnings:
            lines += ["", "Nothing is missing."]
        console.write_text("\n".join(lines) + "\n", self._options.ascii)

    def hottest_lines(self, report: Report, kernel: str | None) -> None:
        results = tables.all_results(report, self._warn)
        result = most_relevant(select(results, kernel))
        table = self._view(results, "line", result.id, _HOTTEST_LINES).drop("id", "kernel")
        facts = [f"result {result.id}", result.name, units.duration(result.duration_ns)]
        text = render(table, "table", console.terminal_width() or _PAGE_WIDTH).decode()
        heading = f"{report.name}: {', '.join(filter(None, facts))}"
        console.write_text(f"{heading}\n{text}", self._options.ascii)


def _ranges(ids: Sequence[int]) -> str:
    """`0-2, 5`."""
    runs = ([id_ for _, id_ in run] for _, run in groupby(enumerate(ids), lambda x: x[1] - x[0]))
    return ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
