"""Finding the steps that do not come at even distances: those between pauses, and uneven ones."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise

from rapidfuzz.distance import Indel

from ncutui.analysis.launches.loops import LEAST_REPEATS, LENGTH_TOLERANCE, Loop
from ncutui.analysis.launches.series import ALIKE, LaunchSeries

# A step at the edge of a loop must be this much like the others, or it may be an evaluation.
_NEARLY_THE_SAME = 0.85
# An uneven step runs the kernels that make this share of its loop's launches.
_WHOLE = 0.8
# So many kernels are tried as the mark of uneven steps, and so many steps are drawn for each.
_TRIED_MARKS, _SAMPLED_STEPS = 24, 12


def _places(series: LaunchSeries, kernel: int, start: int = 0) -> list[int]:
    places = [start - 1]
    with suppress(ValueError):
        while True:
            places.append(series.kernels.index(kernel, places[-1] + 1))
    return places[1:]


def _mark(series: LaunchSeries, kernels: list[int], repeats: int) -> int | None:
    """Picks a kernel that comes at one place in each step, and in the run as seldom as any."""
    in_step, last = Counter(kernels), {kernel: at for at, kernel in enumerate(kernels)}
    first = {kernel: at for at, kernel in reversed(list(enumerate(kernels)))}
    rounds = {
        kernel: series.kernel_counts[kernel] / count
        for kernel, count in in_step.items()
        if 4 * (last[kernel] - first[kernel]) < len(kernels)
    }
    # A kernel that a library picks only for some sizes is rarer still.
    return min((it for it in rounds if rounds[it] >= repeats), key=rounds.__getitem__, default=None)


def steps_like(series: LaunchSeries, loop: Loop) -> list[slice]:
    """Finds the steps outside a loop that are like its own, however few of them come in a row.

    They are marked by a rare kernel, which an evaluation is least likely to run.
    """
    step, kernels, length = loop.middle, series.kernels[loop.middle], loop.step_length
    if (mark := _mark(series, kernels, len(loop.steps))) is None:
        return []
    before_mark, places = kernels.index(mark), _places(series, mark)
    marks = (at for last, at in pairwise([-length, *places]) if 2 * (at - last) > length)
    # A program's very first step makes its buffers and loads its code.
    starts = [at - before_mark for at in islice(marks, 1, None) if at >= before_mark]
    found = []
    for start, later in pairwise([*starts, len(series)]):
        if loop.start <= start < loop.stop:
            continue
        is_whole = later - start <= (1 + LENGTH_TOLERANCE) * length and later < len(series)
        other = slice(start, later if is_whole else min(later, start + length))
        least = ALIKE if is_whole else _NEARLY_THE_SAME
        if series.likeness(step, other, by_role=True) >= least:
            found.append(other)
    return found


def _likeness(series: LaunchSeries, *steps: slice) -> float:
    """Compares the order in which two steps come to their kernels, not how often they run them."""
    orders = (list(dict.fromkeys(series.roles(step))) for step in steps)
    return Indel.normalized_similarity(*orders)


def _around(series: LaunchSeries, kernel: int, place: int, start: int) -> slice | None:
    """Gives the launches from one of a kernel's to the next, at about a place."""
    kernels = series.kernels
    try:
        stop = kernels.index(kernel, place)
    except ValueError:
        return None
    first = next((at for at in range(stop - 1, start - 1, -1) if kernels[at] == kernel), None)
    return None if first is None else slice(first, stop)


def _uneven_loop(series: LaunchSeries, marks: list[int], usual: slice) -> Loop | None:
    drawn = {len(marks) * (2 + n) // (_SAMPLED_STEPS + 4) for n in range(_SAMPLED_STEPS)}
    sample = [slice(*marks[at : at + 2]) for at in drawn if at + 1 < len(marks)]
    if 4 * sum(_likeness(series, usual, step) < ALIKE for step in sample) > len(sample):
        return None
    own, stop = set(series.roles(usual)), marks[-1]
    for role in series.roles(slice(stop, stop + max(b - a for a, b in pairwise(marks)))):
        if role not in own:
            break
        stop += 1
    steps = [slice(*pair) for pair in pairwise([*marks, stop])]
    for _ in ("last", "first"):
        while steps and _likeness(series, usual, steps[-1]) < _NEARLY_THE_SAME:
            steps.pop()
        steps.reverse()
    # Even steps were found before, and judged with better evidence.
    lengths = Counter(step.stop - step.start for step in steps)
    if len(steps) < LEAST_REPEATS or 4 * max(lengths.values()) > 3 * len(steps):
        return None
    roles = series.roles(slice(steps[0].start, steps[-1].stop))
    return Loop(steps) if sum(map(own.__contains__, roles)) >= _WHOLE * len(roles) else None


def uneven_loops(series: LaunchSeries, start: int, typical: slice) -> Iterator[Loop]:
    """Yields loops after `start` that do a stretch's work, and hold loops of changing length.

    Those are a solver's iterations, or the cells of a sequence. The shortest step comes first.
    """
    roles, tried = Counter(series.roles(typical)), set[int]()
    middle = max(start, (typical.start + typical.stop) // 2)
    for kernel, count in Counter(series.kernels[start:]).most_common():
        if count < LEAST_REPEATS or len(tried) == _TRIED_MARKS:
            break
        usual = None if count in tried else _around(series, kernel, middle, start)
        if usual and 2 * sum(roles[role] for role in set(series.roles(usual))) > roles.total():
            tried.add(count)
            if loop := _uneven_loop(series, _places(series, kernel, start), usual):
                yield loop
