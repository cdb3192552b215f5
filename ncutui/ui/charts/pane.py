"""The page of charts: which one shows, its keys, and loading it in the background."""

from collections.abc import Callable, Sequence
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.content import Content

from ncutui.model.errors import ReportError
from ncutui.model.names import short_name
from ncutui.model.report import Result
from ncutui.model.text import counted
from ncutui.model.units import is_number
from ncutui.ui import messages
from ncutui.ui.charts import loading, names
from ncutui.ui.charts.canvas import Canvas
from ncutui.ui.charts.page import ChartPage
from ncutui.ui.environment import environment
from ncutui.ui.jobs import Job
from ncutui.ui.state import ScreenState
from ncutui.ui.widgets.pane import Export, Pane
from ncutui.ui.widgets.tabs import Tab, TabStrip, stepped

# On a screen with fewer rows, a chart needs the room of the upper panes too.
_ROWS_TO_SHARE = 42
_PAGE_STEPS, _ALL_STEPS = 10, 1_000_000
_LABEL = "4 Charts"
_TABS = [Tab(name, title) for name, title in names.TITLES.items()]
_LOADING = ChartPage(notes=["Loading…"])


def _duration(result: Result) -> float:
    return (result.duration_ns or 0) if is_number(result.duration_ns) else 0


def _readable(read: Callable[[], ChartPage]) -> ChartPage:
    try:
        return read()
    except ReportError as error:
        return ChartPage(notes=[f"This cannot be read: {error}."])


