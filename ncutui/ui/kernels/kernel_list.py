"""The kernel list as a sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from ncutui.analysis.aggregation import Row
from ncutui.analysis.diff.samples import percent_change
from ncutui.analysis.launches import Grouping, duration_of, group_totals, groups, kernel_view
from ncutui.analysis.short_names import short_names
from ncutui.analysis.views.metric import numeric
from ncutui.model import units
from ncutui.model.report import Result, Value
from ncutui.ui.widgets.cells import change_column, count, number_column, text_column
from ncutui.ui.widgets.graphics import sparkline
from ncutui.ui.widgets.spans import Spans, shortened
from ncutui.ui.widgets.table_spec import Column, TableSpec, containing

_WORKING_COLUMNS = ("index", "group", "label", "change_size_ns")
_LARGEST_FIRST = ("duration_ns", "duration_pct", "samples", "change_size_ns", "count")


@dataclass
class KernelList:
    """The results, and how the user has arranged them."""

    results: Sequence[Result] = ()
    baselines: Mapping[Result, Result] = field(default_factory=dict)
    metrics: dict[str, Mapping[Result, Value]] = field(default_factory=dict)
    grouping: Grouping = Grouping.NONE
    unfolded: set[str] = field(default_factory=set)
    sort: str = "index"
    descending: bool = False

    def sort_by(self, column: str) -> None:
        """Choosing the same column again reverses the order."""
        largest_first = column in _LARGEST_FIRST or column in self.metrics
        self.descending = not self.descending if column == self.sort else largest_first
        self.sort = column

    @property
    def several_reports(self) -> bool:
        return len({result.report for result in self.results}) > 1

    def _launches(self) -> pl.DataFrame:
        results = self.results
        labels = short_names(result.name for result in results)
        group_of: dict[Result, str] = {}
        if self.grouping is not Grouping.NONE:
            named = groups(results, self.grouping).items()
            group_of = {result: name for name, members in named for result in members}
        frame = kernel_view(results, among=results).with_columns(
            pl.Series("report", [result.report.name for result in results], pl.String),
            pl.Series("label", [labels[result.name] for result in results], pl.String),
            pl.Series("group", [group_of.get(result) for result in results], pl.String),
            *(
                pl.Series(name, [numeric(values.get(result)) for result in results], pl.Float64)
                for name, values in self.metrics.items()
            ),
            index=pl.int_range(pl.len()),
        )
        if not self.baselines:
            return frame
        before = [self.baselines.get(result) for result in results]
        durations = [old and duration_of(old) for old in before]
        return frame.with_columns(pl.Series("before_duration_ns", durations, pl.Int64))

    def _with_change(self, frame: pl.DataFrame) -> pl.DataFrame:
        if not self.baselines:
            return frame
        before, after = pl.col("before_duration_ns"), pl.col("duration_ns")
        return frame.with_columns(
            after_duration_ns=after,
            change_pct=percent_change(before.cast(pl.Float64), after),
            change_size_ns=(after - before).abs(),
            status=pl.when(before.is_null() & after.is_not_null()).then(pl.lit("added")),
        )

    def _sorted(self, frame: pl.DataFrame) -> pl.DataFrame:
        if self.sort not in frame.columns:
            return frame
        by = pl.col(self.sort)
        by = by.fill_nan(None) if frame.schema[self.sort].is_float() else by
        if self.sort in ("grid", "block"):
            by = by.str.split("x").list.eval(pl.element().cast(pl.Float64).product()).list.first()
        return frame.sort(by, descending=self.descending, nulls_last=True, maintain_order=True)

    def _group_rows(self, launches: pl.DataFrame) -> pl.DataFrame:
        more = [pl.col(name).fill_nan(None).median() for name in self.metrics]
        if self.baselines:
            before = pl.col("before_duration_ns")
            more.append(pl.when(before.null_count() == 0).then(before.sum()))
        by_name = self.grouping is Grouping.NAME
        label = pl.col("label").first() if by_name else pl.col("group").first().alias("label")
        groups = launches.group_by("group", maintain_order=True).agg(
            *group_totals(), *more, label, members="index"
        )
        groups = self._sorted(self._with_change(groups.with_columns(kernel="group")))
        members = self._sorted(launches).filter(pl.col("group").is_in(list(self.unfolded)))
        order = groups.select("group").with_row_index("order")
        rows = pl.concat([groups, members], how="diagonal")
        rows = rows.join(order, on="group", maintain_order="left")
        return rows.sort("order", maintain_order=True).drop("order")

    def spec(self, search: str) -> TableSpec:
        searched = ["kernel", "label", "nvtx", "process", *["report"] * self.several_reports]
        launches = self._with_change(self._launches())
        launches = launches.filter(containing(search, searched))
        grouped = self.grouping is not Grouping.NONE

        def resolve(rows: pl.DataFrame) -> pl.DataFrame:
            """A group stands for its launches."""
            if not grouped:
                return rows
            wanted = pl.concat([rows["index"], rows["members"].explode()]).drop_nulls()
            return launches.filter(pl.col("index").is_in(wanted.to_list()))

        def export(rows: pl.DataFrame) -> pl.DataFrame:
            if grouped:
                totals = launches.group_by("group").agg(group_totals())
                totals = totals.select("group", "count", "median_ns", "spread_pct")
                rows = rows.join(totals, on="group", maintain_order="left")
            return rows.drop(_WORKING_COLUMNS, strict=False)

        return TableSpec(
            self._group_rows(launches) if grouped else self._sorted(launches),
            self._columns(),
            key=("group", "index") if grouped else ("index",),
            searched=["kernel", "label"],
            when_empty="No result matches the filter. Esc clears it." if search else "Reading…",
            name="kernels",
            resolve=resolve,
            export=export,
        )

    def _name(self, row: Row, width: int) -> Spans:
        fold = ""
        if self.grouping is not Grouping.NONE:
            fold = (
                "  "
                if row["index"] is not None
                else "▾ "
                if row["group"] in self.unfolded
                else "▸ "
            )
        flag = f" !{row['outlier_factor']:.0f}x" if row["outlier_factor"] else ""
        name = shortened(row["label"], width - len(fold) - len(flag))
        return [(fold, "dim"), (name, ""), (flag, "warning")]

    def _columns(self) -> list[Column]:
        def time(row: Row, _: int) -> str:
            return "NaN" if row["failed"] else units.duration(row["duration_ns"])

        def plot(row: Row, width: int) -> Spans:
            return [(sparkline(row["durations"] or (), width), "heat")]

        def number(row: Row, _: int) -> str:
            return str(row["id"]) if row["index"] is not None else f"{row['count']}x"

        grouped = self.grouping is not Grouping.NONE
        digits = max(2, len(str(len(self.results))) + grouped)
        longest = max((len(result.name) for result in self.results), default=0)
        columns = [Column("ID", digits, number, right=True, sorts_by="index")]
        if self.several_reports:
            names = {result.report.name for result in self.results}
            width = min(28, max(len(_stem(name)) for name in names))
            columns.append(
                Column(
                    "Report",
                    max(6, width),
                    lambda row, size: [(shortened(_stem(row["report"] or ""), size), "dim")],
                    narrow_width=max(6, min(width, 9)),
                    sorts_by="report",
                )
            )
        wanted = min(longest + 2 * grouped, 48)
        columns += [
            Column(
                "Kernel",
                wanted,
                self._name,
                flexible=True,
                narrow_width=min(wanted, 28),
                sorts_by="label",
            )
        ]
        if self.baselines:
            columns.append(number_column("Before", "before_duration_ns", 7, units.duration, 1))
        columns.append(
            Column("After" if self.baselines else "Time", 7, time, True, sorts_by="duration_ns")
        )
        if self.baselines:
            columns.append(change_column("change_size_ns", 7))
        crowded = bool(self.baselines or self.metrics or self.several_reports)
        columns.append(number_column("Share", "duration_pct", 6, units.percent, 3 * crowded))
        for name in self.metrics:
            columns.append(number_column(shortened(name, 12), name, 12, _metric_value))
        if grouped:
            columns += [
                number_column("Median", "median_ns", 7, units.duration, 2),
                number_column("Spread", "spread_pct", 7, units.percent, 4),
                Column("Launches", 10, plot, optional=2),
            ]
        columns += [
            text_column("Grid", "grid", 11, 5),
            text_column("Block", "block", 7, 6),
            number_column("Samples", "samples", 9, count, 8),
        ]
        if any(result.nvtx for result in self.results):
            columns.append(text_column("NVTX", "nvtx", 16, 7))
        return [
            *columns,
            text_column("Stream", "stream", 6, 9),
            text_column("Process", "process", 18, 9),
        ]


def _stem(report_name: str) -> str:
    return report_name.rpartition(".")[0] or report_name


def _metric_value(value: float | None) -> str:
    return units.compact(value) if value and abs(value) >= 1e7 else units.number(value)
