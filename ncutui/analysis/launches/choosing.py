"""Choosing the loop that does a run's real work.

A program sets up, tries kernels out, repeats a step and then finishes. Any of these can be a loop,
and the first two can take far longer than the steps. So trials are recognised and set aside, and of
the other loops the last that counts for much is taken. In doubt there is none.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, compress, pairwise
from statistics import median
from typing import NamedTuple

from ncutui.analysis.launches.loops import LEAST_REPEATS, SHORT_STEP, Loop, LoopFinder
from ncutui.analysis.launches.scattered import steps_like, uneven_loops
from ncutui.analysis.launches.series import ALIKE, LaunchSeries
from ncutui.analysis.launches.trials import LAST_LOOPS, LIGHT, sorted_loops
from ncutui.model.report import Result

# A loop counts for much if it has this share of the greatest weight.
_WEIGHTY = 0.2
# One phase of a program stands for it if each other has less than this share of its weight.
_LESSER_PHASE = 0.5
# Setting up needs less than this share of the kernels that a step has.
_FEW_KERNELS = 1 / 3
# A model's layer has fewer launches than this, and a model fewer layers.
_MORE_THAN_A_LAYER, _MORE_THAN_LAYERS = 100, 150
# If other kernels take more of the time between two like loops, those are the layers of two steps.
_MOST_OTHER_WORK = 0.2
# The other steps of so many of the heaviest loops are looked for.
_COMPLETED_LOOPS = 4
# Two loops hold the same work if one has this share of the other's.
_NEARLY_ALL = 0.9
# Uneven steps are weak evidence, so they must have this share of the time outside trials.
_MOST_OF_THE_RUN = 2 / 3
# A step is a warm-up if the GPU waits in it for longer by this share of a later step's time.
_SLOW = 0.75


def _may_be_layers(loop: Loop) -> bool:
    return loop.step_length < _MORE_THAN_A_LAYER and len(loop.steps) < _MORE_THAN_LAYERS


def _is_a_phase(loop: Loop) -> bool:
    return loop.step_length > SHORT_STEP and not _may_be_layers(loop)


def _lies_in(loop: Loop, other: Loop) -> bool:
    """Whether a good part of a loop's stretch is another's too."""
    return 4 * (min(loop.stop, other.stop) - max(loop.start, other.start)) > loop.stop - loop.start


class _Chooser:
    def __init__(self, launches: Sequence[Result]) -> None:
        self._series = series = LaunchSeries(launches)
        found = sorted(LoopFinder(series).loops(), key=lambda loop: loop.start)
        self._loops = sorted_loops(series, found)
        self._tuning_starts = [each.start for each in self._loops.tunings]
        self.end_of_trials = max((loop.stop for loop in self._loops.set_aside), default=0)

    def untuned(self, start: int, stop: int) -> Iterator[slice]:
        """Yields the stretches between two places that no trials fill."""
        first, last = (bisect_left(self._tuning_starts, at) for at in (start, stop))
        for tuning in self._loops.tunings[first:last]:
            yield slice(start, tuning.start)
            start = min(stop, tuning.stop)
        yield slice(start, stop)

    def _time(self, start: int, stop: int) -> int:
        return sum(self._series.time(it.start, it.stop) for it in self.untuned(start, stop))

    def _time_in_others(self, own: set[int], start: int, stop: int) -> int:
        """Sums the launches between two places that have none of these roles."""
        series = self._series
        return sum(
            sum(compress(series.times[part], (role not in own for role in series.roles(part))))
            for part in self.untuned(start, stop)
        )

    def _kernels(self, loop: Loop) -> set[int]:
        return set(self._series.kernels[loop.middle])

    def _goes_on_in(self, earlier: Loop, later: Loop) -> bool:
        """Whether two loops have one step, and what lies between them only interrupts it."""
        one, other = (Counter(self._series.roles(loop.middle)) for loop in (earlier, later))
        if (one & other).total() < ALIKE * max(one.total(), other.total()):
            return False
        # The layers of two passes do not make one loop of the many steps that lie between them.
        is_pass = later.step_length > SHORT_STEP and _may_be_layers(later)
        between = sum(part.stop - part.start for part in self.untuned(earlier.stop, later.start))
        if is_pass and between > earlier.launches + later.launches:
            return False
        whole = self._time(earlier.start, later.stop)
        if 2 * self._time(earlier.stop, later.start) > whole:
            return False
        others = self._time_in_others(set(other), earlier.stop, later.start)
        return others <= _MOST_OTHER_WORK * whole

    def _joined(self, loops: Sequence[Loop]) -> list[Loop]:
        joined: list[Loop] = []
        for loop in loops:
            for index in reversed(range(len(joined))[-LAST_LOOPS:]):
                if self._goes_on_in(joined[index], loop):
                    joined[index:] = [Loop(joined[index].steps + loop.steps)]
                    break
            else:
                joined.append(loop)
        return joined

    def _completed(self, loop: Loop) -> Loop:
        """Adds the like steps on both sides, as far as they outweigh what lies between them."""
        series, own = self._series, set(self._series.roles(loop.middle))
        if loop.step_length <= SHORT_STEP:
            return loop
        if self._time(loop.start, loop.stop) == self._time(0, len(series)):
            return loop
        patience = _MOST_OTHER_WORK / (1 - _MOST_OTHER_WORK) if _may_be_layers(loop) else 1

        def worth_adding(steps: list[slice], gap: Callable[[slice, slice], tuple[int, int]]) -> int:
            gains = (
                patience * series.time(step.start, step.stop)
                - self._time_in_others(own, *gap(near, step))
                for near, step in pairwise(steps)
            )
            lead = [0, *accumulate(gains)]
            return lead.index(max(lead))

        like = steps_like(series, loop)
        before = [loop.steps[0], *(it for it in reversed(like) if it.stop <= loop.start)]
        after = [loop.steps[-1], *(it for it in like if it.start >= loop.stop)]
        earlier = before[1 : 1 + worth_adding(before, lambda near, it: (it.stop, near.start))]
        later = after[1 : 1 + worth_adding(after, lambda near, it: (near.stop, it.start))]
        return Loop([*earlier[::-1], *loop.steps, *later])

    def _weight(self, loop: Loop) -> int:
        """Weighs a loop's time by its number of kernels, as setting up and finishing need few."""
        return self._time(loop.start, loop.stop) * len(self._kernels(loop))

    def _with_all_steps(self, loops: Sequence[Loop]) -> list[Loop]:
        """Completes the heaviest loops, and drops those that then lie within another."""
        by_weight = sorted(loops, key=self._weight, reverse=True)
        least = _WEIGHTY**2 * self._weight(by_weight[0])
        heavy = [loop for loop in by_weight if self._weight(loop) >= least]
        completed = list(map(self._completed, heavy[:_COMPLETED_LOOPS]))
        # Of two that hold the same work, one is a round of accumulating and the other the step.
        enough = max(loop.launches for loop in completed) / 2
        completed.sort(key=lambda it: (min(it.launches, enough), it.step_length), reverse=True)
        kept: list[Loop] = []
        for loop in completed:
            if not any(_lies_in(loop, other) for other in kept):
                kept.append(loop)
        rest = [it for it in by_weight[len(completed) :] if not any(_lies_in(it, k) for k in kept)]
        return sorted([*kept, *rest], key=lambda loop: loop.start)

    def _weighty(self, loops: Sequence[Loop]) -> Iterator[Loop]:
        """Yields the loops that count for much. A part of the heaviest, run apart, is none."""
        heaviest = max(loops, key=self._weight)
        for loop in loops:
            kernels = self._kernels(loop)
            is_part = 2 * len(kernels & self._kernels(heaviest)) > len(kernels)
            is_part &= loop.step_length < heaviest.step_length or loop.start < heaviest.start
            if not is_part and self._weight(loop) >= _WEIGHTY * self._weight(heaviest):
                yield loop

    def _foremost(self, loops: Sequence[Loop]) -> Loop | None:
        """Picks one of the loops that count. Several are phases, or the layers of a single step."""
        *others, last = loops
        if len(others) <= 1 and all(each.step_length <= SHORT_STEP for each in others):
            return last
        *_, second, heaviest = sorted(loops, key=self._weight)
        stands_out = self._weight(second) < _LESSER_PHASE * self._weight(heaviest)
        if stands_out and _is_a_phase(heaviest):
            return heaviest
        # A loop before an autotuner only prepares the last one, and so does one of few kernels.
        between = others[-1].stop, last.start
        trials_ns = self._series.time(*between) - self._time(*between)
        is_tuned = trials_ns > _LESSER_PHASE * self._time(last.start, last.stop)
        most = max(len(self._kernels(each)) for each in others)
        is_prepared = is_tuned or most < _FEW_KERNELS * len(self._kernels(last))
        return last if is_prepared and _is_a_phase(last) else None

    def _is_outweighed(self, loop: Loop) -> bool:
        """Whether a loop runs by the way, before or after the launches that do the work."""
        series, time = self._series, self._time(loop.start, loop.stop)
        if not time or self._time(loop.stop, len(series)) > time:
            return True
        earlier = (
            it for it in (*self._loops.work, *self._loops.set_aside) if it.stop <= loop.start
        )
        once = series.time(0, loop.start) - sum(series.time(it.start, it.stop) for it in earlier)
        return loop.step_length <= SHORT_STEP and time < _WEIGHTY * once

    def _even_loop(self) -> Loop | None:
        if not self._loops.work:
            return None
        loops = self._with_all_steps(self._joined(self._loops.work))
        loop = self._foremost(list(self._weighty(loops)))
        return None if loop is None or self._is_outweighed(loop) else loop

    def _is_part_of(self, loop: Loop, other: Loop) -> bool:
        """Whether a loop's step is only a layer or the forward pass of another's."""
        own, roles = set(self._series.roles(loop.middle)), self._series.roles(other.middle)
        lacks_some = sum(map(own.__contains__, roles)) < _NEARLY_ALL * len(roles)
        return lacks_some or LEAST_REPEATS * loop.step_length < other.step_length

    def _or_uneven(self, even: Loop | None) -> Loop | None:
        """Takes a loop of uneven steps if the even ones were only some of them, by chance."""
        start = self._loops.tunings[-1].stop if self._loops.tunings else 0
        rest = self._time(start, len(self._series))
        best, typical = even, slice(start, len(self._series))
        least = _MOST_OF_THE_RUN * self._time(0, len(self._series))
        if even:
            least = self._time(even.start, even.stop) / _NEARLY_ALL
            typical = slice(even.start, even.stop)
        for loop in uneven_loops(self._series, start, typical) if least < rest else ():
            is_whole = not even or not self._is_part_of(loop, even)
            if is_whole and (time := self._time(loop.start, loop.stop)) > least:
                best, least = loop, time / _NEARLY_ALL
                if least >= rest:
                    break
        return best

    def _warm(self, loop: Loop) -> Loop:
        """Leaves out the first steps, as far as most of them are warm-ups."""
        launches, last = self._series.launches, len(self._series) - 1
        works = [self._series.time(step.start, step.stop) for step in loop.steps]
        walls = [
            (launches[min(step.stop, last)].start_ns or 0) - (launches[step.start].start_ns or 0)
            for step in loop.steps
        ]
        late = max(2, len(works) // 3)
        work, wall = median(works[-late:]), median(walls[-late:])
        longest_wait = max(0, wall - work) + _SLOW * wall
        votes = (
            1 if own < LIGHT * work or time - own > longest_wait else -1
            for own, time in zip(works[:-late], walls, strict=False)
        )
        lead = [0, *accumulate(votes)]
        return Loop(loop.steps[lead.index(max(lead)) :])

    def loop(self) -> Loop | None:
        loop = self._or_uneven(self._even_loop())
        return loop and self._warm(loop)


class RealWork(NamedTuple):
    """Places in a run. Without a loop, the work is what follows an autotuner's last trial."""

    loop: Loop | None
    stretches: list[slice]  # the steps and what interrupts them, less any trials for a new size


def _leading_places(launches: Sequence[Result]) -> Sequence[int]:
    """Picks the launches of one GPU or process if others run beside it, as they drift apart."""
    processes = [each.process for each in launches]
    [(busiest, count)] = Counter(processes).most_common(1) or [("", 0)]
    if count < len(launches):
        places = [at for at, process in enumerate(processes) if process == busiest]
        if places[-1] - places[0] >= _MOST_OF_THE_RUN * len(launches):
            return places
    return range(len(launches))


def real_work_in(launches: Sequence[Result]) -> RealWork:
    places = _leading_places(launches)
    chooser = _Chooser([launches[at] for at in places])
    edges = [*places, len(launches)]

    def in_the_run(parts: Iterable[slice]) -> list[slice]:
        return [slice(edges[part.start], edges[part.stop]) for part in parts]

    if (loop := chooser.loop()) is None:
        return RealWork(None, in_the_run([slice(chooser.end_of_trials, len(places))]))
    stretches = in_the_run(chooser.untuned(loop.start, loop.stop))
    return RealWork(
        loop if len(places) == len(launches) else Loop(in_the_run(loop.steps)), stretches
    )
