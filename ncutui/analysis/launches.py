"""The list of results: choosing from it, grouping it and spotting outliers."""

import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import StrEnum
from typing import TypeVar

import polars as pl

from ncutui.analysis.aggregation import sum_or_blank
from ncutui.model.report import Result
from ncutui.model.units import is_number

OUTLIER_FACTOR = 2
_MIN_TWINS = 3

_Key = TypeVar("_Key", bound=Hashable)


class Grouping(StrEnum):
    NONE = "none"
    NAME = "name"
    NVTX = "NVTX range"


def duration_of(result: Result) -> int | None:
    return int(result.duration_ns or 0) if is_number(result.duration_ns) else None


def has_failed(result: Result) -> bool:
    return result.duration_ns is not None and not is_number(result.duration_ns)


def most_relevant(results: Iterable[Result]) -> Result:
    """The longest that has user code."""
    return max(
        results,
        key=lambda result: (result.has_user_code, duration_of(result) or 0, result.samples or 0),
    )


def grouped(results: Iterable[Result], key: Callable[[Result], _Key]) -> dict[_Key, list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return groups


def nvtx_path(result: Result) -> str:
    return " / ".join(result.nvtx)


def groups(results: Sequence[Result], grouping: Grouping) -> dict[str, list[Result]]:
    if grouping is Grouping.NAME:
        return grouped(results, lambda result: result.name)
    return grouped(results, lambda result: nvtx_path(result) or "(no NVTX range)")


def outliers(results: Sequence[Result]) -> dict[Result, float]:
    """Launches far slower than the median of their twins: those of the same name and shape."""
    factors = {}
    timed = filter(duration_of, results)
    for twins in grouped(timed, lambda r: (r.name, r.grid, r.block)).values():
        durations = [duration_of(twin) or 0 for twin in twins]
        median = statistics.median(durations)
        for twin, duration in zip(twins, durations, strict=True):
            if len(twins) >= _MIN_TWINS and duration >= OUTLIER_FACTOR * median:
                factors[twin] = duration / median
    return factors


def dimensions(size: Sequence[int]) -> str:
    """Trailing ones are left out: `128x128`."""
    return re.sub(r"(x1)+$", "", "x".join(map(str, size)))


_COLUMNS = {
    "id": pl.Int64,
    "kernel": pl.String,
    "duration_ns": pl.Int64,
    "samples": pl.Int64,
    "duration_pct": pl.Float64,
    "grid": pl.String,
    "block": pl.String,
    "kind": pl.String,
    "failed": pl.Boolean,
    "outlier_factor": pl.Float64,
    "nvtx": pl.String,
    "process": pl.String,
    "stream": pl.String,
    "sub_launches": pl.Int64,
    "interval_cycles": pl.Int64,
    "full_name": pl.String,
}


def kernel_view(results: Sequence[Result], among: Sequence[Result]) -> pl.DataFrame:
    """A row per result. Shares and outliers are judged `among` all that are open."""
    whole = sum(duration_of(result) or 0 for result in among)
    factors = outliers(among)
    rows = [
        (
            result.id,
            result.name,
            duration := duration_of(result),
            result.samples,
            100 * duration / whole if whole and duration is not None else None,
            dimensions(result.grid) or None,
            dimensions(result.block) or None,
            result.kind.value,
            has_failed(result),
            factors.get(result),
            nvtx_path(result) or None,
            result.process or None,
            result.stream or None,
            result.sub_launches,
            result.interval_cycles,
            result.full_name,
        )
        for result in results
    ]
    return pl.DataFrame(rows, _COLUMNS, orient="row")


def group_totals() -> list[pl.Expr]:
    """Aggregates rows of the kernel view. The spread is the range as a share of the median."""
    duration = pl.col("duration_ns")
    summed = (pl.col(name) for name in ("duration_ns", "duration_pct", "samples"))
    return [
        *map(sum_or_blank, summed),
        pl.len().cast(pl.Int64).alias("count"),
        duration.median().alias("median_ns"),
        (100 * (duration.max() - duration.min()) / duration.median()).alias("spread_pct"),
        duration.alias("durations"),
        pl.col("outlier_factor").max(),
    ]
