"""The zoomed metrics pane's tables as sheets."""

import polars as pl

from ncutui.analysis.aggregation import Row
from ncutui.analysis.views import columns
from ncutui.model import units
from ncutui.model.report import Result
from ncutui.model.view_options import ViewOptions
from ncutui.ui.widgets.cells import text_column
from ncutui.ui.widgets.spans import Spans
from ncutui.ui.widgets.table_spec import Column, TableSpec

_LABEL_WIDTH = 22


def _value(text: str | None, number: float | None, unit: str | None) -> Spans:
    if number is not None:
        return [(units.quantity(number, unit or ""), "")]
    return [("missing", "dim")] if text is None else [(text, "")]


def _after(row: Row, _: int) -> Spans:
    if row.get("speedup_pct") is not None:
        return [(units.percent(row["speedup_pct"]), "warning")]
    return _value(row["value"], row["number"], row["unit"]) if row["metric"] else []


def _before(row: Row, _: int) -> Spans:
    return _value(row["before_value"], row["before_number"], row["unit"]) if row["metric"] else []


def _label(row: Row, _: int) -> Spans:
    if row["heading"]:
        return [(row["label"], "accent")]
    if row["rule"]:
        return [(row["label"], "strong"), (f"  {row['message']}", "dim")]
    if not row["metric"]:
        label = f"{row['label']:<{_LABEL_WIDTH}} " if row["label"] else ""
        return [(label, "dim"), (row["value"], "")]
    name = f"  {row['metric']}" if row["metric"] != row["label"] else ""
    return [(row["label"], ""), (name, "comment")]


def outline_table(frame: pl.DataFrame, result: Result) -> TableSpec:
    compared = "change_pct" in frame.columns
    shown = [Column("After" if compared else "Value", 24, _after, right=True, narrow_width=16)]
    if compared:
        shown = [
            Column("Before", 24, _before, right=True, narrow_width=14),
            *shown,
            Column("Change", 9, lambda row, _: units.change(row["change_pct"]), right=True),
        ]
    return TableSpec(
        frame,
        [*shown, Column("", 20, _label, flexible=True)],
        searched=("label", "metric", "value", "rule", "message"),
        header=compared,
        when_empty="Nothing matches the filter. Esc clears it.",
        name="details",
        resolve=lambda rows: rows.filter(~pl.col("heading")),
        export=lambda rows: columns.finished(rows, "details", [result], ViewOptions()),
    )


def instances_table(frame: pl.DataFrame, result: Result) -> TableSpec:
    return TableSpec(
        frame,
        [Column("Value", 24, _after, right=True), text_column("Instance", "instance", 48, role="")],
        searched=("instance", "value"),
        name="instances",
        export=lambda rows: columns.finished(rows, "instance", [result], ViewOptions()),
    )
