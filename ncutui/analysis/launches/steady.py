"""The steady part of a run: the steps that do its real work, and what interrupts them."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from statistics import median_low

from ncutui.analysis.launches.choosing import real_work_in
from ncutui.analysis.launches.loops import SHORT_STEP, Loop
from ncutui.analysis.launches.series import jobs_of
from ncutui.model.report import Result, Survey
from ncutui.model.survey import kernel_of, survey_of, time_of

# A loop that has run for this long is no trial, and no model's layers in one slow step.
_LONG_ENOUGH_NS = 5 * 10**9
# It needs so many steps too, or else must have run that many times longer.
_ENOUGH_STEPS, _SLOW_STEPS = 10, 6
# A short step may be loading one tensor after another, but no model has so many.
_MORE_THAN_TENSORS = 5000
# The shapes of so many of the last steps are compared.
_COMPARED_STEPS = 12


@dataclass(frozen=True)
class Steady:
    """The steady part, from its first step to its last. An evaluation can lie between two steps.

    So can an autotuner's trials for a new size, which `part` leaves out.
    """

    loop: Loop
    part: Survey

    @property
    def repeats(self) -> int:
        return len(self.loop.steps)

    @cached_property
    def ids(self) -> frozenset[int]:
        return frozenset([launch.id for launch in self.part.results])

    @cached_property
    def launches(self) -> int:
        """How many launches a step usually has."""
        return int(median_low(step.stop - step.start for step in self.loop.steps))


def _is_running(loop: Loop, launches: Sequence[Result]) -> bool:
    """Whether a loop goes on to the end. The records of several streams can end a step apart."""
    streams = {launch.stream for launch in launches[loop.middle]}
    return len(launches) - loop.stop <= min(2, len(streams)) * loop.step_length


def _has_run_long(loop: Loop, launches: Sequence[Result]) -> bool:
    own, repeats = launches[loop.start : loop.stop], len(loop.steps)
    lasted = (own[-1].start_ns or 0) - (own[0].start_ns or 0)
    if loop.step_length <= SHORT_STEP:
        lasted = lasted if repeats >= _MORE_THAN_TENSORS else min(lasted, sum(map(time_of, own)))
    return lasted >= _LONG_ENOUGH_NS * (1 if repeats >= _ENOUGH_STEPS else _SLOW_STEPS)


def _is_sure_though_cut(loop: Loop, launches: Sequence[Result]) -> bool:
    """Whether a loop in a survey that was cut is no setting up or trial, with the work to come."""
    is_most = loop.step_length > SHORT_STEP and 3 * loop.start <= len(launches)
    return _is_running(loop, launches) and (is_most or _has_run_long(loop, launches))


def _found(survey: Survey) -> Steady | None:
    loop, stretches = real_work_in(survey.results)
    ends_early = survey.trace.was_stopped if survey.trace else survey.is_cut
    if loop is None or (ends_early and not _is_sure_though_cut(loop, survey.results)):
        return None
    launches = chain.from_iterable(survey.results[part] for part in stretches)
    return Steady(loop, survey_of(launches, None))


def has_repeated_enough(survey: Survey) -> bool:
    """Whether a program that still runs is surely in its real work, so that its survey can end."""
    steady, launches = steady_of(survey), survey.results
    return bool(
        steady and _is_running(steady.loop, launches) and _has_run_long(steady.loop, launches)
    )


def after_trials(survey: Survey) -> Sequence[Result]:
    """Gives the launches of the steady part, or else those after an autotuner's last trial."""
    if steady := steady_of(survey):
        return steady.part.results
    return survey.results[real_work_in(survey.results).stretches[0].start :] or survey.results


def steady_of(survey: Survey | None) -> Steady | None:
    """Finds the steady part of a run, once for each survey."""
    if survey and __name__ not in survey.memos:
        survey.memos[__name__] = _found(survey)
    return survey.memos[__name__] if survey else None


def real_work(survey: Survey) -> Survey:
    """Narrows a survey to its steady part. Where nothing repeats, it stays whole."""
    return steady.part if (steady := steady_of(survey)) else survey


def changes_shape(survey: Survey) -> bool:
    """Whether most steps launch a kernel in a shape that neither of their neighbours has.

    One neighbour would not do, since streams can shift a launch into the next step.
    """
    steps = steady.loop.steps[-_COMPARED_STEPS:] if (steady := steady_of(survey)) else []
    jobs = [jobs_of(survey.results[step]) for step in steps]
    differ = [bool(jobs[n] - jobs[n - 1] - jobs[n + 1]) for n in range(1, len(jobs) - 1)]
    return 2 * sum(differ) > len(differ)


def _own_steady(launch: Result) -> Steady | None:
    return steady_of(launch.report.survey) if launch.report.is_survey else None


def phase_of(launch: Result) -> str | None:
    """Gives the phase of a survey's launch. Trials count as `start` wherever they are."""
    if (steady := _own_steady(launch)) is None:
        return None
    if launch.id in steady.ids:
        return "steady"
    return "start" if launch.id < steady.part.results[-1].id else "end"


def _among(launches: Sequence[Result], ids: Container[int]) -> Sequence[Result]:
    return [each for each in launches if each.id in ids] or launches


def steady_ones(launches: Sequence[Result]) -> Sequence[Result]:
    """Keeps those of a survey's launches that are steady. If none is, all stay."""
    steady = _own_steady(launches[0])
    return _among(launches, steady.ids) if steady else launches


def of_one_step(launches: Sequence[Result]) -> Sequence[Result]:
    """Keeps those of a survey's launches that are in its usual step, as `steady_ones` does."""
    survey, steady = launches[0].report.survey, _own_steady(launches[0])
    if not (survey and steady):
        return launches
    steps = [survey.results[step] for step in steady.loop.steps]
    steps.sort(key=lambda step: sum(map(time_of, step)))
    return _among(launches, {each.id for each in steps[len(steps) // 2]})


def has_shares(survey: Survey | None) -> bool:
    """Whether shares can be given. A survey that was cut may hold nothing but setting up."""
    return survey is None or not survey.is_cut or steady_of(survey) is not None


def surveyed_share_pct(survey: Survey, result: Result) -> float | None:
    """Gives the share of the real work's time that all launches of the result's kernel take."""
    kernel, times = kernel_of(result), real_work(survey).nanoseconds
    whole = times.total() if has_shares(survey) else 0
    return 100 * times[kernel] / whole if whole and kernel in survey.launches else None
