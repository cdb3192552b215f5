"""The one figure for a change in time, which every comparison shows and the gate judges."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from math import log
from typing import NamedTuple

from ncutui.analysis.launches.steady import Steady, steady_of
from ncutui.analysis.launches.times import duration_of, grouped
from ncutui.model import units
from ncutui.model.report import Result, Survey
from ncutui.model.survey import kernel_of, survey_of, time_of

# Two runs of the same code differ by about this many percent.
NOISE_PCT = 2


class TimeChange(NamedTuple):
    before_ns: int
    after_ns: int

    @property
    def ns(self) -> int:
        return self.after_ns - self.before_ns

    @property
    def pct(self) -> float:
        return 100 * self.ns / self.before_ns

    @property
    def is_faster(self) -> bool:
        return self.pct < -NOISE_PCT

    @property
    def is_slower(self) -> bool:
        return self.pct > NOISE_PCT

    def __str__(self) -> str:
        before, after = map(units.duration, self)
        return f"{before} to {after} ({units.change(self.pct)})"


def time_change(pairs: Iterable[tuple[Result | None, Result | None]]) -> TimeChange | None:
    """Sums the pairs that have a duration on both sides. Without any, the change is not known."""
    times = [(duration_of(old), duration_of(new)) for old, new in pairs if old and new]
    timed = [(old, new) for old, new in times if old and new]
    return TimeChange(*map(sum, zip(*timed, strict=True))) if timed else None


def _in_steps(survey: Survey, steady: Steady) -> Iterator[Result]:
    return (launch for step in steady.loop.steps for launch in survey.results[step])


def steps_alike(before: Survey, after: Survey, old: Steady, new: Steady) -> float:
    """Gives how many of the later run's steps do the work of one earlier step.

    That is one, unless an edit has changed what repeats, as when it leaves one of a step's two
    kernels. Then the kernels that both have tell, or else the runs are taken to do the same work.
    """
    steps = before.results[old.loop.middle], after.results[new.loop.middle]
    olds, news = (Counter(map(kernel_of, step)) for step in steps)
    same_work = new.repeats / old.repeats
    ratios = [olds[kernel] / news[kernel] for kernel in olds.keys() & news.keys()]
    # A lone kernel with another grid may take the work in larger or smaller pieces.
    is_regrouped = old.launches == new.launches == 1 and steps[0][0].grid != steps[1][0].grid
    is_cut = before.is_cut or after.is_cut
    # Where a run was cut, its number of steps says nothing of their size.
    if is_regrouped or not ratios or (is_cut and len(set(ratios)) > 1):
        return 1 if is_cut else same_work
    nearest = min(ratios, key=lambda ratio: abs(log(ratio)))
    return min(1, nearest, key=lambda ratio: abs(log(ratio / same_work)))


class SurveyedChange:
    """Compares the wanted launches of two runs: of a step if both have one, or else all."""

    def __init__(self, before: Survey, after: Survey, is_wanted: Callable[[Result], bool]) -> None:
        self._is_cut = before.is_cut or after.is_cut
        self._wholes = [grouped(filter(is_wanted, it.results), kernel_of) for it in (before, after)]
        self._steps: list[Counter[str]] = [Counter(), Counter()]
        self._counts = 1.0, 1.0
        if (old := steady_of(before)) and (new := steady_of(after)):
            self._counts = old.repeats, new.repeats / steps_alike(before, after, old, new)
            self._steps = [
                survey_of(filter(is_wanted, _in_steps(*side)), None).nanoseconds
                for side in ((before, old), (after, new))
            ]

    @property
    def is_of_steps(self) -> bool:
        return any(self._steps)

    def of(self, kernel: str | None = None) -> TimeChange | None:
        """Gives the change of one kernel, or of all. What no step runs counts over the whole run.

        A survey that was cut ends elsewhere in each run, so then only launches of both count.
        """
        times = [step[kernel] if kernel else step.total() for step in self._steps]
        if any(times):
            times = [round(time / count) for time, count in zip(times, self._counts, strict=True)]
            return TimeChange(*times) if all(times) else None
        olds, news = self._wholes
        names = [kernel] if kernel else [*(olds | news)]
        if self._is_cut:
            return time_change(p for it in names for p in zip(olds[it], news[it], strict=False))
        times = [sum(time_of(each) for it in names for each in run[it]) for run in self._wholes]
        return TimeChange(*times) if all(times) else None
