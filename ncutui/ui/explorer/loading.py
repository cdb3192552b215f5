"""Loading the chosen results in the background: their samples first, then their SASS and causes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from threading import Event

import polars as pl

from ncutui.analysis.profile.merge import merged, worth_reading
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis
from ncutui.analysis.sass.blame import Disassembly
from ncutui.model.errors import ReportError
from ncutui.model.report import Profile, Result, Routine
from ncutui.model.view_options import ViewOptions
from ncutui.queries.disassembly import read_all, read_routine
from ncutui.ui.jobs import Job, LatestJobWorker

# Passing over a result in the list should not start a process for it.
_SECONDS_BEFORE_DISASSEMBLY = 0.1
# Up to this many instructions, all routines arrive as one update.
_SMALL_PROFILE = 6000
_PROGRESS_STEPS = 20


@dataclass(frozen=True)
class Listener:
    """`prepare` runs in the background. The others run on the screen's thread."""

    prepare: Callable[[ProfileAnalysis], None]
    loaded: Callable[[ProfileAnalysis], None]
    failed: Callable[[str], None]
    progressed: Callable[[str, float | None], None]


class Loader:
    """Loads results in the background.

    It tells its listener only about the latest request, and only under the latest options.
    """

    def __init__(
        self,
        new_worker: Callable[[], LatestJobWorker],
        listener: Listener,
        options: ViewOptions,
        may_read_code: Event,
    ) -> None:
        self._samples, self._code, self._views = new_worker(), new_worker(), new_worker()
        self._listener, self._may_read_code = listener, may_read_code
        self._newest: ProfileAnalysis | None = None
        # The screen's thread replaces these two immutable values, and the background reads them.
        self._options = options
        self.wanted_addresses: tuple[int, ...] = ()

    @property
    def options(self) -> ViewOptions:
        return self._options

    def load(self, results: Sequence[Result], baseline: Sequence[Result]) -> None:
        self._code.cancel()
        self._views.cancel()
        self._newest, self.wanted_addresses = None, ()
        self._listener.progressed("loading", 0)
        self._samples.start(partial(self._read_samples, results, baseline))

    def recompute(self, options: ViewOptions) -> None:
        """Show what is loaded anew: under other options, or with other source files."""
        self._options = options
        if newest := self._newest:
            self._views.compute(partial(self._prepared, newest), self._offer)

    def _prepared(self, analysis: ProfileAnalysis) -> ProfileAnalysis:
        analysis = replace(analysis, options=self._options)
        self._listener.prepare(analysis)
        return analysis

    def _offer(self, analysis: ProfileAnalysis) -> None:
        self._newest = analysis
        if analysis.options == self._options:
            self._views.cancel()
            self._listener.loaded(analysis)
        else:
            self.recompute(self._options)

    def _profile(self, results: Sequence[Result], job: Job) -> Profile:
        def each() -> Iterator[Profile]:
            for number, result in enumerate(wanted := worth_reading(results)):
                job.deliver(partial(self._listener.progressed, "loading", number / len(wanted)))
                yield result.report.profile(result)

        return merged(results, each())

    def _read_samples(
        self, results: Sequence[Result], baseline: Sequence[Result], job: Job
    ) -> None:
        try:
            profile = self._profile(results, job)
            before = self._profile(baseline, job) if baseline else None
        except ReportError as error:
            job.deliver(partial(self._listener.failed, f"This result cannot be read: {error}."))
            return
        analysis = self._prepared(ProfileAnalysis(profile, baseline=before))
        job.deliver(partial(self._offer, analysis))
        job.deliver(partial(self._code.start, partial(self._read_code, analysis)))

    def _read_code(self, analysis: ProfileAnalysis, job: Job) -> None:
        profile = analysis.profile
        waiting = _hottest_last(profile)
        parts: list[Disassembly] = []

        def publish(code: Disassembly) -> None:
            job.deliver(partial(self._offer, self._prepared(replace(analysis, code=code))))

        def report_progress(fraction: float | None) -> None:
            job.deliver(partial(self._listener.progressed, "disassembling", fraction))

        report_progress(0)
        job.pause(_SECONDS_BEFORE_DISASSEMBLY)
        # The findings need only a part of the SASS, and would share the worker with all the rest.
        while not self._may_read_code.wait(_SECONDS_BEFORE_DISASSEMBLY):
            job.pause()
        count, step, problem = len(waiting), 0, ""
        while waiting:
            urgent = self._on_screen(waiting)
            routine = urgent or waiting[-1]
            waiting.remove(routine)
            try:
                parts.append(read_routine(profile, routine, True))
            except ReportError as error:
                problem = str(error)
                break
            # The screen's thread then finds the liveness of the registers ready.
            assert all(each.code.liveness for each in parts[-1].routines)
            job.give_way()
            if urgent and profile.frame.height > _SMALL_PROFILE and not self._on_screen(waiting):
                publish(Disassembly.joined(parts, complete=False))
            if step < (step := _PROGRESS_STEPS * len(parts) // count):
                report_progress(len(parts) / count)
        if analysis.baseline:
            # Its SASS arrives with the last of ours, so complete code can always be compared.
            analysis = replace(
                analysis, baseline_code=read_all(analysis.baseline, analyse=False, ptx=False)
            )
        publish(Disassembly.joined(parts, complete=not problem, problem=problem))
        report_progress(None)

    def _on_screen(self, waiting: Sequence[Routine]) -> Routine | None:
        wanted = self.wanted_addresses
        for address in (*wanted[:2], *wanted[-1:]):
            for routine in waiting:
                if routine.start <= address < routine.end:
                    return routine
        return None


def _hottest_last(profile: Profile) -> list[Routine]:
    heat = dict(profile.frame.group_by("function").agg(pl.col("samples").sum()).iter_rows())
    return sorted(profile.routines, key=lambda routine: heat.get(routine.function, 0))
