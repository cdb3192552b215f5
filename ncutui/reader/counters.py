"""A result's per-instruction counters, which a report stores sparsely, as columns."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from ncutui.model import metrics
from ncutui.model.errors import ReportError
from ncutui.model.instructions import count_columns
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


def _series(name: str, numbers: Sequence[int], kind: type[pl.DataType], limit: int) -> pl.Series:
    series = pl.Series(name, numbers[:], kind, strict=False)
    largest: Any = series.max()
    if series.null_count() or (largest or 0) >= limit:
        raise ReportError(f"a counter is damaged: {name} is out of range")
    return series


class Counters:
    """The counters of one result, in groups that have the same addresses."""

    def __init__(self, record: Record) -> None:
        # Most counters share one list of addresses, which then needs only one conversion.
        groups: list[tuple[Any, list[pl.Series]]] = []
        parsed: dict[bytes, tuple[list[pl.Series], pl.Series]] = {}
        metric_by_column = _metric_by_column(record)
        self._names = list(metric_by_column)
        for column, metric in metric_by_column.items():
            fingerprint = record.fingerprint(metric)
            if fingerprint not in parsed:
                addresses, counts = record.by_address(metric)
                group = next((members for known, members in groups if known == addresses), None)
                if group is None:
                    groups.append((addresses, group := []))
                parsed[fingerprint] = group, _series(column, counts, pl.Int64, _MAX_COUNT)
            group, series = parsed[fingerprint]
            group.append(series.alias(column))

        self._parts: list[pl.DataFrame] = []
        for addresses, members in groups:
            part = pl.DataFrame(
                [_series("address", addresses.wide, pl.UInt64, _MAX_ADDRESS), *members]
            )
            if part["address"].n_unique() != part.height:
                part = part.group_by("address").sum()
            self._parts.append(part)
        # Every address that any counter has, in order.
        self.addresses = pl.concat(part["address"] for part in self._parts).unique().sort()

    def addresses_of(self, column: str) -> list[int]:
        """The addresses at which one counter has a count, in order."""
        part = next(part for part in self._parts if column in part.columns)
        return sorted(part["address"].to_list())

    def at(self, addresses: pl.Series) -> pl.DataFrame:
        """A row for each of `addresses`, which are sorted and include `self.addresses`.

        An absent count is null, except that an address that was never sampled has zero samples.
        """
        # Joins would do, but for a small kernel planning them takes far longer than this.
        columns: list[pl.Series] = []
        for part in self._parts:
            if not part["address"].equals(addresses):
                rows = pl.Series([None], dtype=pl.UInt32).new_from_index(0, len(addresses))
                own_rows = pl.Series(range(part.height), dtype=pl.UInt32)
                part = part[rows.scatter(addresses.search_sorted(part["address"]), own_rows)]
            columns += part.get_columns()[1:]
        stalls = stall_columns(self._names)

        def total(not_issued: bool) -> pl.Expr:
            names = [name for name in stalls if name.endswith(NOT_ISSUED) == not_issued]
            return pl.sum_horizontal(names) if names else pl.lit(None, pl.Int64)

        return (
            pl.LazyFrame(columns)
            .with_columns(pl.col(stalls).fill_null(0))
            .with_columns(samples=total(False), not_issued=total(True))
            .select(count_columns(self._names))
            .collect(engine="in-memory")
        )
