"""The metrics pane before it is zoomed: the verdict, how busy each unit is, and why it stalls."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from ncutui.analysis.findings.assessment import Outcome
from ncutui.analysis.findings.gaps import gaps
from ncutui.analysis.findings.verdict import Verdict, verdict_of
from ncutui.analysis.launches.times import has_failed, representative, total_duration
from ncutui.analysis.optix.overview import launch_overview
from ncutui.analysis.profile import columns
from ncutui.analysis.profile.aggregation import Row
from ncutui.analysis.profile.column import Column, Format
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis, remembered
from ncutui.analysis.profile.rows import ROW_KIND, RowKind, of_kind
from ncutui.analysis.views import finding
from ncutui.analysis.views.exported import identified, picked
from ncutui.analysis.views.reason import by_reason
from ncutui.model import units
from ncutui.model.origins import INTERNAL, LIBRARY, ORIGIN_LABELS, USER
from ncutui.model.report import Result
from ncutui.model.stalls import family_of
from ncutui.model.text import counted
from ncutui.model.view_options import SAMPLES, ViewOptions
from ncutui.queries import explain
from ncutui.ui import finding_text
from ncutui.ui.metrics.changes import FIXED, change_lines
from ncutui.ui.metrics.optix_rows import optix_rows
from ncutui.ui.state import ScreenState
from ncutui.ui.widgets.cells import change, count, origin_split
from ncutui.ui.widgets.graphics import stacked_bar
from ncutui.ui.widgets.note import KEEP, wrap
from ncutui.ui.widgets.pane import Export
from ncutui.ui.widgets.spans import Span, Spans, fit, joined, right_aligned, width_of
from ncutui.ui.widgets.table_spec import TableColumn, TableSpec

UNITS, OCCUPANCY, ORIGINS = "units", "occupancy", "origins"
WAITING = "Looking for what to change…"

_NO_ONE_VERDICT = "Different kernels have no one verdict. Choose one in the list."
_SHORT_LABELS = {**ORIGIN_LABELS, USER: "you", LIBRARY: "lib", INTERNAL: "internal"}
_REASON_WIDTH, _LONGEST_BAR, _WIDEST_FINDING = 18, 40, 76
_OUTCOME_ROLES = {Outcome.NEAR_FLOOR: "better", Outcome.CANNOT_TELL: "warning"}
_MOSTLY_YOURS = 0.98
_REASON_COLUMNS = (
    Column("reason", "Stall", Format.TEXT, "the stall reason"),
    *(
        replace(column, optional=True)
        for column in (
            columns.SAMPLES,
            columns.SAMPLES_PCT,
            columns.NOT_ISSUED,
            columns.NOT_ISSUED_PCT,
            *columns.CHANGE_IN_SAMPLES,
        )
    ),
)


def _verdict_of(results: Sequence[Result]) -> Verdict | None:
    result = representative(results)
    return verdict_of(result) if result else None


def _verdict_now(state: ScreenState) -> Verdict | None:
    return None if state.findings and state.findings.is_damaged else _verdict_of(state.results)


def _earlier_verdict(state: ScreenState) -> Verdict | None:
    partner = state.partner(representative(state.results))
    return verdict_of(partner) if partner else None


def _time(state: ScreenState) -> list[Span]:
    if state.findings and state.findings.is_damaged:
        return [("damaged capture", "warning")]
    now = total_duration(state.results)
    text = "NaN" if all(map(has_failed, state.results)) else units.duration(now) or "no duration"
    if (change := state.time_change) is None:
        return [(text.replace(" ", KEEP), "strong")]
    role = "dim" if abs(change.pct) < 0.05 else "worse" if change.pct > 0 else "better"
    before, after = map(units.duration, change)
    parts = [
        (f"{'' if state.baseline else 'last run '}{before} → ", "dim"),
        (f"{after} ", "strong"),
        (units.change(change.pct), role),
    ]
    return [(text.replace(" ", KEEP), role) for text, role in parts]


def headline(state: ScreenState, width: int = 0) -> list[Spans]:
    """The time and the verdict need no samples, so they show as soon as a result is chosen."""
    if not state.results:
        return []
    judged, launches = _verdict_now(state), len(state.results)
    merged = f"{counted(launches, 'launch')} merged" if launches > 1 else ""
    words = judged.words(KEEP) if judged else ""
    time, sentence = _time(state), [(words, "strong")]
    line = joined([time, [(merged, "dim")], sentence])
    if judged and (old := _earlier_verdict(state)) and old.limiter != judged.limiter:
        longer = [*line, (f" (before:{KEEP}{old.label})", "dim")]
        # A small pane cannot spare another line for it.
        line = longer if len(wrap(longer, width)) <= max(2, len(wrap(line, width))) else line
    # The list has a plain duration too, so here it gives way to the verdict.
    is_plain = len(time) == launches == 1
    if not judged or not width_of(line) > width > 0:
        return [line]
    if is_plain:
        return [sentence]
    # Two lines read best if the verdict has one to itself.
    halves = [joined([time, [(merged, "dim")]]), line[line.index(sentence[0]) :]]
    return list(halves) if max(map(width_of, halves)) <= width else [line]


def _loads(now: Verdict, old: Verdict | None) -> Spans:
    names = {"SM": "sm_pct", "L1": "l1_pct", "L2": "l2_pct", "DRAM": "dram_pct"}

    def load(label: str, field: str) -> Spans:
        values = (getattr(side, field) for side in (old, now) if side)
        texts = dict.fromkeys(f"{value:.0f}" for value in values if value is not None)
        return (
            []
            if getattr(now, field) is None
            else [(f"{label} ", "dim"), ("→".join(texts) + "%", "")]
        )

    return joined(load(*each) for each in names.items())


def _occupancy(now: Verdict, old: Verdict | None) -> Spans:
    if not now.occupancy:
        return []
    if not old or old.occupancy == now.occupancy:
        return [("occupancy ", "dim"), (now.occupancy, "")]
    return [("occupancy ", "dim"), *_changed(now.occupancy, old.occupancy)]


def _changed(now: str, before: str | None, end: str = "") -> Spans:
    """Write a figure's old and new value, so that a line can break only at the arrow."""
    figure = (now.replace(" ", KEEP) + end, "")
    if not before or before == now:
        return [figure]
    return [(f"{before.replace(' ', KEEP)} → ", "dim"), figure]


