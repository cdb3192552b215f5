"""The list of results."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

import polars as pl

from ncutui.analysis.aggregation import Row
from ncutui.analysis.launches import Grouping
from ncutui.analysis.views.metric import metric_view
from ncutui.model import units
from ncutui.model.errors import ReportError
from ncutui.model.report import Result, Value
from ncutui.model.text import counted
from ncutui.queries.details import Facts, launch_facts, stack_facts
from ncutui.ui import messages
from ncutui.ui.environment import environment
from ncutui.ui.jobs import Job
from ncutui.ui.kernels.kernel_list import KernelList
from ncutui.ui.widgets.dialogs import Page, Picker, Prompt
from ncutui.ui.widgets.pane import Pane, filter_title
from ncutui.ui.widgets.spans import Spans, joined

_ORDERS = {
    "ID": "index",
    "duration": "duration_ns",
    "name": "label",
    "samples": "samples",
    "grid": "grid",
    "block": "block",
    "NVTX range": "nvtx",
}


class KernelsPane(Pane):
    def __init__(self) -> None:
        super().__init__("kernels", "1 Kernels")
        self._list = KernelList()
        self._announced: tuple[Result, ...] = ()
        self._announcing = True
        self._worker = environment(self).new_worker(self)
        self._column_worker = environment(self).new_worker(self)
        self.table.when_sorted = self._sort_by

    def show_results(self, results: Sequence[Result], choose: Result | None) -> None:
        self._list.results = results
        self._announcing = bool(self._announced or choose)
        self._rebuild(choose)
        self._announcing = True

    def show_baselines(self, baselines: Mapping[Result, Result], rank: bool = False) -> None:
        self._list.baselines = baselines
        if rank:
            self._list.sort, self._list.descending = "change_size_ns", True
        self._rebuild()

    def _rebuild(self, choose: Result | None = None) -> None:
        state = self._list
        spec, cursor = state.spec(self.search_text), None
        if choose:
            index = state.results.index(choose)
            cursor = spec.find({"index": index})
            if cursor is None and "members" in spec.frame.columns:
                cursor = spec.frame["members"].list.contains(index).arg_max()
        self.table.show(spec, cursor)
        orders = {column: name for name, column in self._orders().items()}
        unsorted = state.sort == "index" and not state.descending
        arrow = "↓" if state.descending else "↑"
        self.set_title(
            "" if state.grouping is Grouping.NONE else f"by {state.grouping}",
            "" if unsorted else f"{arrow} {orders.get(state.sort, state.sort)}",
            filter_title(self.search_text),
        )

    def _members(self, row: Row) -> tuple[Result, ...]:
        indexes = row["members"] if row["index"] is None else [row["index"]]
        return tuple(self._list.results[index] for index in indexes)

    @property
    def _current(self) -> Result | None:
        return self._announced[0] if self._announced else None

    def cursor_moved(self, row: Row) -> None:
        members = self._members(row)
        if self._announcing and members != self._announced:
            self._announced = members
            self.tell(messages.ResultsChosen(members))

    def describe(self, row: Row) -> Sequence[Spans]:
        outlier = row["outlier_factor"]
        notes: list[Spans] = []
        if outlier:
            subject = "Its slowest launch" if row["index"] is None else "This launch"
            notes = [[(f"{subject} takes {outlier:.1f} times the median of its twins.", "warning")]]
        if row["index"] is None:
            facts: Facts = [
                ("Launches", str(row["count"])),
                ("Total", units.duration(row["duration_ns"])),
                ("Median", units.duration(row["median_ns"])),
                ("Range over median", units.percent(row["spread_pct"])),
            ]
            return [*notes, joined(_labelled(facts)), [(row["group"], "")]]
        name, *others = _labelled(launch_facts(self._members(row)[0]))
        return [*notes, joined(others), name]

    def total_of(self, rows: pl.DataFrame) -> Spans:
        parts = (
            counted(rows.height, "launch"),
            units.duration(float(rows["duration_ns"].sum())),
            f"{units.percent(float(rows['duration_pct'].sum()))} of the total",
            counted(int(rows["samples"].sum()), "sample"),
        )
        return [(f": {', '.join(parts)}", "")]

    def hints(self) -> Sequence[tuple[str, str]]:
        return (
            *(("enter", "open"), ("search", "filter"), ("rank", "sort"), ("group", "group")),
            *(("baseline", "baseline"), ("describe", "full name"), ("add_metric", "metric")),
            ("export", "export"),
        )

    def search(self) -> None:
        self._rebuild(self._current)

    def go_back(self) -> None:
        if self.search_text:
            self.search_text = ""
            self.search()
        else:
            super().go_back()

    def _fold(self, unfold: bool) -> bool:
        row = self.table.row
        if not row or row["group"] is None or (row["group"] in self._list.unfolded) == unfold:
            return False
        self._list.unfolded ^= {row["group"]}
        self.table.cursor = self.table.spec.find({"group": row["group"], "index": None}) or 0
        self._rebuild()
        return True

    def do_enter(self) -> None:
        if not self._fold(unfold=True):
            self.tell(messages.PaneChosen("code"))

    def do_left(self) -> None:
        if not self._fold(unfold=False):
            super().do_left()

    def do_right(self) -> None:
        if not self._fold(unfold=True):
            super().do_right()

    def do_group(self) -> None:
        order = list(Grouping)
        self._list.grouping = order[(order.index(self._list.grouping) + 1) % len(order)]
        self._list.unfolded = set()
        self._rebuild(self._current)

    def _orders(self) -> dict[str, str]:
        state = self._list
        return {
            **_ORDERS,
            **({"report": "report"} if state.several_reports else {}),
            **({"change": "change_size_ns"} if state.baselines else {}),
            **({} if state.grouping is Grouping.NONE else {"launches": "count"}),
            **{name: name for name in state.metrics},
        }

    def _sort_by(self, column: str) -> None:
        self._list.sort_by(column)
        self._rebuild()

    def do_rank(self) -> None:
        orders = self._orders()
        picker = Picker("Sort by (the same again reverses)", list(orders))
        self.ask(picker, lambda name: self._sort_by(orders[name]))

    def do_go_to(self) -> None:
        def go(text: str) -> None:
            matching = [result for result in self._list.results if str(result.id) == text.strip()]
            here = self._current and self._current.report
            if matching:
                self.search_text = ""
                self._rebuild(max(matching, key=lambda result: result.report is here))
            else:
                self.say(f"There is no result with the ID '{text}'.", "warning")

        self.ask(Prompt("Go to ID"), go)

    def do_baseline(self) -> None:
        if len(self._announced) == 1:
            self.tell(messages.BaselineChosen(self._announced[0]))
        else:
            self.say("Choose one result as the baseline, not a group.", "warning")

    def do_describe(self) -> None:
        row = self.table.row
        if row is None or row["index"] is None:
            super().do_describe()
            return
        result = self._members(row)[0]

        def read(job: Job) -> None:
            facts = launch_facts(result)
            with suppress(ReportError):  # the source pane says what is wrong with this result
                facts += stack_facts(result)
            page = partial(Page, f"Result {result.id}", _labelled(facts))
            job.deliver(lambda: self.open(page()))

        self._worker.start(read)

    def do_add_metric(self) -> None:
        if (result := self._current) is None:
            return

        def offer(names: list[str]) -> None:
            self.ask(Picker("Add a metric as a column, or remove it", names), self._toggle_metric)

        def read(job: Job) -> None:
            numeric = metric_view(_values(result, None), {}).drop_nulls("number")["metric"]
            names = list(dict.fromkeys([*self._list.metrics, *numeric]))
            job.deliver(lambda: offer(names))

        self._worker.start(read)

    def _toggle_metric(self, name: str) -> None:
        if self._list.metrics.pop(name, None) is not None:
            self._rebuild()
            return

        def add(values: Mapping[Result, Value]) -> None:
            self._list.metrics[name] = values
            self._list.sort, self._list.descending = name, True
            self._rebuild()

        def read(job: Job) -> None:
            values = {}
            for result in self._list.results:
                job.pause()
                values[result] = _values(result, [name]).get(name)
            job.deliver(lambda: add(values))

        self._column_worker.start(read)


def _values(result: Result, names: list[str] | None) -> Mapping[str, Value]:
    """A damaged result has no values, and so a blank cell."""
    with suppress(ReportError):
        return result.report.values(result, names)
    return {}


def _labelled(facts: Facts) -> list[Spans]:
    return [[(f"{label}: ", "dim"), (value, "")] for label, value in facts]
