"""The time of a report's launches, charged to the user's lines that launched them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import polars as pl

from ncutui.analysis.findings.damage import is_damaged
from ncutui.analysis.launches.steady import has_shares, real_work, steady_of
from ncutui.analysis.launches.times import SAME_JOB_FACTOR, by_report, duration_of, grouped
from ncutui.analysis.profile import columns
from ncutui.analysis.profile.aggregation import sum_or_blank
from ncutui.analysis.profile.column import Column, Format
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis, remembered
from ncutui.analysis.profile.rows import RowKind, of_kind
from ncutui.model.report import Report, Result, Survey
from ncutui.model.survey import kernel_of, time_of

_WHOLE_REPORT = 1 << 40

CALLER = Column("caller", "Function", Format.NAME, "the function that holds the line")
LAUNCHES = Column("launches", "Launches", Format.NUMBER, "how many launches the line makes")
TIME = Column("duration_ns", "Time", Format.DURATION, "their time")
SHARE = Column("duration_pct", "Share", Format.PERCENT, "their share of the time of all launches")
INCLUSIVE = Column(
    "inclusive_pct", "Inclusive", Format.PERCENT, "the same with the launches of what it calls"
)
KERNEL = Column("top_kernel", "Top kernel", Format.NAME, "its kernel with the most time")
COLUMNS = (
    *(columns.FILE, columns.LINE, columns.SOURCE),
    *(CALLER, LAUNCHES, TIME, SHARE, INCLUSIVE, KERNEL),
)

_SCHEMA = {
    "id": pl.Int64,
    "kernel": pl.String,
    "launches": pl.Float64,
    "duration_ns": pl.Float64,
    "file": pl.String,
    "line": pl.Int64,
    "caller": pl.String,
    "depth": pl.Int64,
}
_PLACE = ["file", "line"]


@dataclass(frozen=True)
class Charges:
    """`frames` has a row for each launch and each line of the user's in its stack.

    A launch with no such line has one row without a place. `depth` is 0 for the innermost.
    """

    frames: pl.DataFrame
    whole_ns: float
    is_surveyed: bool  # whether a launch stands for all like it in a survey
    is_per_step: bool


def _job(result: Result) -> tuple[object, ...]:
    return kernel_of(result), result.grid, result.block


def _like(captured: Result, surveyed: Sequence[Result]) -> list[Result]:
    """Picks the launches of the same shape that take about as long as the one nearest in time."""
    own, timed = time_of(captured), [each for each in surveyed if time_of(each)]
    if not (own and timed):
        return timed
    nearest = min(map(time_of, timed), key=lambda time: max(time / own, own / time))
    return [
        each for each in timed if 1 / SAME_JOB_FACTOR <= time_of(each) / nearest <= SAME_JOB_FACTOR
    ]


def _surveyed_costs(results: Sequence[Result], work: Survey) -> Iterator[tuple[float, float]]:
    """Yields the count and the time of the launches that each captured one stands for.

    A survey has no stacks, so a launch that is like several captured ones is shared among them.
    """
    kernels = {kernel_of(each) for each in results}
    jobs = grouped((each for each in work.results if kernel_of(each) in kernels), _job)
    likes = [_like(each, jobs.get(_job(each), ())) for each in results]
    claims = Counter(each for like in likes for each in like)
    for like in likes:
        yield sum(1 / claims[it] for it in like), sum(time_of(it) / claims[it] for it in like)


def _charged(results: Sequence[Result]) -> Charges:
    report = results[0].report
    survey = None if report.is_survey else report.survey
    steady = steady_of(survey)
    costs: list[tuple[float, float | None]]
    is_surveyed = survey is not None and has_shares(survey)
    if survey and is_surveyed:
        steps, work = steady.repeats if steady else 1, real_work(survey)
        costs = [(count / steps, time / steps) for count, time in _surveyed_costs(results, work)]
        whole = work.nanoseconds.total() / steps
    else:
        costs = [(1, None if is_damaged(each) else duration_of(each)) for each in results]
        whole = 0 if survey else sum(time or 0 for _, time in costs)
    rows: list[tuple[object, ...]] = []
    for result, cost in zip(results, costs, strict=True):
        # A line that recurs in one stack counts once.
        places = {(it.file, it.line): it.function for it in result.callers if it.line}
        start = result.id, result.name, *cost
        own = [(*start, *place, places[place], depth) for depth, place in enumerate(places)]
        rows += own or [(*start, None, None, None, 0)]
    return Charges(pl.DataFrame(rows, _SCHEMA, orient="row"), whole, is_surveyed, bool(steady))


_known: WeakKeyDictionary[Report, Charges] = WeakKeyDictionary()


def launches_beside(result: Result) -> list[Result]:
    """Lists all results of the report that holds this one, which waits until it has been read."""
    return [result, *result.report.neighbours(result, _WHOLE_REPORT)]


@remembered
def charges(analysis: ProfileAnalysis) -> Charges:
    """Charges all launches in the reports of the analysed results, and marks those as `chosen`."""
    parts, frames = [], []
    for number, (report, chosen) in enumerate(by_report(analysis.profile.results).items()):
        if report not in _known:
            _known[report] = _charged(launches_beside(chosen[0]))
        parts.append(_known[report])
        is_chosen = pl.col("id").is_in([each.id for each in chosen])
        frames.append(parts[-1].frames.with_columns(chosen=is_chosen, report=pl.lit(number)))
    return Charges(
        pl.concat(frames),
        sum(part.whole_ns for part in parts),
        all(part.is_surveyed for part in parts),
        all(part.is_per_step for part in parts),
    )


def kernels_at(analysis: ProfileAnalysis, file: str, line: int) -> pl.DataFrame:
    """Sums by kernel what a line and its callees launch. `id` and `report` tell the longest."""
    rows = charges(analysis).frames.filter(file=file, line=line)
    rows = rows.sort("duration_ns", descending=True, nulls_last=True, maintain_order=True)
    sums = rows.group_by("kernel", maintain_order=True).agg(
        pl.col("id", "report").first(),
        pl.col("chosen").any(),
        pl.col("launches").sum(),
        sum_or_blank(pl.col("duration_ns")),
    )
    return sums.sort("duration_ns", descending=True, nulls_last=True, maintain_order=True)


@remembered
def ranked_lines(analysis: ProfileAnalysis) -> pl.DataFrame:
    """Ranks the lines by the time of their own launches, and then by that of their callees'."""
    charged = charges(analysis)
    time, is_own, chosen = pl.col("duration_ns"), pl.col("depth") == 0, pl.col("chosen")
    rows = charged.frames.drop_nulls("line").with_columns(
        kernel_ns=time.sum().over(*_PLACE, "kernel", is_own)
    )
    rows = rows.sort("kernel_ns", maintain_order=True)
    rows = rows.group_by(_PLACE).agg(
        pl.col("caller").first(),
        pl.col("launches").filter(is_own).sum().round(2),
        duration_ns=time.filter(is_own).sum().round().cast(pl.Int64),
        chosen_ns=time.filter(is_own & chosen).sum(),
        is_chosen=(is_own & chosen).any(),
        inclusive_ns=time.sum(),
        top_kernel=pl.col("kernel").filter(is_own).last(),
    )
    percent = 100 / charged.whole_ns if charged.whole_ns else None
    rows = rows.with_columns(
        duration_pct=time * percent, inclusive_pct=pl.col("inclusive_ns") * percent
    )
    order = ["duration_ns", "launches", "inclusive_ns"]
    return of_kind(
        rows.sort(*order, *_PLACE, descending=[True] * len(order) + [False] * len(_PLACE)),
        RowKind.CALLING_LINE,
    )


@remembered
def listing(analysis: ProfileAnalysis, file: str) -> pl.DataFrame:
    """Lists the lines of one file in order, or without its text only those that are in a stack."""
    lines = analysis.profile.source(file).lines or ()
    text = pl.DataFrame({"source": lines}, {"source": pl.String})
    text = text.with_columns(line=pl.int_range(1, pl.len() + 1))
    rows = text.join(ranked_lines(analysis).filter(file=file), "line", "full", coalesce=True)
    return of_kind(rows.with_columns(file=pl.lit(file)).sort("line"), RowKind.CALLING_LINE)
