"""The source pane: it turns keys and the screen's state into a `Navigation`, and draws that."""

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
from ncutui.model.view_options import CHANGE, SAMPLES
from ncutui.ui import finding_text, messages
from ncutui.ui.environment import environment
from ncutui.ui.keys import following
from ncutui.ui.source import commentary, files, inlined, jumps, notices, opening, selection_mix
from ncutui.ui.source.bookmark import Bookmark
from ncutui.ui.source.colouring import Colouring
from ncutui.ui.source.finding_tour import FindingTour
from ncutui.ui.source.frames import hot_rows, rows_of
from ncutui.ui.source.location import ColumnSet, JumpTarget, Listing, NumberStyle, PaneLocation
from ncutui.ui.source.marks import Marks
from ncutui.ui.source.navigation import HotRow, Navigation
from ncutui.ui.source.number_columns import rank_name, ranks, waits_for_sass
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
        self._navigation = Navigation()
        self._tour = FindingTour()
        self._column_set = ColumnSet.STALLS
        self._typed_ahead: Callable[[], None] | None = None
        self._marks = Marks()
        self._worker = environment(self).new_worker(self)
        self._loop_worker = environment(self).new_worker(self)
        self._colouring = Colouring(environment(self).new_worker(self), self._coloured)
        self.table.when_sorted = self._rank_by
        self.detail.when_resized = self.describe_again

    @property
    def analysis(self) -> ProfileAnalysis:
        assert self.state.analysis
        return self.state.analysis

    @property
    def _location(self) -> PaneLocation:
        return self._navigation.location

    def _when_loaded(self, action: Callable[[], None]) -> None:
        """The first key typed while a result loads takes effect when it has."""
        if self.state.analysis:
            action()
        else:
            self._typed_ahead = self._typed_ahead or action

    def press(self, key_id: str) -> None:
        self._when_loaded(partial(super().press, key_id))

    # Following the state.

    def prepare(self, analysis: ProfileAnalysis) -> None:
        opening.prepare(analysis, self._navigation)

    def keep_place(self) -> None:
        """The next result is this one captured anew, and opens on the same line."""
        row = self.table.row
        if row and row.get("file") and row.get("line") and not self._location.view:
            text = self.analysis.profile.source(row["file"]).lines or ()
            self._navigation = self._navigation.bookmarked(Bookmark(row["file"], row["line"], text))

    def show(self, state: ScreenState) -> None:
        old, self.state, analysis = self.state, state, state.analysis
        self._marks.findings = state.findings.findings if state.findings else ()
        if old.results != state.results:
            self._tour = FindingTour()
            self.detail.remove_class("-finding")
        if analysis is None:
            self._unload(forget_keys=old.results not in ((), state.results))
            return
        if old.analysis is None or old.analysis.profile is not analysis.profile:
            self._open_result()
        elif old.analysis is not analysis or old.percent != state.percent:
            self._redraw(old.analysis)
        if analysis is not old.analysis and analysis.code.complete:
            self._loop_worker.start(partial(opening.find_loops, analysis, self.describe_again))
        if old.findings is not state.findings or old.analysis is None:
            self._findings_arrived()

    def _unload(self, forget_keys: bool) -> None:
        self._navigation = self._navigation.unloaded()
        if forget_keys:
            self._typed_ahead = None
        self._worker.cancel()
        self.notice.show(())
        self.set_title()
        self.table.show(TableSpec(when_empty=self.state.why_empty), 0)

    def _open_result(self) -> None:
        target, rank = opening.first_target(self.analysis, self._navigation)
        self._navigation = self._navigation.opened(self.analysis.profile)
        self._arrive(target, rank, fresh=True)
        action, self._typed_ahead = self._typed_ahead, None
        if action:
            action()

    def _redraw(self, old: ProfileAnalysis) -> None:
        options, code = self.analysis.options, self.analysis.code
        if old.options != options:
            self._navigation = self._navigation.reordered()
        on_hot_row = self._navigation.on_hot_row
        rank_arrived = waits_for_sass(options.rank) and code.complete and not old.code.complete
        reranked = old.options.rank != options.rank or (rank_arrived and on_hot_row)
        self._draw(0 if reranked and self._location.view else None)
        self._navigation = self._navigation.with_cursor(on_hot_row)
        if reranked and not self._location.view:
            self._visit_hot(0)

    # Drawing.

    def _table_spec(self) -> TableSpec:
        style = NumberStyle(self.state.percent, self._column_set)
        folded = self._navigation.folded
        tables = SourceTables(self.analysis, style, self._colouring.line, self._marks, folded)
        why = notices.why_empty(self._location, self.analysis, environment(self).keymap)
        return replace(tables.of(self._location), when_empty=why)

    def _draw(self, cursor: int | None, spec: TableSpec | None = None) -> None:
        where, analysis = self._location, self.analysis
        if where.file:
            self._colouring.want(where.file, analysis.profile.source(where.file))
        self.notice.show(notices.above(where, analysis, environment(self).keymap))
        self.table.show(spec or self._table_spec(), cursor)
        self._retitle()

    def _retitle(self) -> None:
        position = self._tour.title(len(self._marks.findings)) or self._navigation.hot_title
        rank = self.analysis.options.rank
        if rank == CHANGE and not self.state.baseline:
            rank = SAMPLES
        self.set_title(*notices.title(self._location, position, rank, self._column_set))

    def _coloured(self, lines: range) -> None:
        visible = self.table.visible_rows
        if self._location.file and visible.height and any(n in lines for n in visible["line"]):
            self.table.refresh()

    def cursor_moved(self, row: Row) -> None:
        self._navigation = self._navigation.with_cursor(on_hot_row=False)
        self.table.refresh_where("address", self._marks.follow_cursor(self.analysis, row))
        if not (self.analysis.code.complete or self.analysis.code.problem):
            shown = jumps.addresses_shown(self.analysis, row, self.table.visible_rows)
            self.tell(messages.CodeWanted(shown))
        if self._tour.has_left(self._location, self.table.cursor):
            self._tell_of_finding(None)

    # Moving.

    def _arrive(self, target: JumpTarget, rank: int | None, fresh: bool = False) -> None:
        """`rank` is the target's among the hot rows, if it was reached as one of them."""
        before, hot = self._navigation, None
        if rank is not None:
            hot = HotRow(rank, jumps.hot_title(self.analysis, before.listing, rank))
        self._navigation = arrived = before.arrived(target.location, hot)
        if target.location == before.location and not fresh:
            self.table.move_to(self.table.spec.find(target.row) or 0, centre=True)
            self._retitle()
        else:
            spec = self._table_spec()
            self._draw(spec.find(target.row) or 0, spec)
            self.tell(messages.HintsChanged())
        # Placing the cursor has counted as a move, which it is not.
        self._navigation = arrived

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
        row = self.table.row or {}
        here = JumpTarget(self._location, {k: row[k] for k in self.table.spec.key if k in row})
        self._navigation = self._navigation.leaving_for(target, here if remember else None)

        def arrive(_: object = None) -> None:
            self._arrive(target, rank)
            then()

        if target.location == self._location:
            arrive()
        else:
            self._worker.compute(partial(rows_of, self.analysis, target.location), arrive)

    def _in_listing(self, row: Row) -> JumpTarget | None:
        return jumps.to_listing(self.analysis, row, self._navigation.listing)

    def _visit_hot(self, rank: int) -> None:
        hot = hot_rows(self.analysis, self._navigation.listing)
        if hot.is_empty():
            self.say("There are no hot lines in this view.")
            return
        rank = max(0, min(rank, hot.height - 1))
        target = self._in_listing(hot.row(rank, named=True))
        self._go(target, remember=bool(self._location.view), rank=rank)

    def open_view(self, view: View[ProfileAnalysis]) -> None:
        """The key of the view that is open leaves it again."""

        def toggle() -> None:
            where, row = self._location, self.table.row
            if view is opcode.VIEW and where.view is not view:
                selected = self.table.chosen_rows() if self.table.selection else None
                subset = selection_mix.subset(self.analysis, where, row, selected)
                self._go(JumpTarget(PaneLocation(view, subset=subset)))
            elif where.view is not view or where.function:
                self._go(jumps.to_view(row, view))
            elif self._navigation.history:
                self.go_back()
            else:
                self._visit_hot(0)

        self._when_loaded(toggle)

    def go_to_row(self, row: Row) -> None:
        """Show the code of a row from another pane: a line, an instruction or a function."""
        self._when_loaded(lambda: self._go(self._in_listing(row)))

    def go_back(self) -> None:
        if self._navigation.history:
            self._navigation, target = self._navigation.stepped_back()
            self._go(target, remember=False)
        else:
            super().go_back()

    # Words.

    def describe(self, row: Row) -> Sequence[Spans]:
        width, lines = self.detail.size
        if (finding := self.current_finding()) and self._tour.shown is not None:
            paragraphs = finding_text.paragraphs(self._tour.shown, finding)
            return [paragraphs[0], *(line for text in paragraphs[1:] for line in wrap(text, width))]
        keymap, offers_callers = environment(self).keymap, self._location.shows is Listing.SOURCE
        return commentary.beneath(row, self.analysis, keymap, width, lines, offers_callers)

    def describe_fully(self, row: Row) -> Sequence[Spans]:
        keymap = environment(self).keymap
        notes = [
            *notices.about(row, self.analysis),
            *notices.above(self._location, self.analysis, keymap),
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
        return notices.hints(
            self._location, bool(self._marks.findings), self._tour.shown is not None
        )

    # Findings.

    def current_finding(self) -> Finding | None:
        return None if self._tour.shown is None else self._marks.findings[self._tour.shown]

    def _findings_arrived(self) -> None:
        """Without samples there is nothing else to say beneath the table."""
        self.table.refresh()
        if self._tour.awaited and self.state.findings:
            self._step_to_finding(self._tour.awaited)
        elif self._marks.findings and not self.analysis.total()["samples"]:
            self._tell_of_finding(0)

    def _tell_of_finding(self, index: int | None) -> None:
        self._tour = self._tour.showing(index, self._location, self.table.cursor)
        self.detail.set_class(index is not None, "-finding")
        self._retitle()
        self.describe_again()
        self.tell(messages.HintsChanged())

    def go_to_finding(self, index: int) -> None:
        """A finding about the launch's shape has no place, so the cursor stays."""

        def go() -> None:
            row = asdict(self._marks.findings[index])
            self._tour = self._tour.heading_for(index)
            arrived = partial(self._tell_of_finding, index)
            if target := self._in_listing(row):
                self._go(target, then=arrived)
            else:
                arrived()

        self._when_loaded(go)

    def _step_to_finding(self, step: int) -> None:
        found = self.state.findings
        self._tour = self._tour.awaiting(0 if found else step)
        if found and found.findings:
            self.go_to_finding(self._tour.following(step, len(found.findings)))
        elif found:
            self.say(
                " ".join(filter(None, ["There are no findings.", found.note, found.fuller_capture]))
            )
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
        self._visit_hot(self._navigation.hot.rank + 1)

    def do_previous_hot(self) -> None:
        self._visit_hot(self._navigation.hot.rank - 1)

    def do_sass(self) -> None:
        shows, row, analysis = self._location.shows, self.table.row, self.analysis
        if shows is Listing.SASS and not has_lines(analysis.profile):
            self.say("There is no source to show: the result has no line information.")
            return
        self._navigation = self._navigation.with_next_listing()
        listing = self._navigation.listing
        target = row and jumps.nearest(analysis, row, listing)
        if target and target.location.shows is listing:
            self._navigation = self._navigation.with_rank_for_listing()
            self._go(target, remember=bool(self._location.view))
        else:
            self._visit_hot(0)

    def do_enter(self) -> None:
        if not (row := self.table.row):
            return
        in_source = self._location.shows is Listing.SOURCE
        callers = inlined.caller_choices(self.analysis, row) if in_source else {}
        if len(callers) > 1:
            picker = Picker("Go to a caller", list(callers))
            self.ask(picker, lambda words: self.go_to_row(callers[words]))
        elif callers:
            self.go_to_row(*callers.values())
        else:
            self._go(jumps.into(self.analysis, self._location, row, self._navigation.listing))

    def do_cause(self) -> None:
        analysis, row = self.analysis, self.table.row
        if target := row and jumps.to_cause(analysis, row, self._navigation.shown_listing):
            self._go(target)
        elif analysis.code.problem:
            self.say(str(unreadable_sass(analysis.code.problem)), "warning")
        elif not analysis.code.complete:
            self.say("Still disassembling; the cause will appear beneath the table.")
        else:
            self.say("No stall here has a known cause elsewhere.")

    def _fold(self, fold: bool) -> bool:
        """Returns whether this is a tree."""
        view, row = self._location.view, self.table.row
        if not (view and view.tree):
            return False
        if row and row["has_children"] and (row["position"] in self._navigation.folded) != fold:
            self._navigation = self._navigation.with_fold(row["position"], fold)
            self._draw(None)
        return True

    def do_left(self) -> None:
        if not self._fold(True):
            super().do_left()

    def do_right(self) -> None:
        if not self._fold(False):
            super().do_right()

    def do_columns(self) -> None:
        self._column_set = following(self._column_set)
        self._draw(None)
        counted = self.analysis.total()["inst_executed"] is not None
        if self._column_set is not ColumnSet.STALLS and not counted:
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
            self._go(jumps.typed(self.analysis, self._location, text, self._navigation.listing))

        by_address = self._location.shows is Listing.SASS
        prompt = Prompt("Go to address" if by_address else "Go to line, or FILE:LINE")
        self.ask(prompt, lambda text: self._when_loaded(partial(go, text)))

    def do_edit(self) -> None:
        files.edit(self, self.analysis.profile)

    def do_locate(self) -> None:
        files.locate(self)
