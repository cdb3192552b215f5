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
    CALL_SITE = "call site"


def duration_of(result: Result) -> int | None:
    return int(result.duration_ns or 0) if is_number(result.duration_ns) else None


def total_duration(results: Iterable[Result]) -> int | None:
    durations = [each for each in map(duration_of, results) if each is not None]
    return sum(durations) if durations else None


def has_failed(result: Result) -> bool:
    return result.duration_ns is not None and not is_number(result.duration_ns)


def _cost(results: Sequence[Result]) -> tuple[int, int]:
    return total_duration(results) or 0, sum(result.samples or 0 for result in results)


def longest_first(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=lambda result: _cost([result]), reverse=True)


def representative(results: Sequence[Result]) -> Result | None:
    """Launches of one kernel are judged by the longest. Different kernels have no one verdict."""
    return longest_first(results)[0] if len({result.name for result in results}) == 1 else None


def most_relevant(results: Iterable[Result]) -> Result:
    """The longest launch of the user's kernel that takes the most time over all its launches."""
    kernels = grouped(results, lambda result: result.name).values()
    launches = max(kernels, key=lambda launches: (launches[0].has_user_code, _cost(launches)))
    return longest_first(launches)[0]


def grouped(results: Iterable[Result], key: Callable[[Result], _Key]) -> dict[_Key, list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return groups


def nvtx_path(result: Result) -> str:
    return " / ".join(result.nvtx)


def group_name(result: Result, grouping: Grouping) -> str | None:
    match grouping:
        case Grouping.NONE:
            return None
        case Grouping.NAME:
            return result.name
        case Grouping.NVTX:
            return nvtx_path(result) or "(no NVTX range)"
        case Grouping.CALL_SITE:
            return result.call_site or "(no call stack)"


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
