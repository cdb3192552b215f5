"""The main screen. It routes keys to panes, and the panes' messages to each other."""

from dataclasses import replace
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingsMap
from textual.containers import Horizontal
from textual.screen import Screen

from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.model.view_options import CHANGE, SAMPLES, ViewOptions
from ncutui.ui import messages
from ncutui.ui.environment import environment
from ncutui.ui.explorer import exporting
from ncutui.ui.explorer.bars import Header, Status
from ncutui.ui.explorer.loading import Loader
from ncutui.ui.explorer.result_choice import ResultChoice
from ncutui.ui.explorer.scanning import Scan, scan
from ncutui.ui.help import commands, help_text
from ncutui.ui.jobs import Job
from ncutui.ui.kernels.pane import KernelsPane
from ncutui.ui.metrics.pane import MetricsPane
from ncutui.ui.source.pane import SourcePane
from ncutui.ui.startup import Startup
from ncutui.ui.widgets.dialogs import Page, Picker
from ncutui.ui.widgets.note import Note
from ncutui.ui.widgets.pane import Pane


class Explorer(Screen[None]):
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012

    def __init__(self, startup: Startup) -> None:
        super().__init__()
        self._startup = startup
        self._header, self._warnings, self._status = Header(), Note(id="warnings"), Status()
        self._kernels, self._metrics, self._code = KernelsPane(), MetricsPane(), SourcePane()
        self._panes: list[Pane] = [self._kernels, self._metrics, self._code]
        self._active: Pane = self._code
        self._choice = ResultChoice(startup.selector)
        self._analysis: ProfileAnalysis | None = None
        self._percent = True
        new_worker = partial(environment(self).new_worker, self)
        self._scan_worker, self._source_worker = new_worker(), new_worker()
        progressed = partial(self._header.show_progress, "result")
        self._loader = Loader(new_worker, self._show, self._show_nothing, progressed)
        self._loader.options = (
            replace(startup.options, rank=CHANGE) if startup.baseline else startup.options
        )
        self._bindings = BindingsMap(
            Binding("comma" if key == "," else key, f"key('{key_id}')", priority=True)
            for key_id, keys in environment(self).keymap.keys.items()
            for key in keys
        )

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._warnings
        with Horizontal(id="upper"):
            yield self._kernels
            yield self._metrics
        yield self._code
        yield self._status

    def on_mount(self) -> None:
        self._activate(self._code)
        self._show_nothing("Reading…")
        self._header.show_progress("scan", "reading", 0)
        self._scan_worker.start(partial(scan, self._startup, self._scanned))

    def action_key(self, key_id: str) -> None:
        """A key goes to the screen, or the active pane, or the first other pane that has it."""
        self._status.message = ()
        if hasattr(self, f"do_{key_id}"):
            getattr(self, f"do_{key_id}")()
        else:
            panes = (self._active, self._code, self._kernels)
            pane = next(pane for pane in panes if pane.claims(key_id))
            self._activate(pane)
            pane.press(key_id)
        self._update_status()

    def _update_status(self) -> None:
        self._status.hints = self._active.hints()
        self._status.update()

    # Results.

    def _scanned(self, found: Scan) -> None:
        choice = self._choice
        suggestion = choice.update(found)
        if choice.failure:
            self.app.exit(choice.failure)
            return
        self._header.show_progress("scan", "reading", None if found.done else found.progress)
        self._warnings.show([[(warning, "warning")] for warning in choice.warnings])
        self._kernels.show_results(found.results, suggestion)
        if found.baseline and choice.baselines:
            self._kernels.show_baselines(choice.baselines, rank=True)
            if not suggestion:
                self._load()
        self._header.show_facts(choice, self._loader.options)

    @on(messages.ResultsChosen)
    def _results_chosen(self, message: messages.ResultsChosen) -> None:
        self._choice.chosen = message.results
        self._load()

    def _load(self) -> None:
        self._show_nothing("Loading…")
        self._loader.load(self._choice.chosen, self._choice.before)
        self._header.show_facts(self._choice, self._loader.options)

    def _show(self, analysis: ProfileAnalysis) -> None:
        options = self._loader.options
        self._analysis = (
            analysis if analysis.options == options else replace(analysis, options=options)
        )
        self._metrics.show(self._analysis, self._percent)
        self._code.show(self._analysis, self._percent)
        self._update_status()

    def _show_nothing(self, why: str) -> None:
        self._analysis = None
        self._header.show_progress("result", "", None)
        for pane in (self._metrics, self._code):
            pane.show_nothing(why)

    def _look_through(self, options: ViewOptions) -> None:
        self._loader.options = options
        self._header.show_facts(self._choice, options)
        if self._analysis:
            self._show(self._analysis)

    @on(messages.BaselineChosen)
    def _baseline_chosen(self, message: messages.BaselineChosen) -> None:
        marked = self._choice.toggle_mark(message.result)
        baselines = self._choice.baselines
        self._loader.options = replace(self._loader.options, rank=CHANGE if baselines else SAMPLES)
        self._kernels.show_baselines(baselines)
        self._load()
        text = "This is the baseline: choose another result." if marked else "Baseline cleared."
        self._said(messages.Said(text))

    @on(messages.RankChosen)
    def _rank_chosen(self, message: messages.RankChosen) -> None:
        self._activate(self._code)
        self._look_through(replace(self._loader.options, rank=message.column))

    @on(messages.CodeWanted)
    def _code_wanted(self, message: messages.CodeWanted) -> None:
        self._loader.wanted_addresses = message.addresses

    @on(messages.SourceLocated)
    def _source_located(self, message: messages.SourceLocated) -> None:
        for report in self._choice.reports:
            report.point_to_source(message.recorded, message.location)
        if analysis := self._analysis:

            def search(job: Job) -> None:
                analysis.profile.source(message.recorded)
                job.deliver(self._reread_sources)

            self._source_worker.start(search)

    def _reread_sources(self) -> None:
        if self._analysis:
            self._show(replace(self._analysis))

    @on(messages.Said)
    def _said(self, message: messages.Said) -> None:
        self._status.message = [(message.text, message.role)] if message.text else ()
        self._update_status()

    @on(messages.SelectionChanged)
    def _selection_changed(self, message: messages.SelectionChanged) -> None:
        self._status.total = message.total
        self._update_status()

    # Panes.

    @on(messages.PaneChosen)
    def _pane_chosen(self, message: messages.PaneChosen) -> None:
        self._activate(next(pane for pane in self._panes if pane.id == message.pane_id))

    @on(messages.BackedOut)
    def _backed_out(self) -> None:
        self._zoom(False)

    def _activate(self, active: Pane) -> None:
        if active.table.active:
            return
        self._active, self._status.total = active, ()
        for pane in self._panes:
            pane.set_class(pane is active, "-active")
            pane.table.set_active(pane is active)
        active.report_selection()
        self._zoom(self.has_class("-zoom"))

    def _zoom(self, zoom: bool) -> None:
        self.set_class(zoom, "-zoom")
        self.query_one("#upper").set_class(zoom and self._active is not self._code, "-zoomed")
        for pane in self._panes:
            pane.set_zoomed(zoom and pane is self._active)
        self._update_status()

    def do_zoom(self) -> None:
        self._zoom(not self.has_class("-zoom"))

    def do_next_pane(self) -> None:
        self._activate(self._panes[self._panes.index(self._active) - 2])

    def do_previous_pane(self) -> None:
        self._activate(self._panes[self._panes.index(self._active) - 1])

    def do_kernels(self) -> None:
        self._activate(self._kernels)

    def do_metrics(self) -> None:
        self._activate(self._metrics)

    def do_source(self) -> None:
        self._activate(self._code)

    # Modes and the rest.

    def do_user_only(self) -> None:
        options = self._loader.options
        self._look_through(replace(options, user_only=not options.user_only))

    def do_not_issued(self) -> None:
        options = self._loader.options
        self._look_through(replace(options, not_issued=not options.not_issued))

    def do_fold_library(self) -> None:
        options = self._loader.options
        self._look_through(replace(options, fold_library=not options.fold_library))

    def do_percent(self) -> None:
        self._percent = not self._percent
        self._look_through(self._loader.options)

    def do_export(self) -> None:
        chosen = self._choice.chosen
        stem = chosen[0].report.path.stem if chosen else "report"
        if self._active is not self._kernels and len(chosen) == 1:
            stem += f"-{chosen[0].id}"
        exporting.export(self._active, stem, self._choice.paths)

    def do_copy(self) -> None:
        exporting.copy(self._active)

    def do_help(self) -> None:
        self.app.push_screen(Page("Help", list(help_text(environment(self).keymap))))

    def do_palette(self) -> None:
        choices = commands(environment(self).keymap)
        self._active.ask(
            Picker("Commands", list(choices)), lambda line: self.action_key(choices[line])
        )

    def do_quit(self) -> None:
        self.app.exit()
