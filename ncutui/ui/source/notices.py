"""What the source pane says in its title and above its table, and which keys it suggests."""

from collections.abc import Iterator, Sequence

import polars as pl

from ncutui.analysis.findings.gaps import (
    Gap,
    gaps,
    missing_caller,
    missing_source,
    telling_gaps,
    unreadable_sass,
)
from ncutui.analysis.profile.aggregation import Row
from ncutui.analysis.profile.profile_analysis import (
    ProfileAnalysis,
    has_own_lines,
    is_generated,
    remembered,
)
from ncutui.analysis.profile.rows import ROW_KIND, RowKind
from ncutui.analysis.views import loop, opcode, ptx
from ncutui.analysis.views.inputs import Samples
from ncutui.model import units
from ncutui.model.generated import may_be_generated
from ncutui.model.names import short_name
from ncutui.model.text import file_name
from ncutui.queries import explain
from ncutui.ui.keys import Keymap
from ncutui.ui.source import calling
from ncutui.ui.source.detail import calling_words
from ncutui.ui.source.frames import awaits_sass, rows_of
from ncutui.ui.source.location import ColumnSet, Listing, PaneLocation, device_function
from ncutui.ui.source.navigation.navigation import Navigation
from ncutui.ui.source.table.number_columns import rank_name, waits_for_sass
from ncutui.ui.widgets.cells import origin_split
from ncutui.ui.widgets.note import KEEP, wrap
from ncutui.ui.widgets.spans import Spans, joined

_CONFLICT_COUNTER = (
    " The hardware's bank-conflict counter can be above zero all the same: it also counts the "
    "cycles in which other L1 traffic had the banks, which no layout of yours can avoid."
)


@remembered
def _categories(analysis: ProfileAnalysis, where: PaneLocation) -> Spans:
    """The instruction mix in one line, by executed instructions if they were counted."""
    mix = rows_of(analysis, where).filter(pl.col("opcode").is_not_null())
    if mix.is_empty():
        return []
    by = "inst_executed" if mix["inst_executed"].sum() else analysis.options.weight
    sums = mix.group_by("category").agg(pl.col(by).sum()).sort(by, "category", descending=True)
    shares = (
        (name, units.share(count, int(sums[by].sum()))) for name, count in sums.head(8).rows()
    )
    title = "executed:" if by == "inst_executed" else "samples:"
    return joined([[(title, "dim")], *([(f"{name}{KEEP}{share}", "")] for name, share in shares)])


def title(where: PaneLocation, position: str, rank: str, columns: ColumnSet) -> Sequence[str]:
    """The parts of the pane's title. `position` is the cursor's among the hot rows or findings."""
    if where.shows is Listing.CALLERS:
        return str(where.shows), file_name(where.file or ""), position
    return (
        where.view.title
        if where.view
        else ""
        if where.shows is Listing.SOURCE
        else str(where.shows),
        file_name(where.file) if where.file else short_name(where.function or ""),
        where.subset.title if where.subset else "",
        position,
        "" if rank == "samples" else f"by {rank_name(rank)}",
        "" if columns is ColumnSet.STALLS else f"{columns} columns",
    )


def why_empty(where: PaneLocation, analysis: ProfileAnalysis, keymap: Keymap) -> str:
    if awaits_sass(analysis, where):
        return "This appears when disassembling is done."
    if analysis.options.user_only and analysis.frame().is_empty():
        return f"None of this is your code. Press {keymap.label('user_only')} to see all of it."
    return "There is no code to show."


def _not_found(gap: Gap, keymap: Keymap) -> str:
    return f"{gap.title}: press {keymap.label('locate')} to find it."


def _missing_caller(where: PaneLocation, analysis: ProfileAnalysis) -> Gap | None:
    profile, file = analysis.profile, where.file or ""
    is_missing = where.shows is Listing.CALLERS and profile.source(file).lines is None
    return missing_caller(profile, file) if is_missing else None


@remembered
def _provenance(analysis: ProfileAnalysis, where: PaneLocation) -> list[Spans]:
    """Who wrote the kernel, and why it has no line of the user's."""
    origin = calling.provenance(analysis)
    in_its_file = may_be_generated(where.file or "") and is_generated(analysis.profile)
    lost = "Edits here are lost." * in_its_file
    without_line = origin.without_line * (not has_own_lines(analysis.profile))
    text = " ".join(filter(None, [origin.generated, lost, without_line]))
    return [[(text, "")]] if text else []


