"""`ncutui diff`: a summary of what moved most, the table, and the check for regressions."""

from collections.abc import Sequence

import polars as pl

from ncutui.analysis.diff.pairing import Pair
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.views.inputs import LaunchList
from ncutui.analysis.views.kernel import beside_baseline
from ncutui.cli import console
from ncutui.model import units
from ncutui.model.names import short_name
from ncutui.model.view_options import ViewOptions
from ncutui.queries import explain
from ncutui.queries.inputs import profile_of
from ncutui.queries.request import Warn

_SUMMARISED_KERNELS = 3


def summarise(pairs: Sequence[Pair], options: ViewOptions) -> None:
    by_change = sorted(pairs, key=lambda pair: abs(pair.change_ns or 0), reverse=True)
    both = [(before, after) for before, after in by_change if before and after]
    for before, after in both[:_SUMMARISED_KERNELS]:
        console.say(f"{short_name(after.name)} (ID {after.id})")
        baseline, profile = profile_of([before]), profile_of([after])
        changes = explain.what_changed(ProfileAnalysis(profile, options, baseline=baseline))
        if time := explain.time_change([before], [after]):
            console.say(f"  Time: {time}")
        for sentence in changes:
            console.say(f"  {sentence}")


def has_regressed(pairs: Sequence[Pair], limit: float, warn: Warn) -> bool:
    rows = beside_baseline(LaunchList(pairs, among=()))
    for row in rows.filter(pl.col("change_pct").is_null()).iter_rows(named=True):
        cause = f"it was {row['status']}" if row["status"] else "a duration is missing"
        warn(f"--fail-above cannot judge {row['short_name']} (ID {row['id']}): {cause}")
    slower = rows.filter(pl.col("change_pct") > limit)
    for row in slower.iter_rows(named=True):
        change = units.change(row["change_pct"])
        console.say(f"{row['short_name']} (ID {row['id']}) is slower: {change}, above {limit:g}%")
    return not slower.is_empty()
