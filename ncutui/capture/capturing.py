"""The run that captures launches, and the check that they are those that the survey chose."""

from collections.abc import Sequence
from pathlib import Path

from ncutui.capture import failures, selection
from ncutui.capture.choice import Kernel
from ncutui.capture.commands import detail_command
from ncutui.capture.log import Log
from ncutui.capture.progress import SECONDS_OF_SILENCE, DetailProgress
from ncutui.capture.running import NOTHING_KEPT, Runner, damage, kept
from ncutui.capture.selection import Selection
from ncutui.model.errors import CaptureError, InterruptError, WriteError
from ncutui.model.names import short_name
from ncutui.model.report import Result
from ncutui.model.runs import Run
from ncutui.model.survey import time_of

# A capture by shape replays each shape of a kernel once, so it is not tried on more.
_MOST_SHAPES = 40

_Found = dict[Kernel, Result]


def _found(chosen: Sequence[Kernel], results: Sequence[Result]) -> _Found:
    """Gives each kernel's launch, in the order of the results."""
    pairs = [(kernel, launch) for kernel in chosen if (launch := kernel.among(results))]
    return dict(sorted(pairs, key=lambda pair: pair[1].id))


def _names(kernels: Sequence[Kernel]) -> str:
    return ", ".join(short_name(kernel.first.name) for kernel in kernels)


class Capturer:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._request = runner, runner.request
        self._can_lock_clocks = True
        self.survey_seconds: float | None = None

    def capture(
        self,
        run: Run,
        report: Path,
        chosen: Selection,
        label: str,
        is_repeated: bool,
        kernels: Sequence[Kernel] = (),
    ) -> tuple[list[Result], Log]:
        """Runs the program under ncu. That it captured nothing is no failure yet."""
        runner, request, log = self._runner, self._request, Log(run.log)
        command = detail_command(runner.ncu, request, chosen, report)
        if not self._can_lock_clocks:
            command = command.without_locked_clocks()
        limit = None if chosen.is_by_shape else command.launch_limit
        progress = DetailProgress(log, runner.say, label, limit, request.stop_early)
        if request.stop_early and self.survey_seconds is not None:
            # A launch that has not come by then will not come, and the program may run for hours.
            progress.patience = 2 * self.survey_seconds + SECONDS_OF_SILENCE
        try:
            failure = runner.run_ncu(command, progress)
        except InterruptError as error:
            left = self._after_interrupt(run, report, log, is_repeated, kernels)
            raise InterruptError(error.signal_number, left) from None
        results = runner.results(report)
        locked = command.value("--clock-control") != "none"
        if locked and failures.cannot_lock_clocks(log) and not any(map(time_of, results)):
            runner.say(
                "ncu cannot set this GPU's clocks, as on a MIG instance, so the program runs once "
                "more without. Times will vary more from run to run."
            )
            self._can_lock_clocks = False
            report.unlink(missing_ok=True)
            return self.capture(run, report, chosen, label, is_repeated, kernels)
        if failure := failure or damage(results, log):
            raise runner.failure(report, failure) if report == run.report else CaptureError(failure)
        return results, log

    def _after_interrupt(
        self, run: Run, report: Path, log: Log, is_repeated: bool, kernels: Sequence[Kernel]
    ) -> str:
        """Ctrl+C is the usual end of a server, but after an edit it may have ended a hang."""
        runner = self._runner
        results = runner.results(report)
        found = _found(kernels, results)
        is_whole = len(found) == len(kernels) if kernels else len(results) == len(log.replays)
        if (
            results
            and is_whole
            and report == run.report
            and not (is_repeated or damage(results, log))
        ):
            if kernels:
                self._keep(run, found, results)
            return kept(runner.results(report), report)
        surveys = (kept(runner.results(it), it) for it in run.surveys if it.exists())
        return runner.set_aside(run.report) or next(surveys, NOTHING_KEPT)

    def _keep(self, run: Run, found: _Found, results: Sequence[Result]) -> None:
        """Leaves only the found launches in the report. ncu's filters bring others along."""
        if list(found.values()) == list(results):
            return
        parts: dict[Path, list[int]] = {}
        for launch in found.values():
            parts.setdefault(launch.report.path, []).append(launch.id)
        try:
            self._runner.files.write(list(parts.items()), run.log)
            run.log.replace(run.report)
        except OSError as error:
            self._runner.set_aside(run.report)
            raise WriteError(f"cannot write {run.report}: {error.strerror}") from None

    def capture_kernels(
        self, run: Run, scratch: Path, chosen: Sequence[Kernel], is_repeated: bool
    ) -> dict[Kernel, int | None]:
        """Captures one typical launch of each kernel, and gives its number where that is known.

        The kernels are in the order of the report's results.
        """
        runner, say = self._runner, self._runner.say
        by_number = selection.of_survey(chosen, is_repeated)
        results, log = self.capture(run, run.report, by_number, "run 2 of 2", is_repeated, chosen)
        found = _found(chosen, results)
        numbers = {kernel: selection.number_of(kernel, it, log) for kernel, it in found.items()}
        missing = [kernel for kernel in chosen if kernel not in found]
        again = [it for it in missing if it.shapes <= _MOST_SHAPES and not it.first.optix]
        if again and log.processes and "--filter-mode" in runner.ncu.flags:
            say(f"run 3: {_names(again)} came in another order, so ncu captures each shape once")
            by_shape = selection.of_shapes(again, is_repeated)
            try:
                more, _ = self.capture(run, scratch / run.report.name, by_shape, "run 3", True)
                found |= _found(again, more)
            except CaptureError as error:
                say(f"warning: {error}")
        if not found:
            run.report.unlink(missing_ok=True)
            raise CaptureError(failures.why_nothing(log, self._request, True))
        if missing := [kernel for kernel in chosen if kernel not in found]:
            say(f"warning: not captured: {_names(missing)}. {failures.RAN_DIFFERENTLY}")
        self._keep(run, found, results)
        return {kernel: numbers.get(kernel) for kernel in found}
