"""The list of results, alone or beside a baseline's."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import starmap
from weakref import WeakKeyDictionary

import polars as pl

from ncutui.analysis.diff.samples import Scales, percent_change
from ncutui.analysis.findings.damage import is_damaged
from ncutui.analysis.findings.verdict import verdict_of
from ncutui.analysis.hardware.clocks import clock_hz
from ncutui.analysis.hardware.readings import Readings
from ncutui.analysis.launches.families import family_of
from ncutui.analysis.launches.outliers import outliers
from ncutui.analysis.launches.short_names import short_names
from ncutui.analysis.launches.steady import phase_of
from ncutui.analysis.launches.times import (
    by_report,
    dimensions,
    duration_of,
    grouped,
    has_failed,
    surveyed_pct,
    total_duration,
)
from ncutui.analysis.profile import columns
from ncutui.analysis.profile.column import Column, Format
from ncutui.analysis.profile.rows import RowKind
from ncutui.analysis.views.inputs import Launches, LaunchList
from ncutui.analysis.views.metric import exact, numeric
from ncutui.analysis.views.view import Comparison, View
from ncutui.model.errors import ReportError
from ncutui.model.report import Result
from ncutui.model.selector import nvtx_path

# In this view they name the row, so a narrow terminal keeps them.
ID, KERNEL = (replace(column, dispensable=0) for column in (columns.ID, columns.KERNEL))
DURATION = Column(
    "duration_ns", "Time", Format.DURATION, "how long it ran; blank in a damaged capture"
)
DURATION_PCT = Column("duration_pct", "Share", Format.PERCENT, "its share of its report's time")
SURVEYED_PCT = Column(
    "surveyed_pct",
    "Program",
    Format.PERCENT,
    "its kernel's share of a survey's steady part, or else of all of it",
)
GRID = Column("grid", "Grid", Format.TEXT, "blocks in each dimension", dispensable=7)
BLOCK = Column("block", "Block", Format.TEXT, "threads in each dimension", dispensable=8)
NVTX = Column("nvtx", "NVTX", Format.TEXT, "the NVTX ranges around it", dispensable=12)
PROCESS = Column("process", "Process", Format.TEXT, "its program and PID", dispensable=16)
STREAM = Column("stream", "Stream", Format.TEXT, "its stream's name or number", dispensable=15)
SHORT_NAME = Column("short_name", "Kernel", Format.TEXT, "the name on screen", for_people=False)
LIMITER = Column("limiter", "Limit", Format.TEXT, "the unit that limits it, or why none is busy")
LIMITER_PCT = Column("limiter_pct", "Of peak", Format.PERCENT, "how near its peak that unit is")
FAMILY = Column("family", "Family", Format.TEXT, "the kind of work, by its name", dispensable=10)
BEFORE_DURATION = Column("before_duration_ns", "Before", Format.DURATION, "the earlier duration")
AFTER_DURATION = Column("after_duration_ns", "After", Format.DURATION, "the later duration")

_COLUMN_TYPES = {
    ID: pl.Int64,
    KERNEL: pl.String,
    DURATION: pl.Int64,
    columns.SAMPLES: pl.Int64,
    DURATION_PCT: pl.Float64,
    GRID: pl.String,
    BLOCK: pl.String,
    Column(
        "kind", "Kind", Format.TEXT, "`kernel`, `range`, `command list` or `graph`", dispensable=14
    ): pl.String,
    Column("failed", "Failed", Format.FLAG, "whether profiling failed", dispensable=13): pl.Boolean,
    Column(
        "outlier_factor", "Outlier", Format.NUMBER, "an outlier's multiple of its twins' median"
    ): pl.Float64,
    NVTX: pl.String,
    PROCESS: pl.String,
    STREAM: pl.String,
    Column(
        "sub_launches", "Launches", Format.NUMBER, "launches within a command list", dispensable=13
    ): pl.Int64,
    Column(
        "interval_cycles", "Interval", Format.NUMBER, "cycles between samples", for_people=False
    ): pl.Int64,
    Column("full_name", "Name", Format.TEXT, "with its parameters", for_people=False): pl.String,
    SHORT_NAME: pl.String,
    LIMITER: pl.String,
    LIMITER_PCT: pl.Float64,
    Column(
        "floor_ns",
        "Floor",
        Format.DURATION,
        "the least time that its arithmetic and its DRAM traffic need",
        dispensable=9,
    ): pl.Int64,
    Column("clock_hz", "Clock", Format.NUMBER, "the SMs' clock", for_people=False): pl.Int64,
    Column(
        "ops_per_second",
        "Ops/s",
        Format.NUMBER,
        "of the kind of arithmetic nearest its peak",
        for_people=False,
    ): pl.Float64,
    Column(
        "dram_bytes_per_second", "DRAM/s", Format.NUMBER, "read and written", for_people=False
    ): pl.Float64,
    SURVEYED_PCT: pl.Float64,
    FAMILY: pl.String,
    Column(
        "start_ns", "Start", Format.DURATION, "in a trace, since its first event", dispensable=11
    ): pl.Int64,
    Column(
        "phase", "Phase", Format.TEXT, "in a survey: `start`, `steady` or `end`", dispensable=9
    ): pl.String,
    Column(
        "call_site",
        "Launched by",
        Format.TEXT,
        "your function and line that launch it",
        dispensable=12,
    ): pl.String,
}


def metric_column(name: str) -> Column:
    return Column(name, name, Format.NUMBER, "a chosen metric")


# The explorer makes this table anew for each batch of results that it reads, and verdicts are slow.
_known_verdicts: WeakKeyDictionary[Result, tuple[str | float | None, ...]] = WeakKeyDictionary()


_NO_VERDICT = (None,) * 6


def _judged(result: Result) -> tuple[str | float | None, ...]:
    if result.start_ns is not None:  # A trace has no counters, and very many launches.
        return _NO_VERDICT
    if result not in _known_verdicts:
        _known_verdicts[result] = _verdict_columns(result)
    return _known_verdicts[result]


def _verdict_columns(result: Result) -> tuple[str | float | None, ...]:
    """Give the values of the columns from `limiter` to `dram_bytes_per_second`."""
    judged, clock = verdict_of(result), clock_hz(Readings(result.metrics))
    if judged is None:
        return None, None, None, clock and round(clock), None, None
    return (
        judged.limiter,
        judged.pct,
        round(judged.floor.ns) if judged.floor else None,
        clock and round(clock),
        judged.arithmetic.achieved if judged.arithmetic else None,
        judged.dram_bytes_per_second,
    )


_known_damage: WeakKeyDictionary[Result, bool] = WeakKeyDictionary()


def _damaged(results: Iterable[Result]) -> set[Result]:
    """Finds the launches whose figures may be another's. Only those of equal time are read."""
    captured = (each for each in results if each.duration_ns and not each.report.is_survey)
    alike = grouped(dict.fromkeys(captured), lambda it: (it.report, it.duration_ns)).values()
    suspects = [each for same in alike if len(same) > 1 for each in same]
    for result in suspects:
        if result not in _known_damage:
            # A report that was read again is closed, and its launches are still compared.
            with suppress(ReportError):
                _known_damage[result] = is_damaged(result)
    return set(filter(_known_damage.get, suspects))


