"""Drawing a `Navigation` into the source pane: its table, its notice and its title."""

from collections.abc import Mapping
from dataclasses import replace

from ncutui.analysis.aggregation import Row
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.model.view_options import CHANGE, SAMPLES
from ncutui.ui.environment import environment
from ncutui.ui.source import notices
from ncutui.ui.source.colouring import Colouring
from ncutui.ui.source.location import ColumnSet, NumberStyle
from ncutui.ui.source.marks import Marks
from ncutui.ui.source.navigation import Navigation
from ncutui.ui.source.tables import SourceTables
from ncutui.ui.widgets.table_pane import TablePane
from ncutui.ui.widgets.table_spec import TableSpec


class Drawing:
    def __init__(self, pane: TablePane) -> None:
        self._pane = pane
        self._colouring = Colouring(environment(pane).new_worker(pane), self._coloured)
        self._file: str | None = None
        self.marks = Marks()
        self.column_set = ColumnSet.STALLS
        # While a finding is shown, its number takes the place of the hot line's in the title.
        self.finding_title = ""

    @property
    def analysis(self) -> ProfileAnalysis:
        assert self._pane.state.analysis
        return self._pane.state.analysis

    def clear(self) -> None:
        self._pane.notice.show(())
        self._pane.set_title()
        self._pane.table.show(TableSpec(when_empty=self._pane.state.why_empty), 0)

    def draw(self, navigation: Navigation, cursor: int | Mapping[str, object] | None) -> None:
        """`cursor` is a row's number, or values that mark it. With None it keeps its row."""
        pane, where, analysis = self._pane, navigation.location, self.analysis
        keymap = environment(pane).keymap
        style = NumberStyle(pane.state.percent, self.column_set)
        tables = SourceTables(analysis, style, self._colouring.line, self.marks, navigation.folded)
        spec = replace(tables.of(where), when_empty=notices.why_empty(where, analysis, keymap))
        self._file = where.file
        if where.file:
            self._colouring.want(where.file, analysis.profile.source(where.file))
        pane.notice.show(notices.above(where, analysis, keymap))
        pane.table.show(spec, spec.find(cursor) or 0 if isinstance(cursor, Mapping) else cursor)
        self.retitle(navigation)

    def retitle(self, navigation: Navigation) -> None:
        position = self.finding_title or navigation.hot_title
        rank = self.analysis.options.rank
        if rank == CHANGE and not self._pane.state.baseline:
            rank = SAMPLES
        self._pane.set_title(*notices.title(navigation.location, position, rank, self.column_set))

    def follow_cursor(self, row: Row) -> None:
        self._pane.table.refresh_where("address", self.marks.follow_cursor(self.analysis, row))

    def _coloured(self, lines: range) -> None:
        visible = self._pane.table.visible_rows
        if self._file and visible.height and any(n in lines for n in visible["line"]):
            self._pane.table.refresh()
