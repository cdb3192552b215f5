"""Whether kernels are the problem: a step's time, and what keeps the GPU idle in it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median, median_low

import polars as pl

from ncutui.analysis.launches.steady import Steady, changes_shape, steady_of
from ncutui.analysis.workload.findings import LONGEST_PLACE, WorkloadFinding
from ncutui.analysis.workload.host import ReplayedSteps, in_words, place_at, replayed_steps
from ncutui.analysis.workload.replay import calls_between, with_busy_time
from ncutui.analysis.workload.stretch import uses_pytorch
from ncutui.model.names import short_name
from ncutui.model.report import Survey
from ncutui.model.survey import kernel_of
from ncutui.model.text import cut
from ncutui.model.trace import Trace

# A step that takes this many times as long as usual had a pause in it, as for saving a checkpoint.
_PAUSE_FACTOR = 10
# Steps are replayed until they hold this many launches.
_REPLAYED_LAUNCHES = 2500
# A first step is far slower if it takes this many times as long as the others, and this much more.
_SLOW_FACTOR, _SLOW_NS = 5, 100_000_000
# One kind of call explains a slow first step if it takes this share of it.
_MUCH_OF_IT = 1 / 3
# These calls load or compile code, which may be that of the first step's first kernel.
_LOADS_CODE = "Module|Library|Link"


@dataclass(frozen=True)
class FirstStep:
    """A first step that is far slower than the rest."""

    total_ns: int
    wait_ns: int
    place: str  # of that wait, in words: a kind of CUDA call, or else the longest pause


@dataclass(frozen=True)
class Pace:
    """The times are those with tracing. Without a steady part they are of the whole run."""

    step_ns: int
    kernels_pct: float
    findings: tuple[WorkloadFinding, ...] = ()
    first_step: FirstStep | None = None
    # The model of some steps, if it fits the program, and their launches.
    model: ReplayedSteps | None = field(default=None, compare=False, repr=False)
    modelled: Sequence[slice] = field(default=(), compare=False, repr=False)


def _timed_steps(steady: Steady, starts: Sequence[int]) -> list[slice]:
    """Gives the steps that another follows at once, since only those show where they end."""
    steps = [step for step, later in pairwise(steady.loop.steps) if step.stop == later.start]
    usual = median(starts[step.stop] - starts[step.start] for step in steps)
    return [it for it in steps if starts[it.stop] - starts[it.start] <= _PAUSE_FACTOR * usual]


def _last_in_a_row(steps: Sequence[slice]) -> Sequence[slice]:
    """Chooses the steps to replay: the end of the longest series without a gap."""
    breaks = [n for n in range(1, len(steps)) if steps[n - 1].stop != steps[n].start]
    start, stop = max(pairwise([0, *breaks, len(steps)]), key=lambda ends: ends[1] - ends[0])
    wanted = max(2, _REPLAYED_LAUNCHES // (steps[start].stop - steps[start].start))
    return steps[max(start, stop - wanted) : stop]


def _first_launches(survey: Survey, steady: Steady) -> tuple[int, int]:
    """Finds the first and last launch of the program's first step, which may be full of trials.

    Kernels that set up or were tried ran more often before the steady part than the others did.
    """
    in_step = Counter(map(kernel_of, survey.results[steady.loop.middle]))
    places: dict[str, list[int]] = {kernel: [] for kernel in in_step}
    for launch in survey.results[: steady.loop.steps[0].stop]:
        places.get(kernel_of(launch), []).append(launch.id)
    rounds = {kernel: len(places[kernel]) / count for kernel, count in in_step.items()}
    usual = median_low([each for each in rounds.values() if each >= 1] or [0])
    own = [places[it][: in_step[it]] for it in rounds if rounds[it] == usual]
    ids = [number for numbers in own for number in numbers] or [steady.loop.start]
    return min(ids), max(ids)


def _start_on_the_host(trace: Trace, launch: int) -> int:
    """Finds when the host began a launch: with its operator, or with loading its code."""
    start, correlation = trace.kernels.select("start", "correlation").row(launch)
    for called in trace.calls.filter(pl.col("correlation").eq_missing(correlation))["start"][:1]:
        before = trace.calls.filter(pl.col("start") < called).reverse()
        loading = before.filter((~pl.col("name").str.contains(_LOADS_CODE)).cum_sum() == 0)
        around = trace.operators.filter(pl.lit(called).is_between("start", "end"))
        start = min(start, called, *loading["start"], *around["start"])
    return int(start)


def _first_step(survey: Survey, trace: Trace, steady: Steady, step_ns: int) -> FirstStep | None:
    first, last = _first_launches(survey, steady)
    start, stop = _start_on_the_host(trace, first), trace.kernels["end"][last]
    if stop - start < max(_SLOW_FACTOR * step_ns, step_ns + _SLOW_NS):
        return None
    calls = trace.calls.filter(pl.col("start").is_between(start, stop))
    calls = with_busy_time(calls.with_columns(pl.col("end").clip(upper_bound=stop)))
    calls = calls.with_columns(total=pl.col("busy").sum().over("name")).sort("total", "busy")
    if calls.height and (call := calls.row(-1, named=True))["total"] >= _MUCH_OF_IT * (
        stop - start
    ):
        place = in_words(call["name"], *place_at(trace, call["thread"], call["start"]))
        return FirstStep(stop - start, call["total"], f"in {place}")
    kernels = with_busy_time(trace.kernels[first : last + 1])
    pauses = kernels["start"] - kernels["free"].clip(start)
    after = first + (pauses.arg_max() or 0)
    pause_ns, name = pauses[after - first], short_name(survey.results[after].name)
    middle = pl.lit(trace.kernels["start"][after] - pause_ns // 2).is_between("start", "end")
    around = [f"under `{cut(it, LONGEST_PLACE)}`" for it in trace.operators.filter(middle)["name"]]
    place = " ".join(["in one pause", *around[:1], f"before `{name}`"])
    return FirstStep(stop - start, pause_ns, place)


def _measured(survey: Survey) -> Pace | None:
    if (trace := survey.trace) is None:
        return None
    kernels = with_busy_time(trace.kernels)
    starts, busy = kernels["start"].to_list(), [0, *kernels["busy"].cum_sum().to_list()]
    if (steady := steady_of(survey)) is None:
        whole = int(kernels["end"].sort()[-1] - starts[0])
        return Pace(whole, 100 * busy[-1] / whole) if whole else None
    steps = _timed_steps(steady, starts)
    if not (whole := sum(starts[step.stop] - starts[step.start] for step in steps)):
        return None
    kernels_ns = sum(busy[step.stop] - busy[step.start] for step in steps)
    step_ns, replayed = whole // len(steps), _last_in_a_row(steps)
    first, stop = replayed[0].start, replayed[-1].stop
    model = replayed_steps(
        trace,
        list(calls_between(trace, first, stop)),
        len(replayed),
        starts[stop] - starts[first],
        uses_pytorch(survey.results[steady.loop.middle]),
    )
    first_step = _first_step(survey, trace, steady, step_ns)
    findings = model.findings(changes_shape(survey)) if model else ()
    return Pace(step_ns, min(100, 100 * kernels_ns / whole), findings, first_step, model, replayed)


def pace_of(survey: Survey) -> Pace | None:
    """Measures a trace, once. ncu's survey gives None, since ncu sees no gaps between launches."""
    if __name__ not in survey.memos:
        survey.memos[__name__] = _measured(survey)
    pace: Pace | None = survey.memos[__name__]
    return pace