def _share_pct(duration: int | None, whole: int | None) -> float | None:
    return 100 * duration / whole if whole and duration is not None else None


def by_kernel(launches: LaunchList) -> pl.DataFrame:
    """Make a row for each pair, in the order given, about its later result if it has one."""
    results = [pair.either for pair in launches.pairs]
    damaged = _damaged([*launches.among, *results])
    sound = [each for each in launches.among if each not in damaged]
    wholes = {report: total_duration(own) for report, own in by_report(sound).items()}
    factors = outliers(sound)
    labels = short_names(result.name for result in (*launches.among, *results))
    rows = [
        (
            result.id,
            result.name,
            duration := None if result in damaged else duration_of(result),
            result.samples,
            _share_pct(duration, wholes.get(result.report)),
            dimensions(result.grid) or None,
            dimensions(result.block) or None,
            result.kind.value,
            has_failed(result),
            factors.get(result),
            nvtx_path(result) or None,
            result.process or None,
            result.stream or None,
            result.sub_launches,
            result.interval_cycles,
            result.full_name,
            labels[result.name],
            *(_NO_VERDICT if result in damaged else _judged(result)),
            surveyed_pct(result),
            family_of(result).value,
            result.start_ns,
            phase_of(result),
            result.call_site or None,
        )
        for result in results
    ]
    schema = {column.name: kind for column, kind in _COLUMN_TYPES.items()}
    chosen = []
    for name, by_result in launches.metrics.items():
        values = [by_result.get(result) for result in results]
        if any(isinstance(value, str) for value in values):
            chosen.append(pl.Series(name, list(map(exact, values)), pl.String))
        else:
            chosen.append(pl.Series(name, list(map(numeric, values)), pl.Float64))
    return pl.DataFrame(rows, schema, orient="row").with_columns(
        *chosen,
        report=pl.Series([result.report.name for result in results], dtype=pl.String),
        report_ns=pl.Series([wholes.get(result.report) for result in results], dtype=pl.Int64),
    )


