"""Choosing from a survey the kernels to capture, and the launch that stands for each."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from statistics import median_low

from ncutui.analysis.launches.steady import after_trials, steady_of
from ncutui.analysis.launches.times import SAME_JOB_FACTOR, grouped
from ncutui.capture.request import DEFAULT_KERNELS
from ncutui.model.libraries import waits_for_ranks
from ncutui.model.names import OPTIX_LAUNCH
from ncutui.model.report import Optix, Result, Survey
from ncutui.model.selector import in_range, matcher
from ncutui.model.survey import time_of

# A grid and block size is typical of its kernel if its launches take at least this share of the
# time of the costliest size.
_WEIGHTY_SHAPE = 0.5
# Under ncu a launch has cold caches, other clocks and the GPU to itself, and is timed in another
# way. That changes its time by up to this factor, and by so many nanoseconds.
_DISTORTION, _TIMING_NS = 3, 3000
# A kernel with less of the time than this is not worth the seconds that its replay takes.
_LEAST_SHARE = 0.005
# An autotuner that counts its trials by time, or caches its choice, makes at least so many.
_LEAST_TRIALS = 5

_Shape = tuple[tuple[int, ...], tuple[int, ...]]


def _shape(launch: Result) -> _Shape:
    """Gives the grid and the block. A trace has neither for an OptiX launch."""
    return ((), ()) if launch.optix else (launch.grid, launch.block)


def _weighted_median(durations: Iterable[int]) -> int:
    ordered = sorted(durations)
    left = sum(ordered) / 2
    for duration in ordered:
        left -= duration
        if left <= 0:
            break
    return duration


def _apart(launch: Result, time_ns: int) -> float:
    """Gives the factor between a launch's time and another, as far as it can be measured."""
    return math.exp(abs(math.log((time_of(launch) + _TIMING_NS) / (time_ns + _TIMING_NS))))


