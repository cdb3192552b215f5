"""Following a traced program: how far it is, and whether its survey has seen enough."""

import time
from contextlib import suppress

from ncutui.analysis.launches.steady import has_repeated_enough, steady_of
from ncutui.capture.choice import is_named
from ncutui.capture.keeper import STOP
from ncutui.capture.log import display_name
from ncutui.capture.progress import SECONDS_BETWEEN_UPDATES, SECONDS_OF_SILENCE
from ncutui.capture.running import Runner
from ncutui.capture.tracing.records import Records
from ncutui.capture.tracing.trace_json import write_trace
from ncutui.model.errors import ReportError
from ncutui.model.report import Survey
from ncutui.model.text import counted

# Looking for the step takes a moment, so the launches must first have grown by this factor.
_GROWTH = 1.3
# A long job hears from us ever less often: after this share of the time that it has run.
_PAUSE = 0.25


class Watch:
    """Reads the new records each time it is called. It returns `STOP` to end the program."""

    def __init__(self, records: Records, runner: Runner, label: str) -> None:
        self._records, self._runner, self._label = records, runner, label
        self._began = self._last_look = self._last_line = self._last_launch = time.monotonic()
        self._judged = self._told = 0
        self._step = ""
        self._has_enough = self._is_silence_told = self.has_stopped_it = False

    def __call__(self) -> int | None:
        records, launches = self._records, self._records.launches
        records.read_more()
        now = time.monotonic()
        if records.launches > launches:
            self._last_launch, self._is_silence_told = now, False
        if self._has_enough:
            self._tell_progress(_PAUSE * (now - self._began))
        elif now - self._last_launch >= SECONDS_OF_SILENCE and not self._is_silence_told:
            self._is_silence_told = True
            return self._follow_silence()
        elif not launches:
            self._last_look = now
        elif now - self._last_look >= SECONDS_BETWEEN_UPDATES and launches > _GROWTH * self._judged:
            return self._follow_steps()
        else:
            self._tell_progress()
        return None

    def _tell(self, line: str) -> None:
        if not self.has_stopped_it:
            self._told, self._last_line = self._records.launches, time.monotonic()
            self._runner.say(f"{self._label}: {line}")

    def _tell_progress(self, pause: float = 0) -> None:
        records, pause = self._records, max(pause, SECONDS_BETWEEN_UPDATES)
        if records.launches > self._told and time.monotonic() - self._last_line >= pause:
            latest = self._step or f"now {display_name(records.latest_kernel)}"
            self._tell(f"{counted(records.launches, 'launch')} so far, {latest}")

    def _survey_so_far(self) -> Survey | None:
        path = self._records.folder / "so_far.json.gz"
        with suppress(OSError, ReportError):
            write_trace(self._records, path, was_stopped=True, only_kernels=True)
            return self._runner.files.read_trace(path)
        return None

    def _has_named_kernel(self, survey: Survey) -> bool:
        pattern, one_of_each = self._runner.request.kernel, {it.name: it for it in survey.results}
        return pattern is None or any(is_named(it, pattern) for it in one_of_each.values())

    def _end(self, reason: str) -> int | None:
        self._has_enough, self._step = True, ""
        if not self._runner.request.stop_early:
            self._tell(f"{reason}; the program runs on, but `--stop-early` would end it here")
            return None
        self._tell(f"{reason}, so the program is ended")
        self.has_stopped_it = True
        return STOP

    def _follow_steps(self) -> int | None:
        self._judged, survey = self._records.launches, self._survey_so_far()
        steady, self._last_look, self._step = steady_of(survey), time.monotonic(), ""
        if survey and steady:
            launches, repeats = counted(steady.launches, "launch"), counted(steady.repeats, "time")
            self._step = f"a step of {launches} has come {repeats}"
            if has_repeated_enough(survey) and self._has_named_kernel(survey):
                return self._end(self._step)
        self._tell_progress()
        return None

    def _follow_silence(self) -> int | None:
        """A program may compile for minutes, so silence ends it only after the kernel of `-k`."""
        request, quiet = self._runner.request, f"no launch for {SECONDS_OF_SILENCE:.0f} s"
        survey = self._survey_so_far() if request.kernel and request.stop_early else None
        if survey and self._has_named_kernel(survey):
            return self._end(quiet)
        used = "" if self._records.processes else " It has not used CUDA yet."
        self._tell(f"{quiet}. The program may be loading, compiling or waiting for input.{used}")
        return None