def _floor(now: Verdict, old: Verdict | None, width: int) -> Spans:
    if now.floor is None:
        return []
    part = "DRAM" if now.floor.set_by_dram else "arithmetic"
    before = old.floor if old and old.floor else now.floor
    spans = [
        (f"{part} needs ", "dim"),
        *_changed(units.duration(now.floor.ns), units.duration(before.ns), ";"),
        (" takes ", "dim"),
        *_changed(f"{now.floor.factor}x", f"{before.factor}x"),
    ]
    in_full = [*spans, (" that", "dim")]
    if width_of(in_full) <= width or not width:
        return in_full
    if old and old.floor:
        return spans
    return [("takes ", "dim"), (f"{now.floor.factor}x", ""), (f" its {part} floor", "dim")]


def _figure_list(now: Mapping[str, str], before: Mapping[str, str]) -> Spans:
    return joined(_changed(text, before.get(name)) for name, text in now.items())


def _origins(analysis: ProfileAnalysis, width: int) -> Spans:
    """Say whose code ran, unless nearly all of it is the user's, in the baseline too."""
    split, earlier = analysis.split(), analysis.before()
    before = earlier.split() if earlier else {}
    if all(side.get(USER, 0) >= _MOSTLY_YOURS * sum(side.values()) for side in (split, before)):
        return []
    line = origin_split(split, before=before)
    if width_of(line) > width:
        return origin_split(split, _SHORT_LABELS, before)
    parts = [(split.get(origin, 0), origin) for origin in ORIGIN_LABELS]
    room = min(20, width - width_of(line) - 2)
    return joined([line, stacked_bar(parts, sum(split.values()), room) if room > 4 else []])


def _figures(state: ScreenState, width: int) -> dict[str, Spans]:
    """Against a baseline, each figure that has changed shows its earlier value and an arrow."""
    # Whose code it is matters more than the loads, which include everybody's.
    lines = {ORIGINS: _origins(state.analysis, width)} if state.analysis else {}
    if judged := _verdict_now(state):
        old = _earlier_verdict(state)
        lines["floor"] = _floor(judged, old, width)
        loads, occupancy = _loads(judged, old), _occupancy(judged, old)
        if width_of(both := joined([loads, occupancy])) <= width:
            lines[UNITS] = both
        else:
            lines |= {UNITS: loads, OCCUPANCY: occupancy}
        lines["rates"] = _figure_list(judged.rates, old.rates if old else {})
        lines["resources"] = _figure_list(judged.resources, old.resources if old else {})
    return {name: line for name, line in lines.items() if line}


def facts(state: ScreenState, width: int) -> dict[str, Spans]:
    """The sentences between the findings and the stall reasons, by name."""
    found, result = state.findings, representative(state.results)
    if found is None or result is None:
        waiting = result and state.analysis
        return {**({"waiting": [(WAITING, "dim")]} if waiting else {}), **_figures(state, width)}
    lines: dict[str, Spans] = {
        **(change_lines(explanation) if (explanation := state.explanation) else {}),
        "outcome": [(found.note, _OUTCOME_ROLES.get(found.outcome, ""))],
        **_figures(state, width),
        "remarks": [(" ".join(found.remarks), "")],
        "capture": [(found.fuller_capture, "warning")],
        "conditions": [(" ".join(each.text for each in found.conditions), "dim")],
    }
    return {name: line for name, line in lines.items() if width_of(line)}


