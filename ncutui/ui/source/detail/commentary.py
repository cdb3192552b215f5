"""What the lower pane says about the row under the cursor."""

from collections.abc import Iterator, Sequence

import polars as pl

from ncutui.analysis.launches.times import total_duration
from ncutui.analysis.profile import aggregation
from ncutui.analysis.profile.aggregation import Row, stalls_of
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis, has_own_lines, is_generated
from ncutui.analysis.views import hottest
from ncutui.model import units
from ncutui.model.origins import INTERNAL
from ncutui.model.text import counted
from ncutui.queries import explain
from ncutui.ui.glossary import advice
from ncutui.ui.keys import Keymap
from ncutui.ui.source import inlined
from ncutui.ui.source.detail import code_words, row_size
from ncutui.ui.source.detail.stall_words import (
    Stall,
    cause_key,
    caused_stall,
    own_stalls,
    reason_share,
)
from ncutui.ui.source.phrases import Phrase, packed
from ncutui.ui.widgets.note import KEEP
from ncutui.ui.widgets.spans import Spans, joined

_REASONS_IN_A_TOTAL = 3
# A stall with less of a row's samples is not named beneath the table.
_TOLD_SHARE = 0.01


def _offer_of_callers(row: Row, analysis: ProfileAnalysis, keymap: Keymap) -> Spans:
    if not hottest.is_wrapper(analysis, row):
        return []
    where = inlined.callers_in_words(analysis, row)
    return (
        [(f"A wrapper, called from {where} ({keymap.label('enter')})", "accent")] if where else []
    )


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


def _beside_the_top(stalls: Sequence[Stall], whole: int, named_as_own: bool) -> list[Phrase]:
    """The stalls after the largest, beginning with the one that the cause key follows."""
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
    stalls, caused = own_stalls(row, analysis, keymap, brief=True), caused_stall(row, analysis)
    own_samples = sum(stall.samples for stall in stalls)
    leads = caused.samples > own_samples
    top = caused.phrase if leads else stalls[0].phrase if stalls else []
    others = _beside_the_top(stalls if leads else stalls[1:], own_samples, leads)
    followed = sum(stall.has_cause_key for stall in (stalls if leads else stalls[1:]))
    key = cause_key(row, analysis, keymap, stalls)
    pointers = [[offer], [key], [[] if leads else caused.extent], *others[:followed]]
    remarks = [
        *([doubt] for doubt in _doubts(row, analysis)),
        *code_words.in_brief(row, analysis),
        *_markers(row, analysis, keymap),
    ]
    start = [row_size.fitted(row, analysis, width), *packed([top], width)]
    spare = lines - len(start)
    if spare > 1 and remarks:
        middle = packed([*pointers, *others[followed:]], width)
        return [*start, *middle, *packed(remarks, width, spare - len(middle))]
    return [*start, *packed([*pointers, *remarks, *others[followed:]], width, spare)]


def _stall_in_full(stall: Stall, with_advice: bool) -> Iterator[Spans]:
    yield [*stall.share, (f" ({stall.samples:,}): ", ""), *stall.waits]
    if stall.reason and with_advice:
        yield from advice(stall.reason)


def in_full(row: Row, analysis: ProfileAnalysis, keymap: Keymap) -> Iterator[Spans]:
    """All that is known of a row. Only the waits that matter get advice."""
    callers = inlined.callers_in_words(analysis, row)
    analysis, row = inlined.as_explained(analysis, row)
    yield row_size.in_full(row, analysis)
    yield from code_words.in_full(row, analysis)
    if callers:
        yield [(f"Inlined into {callers}.", "")]
    stalls, caused = own_stalls(row, analysis, keymap, brief=False), caused_stall(row, analysis)
    key = cause_key(row, analysis, keymap, stalls)
    markers = (phrase[0] for phrase in _markers(row, analysis, keymap))
    yield from filter(None, [key, *_doubts(row, analysis), *markers])
    own_samples = sum(stall.samples for stall in stalls)
    leads = caused.samples > own_samples
    profile = analysis.profile
    is_editable = any(each.has_user_code for each in profile.results) or has_own_lines(profile)
    is_editable = is_editable and not is_generated(profile)
    own: list[Spans] = [[], [("Its own samples", "strong")]] if caused.extent else [[]]
    for rank, stall in enumerate(stalls):
        matters = stall.samples > (own_samples + caused.samples) / 5
        own += _stall_in_full(stall, is_editable and (matters or (rank == 0 and not leads)))
    elsewhere: list[Spans] = (
        [[], [(text, "strong") for text, _ in caused.extent]] if caused.extent else []
    )
    elsewhere += _stall_in_full(caused.stall, is_editable) if caused.stall else ()
    own = own if stalls else []
    yield from [*elsewhere, *own] if leads else [*own, *elsewhere]


def total(rows: pl.DataFrame, analysis: ProfileAnalysis) -> Spans:
    """Describe some rows' samples, and estimate the rows' time.

    Samples are spread evenly over time, so their share is also a share of the duration.
    """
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
    return joined([[(text, "")], *(reason_share(*stall, samples) for stall in stalls)])
