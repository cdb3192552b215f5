"""The source pane's place in the code: following the screen's state, moving and going back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ncutui.analysis.aggregation import Row
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.views import loop, opcode
from ncutui.analysis.views.view import View
from ncutui.model.names import short_name
from ncutui.model.text import file_name
from ncutui.ui import messages
from ncutui.ui.environment import environment
from ncutui.ui.jobs import Job
from ncutui.ui.source import bookmark, jumps, notices, selection_mix
from ncutui.ui.source.colouring import Colouring
from ncutui.ui.source.frames import awaits_sass, hot_rows, rows_of
from ncutui.ui.source.location import ColumnSet, JumpTarget, Listing, NumberStyle, PaneLocation
from ncutui.ui.source.marks import Marks
from ncutui.ui.source.number_columns import rank_name, waits_for_sass
from ncutui.ui.source.tables import SourceTables
from ncutui.ui.state import ScreenState
from ncutui.ui.widgets.table_pane import TablePane
from ncutui.ui.widgets.table_spec import TableSpec

# With more instructions, the rows are shown first and learn of their loops a moment later.
_LOOPS_FOUND_AT_ONCE, _SECONDS_BEFORE_LOOPS = 10_000, 0.3


class CodeBrowser(TablePane):
    def __init__(self) -> None:
        super().__init__("source", "3 Source", wraps_detail=False)
        self._style = NumberStyle()
        self._place = PaneLocation(Listing.SOURCE)
        self._listing = Listing.SOURCE  # what the user last chose with `s`
        self._chosen_view: View[ProfileAnalysis] | None = None
        self._last_tree: View[ProfileAnalysis] | None = None  # whose rows are `_folded`
        self._history: list[JumpTarget] = []
        self._hot_rank = -1
        self._hot_title = ""
        self._on_hot_row = False
        self._typed_ahead: Callable[[], None] | None = None
        self._bookmark: bookmark.Bookmark | None = None
        self._folded: set[int] = set()
        self._marks = Marks()
        self._worker = environment(self).new_worker(self)
        self._loop_worker = environment(self).new_worker(self)
        self._colouring = Colouring(environment(self).new_worker(self), self._coloured)

    @property
    def analysis(self) -> ProfileAnalysis:
        assert self.state.analysis
        return self.state.analysis

    def _when_loaded(self, action: Callable[[], None]) -> None:
        """The first key typed while a result loads takes effect when it has."""
        if self.state.analysis:
            action()
        else:
            self._typed_ahead = self._typed_ahead or action

    def press(self, key_id: str) -> None:
        self._when_loaded(partial(super().press, key_id))

    # Following the state.

    def keep_place(self) -> None:
        """The next result is this one captured anew, and opens on the same line."""
        row = self.table.row
        if row and row.get("file") and row.get("line") and not self._place.view:
            text = self.analysis.profile.source(row["file"]).lines or ()
            self._bookmark = bookmark.Bookmark(row["file"], row["line"], text)

    def _landing(self, analysis: ProfileAnalysis) -> tuple[JumpTarget, int]:
        """A view stays open from one result to the next, unless there was nothing else to show."""
        mark, view = self._bookmark, self._chosen_view
        if target := mark and bookmark.find(analysis, mark, self._listing):
            return target, -1
        return (
            (JumpTarget(PaneLocation(view)), -1) if view else jumps.landing(analysis, self._listing)
        )

    def prepare(self, analysis: ProfileAnalysis) -> None:
        shown = self.state.analysis
        if shown and shown.profile is analysis.profile:
            rows_of(analysis, self._place)
        rows_of(analysis, self._landing(analysis)[0].place)
        hot_rows(analysis, self._listing)
        analysis.markers()
        analysis.causes()
        analysis.caused_by_inlined_library()
        if analysis.code.complete and analysis.profile.frame.height <= _LOOPS_FOUND_AT_ONCE:
            analysis.table(loop.VIEW)

    def show(self, state: ScreenState) -> None:
        old, self.state = self.state, state
        self._style = replace(self._style, percent=state.percent)
        if state.analysis is None:
            if old.results != state.results:
                self._typed_ahead = None
            self._worker.cancel()
            self.notice.show(())
            self.set_title()
            self.table.show(TableSpec(when_empty=state.why_empty), 0)
        elif old.analysis is None or old.analysis.profile is not state.analysis.profile:
            self._land()
        elif old.analysis is not state.analysis or old.percent != state.percent:
            self._redraw(old.analysis)
        if (analysis := state.analysis) and analysis is not old.analysis and analysis.code.complete:
            self._loop_worker.start(partial(self._find_loops, analysis))

    def _find_loops(self, analysis: ProfileAnalysis, job: Job) -> None:
        job.pause(_SECONDS_BEFORE_LOOPS)
        analysis.table(loop.VIEW)
        job.deliver(self.describe_again)

    def _land(self) -> None:
        target, rank = self._landing(self.analysis)
        self._history, self._folded, self._bookmark = [], set(), None
        self._arrive(target, rank, fresh=True)
        action, self._typed_ahead = self._typed_ahead, None
        if action:
            action()

    def _redraw(self, old: ProfileAnalysis) -> None:
        options, code = self.analysis.options, self.analysis.code
        if old.options != options:
            self._folded, self._hot_rank, self._hot_title = set(), -1, ""
        rank_arrived = waits_for_sass(options.rank) and code.complete and not old.code.complete
        reranked = old.options.rank != options.rank or (rank_arrived and self._on_hot_row)
        on_hot_row = self._on_hot_row
        self._draw(0 if reranked and self._place.view else None)
        self._on_hot_row = on_hot_row
        if reranked and not self._place.view:
            self._visit_hot(0)

    # Drawing and moving.

    def _table_spec(self) -> TableSpec:
        analysis = self.analysis
        spec = SourceTables(analysis, self._style, self._colouring.line, self._marks, self._folded)
        why = "There is no code to show."
        if awaits_sass(analysis, self._place):
            why = "This appears when disassembling is done."
        elif analysis.options.user_only and analysis.frame().is_empty():
            why = f"None of this is your code. Press {self.key('user_only')} to see all of it."
        return replace(spec.of(self._place), when_empty=why)

    def _draw(self, cursor: int | None, spec: TableSpec | None = None) -> None:
        where, analysis = self._place, self.analysis
        if where.file:
            self._colouring.want(where.file, analysis.profile.source(where.file))
        self.notice.show(notices.above(where, analysis, environment(self).keymap))
        self.table.show(spec or self._table_spec(), cursor)
        self._retitle()

    def _position_title(self) -> str:
        return "" if self._place.view else self._hot_title

    def _retitle(self) -> None:
        where, options = self._place, self.analysis.options
        self.set_title(
            where.view.title
            if where.view
            else ""
            if where.shows is Listing.SOURCE
            else str(where.shows),
            file_name(where.file) if where.file else short_name(where.function or ""),
            where.subset.title if where.subset else "",
            self._position_title(),
            "" if options.rank == "samples" else f"by {rank_name(options.rank)}",
            "" if self._style.columns is ColumnSet.STALLS else f"{self._style.columns} columns",
        )

    def _arrive(self, target: JumpTarget, rank: int | None, fresh: bool = False) -> None:
        """`rank` is the target's among the hot rows, if it was reached as one of them."""
        self._hot_title = (
            "" if rank is None else jumps.hot_title(self.analysis, self._listing, rank)
        )
        self._hot_rank = self._hot_rank if rank is None else rank
        if target.place == self._place and not fresh:
            self.table.move_to(self.table.spec.find(target.row) or 0, centre=True)
            self._retitle()
        else:
            if target.place.view not in (None, self._last_tree):
                self._folded, self._last_tree = set(), target.place.view
            self._place = target.place
            spec = self._table_spec()
            self._draw(spec.find(target.row) or 0, spec)
            self.tell(messages.HintsChanged())
        self._on_hot_row = rank is not None

    def _go(
        self,
        target: JumpTarget | str | None,
        remember: bool = True,
        rank: int | None = None,
        then: Callable[[], None] = lambda: None,
    ) -> None:
        if not isinstance(target, JumpTarget):
            self.say(target or "This line has no instructions of its own.")
            return
        if remember:
            row = self.table.row or {}
            key = {name: row[name] for name in self.table.spec.key if name in row}
            self._history.append(JumpTarget(self._place, key))
        self._chosen_view = target.place.view

        def arrive(_: object = None) -> None:
            self._arrive(target, rank)
            then()

        if target.place == self._place:
            arrive()
        else:
            self._worker.compute(partial(rows_of, self.analysis, target.place), arrive)

    def _visit_hot(self, rank: int) -> None:
        hot = hot_rows(self.analysis, self._listing)
        if hot.is_empty():
            self.say("There are no hot lines in this view.")
            return
        rank = max(0, min(rank, hot.height - 1))
        target = jumps.to_listing(self.analysis, hot.row(rank, named=True), self._listing)
        self._go(target, remember=bool(self._place.view), rank=rank)

    def open_view(self, view: View[ProfileAnalysis]) -> None:
        """The key of the view that is open leaves it again."""

        def toggle() -> None:
            if view is opcode.VIEW and self._place.view is not view:
                selected = self.table.chosen_rows() if self.table.selection else None
                subset = selection_mix.subset(self.analysis, self._place, self.table.row, selected)
                self._go(JumpTarget(PaneLocation(view, subset=subset)))
            elif self._place.view is not view or self._place.function:
                self._go(jumps.to_view(self.table.row, view))
            elif self._history:
                self.go_back()
            else:
                self._visit_hot(0)

        self._when_loaded(toggle)

    def go_to_row(self, row: Row) -> None:
        """Show the code of a row from another pane: a line, an instruction or a function."""
        self._when_loaded(lambda: self._go(jumps.to_listing(self.analysis, row, self._listing)))

    def go_back(self) -> None:
        if self._history:
            self._go(self._history.pop(), remember=False)
        else:
            super().go_back()

    def _coloured(self, lines: range) -> None:
        visible = self.table.visible_rows
        if self._place.file and visible.height and any(line in lines for line in visible["line"]):
            self.table.refresh()

    def cursor_moved(self, row: Row) -> None:
        self._on_hot_row = False
        self.table.refresh_where("address", self._marks.follow_cursor(self.analysis, row))
        if not (self.analysis.code.complete or self.analysis.code.problem):
            shown = jumps.addresses_shown(self.analysis, row, self.table.visible_rows)
            self.tell(messages.CodeWanted(shown))
