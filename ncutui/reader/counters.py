"""A result's per-instruction counters as one frame."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from ncutui.model import metrics
from ncutui.model.errors import ReportError
from ncutui.model.stalls import NOT_ISSUED, PREFIX, stall_columns
from ncutui.reader.format.record import Record

# Far above any real count, and low enough that sums stay within 64 bits.
_MAX_COUNT = 1 << 50
_MAX_ADDRESS = 1 << 63


def _metric_by_column(record: Record) -> dict[str, str]:
    names = sorted(record.stall_metrics, key=lambda name: (name.endswith(NOT_ISSUED), name))
    columns = {PREFIX + name.removeprefix(metrics.STALL_PREFIX): name for name in names}
    for column, spellings in metrics.COUNTERS.items():
        columns[column] = next((name for name in spellings if name in record.positions), "")
    return columns


def _series(name: str, numbers: Sequence[int], limit: int) -> pl.Series:
    series = pl.Series(name, numbers[:], pl.UInt64, strict=False)
    if series.has_nulls() or (series >= limit).any():
        raise ReportError(f"a counter is damaged: {name} is out of range")
    return series


def read_counters(record: Record) -> pl.DataFrame:
    """A row for each address that any counter has, in address order. Absent counts are null."""
    columns = _metric_by_column(record)
    # Most counters share one list of addresses, which then needs one conversion and one join.
    groups: list[tuple[Any, list[pl.Series]]] = []
    parsed: dict[bytes, tuple[list[pl.Series], pl.Series]] = {}
    for column, metric in columns.items():
        fingerprint = record.fingerprint(metric)
        if fingerprint not in parsed:
            addresses, counts = record.by_address(metric)
            group = next((members for known, members in groups if known == addresses), None)
            if group is None:
                groups.append((addresses, group := []))
            parsed[fingerprint] = group, _series(column, counts, _MAX_COUNT).cast(pl.Int64)
        group, series = parsed[fingerprint]
        group.append(series.alias(column))

    frame = pl.DataFrame(schema={"address": pl.UInt64})
    for addresses, members in groups:
        part = pl.DataFrame([_series("address", addresses.wide, _MAX_ADDRESS), *members])
        if part["address"].n_unique() != part.height:
            part = part.group_by("address").sum()
        frame = frame.join(part, on="address", how="full", coalesce=True)
    return frame.select("address", *columns).sort("address")


def with_sample_totals(frame: pl.DataFrame) -> pl.DataFrame:
    """Add `samples` and `not_issued`. An address that was never sampled has zero samples."""
    stalls = stall_columns(frame.columns)

    def total(not_issued: bool) -> pl.Expr:
        names = [name for name in stalls if name.endswith(NOT_ISSUED) == not_issued]
        return pl.sum_horizontal(names) if names else pl.lit(None, pl.Int64)

    return frame.with_columns(pl.col(stalls).fill_null(0)).with_columns(
        samples=total(False), not_issued=total(True)
    )
