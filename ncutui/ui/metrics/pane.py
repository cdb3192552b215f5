"""The metrics pane: an overview, and when zoomed everything that the report says."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from ncutui.analysis.aggregation import Row
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.views import metric as details
from ncutui.model import units
from ncutui.model.errors import ReportError
from ncutui.model.report import Result, Value
from ncutui.model.stalls import REASONS, family_of, stall_column
from ncutui.model.text import counted
from ncutui.queries import explain
from ncutui.queries.details import Details, outline, read_details
from ncutui.ui import messages
from ncutui.ui.environment import environment
from ncutui.ui.help import advice
from ncutui.ui.jobs import Job
from ncutui.ui.metrics import overview
from ncutui.ui.metrics.details import instances_table, outline_table
from ncutui.ui.widgets.dialogs import Picker
from ncutui.ui.widgets.pane import Pane, filter_title
from ncutui.ui.widgets.spans import Spans, joined
from ncutui.ui.widgets.table_spec import TableSpec, containing

_ROOMY_WIDTH = 60


class MetricsPane(Pane):
    def __init__(self) -> None:
        super().__init__("metrics", "2 Metrics")
        self._analysis: ProfileAnalysis | None = None
        self._percent = True
        self._notes: Sequence[Spans] = ()
        self._worker = environment(self).new_worker(self)
        self._outline: TableSpec | None = None
        self._outlined: tuple[object, ...] = ()
        self._history: list[tuple[TableSpec, int]] = []

    def show(self, analysis: ProfileAnalysis, percent: bool) -> None:
        self._analysis, self._percent = analysis, percent
        if self.zoomed:
            self._show_details(analysis)
            return
        self.notice.show(overview.headline(analysis, roomy=self.size.width >= _ROOMY_WIDTH))
        self._notes = [[note] for note in overview.notes(analysis)]
        self.detail.set_class(bool(self._notes), "-notes")
        self.table.show(overview.reasons_table(analysis, percent))
        self.detail.show(self._notes)
        self.set_title(f"{self.key('zoom')}: details")

    def show_nothing(self, why: str) -> None:
        self._analysis, self._outlined = None, ()
        self.notice.show(())
        self.table.show(TableSpec(when_empty=why), 0)

    def set_zoomed(self, zoomed: bool) -> None:
        if zoomed != self.zoomed:
            super().set_zoomed(zoomed)
            self.search_text, self._outlined, self._history = "", (), []
            self._worker.cancel()
            self.on_resize()

    def on_resize(self) -> None:
        if self._analysis:
            self.show(self._analysis, self._percent)

    def _show_details(self, analysis: ProfileAnalysis) -> None:
        result = analysis.profile.results[0]
        before = analysis.baseline.results[0] if analysis.baseline else None
        if self._outlined == (result, before):
            return
        self._outlined, self._outline, self._history = (result, before), None, []
        self.notice.show(overview.headline(analysis, roomy=True))
        self.table.show(TableSpec(when_empty="Reading the details…"), 0)

        def arrived(found: Details, old: Mapping[str, Value] | None) -> None:
            notes = [text for text, _ in overview.notes(analysis)] + [found.problem]
            if len(analysis.profile.results) > 1:
                notes.insert(
                    0, f"These details are those of the group's first launch, {result.id}."
                )
            frame = outline(found, [("", text) for text in notes if text], old)
            self._outline = outline_table(frame, result)
            self.search()

        def read(job: Job) -> None:
            try:
                found, old = read_details(result), before.report.values(before) if before else None
            except ReportError as error:
                failure = TableSpec(when_empty=f"The details cannot be read: {error}.")
                job.deliver(lambda: self.table.show(failure, 0))
            else:
                job.deliver(lambda: arrived(found, old))

        self._worker.start(read)

    def search(self) -> None:
        if not self.zoomed:
            super().search()
        elif whole := self._outline:
            frame = whole.frame
            if self.search_text:
                matches = containing(self.search_text, whole.searched) & ~pl.col("heading")
                matches |= containing(self.search_text, ["section"])
                frame = frame.filter(matches | (pl.col("heading") & matches.any().over("section")))
            self._history = []
            self.table.show(replace(whole, frame=frame), min(1, frame.height))
            self.set_title("details", filter_title(self.search_text))

    def describe(self, row: Row) -> Sequence[Spans]:
        if "reason" in row:
            return self._notes
        if row.get("rule"):
            jump = f"  ({self.key('enter')} goes to the section)" if row["links"] else ""
            return [
                [(row["label"], "strong"), (f"  {row['rule']}{jump}", "dim")],
                [(row["message"], "")],
            ]
        if row.get("metric"):
            value = " ".join(filter(None, [row["value"] or "no value", row["unit"]]))
            return [
                [(row["metric"], "strong"), (f" = {value}", "")],
                [(row.get("description") or "", "dim")],
            ]
        return (
            []
            if row.get("heading")
            else [joined([[(row["label"], "strong")], [(row["value"], "")]])]
        )

    def describe_fully(self, row: Row) -> Sequence[Spans]:
        if "reason" not in row or self._analysis is None:
            return self.describe(row)
        reason = row["reason"]
        meaning = explain.meaning(reason, self._analysis.profile)
        tips = advice(REASONS[reason]) if reason in REASONS else ()
        return [[(reason, family_of(reason)), (f": {meaning}.", "")], *tips, [], *self._notes]

    def total_of(self, rows: pl.DataFrame) -> Spans:
        if self._analysis is None or "reason" not in rows.columns:
            return ()
        weight = self._analysis.options.weight
        samples = int(rows[weight].sum())
        share = units.share(samples, self._analysis.total()[weight])
        return [(f": {counted(samples, 'sample')}, {share}", "")]

    def hints(self) -> Sequence[tuple[str, str]]:
        if self.zoomed:
            return (
                *(("search", "filter"), ("next_hot", "next heading"), ("enter", "link, instances")),
                *(("select_range", "select"), ("export", "export"), ("zoom", "back")),
            )
        return (
            ("zoom", "details"),
            ("describe", "explain"),
            ("enter", "rank lines by it"),
            ("export", "export"),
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
        if not row or not self._analysis:
            return
        if "reason" in row:
            self.tell(messages.RankChosen(stall_column(row["reason"])))
        elif row.get("links"):
            self._follow(row["links"])
        elif row.get("metric") and "instance" not in row:
            self._show_instances(self._analysis.profile.results[0], row["metric"], row["unit"])

    def _follow(self, links: Sequence[str]) -> None:
        whole = self._outline
        assert whole
        found = (whole.find({"anchor": link}) for link in links)
        targets = {whole.frame["label"][at]: at for at in found if at is not None}
        if not targets:
            self.say(f"{', '.join(links)} was not captured; use `ncu --set full`.", "warning")
        elif len(targets) == 1:
            self._descend(whole, *targets.values())
        else:
            self.ask(
                Picker("Go to", list(targets)), lambda name: self._descend(whole, targets[name])
            )

    def _show_instances(self, result: Result, metric: str, unit: str | None) -> None:
        def read(job: Job) -> None:
            try:
                frame = details.instance_view(result.report.instances(result, metric))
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
        headings = frame["heading"].arg_true().to_list() if "heading" in frame.columns else []
        ahead = [at for at in headings if (at > cursor if forward else at < cursor)]
        if ahead:
            self.table.move_to(ahead[0 if forward else -1], centre=True)
