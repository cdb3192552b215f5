"""A result's metrics, by name."""

import math
from collections.abc import Mapping, Sequence

import polars as pl

from ncutui.analysis.diff.samples import percent_change
from ncutui.analysis.profile.column import Column, Format
from ncutui.analysis.profile.columns import CHANGE_PCT
from ncutui.analysis.profile.rows import RowKind
from ncutui.analysis.views.inputs import Metrics, ResultMetrics
from ncutui.analysis.views.view import Comparison, View
from ncutui.model.addresses import LOWEST_ADDRESS
from ncutui.model.report import MetricInfo, Result, Section, Value

METRIC = Column("metric", "Metric", Format.TEXT, "the metric's name")
VALUE = Column("value", "Value", Format.TEXT, "its value as text, which loses nothing")
UNIT = Column("unit", "Unit", Format.TEXT, "its base unit")
NUMBER = Column("number", "Value", Format.NUMBER, "its value if that is a number", for_people=False)
DESCRIPTION = Column("description", "Description", Format.TEXT, "NVIDIA's", for_people=False)
BEFORE_VALUE = Column("before_value", "Before", Format.TEXT, "the earlier value, as text")
AFTER_VALUE = Column("after_value", "After", Format.TEXT, "the later value, as text")

# These name other metrics, for the use of section files. They measure nothing.
_LISTS_OF_METRICS = ("group:", "breakdown:")
# Nanoseconds since 1970 have been above this since 2006. An address has at most 57 bits.
_LOWEST_TIMESTAMP = 1 << 60


def is_measurement(name: str) -> bool:
    return not name.startswith(_LISTS_OF_METRICS)


def exact(value: Value) -> str | None:
    """A value as text that loses nothing."""
    if isinstance(value, float) and math.isnan(value):
        return "NaN"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return None if value is None else str(value)


def numeric(value: Value) -> float | None:
    return float(value) if isinstance(value, int | float) else None


def metric_view(values: Mapping[str, Value], info: Mapping[str, MetricInfo]) -> pl.DataFrame:
    """Tabulate metrics by name. `value` is text, as some are, and `number` is for the rest."""
    rows = [
        (name, exact(value), known.unit or None, numeric(value), known.description or None)
        for name, value in sorted(values.items())
        if is_measurement(name)
        for known in [info.get(name, MetricInfo())]
    ]
    text = dict.fromkeys(("metric", "value", "unit"), pl.String)
    return pl.DataFrame(
        rows, {**text, "number": pl.Float64, "description": pl.String}, orient="row"
    )


def instance_view(
    instances: Sequence[tuple[Value, Value]], start_ns: int | None = None
) -> pl.DataFrame:
    """Tabulate instances, each under its correlation ID, such as an address, or its position.

    With `start_ns` the IDs are timestamps, and are given as times since then.
    """

    def label(position: int, key: Value) -> str:
        if isinstance(key, int) and start_ns is not None:
            return f"{(key - start_ns) / 1000:,.3f} us" if key else "no time"
        if isinstance(key, int) and key >= _LOWEST_TIMESTAMP:
            return f"{key:,} ns"
        is_address = isinstance(key, int) and key >= LOWEST_ADDRESS
        return f"{key:#x}" if is_address else exact(key) or str(position)

    rows = [
        (label(at, key), exact(value), numeric(value)) for at, (key, value) in enumerate(instances)
    ]
    schema = {"instance": pl.String, "value": pl.String, "number": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")


def compare_metrics(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """Join two tables of metrics, with the largest change first and missing values last."""
    old = before.select("metric", before_value="value", before_number="number", before_unit="unit")
    view = after.join(old, on="metric", how="full", coalesce=True).with_columns(
        after_value="value",
        unit=pl.coalesce("unit", "before_unit"),
        change_pct=percent_change(pl.col("before_number"), pl.col("number")),
    )
    size = pl.col("change_pct").abs().fill_nan(None)
    return view.drop("before_unit").sort(size, "metric", descending=[True, False], nulls_last=True)


def section_metrics(section: Section, values: Mapping[str, Value]) -> dict[str, str]:
    """Give a section's labels by metric name, with lists of metrics spelled out."""
    labels: dict[str, str] = {}
    for label, name in section.metrics:
        if name.startswith(_LISTS_OF_METRICS):
            for member in str(values.get(name) or "").split(","):
                labels.setdefault(member, member)
        else:
            labels.setdefault(name, label or name)
    return {
        name: label for name, label in labels.items() if name in values and is_measurement(name)
    }


def by_metric(metrics: ResultMetrics) -> pl.DataFrame:
    return metric_view(metrics.values, metrics.descriptions)


def for_each_launch(first: pl.DataFrame, launches: Sequence[Result]) -> pl.DataFrame:
    """Repeats the row of a trace's first launch for all. Their one metric is their time."""
    own = pl.DataFrame(
        [(it.id, it.name, exact(it.duration_ns), numeric(it.duration_ns)) for it in launches],
        {name: first.schema[name] for name in ("id", "kernel", VALUE.name, NUMBER.name)},
        orient="row",
    )
    shared = first.drop(own.columns)
    return own.join(shared, how="cross", maintain_order="left").select(first.columns)


def _compared(metrics: ResultMetrics) -> pl.DataFrame:
    assert metrics.baseline
    return compare_metrics(by_metric(metrics.baseline), by_metric(metrics))


VIEW = View(
    name="metric",
    title="metrics",
    help="every metric, by name; `--metric` chooses among them",
    rows=RowKind.METRIC,
    key=("metric",),
    needs=Metrics(described=True, summarised=True),
    compute=by_metric,
    columns=(METRIC, VALUE, UNIT, NUMBER, DESCRIPTION),
    shown=(VALUE, UNIT, METRIC),
    comparison=Comparison(_compared, (METRIC, BEFORE_VALUE, AFTER_VALUE, CHANGE_PCT, UNIT)),
)
