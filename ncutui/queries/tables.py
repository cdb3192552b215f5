"""Whole tables for several results: what `export`, `diff` and the Python API return."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from ncutui.analysis.aggregation import ranked
from ncutui.analysis.diff.pairing import Pair, pair_up, pair_view
from ncutui.analysis.findings import gaps as diagnosis
from ncutui.analysis.launches import kernel_view
from ncutui.analysis.profile_analysis import ProfileAnalysis, own_files
from ncutui.analysis.sass.blame import Disassembly
from ncutui.analysis.views import columns
from ncutui.analysis.views import metric as details
from ncutui.model.errors import ReportError, UsageError
from ncutui.model.report import Profile, Report, Result
from ncutui.model.selector import matcher, select
from ncutui.model.view_options import CHANGE, ViewOptions
from ncutui.queries import explain
from ncutui.queries.disassembly import read_routine

# Told what a table lacks and why.
Warn = Callable[[str], None]


@dataclass(frozen=True)
class Request:
    by: str
    selector: str | int | None = None
    top: int | None = None
    options: ViewOptions = ViewOptions()  # noqa: RUF009 (frozen)
    blame: bool = False


def all_results(report: Report, warn: Warn) -> list[Result]:
    results = list(report.scan())
    for warning in report.warnings:
        warn(f"{report.name}: {warning}")
    return results


def _all_code(profile: Profile, blame: bool, warn: Warn) -> Disassembly:
    try:
        parts = [read_routine(profile, routine, blame) for routine in profile.routines]
    except ReportError as error:
        warn(str(diagnosis.unreadable_sass(str(error))))
        return Disassembly()
    # With nothing to disassemble nothing moves, and every sample stays where it is.
    return (
        Disassembly.joined(parts, complete=True)
        if parts or not blame
        else Disassembly.without_causes()
    )


def _warn_of_sources(profile: Profile, warn: Warn) -> None:
    for file in own_files(profile):
        text = profile.source(file)
        if text.lines is None:
            warn(str(diagnosis.missing_source(file)))
        if text.warning:
            warn(text.warning)


def _metrics(result: Result, warn: Warn) -> pl.DataFrame:
    try:
        info = result.report.describe(result)
    except ReportError as error:
        warn(f"No units or descriptions: {error}.")
        info = {}
    return details.metric_view(result.report.values(result), info)


def _view(result: Result, request: Request, warn: Warn) -> pl.DataFrame:
    if request.by == "metric":
        return _metrics(result, warn)
    if request.by == "rule":
        return details.rule_view(result.report.rules(result))
    profile = result.report.profile(result)
    needs_lines = request.by not in ("origin", "function")
    for gap in diagnosis.telling_gaps(diagnosis.gaps(profile), needs_lines):
        warn(str(gap))
    needs_code = request.blame or request.by == "instruction"
    code = _all_code(profile, request.blame, warn) if needs_code else Disassembly()
    analysis = ProfileAnalysis(profile, request.options, code)
    if request.options.fold_library and not analysis.has_chains():
        warn(explain.NOTHING_TO_FOLD)
    if request.by == "line":
        _warn_of_sources(profile, warn)
        return analysis.lines()
    if request.by == "instruction":
        return ranked(analysis.instructions(), request.options, ["address"])
    if request.by == "inline":
        if not analysis.has_chains():
            warn(explain.NO_CHAINS)
        return analysis.inline_tree()
    return analysis.origins() if request.by == "origin" else analysis.functions()


def table(results: Sequence[Result], request: Request, warn: Warn) -> pl.DataFrame:
    """`top` counts within each result; of kernels it keeps the longest, still in ID order."""
    chosen = select(results, request.selector)
    if request.by == "kernel":
        view = kernel_view(chosen, among=results)
        if request.top is not None:
            view = view.top_k(request.top, by="duration_ns").sort("id")
        return view
    views = ((result, _view(result, request, warn)[: request.top]) for result in chosen)
    return columns.stacked(
        [columns.finished(view, request.by, [result], request.options) for result, view in views]
    )


def selected_pairs(
    before: Sequence[Result], after: Sequence[Result], selector: str | int | None
) -> list[Pair]:
    """A selector picks from the later report, and then from kernels that only the earlier has."""
    pairs = pair_up(before, after)
    if not any(pair.before and pair.after for pair in pairs):
        names = (results[0].report.name for results in (before, after))
        raise UsageError("{} and {} have no kernel in common".format(*names))
    select([*after, *before], selector)
    matches = matcher(selector)
    chosen = [pair for pair in pairs if matches(pair.either)]
    if not any(pair.before and pair.after for pair in chosen):
        raise UsageError(f"no kernel that matches '{selector}' is in both reports")
    return chosen


def compared_analysis(before: Result, after: Result, options: ViewOptions) -> ProfileAnalysis:
    baseline = before.report.profile(before)
    return ProfileAnalysis(
        after.report.profile(after), replace(options, rank=CHANGE), baseline=baseline
    )


def diff_table(pairs: Sequence[Pair], request: Request, warn: Warn) -> pl.DataFrame:
    """The largest change first: among kernels, or within each."""
    wanted = columns.DIFF_COLUMNS[request.by]
    if request.by == "kernel":
        size = pl.col("change_ns").abs()
        view = pair_view(pairs).sort(size, descending=True, nulls_last=True, maintain_order=True)
        return columns.pick(view, wanted)[: request.top]
    tables = []
    for before, after in pairs:
        if before is None or after is None:
            only = Pair(before, after).either
            warn(f"Result {only.id} of {only.report.name}, {only.name}, has no counterpart.")
            continue
        if request.by == "metric":
            view = details.compare_metrics(_metrics(before, warn), _metrics(after, warn))
        else:
            analysis = compared_analysis(before, after, request.options)
            view = analysis.lines() if request.by == "line" else analysis.functions()
            assert analysis.baseline
            for warning in explain.comparison_warnings(analysis.baseline, analysis.profile):
                warn(warning)
        tables.append(columns.identified(columns.pick(view, wanted)[: request.top], [after]))
    return columns.stacked(tables)
