"""Recording a program: the build, the survey that times its launches, and the capture."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ncutui.analysis.launches.steady import has_shares, steady_of
from ncutui.capture import choice, failures, selection
from ncutui.capture.build import build
from ncutui.capture.capturing import Capturer
from ncutui.capture.choice import Kernel
from ncutui.capture.request import DEFAULT_KERNELS
from ncutui.capture.running import Runner, check_program
from ncutui.capture.runs import new_run
from ncutui.capture.sampling import ENOUGH_SAMPLES, sampling_interval
from ncutui.capture.selection import Selection
from ncutui.capture.surveying import take_survey
from ncutui.model import units
from ncutui.model.errors import CaptureError
from ncutui.model.libraries import waits_for_ranks
from ncutui.model.names import bare, short_name
from ncutui.model.report import Result, Survey
from ncutui.model.runs import Run
from ncutui.model.survey import time_of
from ncutui.model.text import counted

_FEW_SAMPLES = ENOUGH_SAMPLES // 10


@dataclass(frozen=True)
class _Surveyed:
    """A kernel whose launch only a new survey can find after an edit, and its survey's others."""

    name: str
    others: frozenset[str]


def _why_no_partner(
    earlier: Sequence[Result], result: Result, later: Sequence[Result]
) -> str | None:
    """Says why a repeated capture has nothing to compare with `result`, which is among `earlier`.

    Both captures asked for the same launch numbers, so a kernel's nth result in one is its nth in
    the other. A kernel with a new name may be the old one renamed.
    """
    if failed := next((launch for launch in later if not time_of(launch)), None):
        return f"ncu could not measure {short_name(failed.name)}."
    place = sum(launch.name == result.name and launch.id <= result.id for launch in earlier)
    names = {launch.name for launch in earlier}
    same = [launch for launch in later if launch.name == result.name]
    if len(same or [launch for launch in later if launch.name not in names]) >= place:
        return None
    return (
        f"the program no longer makes this launch of {short_name(result.name)}, and another launch "
        "may do other work. If the kernel is now launched less often or has another name, record "
        "the program anew."
    )


def _successor(kernels: Sequence[Kernel], earlier: _Surveyed) -> list[Kernel]:
    """Finds a kernel again in a later survey, or else the heaviest that has taken its place."""
    real = [kernel for kernel in kernels if kernel.real_ns and choice.can_be_captured(kernel)]
    same = [kernel for kernel in real if kernel.first.name == earlier.name]
    new = [kernel for kernel in real if kernel.first.name not in earlier.others]
    renamed = [kernel for kernel in new if bare(kernel.first.name) == bare(earlier.name)]
    return (same or renamed or new or choice.worth_capturing(kernels, 1))[:1]


