"""What the views of the hardware tables have in common."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from ncutui.analysis.hardware.readings import Readings, result_readings
from ncutui.analysis.profile.column import Column, Format
from ncutui.analysis.views.inputs import ResultMetrics

PCT_OF_PEAK = Column("pct_of_peak", "Of peak", Format.PERCENT, "the share of the hardware's peak")
BYTES_PER_SECOND = Column("bytes_per_second", "Bytes/s", Format.NUMBER, "the rate of the traffic")


def readings_of(metrics: ResultMetrics) -> Readings:
    return result_readings(metrics.result, metrics.values, metrics.instances)


def from_metrics(
    table: Callable[[Readings], pl.DataFrame],
) -> Callable[[ResultMetrics], pl.DataFrame]:
    return lambda metrics: table(readings_of(metrics))


def note_on(missing: Callable[[Readings], str | None]) -> Callable[[ResultMetrics], list[str]]:
    """A view's notes: what its table lacks, if anything."""

    def notes(metrics: ResultMetrics) -> list[str]:
        report = metrics.result.report
        readings = replace(readings_of(metrics), ncu_version=report.ncu_version)
        note = missing(replace(readings, is_of_record=report.command(metrics.result).is_of_record))
        return [note] if note else []

    return notes
