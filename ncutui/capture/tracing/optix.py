"""Telling OptiX's launches from its builds, which CUPTI records under one name.

OptiX opens an NVTX range around each of its functions, and a launch copies its parameters there.
"""

import polars as pl

from ncutui.capture.tracing.records import Kind
from ncutui.model.names import INTERNAL_NAME, OPTIX_LAUNCH

_KIND, _NAME = pl.col("kind"), pl.col("name")
_IS_INTERNAL = (_KIND == Kind.KERNEL) & (_NAME == INTERNAL_NAME)
_IS_RANGE = (_KIND == Kind.RANGE_START) & (_NAME == OPTIX_LAUNCH)
_CALL = pl.struct("process", "id")


def with_launches_named(events: pl.DataFrame) -> pl.DataFrame:
    if (ranges := events.filter(_IS_RANGE)).is_empty():
        return events
    ranges = ranges.select("process", "lane", "start", until="end").sort("start")
    calls = events.filter(_KIND == Kind.DRIVER_CALL).sort("start")
    calls = calls.join_asof(ranges, on="start", by=["process", "lane"], check_sortedness=False)
    within = calls.filter(pl.col("start") <= pl.col("until")).select(_CALL).to_series()
    is_launch = _IS_INTERNAL & _CALL.is_in(within.implode())
    return events.with_columns(name=pl.when(is_launch).then(pl.lit(OPTIX_LAUNCH)).otherwise(_NAME))


def can_be_named(events: pl.DataFrame) -> bool:
    """Whether the launches were found, if there are any. The last may not have ended."""
    kernels = with_launches_named(events).filter(_KIND == Kind.KERNEL)["name"]
    if len(kernels) and (kernels == INTERNAL_NAME).all():
        return False
    return 2 * int((kernels == OPTIX_LAUNCH).sum()) >= len(events.filter(_IS_RANGE))
