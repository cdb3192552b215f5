"""Moving about in the source pane: it keeps the `Navigation`, and has each new one drawn."""

from collections.abc import Callable
from functools import partial

from ncutui.analysis.aggregation import Row
from ncutui.analysis.profile_analysis import ProfileAnalysis, has_lines
from ncutui.analysis.views import opcode
from ncutui.analysis.views.view import View
from ncutui.ui import messages
from ncutui.ui.environment import environment
from ncutui.ui.source import jumps, opening, selection_mix
from ncutui.ui.source.bookmark import Bookmark
from ncutui.ui.source.drawing import Drawing
from ncutui.ui.source.frames import hot_rows, rows_of
from ncutui.ui.source.location import JumpTarget, Listing, PaneLocation
from ncutui.ui.source.navigation import HotRow, Navigation
from ncutui.ui.source.number_columns import waits_for_sass
from ncutui.ui.widgets.table_pane import TablePane


class Navigator:
    def __init__(self, pane: TablePane, drawing: Drawing) -> None:
        self._pane, self._table, self._drawing = pane, pane.table, drawing
        self._worker = environment(pane).new_worker(pane)
        self.navigation = Navigation()

    @property
    def location(self) -> PaneLocation:
        return self.navigation.location

    @property
    def _analysis(self) -> ProfileAnalysis:
        return self._drawing.analysis

    # From one result, or one set of options, to the next.

    def keep_place(self) -> None:
        """The next result is this one captured anew, and opens on the same line."""
        row = self._table.row
        if row and row.get("file") and row.get("line") and not self.location.view:
            text = self._analysis.profile.source(row["file"]).lines or ()
            self.navigation = self.navigation.bookmarked(Bookmark(row["file"], row["line"], text))

    def unload(self) -> None:
        self.navigation = self.navigation.unloaded()
        self._worker.cancel()
        self._drawing.clear()

    def open_result(self) -> None:
        target, rank = opening.first_target(self._analysis, self.navigation)
        self.navigation = self.navigation.opened(self._analysis.profile)
        self._arrive(target, rank, fresh=True)

    def redraw(self, old: ProfileAnalysis) -> None:
        """The same result, with other options or with more of its SASS."""
        options, code = self._analysis.options, self._analysis.code
        if old.options != options:
            self.navigation = self.navigation.reordered()
        on_hot_row = self.navigation.on_hot_row
        rank_arrived = waits_for_sass(options.rank) and code.complete and not old.code.complete
        reranked = old.options.rank != options.rank or (rank_arrived and on_hot_row)
        self._drawing.draw(self.navigation, 0 if reranked and self.location.view else None)
        self.navigation = self.navigation.with_cursor(on_hot_row)
        if reranked and not self.location.view:
            self.visit_hot(0)

    # Moving.

    def cursor_moved(self) -> None:
        self.navigation = self.navigation.with_cursor(on_hot_row=False)

    def _arrive(self, target: JumpTarget, rank: int | None, fresh: bool = False) -> None:
        """`rank` is the target's among the hot rows, if it was reached as one of them."""
        before, hot = self.navigation, None
        if rank is not None:
            hot = HotRow(rank, jumps.hot_title(self._analysis, before.listing, rank))
        self.navigation = arrived = before.arrived(target.location, hot)
        if target.location == before.location and not fresh:
            self._table.move_to(self._table.spec.find(target.row) or 0, centre=True)
            self._drawing.retitle(arrived)
        else:
            self._drawing.draw(arrived, target.row)
            self._pane.tell(messages.HintsChanged())
        # Placing the cursor has counted as a move, which it is not.
        self.navigation = arrived

    def go(
        self,
        target: JumpTarget | str | None,
        remember: bool = True,
        rank: int | None = None,
        then: Callable[[], None] = lambda: None,
    ) -> None:
        """In place of a target there can be the reason why there is none, which is then said."""
        if not isinstance(target, JumpTarget):
            self._pane.say(target or "This line has no instructions of its own.")
            return
        row = self._table.row or {}
        here = JumpTarget(self.location, {k: row[k] for k in self._table.spec.key if k in row})
        self.navigation = self.navigation.leaving_for(target, here if remember else None)

        def arrive(_: object = None) -> None:
            self._arrive(target, rank)
            then()

        if target.location == self.location:
            arrive()
        else:
            self._worker.compute(partial(rows_of, self._analysis, target.location), arrive)

    def in_listing(self, row: Row) -> JumpTarget | None:
        return jumps.to_listing(self._analysis, row, self.navigation.listing)

    def visit_hot(self, rank: int) -> None:
        hot = hot_rows(self._analysis, self.navigation.listing)
        if hot.is_empty():
            self._pane.say("There are no hot lines in this view.")
            return
        rank = max(0, min(rank, hot.height - 1))
        target = self.in_listing(hot.row(rank, named=True))
        self.go(target, remember=bool(self.location.view), rank=rank)

    def step_back(self) -> None:
        self.navigation, target = self.navigation.stepped_back()
        self.go(target, remember=False)

    def toggle_view(self, view: View[ProfileAnalysis]) -> None:
        """The key of the view that is open leaves it again."""
        where, row = self.location, self._table.row
        if view is opcode.VIEW and where.view is not view:
            selected = self._table.chosen_rows() if self._table.selection else None
            subset = selection_mix.subset(self._analysis, where, row, selected)
            self.go(JumpTarget(PaneLocation(view, subset=subset)))
        elif where.view is not view or where.function:
            self.go(jumps.to_view(row, view))
        elif self.navigation.history:
            self.step_back()
        else:
            self.visit_hot(0)

    def next_listing(self) -> None:
        """The cursor stays on the same code."""
        shows, row, analysis = self.location.shows, self._table.row, self._analysis
        if shows is Listing.SASS and not has_lines(analysis.profile):
            self._pane.say("There is no source to show: the result has no line information.")
            return
        self.navigation = self.navigation.with_next_listing()
        listing = self.navigation.listing
        target = row and jumps.nearest(analysis, row, listing)
        if target and target.location.shows is listing:
            self.navigation = self.navigation.with_rank_for_listing()
            self.go(target, remember=bool(self.location.view))
        else:
            self.visit_hot(0)

    def fold(self, fold: bool) -> bool:
        """Folds or unfolds the cursor's row. Returns whether the table is a tree."""
        view, row = self.location.view, self._table.row
        if not (view and view.tree):
            return False
        if row and row["has_children"] and (row["position"] in self.navigation.folded) != fold:
            self.navigation = self.navigation.with_fold(row["position"], fold)
            self._drawing.draw(self.navigation, None)
        return True
