"""The main screen. It routes keys to panes, and tells every pane the controller's state."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingsMap
from textual.containers import Horizontal
from textual.screen import Screen

from ncutui.analysis.launches.times import representative
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis
from ncutui.analysis.views.inputs import Samples
from ncutui.analysis.views.registry import VIEWS
from ncutui.model.errors import NcutuiError
from ncutui.model.report import Result
from ncutui.ui import messages
from ncutui.ui.charts.pane import ChartsPane
from ncutui.ui.environment import environment
from ncutui.ui.explorer import exporting, profiling_again
from ncutui.ui.explorer.bars import Header, Status
from ncutui.ui.explorer.controller import Controller
from ncutui.ui.explorer.counting import CountingMenu, switches
from ncutui.ui.explorer.layout import PaneLayout
from ncutui.ui.explorer.result_choice import ResultChoice
from ncutui.ui.explorer.workload_bar import WorkloadBar
from ncutui.ui.help import Help, commands
from ncutui.ui.kernels.pane import KernelsPane
from ncutui.ui.keys import VIEW_KEYS
from ncutui.ui.metrics.pane import MetricsPane
from ncutui.ui.source.pane import SourcePane
from ncutui.ui.startup import Startup
from ncutui.ui.state import ScreenState
from ncutui.ui.table_page.pane import TablePage
from ncutui.ui.widgets.dialogs import Picker
from ncutui.ui.widgets.note import Note
from ncutui.ui.widgets.table_pane import SelectionChanged
from ncutui.ui.workarounds import announce_every_resize

# A list of so few leaves some of its room to the findings and the source.
_FEW_RESULTS = 4


class Explorer(Screen[None]):
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012

    def __init__(self, startup: Startup) -> None:
        super().__init__()
        self._record_again = startup.record_again
        self._header, self._warnings, self._status = Header(), Note(id="warnings"), Status()
        self._workload = WorkloadBar()
        new_worker = partial(environment(self).new_worker, self)
        self.controller = Controller(startup, self, self._header, new_worker)
        self._kernels = KernelsPane(self.controller.choose, startup.nvtx)
        self._metrics = MetricsPane()
        self._source, self._table_page, self._charts = SourcePane(), TablePage(), ChartsPane()
        self._upper = (self._kernels, self._metrics)
        self._lower = (self._source, self._table_page, self._charts)
        self.panes = PaneLayout(self, self._upper, self._lower)
        self._bindings = BindingsMap(
            Binding("comma" if key == "," else key, f"key('{key_id}')", priority=True)
            for key_id, keys in environment(self).keymap.keys.items()
            for key in keys
        )

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._warnings
        yield self._workload
        yield Horizontal(*self._upper, id="upper")
        yield from self._lower
        yield self._status

    def on_mount(self) -> None:
        announce_every_resize(self)
        self.panes.activate(self._source)
        self.controller.start()

    def action_key(self, key_id: str) -> None:
        """A key goes to the active pane, or the screen, or the first other pane that has it."""
        self._status.message = ()
        layout = self.panes
        if self._workload.claims(key_id):
            self._workload.press(key_id)
        elif layout.active.claims(key_id):
            layout.active.press(key_id)
        elif key_id in VIEW_KEYS:
            self._open_view(VIEW_KEYS[key_id])
        elif hasattr(self, f"do_{key_id}"):
            getattr(self, f"do_{key_id}")()
        elif pane := next((p for p in (self._source, self._kernels) if p.claims(key_id)), None):
            layout.activate(pane)
            pane.press(key_id)
        self._update_status()

    @on(messages.HintsChanged)
    def _update_status(self) -> None:
        loop = [("edit", "edit"), ("profile_again", "profile again")] if self._record_again else []
        self._status.hints = [*loop, *self.panes.active.hints()]
        # In the kernel list the menu's key sorts, and the list's own hints say so.
        self._status.offers_menu = self.panes.active is not self._kernels
        self._status.update()

    def _open_view(self, name: str) -> None:
        view = VIEWS[name]
        pane = self._source if isinstance(view.needs, Samples) else self._table_page
        self.panes.activate(pane)
        pane.open_view(view)
        self._update_status()

    # What the controller asks.

    def prepare(self, analysis: ProfileAnalysis) -> None:
        for pane in self.panes.all:
            pane.prepare(analysis)

    def show_state(self, state: ScreenState) -> None:
        for pane in self.panes.all:
            pane.show(state)
        self._workload.show_state(state)
        self._update_status()

    def list_results(self, choice: ResultChoice) -> None:
        self._warnings.show([[(warning, "warning")] for warning in choice.warnings])
        self._workload.show_report(
            choice.scan.results if choice.scan.done else (), choice.last_surveyed
        )
        self._kernels.relate_reports(choice.has_unrelated_runs, choice.first_runs)
        if choice.opens_grouped:
            self._kernels.open_grouped(choice.chosen)
        self._kernels.show_results(choice.pairs, choice.is_comparing, choice.chosen)
        self.set_class(len(choice.pairs) <= _FEW_RESULTS and choice.scan.done, "-few-results")
        self.set_class(any(pair.after and pair.after.optix for pair in choice.pairs), "-optix")

    def listed(self) -> tuple[Result, ...]:
        return self._kernels.listed

    def keep_place(self) -> None:
        self._source.keep_place()

    def say(self, text: str, role: str = "") -> None:
        self._status.message = [(text, role)] if text else ()
        self._update_status()

    def give_up(self, error: NcutuiError) -> None:
        self.app.exit(error)

    # What panes tell.

    @on(messages.BaselineChosen)
    def _baseline_chosen(self, message: messages.BaselineChosen) -> None:
        self.controller.toggle_baseline(message.result)

    @on(messages.ResultChosen)
    def _result_chosen(self, message: messages.ResultChosen) -> None:
        self.controller.turn_to(message.result)

    @on(messages.RankChosen)
    def _rank_chosen(self, message: messages.RankChosen) -> None:
        self.panes.activate(self._source)
        self.controller.set_options(rank=message.column)

    @on(messages.CountingWanted)
    def _counting_wanted(self, message: messages.CountingWanted) -> None:
        options, rankings = self.controller.options, message.rankings
        settings = switches(options, self.controller.state.percent, message.column_set)
        menu = CountingMenu(settings, rankings, options.rank, environment(self).keymap)

        def chosen(choice: str) -> None:
            if switch := menu.switches.get(choice):
                self.action_key(switch.key_id)
            else:
                self.controller.set_options(rank=rankings[choice])

        self._source.ask(menu, chosen)

    @on(messages.CodeWanted)
    def _code_wanted(self, message: messages.CodeWanted) -> None:
        self.controller.loader.wanted_addresses = message.addresses

    @on(messages.SourceLocated)
    def _source_located(self, message: messages.SourceLocated) -> None:
        for report in self.controller.choice.scan.all_reports:
            report.point_to_source(message.recorded, message.location)
        self.controller.set_options()

    @on(messages.FindingChosen)
    def _finding_chosen(self, message: messages.FindingChosen) -> None:
        self.panes.activate(self._source)
        self._source.go_to_finding(message.index)

    @on(messages.SourceWanted)
    def _source_wanted(self, message: messages.SourceWanted) -> None:
        self.panes.activate(self._source)
        self._source.go_to_row(message.row)
        self._update_status()

    @on(messages.Said)
    def _said(self, message: messages.Said) -> None:
        self.say(message.text, message.role)

    @on(SelectionChanged)
    def _selection_changed(self, message: SelectionChanged) -> None:
        self._status.total = message.total
        self._update_status()

    @on(messages.PaneChosen)
    def _pane_chosen(self, message: messages.PaneChosen) -> None:
        self.panes.activate(self.panes.named(message.pane_id))
        self._update_status()

    @on(messages.BackedOut)
    def _backed_out(self) -> None:
        self.panes.back_out()
        self._update_status()

    # Keys.

    def do_zoom(self) -> None:
        self.panes.zoom(not self.panes.active.zoomed)

    def do_next_pane(self) -> None:
        self.panes.cycle(1)

    def do_previous_pane(self) -> None:
        self.panes.cycle(-1)

    def do_kernels(self) -> None:
        self.panes.activate(self._kernels)

    def do_metrics(self) -> None:
        self.panes.activate(self._metrics)

    def do_source(self) -> None:
        self.panes.activate(self._source)

    @on(messages.ChartsWanted)
    def do_charts(self) -> None:
        finding = self.panes.active.current_finding()
        self.panes.activate(self._charts)
        self._charts.open_chart(finding.chart if finding else None)
        self._update_status()

    def do_merge_all(self) -> None:
        self._kernels.toggle_all()

    def do_reload(self) -> None:
        self.controller.read_again()

    def do_profile_again(self) -> None:
        pane, result = self.panes.active, representative(self.controller.choice.chosen)
        if self._header.shows_progress("scan"):
            self.say("The report is still being read.")
        elif result is None:
            self.say("Choose one kernel to profile again.", "warning")
        elif self._record_again:
            arrived = self.controller.show_new_run
            profiling_again.profile_again(pane, self._record_again, result, arrived)
        else:
            profiling_again.offer_command(pane, result)

    def do_user_only(self) -> None:
        self.controller.set_options(user_only=not self.controller.options.user_only)

    def do_not_issued(self) -> None:
        self.controller.set_options(not_issued=not self.controller.options.not_issued)

    def do_fold_library(self) -> None:
        self.controller.set_options(fold_library=not self.controller.options.fold_library)

    def do_percent(self) -> None:
        self.controller.update(percent=not self.controller.state.percent)

    def do_export(self) -> None:
        chosen, active = self.controller.choice.chosen, self.panes.active
        stem = chosen[0].report.path.stem if chosen else "report"
        if active is not self._kernels and len(chosen) == 1:
            stem += f"-{chosen[0].id}"
        exporting.export(
            active, stem, [report.path for report in self.controller.choice.scan.all_reports]
        )

    def do_copy(self) -> None:
        exporting.copy(self.panes.active)

    def do_help(self) -> None:
        self.app.push_screen(Help(environment(self).keymap))

    def do_palette(self) -> None:
        keys = commands(environment(self).keymap)
        actions = {line: partial(self.action_key, key_id) for line, key_id in keys.items()}
        for name, view in VIEWS.items():
            if name not in VIEW_KEYS.values():
                actions[f"{'':<10}Table by {name}: {view.title}"] = partial(self._open_view, name)
        picker = Picker("Commands", list(actions))
        self.panes.active.ask(picker, lambda line: actions[line]())

    def do_quit(self) -> None:
        self.app.exit()