@dataclass(frozen=True, eq=False)
class Kernel:
    """The surveyed launches of one kernel. ncu numbers them in this order, from 1."""

    launches: Sequence[Result]
    first_real: int = 0  # how many of them come before the program's real work
    wanted: Sequence[Result] = ()  # those that may stand for the kernel
    real_ns: int = 0  # their time, if they are part of the real work
    per_step: int = 0
    is_tuned: bool = False  # whether it ran in trials, of which another run has more or fewer

    @property
    def first(self) -> Result:
        return self.launches[0]

    @property
    def total_ns(self) -> int:
        return sum(map(time_of, self.wanted))

    @cached_property
    def typical(self) -> list[Result]:
        """The launches that carry the kernel's time. The cold first one is a last resort."""
        shapes = grouped(self.wanted, _shape)
        times = {shape: sum(map(time_of, same)) for shape, same in shapes.items()}
        least = _WEIGHTY_SHAPE * max(times.values())
        weighty = [launch for launch in self.wanted if times[_shape(launch)] >= least]
        warm = [launch for launch in weighty if launch is not self.first] or weighty
        usual = _weighted_median(map(time_of, warm))
        return [
            launch
            for launch in warm
            if usual / SAME_JOB_FACTOR <= time_of(launch) <= usual * SAME_JOB_FACTOR
        ]

    @cached_property
    def usual_ns(self) -> int:
        return _weighted_median(map(time_of, self.typical))

    @cached_property
    def _typical_shapes(self) -> set[_Shape]:
        return set(map(_shape, self.typical))

    def _does_the_work(self, launch: Result) -> bool:
        return (
            _shape(launch) in self._typical_shapes
            and _apart(launch, self.usual_ns) <= SAME_JOB_FACTOR
        )

    def likely_numbers(self) -> list[set[int]]:
        """Gives sets of launch numbers. With one from each, the next run has a typical launch.

        A tuned kernel's trials may be gone then, since the choice was cached, or may differ in
        number, and then the middle of a long series of the same work is safest.
        """
        typical = {launch.id for launch in self.typical}
        same = {n for n, launch in enumerate(self.launches, 1) if launch.id in typical}
        alike = [self._does_the_work(launch) for launch in self.launches]
        if not self.is_tuned:
            # A step that warms up the program has the same launches in the same places.
            places = {number % self.per_step for number in same} if self.per_step else set()
            early = range(2, self.first_real + 1) if places else ()
            return [same | {n for n in early if alike[n - 1] and n % self.per_step in places}]
        cached = {number - self.first_real for number in same}
        cached = cached - {1} or cached
        if both := cached & {n for n, is_alike in enumerate(alike, 1) if is_alike}:
            return [both]
        numbers = range(1, len(alike) + 1)
        series = (list(it) for is_alike, it in groupby(numbers, lambda n: alike[n - 1]) if is_alike)
        longest = max(series, key=len, default=[])
        middle = set(longest[2 * len(longest) // 5 : 3 * len(longest) // 5 + 1])
        return [cached, middle if len(longest) > self.per_step else same]

    def _could_be_typical(self, captured: Result) -> bool:
        is_near = _apart(captured, self.usual_ns) <= _DISTORTION
        same = [launch for launch in self.launches if _shape(launch) == _shape(captured)]
        if not same:  # The sizes change with the data.
            return is_near and len({_shape(launch) for launch in self.wanted}) > 1
        wanted = {launch.id for launch in self.wanted}
        alike = [
            it for it in same if it.id in wanted and _apart(it, self.usual_ns) <= SAME_JOB_FACTOR
        ]
        nearest = min(same, key=lambda launch: _apart(captured, time_of(launch)))
        return bool(alike) and (is_near or _apart(nearest, self.usual_ns) <= _DISTORTION)

    def among(self, captured: Iterable[Result]) -> Result | None:
        """Finds the captured launch that has the shape and the time of a typical one."""
        symbol = self.first.symbol
        own = (
            it
            for it in captured
            if it.symbol == symbol or (symbol == OPTIX_LAUNCH and it.optix is Optix.LAUNCH)
        )
        return min(
            filter(self._could_be_typical, own),
            key=lambda it: (_shape(it) not in self._typical_shapes, _apart(it, self.usual_ns)),
            default=None,
        )

    @property
    def shapes(self) -> int:
        return len(set(map(_shape, self.launches)))


def surveyed_kernels(survey: Survey, nvtx: str | None = None) -> list[Kernel]:
    """Gives the survey's kernels, the one with the most time in the real work first."""
    steady, real = steady_of(survey), after_trials(survey)
    in_step = Counter(it.symbol for it in (survey.results[steady.loop.middle] if steady else ()))
    before = Counter(launch.symbol for launch in survey.results if launch.id < real[0].id)
    warm_up_steps = median_low([before[symbol] / count for symbol, count in in_step.items()] or [0])
    # Where the step is one kernel, nothing tells its warm-up from its trials.
    warm_up_steps = warm_up_steps if len(in_step) > 2 else 0
    ranged = defaultdict(list, grouped(in_range(survey.results, nvtx), lambda it: it.symbol))
    kernels = []
    for symbol, launches in grouped(survey.results, lambda launch: launch.symbol).items():
        own = [launch for launch in ranged[symbol] if real[0].id <= launch.id <= real[-1].id]
        is_tuned = bool(own) and before[symbol] - warm_up_steps * in_step[symbol] >= _LEAST_TRIALS
        wanted, real_ns = own or ranged[symbol], sum(map(time_of, own))
        kernels.append(Kernel(launches, before[symbol], wanted, real_ns, in_step[symbol], is_tuned))
    return sorted(kernels, key=lambda kernel: (-kernel.real_ns, -kernel.total_ns))


def asks_for_optix(pattern: str) -> bool:
    """Whether `-k` stands for any OptiX launch, which drivers name in different ways."""
    return re.search("raygen|optixL", pattern) is not None


def is_named(launch: Result, pattern: str) -> bool:
    """Whether `-k` matches a launch."""
    if launch.optix is Optix.LAUNCH and asks_for_optix(pattern):
        return True
    return matcher(pattern, by_id=False)(launch) or bool(re.search(pattern, launch.full_name))


def can_be_captured(kernel: Kernel) -> bool:
    return bool(kernel.wanted) and not waits_for_ranks(kernel.first.name)


def worth_capturing(kernels: Sequence[Kernel], top: int | None) -> list[Kernel]:
    """Chooses the kernels to capture. Without `top`, the user's own slowest is among them."""
    kernels = list(filter(can_be_captured, kernels))
    # An OptiX build runs no code that can be seen or changed.
    ranked = [kernel for kernel in kernels if kernel.first.optix is not Optix.BUILD] or kernels
    if top or not ranked:
        return ranked[:top]
    real = [kernel for kernel in ranked if kernel.real_ns] or ranked
    least = _LEAST_SHARE * sum(kernel.total_ns for kernel in real)
    chosen = [real[0], *(each for each in real[1:DEFAULT_KERNELS] if each.total_ns >= least)]
    own = next((kernel for kernel in real if kernel.first.has_user_code), real[0])
    return chosen if own in chosen else [*chosen[: DEFAULT_KERNELS - 1], own]
