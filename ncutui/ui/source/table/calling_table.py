"""How the user's file is drawn with the time that each line launches."""

from collections.abc import Sequence

import polars as pl

from ncutui.analysis.profile.aggregation import Row
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis
from ncutui.analysis.views import calling_lines
from ncutui.model import units
from ncutui.ui.source.calling import CHOSEN_ROLE, OTHERS_ROLE, launch_count
from ncutui.ui.widgets.cells import function_names, number_column
from ncutui.ui.widgets.graphics import stacked_bar
from ncutui.ui.widgets.spans import Spans
from ncutui.ui.widgets.table_spec import TableColumn, TableSpec


def _number_columns(analysis: ProfileAnalysis, percent: bool) -> list[TableColumn]:
    lines = calling_lines.ranked_lines(analysis)
    peak = lines.select(pl.col("duration_ns").max()).item() or 0
    name_within = function_names(lines["top_kernel"])

    def share(value: float | None) -> str:
        return units.percent(value or None)

    def time(value: int | None) -> str:
        return units.duration(value or None)

    def bar(row: Row, width: int) -> Spans:
        whole, chosen = row["duration_ns"] or 0, row["chosen_ns"] or 0
        parts = [(chosen, CHOSEN_ROLE), (max(0, whole - chosen), OTHERS_ROLE)]
        return stacked_bar(parts, peak, width)

    def kernel(row: Row, width: int) -> Spans:
        return [(name_within(row["top_kernel"], width), "dim")] if row["top_kernel"] else []

    figures = [
        number_column("Share", "duration_pct", 6, share, 0 if percent else 1),
        number_column("Time", "duration_ns", 7, time, 1 if percent else 0),
    ]
    inclusive = number_column(calling_lines.INCLUSIVE.label, "inclusive_pct", 9, share, 2)
    has_callers = (lines["inclusive_ns"] > lines["duration_ns"] + 1).any()
    return [
        *(figures if percent else figures[::-1]),
        *[inclusive] * has_callers,
        number_column("Launches", "launches", 8, launch_count, 4),
        TableColumn("", 14, bar, narrow_width=5, optional=3),
        TableColumn("Top kernel", 24, kernel, optional=5, exports=("top_kernel",)),
    ]


def calling_table(
    analysis: ProfileAnalysis, rows: pl.DataFrame, percent: bool, text: Sequence[TableColumn]
) -> TableSpec:
    """`text` are the columns of the line itself, which all listings of a file share."""
    return TableSpec(
        rows,
        [*_number_columns(analysis, percent), *text],
        key=("line",),
        searched=("source", "top_kernel"),
        heat="duration_ns",
        name="calling_lines",
        declared=calling_lines.COLUMNS,
        export=lambda chosen: chosen.select(each.name for each in calling_lines.COLUMNS),
    )
