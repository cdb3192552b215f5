"""The signs beside a row: findings, changes, NVIDIA's notes, dependencies and branches."""

from collections.abc import Sequence

from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.profile.aggregation import Row
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis
from ncutui.analysis.profile.rows import ROW_KIND, RowKind
from ncutui.analysis.sass.dependencies import dependencies
from ncutui.ui import finding_text
from ncutui.ui.source.table.branch_arrows import BranchLine
from ncutui.ui.widgets.spans import Spans, fit
from ncutui.ui.widgets.table_spec import TableColumn

LINK_WIDTH, ARROW_WIDTH = 2, 2
NOTE_MARK = ("!", "warning")
STATUS_MARKS = {
    "added": ("+", "worse"),
    "removed": ("-", "better"),
    "edited": ("*", "warning"),
    "moved": ("^", "dim"),
}


def _is_about(finding: Finding, row: Row) -> bool:
    kind = row[ROW_KIND]
    if kind in (RowKind.LINE, RowKind.CALLING_LINE):
        return (row["file"], row["line"]) in finding_text.lines_of(finding)
    if kind == RowKind.PTX:
        return finding.address in row["addresses"]
    return bool(
        kind == RowKind.INSTRUCTION and row["address"] and row["address"] == finding.address
    )


class CursorColumn(TableColumn):
    """A narrow column whose signs depend on where the cursor is. It is repainted on its own."""


class Marks:
    """The table asks for these as it draws each row, so a change here needs no new table."""

    def __init__(self) -> None:
        self.findings: Sequence[Finding] = ()
        self._links: dict[int, str] = {}
        self._branch_line = BranchLine()

    def findings_at(self, row: Row) -> list[int]:
        """The indexes of the findings about a line, a line of PTX or an instruction."""
        return [index for index, finding in enumerate(self.findings) if _is_about(finding, row)]

    def note(self, analysis: ProfileAnalysis, row: Row, _: int) -> Spans:
        if found := self.findings_at(row):
            return [finding_text.mark(found[0])]
        if row.get("status") in STATUS_MARKS:
            return [STATUS_MARKS[row["status"]]]
        return [NOTE_MARK] if analysis.markers().of(row) else []

    def link(self, row: Row, _: int) -> Spans:
        return [(self._links.get(row["address"], ""), "accent")]

    def link_and_arrow(self, row: Row, width: int) -> Spans:
        return [*fit(self.link(row, width), LINK_WIDTH, right=True), *self._branch_line.cell(row)]

    def follow_cursor(
        self, analysis: ProfileAnalysis, row: Row, visible: Sequence[int | None]
    ) -> list[int]:
        """`visible` are the addresses on screen. Returns the positions of those with new signs."""

        def signs() -> list[object]:
            line = self._branch_line
            return [at is not None and (self._links.get(at), line.part_at(at)) for at in visible]

        before, self._links, self._branch_line = signs(), {}, BranchLine()
        if row[ROW_KIND] == RowKind.INSTRUCTION and row["address"] is not None:
            writers, readers = dependencies(analysis.code, row["function"], row["address"])
            for address in (writers.keys() | readers.keys()) - {row["address"]}:
                self._links[address] = "w" * (address in writers) + "r" * (address in readers)
            self._branch_line = BranchLine.at(analysis.code, row)
        return [at for at, (old, new) in enumerate(zip(before, signs(), strict=True)) if old != new]