class ChartsPane(Pane):
    is_page = True

    def __init__(self) -> None:
        super().__init__("charts", _LABEL)
        self._chart_name = names.UNITS
        self._all_launches = False
        # The chart on screen with its page, and what the last load was for.
        self._shown = (self._chart_name, _LOADING)
        self._requested: tuple[object, ...] = ()
        self._canvas = Canvas(lambda *size: self._shown[1].lines(*size))
        self._strip = TabStrip(self, _LABEL, _TABS, self._show_title_below)
        self.styles.border_subtitle_align = "left"
        self._title_parts: Sequence[str] = ()
        self._worker = environment(self).new_worker(self)

    def compose(self) -> ComposeResult:
        yield self._canvas

    def open_chart(self, name: str | None) -> None:
        """Turn to a chart, by the name of its view. With None, the last one stays."""
        self._chart_name = name or self._chart_name
        self._load()

    def show(self, state: ScreenState) -> None:
        self.state = state
        self._load()

    def set_active(self, active: bool) -> None:
        super().set_active(active)
        self.on_resize()

    def on_resize(self) -> None:
        self.screen.set_class(self.active and self.app.size.height < _ROWS_TO_SHARE, "-page-only")
        self._strip.redraw()

    def on_click(self, event: events.Click) -> None:
        if name := self._strip.clicked(event):
            self.open_chart(name)

    def hints(self) -> Sequence[tuple[str, str]]:
        hints = [("next_tab", "next chart")]
        if self._chart_name == names.FLAME:
            hints += [("enter", "source"), ("user_only", "your code")]
        elif self._launches():
            hints += [("enter", "select"), ("merge_all", "one launch")]
        elif self._chart_name == names.ROOFLINE and len(self.state.listed) > 1:
            hints += [("merge_all", "all launches")]
        several = [("next_match", "next launch")] if len(self.state.listed) > 1 else []
        return [*hints, ("back", "back"), *several, ("export", "export")]

    def exported(self) -> Export | None:
        return self._shown[1].export

    # Loading.

    def _launches(self) -> tuple[Result, ...]:
        """The results on the roofline, if it shows several."""
        results = self.state.listed if self._all_launches else self.state.results
        return results if self._chart_name == names.ROOFLINE and len(results) > 1 else ()

    def _load(self) -> None:
        state, name, launches = self.state, self._chart_name, self._launches()
        subject = (state.analysis, state.why_empty) if name == names.FLAME else launches
        request = (name, subject, state.results, state.baseline)
        if request == self._requested:
            return
        same_chart = self._requested[:1] + self._requested[2:] == (name, *request[2:])
        self._requested = request if self.active else ()
        self._worker.cancel()
        if not (self.active and state.results):
            self._display(name, _LOADING)
        elif name == names.FLAME:
            self._load_flame(same_chart)
        elif launches:
            self._load_launches(launches)
        else:
            self._load_hardware(name)

    def _load_hardware(self, name: str) -> None:
        """Load the charts of metrics. Metrics cannot be merged, so the longest result is used."""
        results, baseline = self.state.results, self.state.baseline
        result = max(results, key=_duration)
        before = baseline[results.index(result)] if len(baseline) == len(results) else None
        several = f"the longest of {len(results):,}" if len(results) > 1 else ""
        self._title_parts = (_subject([result]), several, "baseline: ( ) and ○" if before else "")
        read = partial(_readable, partial(loading.hardware_page, name, result, before))
        self._worker.compute(read, partial(self._display, name))

    def _load_launches(self, launches: Sequence[Result]) -> None:
        def read(job: Job) -> None:
            page = _readable(partial(loading.launches_page, launches, job.pause))
            if page.chart and chosen in launches:
                page.chart.point_to(launches.index(chosen))
            job.deliver(partial(self._display, names.ROOFLINE, page))

        chosen = self.state.results[0]
        self._title_parts = (_subject(launches),)
        self._display(names.ROOFLINE, _LOADING)
        self._worker.start(read)

    def _load_flame(self, same_chart: bool) -> None:
        def arrived(page: ChartPage) -> None:
            earlier = self._shown[1].chart
            if same_chart and earlier and page.chart and self._shown[0] == names.FLAME:
                page.chart.point_to(earlier.place)
            self._display(names.FLAME, page)

        analysis = self.state.analysis
        self._title_parts = (
            _subject(self.state.results),
            "baseline: ( )" * bool(self.state.baseline),
        )
        if analysis is None:
            self._display(names.FLAME, ChartPage(notes=[self.state.why_empty]))
        elif analysis.baseline:
            # The baseline's SASS can take long, so keys do not wait for it.
            self._worker.start(
                lambda job: job.deliver(partial(arrived, loading.flame_page(analysis)))
            )
        else:
            self._worker.compute(partial(loading.flame_page, analysis), arrived)

    def _show_title_below(self, title: Content) -> None:
        self.border_subtitle = title.stylize("$foreground")

    def _display(self, name: str, page: ChartPage) -> None:
        self._shown = name, page
        self._strip.show(name, *self._title_parts)
        if self.active:
            self._canvas.repaint()

    # Keys.

    def claims(self, key_id: str) -> bool:
        if key_id == "merge_all":
            return self._chart_name == names.ROOFLINE and len(self.state.results) == 1
        return super().claims(key_id)

    def do_merge_all(self) -> None:
        self._all_launches = not self._all_launches
        self._load()

    def do_next_tab(self) -> None:
        self.open_chart(stepped(list(names.TITLES), self._chart_name, 1))

    def do_previous_tab(self) -> None:
        self.open_chart(stepped(list(names.TITLES), self._chart_name, -1))

    do_next_hot, do_previous_hot = do_next_tab, do_previous_tab

    def _choose_neighbour(self, step: int) -> None:
        listed, results = self.state.listed, self.state.results
        if results and results[0] in listed:
            self.tell(
                messages.ResultChosen(listed[(listed.index(results[0]) + step) % len(listed)])
            )

    def do_next_match(self) -> None:
        self._choose_neighbour(1)

    def do_previous_match(self) -> None:
        self._choose_neighbour(-1)

    def do_enter(self) -> None:
        (name, page), launches = self._shown, self._launches()
        row = page.chart.current if page.chart else None
        if row and name == names.FLAME:
            self.tell(messages.SourceWanted(row))
        elif row and page.chart and launches:
            self._all_launches = False
            self.tell(messages.ResultChosen(launches[page.chart.place]))

    def _move(self, right: int, down: int) -> None:
        if chart := self._shown[1].chart:
            chart.move(right, down)
            self._canvas.repaint()

    def do_left(self) -> None:
        self._move(-1, 0)

    def do_right(self) -> None:
        self._move(1, 0)

    def do_up(self) -> None:
        self._move(0, -1)

    def do_down(self) -> None:
        self._move(0, 1)

    def do_page_up(self) -> None:
        self._move(0, -_PAGE_STEPS)

    def do_page_down(self) -> None:
        self._move(0, _PAGE_STEPS)

    def do_first(self) -> None:
        self._move(-_ALL_STEPS, -_ALL_STEPS)

    def do_last(self) -> None:
        self._move(_ALL_STEPS, _ALL_STEPS)

    def on_mouse_scroll_up(self) -> None:
        self.do_up()

    def on_mouse_scroll_down(self) -> None:
        self.do_down()


def _subject(results: Sequence[Result]) -> str:
    if len(results) > 1:
        return counted(len(results), "result")
    return f"{results[0].id} {short_name(results[0].name)}"
