"""What the lower pane says about the row under the cursor."""

from collections.abc import Iterator

import polars as pl

from ncutui.analysis import aggregation
from ncutui.analysis.aggregation import Row, stalls_of
from ncutui.analysis.launches import total_duration
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.views import loop
from ncutui.analysis.views.view import ROW_KIND, RowKind
from ncutui.model import units
from ncutui.model.names import short_name
from ncutui.model.origins import INTERNAL, USER
from ncutui.model.stalls import REASONS, SCOREBOARDS, family_of
from ncutui.model.text import counted, place
from ncutui.queries import explain
from ncutui.ui.help import advice
from ncutui.ui.keys import Keymap
from ncutui.ui.source.place import device_function
from ncutui.ui.widgets.cells import change, loop_name, short_address
from ncutui.ui.widgets.note import KEEP, wrap
from ncutui.ui.widgets.spans import Span, Spans, joined

_REASONS_IN_A_TOTAL = 3
_ROOMY_LINES = 4
_HELD = {RowKind.LOOP: "the loops inside it", RowKind.CALL: "all that it calls"}


def _subject(row: Row) -> str:
    kind = row[ROW_KIND]
    if kind == RowKind.INSTRUCTION:
        return short_address(row["address"])
    if kind == RowKind.LINE and row["file"] and (line := row["line"] or row.get("before_line")):
        return place(row["file"], line)
    if kind == RowKind.LOOP and row["depth"]:
        return loop_name(row)
    if kind in (RowKind.ORIGIN, RowKind.OPCODE):
        return str(row[kind] or row["category"])
    return short_name(row["function"])


def _loop(row: Row, analysis: ProfileAnalysis) -> str:
    """The loop that a line or an instruction runs in, once the loops are known."""
    is_code = row[ROW_KIND] in (RowKind.LINE, RowKind.INSTRUCTION)
    found = is_code and analysis.has_computed(loop.VIEW) and loop.loop_of(analysis, row)
    if not found:
        return ""
    nearby = found["line"] and found["file"] == row["file"]
    name = f"loop on line {found['line']}" if nearby else loop_name(found)
    trips = f", {units.number(round(found['trips'], 1))} trips" if found["trips"] else ""
    return f", in the {name if name.startswith('loop') else f'loop at {name}'}{trips}"


def _size(row: Row, analysis: ProfileAnalysis) -> list[Span]:
    options, split = analysis.options, analysis.split()
    samples = row[options.weight]
    line = [(_subject(row), "strong")]
    if "change_pct" in row and row["change_cycles"] is not None:
        before, after = (
            units.number(row[f"{side}_samples"]) or "no" for side in ("before", "after")
        )
        moved = row.get("before_line") not in (None, row.get("line"))
        was = f", was line {row['before_line']}" if moved and row["line"] else ""
        noise = (
            " (within sampling noise)"
            if row["within_noise"] and (row["before_samples"] or samples)
            else ""
        )
        return [*line, (f"  {before} → {after} samples  ", ""), *change(row), (noise + was, "dim")]
    if samples is None:
        return line
    text = f"  {counted(samples, 'not-issued sample' if options.not_issued else 'sample')}"
    if samples:
        text += f": {units.share(samples, sum(split.values()))} of the launch"
        own = samples - (row.get("inlined_library") or 0)
        if row.get("origin") == USER and 0 < split.get(USER, 0) < sum(split.values()):
            text += f", {units.share(own, split[USER])} of your code"
    if (row.get("inclusive") or 0) > samples:
        held = _HELD.get(row[ROW_KIND], "inlined calls")
        text += f"; {row['inclusive']:,} with {held}"
    if row.get("inlined_library"):
        text += f"; {row['inlined_library']:,} in inlined library code"
    within = "" if row[ROW_KIND] == RowKind.OPCODE else short_name(device_function(row) or "")
    return [
        *line,
        (text + _loop(row, analysis), ""),
        (f", in {within}" if within and within != _subject(row) else "", "dim"),
    ]


def _culprit(row: Row, cause: Row) -> str:
    where = place(cause["file"], cause["line"]) if cause["line"] else ""
    if row[ROW_KIND] == RowKind.INSTRUCTION or not where:
        return " ".join(filter(None, ["by", short_address(cause["address"]), where]))
    if cause["file"] != row["file"]:
        return f"by {where}"
    return "on this line" if cause["line"] == row["line"] else f"by line {cause['line']}"


