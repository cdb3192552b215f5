"""The source pane's keys, its findings, and what it says about a row."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial

import polars as pl

from ncutui.analysis.aggregation import Row
from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.findings.gaps import unreadable_sass
from ncutui.analysis.launches import representative
from ncutui.analysis.profile_analysis import has_lines
from ncutui.ui import finding_text, messages
from ncutui.ui.environment import environment
from ncutui.ui.keys import following
from ncutui.ui.source import commentary, files, jumps, notices
from ncutui.ui.source.browser import CodeBrowser
from ncutui.ui.source.finding_tour import FindingTour
from ncutui.ui.source.location import ColumnSet, Listing
from ncutui.ui.source.number_columns import rank_name, ranks
from ncutui.ui.state import ScreenState
from ncutui.ui.widgets.dialogs import Picker, Prompt
from ncutui.ui.widgets.note import wrap
from ncutui.ui.widgets.spans import Spans


class SourcePane(CodeBrowser):
    def __init__(self) -> None:
        super().__init__()
        self._tour = FindingTour()
        self.table.when_sorted = self._rank_by
        self.detail.when_resized = self.describe_again

    def show(self, state: ScreenState) -> None:
        old = self.state
        self._marks.findings = state.findings.findings if state.findings else ()
        if old.results != state.results:
            self._tour = FindingTour()
            self.detail.remove_class("-finding")
        super().show(state)
        if state.analysis and (old.findings is not state.findings or old.analysis is None):
            self._findings_arrived()

    def cursor_moved(self, row: Row) -> None:
        super().cursor_moved(row)
        if self._tour.leave(self._place, self.table.cursor):
            self._tell_of_finding(None)

    # Words.

    def describe(self, row: Row) -> Sequence[Spans]:
        width, lines = self.detail.size
        if (finding := self.current_finding()) and self._tour.shown is not None:
            paragraphs = finding_text.paragraphs(self._tour.shown, finding)
            return [paragraphs[0], *(line for text in paragraphs[1:] for line in wrap(text, width))]
        return commentary.beneath(row, self.analysis, environment(self).keymap, width, lines)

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

    def _position_title(self) -> str:
        return self._tour.title(len(self._marks.findings)) or super()._position_title()

    def _findings_arrived(self) -> None:
        """Without samples there is nothing else to say beneath the table."""
        self.table.refresh()
        if self._tour.awaited and self.state.findings:
            self._step_to_finding(self._tour.awaited)
        elif self._marks.findings and not self.analysis.total()["samples"]:
            self._tell_of_finding(0)

    def _tell_of_finding(self, index: int | None) -> None:
        self._tour.show(index, self._place, self.table.cursor)
        self.detail.set_class(index is not None, "-finding")
        self._retitle()
        self.describe_again()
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
        self._style = replace(self._style, columns=following(self._style.columns))
        self._draw(None)
        counted = self.analysis.total()["inst_executed"] is not None
        if self._style.columns is not ColumnSet.STALLS and not counted:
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
