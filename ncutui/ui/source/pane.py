"""The source pane: it hands the screen's state and the user's keys to its parts."""

from collections.abc import Callable, Sequence
from functools import partial

import polars as pl
from textual import events

from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.findings.gaps import unreadable_sass
from ncutui.analysis.profile.aggregation import Row
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis
from ncutui.analysis.views.view import View
from ncutui.ui import finding_text, messages
from ncutui.ui.environment import environment
from ncutui.ui.keys import following
from ncutui.ui.source import calling, files, inlined, notices
from ncutui.ui.source.detail import calling_words, commentary, finding_lines
from ncutui.ui.source.drawing import Drawing
from ncutui.ui.source.finding_guide import FindingGuide
from ncutui.ui.source.location import ColumnSet, JumpTarget, Listing
from ncutui.ui.source.navigation import jumps, opening
from ncutui.ui.source.navigator import Navigator
from ncutui.ui.source.table.number_columns import ranks
from ncutui.ui.state import ScreenState
from ncutui.ui.widgets.dialogs import Picker, Prompt
from ncutui.ui.widgets.spans import Spans
from ncutui.ui.widgets.table_pane import TablePane

_LABEL = "3 Source"
# The styles let the words beneath the table grow to this many lines for a finding.
_FINDING_LINES = 8


