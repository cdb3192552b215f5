"""Loading the chosen results in the background: their samples first, then their SASS and blame."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from ncutui.analysis.merge import merged
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.sass.blame import Disassembly
from ncutui.model.errors import ReportError
from ncutui.model.report import Profile, Result, Routine
from ncutui.model.view_options import ViewOptions
from ncutui.queries.disassembly import read_routine
from ncutui.ui.jobs import Job, LatestJobWorker

# Passing over a result in the list should not start a process for it.
_SECONDS_BEFORE_DISASSEMBLY = 0.1
# Up to this many instructions, all routines arrive as one update.
_SMALL_PROFILE = 6000
_PROGRESS_STEPS = 20


class Loader:
    """Calls back on the screen's thread, and only about the latest request."""

    def __init__(
        self,
        new_worker: Callable[[], LatestJobWorker],
        loaded: Callable[[ProfileAnalysis], None],
        failed: Callable[[str], None],
        progressed: Callable[[str, float | None], None],
    ) -> None:
        self._samples, self._code = new_worker(), new_worker()
        self._loaded, self._failed, self._progressed = loaded, failed, progressed
        # The screen keeps these current, and the background reads them.
        self.options = ViewOptions()
        self.wanted_addresses: Sequence[int] = ()

    def load(self, results: Sequence[Result], baseline: Sequence[Result]) -> None:
        self._code.cancel()
        self.wanted_addresses = ()
        self._progressed("loading", 0)
        self._samples.start(partial(self._read_samples, results, baseline))

    def _profile(self, results: Sequence[Result], job: Job) -> Profile:
        def each() -> Iterator[Profile]:
            for number, result in enumerate(results):
                job.deliver(partial(self._progressed, "loading", number / len(results)))
                yield result.report.profile(result)

        return merged(results, each())

    def _read_samples(
        self, results: Sequence[Result], baseline: Sequence[Result], job: Job
    ) -> None:
        try:
            profile = self._profile(results, job)
            before = self._profile(baseline, job) if baseline else None
        except ReportError as error:
            job.deliver(partial(self._failed, f"This result cannot be read: {error}."))
            return
        analysis = ProfileAnalysis(profile, self.options, baseline=before)
        analysis.located_lines()
        job.deliver(partial(self._loaded, analysis))
        job.deliver(partial(self._code.start, partial(self._read_code, analysis)))

    def _read_code(self, analysis: ProfileAnalysis, job: Job) -> None:
        profile = analysis.profile
        waiting = _hottest_last(analysis)
        parts: list[Disassembly] = []

        def publish(code: Disassembly) -> None:
            ready = replace(analysis, options=self.options, code=code)
            ready.prepare()
            job.deliver(partial(self._loaded, ready))

        job.deliver(partial(self._progressed, "disassembling", 0 if waiting else None))
        job.pause(_SECONDS_BEFORE_DISASSEMBLY)
        analysis.prepare()
        count, step, problem = len(waiting), 0, ""
        while waiting:
            urgent = self._on_screen(waiting)
            routine = urgent or waiting[-1]
            waiting.remove(routine)
            try:
                parts.append(read_routine(profile, routine, blame=True))
            except ReportError as error:
                problem = str(error)
                break
            job.pause()
            if urgent and profile.frame.height > _SMALL_PROFILE and not self._on_screen(waiting):
                publish(Disassembly.joined(parts, complete=False))
            if step < (step := _PROGRESS_STEPS * len(parts) // count):
                job.deliver(partial(self._progressed, "disassembling", len(parts) / count))
        publish(Disassembly.joined(parts, complete=not problem, problem=problem))
        job.deliver(partial(self._progressed, "", None))

    def _on_screen(self, waiting: Sequence[Routine]) -> Routine | None:
        wanted = self.wanted_addresses
        for address in (*wanted[:2], *wanted[-1:]):
            for routine in waiting:
                if routine.start <= address < routine.end:
                    return routine
        return None


def _hottest_last(analysis: ProfileAnalysis) -> list[Routine]:
    heat = dict(
        analysis.profile.frame.group_by("function").agg(pl.col("samples").sum()).iter_rows()
    )
    return sorted(analysis.profile.routines, key=lambda routine: heat.get(routine.function, 0))
