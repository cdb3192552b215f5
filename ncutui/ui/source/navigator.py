"""Moving about in the source pane: it keeps the `Navigation`, and has each new one drawn."""

from collections.abc import Callable, Mapping
from functools import partial

from ncutui.analysis.profile.aggregation import Row
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis
from ncutui.analysis.views import opcode
from ncutui.analysis.views.registry import VIEWS
from ncutui.analysis.views.view import View
from ncutui.model.view_options import CHANGE, SAMPLES
from ncutui.ui import messages
from ncutui.ui.environment import environment
from ncutui.ui.source import calling
from ncutui.ui.source.drawing import Drawing
from ncutui.ui.source.frames import hot_rows, lacking_listings, rows_of
from ncutui.ui.source.location import JumpTarget, Listing, PaneLocation
from ncutui.ui.source.navigation import jumps, opening, selection_mix, tabs
from ncutui.ui.source.navigation.bookmark import Bookmark
from ncutui.ui.source.navigation.navigation import HotRow, Navigation
from ncutui.ui.source.table.number_columns import waits_for_sass
from ncutui.ui.widgets.table_pane import TablePane
from ncutui.ui.widgets.tabs import stepped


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
        self._drawing.clear(self.navigation)

    def open_result(self) -> None:
        target, rank = opening.first_target(self._analysis, self.navigation)
        on_host = calling.opens_on_them(self._analysis)
        self.navigation = self.navigation.for_source(on_host).opened(self._analysis.profile)
        self._arrive(target, rank, fresh=True)

    def redraw(self, old: ProfileAnalysis) -> None:
        """Draw the same result again, under other options or with more of its SASS."""
        options, code = self._analysis.options, self._analysis.code
        if old.options != options:
            self.navigation = self.navigation.reordered()
        on_hot_row = self.navigation.on_hot_row
        rank_arrived = waits_for_sass(options.rank) and code.complete and not old.code.complete
        reranked = old.options.rank != options.rank or (rank_arrived and on_hot_row)
        cursor = 0 if reranked and self.location.view else self._place_in_new_ptx(old)
        self._drawing.draw(self.navigation, cursor)
        self.navigation = self.navigation.with_cursor(on_hot_row)
        if reranked and self.location.shows is Listing.CALLERS:
            # Only the kernel's own code can be ranked by a stall or a counter.
            if options.rank not in (SAMPLES, CHANGE):
                self.next_listing()
        elif reranked and not self.location.view:
            self.visit_hot(0)

    def _place_in_new_ptx(self, old: ProfileAnalysis) -> Mapping[str, object] | None:
        """Where the cursor goes when PTX arrives: from a line's placeholder to its hottest row."""
        row, is_new = self._table.row, old.code is not self._analysis.code
        if not (is_new and self.location.shows is Listing.PTX and row and not row["opcodes"]):
            return None
        target = jumps.to_listing(self._analysis, row, Listing.PTX)
        return target.row if target else None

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
        """Jump to a target. If there is a reason in place of a target, say that instead."""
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

    def visit_hot(self, rank: int, remember: bool = True) -> None:
        hot = hot_rows(self._analysis, self.navigation.listing)
        if hot.is_empty():
            self._pane.say("There are no hot lines in this view.")
            return
        rank = max(0, min(rank, hot.height - 1))
        target = self.in_listing(hot.row(rank, named=True))
        self.go(target, remember=remember and bool(self.location.view), rank=rank)

    def step_back(self) -> None:
        self.navigation, target = self.navigation.stepped_back()
        self.go(target, remember=False)

    def toggle_view(self, view: View[ProfileAnalysis]) -> None:
        """Open a view, or leave it if it is open. A view that the result opened on stays."""
        where, row = self.location, self._table.row
        if view is opcode.VIEW and where.view is not view:
            selected = self._table.chosen_rows() if self._table.selection else None
            subset = selection_mix.subset(self._analysis, where, row, selected)
            self.go(JumpTarget(PaneLocation(view, subset=subset)))
        elif where.view is not view or where.function:
            self.go(jumps.to_view(row, view))
        elif self.navigation.chosen_view is not view:
            self.navigation = self.navigation.leaving_for(JumpTarget(where), None)
        elif self.navigation.history:
            self.step_back()
        else:
            self.visit_hot(0)

    def open_tab(self, name: str) -> None:
        """Open a tab. Going back leads to the listing, however many tabs were passed."""
        where = self.location
        if name != tabs.LISTING:
            target = jumps.to_view(self._table.row, VIEWS[name])
            if target.location != where:
                self.go(target, remember=not where.view)
        elif where.view:
            self.navigation, left = self.navigation.back_to_listing()
            if left:
                self.go(left, remember=False)
            else:
                self.visit_hot(0, remember=False)

    def step_tab(self, step: int) -> None:
        """Open the next or the previous tab. The listing is skipped if the result has no code."""
        names = [tab.name for tab in tabs.TABS]
        name = stepped(names, tabs.tab_of(self.location), step)
        if name == tabs.LISTING and hot_rows(self._analysis, self.navigation.listing).is_empty():
            name = stepped(names, name, step)
        self.open_tab(name)

    def with_next_listing(self) -> Navigation:
        return self.navigation.with_next_listing(lacking_listings(self._analysis))

    def next_listing(self) -> None:
        following = self.with_next_listing()
        if following.listing is self.location.shows:
            self._pane.say("There is no source to show: the result has no line information.")
            return
        self.navigation = following
        # Finding the cursor's place in a listing can need all its rows, as ranking them does.
        rank_rows = partial(hot_rows, self._analysis, following.listing)
        self._worker.compute(rank_rows, lambda _: self._turn_to_listing())

    def _turn_to_listing(self) -> None:
        """Show another listing, with the cursor on the same code."""
        row, listing = self._table.row, self.navigation.listing
        if Listing.CALLERS in (listing, self.location.shows):
            home, rank = jumps.landing(self._analysis, listing)
            self.go(home, remember=bool(self.location.view), rank=rank)
            return
        target = row and jumps.nearest(self._analysis, row, listing)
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
