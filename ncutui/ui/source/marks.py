"""The signs beside a row: findings, changes, NVIDIA's notes, dependencies and branches."""

from collections.abc import Sequence

from ncutui.analysis.aggregation import Row
from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.sass.dependencies import dependencies
from ncutui.analysis.views.view import ROW_KIND, RowKind
from ncutui.ui import finding_text
from ncutui.ui.source import branch_arrows
from ncutui.ui.source.branch_arrows import BranchLine
from ncutui.ui.widgets.spans import Spans
from ncutui.ui.widgets.table_spec import TableColumn

NOTE_MARK = ("!", "warning")
STATUS_MARKS = {
    "added": ("+", "worse"),
    "removed": ("-", "better"),
    "edited": ("*", "warning"),
    "moved": ("^", "dim"),
}


def _is_about(finding: Finding, row: Row) -> bool:
    kind = row[ROW_KIND]
    if kind == RowKind.LINE:
        return (row["file"], row["line"]) in finding_text.lines_of(finding)
    if kind == RowKind.PTX:
        return finding.address in row["addresses"]
    return bool(
        kind == RowKind.INSTRUCTION and row["address"] and row["address"] == finding.address
    )


class Marks:
    """The table asks it as each row is drawn, so a change here needs no new table."""

    def __init__(self) -> None:
        self.findings: Sequence[Finding] = ()
        self._links: dict[int, str] = {}
        self.branch_line = BranchLine()
        # Only the SASS listing has this column, since only there do rows come in address order.
        self.arrows = TableColumn(
            "", branch_arrows.WIDTH, lambda row, _: self.branch_line.cell(row)
        )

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

    def follow_cursor(self, analysis: ProfileAnalysis, row: Row) -> set[int]:
        """Returns the addresses whose sign has changed."""
        old, self._links = self._links, {}
        if row[ROW_KIND] == RowKind.INSTRUCTION and row["address"] is not None:
            writers, readers = dependencies(analysis.code, row["function"], row["address"])
            for address in (writers.keys() | readers.keys()) - {row["address"]}:
                self._links[address] = "w" * (address in writers) + "r" * (address in readers)
        return {address for address, _ in old.items() ^ self._links.items()}
