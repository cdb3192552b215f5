"""Recognising an autotuner's trials among the loops of a run."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from ncutui.analysis.launches.loops import LEAST_REPEATS, LEAST_TUNING, SHORT_STEP, Loop
from ncutui.analysis.launches.series import Job, LaunchSeries

# The real work is among so many loops at the end of a run.
LAST_LOOPS = 20
# A step is a warm-up if it has less than this share of a later step's work.
LIGHT = 0.1
# Between two trials lie at most so many launches, which check one and prepare the next.
_BETWEEN_TRIALS = 100
# XLA's autotuner holds the GPU back before a trial, and checks its memory and result after it. That
# makes its trials as long as a small model's step.
_GUARDS_A_TRIAL = re.compile(r"(?i)redzone|\b(DelayKernel|RepeatBufferKernel|xla_\w+_comparison)")


class SortedLoops(NamedTuple):
    """The loops of a run, each list in the order of time."""

    work: list[Loop]
    set_aside: list[Loop]  # the trials, and the short loops before them, which set up what they try
    tunings: list[slice]  # the stretches that trials fill


def _step_time(series: LaunchSeries, loop: Loop) -> float:
    return series.time(loop.start, loop.stop) / len(loop.steps)


def _by_jobs(series: LaunchSeries, loop: Loop) -> list[Loop]:
    """Splits a short loop that holds one set of shapes after another. One can come back."""
    if loop.step_length > SHORT_STEP:
        return [loop]
    parts = [(jobs, list(steps)) for jobs, steps in groupby(loop.steps, series.jobs)]
    held = [(jobs, steps) for jobs, steps in parts if len(steps) >= LEAST_REPEATS]
    turns = Counter(jobs for jobs, _ in held)
    is_held = 2 * sum(len(steps) for _, steps in held) > len(loop.steps)
    if is_held and len(turns) > 1 and max(turns.values()) <= 2:
        return [Loop(steps) for _, steps in held]
    return [loop]


def _rivals(
    series: LaunchSeries, tried: dict[Loop, frozenset[Job]], later: Loop, rounds: dict[Loop, int]
) -> Iterator[Loop]:
    """Yields the earlier loops that tried another way to do some job of a later loop.

    Loops have the same number in `rounds` if no long steps lie between them.
    """
    used = series.jobs(later.middle)
    unused = {loop: {name for name, *_ in jobs - used} for loop, jobs in tried.items()}
    light = LIGHT * _step_time(series, later)
    for job in used:
        winners = [loop for loop, jobs in tried.items() if job in jobs]
        losers = [loop for loop, jobs in tried.items() if job not in jobs and unused[loop]]
        reshaped = [loop for loop in losers if job[0] in unused[loop]]
        # A winner that was tried last, or a kernel that was warmed up, runs on unbroken.
        if winners or all(len(loop.steps) < len(later.steps) for loop in reshaped):
            yield from reshaped
        yield from (loop for loop in reshaped if _step_time(series, loop) < light)
        # Kernels of other names were rivals if several were run in the same way, and lost.
        for winner in winners[:1]:
            best = _step_time(series, winner)
            near = (loop for loop in losers if rounds[loop] == rounds[winner])
            alike = [loop for loop in near if loop.step_length == winner.step_length]
            slower = [loop for loop in alike if _step_time(series, loop) > best]
            yield from [winner, *slower] if len(slower) > 1 else ()


def _beaten(series: LaunchSeries, loops: Sequence[Loop]) -> set[Loop]:
    """Finds the short loops that a later loop shows to be trials. A trial holds its shapes."""
    short = {it: series.jobs(it.middle) for it in loops if it.step_length <= SHORT_STEP}
    short = {
        loop: jobs
        for loop, jobs in short.items()
        if series.jobs(loop.steps[len(loop.steps) // 2 - 1]) == jobs
    }
    are_long = (loop.step_length > _BETWEEN_TRIALS for loop in loops)
    rounds = dict(zip(loops, accumulate(map(int, are_long)), strict=True))
    trials: set[Loop] = set()
    # A program may run the winner too seldom to make a loop.
    tail = range(loops[-1].stop, len(series))[:SHORT_STEP]
    for later in [*loops[-LAST_LOOPS:], *(Loop([slice(at, at + 1)]) for at in tail)]:
        tried = {loop: jobs for loop, jobs in short.items() if loop.start < later.start}
        if rivals := set(_rivals(series, tried, later, rounds)):
            # What goes with the rivals, such as clearing the cache, marks the winner's trials.
            marks = frozenset().union(*map(tried.__getitem__, rivals)) - series.jobs(later.middle)
            trials.update(loop for loop, jobs in tried.items() if loop in rivals or jobs & marks)
    return trials


def _is_guarded(series: LaunchSeries, loop: Loop) -> bool:
    return any(map(_GUARDS_A_TRIAL.search, {it.name for it in series.launches[loop.middle]}))


def _tunings(loops: Sequence[Loop], aside: set[Loop], trials: set[Loop]) -> Iterator[slice]:
    rows: list[list[Loop]] = [[]]
    for loop in loops:
        if loop not in aside or (rows[-1] and loop.start - rows[-1][-1].stop > _BETWEEN_TRIALS):
            rows.append([])
        rows[-1] += [loop] * (loop in aside)
    stretches = (slice(row[0].start, row[-1].stop) for row in rows if trials.intersection(row))
    return (each for each in stretches if each.stop - each.start >= LEAST_TUNING)


def sorted_loops(series: LaunchSeries, found: Sequence[Loop]) -> SortedLoops:
    """Tells the loops that may be a run's work from those that tune it."""
    loops = [part for loop in found for part in _by_jobs(series, loop)]
    guarded = {loop for loop in loops if _is_guarded(series, loop)}
    others = [loop for loop in loops if loop not in guarded]
    beaten = _beaten(series, others) if others else set()
    last = max((loop.start for loop in beaten), default=-1)
    aside = guarded | {it for it in others if it.step_length <= SHORT_STEP and it.start <= last}
    return SortedLoops(
        [loop for loop in loops if loop not in aside],
        [loop for loop in loops if loop in aside],
        list(_tunings(loops, aside, guarded | beaten)),
    )
