"""A view of several results as one table, which streams: what `export`, `diff` and the API give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, starmap

import polars as pl

from ncutui.analysis.diff.pairing import Pair
from ncutui.analysis.findings import verdict
from ncutui.analysis.launches.groups import Grouping, group_name
from ncutui.analysis.launches.outliers import WORK_METRICS
from ncutui.analysis.launches.times import by_report, cost, grouped
from ncutui.analysis.profile import columns
from ncutui.analysis.profile.column import Column, Format
from ncutui.analysis.profile.merge import worth_reading
from ncutui.analysis.views import kernel, kernel_groups, metric
from ncutui.analysis.views.exported import identified, picked
from ncutui.analysis.views.inputs import Launches, LaunchList, Samples
from ncutui.model import metrics
from ncutui.model.formats import is_trace
from ncutui.model.names import short_name
from ncutui.model.report import Report, Result
from ncutui.model.selector import Selector, select
from ncutui.model.stalls import PREFIX
from ncutui.model.view_options import CHANGE
from ncutui.queries.inputs import load
from ncutui.queries.metrics import names_matching, values_by_result
from ncutui.queries.request import Request, Warn


@dataclass(frozen=True)
class Table:
    """A table in one or more `parts`, which are alike, and are computed once, as they are read."""

    columns: Sequence[Column]
    parts: Iterator[pl.DataFrame]
    part_count: int = 1

    def collect(self) -> pl.DataFrame:
        return pl.concat(self.parts)


def each_result(report: Report) -> Iterator[Result]:
    """The report's results, with the few metrics that verdicts, comparisons and outliers need."""
    return report.scan({*verdict.METRICS, *WORK_METRICS})


def all_results(report: Report, warn: Warn) -> list[Result]:
    results = list(each_result(report))
    for warning in report.warnings:
        warn(f"{report.name}: {warning}")
    return results


def _stall_columns(results: Sequence[Result]) -> set[str]:
    """The stall columns of all these results, since the header is written before any row."""
    names = {name for result in results for name in result.report.metric_names(result)}
    return {
        PREFIX + name.removeprefix(metrics.STALL_PREFIX)
        for name in names
        if name.startswith(metrics.STALL_PREFIX)
    }


def _report_column(results: Sequence[Result]) -> list[Column]:
    """The column `report`, if several are open. `-k` does not affect it, so headers are stable."""
    return [columns.REPORT] * (len(by_report(results)) > 1)


def _for_people(declared: Sequence[Column], request: Request) -> list[Column]:
    """Declare a group by name so that it shows the kernel's short name, and only once."""
    by_name = {
        columns.GROUP.name: replace(columns.GROUP, format=Format.NAME),
        columns.KERNEL.name: replace(columns.KERNEL, for_people=False),
    }
    changed = by_name if request.grouping is Grouping.NAME else {}
    return [changed.get(column.name, column) for column in declared]


def _parts(chosen: Sequence[Result], request: Request) -> list[list[Result]]:
    """The results that each part of a table is made of. Only `merge` sums across reports."""
    if not (request.merge or request.is_grouped):
        # The many launches of a trace have one metric each, and a part for each would be slow.
        return [
            part
            for report, own in groupby(chosen, lambda result: result.report)
            for part in ([list(own)] if is_trace(report.path) else ([each] for each in own))
        ]
    scopes = [chosen] if request.merge else by_report(chosen).values()
    name = partial(group_name, grouping=request.grouping)
    return [
        group
        for scope in scopes
        for group in sorted(grouped(scope, name).values(), key=cost, reverse=True)
    ]


def _labels(group: Sequence[Result], request: Request) -> dict[Column, pl.Expr]:
    reports = {result.report.name for result in group}
    return {
        columns.GROUP: pl.lit(group_name(group[0], request.grouping), pl.String),
        columns.LAUNCHES: pl.lit(len(group), pl.Int64),
        columns.REPORT: pl.lit(reports.pop() if len(reports) == 1 else None, pl.String),
    }


def _launch_table(results: Sequence[Result], chosen: Sequence[Result], request: Request) -> Table:
    """Make the table of launches. `top` keeps the longest, still in their order."""
    names = names_matching(chosen, request.metrics)
    pairs = [Pair(None, result) for result in chosen]
    rows = request.view.compute(LaunchList(pairs, results, values_by_result(chosen, names)))
    declared = [*request.view.columns, *map(kernel.metric_column, names)]
    if request.is_grouped:
        groups = pl.Series("group", [group_name(result, request.grouping) for result in chosen])
        rows = kernel_groups.by_group(rows.with_columns(groups), names)
        declared += kernel_groups.COLUMNS
    if request.top is not None:
        rows = rows.with_row_index().top_k(min(request.top, rows.height), by="duration_ns")
        rows = rows.sort("index")
    declared += _report_column(results)
    return Table(_for_people(declared, request), iter([picked(rows, declared, request.options)]))


