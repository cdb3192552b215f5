"""The one aggregation behind every view. Counts are summed, and ratios follow from the sums."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from ncutui.model.metrics import COUNTERS
from ncutui.model.stalls import reasons_in, stall_column, stall_columns
from ncutui.model.view_options import ViewOptions

# Sums that are blank, not zero, where nothing was measured.
_SPARSE = ("samples", "not_issued", "blamed", "unresolved", *COUNTERS, "shared_inst_executed")

Row = dict[str, Any]


def with_shared_instructions(frame: pl.DataFrame) -> pl.DataFrame:
    """Conflict ways are per shared-memory access, so only those may count.

    An execution with every thread predicated off is no access, and needs no ideal wavefront.
    """
    accesses = pl.min_horizontal("inst_executed", "shared_wavefronts_ideal")
    shared = pl.when(pl.col("shared_wavefronts") > 0).then(accesses)
    return frame.with_columns(shared_inst_executed=shared)


def sum_or_blank(column: pl.Expr) -> pl.Expr:
    """Blank, not zero, where nothing was measured."""
    return pl.when(column.count() > 0).then(column.sum())


def sums(columns: Sequence[str]) -> list[pl.Expr]:
    sparse = [pl.col(name) for name in _SPARSE if name in columns]
    return [
        *map(sum_or_blank, sparse),
        *(pl.col(name).sum() for name in stall_columns(columns)),
    ]


def total(frame: pl.DataFrame) -> Row:
    return frame.select(sums(frame.columns)).row(0, named=True)


def _ratio(part: str, whole: str) -> pl.Expr:
    return pl.when(pl.col(whole) > 0).then(pl.col(part) / pl.col(whole))


def with_ratios(view: pl.DataFrame, whole: Row) -> pl.DataFrame:
    def share(name: str) -> pl.Expr:
        return 100 * pl.col(name) / whole[name] if whole[name] else pl.lit(None, pl.Float64)

    return view.with_columns(
        samples_pct=share("samples"),
        not_issued_pct=share("not_issued"),
        avg_threads=_ratio("thread_inst_executed", "inst_executed"),
        global_sectors_ratio=_ratio("global_sectors", "global_sectors_ideal"),
        shared_conflict_ways=_ratio("shared_wavefronts", "shared_inst_executed"),
    )


def with_zero_samples(view: pl.DataFrame, whole: Row) -> pl.DataFrame:
    """Rows that own no instruction have no samples, if there was sampling at all."""
    sampled = [name for name in ("samples", "not_issued") if whole[name] is not None]
    return view.with_columns(pl.col([*sampled, *stall_columns(view.columns)]).fill_null(0))


def of_hottest(name: str, options: ViewOptions) -> pl.Expr:
    """In an aggregation: the value that the group's hottest instruction has."""
    return pl.col(name).get(pl.col(options.weight).fill_null(0).arg_max())


def ranked(view: pl.DataFrame, options: ViewOptions, ties: Sequence[str]) -> pl.DataFrame:
    heat = list(dict.fromkeys([options.rank_column(view.columns), options.weight, "inst_executed"]))
    descending = [True] * len(heat) + [False] * len(ties)
    return view.sort([*heat, *ties], descending=descending, nulls_last=True)


def stalls_of(row: Row, not_issued: bool) -> list[tuple[str, int]]:
    """The reasons that occur in a row, the largest first."""
    counts = ((reason, row.get(stall_column(reason, not_issued))) for reason in reasons_in(row))
    return sorted(((reason, n) for reason, n in counts if n), key=lambda pair: -pair[1])


def top_stall(columns: Sequence[str], options: ViewOptions) -> pl.Expr:
    """The name of each row's largest reason."""
    reasons = [
        reason
        for reason in reasons_in(columns)
        if stall_column(reason, options.not_issued) in columns
    ]
    if not reasons:
        return pl.lit(None, pl.String)
    counts = pl.concat_list(stall_column(reason, options.not_issued) for reason in reasons)
    name = counts.list.arg_max().replace_strict(dict(enumerate(reasons)), default=None)
    return pl.when(pl.col(options.weight) > 0).then(name)
