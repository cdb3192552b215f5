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
from ncutui.analysis.views import loop, ptx
from ncutui.analysis.views.view import ROW_KIND, RowKind
from ncutui.model import units
from ncutui.model.names import short_name
from ncutui.model.origins import INTERNAL, USER
from ncutui.model.stalls import family_of
from ncutui.model.text import counted, place
from ncutui.queries import explain
from ncutui.ui.glossary import advice
from ncutui.ui.keys import Keymap
from ncutui.ui.source import code_words, inlined, waits
from ncutui.ui.source.location import device_function
from ncutui.ui.source.phrases import Phrase, packed
from ncutui.ui.widgets.cells import change, loop_name, short_address
from ncutui.ui.widgets.note import KEEP
from ncutui.ui.widgets.spans import Span, Spans, joined, shortened, width_of

_REASONS_IN_A_TOTAL = 3
# A stall with less of a row's samples is not named beneath the table.
_TOLD_SHARE = 0.01
_HELD = {RowKind.LOOP: "the loops inside it", RowKind.CALL: "all that it calls"}


def _subject(row: Row) -> str:
    kind = row[ROW_KIND]
    if kind == RowKind.INSTRUCTION and row["address"] is not None:
        return short_address(row["address"])
    if (
        kind in (RowKind.LINE, RowKind.PTX)
        and row["file"]
        and (line := row["line"] or row.get("before_line"))
    ):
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
    figures = (f"  {before} → {after} samples  ", "")
    return [figures, *change(row), (noise, "dim"), (was, "dim")]


def _share_of_launch(row: Row, analysis: ProfileAnalysis, brief: bool) -> Iterator[str]:
    options, split = analysis.options, analysis.split()
    samples = row[options.weight]
    text = f"  {counted(samples, 'not-issued sample' if options.not_issued else 'sample')}"
    if not samples:
        yield text
        return
    whole = " of the launch" + "es" * (len(analysis.profile.results) > 1)
    of_all = units.share(samples, sum(split.values()))
    yield f"{text}: {of_all}{'' if brief else whole}"
    own = samples - (row.get("inlined_library") or 0)
    is_part = own and row.get("origin") == USER and 0 < split.get(USER, 0) < sum(split.values())
    if is_part and (of_yours := units.share(own, split[USER])) != of_all:
        yield f", {of_yours} of {'yours' if brief else 'your code'}"


def _size(row: Row, analysis: ProfileAnalysis, brief: bool = False) -> list[Span]:
    """The row's name and its samples. Each span is a clause that the rest can do without."""
    samples = row[analysis.options.weight]
    line = [(_subject(row), "strong")]
    if "change_pct" in row and row["change_cycles"] is not None:
        return [*line, *_change_in_size(row, samples)]
    if samples is None:
        return line
    clauses = list(_share_of_launch(row, analysis, brief))
    if (row.get("inclusive") or 0) > samples:
        clauses.append(f"; {row['inclusive']:,} with {_HELD.get(row[ROW_KIND], 'inlined calls')}")
    if row.get("inlined_library"):
        part = "all" if row["inlined_library"] == samples else f"{row['inlined_library']:,}"
        clauses.append(f"; {part} in inlined library code")
    within = "" if row[ROW_KIND] == RowKind.OPCODE else short_name(device_function(row) or "")
    return [
        *line,
        *((clause, "") for clause in (*clauses, _loop(row, analysis))),
        (f", in {within}" if within and within != _subject(row) else "", "dim"),
    ]


