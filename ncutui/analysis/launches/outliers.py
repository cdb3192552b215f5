"""How much work a launch did, and the launches that are far slower than others with that work."""

import statistics
from collections.abc import Sequence

from ncutui.analysis.launches.steady import steady_of
from ncutui.analysis.launches.times import duration_of, grouped
from ncutui.model.report import Result
from ncutui.model.units import is_number

OUTLIER_FACTOR = 2
_MIN_TWINS = 3
# A launch was given a larger problem if it does more than this many times the usual work. That is
# halfway to the work that would explain an outlier's time.
_SAME_WORK_FACTOR = (1 + OUTLIER_FACTOR) / 2
_INSTRUCTIONS = "smsp__inst_executed.sum"
# This load, multiplied by the duration, is proportional to the data moved. Even ncu's basic set has
# it.
_L2_LOAD = "lts__t_sectors.avg.pct_of_peak_sustained_elapsed"
WORK_METRICS = (_INSTRUCTIONS, _L2_LOAD)


def instructions_of(result: Result) -> float | None:
    executed = result.metrics.get(_INSTRUCTIONS)
    return float(executed or 0) if is_number(executed) else None


def _work(result: Result) -> dict[str, float]:
    """Measure how much a launch did, by each measure that it has."""
    factors = {_INSTRUCTIONS: 1, _L2_LOAD: duration_of(result) or 0}
    return {
        name: float(value or 0) * factor
        for name, factor in factors.items()
        if is_number(value := result.metrics.get(name))
    }


def _come_in_most_steps(launches: Sequence[Result]) -> bool:
    """Whether a survey, which measures no work, shows these launches to be a job of their own."""
    report = launches[0].report
    steady = steady_of(report.survey) if report.is_survey else None
    return bool(steady and 2 * sum(it.id in steady.ids for it in launches) > steady.repeats)


def outliers(results: Sequence[Result]) -> dict[Result, float]:
    """Find the launches far slower than others of their name, shape and work, with the factor.

    Equal grids need not mean equal work: a grid can be sized to the GPU and not to the data, and
    that of a matrix product does not depend on the inner dimension. So a launch that both executes
    more instructions and moves more data is taken to have a larger problem, and is no outlier.
    """
    factors: dict[Result, float] = {}
    timed = filter(duration_of, results)
    for alike in grouped(timed, lambda r: (r.name, r.grid, r.block)).values():
        if len(alike) < _MIN_TWINS:
            continue
        median = statistics.median(duration_of(each) or 0 for each in alike)
        works = list(map(_work, alike))
        usual = {
            name: statistics.median(work[name] for work in works if name in work)
            for name in set().union(*works)
        }
        slow = {}
        for result, work in zip(alike, works, strict=True):
            factor = (duration_of(result) or 0) / median
            is_larger = work and all(work[name] > _SAME_WORK_FACTOR * usual[name] for name in work)
            if factor >= OUTLIER_FACTOR and not is_larger:
                slow[result] = factor
        if slow and not _come_in_most_steps(list(slow)):
            factors.update(slow)
    return factors
