"""The metrics pane before it is zoomed: headline figures, whose code it is, and why it stalls."""

from collections.abc import Iterator

import polars as pl

from ncutui.analysis.aggregation import Row
from ncutui.analysis.findings import gaps as diagnosis
from ncutui.analysis.launches import has_failed
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.views import columns
from ncutui.model import metrics, units
from ncutui.model.origins import INTERNAL, LIBRARY, ORIGIN_LABELS, USER
from ncutui.model.stalls import family_of
from ncutui.model.text import counted
from ncutui.queries import explain
from ncutui.ui.widgets.cells import change_column, count, number_column, origin_split
from ncutui.ui.widgets.graphics import stacked_bar
from ncutui.ui.widgets.note import KEEP
from ncutui.ui.widgets.spans import Spans, joined
from ncutui.ui.widgets.table_spec import Column, TableSpec

_PERCENTAGES = {
    "compute": metrics.COMPUTE,
    "memory": metrics.MEMORY,
    "occupancy": metrics.OCCUPANCY,
}
_SPLIT_BAR = 20
_SHORT_LABELS = {**ORIGIN_LABELS, USER: "you", LIBRARY: "lib", INTERNAL: "internal"}


def _figures(analysis: ProfileAnalysis) -> Iterator[Spans]:
    profile, before = analysis.profile, analysis.baseline
    failed = all(map(has_failed, profile.results))
    now = explain.total_duration(profile)
    time = ("NaN" if failed else units.duration(now) or "no duration").replace(" ", KEEP)
    if before and (old := explain.total_duration(before)) and now is not None:
        change = 100 * (now - old) / old
        role = "dim" if abs(change) < 0.05 else "worse" if change > 0 else "better"
        earlier = f"{units.duration(old)} → ".replace(" ", KEEP)
        yield [(earlier, "dim"), (time + KEEP, "strong"), (units.change(change), role)]
    else:
        yield [(time, "strong")]
    if len(profile.results) > 1:
        yield [(f"{counted(len(profile.results), 'launch')} merged", "")]
    for label, name in (*_PERCENTAGES.items(), ("registers", metrics.REGISTERS)):
        values = [side.headlines.get(name) for side in (before, profile) if side]
        texts = [
            "NaN" if not units.is_number(value) else f"{value:.0f}{'%' * (label in _PERCENTAGES)}"
            for value in values
            if isinstance(value, int | float)
        ]
        if texts and values[-1] is not None:
            yield [(label + KEEP, "dim"), ("→".join(dict.fromkeys(texts)), "")]


def headline(analysis: ProfileAnalysis, roomy: bool) -> list[Spans]:
    split = analysis.split()
    whole = sum(split.values())
    lines = [joined(_figures(analysis))]
    if whole and (roomy or not analysis.baseline):
        parts = [(split.get(origin, 0), origin) for origin in ORIGIN_LABELS]
        bar = stacked_bar(parts, whole, _SPLIT_BAR) if roomy else []
        labels = ORIGIN_LABELS if roomy or len(split) < 3 else _SHORT_LABELS
        lines.append(joined([bar, origin_split(split, labels)]))
    return list(lines)


def notes(analysis: ProfileAnalysis) -> list[tuple[str, str]]:
    """Sentences, each with its role."""
    profile = analysis.profile
    warnings = explain.comparison_warnings(analysis.baseline, profile) if analysis.baseline else ()
    return [
        *((text, "warning") for text in warnings),
        *((text, "") for text in explain.what_changed(analysis)),
        *((text, "dim") for text in explain.notes(profile)),
        *((str(gap), "warning") for gap in diagnosis.gaps(profile) if not gap.hides_source),
    ]


def reasons_table(analysis: ProfileAnalysis, percent: bool) -> TableSpec:
    frame, options, profile = analysis.reasons(), analysis.options, analysis.profile
    weight, whole = options.weight, analysis.total()[options.weight]
    peak = frame.select(pl.col(weight).max()).item() or 0

    def name(row: Row, _: int) -> Spans:
        return [(row["reason"], "")]

    def bar(row: Row, width: int) -> Spans:
        return stacked_bar([(row[weight], family_of(row["reason"]))], peak, min(width, 40))

    def amount(value: int) -> str:
        return units.share(value, whole) if percent else count(value)

    shown = [Column("Stall", 18, name, narrow_width=16 if "change_pct" in frame.columns else 18)]
    if "change_pct" in frame.columns:
        shown += [
            number_column("Before", "before_samples", 9, count, 1),
            number_column("After", "after_samples", 9, count),
            change_column(),
            Column("", 6, bar, flexible=True, optional=2),
        ]
    else:
        shown += [
            number_column("", weight, 6 if percent else 9, amount),
            Column("", 4, bar, flexible=True),
        ]
    gaps = [
        gap for gap in diagnosis.gaps(profile) if gap in (diagnosis.NO_SAMPLES, diagnosis.FAILED)
    ]
    return TableSpec(
        frame,
        shown,
        key=("reason",),
        searched=("reason",),
        header="change_pct" in frame.columns,
        when_empty=str(gaps[0]) if gaps else "No samples in this view.",
        name="stalls",
        export=lambda rows: columns.finished(rows, "reason", profile.results, options),
    )
