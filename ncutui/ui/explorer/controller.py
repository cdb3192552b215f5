"""Turning the user's choices and the background's results into the one state of the screen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from ncutui.analysis.diff.conditions import condition_warnings
from ncutui.analysis.diff.pairing import Pair
from ncutui.analysis.diff.time_change import time_change
from ncutui.analysis.launches.times import representative
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis
from ncutui.model.errors import NcutuiError
from ncutui.model.names import short_name
from ncutui.model.report import Result
from ncutui.model.view_options import CHANGE, SAMPLES, ViewOptions
from ncutui.queries.steps import change_in_words
from ncutui.ui.explorer import rereading
from ncutui.ui.explorer.bars import Header
from ncutui.ui.explorer.loading import Listener, Loader
from ncutui.ui.explorer.result_choice import ResultChoice
from ncutui.ui.explorer.scanning import Scan, scan
from ncutui.ui.explorer.triage import Triage
from ncutui.ui.jobs import LatestJobWorker
from ncutui.ui.startup import Startup
from ncutui.ui.state import ScreenState


class Display(Protocol):
    """What the controller asks of the screen."""

    def prepare(self, analysis: ProfileAnalysis) -> None:
        """Compute what the screen will draw. This runs in the background."""

    def show_state(self, state: ScreenState) -> None: ...

    def list_results(self, choice: ResultChoice) -> None: ...

    def listed(self) -> tuple[Result, ...]: ...

    def keep_place(self) -> None: ...

    def say(self, text: str, role: str = "") -> None: ...

    def give_up(self, error: NcutuiError) -> None: ...


class Controller:
    def __init__(
        self,
        startup: Startup,
        display: Display,
        header: Header,
        new_worker: Callable[[], LatestJobWorker],
    ) -> None:
        self.choice = ResultChoice(
            startup.selector, startup.pairs, bool(startup.baseline), startup.nvtx
        )
        self.state = ScreenState()
        self._startup, self._display, self._header = startup, display, header
        self._scanner, self._watcher = new_worker(), new_worker()
        listener = Listener(
            display.prepare,
            lambda analysis: self.update(analysis=analysis),
            self._failed,
            partial(header.show_progress, "result"),
        )
        options = replace(startup.options, rank=CHANGE) if startup.baseline else startup.options
        self._triage = Triage(
            new_worker(), self.update, partial(header.show_progress, "triage", "judging")
        )
        self.loader = Loader(new_worker, listener, options, self._triage.first_is_known)

    def start(self) -> None:
        self.update()
        self._header.show_progress("scan", "reading", 0)
        self._scanner.start(partial(scan, self._startup, self._scanned))

    @property
    def options(self) -> ViewOptions:
        return self.loader.options

    def set_options(self, **changes: Any) -> None:
        self.loader.recompute(replace(self.options, **changes))
        self._header.show_facts(self.choice, self.options)

    def update(self, **changes: Any) -> None:
        self.state = replace(self.state, judged=self._triage.known, **changes)
        self._header.show_facts(self.choice, self.options)
        self._display.show_state(self.state)
        self._judge()

    def _judge(self) -> None:
        """Assess the result on screen once its samples are there, and the rest after its SASS."""
        analysis, found = self.state.analysis, self.choice.scan
        shown = representative(self.state.results) if analysis else None
        sides = (shown, self.state.partner(shown) if self.state.baseline else None)
        first = next((each for each in sides if each and each not in self._triage.known), None)
        has_code = analysis and (analysis.code.complete or analysis.code.problem)
        is_idle = has_code and found.done and first is None
        compared = self.choice.is_comparing or bool(self.choice.earlier_run)
        self._triage.judge(first, found.results if is_idle else (), compared)

    def _failed(self, why: str) -> None:
        self._header.show_progress("result", "", None)
        self.update(analysis=None, why_empty=why)

    # The choice of results.

    def choose(self, results: Sequence[Result] | None) -> None:
        """Follow the user's move in the kernel list. None means that they only filtered it."""
        if results:
            self.choice.choose(results)
        self._follow_choice()

    def turn_to(self, result: Result) -> None:
        """Choose a result from outside the kernel list."""
        # Such a wish comes as a message, which a rereading of the report can overtake.
        if current := self.choice.current(result):
            self.choice.choose([current])
            self._list_results()

    def toggle_baseline(self, result: Result) -> None:
        if (current := self.choice.current(result)) is None:
            return
        marked = self.choice.toggle_mark(current)
        if marked:
            self._triage.forget_those_without_findings()
        self.set_options(rank=CHANGE if self.choice.is_comparing else SAMPLES)
        self._list_results()
        self._display.say(
            "This is the baseline: choose another result." if marked else "Baseline cleared."
        )

    def _follow_choice(self) -> None:
        """Load what is chosen, unless that is loaded. Any event may call this, in any order."""
        choice, state = self.choice, self.state
        changes: dict[str, Any] = {"listed": self._display.listed()}
        results, baseline = choice.on_screen
        if (results, baseline) != (state.results, state.baseline):
            self.loader.load(results, baseline)
            changes |= {"results": results, "baseline": baseline}
            changes |= {"analysis": None, "why_empty": "Loading…"}
        if any(getattr(state, name) != value for name, value in changes.items()):
            self.update(earlier_run=choice.earlier_run, **changes)
        self._header.show_facts(choice, self.options)

    def _list_results(self) -> None:
        self._display.list_results(self.choice)
        self._follow_choice()

    def _scanned(self, found: Scan) -> None:
        self.choice.update(found)
        if failure := self.choice.failure:
            self._display.give_up(failure)
            return
        self._header.show_progress("scan", "reading", None if found.done else found.progress)
        self._list_results()
        if found.ranks:
            self._display.say(found.ranks.sentence, "accent")
        if found.done:
            self._watch()
            self._judge()

    # Reading again.

    def _watch(self) -> None:
        self._header.show_change(False)
        changed = partial(self._header.show_change, True)
        self._watcher.start(partial(rereading.watch, self.choice.scan, changed))

    def read_again(self) -> None:
        if self._header.shows_progress("scan"):
            self._display.say("The report is still being read.")
            return
        self._header.show_progress("scan", "reading", 0)
        known, on_screen = self.choice.scan, {result.report for result in self.choice.chosen}
        self._scanner.start(
            partial(rereading.read_again, self._startup, known, on_screen, self._reread, self._kept)
        )

    def _kept(self, why: str) -> None:
        self._header.show_progress("scan", "", None)
        self._display.say(why, "warning")

    def _reread(self, found: Scan) -> None:
        choice = self.choice
        replaced = set(choice.scan.all_reports).difference(found.all_reports)
        self._header.show_progress("scan", "", None)
        if any(result.report in replaced for result in (*choice.chosen, *choice.before)):
            self._display.keep_place()
        choice.follow_rerun(found)
        self._triage.forget_all_but([*found.results, *found.baseline, *choice.earlier_run.values()])
        self._list_results()
        self._watch()
        for report in replaced:
            self._startup.release(report)
        self._say_change("Read again.")

    def show_new_run(self, launches: Sequence[Result]) -> None:
        """Show the new capture of the chosen kernel, compared with the one before."""
        choice, used = self.choice, self.choice.reports_in_use
        first = choice.first_runs.get(report := choice.chosen[0].report, report)
        earlier = (choice.last_surveyed.report if choice.last_surveyed else first).survey
        self._display.keep_place()
        choice.follow_new_run(launches)
        self._triage.forget_all_but([*choice.scan.results, *choice.before])
        self.set_options(rank=CHANGE)
        self._list_results()
        self._watch()
        for report in used - choice.reports_in_use:
            self._startup.release(report)
        self._say_change("Profiled again.", change_in_words(earlier, launches[0].report.survey))

    def _say_change(self, event: str, of_step: str = "") -> None:
        choice = self.choice
        name = short_name(choice.chosen[0].name) if representative(choice.chosen) else "In all"
        pairs = [Pair(choice.earlier_run.get(each), each) for each in choice.chosen]
        change = time_change(pairs)
        doubts = list(condition_warnings(pairs))
        news = filter(None, [event, of_step, change and f"{name}: {change}.", *doubts])
        self._display.say(" ".join(news), "warning" if doubts else "accent")
