"""How the kernel list is drawn and exported."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from ncutui.analysis.findings.assessment import Outcome
from ncutui.analysis.findings.finding import rough
from ncutui.analysis.launches.groups import group_totals
from ncutui.analysis.profile import columns
from ncutui.analysis.profile.aggregation import Row
from ncutui.analysis.profile.column import Column, Format
from ncutui.analysis.views import kernel
from ncutui.analysis.views.exported import picked
from ncutui.analysis.views.kernel_groups import MEDIAN, SPREAD
from ncutui.model import units
from ncutui.model.fitting import Names
from ncutui.model.view_options import ViewOptions
from ncutui.ui.kernels.kernel_list import BY_CHANGE, BY_ID, BY_SAVING, BY_TIME, KernelList
from ncutui.ui.widgets.cells import change_column, declared_column
from ncutui.ui.widgets.graphics import sparkline
from ncutui.ui.widgets.spans import Spans, shortened
from ncutui.ui.widgets.table_spec import TableColumn, TableSpec

_COUNT = Column("count", "Launches", Format.NUMBER, "the launches in its group")
_METRIC_WIDTH, _NARROW_METRIC_WIDTH, _NARROW, _WIDEST_NAME = 14, 8, 56, 32
_SAVING = Column(BY_SAVING, "Saving", Format.PERCENT, "what its first finding could save")
# What the column of savings says when it has no figure.
_NO_SAVING = {
    Outcome.FINDINGS: "some",
    Outcome.NEAR_FLOOR: "none",
    Outcome.UNEXPLAINED: "unknown",
    Outcome.CANNOT_TELL: "no data",
    None: "not yet",
}
# A name keeps this much room beside the words that mark an outlier.
_LEAST_NAME = 8


def _stem(report_name: str) -> str:
    return report_name.rpartition(".")[0] or report_name


def _outlier_words(row: Row, room: int) -> str:
    if not (factor := row["outlier_factor"]):
        return ""
    is_group = row["index"] is None
    words = f" {'one is ' * is_group}{factor:.0f}x slower"
    short = " uneven" if is_group else " slow"
    return next((each for each in (words, short) if len(each) <= room), "!")


def _name_column(state: KernelList, rows: pl.DataFrame) -> TableColumn:
    labels = rows["short_name"].unique().to_list()
    names = Names(labels)

    def cell(row: Row, width: int) -> Spans:
        fold = ""
        if state.grouped:
            is_group = row["index"] is None
            fold = ("▾ " if row["group"] in state.unfolded else "▸ ") if is_group else "  "
        flag = _outlier_words(row, width - len(fold) - min(len(row["short_name"]), _LEAST_NAME))
        name = names.fitted(row["short_name"], width - len(fold) - len(flag))
        role = "dim" if row.get("status") == "removed" else ""
        return [(fold, "dim"), (name, role), (flag, "warning")]

    outliers = rows.drop_nulls("outlier_factor").unique("short_name").iter_rows(named=True)
    flagged = (row["short_name"] + _outlier_words(row, _WIDEST_NAME) for row in outliers)
    longest = max(map(len, [kernel.KERNEL.label, *labels, *flagged]))
    wanted = min(longest + 2 * state.grouped, _WIDEST_NAME)
    return TableColumn(
        kernel.KERNEL.label,
        wanted,
        cell,
        flexible=True,
        narrow_width=min(wanted, 10),
        comfortable_width=wanted,
        sorts_by="short_name",
    )


def _report_column(state: KernelList) -> TableColumn:
    stems = {_stem(result.report.name) for result in state.results}
    names = Names(stems)
    width = max(6, min(28, max(map(len, stems))))
    return TableColumn(
        columns.REPORT.label,
        width,
        lambda row, size: [(names.fitted(_stem(row["report"] or ""), size), "dim")],
        narrow_width=min(width, 9),
        sorts_by="report",
    )


def _metric_column(state: KernelList, name: str) -> TableColumn:
    unit = state.metrics[name].unit

    def cell(row: Row, width: int) -> str:
        if isinstance(value := row[name], str):
            return value
        exact = units.quantity(value, unit)
        return exact if len(exact) <= width else units.quantity(value, unit, is_brief=True)

    prefix = "median " * state.grouped
    return TableColumn(
        prefix + shortened(name, _METRIC_WIDTH),
        _METRIC_WIDTH + len(prefix),
        cell,
        right=True,
        narrow_width=_NARROW_METRIC_WIDTH,
        sorts_by=name,
    )


def _limit_column(rows: pl.DataFrame, optional: int) -> TableColumn:
    def cell(row: Row, width: int) -> Spans:
        load = "" if row["limiter_pct"] is None else f" {row['limiter_pct']:.0f}%"
        name = row["limiter"] or ""
        return [(name, ""), (load if len(name + load) <= width else "", "dim")]

    names = rows["limiter"].str.len_chars()
    longest = max(names.drop_nulls())
    with_load = max((names + 4 * rows["limiter_pct"].is_not_null().cast(pl.Int64)).drop_nulls())
    return TableColumn(
        kernel.LIMITER.label,
        max(5, with_load),
        cell,
        narrow_width=max(5, min(longest, 8)),
        optional=optional,
        sorts_by="limiter",
        exports=("limiter", "limiter_pct"),
    )


def _saving(row: Row, _: int) -> Spans:
    if row[BY_SAVING]:
        return [(rough(row[BY_SAVING]), "finding")]
    if row.get("status") == "removed":
        return []
    return [
        (_NO_SAVING[row["outcome"]], "finding" if row["outcome"] == Outcome.FINDINGS else "dim")
    ]


def _columns(state: KernelList, rows: pl.DataFrame) -> Iterator[TableColumn]:
    def number(row: Row, _: int) -> str:
        return str(row["id"]) if row["index"] is not None else f"{row['count']}x"

    def time(row: Row, _: int) -> str:
        return "NaN" if row["failed"] else units.duration(row[shown_time.name])

    def plot(row: Row, width: int) -> Spans:
        return [(sparkline(row["durations"] or (), width), "heat")]

    shown_time = kernel.AFTER_DURATION if state.comparing else kernel.DURATION
    largest_id = rows.select(pl.col("id").max()).item() if "id" in rows.columns else None
    largest_count = rows.select(pl.col("count").max()).item() if state.grouped else None
    digits = max(2, len(str(largest_id or "")), len(f"{largest_count or ''}x"))
    exports = ("id", *[_COUNT.name] * state.grouped)
    title = "" if state.grouped and largest_id is None else kernel.ID.label
    yield TableColumn(title, digits, number, right=True, sorts_by=BY_ID, exports=exports)
    if state.several_runs:
        yield _report_column(state)
    yield _name_column(state, rows)
    if state.comparing:
        yield declared_column(kernel.BEFORE_DURATION, 7, optional=1)
    title = "Total" if state.grouped and not state.comparing else shown_time.label
    duration = TableColumn(title, 7, time, right=True, sorts_by=BY_TIME, exports=[shown_time.name])
    # A metric that the user has asked for matters more.
    yield replace(duration, optional=int(bool(state.metrics)))
    if state.comparing:
        yield change_column(BY_CHANGE, 7)
    if rows[kernel.SURVEYED_PCT.name].count():
        # A share among the few launches that were captured would say nothing.
        yield declared_column(kernel.SURVEYED_PCT, 7, optional=1 + state.comparing)
    elif state.has_shares:
        yield declared_column(kernel.DURATION_PCT, 6, optional=3)
    if rows["limiter"].count():
        yield _limit_column(rows, optional=2)
    optional = 2 if state.comparing or state.metrics else 1
    if not state.has_only_times:
        yield TableColumn(
            _SAVING.label, 7, _saving, right=True, optional=optional, sorts_by=BY_SAVING
        )
    for name in state.metrics:
        yield _metric_column(state, name)
    if state.grouped:
        yield declared_column(MEDIAN, 7, optional=2)
        yield declared_column(SPREAD, 7, optional=4)
        yield TableColumn(_COUNT.label, 10, plot, optional=2)
    yield declared_column(kernel.GRID, 11, optional=5)
    yield declared_column(kernel.BLOCK, 7, optional=6)
    yield declared_column(columns.SAMPLES, 9, optional=8)
    if rows["nvtx"].count():
        yield declared_column(kernel.NVTX, 16, optional=7)
    yield declared_column(kernel.STREAM, 6, optional=9)
    yield declared_column(kernel.PROCESS, 18, optional=9)


def kernel_table(state: KernelList, launches: pl.DataFrame, when_empty: str) -> TableSpec:
    rows, grouped = state.rows(launches), state.grouped
    declared = [
        *state.declared,
        *[columns.REPORT] * state.several_reports,
        *[_COUNT, MEDIAN, SPREAD] * grouped,
        _SAVING,
    ]

    def resolve(chosen: pl.DataFrame) -> pl.DataFrame:
        """Replace each group among the rows by its launches."""
        if not grouped:
            return chosen
        wanted = pl.concat([chosen["index"], chosen["members"].explode()]).drop_nulls()
        return launches.filter(pl.col("index").is_in(wanted.to_list()))

    def export(chosen: pl.DataFrame) -> pl.DataFrame:
        if grouped:
            totals = launches.group_by("group").agg(group_totals())
            totals = totals.select("group", _COUNT.name, MEDIAN.name, SPREAD.name)
            chosen = chosen.join(totals, on="group", maintain_order="left")
        return picked(chosen, declared, ViewOptions())

    return TableSpec(
        rows,
        list(_columns(state, rows)),
        key=("group", "index") if grouped else ("index",),
        searched=["kernel", "short_name"],
        narrow_below=_NARROW,
        when_empty=when_empty,
        name="kernels",
        declared=declared,
        screen_only=[BY_SAVING],
        resolve=resolve,
        export=export,
    )