@remembered
def notes(analysis: ProfileAnalysis) -> list[Span]:
    """The notes beneath the table, each with the role that colours it."""
    profile, baseline = analysis.profile, analysis.baseline
    warnings = explain.comparison_warnings(baseline, profile) if baseline else ()
    lacks = [gap for gap in gaps(profile) if not gap.hides_source]
    return [
        *((text, "warning") for text in warnings),
        *((text, "") for text in explain.what_changed(analysis)),
        *((text, "dim") for text in explain.notes(profile)),
        *((str(gap), "warning") for gap in lacks),
    ]


def _reason_line(row: Row, analysis: ProfileAnalysis, percent: bool, width: int) -> Spans:
    weight = analysis.options.weight
    line = fit([(row["reason"], "")], _REASON_WIDTH if width > 40 else _REASON_WIDTH - 2)
    if row.get("change_cycles") is not None:
        before, after = (count(row[f"{side}_samples"]) or "0" for side in ("before", "after"))
        line += right_aligned([(f"{before} → ", "dim"), (after, "")], 20) if width > 48 else []
        line += right_aligned(change(row), 9)
    else:
        amount = (
            units.share(row[weight], analysis.total()[weight]) if percent else count(row[weight])
        )
        line += right_aligned([(amount, "")], 7 if percent else 10)
    peak = max(by_reason(analysis)[weight])
    room = min(_LONGEST_BAR, width - width_of(line) - 1)
    return [*line, (" ", ""), *stacked_bar([(row[weight], family_of(row["reason"]))], peak, room)]


def overview_table(state: ScreenState, width: int, height: int) -> TableSpec:
    """What a change has fixed comes first.

    An OptiX launch goes on with where its time goes, if that leaves a finding in sight.
    """
    analysis, found = state.analysis, state.findings
    findings = found.findings if found else ()
    lines = {
        (name, part): line
        for name, text in facts(state, width).items()
        for part, line in enumerate(wrap(text, width))
    }

    def rows_of(kind: RowKind, keys: Sequence[tuple[str, int]]) -> pl.DataFrame:
        schema = {"name": pl.String, "part": pl.Int64}
        return of_kind(pl.DataFrame(keys, schema, orient="row"), kind)

    optix = analysis and launch_overview(analysis)
    programs = optix_rows(optix, width, height) if optix else []
    fixed = [key for key in lines if key[0] == FIXED]
    leading = [key for key in lines if optix and key[0] == ORIGINS]
    titles = {
        (f"{each.title} {part}", index): line
        for index, each in enumerate(findings)
        for part, line in enumerate(finding_text.rows(index, each, min(width, _WIDEST_FINDING)))
    }
    told = [rows_of(RowKind.FINDING, list(titles))]
    where = [
        rows_of(RowKind.FACT, leading),
        rows_of(RowKind.FUNCTION, [(each.function, index) for index, each in enumerate(programs)]),
    ]
    parts = [
        rows_of(RowKind.FACT, fixed),
        *([*where, *told] if len(fixed + leading) + len(programs) < height else [*told, *where]),
        rows_of(RowKind.FACT, [key for key in lines if key not in fixed + leading]),
        *([by_reason(analysis).with_columns(name="reason")] if analysis else []),
    ]

    def cell(row: Row, width: int) -> Spans:
        if row[ROW_KIND] == RowKind.FINDING:
            return titles[row["name"], row["part"]]
        if row[ROW_KIND] == RowKind.FACT:
            return lines[row["name"], row["part"]]
        if row[ROW_KIND] == RowKind.FUNCTION:
            return programs[row["part"]].text
        assert analysis
        return _reason_line(row, analysis, state.percent, width)

    return TableSpec(
        pl.concat(parts, how="diagonal"),
        [TableColumn("", 10, cell, flexible=True)],
        key=("name", "part"),
        searched=("name",),
        header=False,
        when_empty=_NO_ONE_VERDICT if analysis else state.why_empty,
    )


def exported(state: ScreenState, rows: pl.DataFrame, kind: RowKind) -> Export | None:
    """Export the findings among `rows` if the cursor is on one, and otherwise the stall reasons."""
    of_findings = kind == RowKind.FINDING
    rows = rows.filter(pl.col(ROW_KIND) == (kind if of_findings else RowKind.REASON).value)
    if rows.is_empty():
        return None
    if of_findings and (found := state.findings) and (result := representative(state.results)):
        indexes = rows["part"].unique(maintain_order=True)  # a long title takes two rows
        chosen = picked(finding.by_finding(found)[indexes], finding.VIEW.columns, ViewOptions())
        export = Export("findings", identified(chosen, [result]), finding.VIEW.columns)
        return export.showing(("saving_pct", "title", "file", "line"))
    reasons = picked(rows, _REASON_COLUMNS, ViewOptions())
    weight = state.analysis.options.weight if state.analysis else SAMPLES
    figures = [f"{weight}_pct" if state.percent else weight]
    if "change_pct" in reasons.columns:
        figures = ["before_samples", "after_samples", "change_pct"]
    export = Export("stalls", identified(reasons, state.results), _REASON_COLUMNS)
    return export.showing(["reason", *figures])