def _cause(row: Row, analysis: ProfileAnalysis, keymap: Keymap) -> list[Span]:
    parts: list[Spans] = []
    if cause := analysis.cause_of(row):
        # Blame explains scoreboard stalls only, so it must not seem to explain another reason.
        leading = stalls_of(row, analysis.options.not_issued)[:1]
        explains_top = leading and leading[0][0] in SCOREBOARDS
        start = "Caused" if explains_top else "Scoreboard stalls caused"
        parts.append([(f"{start} {_culprit(row, cause)} ({keymap.label('cause')})", "accent")])
    if (
        row.get("blamed", 0)
        and row["blamed"] > (row["unresolved"] or 0)
        and row[ROW_KIND] != RowKind.CALL
    ):
        parts.append([(f"blamed for {row['blamed']:,}", "")])
    if row.get("unresolved") and row["origin"] != INTERNAL:
        parts.append([(f"{row['unresolved']:,} unresolved", "dim")])
    return joined(parts)


def _share(reason: str, samples: int, whole: int) -> Spans:
    return [(reason, family_of(reason)), (KEEP + units.share(samples, whole), "")]


def _remarks(row: Row, analysis: ProfileAnalysis) -> Iterator[Spans]:
    if row.get("ptx"):
        yield [("PTX ", "dim"), (row["ptx"], "")]
    if doubt := explain.uncertainty(row[analysis.options.weight]):
        yield [(doubt, "warning")]
    if row.get("origin") == INTERNAL:
        yield [("NVIDIA withholds this code, so it has no lines and no SASS.", "dim")]


def _markers(row: Row, analysis: ProfileAnalysis) -> list[Spans]:
    return [[("! ", "warning"), (text, "")] for text in analysis.markers().of(row)]


def beneath(
    row: Row, analysis: ProfileAnalysis, keymap: Keymap, width: int, lines: int
) -> list[Spans]:
    stalls = stalls_of(row, analysis.options.not_issued)
    whole = sum(samples for _, samples in stalls)
    top: Spans = []
    for reason, samples in stalls[:1]:
        top = [
            *_share(reason, samples, whole),
            (f": {explain.meaning(reason, analysis.profile)}.", ""),
        ]
    rest = [_cause(row, analysis, keymap), *(_share(*stall, whole) for stall in stalls[1:])]
    remarks = list(_remarks(row, analysis))
    markers = _markers(row, analysis)
    if lines < _ROOMY_LINES:
        last = [joined([rest[0], *remarks, *rest[1:], *markers])]
    elif remarks or markers:
        last = [joined(rest), joined([*remarks, *markers])]
    else:
        last = list(map(list, wrap(joined(rest), width)))
    return [line for line in (_size(row, analysis), top, *last) if line]


def in_full(row: Row, analysis: ProfileAnalysis, keymap: Keymap) -> Iterator[Spans]:
    yield _size(row, analysis)
    for name in ("file", "source", "sass"):
        if row.get(name):
            yield [(row[name].strip(), "dim" if name == "file" else "")]
    yield from filter(
        None, [_cause(row, analysis, keymap), *_remarks(row, analysis), *_markers(row, analysis)]
    )
    stalls = stalls_of(row, analysis.options.not_issued)
    whole = sum(samples for _, samples in stalls)
    for rank, (reason, samples) in enumerate(stalls):
        if rank == 0:
            yield []
        meaning = explain.meaning(reason, analysis.profile)
        yield [*_share(reason, samples, whole), (f" ({samples:,}): {meaning}.", "")]
        if reason in REASONS and (rank == 0 or samples > whole / 5):
            yield from advice(REASONS[reason])


def total(rows: pl.DataFrame, analysis: ProfileAnalysis) -> Spans:
    """Samples are spread evenly over time, so their share of the duration estimates a region's."""
    summed = aggregation.total(rows)
    samples = summed[analysis.options.weight]
    if samples is None:
        return []
    whose = " of yours" if analysis.options.user_only else ""
    share = units.share(samples, analysis.total()[analysis.options.weight]) or "0%"
    text = f": {counted(samples, 'sample')}, {share}{whose}"
    duration, everything = total_duration(analysis.profile.results), sum(analysis.split().values())
    if duration and samples and not analysis.options.not_issued:
        text += f", ~{units.duration(duration * samples / everything)}"
    stalls = stalls_of(summed, analysis.options.not_issued)[:_REASONS_IN_A_TOTAL]
    return joined([[(text, "")], *(_share(*stall, samples) for stall in stalls)])
