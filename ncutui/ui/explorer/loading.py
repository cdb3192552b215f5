"""Loading the chosen results in the background: their samples first, then their SASS and blame."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from ncutui.analysis.merge import merged
from ncutui.analysis.profile_analysis import Study
from ncutui.analysis.sass.blame import Code, read_code
from ncutui.model.errors import ReportError
from ncutui.model.report import Profile, Result, Routine
from ncutui.model.view_options import Lens
from ncutui.ui.jobs import Lane, Ticket

# Passing over a result in the list should not start a process for it.
_SECONDS_BEFORE_DISASSEMBLY = 0.1
# Up to this many instructions, all routines arrive as one update.
_SMALL_PROFILE = 6000
_PROGRESS_STEPS = 20


class Loader:
    """Calls back on the screen's thread, and only about the latest request."""

    def __init__(
        self,
        new_lane: Callable[[], Lane],
        loaded: Callable[[Study], None],
        failed: Callable[[str], None],
        progressed: Callable[[str, float | None], None],
    ) -> None:
        self._samples, self._code = new_lane(), new_lane()
        self._loaded, self._failed, self._progressed = loaded, failed, progressed
        # The screen keeps these current, and the background reads them.
        self.lens = Lens()
        self.wanted_addresses: Sequence[int] = ()

    def load(self, results: Sequence[Result], baseline: Sequence[Result]) -> None:
        self._code.cancel()
        self.wanted_addresses = ()
        self._progressed("loading", 0)
        self._samples.start(partial(self._read_samples, results, baseline))

    def _profile(self, results: Sequence[Result], ticket: Ticket) -> Profile:
        def each() -> Iterator[Profile]:
            for number, result in enumerate(results):
                ticket.deliver(partial(self._progressed, "loading", number / len(results)))
                yield result.report.profile(result)

        return merged(results, each())

    def _read_samples(
        self, results: Sequence[Result], baseline: Sequence[Result], ticket: Ticket
    ) -> None:
        try:
            profile = self._profile(results, ticket)
            before = self._profile(baseline, ticket) if baseline else None
        except ReportError as error:
            ticket.deliver(partial(self._failed, f"This result cannot be read: {error}."))
            return
        study = Study(profile, self.lens, baseline=before)
        study.located_lines()
        ticket.deliver(partial(self._loaded, study))
        ticket.deliver(partial(self._code.start, partial(self._read_code, study)))

    def _read_code(self, study: Study, ticket: Ticket) -> None:
        profile = study.profile
        waiting = _hottest_last(study)
        parts: list[Code] = []

        def publish(code: Code) -> None:
            ready = replace(study, lens=self.lens, code=code)
            ready.prepare()
            ticket.deliver(partial(self._loaded, ready))

        ticket.deliver(partial(self._progressed, "disassembling", 0 if waiting else None))
        ticket.pause(_SECONDS_BEFORE_DISASSEMBLY)
        study.prepare()
        count, step, problem = len(waiting), 0, ""
        while waiting:
            urgent = self._on_screen(waiting)
            routine = urgent or waiting[-1]
            waiting.remove(routine)
            try:
                parts.append(read_code(profile, routine, blame=True))
            except ReportError as error:
                problem = str(error)
                break
            ticket.pause()
            if urgent and profile.frame.height > _SMALL_PROFILE and not self._on_screen(waiting):
                publish(Code.joined(parts, complete=False))
            if step < (step := _PROGRESS_STEPS * len(parts) // count):
                ticket.deliver(partial(self._progressed, "disassembling", len(parts) / count))
        publish(Code.joined(parts, complete=not problem, problem=problem))
        ticket.deliver(partial(self._progressed, "", None))

    def _on_screen(self, waiting: Sequence[Routine]) -> Routine | None:
        wanted = self.wanted_addresses
        for address in (*wanted[:2], *wanted[-1:]):
            for routine in waiting:
                if routine.start <= address < routine.end:
                    return routine
        return None


def _hottest_last(study: Study) -> list[Routine]:
    heat = dict(study.profile.frame.group_by("function").agg(pl.col("samples").sum()).iter_rows())
    return sorted(study.profile.routines, key=lambda routine: heat.get(routine.function, 0))
