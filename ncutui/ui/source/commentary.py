"""What the lower pane says about the row under the cursor."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from ncutui.analysis import aggregation
from ncutui.analysis.advice.stalls import REASONS, Reason
from ncutui.analysis.aggregation import Row, stalls_of
from ncutui.analysis.launches import total_duration
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.views import loop
from ncutui.analysis.views.view import ROW_KIND, RowKind
from ncutui.model import units
from ncutui.model.names import short_name
from ncutui.model.origins import INTERNAL, USER
from ncutui.model.stalls import family_of
from ncutui.model.text import counted, place
from ncutui.queries import explain
from ncutui.ui.help import advice
from ncutui.ui.keys import Keymap
from ncutui.ui.source import waits
from ncutui.ui.source.location import device_function
from ncutui.ui.widgets.cells import change, loop_name, short_address
from ncutui.ui.widgets.note import KEEP, wrap
from ncutui.ui.widgets.spans import Span, Spans, joined, width_of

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
    return short_name(row.get("function") or "This row")


def _loop(row: Row, analysis: ProfileAnalysis) -> str:
    """The loop that a line or an instruction runs in, once the loops are known."""
    is_code = row[ROW_KIND] in (RowKind.LINE, RowKind.INSTRUCTION)
    found = is_code and analysis.has_computed(loop.VIEW) and loop.loop_of(analysis, row)
    if not found:
        return ""
    nearby = found["line"] and found["file"] == row["file"]
    name = f"loop on line {found['line']}" if nearby else loop_name(found)
    trips = f" ({units.number(round(found['trips'], 1))} trips)" if found["trips"] else ""
    return f"; {name if name.startswith('loop') else f'loop at {name}'}{trips}"


def _change_in_size(row: Row, samples: int | None) -> list[Span]:
    before, after = (units.number(row[f"{side}_samples"]) or "no" for side in ("before", "after"))
    moved = row.get("before_line") not in (None, row.get("line"))
    was = f", was line {row['before_line']}" if moved and row["line"] else ""
    is_noise = row["within_noise"] and (row["before_samples"] or samples)
    noise = " (within sampling noise)" if is_noise else ""
    return [(f"  {before} → {after} samples  ", ""), *change(row), (noise + was, "dim")]


def _size(row: Row, analysis: ProfileAnalysis, brief: bool = False) -> list[Span]:
    options, split = analysis.options, analysis.split()
    samples = row[options.weight]
    line = [(_subject(row), "strong")]
    if "change_pct" in row and row["change_cycles"] is not None:
        return [*line, *_change_in_size(row, samples)]
    if samples is None:
        return line
    text = f"  {counted(samples, 'not-issued sample' if options.not_issued else 'sample')}"
    if samples:
        whole = " of the launch" + "es" * (len(analysis.profile.results) > 1)
        text += f": {units.share(samples, sum(split.values()))}{'' if brief else whole}"
        own = samples - (row.get("inlined_library") or 0)
        if row.get("origin") == USER and 0 < split.get(USER, 0) < sum(split.values()):
            text += f", {units.share(own, split[USER])} of {'yours' if brief else 'your code'}"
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


def _fitting_size(row: Row, analysis: ProfileAnalysis, width: int) -> list[Span]:
    """In a narrow pane the wording is shortened, and then the function's name goes."""
    brief = _size(row, analysis, brief=True)
    wordings = (_size(row, analysis), brief)
    return next((each for each in wordings if width_of(each) <= width), brief[:2])


def _culprit(row: Row, cause: Row) -> str:
    where = place(cause["file"], cause["line"]) if cause["line"] else ""
    if row[ROW_KIND] == RowKind.INSTRUCTION or not where:
        return " ".join(filter(None, ["at", short_address(cause["address"]), where]))
    if cause["file"] != row["file"]:
        return f"in {where}"
    return "on this line" if cause["line"] == row["line"] else f"on line {cause['line']}"


class _Stall(NamedTuple):
    share: Spans
    samples: int
    waits: Spans
    reason: Reason | None  # None for one that only the report knows

    @property
    def has_cause_key(self) -> bool:
        return any(role == "accent" for _, role in self.waits)

    @property
    def sentence(self) -> Spans:
        return [*self.share, (": ", ""), *self.waits]


def _stalls(row: Row, analysis: ProfileAnalysis, keymap: Keymap, brief: bool) -> list[_Stall]:
    """A row's stalls, the largest first, in words that fit its instructions where those tell.

    In brief, only two are read that way: the largest, and the one that the cause key follows.
    """
    stalls = stalls_of(row, analysis.options.not_issued)
    whole = sum(samples for _, samples in stalls)
    cause = analysis.cause_of(row)
    found: list[_Stall] = []
    for name, samples in stalls:
        followed = bool(cause and cause["reason"] == name and not cause["helper"])
        read = waits.explained(analysis, row, name) if followed or not (brief and found) else None
        words = [(read.waits if read else explain.meaning(name, analysis.profile), "")]
        if read and followed:
            words.append((f" ({keymap.label('cause')})", "accent"))
        share = _share(name, samples, whole)
        found.append(_Stall(share, samples, words, read or REASONS.get(name)))
    return found


def _causes(row: Row, analysis: ProfileAnalysis, keymap: Keymap, stalls: Sequence[_Stall]) -> Spans:
    """Where the cause key leads, unless one of the stalls says so, and what this row causes."""
    parts: list[Spans] = [[(text, "")] for text in [waits.caused_elsewhere(analysis, row)] if text]
    cause = analysis.cause_of(row)
    if cause and not any(stall.has_cause_key for stall in stalls):
        start = "Called" if cause["helper"] else "Held up"
        parts.insert(0, [(f"{start} {_culprit(row, cause)} ({keymap.label('cause')})", "accent")])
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
    stalls = _stalls(row, analysis, keymap, brief=True)
    top = stalls[0].sentence if stalls else []
    followed = [stall.sentence for stall in stalls[1:] if stall.has_cause_key]
    rest = [
        joined([_causes(row, analysis, keymap, stalls), *followed]),
        *(stall.share for stall in stalls[1:] if not stall.has_cause_key),
    ]
    remarks = list(_remarks(row, analysis))
    markers = _markers(row, analysis)
    if lines < _ROOMY_LINES:
        last = [joined([rest[0], *remarks, *rest[1:], *markers])]
    elif remarks or markers:
        last = [joined(rest), joined([*remarks, *markers])]
    else:
        last = list(map(list, wrap(joined(rest), width)))
    return [line for line in (_fitting_size(row, analysis, width), top, *last) if line]


def in_full(row: Row, analysis: ProfileAnalysis, keymap: Keymap) -> Iterator[Spans]:
    yield _size(row, analysis)
    for name in ("file", "source", "sass"):
        if row.get(name):
            yield [(row[name].strip(), "dim" if name == "file" else "")]
    stalls = _stalls(row, analysis, keymap, brief=False)
    causes = _causes(row, analysis, keymap, stalls)
    yield from filter(None, [causes, *_remarks(row, analysis), *_markers(row, analysis)])
    whole = sum(stall.samples for stall in stalls)
    for rank, stall in enumerate(stalls):
        if rank == 0:
            yield []
        yield [*stall.share, (f" ({stall.samples:,}): ", ""), *stall.waits]
        if stall.reason and (rank == 0 or stall.samples > whole / 5):
            yield from advice(stall.reason)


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
