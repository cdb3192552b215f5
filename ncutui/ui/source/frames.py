"""The rows of each location in the source pane. They are computed in the background."""

import polars as pl

from ncutui.analysis.profile.profile_analysis import ProfileAnalysis, has_lines, remembered
from ncutui.analysis.profile.rows import of_kind
from ncutui.analysis.views import calling_lines, function, hottest, instruction, line, opcode, ptx
from ncutui.analysis.views.inputs import Samples
from ncutui.model.origins import LIBRARY, ORIGIN_LABELS, USER
from ncutui.model.view_options import SAMPLES
from ncutui.ui.source import calling
from ncutui.ui.source.inlined import charges_library
from ncutui.ui.source.location import Listing, PaneLocation


def awaits_sass(analysis: ProfileAnalysis, where: PaneLocation) -> bool:
    """Whether the view needs the SASS of all functions, and some of that is still to come."""
    needs = where.view and where.view.needs
    needs_sass = isinstance(needs, Samples) and (needs.sass or needs.sass_analysis)
    return needs_sass and not (analysis.code.complete or analysis.code.problem)


def lacking_listings(analysis: ProfileAnalysis) -> set[Listing]:
    """The listings that a result does not have. PTX is presumed until the code has been read."""
    profile, code = analysis.profile, analysis.code
    lacking = set() if has_lines(profile) else {Listing.SOURCE, Listing.MIXED}
    is_read = code.complete or code.problem
    expects_ptx = not (is_read or lacking or any(result.optix for result in profile.results))
    lacking |= set() if calling.has_lines(analysis) else {Listing.CALLERS}
    return lacking if expects_ptx or ptx.has_ptx(analysis) else lacking | {Listing.PTX}


def usable(analysis: ProfileAnalysis, listing: Listing) -> Listing:
    """The chosen listing, or the SASS if PTX was chosen and this result has none."""
    is_lacking = listing is Listing.PTX and listing in lacking_listings(analysis)
    return Listing.SASS if is_lacking else listing


def _source_with_sass(analysis: ProfileAnalysis, file: str) -> pl.DataFrame:
    code = instruction.listing(analysis).filter(file=file)
    return pl.concat([line.listing(analysis, file), code], how="diagonal").sort("line", "address")


def _yours_first(functions: pl.DataFrame) -> pl.DataFrame:
    order = {origin: rank for rank, origin in enumerate(ORIGIN_LABELS)}
    return functions.sort(pl.col("origin").replace_strict(order, default=0), maintain_order=True)


def instructions_of(analysis: ProfileAnalysis, where: PaneLocation) -> pl.DataFrame:
    frame, subset = analysis.frame(), where.subset
    return frame.join(subset.instructions, ["function", "address"], "semi") if subset else frame


@remembered
def rows_of(analysis: ProfileAnalysis, where: PaneLocation) -> pl.DataFrame:
    if awaits_sass(analysis, where):
        return pl.DataFrame()
    match where.shows:
        case Listing.SOURCE:
            return line.listing(analysis, where.file or "")
        case Listing.MIXED:
            return _source_with_sass(analysis, where.file or "")
        case Listing.SASS:
            return instruction.listing(analysis)
        case Listing.PTX:
            return ptx.listing(analysis)
        case Listing.CALLERS:
            return calling_lines.listing(analysis, where.file or "")
        case line.VIEW if where.function:
            return line.lines_of(analysis, where.function)
        case opcode.VIEW if where.subset:
            mix = opcode.instruction_mix(instructions_of(analysis, where), analysis.options)
            return of_kind(mix, opcode.VIEW.rows)
        case function.VIEW if not analysis.baseline:
            return _yours_first(analysis.table(function.VIEW))
        case view:
            return analysis.table(view)


@remembered
def hot_rows(analysis: ProfileAnalysis, listing: Listing) -> pl.DataFrame:
    """What the hot-line keys visit, the hottest first: the listing's lines, PTX or instructions.

    Ranked by samples, a line of the user's counts the library code that was inlined into it.
    """
    if listing is Listing.CALLERS:
        return calling_lines.ranked_lines(analysis).filter(pl.col("top_kernel").is_not_null())
    is_charged = analysis.options.rank == SAMPLES and charges_library(analysis)
    rows = hottest.charged_lines(analysis) if is_charged else line.located_lines(analysis)
    if usable(analysis, listing) is Listing.PTX:
        rows = analysis.table(ptx.VIEW).filter(pl.col("origin").is_in([USER, LIBRARY]))
    elif not listing.is_of_file or rows.is_empty():
        rows = instruction.visible_instructions(analysis)
    hot = rows.filter(pl.col(analysis.options.rank_column(rows.columns)) > 0)
    return hot if hot.height else rows
