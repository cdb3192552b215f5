"""What the source pane says in its title and above its table, and which keys it suggests."""

from collections.abc import Iterator, Sequence

import polars as pl

from ncutui.analysis.aggregation import Row
from ncutui.analysis.findings.gaps import gaps, missing_source, telling_gaps, unreadable_sass
from ncutui.analysis.profile_analysis import ProfileAnalysis, remembered
from ncutui.analysis.views import loop, opcode
from ncutui.analysis.views.inputs import Samples
from ncutui.analysis.views.view import ROW_KIND, RowKind
from ncutui.model import units
from ncutui.model.names import short_name
from ncutui.model.text import file_name
from ncutui.queries import explain
from ncutui.ui.keys import Keymap
from ncutui.ui.source.frames import awaits_sass, rows_of
from ncutui.ui.source.location import ColumnSet, Listing, PaneLocation, device_function
from ncutui.ui.source.number_columns import rank_name, waits_for_sass
from ncutui.ui.widgets.cells import origin_split
from ncutui.ui.widgets.note import KEEP
from ncutui.ui.widgets.spans import Spans, joined

_CONFLICT_COUNTER = (
    " The hardware's bank-conflict counter can be above zero all the same: it also counts the "
    "cycles in which other L1 traffic had the banks, which no layout of yours can avoid."
)


@remembered
def _categories(analysis: ProfileAnalysis, where: PaneLocation) -> Spans:
    """The instruction mix in one line, by executed instructions if they were counted."""
    mix = rows_of(analysis, where).filter(pl.col("opcode").is_not_null())
    by = "inst_executed" if mix["inst_executed"].sum() else analysis.options.weight
    sums = mix.group_by("category").agg(pl.col(by).sum()).sort(by, "category", descending=True)
    shares = (
        (name, units.share(count, int(sums[by].sum()))) for name, count in sums.head(8).rows()
    )
    title = "executed:" if by == "inst_executed" else "samples:"
    return joined([[(title, "dim")], *([(f"{name}{KEEP}{share}", "")] for name, share in shares)])


def title(where: PaneLocation, position: str, rank: str, columns: ColumnSet) -> Sequence[str]:
    """The parts of the pane's title. `position` is the cursor's among the hot rows or findings."""
    is_sass = where.shows in (Listing.MIXED, Listing.SASS)
    return (
        where.view.title if where.view else str(where.shows) if is_sass else "",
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


def above(where: PaneLocation, analysis: ProfileAnalysis, keymap: Keymap) -> Sequence[Spans]:
    """What is missing or doubtful in this view, or how to read it."""
    profile, view = analysis.profile, where.view
    needs = view.needs if view and isinstance(view.needs, Samples) else Samples()
    warnings = list(map(str, telling_gaps(gaps(profile), needs.lines)))
    remarks: list[Spans] = []
    if where.file:
        text = profile.source(where.file)
        if text.lines is None:
            gap = missing_source(profile, where.file)
            warnings.append(f"{gap.title}: press {keymap.label('locate')} to find it. {gap.advice}")
        warnings.append(text.warning)
    shows_sass = where.shows in (Listing.SASS, Listing.MIXED) or needs.sass or needs.sass_analysis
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
    if view and view.rows is RowKind.FUNCTION and any(analysis.split().values()):
        remarks.append(origin_split(analysis.split()))
    if view and not awaits_sass(analysis, where):
        remarks += [_categories(analysis, where)] if view is opcode.VIEW else []
        if (
            view is loop.VIEW
            and analysis.code.complete
            and not rows_of(analysis, where)["depth"].max()
        ):
            remarks.append([("No loop ran: if the source has some, they were unrolled.", "dim")])
        remarks += ([(note, "dim")] for note in view.notes(analysis))
    return [*remarks, *([(text, "warning")] for text in warnings if text)]


def about(row: Row, analysis: ProfileAnalysis) -> Iterator[Spans]:
    """The small print on one row: its use of shared memory, and whose code it is."""
    if ratio := row.get("shared_wavefronts_ratio"):
        verdict = (
            ", from bank conflicts." if ratio > 1 else ": no bank conflicts." + _CONFLICT_COUNTER
        )
        yield [(f"Shared memory takes {ratio:.1f}x the ideal wavefronts{verdict}", "")]
    if function := device_function(row):
        file = row.get("file") if row[ROW_KIND] in (RowKind.LINE, RowKind.INSTRUCTION) else None
        yield [(analysis.profile.why_origin(function, file), "dim")]


def hints(where: PaneLocation, has_findings: bool, on_finding: bool) -> Sequence[tuple[str, str]]:
    if on_finding:
        return (("next_finding", "next finding"), ("charts", "its chart"), ("hottest", "hottest"))
    if where.view is None:
        return (
            *[("next_finding", "finding")] * has_findings,
            *(("next_hot", "next hot"), ("cause", "cause"), ("describe", "explain")),
            *(("functions", "functions"), ("sass", "SASS"), ("charts", "charts")),
        )
    folding = (("left", "fold"), ("right", "unfold")) if where.view.tree else ()
    return (
        ("enter", "open"),
        ("back", "back"),
        *folding,
        ("user_only", "yours"),
        ("export", "export"),
    )
