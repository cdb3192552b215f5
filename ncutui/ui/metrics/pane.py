"""The metrics pane: an overview, and when zoomed everything that the report says."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from ncutui.analysis.findings.advice.stalls import REASONS
from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.optix.overview import launch_overview
from ncutui.analysis.profile.aggregation import Row
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis, is_generated
from ncutui.analysis.profile.rows import ROW_KIND, RowKind
from ncutui.analysis.views.reason import by_reason
from ncutui.model import units
from ncutui.model.errors import ReportError
from ncutui.model.ncu_versions import RECORD_ALL
from ncutui.model.report import Result
from ncutui.model.stalls import family_of, stall_column
from ncutui.model.text import counted
from ncutui.queries import explain
from ncutui.queries.details import read_details
from ncutui.queries.metrics import read_instances
from ncutui.ui import finding_text, messages
from ncutui.ui.environment import environment
from ncutui.ui.glossary import advice
from ncutui.ui.jobs import Job
from ncutui.ui.metrics import overview
from ncutui.ui.metrics.details import IS_HEADING, describe, instances_table, outline_table
from ncutui.ui.metrics.optix_rows import ABOUT_PROGRAMS, hottest_place
from ncutui.ui.metrics.outline import outline
from ncutui.ui.state import ScreenState
from ncutui.ui.widgets.dialogs import Picker
from ncutui.ui.widgets.note import wrap
from ncutui.ui.widgets.pane import Export
from ncutui.ui.widgets.spans import Spans
from ncutui.ui.widgets.table_pane import TablePane, filter_title
from ncutui.ui.widgets.table_spec import TableSpec, containing

_ENTER_HINTS = {
    RowKind.FINDING: "go to it",
    RowKind.FACT: "charts",
    RowKind.FUNCTION: "hottest line",
    RowKind.REASON: "rank lines by it",
}
_LONGEST_NOTE = 5  # lines, as in styles.tcss
_LOADS = (
    "Each unit's load is a share of its peak. Occupancy is the share of an SM's warp slots that "
    "were filled, of the share that the launch's registers, shared memory and block size allow. "
    "The floor is the least time that this GPU needs for the kernel's arithmetic and DRAM traffic."
)


class MetricsPane(TablePane):
    def __init__(self) -> None:
        super().__init__("metrics", "2 Metrics")
        self._notes: Sequence[Spans] = ()
        self._worker = environment(self).new_worker(self)
        self._outline: TableSpec | None = None
        self._outlined: tuple[object, ...] = ()
        self._history: list[tuple[TableSpec, int]] = []

    def prepare(self, analysis: ProfileAnalysis) -> None:
        by_reason(analysis)
        launch_overview(analysis)
        overview.notes(analysis)

    def show(self, state: ScreenState) -> None:
        old, self.state = self.state, state
        self._notes = [[note] for note in overview.notes(state.analysis)] if state.analysis else ()
        headline = overview.headline(state, self.size.width - 2)
        self.notice.show(headline)
        if self.zoomed:
            self._show_details()
            return
        self.detail.set_class(bool(self._notes), "-notes")
        spec = overview.overview_table(state, self.table.room, self._rows_left_by(headline))
        # Rows arrive at the top, and must not be out of sight unless the user has moved down.
        has_moved = old.results == state.results and self.table.cursor > 0
        self.table.show(spec, None if has_moved else 0)
        self.detail.show(self._notes)
        self.set_title(f"{self.key('zoom')}: details")

    def _rows_left_by(self, headline: Sequence[Spans]) -> int:
        """Work out the table's height from the texts around it, before those are laid out."""
        above, below = (
            min(_LONGEST_NOTE, sum(len(wrap(text, self.size.width - 2)) for text in texts))
            for texts in (headline, self._notes if self.screen.has_class("-tall") else ())
        )
        return self.size.height - above - below

    def set_zoomed(self, zoomed: bool) -> None:
        if zoomed != self.zoomed:
            super().set_zoomed(zoomed)
            self.search_text, self._outlined, self._history = "", (), []
            self._worker.cancel()
            self.show(self.state)

    def on_resize(self) -> None:
        self.show(self.state)

    def _show_details(self) -> None:
        state = self.state
        if state.analysis is None:
            self._outlined, self._outline = (), None
            self._worker.cancel()
            self.table.show(TableSpec(when_empty=state.why_empty), 0)
            return
        result, before = state.results[0], next(iter(state.baseline), None)
        if self._outlined == (result, before):
            return
        self._outlined, self._outline, self._history = (result, before), None, []
        self.table.show(TableSpec(when_empty="Reading the details…"), 0)
        notes = [text for text, _ in overview.notes(state.analysis)]
        if len(state.results) > 1:
            notes.insert(0, f"These details are those of the first launch, {result.id}.")

        def arrived(spec: TableSpec) -> None:
            self._outline = spec
            self.search()

        def read(job: Job) -> None:
            try:
                found = read_details(result, before)
            except ReportError as error:
                failure = TableSpec(when_empty=f"The details cannot be read: {error}.")
                job.deliver(partial(self.table.show, failure, 0))
            else:
                frame = outline(found, list(filter(None, [*notes, found.problem])))
                job.deliver(partial(arrived, outline_table(frame, result)))

        self._worker.start(read)

    def search(self) -> None:
        if not self.zoomed:
            super().search()
        elif whole := self._outline:
            frame = whole.frame
            if self.search_text:
                matches = containing(self.search_text, whole.searched) & ~IS_HEADING
                matches |= containing(self.search_text, ["section"])
                frame = frame.filter(matches | (IS_HEADING & matches.any().over("section")))
            self._history = []
            self.table.show(replace(whole, frame=frame), min(1, frame.height))
            self.set_title("details", filter_title(self.search_text))

    def describe(self, row: Row) -> Sequence[Spans]:
        return describe(row, self.key("enter")) if self.zoomed else self._notes

    def describe_fully(self, row: Row) -> Sequence[Spans]:
        analysis = self.state.analysis
        if self.zoomed:
            return self.describe(row)
        if finding := self.current_finding():
            return finding_text.in_full(row["part"], finding)
        if row[ROW_KIND] == RowKind.FACT:
            lines = overview.facts(self.state, width=0).values()
            return [*overview.headline(self.state), *lines, [(_LOADS, "dim")], [], *self._notes]
        if row[ROW_KIND] == RowKind.FUNCTION:
            return [[(ABOUT_PROGRAMS.format(key=self.key("functions")), "")], [], *self._notes]
        assert analysis
        reason = row["reason"]
        meaning = explain.meaning(reason, analysis.profile)
        has_tips = reason in REASONS and not is_generated(analysis.profile)
        tips = advice(REASONS[reason]) if has_tips else ()
        return [[(reason, family_of(reason)), (f": {meaning}.", "")], *tips, [], *self._notes]

    def total_of(self, rows: pl.DataFrame) -> Spans:
        analysis = self.state.analysis
        if analysis is None or self.zoomed:
            return ()
        weight = analysis.options.weight
        samples = int(rows[weight].sum())
        share = units.share(samples, analysis.total()[weight])
        return [(f": {counted(samples, 'sample')}, {share}", "")]

    def exported(self) -> Export | None:
        row = self.table.row
        if self.zoomed or row is None:
            return super().exported()
        return overview.exported(self.state, self.table.chosen_rows(), RowKind(row[ROW_KIND]))

    def current_finding(self) -> Finding | None:
        row, found = self.table.row, self.state.findings
        on_finding = row and row[ROW_KIND] == RowKind.FINDING
        return found.findings[row["part"]] if row and found and on_finding else None

    def hints(self) -> Sequence[tuple[str, str]]:
        if self.zoomed:
            return (
                *(("search", "filter"), ("next_hot", "next heading"), ("enter", "link, instances")),
                *(("select_range", "select"), ("export", "export"), ("zoom", "back")),
            )
        row = self.table.row
        enter = _ENTER_HINTS.get(row[ROW_KIND], "") if row else ""
        return (
            ("enter", enter),
            ("describe", "explain"),
            ("zoom", "details"),
            ("charts", "" if enter == "charts" else "charts"),
        )

    def go_back(self) -> None:
        if self._history:
            self.table.show(*self._history.pop())
        elif self.zoomed and self.search_text:
            self.search_text = ""
            self.search()
        else:
            super().go_back()

    def _descend(self, spec: TableSpec, cursor: int) -> None:
        self._history.append((self.table.spec, self.table.cursor))
        self.table.show(spec, cursor)

    def do_enter(self) -> None:
        row = self.table.row
        match row and row[ROW_KIND]:
            case RowKind.FINDING if row:
                self.tell(messages.FindingChosen(row["part"]))
            case RowKind.FACT if not self.zoomed:
                self.tell(messages.ChartsWanted())
            case RowKind.FUNCTION if row and (analysis := self.state.analysis):
                self.tell(messages.SourceWanted(hottest_place(analysis, row["name"])))
            case RowKind.REASON if row:
                self.tell(messages.RankChosen(stall_column(row["reason"])))
            case RowKind.RULE if row and row["links"]:
                self._follow(row["links"])
            case RowKind.METRIC if row:
                self._show_instances(self.state.results[0], row["metric"], row["unit"])

    def _follow(self, links: Sequence[str]) -> None:
        whole = self._outline
        assert whole
        found = (whole.find({"anchor": link}) for link in links)
        targets = {whole.frame["label"][at]: at for at in found if at is not None}
        if not targets:
            result = self.state.results[0]
            cure = (
                RECORD_ALL
                if result.report.command(result).is_of_record
                else "Use `ncu --set full`."
            )
            self.say(f"{', '.join(links)} was not captured. {cure}", "warning")
        elif len(targets) == 1:
            self._descend(whole, *targets.values())
        else:
            self.ask(
                Picker("Go to", list(targets)), lambda name: self._descend(whole, targets[name])
            )

    def _show_instances(self, result: Result, metric: str, unit: str | None) -> None:
        def read(job: Job) -> None:
            try:
                frame = read_instances(result, metric)
            except ReportError as error:
                job.deliver(partial(self.say, f"The instances cannot be read: {error}.", "warning"))
                return
            if frame.is_empty():
                job.deliver(lambda: self.say(f"{metric} has no instances."))
            else:
                frame = frame.with_columns(metric=pl.lit(metric), unit=pl.lit(unit, pl.String))
                job.deliver(lambda: self._descend(instances_table(frame, result), 0))

        self._worker.start(read)

    def claims(self, key_id: str) -> bool:
        return super().claims(key_id) and (self.zoomed or not key_id.endswith("_hot"))

    def do_next_hot(self) -> None:
        self._to_heading(forward=True)

    def do_previous_hot(self) -> None:
        self._to_heading(forward=False)

    def _to_heading(self, forward: bool) -> None:
        frame, cursor = self.table.spec.frame, self.table.cursor
        headings = frame.select(IS_HEADING.arg_true()).to_series().to_list() if frame.height else []
        ahead = [at for at in headings if (at > cursor if forward else at < cursor)]
        if ahead:
            self.table.move_to(ahead[0 if forward else -1], centre=True)
