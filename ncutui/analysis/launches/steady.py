"""The steady part of a run: the loop that does its real work, less its warm-up.

A program sets up, tries kernels out, repeats a step and then finishes. Any of these can be a loop,
and the first two can take far longer than the steps. So trials are recognised and set aside, and of
the other loops the last that counts for much is taken. In doubt there is no steady part.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby
from statistics import median, median_low

from ncutui.analysis.launches.loops import LEAST_REPEATS, Loop, LoopFinder
from ncutui.model.report import Result, Survey
from ncutui.model.survey import kernel_of, survey_of, time_of

# A loop with at most so many launches in a step can be a trial or fill tensors. A trial is the
# kernel, perhaps a second that completes it, and those that clear its output and the cache.
_SHORT_STEP = 4
# The real work is among so many loops at the end of a run.
_LAST_LOOPS = 20
# A loop counts for much if it has this share of the greatest weight.
_WEIGHTY = 0.2
# If other kernels take more of the time between two like loops, those are the layers of two steps.
_MOST_OTHER_WORK = 0.2
# A step is a warm-up if it has less than this share of a later step's work, or if the GPU waits in
# it for longer by this share of a later step's time.
_LIGHT, _SLOW = 0.1, 0.75
# A loop that has run for this long is no trial, and no model's layers in one slow step.
_LONG_ENOUGH_NS = 5 * 10**9
# It needs so many steps too, or else must have run that many times longer.
_ENOUGH_STEPS, _SLOW_STEPS = 10, 6
# A short step may be loading one tensor after another, but no model has so many.
_MORE_THAN_TENSORS = 5000
# XLA's autotuner holds the GPU back before a trial, and checks its memory and result after it. That
# makes its trials as long as a small model's step.
_GUARDS_A_TRIAL = re.compile(r"(?i)redzone|\b(DelayKernel|RepeatBufferKernel|xla_\w+_comparison)")

_Job = tuple[str, tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True)
class Steady:
    """The steady part, from its first step to its last. An evaluation can lie between two steps."""

    loop: Loop
    part: Survey

    @property
    def repeats(self) -> int:
        return len(self.loop.steps)

    @cached_property
    def launches(self) -> int:
        """How many launches a step usually has."""
        return int(median_low(step.stop - step.start for step in self.loop.steps))


class _Chooser:
    def __init__(self, launches: Sequence[Result]) -> None:
        self._launches, self._finder = launches, LoopFinder(launches)
        self._time_before = [0, *accumulate(map(time_of, launches))]

    def _time(self, start: int, stop: int) -> int:
        return self._time_before[stop] - self._time_before[start]

    def _step_time(self, loop: Loop) -> float:
        return self._time(loop.start, loop.stop) / len(loop.steps)

    def _kernels(self, loop: Loop) -> set[int]:
        return set(self._finder.kernels[loop.middle])

    def _jobs(self, step: slice) -> frozenset[_Job]:
        return frozenset([(each.name, each.grid, each.block) for each in self._launches[step]])

    def _by_jobs(self, loop: Loop) -> list[Loop]:
        """Splits a short loop that holds one set of shapes after another. One can come back."""
        if loop.step_length > _SHORT_STEP:
            return [loop]
        parts = [(jobs, list(steps)) for jobs, steps in groupby(loop.steps, self._jobs)]
        held = [(jobs, steps) for jobs, steps in parts if len(steps) >= LEAST_REPEATS]
        turns = Counter(jobs for jobs, _ in held)
        is_held = 2 * sum(len(steps) for _, steps in held) > len(loop.steps)
        if is_held and len(turns) > 1 and max(turns.values()) <= 2:
            return [Loop(steps) for _, steps in held]
        return [loop]

    def _rivals(self, tried: dict[Loop, frozenset[_Job]], later: Loop) -> Iterator[Loop]:
        """Yields the earlier loops that tried another way to do some job of a later loop."""
        used = self._jobs(later.middle)
        unused = {loop: {name for name, *_ in jobs - used} for loop, jobs in tried.items()}
        for job in used:
            winners = [loop for loop, jobs in tried.items() if job in jobs]
            losers = [loop for loop, jobs in tried.items() if job not in jobs and unused[loop]]
            reshaped = [loop for loop in losers if job[0] in unused[loop]]
            # A winner that was tried last, or a kernel that was warmed up, runs on unbroken.
            if winners or all(len(loop.steps) < len(later.steps) for loop in reshaped):
                yield from reshaped
            light = _LIGHT * self._step_time(later)
            yield from (loop for loop in reshaped if self._step_time(loop) < light)
            # Kernels of other names were rivals if several were run in the same way, and lost.
            for winner in winners[:1]:
                alike = [loop for loop in losers if loop.step_length == winner.step_length]
                slower = [it for it in alike if self._step_time(it) > self._step_time(winner)]
                yield from [winner, *slower] if len(slower) > 1 else ()

    def _without_trials(self, loops: Sequence[Loop]) -> list[Loop]:
        """Leaves out trials, and the short loops before them, which set up what they try."""
        short = {it: self._jobs(it.middle) for it in loops if it.step_length <= _SHORT_STEP}
        trials: set[Loop] = set()
        # A program may run the winner too seldom to make a loop.
        tail = range(loops[-1].stop, len(self._launches))[:_SHORT_STEP]
        for later in [*loops[-_LAST_LOOPS:], *(Loop([slice(at, at + 1)]) for at in tail)]:
            tried = {loop: jobs for loop, jobs in short.items() if loop.start < later.start}
            if rivals := set(self._rivals(tried, later)):
                # What goes with the rivals, such as clearing the cache, marks the winner's trials.
                marks = frozenset().union(*map(tried.__getitem__, rivals)) - self._jobs(
                    later.middle
                )
                starts = [it.start for it, jobs in tried.items() if it in rivals or jobs & marks]
                trials.update(loop for loop in tried if loop.start <= starts[-1])
        return [loop for loop in loops if loop not in trials]

    def _goes_on_in(self, earlier: Loop, later: Loop) -> bool:
        """Whether two loops have one step, and what lies between them only interrupts it."""
        whole = self._time(earlier.start, later.stop)
        if 2 * self._time(earlier.stop, later.start) > whole:
            return False
        if not self._finder.have_one_step(earlier, later):
            return False
        own, between = self._kernels(later), range(earlier.stop, later.start)
        others = (at for at in between if self._finder.kernels[at] not in own)
        return sum(self._time(at, at + 1) for at in others) <= _MOST_OTHER_WORK * whole

    def _joined(self, loops: Sequence[Loop]) -> list[Loop]:
        joined: list[Loop] = []
        for loop in loops:
            for index, earlier in reversed(list(enumerate(joined))[-_LAST_LOOPS:]):
                if self._goes_on_in(earlier, loop):
                    joined[index:] = [Loop(earlier.steps + loop.steps)]
                    break
            else:
                joined.append(loop)
        return joined

    def _weight(self, loop: Loop) -> int:
        """Weighs a loop's time by its number of kernels, as setting up and finishing need few."""
        return self._time(loop.start, loop.stop) * len(self._kernels(loop))

    def _weighty(self, loops: Sequence[Loop]) -> Iterator[Loop]:
        """Yields the loops that count for much. A part of the heaviest, run apart, is none."""
        heaviest = max(loops, key=self._weight)
        for loop in loops:
            kernels = self._kernels(loop)
            is_part = 2 * len(kernels & self._kernels(heaviest)) > len(kernels)
            is_part &= loop.step_length < heaviest.step_length or loop.start < heaviest.start
            if not is_part and self._weight(loop) >= _WEIGHTY * self._weight(heaviest):
                yield loop

    def _warm(self, loop: Loop) -> Loop:
        """Leaves out the first steps, as far as most of them are warm-ups."""
        launches, last = self._launches, len(self._launches) - 1
        works = [self._time(step.start, step.stop) for step in loop.steps]
        walls = [
            (launches[min(step.stop, last)].start_ns or 0) - (launches[step.start].start_ns or 0)
            for step in loop.steps
        ]
        late = max(2, len(works) // 3)
        work, wall = median(works[-late:]), median(walls[-late:])
        longest_wait = max(0, wall - work) + _SLOW * wall
        votes = (
            1 if own < _LIGHT * work or time - own > longest_wait else -1
            for own, time in zip(works[:-late], walls, strict=False)
        )
        lead = [0, *accumulate(votes)]
        return Loop(loop.steps[lead.index(max(lead)) :])

    @cached_property
    def _parts(self) -> list[Loop]:
        found = sorted(self._finder.loops(), key=lambda loop: loop.start)
        return [part for loop in found for part in self._by_jobs(loop)]

    @cached_property
    def _loops(self) -> list[Loop]:
        loops = [loop for loop in self._parts if not self._is_guarded(loop)]
        return self._without_trials(loops) if loops else []

    def _is_guarded(self, loop: Loop) -> bool:
        return any(map(_GUARDS_A_TRIAL.search, {it.name for it in self._launches[loop.middle]}))

    def end_of_trials(self) -> int:
        return max((part.stop for part in set(self._parts).difference(self._loops)), default=0)

    def loop(self) -> Loop | None:
        if not (loops := self._loops):
            return None
        *others, last = self._weighty(self._joined(loops))
        # Several loops that count are the phases of a program, or the layers of a single step.
        if len(others) > 1 or any(each.step_length > _SHORT_STEP for each in others):
            return None
        time = self._time(last.start, last.stop)
        tried = (it for it in self._parts if it.start >= last.stop and self._is_guarded(it))
        after = self._time(last.stop, len(self._launches))
        if not time or after - sum(self._time(it.start, it.stop) for it in tried) > time:
            return None
        # A few kernels can also repeat by the way, after the launches that do the work.
        in_loops = sum(self._time(it.start, it.stop) for it in self._parts if it.stop <= last.start)
        once = self._time(0, last.start) - in_loops
        is_minor = last.step_length <= _SHORT_STEP and time < _WEIGHTY * once
        return None if is_minor else self._warm(last)


def _is_running(loop: Loop, launches: Sequence[Result]) -> bool:
    """Whether a loop goes on to the end. The records of several streams can end a step apart."""
    streams = {launch.stream for launch in launches[loop.middle]}
    return len(launches) - loop.stop <= min(2, len(streams)) * loop.step_length


def _has_run_long(loop: Loop, launches: Sequence[Result]) -> bool:
    own, repeats = launches[loop.start : loop.stop], len(loop.steps)
    lasted = (own[-1].start_ns or 0) - (own[0].start_ns or 0)
    if loop.step_length <= _SHORT_STEP:
        lasted = lasted if repeats >= _MORE_THAN_TENSORS else min(lasted, sum(map(time_of, own)))
    return lasted >= _LONG_ENOUGH_NS * (1 if repeats >= _ENOUGH_STEPS else _SLOW_STEPS)


def _is_sure_though_cut(loop: Loop, launches: Sequence[Result]) -> bool:
    """Whether a loop in a survey that was cut is no setting up or trial, with the work to come."""
    is_most = loop.step_length > _SHORT_STEP and 3 * loop.start <= len(launches)
    return _is_running(loop, launches) and (is_most or _has_run_long(loop, launches))


def _found(survey: Survey) -> Steady | None:
    loop = _Chooser(survey.results).loop()
    ends_early = survey.trace.was_stopped if survey.trace else survey.is_cut
    if loop is None or (ends_early and not _is_sure_though_cut(loop, survey.results)):
        return None
    return Steady(loop, survey_of(survey.results[loop.start : loop.stop], None))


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
    return survey.results[_Chooser(survey.results).end_of_trials() :] or survey.results


def steady_of(survey: Survey | None) -> Steady | None:
    """Finds the steady part of a run, once for each survey."""
    if survey and __name__ not in survey.memos:
        survey.memos[__name__] = _found(survey)
    return survey.memos[__name__] if survey else None


def real_work(survey: Survey) -> Survey:
    """Narrows a survey to its steady part. Where nothing repeats, it stays whole."""
    return steady.part if (steady := steady_of(survey)) else survey


def _own_steady(launch: Result) -> Steady | None:
    return steady_of(launch.report.survey) if launch.report.is_survey else None


def phase_of(launch: Result) -> str | None:
    """Gives the phase of a survey's launch. A captured launch has none."""
    if (steady := _own_steady(launch)) is None:
        return None
    if launch.id < steady.part.results[0].id:
        return "start"
    return "steady" if launch.id <= steady.part.results[-1].id else "end"


def _among(launches: Sequence[Result], part: Sequence[Result]) -> Sequence[Result]:
    first, last = part[0].id, part[-1].id
    return [each for each in launches if first <= each.id <= last] or launches


def steady_ones(launches: Sequence[Result]) -> Sequence[Result]:
    """Keeps those of a survey's launches that are steady. If none is, all stay."""
    steady = _own_steady(launches[0])
    return _among(launches, steady.part.results) if steady else launches


def of_one_step(launches: Sequence[Result]) -> Sequence[Result]:
    """Keeps those of a survey's launches that are in its usual step, as `steady_ones` does."""
    survey, steady = launches[0].report.survey, _own_steady(launches[0])
    if not (survey and steady):
        return launches
    steps = [survey.results[step] for step in steady.loop.steps]
    steps.sort(key=lambda step: sum(map(time_of, step)))
    return _among(launches, steps[len(steps) // 2])


def has_shares(survey: Survey) -> bool:
    """Whether a survey stands for its run. One that was cut may hold nothing but setting up."""
    return not survey.is_cut or steady_of(survey) is not None


def surveyed_share_pct(survey: Survey, result: Result) -> float | None:
    """Gives the share of the real work's time that all launches of the result's kernel take."""
    kernel, times = kernel_of(result), real_work(survey).nanoseconds
    whole = times.total() if has_shares(survey) else 0
    return 100 * times[kernel] / whole if whole and kernel in survey.launches else None
