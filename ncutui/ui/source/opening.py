"""Where the source pane opens on a result, and the slow work that comes before that."""

from collections.abc import Callable

from ncutui.analysis import hottest
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.views import loop
from ncutui.ui.jobs import Job
from ncutui.ui.source import bookmark, jumps
from ncutui.ui.source.frames import hot_rows, rows_of
from ncutui.ui.source.inlined import charges_library
from ncutui.ui.source.location import JumpTarget, PaneLocation
from ncutui.ui.source.navigation import NO_RANK, Navigation

# With more instructions, the rows are shown first and learn of their loops a moment later.
_LOOPS_FOUND_AT_ONCE, _SECONDS_BEFORE_LOOPS = 10_000, 0.3


def first_target(analysis: ProfileAnalysis, navigation: Navigation) -> tuple[JumpTarget, int]:
    """The target, and its rank among the hot rows.

    A view stays open from one result to the next, unless there was nothing else to show.
    """
    mark, view, listing = navigation.bookmark, navigation.chosen_view, navigation.listing
    if target := mark and bookmark.find(analysis, mark, listing):
        return target, NO_RANK
    return (JumpTarget(PaneLocation(view)), NO_RANK) if view else jumps.landing(analysis, listing)


def prepare(analysis: ProfileAnalysis, navigation: Navigation) -> None:
    """Computes what drawing will need. `analysis` remembers it."""
    if navigation.profile is analysis.profile:
        rows_of(analysis, navigation.location)
    rows_of(analysis, first_target(analysis, navigation)[0].location)
    hot_rows(analysis, navigation.listing)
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
