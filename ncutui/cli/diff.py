"""`ncutui diff`: a summary of what moved most, the table, and the check for regressions."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from ncutui.analysis.diff.pairing import NamedPairs, Pair
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.views import versions
from ncutui.analysis.views.inputs import LaunchList
from ncutui.analysis.views.kernel import beside_baseline
from ncutui.cli import console
from ncutui.cli.options import Options
from ncutui.model import units
from ncutui.model.names import short_name
from ncutui.model.report import Result
from ncutui.model.selector import Selector, in_range
from ncutui.model.view_options import ViewOptions
from ncutui.queries import explain, tables
from ncutui.queries.inputs import profile_of
from ncutui.queries.request import Request, Warn
from ncutui.queries.versions import version_table
from ncutui.reader.open_reports import report_paths

_SUMMARISED_KERNELS = 3


def _summarise(pairs: Sequence[Pair], options: ViewOptions) -> None:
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


def compare_two(
    options: Options,
    paths: Sequence[Path],
    selector: Selector,
    named: NamedPairs,
    request: Request,
    warn: Warn,
) -> tuple[tables.Table, Sequence[Pair]]:
    before, after = (options.results_of_one(path, warn) for path in paths)
    chosen = tables.selected_pairs(before, after, selector, named, warn)
    table = tables.diff_table(chosen, request, warn)
    _summarise(chosen, options.view_options)
    return table, chosen


def compare_versions(
    options: Options,
    arguments: Sequence[Path],
    selector: Selector,
    named: NamedPairs,
    request: Request,
    warn: Warn,
    for_people: bool,
) -> tuple[tables.Table, Sequence[Pair]]:
    """The table of versions, and the pairs of first and last results for `--fail-above`."""

    def one_at_a_time() -> Iterator[list[Result]]:
        read = partial(tables.all_results, warn=warn)
        for results in options.reports.read_each(report_paths(arguments), arguments, read, warn):
            yield in_range(results, options.nvtx)
            options.reports.release(results[0].report)

    found = version_table(one_at_a_time(), selector, named, request, warn)
    if for_people:
        rows, declared = versions.side_by_side(found.rows, found.reports)
        return tables.Table(declared, iter([rows])), found.last_pairs
    return tables.Table(versions.COLUMNS, iter([found.rows])), found.last_pairs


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
