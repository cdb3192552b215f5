"""The lower pane's state and keys."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from ncutui.analysis.aggregation import Row
from ncutui.analysis.findings import gaps as diagnosis
from ncutui.analysis.profile_analysis import ProfileAnalysis, has_lines
from ncutui.model.text import file_name
from ncutui.ui import messages
from ncutui.ui.environment import environment
from ncutui.ui.source import commentary, files, jumps
from ncutui.ui.source.colouring import Colouring
from ncutui.ui.source.jumps import JumpTarget
from ncutui.ui.source.number_columns import rank_name, ranks
from ncutui.ui.source.place import LISTINGS, ColumnSet, Look, Place, View
from ncutui.ui.source.tables import SourceTables
from ncutui.ui.widgets.dialogs import Picker, Prompt
from ncutui.ui.widgets.pane import Pane
from ncutui.ui.widgets.spans import Spans
from ncutui.ui.widgets.table_spec import TableSpec


class SourcePane(Pane):
    def __init__(self) -> None:
        super().__init__("code", "3 Source", wraps_detail=False)
        self._analysis: ProfileAnalysis | None = None
        self._look = Look()
        self._place = Place(View.SOURCE)
        self._listing = View.SOURCE  # what the user last chose with `s`
        self._overview: View | None = None  # stays open from one result to the next
        self._history: list[JumpTarget] = []
        self._hot_rank = -1
        self._hot_title = ""
        self._on_hot_row = False
        self._typed_ahead = ""
        self._folded: set[int] = set()
        self._colouring = Colouring(environment(self).new_worker(self), self._coloured)
        self.table.when_sorted = self._rank_by

    @property
    def analysis(self) -> ProfileAnalysis:
        assert self._analysis
        return self._analysis

    def press(self, key_id: str) -> None:
        """The first key typed while a result loads takes effect when it has."""
        if self._analysis:
            super().press(key_id)
        else:
            self._typed_ahead = self._typed_ahead or key_id

    def show_nothing(self, why: str) -> None:
        self._analysis, self._typed_ahead = None, ""
        self.notice.show(())
        self.set_title()
        self.table.show(TableSpec(when_empty=why), 0)

    def show(self, analysis: ProfileAnalysis, percent: bool) -> None:
        old, self._analysis = self._analysis, analysis
        self._look = replace(self._look, percent=percent)
        if old is None or old.profile is not analysis.profile:
            self._history, self._folded = [], set()
            self._land()
            if self._typed_ahead:
                self.press(self._typed_ahead)
            return
        if old.options != analysis.options:
            self._folded, self._hot_rank, self._hot_title = set(), -1, ""
        first_blame = (
            analysis.options.rank == "blamed" and analysis.code.complete and not old.code.complete
        )
        if old.options.rank != analysis.options.rank or (first_blame and self._on_hot_row):
            self._rerank()
        else:
            on_hot_row = self._on_hot_row
            self._draw(None)
            self._on_hot_row = on_hot_row

    def _land(self) -> None:
        destination, rank = jumps.landing(self.analysis, self._listing)
        if self._overview:
            destination, rank = JumpTarget(Place(self._overview)), -1
        self._note_rank(rank)
        self._arrive(destination)
        self._on_hot_row = True

    def _rerank(self) -> None:
        if self._place.view in LISTINGS:
            self._draw(None)
            self._visit_hot(0)
        else:
            self._draw(0)

    def _table_spec(self) -> TableSpec:
        analysis = self.analysis
        spec = SourceTables(analysis, self._look, self._colouring.line, self._folded).of(
            self._place
        )
        nothing = f"None of this is your code. Press {self.key('user_only')} to see all of it."
        return replace(
            spec, when_empty=nothing if analysis.options.user_only else "There is no code to show."
        )

    def _draw(self, cursor: int | None, spec: TableSpec | None = None) -> None:
        where, analysis = self._place, self.analysis
        if where.file:
            self._colouring.want(where.file, analysis.profile.source(where.file))
        self.notice.show(commentary.above(where, analysis, environment(self).keymap))
        self.table.show(spec or self._table_spec(), cursor)
        self._retitle()

    def _retitle(self) -> None:
        where, options = self._place, self.analysis.options
        self.set_title(
            "" if where.view is View.SOURCE else where.view,
            file_name(where.file) if where.file else where.function or "",
            self._hot_title if where.view in LISTINGS else "",
            "" if options.rank == "samples" else f"by {rank_name(options.rank)}",
            "" if self._look.columns is ColumnSet.STALLS else f"{self._look.columns} columns",
        )

    def _arrive(self, destination: JumpTarget, fresh: bool = True) -> None:
        if destination.place == self._place and not fresh:
            self.table.move_to(self.table.spec.find(destination.row) or 0, centre=True)
            self._retitle()
        else:
            self._place = destination.place
            spec = self._table_spec()
            self._draw(spec.find(destination.row) or 0, spec)

    def _go(self, destination: JumpTarget | str | None, remember: bool = True) -> None:
        if not isinstance(destination, JumpTarget):
            self.say(destination or "This line has no instructions of its own.")
            return
        if remember:
            row = self.table.row or {}
            key = {name: row[name] for name in self.table.spec.key if name in row}
            self._history.append(JumpTarget(self._place, key))
        self._overview = None if destination.place.view in LISTINGS else destination.place.view
        self._hot_title = ""
        self._arrive(destination, fresh=False)

    def _coloured(self, lines: range) -> None:
        visible = self.table.visible_rows
        if self._place.file and visible.height and any(line in lines for line in visible["line"]):
            self.table.refresh()

    def cursor_moved(self, row: Row) -> None:
        self._on_hot_row = False
        analysis = self._analysis
        if analysis and not (analysis.code.complete or analysis.code.problem):
            self.tell(
                messages.CodeWanted(jumps.addresses_shown(analysis, row, self.table.visible_rows))
            )

    def describe(self, row: Row) -> Sequence[Spans]:
        width, lines = self.detail.size
        return commentary.beneath(row, self.analysis, environment(self).keymap, width, lines)

    def on_resize(self) -> None:
        if row := self.table.row:
            self.detail.show(self.describe(row))

    def describe_fully(self, row: Row) -> Sequence[Spans]:
        keymap = environment(self).keymap
        notices = commentary.above(self._place, self.analysis, keymap)
        return [
            *commentary.in_full(row, self.analysis, keymap),
            *([[], *notices] if notices else []),
        ]

    def total_of(self, rows: pl.DataFrame) -> Spans:
        return commentary.total(rows, self.analysis)

    def hints(self) -> Sequence[tuple[str, str]]:
        shared = (("user_only", "yours"), ("select_range", "select"), ("export", "export"))
        more = (("rank", "rank by"), ("columns", "columns"), ("describe", "explain"))
        if self._place.view in LISTINGS:
            views = (("functions", "functions"), ("sass", "SASS"))
            others = (("ranked", "ranked"), ("inline", "inlining"))
            return (("hottest", "hottest"), ("next_hot", "next"), *views, *shared, *others, *more)
        folding = (("left", "fold"), ("right", "unfold")) if self._place.view is View.INLINE else ()
        return (
            ("enter", "open"),
            ("back", "back"),
            *folding,
            ("hottest", "hottest"),
            *shared,
            *more,
        )

    def go_back(self) -> None:
        if self._history:
            self._go(self._history.pop(), remember=False)
        else:
            super().go_back()

    def _note_rank(self, rank: int) -> None:
        hot = jumps.hot_rows(self.analysis, self._listing)
        noun = "instruction" if "address" in hot.columns else "line"
        sampled = rank >= 0 and self.analysis.total()["samples"]
        self._hot_rank = rank
        self._hot_title = f"hot {noun} {rank + 1:,} of {hot.height:,}" if sampled else ""

    def _visit_hot(self, rank: int) -> None:
        hot = jumps.hot_rows(self.analysis, self._listing)
        if hot.is_empty():
            self._draw(None)
            self.say("There are no hot lines in this view.")
            return
        rank = max(0, min(rank, hot.height - 1))
        destination = jumps.to_listing(self.analysis, hot.row(rank, named=True), self._listing)
        self._go(destination, remember=self._place.view not in LISTINGS)
        self._note_rank(rank)
        self._retitle()
        self._on_hot_row = True

    def do_hottest(self) -> None:
        self._visit_hot(0)

    def do_next_hot(self) -> None:
        self._visit_hot(self._hot_rank + 1)

    def do_previous_hot(self) -> None:
        self._visit_hot(self._hot_rank - 1)

    def _toggle(self, view: View) -> None:
        if self._place != Place(view):
            self._go(jumps.to_overview(self.table.row, view))
        elif self._history:
            self.go_back()
        else:
            self._visit_hot(0)

    def do_ranked(self) -> None:
        self._toggle(View.RANKED)

    def do_functions(self) -> None:
        self._toggle(View.FUNCTIONS)

    def do_inline(self) -> None:
        self._toggle(View.INLINE)

    def do_sass(self) -> None:
        view, row, analysis = self._place.view, self.table.row, self.analysis
        if view is View.SASS and not has_lines(analysis.profile):
            self.say("There is no source to show: the result has no line information.")
            return
        self._listing = LISTINGS[(LISTINGS.index(view) + 1) % 3] if view in LISTINGS else View.SASS
        destination = row and jumps.nearest(analysis, row, self._listing)
        if destination and destination.place.view is self._listing:
            self._hot_rank = -1 if View.SASS in (view, self._listing) else self._hot_rank
            self._go(destination, remember=view not in LISTINGS)
        else:
            self._visit_hot(0)

    def do_enter(self) -> None:
        if self._analysis and (row := self.table.row):
            self._go(jumps.into(self.analysis, self._place, row, self._listing))

    def do_cause(self) -> None:
        analysis, row = self.analysis, self.table.row
        if cause := row and analysis.cause_of(row):
            view = self._place.view if self._place.view in LISTINGS else self._listing
            # Within one line, only the SASS can show the cause.
            same_line = row and (cause["file"], cause["line"]) == (row["file"], row["line"])
            self._go(
                jumps.to_listing(
                    analysis, cause, View.MIXED if same_line and view is View.SOURCE else view
                )
            )
        elif analysis.code.problem:
            self.say(str(diagnosis.unreadable_sass(analysis.code.problem)), "warning")
        elif row and row["unresolved"] is None and not analysis.code.complete:
            self.say("Still disassembling; the cause will appear beneath the table.")
        else:
            self.say("No scoreboard stall here has a known cause.")

    def _fold(self, fold: bool) -> None:
        row = self.table.row
        if row and row["has_children"] and (row["node"] in self._folded) != fold:
            self._folded ^= {row["node"]}
            self._draw(None)

    def do_left(self) -> None:
        if self._place.view is View.INLINE:
            self._fold(True)
        else:
            super().do_left()

    def do_right(self) -> None:
        if self._place.view is View.INLINE:
            self._fold(False)
        else:
            super().do_right()

    def do_columns(self) -> None:
        order = list(ColumnSet)
        following = order[(order.index(self._look.columns) + 1) % len(order)]
        self._look = replace(self._look, columns=following)
        self._draw(None)
        if following is not ColumnSet.STALLS and self.analysis.total()["inst_executed"] is None:
            self.say("No source counters. Capture with `--section SourceCounters`.", "warning")

    def _rank_by(self, column: str) -> None:
        if self._analysis and column in ranks(self.analysis).values():
            self.tell(messages.RankChosen(column))

    def do_rank(self) -> None:
        choices = ranks(self.analysis)
        picker = Picker("Rank lines by", list(choices), rank_name(self.analysis.options.rank))
        self.ask(picker, lambda name: self._rank_by(choices[name]))

    def do_go_to(self) -> None:
        title = "Go to address" if self._place.view is View.SASS else "Go to line, or FILE:LINE"
        self.ask(
            Prompt(title),
            lambda text: self._go(jumps.typed(self.analysis, self._place, text, self._listing)),
        )

    def do_edit(self) -> None:
        files.edit(self, self.analysis.profile)

    def do_locate(self) -> None:
        files.locate(self)