def table(results: Sequence[Result], selector: Selector, request: Request, warn: Warn) -> Table:
    """The table that a request asks for. `top` counts within each result, or each group."""
    view, chosen = request.view, select(results, selector, request.nvtx)
    if isinstance(view.needs, Launches):
        return _launch_table(results, chosen, request)
    if view is not metric.VIEW:
        # A trace has no rows here, and one of its many launches is enough to say why.
        chosen = worth_reading(chosen)
    if isinstance(needs := view.needs, Samples) and (
        request.blame or needs.sass or needs.sass_analysis
    ):
        for report, its_results in groupby(chosen, lambda result: result.report):
            report.prefetch(its_results, ptx=needs.sass)
    groups = _parts(chosen, request)
    labelled = [*[columns.GROUP, columns.LAUNCHES] * request.is_grouped, *_report_column(results)]
    if request.is_grouped and len({result.interval_cycles for result in chosen} - {None}) > 1:
        warn(
            "The launches were sampled at different intervals, and each group counts its samples "
            "at the finest of its own. To compare groups, use `--by kernel`."
        )
    several_shapes = isinstance(view.needs, Samples) and len(groups) > 1
    stalls = _stall_columns(chosen) if several_shapes else ()
    names = names_matching(chosen, request.metrics) or None

    def part(group: Sequence[Result]) -> pl.DataFrame:
        inputs = load(request, group, warn, metric_names=names)
        rows = view.compute(inputs)
        rows = rows if request.top is None else view.top(rows, request.top)
        own_notes = view.notes_if_alone(inputs) if len(groups) == 1 else ()
        for note in (*own_notes, *view.notes(inputs)):
            warn(note)
        rows = identified(picked(rows, view.columns, request.options, stalls), group)
        if view is metric.VIEW and len(group) > 1:
            rows = metric.for_each_launch(rows, group)
        labels = _labels(group, request)
        return rows.with_columns(labels[column].alias(column.name) for column in labelled)

    declared = (columns.ID, columns.KERNEL, *view.columns, *labelled)
    return Table(_for_people(declared, request), map(part, groups), len(groups))


def _launch_diff(pairs: Sequence[Pair], request: Request) -> Table:
    assert request.view.comparison
    results = [result for pair in pairs for result in pair if result]
    values = values_by_result(results, names_matching(results, request.metrics))
    sides = {
        f"{when}_{name}": {pair.either: by_result.get(getattr(pair, when)) for pair in pairs}
        for name, by_result in values.items()
        for when in Pair._fields
    }
    launches = LaunchList(pairs, [pair.after for pair in pairs if pair.after], sides)
    rows = request.view.comparison.compute(launches)[: request.top]
    declared = (*request.view.comparison.columns, *map(kernel.metric_column, sides))
    return Table(declared, iter([picked(rows, declared, request.options)]))


def _diff_part(
    request: Request, warn: Warn, names: Sequence[str] | None, before: Result, after: Result
) -> pl.DataFrame:
    comparison = request.view.comparison
    assert comparison
    rows = comparison.compute(load(request, [after], warn, before, names))[: request.top]
    return identified(picked(rows, comparison.columns, request.options), [after])


def diff_table(pairs: Sequence[Pair], request: Request, warn: Warn) -> Table:
    """Make the table of changes, the largest first: among kernels, or within each."""
    view = request.view
    assert view.comparison
    if isinstance(view.needs, Launches):
        return _launch_diff(pairs, request)
    for only in (pair.either for pair in pairs if not all(pair)):
        warn(
            f"Result {only.id} of {only.report.name}, {short_name(only.name)}, has no counterpart."
        )
    both = [(before, after) for before, after in pairs if before and after]
    declared = (columns.ID, columns.KERNEL, *view.comparison.columns)
    if not both:
        return Table(declared, iter([pl.DataFrame(schema=[column.name for column in declared])]))
    names = names_matching((result for pair in both for result in pair), request.metrics) or None
    if isinstance(view.needs, Samples) and view.needs.sass:
        for side in zip(*both, strict=True):
            side[0].report.prefetch(side, ptx=False)
    request = replace(request, options=replace(request.options, rank=CHANGE))
    parts = starmap(partial(_diff_part, request, warn, names), both)
    return Table(declared, parts, len(both))