class Recorder:
    """Each method returns the results of a new report, or raises with the cause and its cure.

    Only a run that went well leaves a report under its usual name.
    """

    def __init__(self, runner: Runner) -> None:
        self._runner, self._request, self._say = runner, runner.request, runner.say
        self._capturer = Capturer(runner)
        self.survey_path: Path | None = None  # of the latest survey, even if its capture failed
        # How to capture each kernel again, by its report and symbol.
        self._again: dict[tuple[Path, str], Selection | _Surveyed] = {}
        self._captured: dict[Path, list[Result]] = {}

    def record(self) -> list[Result]:
        request = self._request
        if not request.is_surveyed or (request.kernel and not self._runner.input.is_repeatable):
            return self._record_once(selection.of_pattern(request))
        self._runner.input.check_repeatable()
        return self._record_surveyed()

    def record_again(self, result: Result) -> list[Result]:
        """Captures a result's launch again, and raises unless all of that went well.

        The result only picks one of the selections that were made earlier, so no text from a report
        reaches a command.
        """
        if (again := self._again.get((result.report.path, result.symbol))) is None:
            raise CaptureError(f"{short_name(result.name)} was not captured by this command.")
        if isinstance(again, _Surveyed):
            return self._record_surveyed(again)
        return self._record_once(again, result)

    @contextmanager
    def _prepared_run(self) -> Iterator[Run]:
        if self._request.build:
            self._say(f"building: {self._request.build}")
            build(self._request.build)
        check_program(self._request.program[0])
        with new_run(self._request.name) as run:
            yield run

    def _record_once(self, chosen: Selection, repeated: Result | None = None) -> list[Result]:
        with self._prepared_run() as run:
            self._say(f"capture: running {self._runner.program}")
            results, log = self._capturer.capture(
                run, run.report, chosen, "capture", bool(repeated)
            )
            failure = None
            if repeated and log.processes:
                failure = _why_no_partner(self._captured[repeated.report.path], repeated, results)
            if failure or not results:
                cause = failure or failures.why_nothing(log, self._request, False)
                raise self._runner.failure(run.report, cause)
        sampled = replace(chosen, sampling_interval=sampling_interval(results))
        again = replace(sampled, with_timeline=False)
        self._again |= {(run.report, result.symbol): again for result in results}
        samples = min(result.samples or 0 for result in results)
        is_default = chosen.sampling_interval is None and again.sampling_interval is not None
        if is_default and 0 < samples < _FEW_SAMPLES:
            self._say(
                f"warning: a launch has only {counted(samples, 'sample')}. P takes more, now that "
                f"its length is known, and so does "
                f"`--ncu-arg={self._runner.ncu.sampling_flag}={again.sampling_interval}`."
            )
        return self._written(run, results)

    def _record_surveyed(self, earlier: _Surveyed | None = None) -> list[Result]:
        with self._prepared_run() as run, tempfile.TemporaryDirectory(prefix="ncutui-") as scratch:
            self._say("the program runs twice: to time its launches, and then to capture a few.")
            began, survey = time.monotonic(), take_survey(self._runner, run)
            self._capturer.survey_seconds = time.monotonic() - began
            self.survey_path = next(filter(Path.exists, run.surveys), None)
            kernels = choice.surveyed_kernels(survey, self._request.nvtx)
            chosen = _successor(kernels, earlier) if earlier else self._chosen(kernels)
            self._list(chosen, kernels, survey)
            numbers = self._capturer.capture_kernels(run, Path(scratch), chosen, bool(earlier))
        results = self._runner.files.read(run.report)
        names = frozenset(kernel.first.name for kernel in kernels if kernel.real_ns)
        for (kernel, number), result in zip(numbers.items(), results, strict=True):
            # An edit at a library's call changes its kernels, and an autotuner then tunes anew.
            again: Selection | _Surveyed = _Surveyed(kernel.first.name, names)
            if number and result.has_user_code and not kernel.is_tuned:
                again = selection.after_edit(kernel, number, kernels, self._request)
            self._again[run.report, result.symbol] = again
        return self._written(run, results)

    def _chosen(self, kernels: Sequence[Kernel]) -> list[Kernel]:
        pattern, top = self._request.kernel, self._request.top
        wanted = [it for it in kernels if pattern is None or choice.is_named(it.first, pattern)]
        if chosen := choice.worth_capturing(wanted, (top or DEFAULT_KERNELS) if pattern else top):
            return chosen
        if collectives := [it.first.name for it in wanted if waits_for_ranks(it.first.name)]:
            raise CaptureError(failures.only_collectives(collectives))
        launched = [kernel.first.name for kernel in kernels if kernel.wanted]
        raise CaptureError(failures.no_match(pattern or "", launched))

    def _list(self, chosen: Sequence[Kernel], kernels: Sequence[Kernel], survey: Survey) -> None:
        whole = sum(kernel.real_ns for kernel in kernels)
        # ncu's survey for `-k` has no other kernels.
        whole *= has_shares(survey) and (survey.trace is not None or not self._request.kernel)
        real = sum(bool(kernel.real_ns) for kernel in kernels)
        among = counted(max(real, len(chosen)), "kernel")
        if steady := steady_of(survey):
            among = f"the {among} in a step that came {counted(steady.repeats, 'time')}"
        self._say(f"run 2 of 2: capturing {len(chosen)} of {among}")
        for kernel in chosen:
            share = units.share(kernel.real_ns, whole) if whole and kernel.real_ns else ""
            time, launches = units.duration(kernel.total_ns), counted(len(kernel.wanted), "launch")
            self._say(f"{share:>8}  {short_name(kernel.first.name)} ({time} in {launches})")

    def _written(self, run: Run, results: list[Result]) -> list[Result]:
        self._captured[run.report] = results
        self._say(f"wrote {counted(len(results), 'launch')} to {run.report}")
        return results
