"""The columns of numbers, which every view of the lower pane shares."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from ncutui.analysis.aggregation import Row, stalls_of
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.model import units
from ncutui.model.origins import INTERNAL
from ncutui.model.stalls import PREFIX, SCOREBOARDS, family_of, stall_column
from ncutui.model.view_options import CHANGE, SAMPLES
from ncutui.ui.source.place import ColumnSet, Look
from ncutui.ui.widgets.cells import change_column, count, number_column
from ncutui.ui.widgets.graphics import stacked_bar
from ncutui.ui.widgets.spans import Spans
from ncutui.ui.widgets.table_spec import Column

_ABBREVIATIONS = {
    "long_scoreboard": "long_sb",
    "short_scoreboard": "short_sb",
    "no_instructions": "no_inst",
    "math_pipe_throttle": "math",
    "branch_resolving": "branch",
    "dispatch_stall": "dispatch",
    "not_selected": "not_sel",
    "lg_throttle": "lg_thr",
    "mio_throttle": "mio_thr",
    "tex_throttle": "tex_thr",
}
_COUNTER_RANKS = {
    "instructions executed": "inst_executed",
    "divergent branches": "divergent_branches",
    "global sectors": "global_sectors",
    "shared-memory wavefronts": "shared_wavefronts",
    "local-memory sectors": "local_sectors",
}


def ranks(analysis: ProfileAnalysis) -> dict[str, str]:
    """What lines can be ranked by: columns by their names."""
    total = analysis.total()
    reasons = [reason for reason, _ in stalls_of(total, analysis.options.not_issued)]
    return {
        SAMPLES: SAMPLES,
        **({"blamed": "blamed"} if set(SCOREBOARDS) & set(reasons) else {}),
        "inclusive": "inclusive",
        **({"change": CHANGE} if analysis.baseline else {}),
        **{reason: stall_column(reason) for reason in reasons},
        **{name: column for name, column in _COUNTER_RANKS.items() if total[column]},
    }


def rank_name(column: str) -> str:
    names = {value: name for name, value in _COUNTER_RANKS.items()} | {CHANGE: "change"}
    return names.get(column, column.removeprefix(PREFIX))


def _ratio(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


_COUNTER_COLUMNS = {
    ColumnSet.EXECUTION: (
        number_column("Executed", "inst_executed", 8, units.compact),
        number_column("Threads", "avg_threads", 7, _ratio),
        number_column("Diverge", "divergent_branches", 7, units.compact),
    ),
    ColumnSet.MEMORY: (
        number_column("Global", "global_sectors", 6, units.compact),
        number_column("Ideal", "global_sectors_ideal", 6, units.compact, optional=2),
        number_column("/Ideal", "global_sectors_ratio", 6, _ratio),
        number_column("Shared", "shared_wavefronts", 6, units.compact, optional=3),
        number_column("Ways", "shared_conflict_ways", 5, _ratio),
        number_column("Local", "local_sectors", 6, units.compact),
    ),
}


def _stall_columns(analysis: ProfileAnalysis, peak: int) -> list[Column]:
    not_issued = analysis.options.not_issued

    def bar(row: Row, width: int) -> Spans:
        families: Counter[str] = Counter()
        for reason, samples in stalls_of(row, not_issued):
            families[family_of(reason)] += samples
        return stacked_bar([(n, family) for family, n in families.most_common()], peak, width)

    def top(row: Row, width: int) -> Spans:
        for reason, _ in stalls_of(row, not_issued):
            name = reason if len(reason) <= width else _ABBREVIATIONS.get(reason, reason)
            return [(name, family_of(reason))]
        return []

    compared = analysis.baseline is not None
    return [
        Column("", 14, bar, narrow_width=5, optional=5 * compared),
        Column("Top stall", 18, top, narrow_width=9, optional=1 * compared),
    ]


def measures(
    analysis: ProfileAnalysis, look: Look, names: Sequence[str], scale: pl.DataFrame
) -> list[Column]:
    """`names` are the view's columns. The hottest visible row of `scale` gets a full bar."""
    options = analysis.options
    whole = analysis.total()[options.weight]
    rank = options.rank_column(names)
    largest = max(
        side.total()[options.weight] or 0 for side in (analysis, analysis.before()) if side
    )

    def samples(title: str, name: str, percent: bool, optional: int = 0) -> Column:
        def share(value: int | None) -> str:
            return units.share(value or None, whole)

        width = max(len(title), 6 if percent else min(9, len(units.number(largest))))
        optional *= name != rank
        return number_column(title, name, width, share if percent else count, optional)

    title = "No issue" if options.not_issued else "Samples"
    if "change_pct" in names:
        shown = [
            samples("Before", "before_samples", False),
            samples("After", "after_samples", False),
            change_column(),
        ]
    else:
        other = "Count" if look.percent else "Share"
        shown = [
            samples(title, options.weight, look.percent),
            replace(samples(other, options.weight, not look.percent), optional=4),
        ]
    if look.columns is not ColumnSet.STALLS:
        return [*shown, *_COUNTER_COLUMNS[look.columns]]

    if rank.startswith(PREFIX):
        shown.append(samples(rank_name(options.rank)[:15], rank, look.percent))
    elif rank in _COUNTER_RANKS.values():
        shown.append(number_column(rank_name(rank)[:12], rank, 12, units.compact))
    if "inclusive" in names and (analysis.has_chains() or rank == "inclusive" or "depth" in names):
        shown.append(samples("Incl", "inclusive", look.percent, 0 if "depth" in names else 3))
    if not analysis.code.problem and whole and "change_pct" not in names:
        shown.append(samples("Blamed", "blamed", look.percent, 2))
    visible = scale.filter(pl.col("origin").ne_missing(INTERNAL))
    peak = visible.select(pl.col(options.weight).max()).item() or whole or 0
    return [*shown, *_stall_columns(analysis, peak)]
