"""A result's metrics and rule findings as tables."""

import math
from collections.abc import Mapping, Sequence

import polars as pl

from ncutui.analysis.diff.samples import percent_change
from ncutui.model.report import MetricInfo, Rule, Section, Value

KERNEL_WIDE, LOCAL = "kernel-wide", "local"

# These name other metrics, for the use of section files. They measure nothing.
_LISTS_OF_METRICS = ("group:", "breakdown:")
_LOWEST_ADDRESS = 1 << 32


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
    """In order of name. `value` is text, because some metrics are; `number` is for the rest."""
    rows = [
        (name, exact(value), known.unit or None, numeric(value), known.description or None)
        for name, value in sorted(values.items())
        if not name.startswith(_LISTS_OF_METRICS)
        for known in [info.get(name, MetricInfo())]
    ]
    text = dict.fromkeys(("metric", "value", "unit"), pl.String)
    return pl.DataFrame(
        rows, {**text, "number": pl.Float64, "description": pl.String}, orient="row"
    )


def instance_view(instances: Sequence[tuple[Value, Value]]) -> pl.DataFrame:
    """An instance is known by its correlation ID, such as an address, or else by its position."""

    def label(position: int, key: Value) -> str:
        is_address = isinstance(key, int) and key >= _LOWEST_ADDRESS
        return f"{key:#x}" if is_address else exact(key) or str(position)

    rows = [
        (label(at, key), exact(value), numeric(value)) for at, (key, value) in enumerate(instances)
    ]
    schema = {"instance": pl.String, "value": pl.String, "number": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")


def compare_metrics(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """The largest change first; NaN and missing values last."""
    old = before.select("metric", before_value="value", before_number="number", before_unit="unit")
    view = after.join(old, on="metric", how="full", coalesce=True).with_columns(
        after_value="value",
        unit=pl.coalesce("unit", "before_unit"),
        change_pct=percent_change(pl.col("before_number"), pl.col("number")),
    )
    size = pl.col("change_pct").abs().fill_nan(None)
    return view.drop("before_unit").sort(size, "metric", descending=[True, False], nulls_last=True)


def rule_view(rules: Sequence[Rule]) -> pl.DataFrame:
    """Kernel-wide estimates first, then local ones, which are not comparable, then the rest."""
    ordered = sorted(
        rules,
        key=lambda rule: (rule.speedup_pct is None, not rule.kernel_wide, -(rule.speedup_pct or 0)),
    )
    rows = [
        (
            rule.name,
            rule.speedup_pct,
            rule.message,
            None if rule.speedup_pct is None else KERNEL_WIDE if rule.kernel_wide else LOCAL,
            rule.title,
            list(rule.sections),
        )
        for rule in ordered
    ]
    schema = {
        "rule": pl.String(),
        "speedup_pct": pl.Float64(),
        **dict.fromkeys(("message", "speedup_scope", "title"), pl.String()),
        "links": pl.List(pl.String),
    }
    return pl.DataFrame(rows, schema, orient="row")


def section_metrics(section: Section, values: Mapping[str, Value]) -> dict[str, str]:
    """Labels by metric name, with lists of metrics spelled out."""
    labels: dict[str, str] = {}
    for label, name in section.metrics:
        if name.startswith(_LISTS_OF_METRICS):
            for member in str(values.get(name) or "").split(","):
                labels.setdefault(member, member)
        else:
            labels.setdefault(name, label or name)
    return {
        name: label
        for name, label in labels.items()
        if name in values and not name.startswith(_LISTS_OF_METRICS)
    }
