"""Recording a program: the build, the survey that times its launches, and the full capture."""

import os
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ncutui.capture import failures, processes, selection
from ncutui.capture.build import build
from ncutui.capture.commands import Command, detail_command, survey_command
from ncutui.capture.installation import Ncu
from ncutui.capture.log import Log
from ncutui.capture.progress import DetailProgress, Progress, Say, SurveyProgress
from ncutui.capture.request import Request
from ncutui.capture.runs import new_run
from ncutui.capture.sampling import ENOUGH_SAMPLES, sampling_interval
from ncutui.capture.selection import Kernel, Selection
from ncutui.model import units
from ncutui.model.errors import CaptureError, InterruptError, ReportError
from ncutui.model.names import short_name
from ncutui.model.report import Result
from ncutui.model.runs import Run
from ncutui.model.survey import time_of
from ncutui.model.text import counted

ReadResults = Callable[[Path], list[Result]]

_STDIN = 0
_FEW_SAMPLES = ENOUGH_SAMPLES // 10


def _check_program(program: str) -> None:
    if shutil.which(program) is None:
        hint = ""
        if os.path.isfile(program):
            runnable = os.access(program, os.X_OK)
            hint = f" Write it as ./{program}." if runnable else " It is not executable."
        raise CaptureError(f"there is no program {shlex.quote(program)} to run.{hint}")


@contextmanager
def _input_rewound() -> Iterator[None]:
    """Rewinds stdin afterwards if it is a file, so that the next run can read it too."""
    start = None
    with suppress(OSError):
        start = os.lseek(_STDIN, 0, os.SEEK_CUR)
    yield
    if start is not None:
        os.lseek(_STDIN, start, os.SEEK_SET)


