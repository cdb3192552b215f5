"""The table of how busy each part of the GPU was."""

import polars as pl

from ncutui.analysis.hardware.loads import PartLoad, limiting_part, part_loads
from ncutui.analysis.hardware.missing import not_collected
from ncutui.analysis.hardware.parts import group_of, part_of
from ncutui.analysis.hardware.readings import Readings

SCHEMA = {"unit": pl.String, "metric": pl.String, "pct_of_peak": pl.Float64, "group": pl.String}


def unit_table(readings: Readings) -> pl.DataFrame:
    """A row per part, the busiest first."""
    rows = [
        (load.name, load.metric, load.pct, group_of(load.metric).value)
        for load in part_loads(readings)
    ]
    return pl.DataFrame(rows, SCHEMA, orient="row")


def limiting_row(table: pl.DataFrame) -> PartLoad:
    """The part that the verdict names, from a table that has rows."""
    return limiting_part(
        [
            PartLoad(name, part_of(metric.partition(".")[0])[1], metric, pct)
            for name, metric, pct in table.select("unit", "metric", "pct_of_peak").iter_rows()
        ]
    )


def missing_units(readings: Readings) -> str | None:
    if not part_loads(readings):
        return not_collected(readings, "throughputs of the units", "SpeedOfLight")
    return None