def _warnings(where: PaneLocation, analysis: ProfileAnalysis, keymap: Keymap) -> list[Spans]:
    profile, view = analysis.profile, where.view
    if where.shows is Listing.CALLERS:
        gap = _missing_caller(where, analysis)
        return [[(f"{_not_found(gap, keymap)} {gap.advice}", "warning")]] if gap else []
    needs = view.needs if view and isinstance(view.needs, Samples) else Samples()
    warnings = list(map(str, telling_gaps(gaps(profile), needs_lines=True)))
    if where.file and profile.source(where.file).lines is None:
        gap = missing_source(profile, where.file)
        warnings.append(f"{_not_found(gap, keymap)} {gap.advice}")
    shows_sass = needs.sass or needs.sass_analysis if view else where.shows is not Listing.SOURCE
    shows_sass = shows_sass or waits_for_sass(analysis.options.rank)
    # A report without code has its own warning, which is among the gaps.
    if analysis.code.problem and (shows_sass or profile.has_code):
        warnings.append(str(unreadable_sass(analysis.code.problem)))
    if shows_sass and analysis.baseline_code.problem:
        warnings.append(f"In the baseline: {unreadable_sass(analysis.baseline_code.problem)}")
    if analysis.baseline:
        warnings += explain.comparison_warnings(analysis.baseline, profile)
    if analysis.options.fold_library and not analysis.has_chains():
        warnings.append(explain.NOTHING_TO_FOLD)
    return [[(text, "warning")] for text in warnings if text]


def _remarks(where: PaneLocation, analysis: ProfileAnalysis) -> list[Spans]:
    view = ptx.VIEW if where.shows is Listing.PTX else where.view
    remarks = [*_provenance(analysis, where)]
    if where.shows is Listing.CALLERS and (basis := calling_words.basis(analysis)):
        remarks.append([(basis, "dim")])
    if view and view.rows is RowKind.FUNCTION and any(analysis.split().values()):
        remarks.append(origin_split(analysis.split()))
    if view and not awaits_sass(analysis, where):
        remarks += filter(None, [_categories(analysis, where)] if view is opcode.VIEW else [])
        if (
            view is loop.VIEW
            and analysis.code.complete
            and not rows_of(analysis, where)["depth"].max()
        ):
            remarks.append([("No loop ran: if the source has some, they were unrolled.", "dim")])
        remarks += ([(note, "dim")] for note in view.notes(analysis))
    return remarks


def above(where: PaneLocation, analysis: ProfileAnalysis, keymap: Keymap) -> Sequence[Spans]:
    """What is missing or doubtful in this view, or how to read it."""
    return [*_remarks(where, analysis), *_warnings(where, analysis, keymap)]


def fitting_above(
    where: PaneLocation, analysis: ProfileAnalysis, keymap: Keymap, width: int, lines: int
) -> Sequence[Spans]:
    """The notices that fit above the table. Remarks are dropped before warnings."""
    remarks, warnings = _remarks(where, analysis), _warnings(where, analysis, keymap)

    def overflows() -> bool:
        return sum(len(wrap(text, width)) for text in remarks + warnings) > lines

    if overflows() and (gap := _missing_caller(where, analysis)):
        warnings = [[(_not_found(gap, keymap), "warning")]]
    while remarks and warnings and overflows():
        remarks.pop()
    return [*remarks, *warnings]


def about(row: Row, analysis: ProfileAnalysis) -> Iterator[Spans]:
    """The last remarks on one row: its use of shared memory, and whose code it is."""
    if ratio := row.get("shared_wavefronts_ratio"):
        verdict = (
            ", from bank conflicts." if ratio > 1 else ": no bank conflicts." + _CONFLICT_COUNTER
        )
        yield [(f"Shared memory takes {ratio:.1f}x the ideal wavefronts{verdict}", "")]
    if function := device_function(row):
        is_code = row[ROW_KIND] in (RowKind.LINE, RowKind.PTX, RowKind.INSTRUCTION)
        file = row.get("file") if is_code else None
        yield [(analysis.profile.why_origin(function, file), "dim")]


def hints(
    navigation: Navigation, next_listing: Listing, has_findings: bool, on_finding: bool
) -> Sequence[tuple[str, str]]:
    """The keys to suggest, the most useful first. Those of the views are in the strip of tabs."""
    if on_finding:
        return (("next_finding", "next finding"), ("charts", "its chart"), ("hottest", "hottest"))
    view, finding = navigation.location.view, [("next_finding", "finding")] * has_findings
    if navigation.location.shows is Listing.CALLERS:
        its_code = "its source" if next_listing is Listing.SOURCE else "its SASS"
        return (
            *finding,
            *(("sass", its_code), ("next_hot", "next hot"), ("describe", "explain")),
            *(("enter", "open"), ("charts", "charts")),
        )
    if view is None:
        return (
            *finding,
            *(("next_hot", "next hot"), ("cause", "cause"), ("describe", "explain")),
            ("sass", "SASS" if next_listing is Listing.MIXED else str(next_listing)),
            *[("enter", "its SASS")] * (navigation.location.shows is Listing.PTX),
            ("charts", "charts"),
        )
    # A result without lines opens on a view, from which there is no way back.
    onward = [("back", "back")] if navigation.history else [*finding, ("sass", "SASS")]
    folding = (("left", "fold"), ("right", "unfold")) if view.tree else ()
    return (("enter", "open"), *onward, *folding, ("user_only", "yours"), ("export", "export"))
