"""The main screen. It routes keys to panes, and tells every pane the one state."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingsMap
from textual.containers import Horizontal
from textual.screen import Screen

from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.views.inputs import Samples
from ncutui.analysis.views.registry import VIEWS
from ncutui.model.names import short_name
from ncutui.model.report import Result
from ncutui.model.view_options import CHANGE, SAMPLES
from ncutui.queries import explain
from ncutui.ui import messages
from ncutui.ui.charts.pane import ChartsPane
from ncutui.ui.environment import environment
from ncutui.ui.explorer import exporting, rereading
from ncutui.ui.explorer.bars import Header, Status
from ncutui.ui.explorer.layout import PaneLayout
from ncutui.ui.explorer.loading import Listener, Loader
from ncutui.ui.explorer.result_choice import ResultChoice
from ncutui.ui.explorer.scanning import Scan, scan
from ncutui.ui.help import commands, help_text
from ncutui.ui.kernels.pane import KernelsPane
from ncutui.ui.keys import VIEW_KEYS
from ncutui.ui.metrics.pane import MetricsPane
from ncutui.ui.source.pane import SourcePane
from ncutui.ui.startup import Startup
from ncutui.ui.state import ScreenState
from ncutui.ui.table_page.pane import TablePage
from ncutui.ui.widgets.dialogs import Page, Picker
from ncutui.ui.widgets.note import Note


class Explorer(Screen[None]):
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012

    def __init__(self, startup: Startup) -> None:
        super().__init__()
        self._startup = startup
        self._header, self._warnings, self._status = Header(), Note(id="warnings"), Status()
        self._kernels = KernelsPane(self._choose)
        self._metrics, self._source, self._table_page = MetricsPane(), SourcePane(), TablePage()
        self._charts = ChartsPane()
        self._upper = (self._kernels, self._metrics)
        self._lower = (self._source, self._table_page, self._charts)
        self.panes = PaneLayout(self, self._upper, self._lower)
        self._choice = ResultChoice(startup.selector, startup.pairs, bool(startup.baseline))
        self._state = ScreenState()
        new_worker = partial(environment(self).new_worker, self)
        self._scanner, self._watcher = new_worker(), new_worker()
        listener = Listener(
            self._prepare,
            lambda analysis: self._update(analysis=analysis),
            self._failed,
            partial(self._header.show_progress, "result"),
        )
        options = replace(startup.options, rank=CHANGE) if startup.baseline else startup.options
        self._loader = Loader(new_worker, listener, options)
        self._bindings = BindingsMap(
            Binding("comma" if key == "," else key, f"key('{key_id}')", priority=True)
            for key_id, keys in environment(self).keymap.keys.items()
            for key in keys
        )

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._warnings
        yield Horizontal(*self._upper, id="upper")
        yield from self._lower
        yield self._status

    def on_mount(self) -> None:
        self.panes.activate(self._source)
        self._update()
        self._header.show_progress("scan", "reading", 0)
        self._scanner.start(partial(scan, self._startup, self._scanned))

    def action_key(self, key_id: str) -> None:
        """A key goes to the active pane, or the screen, or the first other pane that has it."""
        self._status.message = ()
        layout = self.panes
        if layout.active.claims(key_id):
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
        self._status.hints = self.panes.active.hints()
        self._status.update()

    def _open_view(self, name: str) -> None:
        view = VIEWS[name]
        pane = self._source if isinstance(view.needs, Samples) else self._table_page
        self.panes.activate(pane)
        pane.open_view(view)
        self._update_status()

    # The state.

    def _prepare(self, analysis: ProfileAnalysis) -> None:
        for pane in self.panes.all:
            pane.prepare(analysis)

    def _update(self, **changes: Any) -> None:
        self._state = replace(self._state, **changes)
        for pane in self.panes.all:
            pane.show(self._state)
        self._header.show_facts(self._choice, self._loader.options)
        self._update_status()

    def _failed(self, why: str) -> None:
        self._header.show_progress("result", "", None)
        self._update(analysis=None, why_empty=why)

    def _follow_choice(self) -> None:
        """Load what is chosen, unless that is loaded. Any event may call this, in any order."""
        choice, state = self._choice, self._state
        changes: dict[str, Any] = {
            "listed": self._kernels.listed,
            "earlier_run": choice.earlier_run,
        }
        if (choice.chosen, choice.before) != (state.results, state.baseline):
            self._loader.load(choice.chosen, choice.before)
            changes |= {"results": choice.chosen, "baseline": choice.before}
            changes |= {"analysis": None, "why_empty": "Loading…"}
        self._update(**changes)

    def _choose(self, results: Sequence[Result] | None) -> None:
        """The user has moved in the kernel list, or with None has only filtered it."""
        if results:
            self._choice.choose(results)
        self._follow_choice()

    def _list_results(self) -> None:
        choice = self._choice
        self._warnings.show([[(warning, "warning")] for warning in choice.warnings])
        self._kernels.show_results(choice.pairs, choice.is_comparing, choice.chosen)
        self._follow_choice()

    def _scanned(self, found: Scan) -> None:
        self._choice.update(found)
        if self._choice.failure:
            self.app.exit(self._choice.failure)
            return
        self._header.show_progress("scan", "reading", None if found.done else found.progress)
        if found.baseline and self._choice.is_comparing:
            self._kernels.sort_by_change()
        self._list_results()
        if found.done:
            self._watch()

    # Reading again.

    def _watch(self) -> None:
        self._header.show_change(False)
        changed = partial(self._header.show_change, True)
        self._watcher.start(partial(rereading.watch, self._choice.scan, changed))

    def do_reload(self) -> None:
        known = self._choice.scan
        if not known.done or self._header.shows_progress("scan"):
            self._said(messages.Said("The report is still being read."))
            return
        self._header.show_progress("scan", "reading", 0)
        on_screen = {result.report for result in self._choice.chosen}
        self._scanner.start(
            partial(rereading.read_again, self._startup, known, on_screen, self._reread, self._kept)
        )

    def _kept(self, why: str) -> None:
        self._header.show_progress("scan", "", None)
        self._said(messages.Said(why, "warning"))

    def _reread(self, found: Scan) -> None:
        choice = self._choice
        replaced = set(choice.scan.all_reports).difference(found.all_reports)
        self._header.show_progress("scan", "", None)
        self._source.keep_place()
        choice.follow_rerun(found)
        self._list_results()
        self._watch()
        for report in replaced:
            self._startup.release(report)
        earlier = [choice.earlier_run[each] for each in choice.chosen if each in choice.earlier_run]
        name = short_name(choice.chosen[0].name)
        times = [
            f"{name}: {text.removeprefix('Time: ')}"
            for text in explain.time_change(earlier, choice.chosen)
        ]
        self._said(messages.Said(" ".join(["Read again.", *times]), "accent"))

    # What panes tell.

    @on(messages.BaselineChosen)
    def _baseline_chosen(self, message: messages.BaselineChosen) -> None:
        marked = self._choice.toggle_mark(message.result)
        self._set_options(rank=CHANGE if self._choice.is_comparing else SAMPLES)
        self._list_results()
        text = "This is the baseline: choose another result." if marked else "Baseline cleared."
        self._said(messages.Said(text))

    @on(messages.ResultChosen)
    def _result_chosen(self, message: messages.ResultChosen) -> None:
        self._choice.choose([message.result])
        self._list_results()

    @on(messages.RankChosen)
    def _rank_chosen(self, message: messages.RankChosen) -> None:
        self.panes.activate(self._source)
        self._set_options(rank=message.column)

    @on(messages.CodeWanted)
    def _code_wanted(self, message: messages.CodeWanted) -> None:
        self._loader.wanted_addresses = message.addresses

    @on(messages.SourceLocated)
    def _source_located(self, message: messages.SourceLocated) -> None:
        for report in self._choice.scan.all_reports:
            report.point_to_source(message.recorded, message.location)
        self._set_options()

    @on(messages.SourceWanted)
    def _source_wanted(self, message: messages.SourceWanted) -> None:
        self.panes.activate(self._source)
        self._source.go_to_row(message.row)
        self._update_status()

    @on(messages.Said)
    def _said(self, message: messages.Said) -> None:
        self._status.message = [(message.text, message.role)] if message.text else ()
        self._update_status()

    @on(messages.SelectionChanged)
    def _selection_changed(self, message: messages.SelectionChanged) -> None:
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

    def do_charts(self) -> None:
        self.panes.activate(self._charts)
        self._charts.open_chart(None)

    def do_merge_all(self) -> None:
        self._kernels.toggle_all()

    def _set_options(self, **changes: Any) -> None:
        self._loader.recompute(replace(self._loader.options, **changes))
        self._header.show_facts(self._choice, self._loader.options)

    def do_user_only(self) -> None:
        self._set_options(user_only=not self._loader.options.user_only)

    def do_not_issued(self) -> None:
        self._set_options(not_issued=not self._loader.options.not_issued)

    def do_fold_library(self) -> None:
        self._set_options(fold_library=not self._loader.options.fold_library)

    def do_percent(self) -> None:
        self._update(percent=not self._state.percent)

    def do_export(self) -> None:
        chosen, active = self._choice.chosen, self.panes.active
        stem = chosen[0].report.path.stem if chosen else "report"
        if active is not self._kernels and len(chosen) == 1:
            stem += f"-{chosen[0].id}"
        exporting.export(active, stem, [report.path for report in self._choice.scan.all_reports])

    def do_copy(self) -> None:
        exporting.copy(self.panes.active)

    def do_help(self) -> None:
        self.app.push_screen(Page("Help", list(help_text(environment(self).keymap))))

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