def with_duration_change(rows: pl.DataFrame) -> pl.DataFrame:
    before, after = pl.col("before_duration_ns"), pl.col("after_duration_ns")
    return rows.with_columns(
        change_ns=after - before, change_pct=percent_change(before.cast(pl.Float64), after)
    )


def beside_baseline(launches: LaunchList) -> pl.DataFrame:
    """The rows of `by_kernel`, each with both of its sides."""

    def row(old: Result | None, new: Result | None) -> tuple[int | str | None, ...]:
        scales = Scales.of(old, new) if old and new else Scales(1, 1)
        status = "added" if old is None else "removed" if new is None else None
        return (
            *side(old, scales.before / scales.finest),
            *side(new, scales.after / scales.finest),
            status,
        )

    def side(result: Result | None, weight: float) -> tuple[int | None, ...]:
        if result is None:
            return None, None, None
        duration = None if result in damaged else duration_of(result)
        return result.id, duration, result.samples and round(result.samples * weight)

    damaged = _damaged([*launches.among, *(it for pair in launches.pairs for it in pair if it)])
    rows = list(starmap(row, launches.pairs))
    schema = {
        f"{when}_{name}": pl.Int64
        for when in ("before", "after")
        for name in ("id", "duration_ns", "samples")
    }
    sides = pl.DataFrame(rows, {**schema, "status": pl.String}, orient="row")
    return with_duration_change(by_kernel(launches).hstack(sides))


def _largest_change_first(launches: LaunchList) -> pl.DataFrame:
    size = pl.col("change_ns").abs()
    rows = beside_baseline(launches)
    return rows.sort(size, descending=True, nulls_last=True, maintain_order=True)


VIEW = View(
    name="kernel",
    title="kernels",
    help="results in ID order, with a further column for each metric that `--metric` matches",
    rows=RowKind.RESULT,
    key=("id",),
    needs=Launches(),
    compute=by_kernel,
    columns=tuple(_COLUMN_TYPES),
    shown=(ID, DURATION, KERNEL),
    comparison=Comparison(
        _largest_change_first,
        (
            ID,
            KERNEL,
            BEFORE_DURATION,
            AFTER_DURATION,
            columns.BEFORE_SAMPLES,
            columns.AFTER_SAMPLES,
            columns.CHANGE_PCT,
            Column("change_ns", "Change", Format.DURATION, "the change in time", dispensable=11),
            Column("before_id", "Was", Format.IDENTIFIER, "the earlier ID", for_people=False),
            Column("after_id", "ID", Format.IDENTIFIER, "the later ID", for_people=False),
            columns.STATUS,
            SHORT_NAME,
        ),
    ),
)