class SourcePane(TablePane):
    def __init__(self) -> None:
        super().__init__("source", _LABEL, wraps_detail=False)
        self.drawing = Drawing(self, _LABEL)
        self._navigator = Navigator(self, self.drawing)
        self._guide = FindingGuide(self, self.drawing, self._navigator)
        self._typed_ahead: Callable[[], None] | None = None
        self._loop_worker = environment(self).new_worker(self)
        self.table.when_sorted = self._rank_by
        self.detail.when_resized = self._detail_resized

    @property
    def analysis(self) -> ProfileAnalysis:
        return self.drawing.analysis

    def _when_loaded(self, action: Callable[[], None]) -> None:
        """Run an action now, or else once the result has loaded.

        Only the first such key is kept.
        """
        if self.state.analysis:
            action()
        else:
            self._typed_ahead = self._typed_ahead or action

    def press(self, key_id: str) -> None:
        self._when_loaded(partial(super().press, key_id))

    # Following the state.

    def prepare(self, analysis: ProfileAnalysis) -> None:
        opening.prepare(analysis, self._navigator.navigation)

    def keep_place(self) -> None:
        self._navigator.keep_place()

    def show(self, state: ScreenState) -> None:
        old, self.state, analysis = self.state, state, state.analysis
        self.drawing.marks.findings = state.findings.findings if state.findings else ()
        if old.results != state.results:
            self._guide.forget()
        if analysis is None:
            if old.results not in ((), state.results):
                self._typed_ahead = None
            self._navigator.unload()
            return
        if old.analysis is None or old.analysis.profile is not analysis.profile:
            self._navigator.open_result()
            action, self._typed_ahead = self._typed_ahead, None
            if action:
                action()
        elif old.analysis is not analysis or old.percent != state.percent:
            self._navigator.redraw(old.analysis)
        if analysis is not old.analysis and analysis.code.complete:
            self._loop_worker.start(partial(opening.find_loops, analysis, self.describe_again))
        if old.findings is not state.findings or old.analysis is None:
            self._guide.findings_arrived()

    def cursor_moved(self, row: Row) -> None:
        self._navigator.cursor_moved()
        self.drawing.follow_cursor(row)
        if not (self.analysis.code.complete or self.analysis.code.problem):
            shown = jumps.addresses_shown(self.analysis, row, self.table.visible_rows)
            self.tell(messages.CodeWanted(shown))
        self._guide.cursor_moved()

    def set_active(self, active: bool) -> None:
        super().set_active(active)
        self.drawing.strip.redraw()

    def on_resize(self) -> None:
        self.drawing.fit_to_size()

    def _detail_resized(self) -> None:
        """Follow a change in the height of the details, which changes the table's visible rows."""
        self.describe_again()
        self.call_after_refresh(self.drawing.update_legend)

    def on_click(self, event: events.Click) -> None:
        if name := self.drawing.strip.clicked(event):
            self._when_loaded(partial(self._navigator.open_tab, name))

    # What other panes ask.

    def open_view(self, view: View[ProfileAnalysis]) -> None:
        self._when_loaded(partial(self._navigator.toggle_view, view))

    def go_to_row(self, row: Row) -> None:
        """Show the code of a row from another pane: a line, an instruction or a function."""
        self._when_loaded(lambda: self._navigator.go(self._navigator.in_listing(row)))

    def go_to_finding(self, index: int) -> None:
        self._when_loaded(partial(self._guide.go_to, index))

    def current_finding(self) -> Finding | None:
        return self._guide.finding

    # Words.

    def describe_again(self) -> None:
        """Rewrite the text beneath the table. A finding is shown even if the table has no rows."""
        if (finding := self._guide.finding) and (index := self._guide.shown) is not None:
            width, key = self.detail.size.width, self.key("describe")
            self.detail.show(finding_lines.fitted(index, finding, width, _FINDING_LINES, key))
        else:
            super().describe_again()

    def describe(self, row: Row) -> Sequence[Spans]:
        keymap, (width, lines) = environment(self).keymap, self.detail.size
        if calling.is_calling_line(row):
            return calling_words.beneath(row, self.analysis, keymap, width, lines)
        offers_callers = self._navigator.location.shows is Listing.SOURCE
        return commentary.beneath(row, self.analysis, keymap, width, lines, offers_callers)

    def describe_fully(self, row: Row) -> Sequence[Spans]:
        keymap, marks, shown = environment(self).keymap, self.drawing.marks, self._guide.shown
        notes = [
            *notices.about(row, self.analysis),
            *notices.above(self._navigator.location, self.analysis, keymap),
        ]
        indexes = marks.findings_at(row) if shown is None else [shown]
        findings = (finding_text.in_full(at, marks.findings[at]) for at in indexes)
        return [
            *(paragraph for paragraphs in findings for paragraph in (*paragraphs, [])),
            *(
                calling_words.in_full(row, self.analysis)
                if calling.is_calling_line(row)
                else commentary.in_full(row, self.analysis, keymap)
            ),
            *([[], *notes] if notes else []),
        ]

    def total_of(self, rows: pl.DataFrame) -> Spans:
        if self._navigator.location.shows is Listing.CALLERS:
            return calling_words.total(rows, self.analysis)
        return commentary.total(rows, self.analysis)

    def hints(self) -> Sequence[tuple[str, str]]:
        has_findings, on_finding = bool(self.drawing.marks.findings), self._guide.shown is not None
        navigator = self._navigator
        listing = navigator.with_next_listing().listing if self.state.analysis else Listing.SASS
        return notices.hints(navigator.navigation, listing, has_findings, on_finding)

    # Keys.

    def go_back(self) -> None:
        if self._navigator.navigation.history:
            self._navigator.step_back()
        else:
            super().go_back()

    def do_next_finding(self) -> None:
        self._guide.step(1)

    def do_previous_finding(self) -> None:
        self._guide.step(-1)

    def do_hottest(self) -> None:
        self._navigator.visit_hot(0)

    def do_next_hot(self) -> None:
        self._navigator.visit_hot(self._navigator.navigation.hot.rank + 1)

    def do_previous_hot(self) -> None:
        self._navigator.visit_hot(self._navigator.navigation.hot.rank - 1)

    def do_sass(self) -> None:
        self._navigator.next_listing()

    def do_next_tab(self) -> None:
        self._navigator.step_tab(1)

    def do_previous_tab(self) -> None:
        self._navigator.step_tab(-1)

    def do_enter(self) -> None:
        if not (row := self.table.row):
            return
        if calling.is_calling_line(row):
            self._enter_calling_line(row)
            return
        where, listing = self._navigator.location, self._navigator.navigation.listing
        in_source = where.shows is Listing.SOURCE
        callers = inlined.caller_choices(self.analysis, row) if in_source else {}
        if len(callers) > 1:
            picker = Picker("Go to a caller", list(callers))
            self.ask(picker, lambda words: self.go_to_row(callers[words]))
        elif callers:
            self.go_to_row(*callers.values())
        else:
            self._navigator.go(jumps.into(self.analysis, where, row, listing))

    def _enter_calling_line(self, row: Row) -> None:
        choices = calling_words.choices(row, self.analysis)

        def go(words: str) -> None:
            if isinstance(choice := choices[words], JumpTarget):
                self._navigator.go(choice)
            elif choice["chosen"]:
                listing = self._navigator.with_next_listing().listing
                self._navigator.go(jumps.landing(self.analysis, listing)[0])
            else:
                self.tell(messages.ResultChosen(calling.launch_of(self.analysis, choice)))

        if len(choices) > 1:
            self.ask(Picker("Go to a kernel or a caller", list(choices)), go)
        elif choices:
            go(*choices)
        else:
            self.say("This line makes none of the captured launches.")

    def do_cause(self) -> None:
        analysis, row = self.analysis, self.table.row
        if row and calling.is_calling_line(row):
            self.say(f"Stalls are in the kernel's code, which {self.key('sass')} shows.")
            return
        listing = self._navigator.navigation.shown_listing
        if target := row and jumps.to_cause(analysis, row, listing):
            self._navigator.go(target)
        elif analysis.code.problem:
            self.say(str(unreadable_sass(analysis.code.problem)), "warning")
        elif not analysis.code.complete:
            self.say("Still disassembling; the cause will appear beneath the table.")
        else:
            self.say("No stall here has a known cause elsewhere.")

    def do_left(self) -> None:
        if not self._navigator.fold(True):
            super().do_left()

    def do_right(self) -> None:
        if not self._navigator.fold(False):
            super().do_right()

    def do_columns(self) -> None:
        self.drawing.column_set = following(self.drawing.column_set)
        self.drawing.draw(self._navigator.navigation, None)
        counted = self.analysis.total()["inst_executed"] is not None
        if self.drawing.column_set is not ColumnSet.STALLS and not counted:
            self.say("No source counters. Capture with `--section SourceCounters`.", "warning")

    def _rank_by(self, column: str) -> None:
        if self.state.analysis and column in ranks(self.analysis).values():
            self.tell(messages.RankChosen(column))

    def do_rank(self) -> None:
        self.tell(messages.CountingWanted(ranks(self.analysis), self.drawing.column_set))

    def do_go_to(self) -> None:
        def go(text: str) -> None:
            where, listing = self._navigator.location, self._navigator.navigation.listing
            self._navigator.go(jumps.typed(self.analysis, where, text, listing))

        by_address = self._navigator.location.shows is Listing.SASS
        prompt = Prompt("Go to address" if by_address else "Go to line, or FILE:LINE")
        self.ask(prompt, lambda text: self._when_loaded(partial(go, text)))

    def do_edit(self) -> None:
        files.edit(self, self.analysis)

    def do_locate(self) -> None:
        files.locate(self)