class Recorder:
    """Each method returns the results of a new report, or raises with the cause and its cure."""

    def __init__(self, request: Request, ncu: Ncu, read: ReadResults, say: Say) -> None:
        self._request, self._ncu, self._read, self._say = request, ncu, read, say
        self._can_lock_clocks = True
        # How to capture each kernel again, by its report and symbol.
        self._again: dict[tuple[Path, str], Selection] = {}

    def record(self) -> list[Result]:
        if self._request.kernel is not None:
            return self._record_once(selection.of_pattern(self._request))
        with self._prepared_run() as run:
            self._say(
                "the program runs twice: to time its kernels, and then to capture those that "
                "take longest. With `-k NAME` it runs once."
            )
            kernels = selection.surveyed_kernels(self._survey(run), self._request.nvtx)
            chosen = selection.worth_capturing(kernels, self._request.top)
            self._list(chosen, kernels)
            for kernel in chosen:
                again = selection.after_edit(kernel, chosen, kernels)
                self._again[run.report, kernel.first.symbol] = again
            return self._capture(run, selection.of_survey(chosen), "run 2 of 2", chosen)

    def record_again(self, result: Result) -> list[Result]:
        """Captures a result's kernel again.

        The result only picks one of the selections that were made earlier, so no text from a report
        reaches a command.
        """
        if (chosen := self._again.get((result.report.path, result.symbol))) is None:
            raise CaptureError(f"{short_name(result.name)} was not captured by this command.")
        return self._record_once(chosen)

    def _record_once(self, chosen: Selection) -> list[Result]:
        with self._prepared_run() as run:
            results = self._capture(run, chosen, "capture")
        again = replace(chosen, sampling_interval=sampling_interval(results))
        self._again |= {(run.report, result.symbol): again for result in results}
        samples = min(result.samples or 0 for result in results)
        is_default = chosen.sampling_interval is None and again.sampling_interval is not None
        if is_default and 0 < samples < _FEW_SAMPLES:
            self._say(
                f"warning: a launch has only {counted(samples, 'sample')}. P takes more, now that "
                f"its length is known, and so does "
                f"`--ncu-arg={self._ncu.sampling_flag}={again.sampling_interval}`."
            )
        return results

    @contextmanager
    def _prepared_run(self) -> Iterator[Run]:
        if self._request.build:
            self._say(f"building: {self._request.build}")
            build(self._request.build)
        _check_program(self._request.program[0])
        with new_run(self._request.name) as run:
            try:
                yield run
            except InterruptError as error:
                raise InterruptError(error.signal_number, self._kept(run)) from None

    def _kept(self, run: Run) -> str:
        for path in (run.report, run.survey):
            if results := self._results(path):
                what = counted(len(results), "launch")
                return f"Kept {what}; open with: {shlex.join(['ncutui', str(path)])}"
        return "Nothing had been captured."

    def _results(self, path: Path) -> list[Result]:
        with suppress(ReportError):
            return self._read(path)
        return []

    def _run(
        self, command: Command, run: Run, label: str, progress: type[Progress]
    ) -> tuple[Log, str | None]:
        """Runs ncu. Returns its log, and the explanation of a failure if there was one."""
        run.log.write_bytes(b"")
        log = Log(run.log)
        poll = progress(log, self._say, label, command.launch_limit, self._request.stop_early)
        with _input_rewound():
            code = processes.run(command.words(run.log), poll)
        for line in failures.worth_repeating(log):
            self._say(f"ncu says: {line}")
        was_stopped = self._request.stop_early and len(log.replays) == command.launch_limit
        return log, failures.explain(log, code, was_stopped)

    def _survey(self, run: Run) -> list[Result]:
        command = survey_command(self._ncu, self._request, run.survey)
        self._say(f"run 1 of 2: timing the launches of {shlex.join(self._request.program)}")
        log, failure = self._run(command, run, "run 1 of 2", SurveyProgress)
        results = self._results(run.survey)
        if failure and any(map(time_of, results)):
            failure += (
                f" The {counted(len(results), 'launch')} before that are timed in {run.survey}; "
                "`-k NAME` captures a kernel in spite of a failure."
            )
        if failure or not results:
            raise CaptureError(failure or failures.why_nothing(log, None, False))
        if len(results) == command.launch_limit:
            self._say(
                f"the survey was cut after {counted(len(results), 'launch')}, so later kernels "
                "are missing. `--ncu-arg=--launch-skip=N` starts it later, and "
                "`--ncu-arg=--launch-count=N` makes it longer."
            )
        return results

    def _list(self, chosen: Sequence[Kernel], kernels: Sequence[Kernel]) -> None:
        whole = sum(kernel.total_ns for kernel in kernels)
        self._say(f"run 2 of 2: capturing {len(chosen)} of {counted(len(kernels), 'kernel')}")
        for kernel in chosen:
            share, time = units.share(kernel.total_ns, whole), units.duration(kernel.total_ns)
            launches = counted(len(kernel.wanted), "launch")
            self._say(f"{share:>8}  {short_name(kernel.first.name)} ({time} in {launches})")

    def _capture(
        self, run: Run, chosen: Selection, label: str, expected: Sequence[Kernel] = ()
    ) -> list[Result]:
        command = detail_command(self._ncu, self._request, chosen, run.report)
        if not self._can_lock_clocks:
            command = command.without_locked_clocks()
        if not expected:
            self._say(f"{label}: running {shlex.join(self._request.program)}")
        log, failure = self._run(command, run, label, DetailProgress)
        results = self._results(run.report)
        locked = command.value("--clock-control") != "none"
        if locked and failures.cannot_lock_clocks(log) and not any(map(time_of, results)):
            self._say(
                "ncu cannot set this GPU's clocks, as on a MIG instance, so the program runs once "
                "more without. Times will vary more from run to run."
            )
            self._can_lock_clocks = False
            run.report.unlink(missing_ok=True)
            return self._capture(run, chosen, label, expected)
        if not results or (failure and not any(map(time_of, results))):
            raise CaptureError(failure or failures.why_nothing(log, self._request.kernel, True))
        if failure:
            self._say(f"warning: {failure}")
        symbols = {result.symbol for result in results}
        if missing := [short_name(k.first.name) for k in expected if k.first.symbol not in symbols]:
            self._say(f"warning: not captured: {', '.join(missing)}. {failures.RAN_DIFFERENTLY}")
        self._say(f"wrote {counted(len(results), 'launch')} to {run.report}")
        return results
