"""What the lower pane says about the row under the cursor."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from ncutui.analysis import aggregation, hottest
from ncutui.analysis.advice.stalls import REASONS, Reason
from ncutui.analysis.aggregation import Row, stalls_of
from ncutui.analysis.launches import total_duration
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.sass.caused_waits import caused_wait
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
from ncutui.ui.source import inlined, waits
from ncutui.ui.source.location import device_function
from ncutui.ui.widgets.cells import change, loop_name, short_address
from ncutui.ui.widgets.note import KEEP, wrap
from ncutui.ui.widgets.spans import Span, Spans, joined, width_of

_REASONS_IN_A_TOTAL = 3
_ROOMY_LINES = 4
_HELD = {RowKind.LOOP: "the loops inside it", RowKind.CALL: "all that it calls"}


def _subject(row: Row) -> str:
    kind = row[ROW_KIND]
    if kind == RowKind.INSTRUCTION and row["address"] is not None:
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
        if own and row.get("origin") == USER and 0 < split.get(USER, 0) < sum(split.values()):
            text += f", {units.share(own, split[USER])} of {'yours' if brief else 'your code'}"
    if (row.get("inclusive") or 0) > samples:
        held = _HELD.get(row[ROW_KIND], "inlined calls")
        text += f"; {row['inclusive']:,} with {held}"
    if row.get("inlined_library"):
        part = "all" if row["inlined_library"] == samples else f"{row['inlined_library']:,}"
        text += f"; {part} in inlined library code"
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


def _cause_key(
    row: Row, analysis: ProfileAnalysis, keymap: Keymap, stalls: Sequence[_Stall]
) -> Spans:
    """Where the cause key leads, unless one of the stalls says so."""
    cause = analysis.cause_of(row)
    if not cause or any(stall.has_cause_key for stall in stalls):
        return []
    start = "Called" if cause["helper"] else "Held up"
    return [(f"{start} {_culprit(row, cause)} ({keymap.label('cause')})", "accent")]


class _Caused(NamedTuple):
    """The waiting that a row causes elsewhere."""

    samples: int = 0
    extent: Spans = ()  # how much, and where
    stall: _Stall | None = None  # the reason that most of it has

    def sentence(self, width: int) -> Spans:
        """In a narrow pane the reason's name goes."""
        if self.stall is None:
            return self.extent
        name, waits = self.stall.share[0], self.stall.waits
        whole = [*self.extent, (" (", ""), name, (": ", ""), *waits, (")", "")]
        return whole if width_of(whole) <= width else [*self.extent, (": ", ""), *waits]


def _caused(row: Row, analysis: ProfileAnalysis) -> _Caused:
    if not (extent := waits.caused_elsewhere(analysis, row)):
        return _Caused()
    found = caused_wait(analysis, row)
    if (name := found.reason) is None:
        return _Caused(found.samples, [(extent, "")])
    read = found.waiter and waits.explained(analysis, found.waiter, name)
    words = [(read.waits if read else explain.meaning(name, analysis.profile), "")]
    share = _share(name, found.reason_samples, found.samples)
    stall = _Stall(share, found.reason_samples, words, read or REASONS.get(name))
    return _Caused(found.samples, [(extent, "")], stall)


def _offer_of_callers(row: Row, analysis: ProfileAnalysis, keymap: Keymap) -> Spans:
    if not hottest.is_wrapper(analysis, row):
        return []
    where = inlined.callers_in_words(analysis, row)
    return (
        [(f"A wrapper, called from {where} ({keymap.label('enter')})", "accent")] if where else []
    )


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
    row: Row, analysis: ProfileAnalysis, keymap: Keymap, width: int, lines: int, in_source: bool
) -> list[Spans]:
    """A row that causes more waiting than it does itself leads with what it causes."""
    offer = _offer_of_callers(row, analysis, keymap) if in_source else []
    analysis, row = inlined.as_explained(analysis, row)
    stalls, caused = _stalls(row, analysis, keymap, brief=True), _caused(row, analysis)
    key = _cause_key(row, analysis, keymap, stalls)
    leads = caused.samples > sum(stall.samples for stall in stalls)
    others = stalls if leads else stalls[1:]
    followed = [stall.sentence for stall in others if stall.has_cause_key]
    own = [*followed, *(stall.share for stall in others if not stall.has_cause_key)]
    if leads and own:
        own[0] = [(f"Its{KEEP}own:{KEEP}", "dim"), *own[0]]
    top = caused.sentence(width) if leads else stalls[0].sentence if stalls else []
    pointers = [offer, key, [] if leads else caused.extent, *own[: len(followed)]]
    rest = [joined(pointers), *own[len(followed) :]]
    remarks = list(_remarks(row, analysis))
    markers = _markers(row, analysis)
    if lines < _ROOMY_LINES:
        last = [joined([rest[0], *remarks, *rest[1:], *markers])]
    elif remarks or markers:
        last = [joined(rest), joined([*remarks, *markers])]
    else:
        last = list(map(list, wrap(joined(rest), width)))
    return [line for line in (_fitting_size(row, analysis, width), top, *last) if line]


def _stall_in_full(stall: _Stall, with_advice: bool) -> Iterator[Spans]:
    yield [*stall.share, (f" ({stall.samples:,}): ", ""), *stall.waits]
    if stall.reason and with_advice:
        yield from advice(stall.reason)


def in_full(row: Row, analysis: ProfileAnalysis, keymap: Keymap) -> Iterator[Spans]:
    """Advice goes with the waits that matter, among the row's own and those that it causes."""
    callers = inlined.callers_in_words(analysis, row)
    analysis, row = inlined.as_explained(analysis, row)
    yield _size(row, analysis)
    for name in ("file", "source", "sass"):
        if row.get(name):
            yield [(row[name].strip(), "dim" if name == "file" else "")]
    if callers:
        yield [(f"Inlined into {callers}.", "")]
    stalls, caused = _stalls(row, analysis, keymap, brief=False), _caused(row, analysis)
    key = _cause_key(row, analysis, keymap, stalls)
    yield from filter(None, [key, *_remarks(row, analysis), *_markers(row, analysis)])
    own_samples = sum(stall.samples for stall in stalls)
    leads = caused.samples > own_samples
    own: list[Spans] = [[], [("Its own samples", "strong")]] if caused.extent else [[]]
    for rank, stall in enumerate(stalls):
        matters = stall.samples > (own_samples + caused.samples) / 5
        own += _stall_in_full(stall, matters or (rank == 0 and not leads))
    elsewhere: list[Spans] = (
        [[], [(text, "strong") for text, _ in caused.extent]] if caused.extent else []
    )
    elsewhere += _stall_in_full(caused.stall, with_advice=True) if caused.stall else ()
    own = own if stalls else []
    yield from [*elsewhere, *own] if leads else [*own, *elsewhere]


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
