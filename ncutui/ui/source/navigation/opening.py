"""Where the source pane opens on a result, and the slow work that comes before that."""

from collections.abc import Callable

import polars as pl

from ncutui.analysis.profile.profile_analysis import ProfileAnalysis, has_lines, remembered
from ncutui.analysis.views import function, hottest, loop, opcode
from ncutui.analysis.views.view import View
from ncutui.ui.jobs import Job
from ncutui.ui.source import calling
from ncutui.ui.source.frames import hot_rows, rows_of
from ncutui.ui.source.inlined import charges_library
from ncutui.ui.source.location import JumpTarget, Listing, PaneLocation
from ncutui.ui.source.navigation import bookmark, jumps
from ncutui.ui.source.navigation.navigation import NO_RANK, Navigation

# With more instructions, the rows are shown first and learn of their loops a moment later.
_LOOPS_FOUND_AT_ONCE, _SECONDS_BEFORE_LOOPS = 10_000, 0.3
# Reading the SASS of more instructions than this takes seconds.
_QUICKLY_DISASSEMBLED = 20_000
# A function or a loop with less of the time is not worth a view of its own.
_TELLING_SHARE = 0.05
# Warps that take different roles also differ in their counts, but by less than this.
_MANY_TRIPS = 8


def _spreads_over(rows: pl.DataFrame, column: str, weight: str) -> bool:
    """Whether more than one of a column's values has a telling share of the weight."""
    sums = rows.group_by(column).agg(weight=pl.col(weight).sum())["weight"]
    return (sums / sums.sum() >= _TELLING_SHARE).sum() > 1


@remembered
def overview(analysis: ProfileAnalysis) -> View[ProfileAnalysis] | None:
    """For a result without lines, the view that says the most about where its time goes.

    The choice is made before any SASS has been read, so that nothing moves when it arrives.
    """
    frame, total = analysis.frame(), analysis.total()
    weight = next(
        (name for name in (analysis.options.weight, "inst_executed") if total[name]), None
    )
    profile = analysis.profile
    if has_lines(profile) or not (weight and profile.has_code and profile.routines):
        return None
    # Of the three, only the functions can be shown without waiting for all of the SASS.
    if frame.height > _QUICKLY_DISASSEMBLED or _spreads_over(frame, "function", weight):
        return function.VIEW
    # An instruction that runs far more often than the start of its function is in a loop, and
    # the instructions of different loops mostly differ in how often they run.
    executed = pl.col("inst_executed")
    in_loops = frame.filter(executed >= _MANY_TRIPS * executed.first().over("function"))
    is_most = 2 * in_loops[weight].sum() > total[weight]
    if is_most and _spreads_over(in_loops, "inst_executed", weight) and not analysis.baseline:
        return loop.VIEW
    return opcode.VIEW


def first_target(analysis: ProfileAnalysis, navigation: Navigation) -> tuple[JumpTarget, int]:
    """The target, and its rank among the hot rows.

    A view stays open from one result to the next, unless there was nothing else to show.
    """
    navigation = navigation.for_source(calling.opens_on_them(analysis))
    mark, view, listing = navigation.bookmark, navigation.chosen_view, navigation.listing
    if target := mark and listing is not Listing.CALLERS and bookmark.find(analysis, mark, listing):
        return target, NO_RANK
    view = view or (overview(analysis) if listing.is_of_file else None)
    return (JumpTarget(PaneLocation(view)), NO_RANK) if view else jumps.landing(analysis, listing)


def prepare(analysis: ProfileAnalysis, navigation: Navigation) -> None:
    """Computes what drawing will need. `analysis` remembers it."""
    if navigation.profile is analysis.profile:
        rows_of(analysis, navigation.location)
    rows_of(analysis, first_target(analysis, navigation)[0].location)
    hot_rows(analysis, navigation.for_source(calling.opens_on_them(analysis)).listing)
    calling.provenance(analysis)
    analysis.markers()
    analysis.causes()
    analysis.caused_by_inlined_library()
    hottest.one_line_functions(analysis)
    if charges_library(analysis) and hottest.mostly_library(analysis):
        analysis.with_library_folded().causes()
    if analysis.code.complete and analysis.profile.frame.height <= _LOOPS_FOUND_AT_ONCE:
        analysis.table(loop.VIEW)


def find_loops(analysis: ProfileAnalysis, found: Callable[[], None], job: Job) -> None:
    job.pause(_SECONDS_BEFORE_LOOPS)
    analysis.table(loop.VIEW)
    job.deliver(found)
