"""The line in the pane's bottom border that says what the marks on screen mean."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ncutui.analysis.profile.aggregation import Row
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis
from ncutui.analysis.profile.rows import ROW_KIND, RowKind
from ncutui.ui.source import inlined
from ncutui.ui.source.calling import CHOSEN_ROLE, OTHERS_ROLE
from ncutui.ui.source.location import Listing, PaneLocation
from ncutui.ui.source.phrases import packed
from ncutui.ui.source.table.marks import NOTE_MARK, STATUS_MARKS, Marks
from ncutui.ui.widgets.spans import Span, Spans, joined, width_of


class _Entry(NamedTuple):
    mark: Span
    words: str
    brief: str = ""

    def spans(self, is_brief: bool = False) -> Spans:
        return [self.mark, (f" {(is_brief and self.brief) or self.words}", "dim")]


def _entries(
    rows: Sequence[Row], where: PaneLocation, analysis: ProfileAnalysis, marks: Marks
) -> Iterator[_Entry]:
    """The marks that are hardest to guess come first."""
    shown = dict.fromkeys(span for row in rows for span in marks.note(analysis, row, 1))
    for status, mark in STATUS_MARKS.items():
        if mark in shown:
            yield _Entry(mark, status)
    if any(row.get("within_noise") and row.get("change_pct") is not None for row in rows):
        yield _Entry(("~", "strong"), "within sampling noise", "noise")
    if any(inlined.has_figure_in_parentheses(analysis, row, not where.view) for row in rows):
        yield _Entry(("( )", "strong"), "with inlined library code", "with library")
    if NOTE_MARK in shown:
        yield _Entry(NOTE_MARK, "NVIDIA's note")
    # These two come and go with each move of the cursor, and the line must not.
    if analysis.code.routines and any(row[ROW_KIND] == RowKind.INSTRUCTION for row in rows):
        yield _Entry(("w", "accent"), "writes an input of the cursor's row", "writes its input")
        yield _Entry(("r", "accent"), "reads its result")
    if where.shows is Listing.CALLERS and any(row["is_chosen"] for row in rows):
        yield _Entry(("█", CHOSEN_ROLE), "the chosen launches", "chosen")
        yield _Entry(("█", OTHERS_ROLE), "other launches", "others")
    if findings := sorted(text for text, role in shown if role == "finding"):
        yield _Entry(("".join(findings), "finding"), "finding" + "s" * (len(findings) > 1))


def line(
    rows: Sequence[Row], where: PaneLocation, analysis: ProfileAnalysis, marks: Marks, width: int
) -> Spans:
    """Explain the marks in these rows, with briefer words if room is short."""
    entries = list(_entries(rows, where, analysis, marks))
    if width_of(whole := joined(entry.spans() for entry in entries)) <= width:
        return whole
    return joined(packed(([entry.spans(is_brief=True)] for entry in entries), width))
