"""The columns that leave the program, and their order. Released columns are never removed."""

from collections.abc import Sequence

import polars as pl

from ncutui.analysis.aggregation import top_stall
from ncutui.model.metrics import COUNTERS
from ncutui.model.report import Result
from ncutui.model.stalls import NOT_ISSUED, stall_columns
from ncutui.model.view_options import ViewOptions

_STALLS = "stall_*"
_COUNTS = f"samples samples_pct not_issued {_STALLS}"
_RATIOS = "avg_threads shared_conflict_ways global_sectors_ratio"
_MORE = f"top_stall not_issued_pct {_RATIOS} {' '.join(COUNTERS)}"
_CHANGE = "change_pct before_cycles after_cycles change_cycles within_noise status"

_COLUMNS = {
    "origin": f"origin {_COUNTS} {_MORE}",
    "function": f"function origin inlined_library {_COUNTS} blamed unresolved {_MORE}",
    "line": f"""file line source {_COUNTS} inclusive blamed avg_threads shared_conflict_ways
        function origin unresolved {_MORE}""",
    "instruction": f"""address function file line sass {_COUNTS} blamed origin unresolved ptx
        source {_MORE}""",
    "inline": f"""function depth call_file call_line inclusive {_COUNTS} device_function origin
        blamed unresolved {_MORE}""",
    "reason": "reason samples samples_pct not_issued not_issued_pct",
    "metric": "metric value unit number description",
    "rule": "rule speedup_pct message speedup_scope title",
    "details": "section label metric value unit rule speedup_pct speedup_scope message description",
    "instance": "metric instance value unit",
}
DIFF_COLUMNS = {
    "kernel": """id kernel before_duration_ns after_duration_ns before_samples after_samples
        change_pct change_ns before_id after_id status""",
    "function": f"function origin before_samples after_samples {_CHANGE}",
    "line": f"""file before_line after_line source before_samples after_samples {_CHANGE}
        function origin""",
    "reason": f"before_samples after_samples {_CHANGE}",
    "metric": "metric before_value after_value change_pct unit",
    "details": "before_value after_value change_pct",
}


def pick(view: pl.DataFrame, wanted: str) -> pl.DataFrame:
    """Those of the `wanted` columns that the view has."""
    stalls = sorted(stall_columns(view.columns), key=lambda name: (name.endswith(NOT_ISSUED), name))
    names = (name for word in wanted.split() for name in (stalls if word == _STALLS else [word]))
    return view.select(name for name in dict.fromkeys(names) if name in view.columns)


def identified(view: pl.DataFrame, results: Sequence[Result]) -> pl.DataFrame:
    """Put `id` and `kernel` first. Merged results have no one ID, and may have no one name."""
    names = {result.name for result in results}
    identity = view.with_columns(
        id=pl.lit(results[0].id if len(results) == 1 else None, pl.Int64),
        kernel=pl.lit(names.pop() if len(names) == 1 else None, pl.String),
    )
    return identity.select("id", "kernel", pl.exclude("id", "kernel"))


def finished(
    view: pl.DataFrame, by: str, results: Sequence[Result], options: ViewOptions
) -> pl.DataFrame:
    """A view, or some of its rows, as it is exported."""
    wanted = _COLUMNS[by]
    if "top_stall" in wanted:
        view = view.with_columns(top_stall=top_stall(view.columns, options))
    if "change_pct" in view.columns:
        wanted += " " + DIFF_COLUMNS.get(by, "")
    return identified(pick(view, wanted), results)


def stacked(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """One rectangle, although results can differ in their stall reasons."""
    widest = max(tables, key=lambda table: table.width)
    return pl.concat([widest.clear(), *tables], how="diagonal")