def _fitting_size(row: Row, analysis: ProfileAnalysis, width: int) -> Spans:
    """The clauses that do not fit are left out. If those on the shares do not, they get shorter."""
    whole = _size(row, analysis)
    # Where the samples mostly belong to inlined code, saying so matters more than the wording.
    is_brief = width_of(whole) > width and (
        row.get("inlined_library") or width_of(whole[:3]) > width
    )
    (subject, role), *clauses = _size(row, analysis, brief=True) if is_brief else whole
    name = (shortened(subject, max(width // 3, width - width_of(clauses[:1]))), role)
    return joined(packed(([[span]] for span in (name, *clauses)), width, separator=""))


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

    @property
    def phrase(self) -> Phrase:
        """In a narrow pane the reason's name goes, or else what it means."""
        share = "".join(text for text, _ in self.share[1:]).strip()
        key = [span for span in self.waits if span[1] == "accent"]
        return [self.sentence, [(f"{share} ", ""), *self.waits], [*self.share, *key]]


def _stalls(row: Row, analysis: ProfileAnalysis, keymap: Keymap, brief: bool) -> list[_Stall]:
    """A row's stalls, the largest first, in words that fit its instructions where those tell.

    In brief, only two are read that way: the largest, and the one that the cause key follows.
    """
    stalls = stalls_of(row, analysis.options.not_issued)
    whole = sum(samples for _, samples in stalls)
    row = ptx.leading_instruction(analysis, row, analysis.options.weight)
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
    row = ptx.leading_instruction(analysis, row, analysis.options.weight)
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

    @property
    def phrase(self) -> Phrase:
        """In a narrow pane the reason's name goes, and then what it means."""
        if self.stall is None:
            return [self.extent]
        name, waits = self.stall.share[0], self.stall.waits
        whole = [*self.extent, (" (", ""), name, (": ", ""), *waits, (")", "")]
        return [whole, [*self.extent, (": ", ""), *waits], self.extent]


def _caused(row: Row, analysis: ProfileAnalysis) -> _Caused:
    row = ptx.leading_instruction(analysis, row, "caused")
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


def _doubts(row: Row, analysis: ProfileAnalysis) -> Iterator[Spans]:
    if doubt := explain.uncertainty(row[analysis.options.weight]):
        yield [(doubt, "warning")]
    if row.get("origin") == INTERNAL:
        yield [("NVIDIA withholds this code, so it has no lines and no SASS.", "dim")]


def _markers(row: Row, analysis: ProfileAnalysis, keymap: Keymap) -> list[Phrase]:
    """NVIDIA's notes on a row: whole, by their first sentence, or by the key that shows them."""
    start = [("! ", "warning"), ("NVIDIA: ", "dim")]
    notes = analysis.markers().of(row)
    pointer = [start[0], (f"NVIDIA left a note ({keymap.label('describe')})", "dim")]
    phrases = [
        [[*start, (text, "")], [*start, (text.partition(". ")[0].rstrip(".") + ".", "")]]
        for text in notes
    ]
    return [[*phrases[0], pointer], *phrases[1:]] if phrases else []


def _beside_the_top(stalls: Sequence[_Stall], whole: int, named_as_own: bool) -> list[Phrase]:
    """The stall that the cause key follows comes first. Slight ones are left to the full page."""
    phrases = [
        *(stall.phrase for stall in stalls if stall.has_cause_key),
        *([s.share] for s in stalls if not s.has_cause_key and s.samples >= _TOLD_SHARE * whole),
    ]
    if named_as_own and phrases:
        phrases[0] = [[(f"Its{KEEP}own:{KEEP}", "dim"), *wording] for wording in phrases[0]]
    return phrases


def beneath(
    row: Row, analysis: ProfileAnalysis, keymap: Keymap, width: int, lines: int, in_source: bool
) -> list[Spans]:
    """As many whole phrases as fit, chosen by priority.

    A row that causes more waiting than it does itself leads with what it causes.
    """
    offer = _offer_of_callers(row, analysis, keymap) if in_source else []
    analysis, row = inlined.as_explained(analysis, row)
    stalls, caused = _stalls(row, analysis, keymap, brief=True), _caused(row, analysis)
    own_samples = sum(stall.samples for stall in stalls)
    leads = caused.samples > own_samples
    top = caused.phrase if leads else stalls[0].phrase if stalls else []
    others = _beside_the_top(stalls if leads else stalls[1:], own_samples, leads)
    followed = sum(stall.has_cause_key for stall in (stalls if leads else stalls[1:]))
    key = _cause_key(row, analysis, keymap, stalls)
    pointers = [[offer], [key], [[] if leads else caused.extent], *others[:followed]]
    remarks = [
        *([doubt] for doubt in _doubts(row, analysis)),
        *code_words.in_brief(row, analysis),
        *_markers(row, analysis, keymap),
    ]
    start = [_fitting_size(row, analysis, width), *packed([top], width)]
    spare = lines - len(start)
    if spare > 1 and remarks:
        middle = packed([*pointers, *others[followed:]], width)
        return [*start, *middle, *packed(remarks, width, spare - len(middle))]
    return [*start, *packed([*pointers, *remarks, *others[followed:]], width, spare)]


def _stall_in_full(stall: _Stall, with_advice: bool) -> Iterator[Spans]:
    yield [*stall.share, (f" ({stall.samples:,}): ", ""), *stall.waits]
    if stall.reason and with_advice:
        yield from advice(stall.reason)


def in_full(row: Row, analysis: ProfileAnalysis, keymap: Keymap) -> Iterator[Spans]:
    """All that is known of a row. Only the waits that matter get advice."""
    callers = inlined.callers_in_words(analysis, row)
    analysis, row = inlined.as_explained(analysis, row)
    yield _size(row, analysis)
    yield from code_words.in_full(row, analysis)
    if callers:
        yield [(f"Inlined into {callers}.", "")]
    stalls, caused = _stalls(row, analysis, keymap, brief=False), _caused(row, analysis)
    key = _cause_key(row, analysis, keymap, stalls)
    markers = (phrase[0] for phrase in _markers(row, analysis, keymap))
    yield from filter(None, [key, *_doubts(row, analysis), *markers])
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
