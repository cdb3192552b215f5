"""The source pane's state and keys."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial

import polars as pl

from ncutui.analysis.aggregation import Row
from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.findings.gaps import unreadable_sass
from ncutui.analysis.launches import representative
from ncutui.analysis.profile_analysis import ProfileAnalysis, has_lines
from ncutui.analysis.views import opcode
from ncutui.analysis.views.view import View
from ncutui.model.names import short_name
from ncutui.model.text import file_name
from ncutui.ui import finding_text, messages
from ncutui.ui.environment import environment
from ncutui.ui.keys import following
from ncutui.ui.source import bookmark, commentary, files, jumps, notices, selection_mix
from ncutui.ui.source.colouring import Colouring
from ncutui.ui.source.finding_tour import FindingTour
from ncutui.ui.source.frames import awaits_sass, hot_rows, rows_of
from ncutui.ui.source.marks import Marks
from ncutui.ui.source.number_columns import rank_name, ranks, waits_for_sass
from ncutui.ui.source.place import ColumnSet, JumpTarget, Listing, Look, Place
from ncutui.ui.source.tables import SourceTables
from ncutui.ui.state import ScreenState
from ncutui.ui.widgets.dialogs import Picker, Prompt
from ncutui.ui.widgets.note import wrap
from ncutui.ui.widgets.spans import Spans
from ncutui.ui.widgets.table_pane import TablePane
from ncutui.ui.widgets.table_spec import TableSpec


class SourcePane(TablePane):
    def __init__(self) -> None:
        super().__init__("source", "3 Source", wraps_detail=False)
        self._look = Look()
        self._place = Place(Listing.SOURCE)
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
        self._tour = FindingTour()
        self._worker = environment(self).new_worker(self)
        self._colouring = Colouring(environment(self).new_worker(self), self._coloured)
        self.table.when_sorted = self._rank_by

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
        return (JumpTarget(Place(view)), -1) if view else jumps.landing(analysis, self._listing)

    def prepare(self, analysis: ProfileAnalysis) -> None:
        shown = self.state.analysis
        if shown and shown.profile is analysis.profile:
            rows_of(analysis, self._place)
        rows_of(analysis, self._landing(analysis)[0].place)
        hot_rows(analysis, self._listing)
        analysis.markers()
        analysis.causes()

    def show(self, state: ScreenState) -> None:
        old, self.state = self.state, state
        self._look = replace(self._look, percent=state.percent)
        if old.results != state.results:
            self._tour = FindingTour()
            self.detail.remove_class("-finding")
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
        self._marks.findings = state.findings.findings if state.findings else ()
        if state.analysis and (old.findings is not state.findings or old.analysis is None):
            self._findings_arrived()

    def _findings_arrived(self) -> None:
        """Without samples there is nothing else to say beneath the table."""
        self.table.refresh()
        if self._tour.awaited and self.state.findings:
            self._step_to_finding(self._tour.awaited)
        elif self._marks.findings and not self.analysis.total()["samples"]:
            self._tell_of_finding(0)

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
        spec = SourceTables(analysis, self._look, self._colouring.line, self._marks, self._folded)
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
            self._tour.title(len(self._marks.findings)) or ("" if where.view else self._hot_title),
            "" if options.rank == "samples" else f"by {rank_name(options.rank)}",
            "" if self._look.columns is ColumnSet.STALLS else f"{self._look.columns} columns",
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
                self._go(JumpTarget(Place(view, subset=subset)))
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
        if self._tour.leave(self._place, self.table.cursor):
            self._tell_of_finding(None)
        if not (self.analysis.code.complete or self.analysis.code.problem):
            shown = jumps.addresses_shown(self.analysis, row, self.table.visible_rows)
            self.tell(messages.CodeWanted(shown))

    # Words.

    def describe(self, row: Row) -> Sequence[Spans]:
        width, lines = self.detail.size
        if (finding := self.current_finding()) and self._tour.shown is not None:
            paragraphs = finding_text.paragraphs(self._tour.shown, finding)
            return [paragraphs[0], *(line for text in paragraphs[1:] for line in wrap(text, width))]
        return commentary.beneath(row, self.analysis, environment(self).keymap, width, lines)

    def on_resize(self) -> None:
        if row := self.table.row:
            self.detail.show(self.describe(row))

    def describe_fully(self, row: Row) -> Sequence[Spans]:
        keymap = environment(self).keymap
        notes = [
            *notices.about(row, self.analysis),
            *notices.above(self._place, self.analysis, keymap),
        ]
        indexes = self._marks.findings_at(row) if self._tour.shown is None else [self._tour.shown]
        findings = (finding_text.paragraphs(at, self._marks.findings[at]) for at in indexes)
        return [
            *(paragraph for paragraphs in findings for paragraph in (*paragraphs, [])),
            *commentary.in_full(row, self.analysis, keymap),
            *([[], *notes] if notes else []),
        ]

    def total_of(self, rows: pl.DataFrame) -> Spans:
        return commentary.total(rows, self.analysis)

    def hints(self) -> Sequence[tuple[str, str]]:
        return notices.hints(self._place, bool(self._marks.findings), self._tour.shown is not None)

    # Findings.

    def current_finding(self) -> Finding | None:
        return None if self._tour.shown is None else self._marks.findings[self._tour.shown]

    def _tell_of_finding(self, index: int | None) -> None:
        self._tour.show(index, self._place, self.table.cursor)
        self.detail.set_class(index is not None, "-finding")
        self._retitle()
        self.on_resize()
        self.tell(messages.HintsChanged())

    def go_to_finding(self, index: int) -> None:
        """A finding about the launch's shape has no place, so the cursor stays."""

        def go() -> None:
            row = asdict(self._marks.findings[index])
            self._tour.last = index
            arrived = partial(self._tell_of_finding, index)
            if target := jumps.to_listing(self.analysis, row, self._listing):
                self._go(target, then=arrived)
            else:
                arrived()

        self._when_loaded(go)

    def _step_to_finding(self, step: int) -> None:
        found = self.state.findings
        self._tour.awaited = 0 if found else step
        if found and found.findings:
            self.go_to_finding(self._tour.following(step, len(found.findings)))
        elif found:
            self.say(" ".join(filter(None, ["There are no findings.", found.fuller_capture])))
        elif representative(self.state.results) is None:
            self.say("Findings are of one kernel: choose one in the list.")

    def do_next_finding(self) -> None:
        self._step_to_finding(1)

    def do_previous_finding(self) -> None:
        self._step_to_finding(-1)

    # Keys.

    def do_hottest(self) -> None:
        self._visit_hot(0)

    def do_next_hot(self) -> None:
        self._visit_hot(self._hot_rank + 1)

    def do_previous_hot(self) -> None:
        self._visit_hot(self._hot_rank - 1)

    def do_sass(self) -> None:
        shows, row, analysis = self._place.shows, self.table.row, self.analysis
        if shows is Listing.SASS and not has_lines(analysis.profile):
            self.say("There is no source to show: the result has no line information.")
            return
        self._listing = following(shows) if isinstance(shows, Listing) else Listing.SASS
        target = row and jumps.nearest(analysis, row, self._listing)
        if target and target.place.shows is self._listing:
            self._hot_rank = -1 if Listing.SASS in (shows, self._listing) else self._hot_rank
            self._go(target, remember=bool(self._place.view))
        else:
            self._visit_hot(0)

    def do_enter(self) -> None:
        if row := self.table.row:
            self._go(jumps.into(self.analysis, self._place, row, self._listing))

    def do_cause(self) -> None:
        analysis, row = self.analysis, self.table.row
        if row and (cause := analysis.cause_of(row)):
            shows = self._place.shows
            listing = shows if isinstance(shows, Listing) else self._listing
            self._go(jumps.to_cause(analysis, row, cause, listing))
        elif analysis.code.problem:
            self.say(str(unreadable_sass(analysis.code.problem)), "warning")
        elif not analysis.code.complete:
            self.say("Still disassembling; the cause will appear beneath the table.")
        else:
            self.say("No stall here has a known cause elsewhere.")

    def _fold(self, fold: bool) -> bool:
        """Returns whether this is a tree."""
        view, row = self._place.view, self.table.row
        if not (view and view.tree):
            return False
        if row and row["has_children"] and (row["position"] in self._folded) != fold:
            self._folded ^= {row["position"]}
            self._draw(None)
        return True

    def do_left(self) -> None:
        if not self._fold(True):
            super().do_left()

    def do_right(self) -> None:
        if not self._fold(False):
            super().do_right()

    def do_columns(self) -> None:
        self._look = replace(self._look, columns=following(self._look.columns))
        self._draw(None)
        counted = self.analysis.total()["inst_executed"] is not None
        if self._look.columns is not ColumnSet.STALLS and not counted:
            self.say("No source counters. Capture with `--section SourceCounters`.", "warning")

    def _rank_by(self, column: str) -> None:
        if self.state.analysis and column in ranks(self.analysis).values():
            self.tell(messages.RankChosen(column))

    def do_rank(self) -> None:
        choices = ranks(self.analysis)
        picker = Picker("Rank lines by", list(choices), rank_name(self.analysis.options.rank))
        self.ask(picker, lambda name: self._rank_by(choices[name]))

    def do_go_to(self) -> None:
        def go(text: str) -> None:
            self._go(jumps.typed(self.analysis, self._place, text, self._listing))

        by_address = self._place.shows is Listing.SASS
        prompt = Prompt("Go to address" if by_address else "Go to line, or FILE:LINE")
        self.ask(prompt, lambda text: self._when_loaded(partial(go, text)))

    def do_edit(self) -> None:
        files.edit(self, self.analysis.profile)

    def do_locate(self) -> None:
        files.locate(self)
