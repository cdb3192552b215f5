"""Finding the stretches of a run in which a series of launches repeats.

Some kernel, or some pair of kernels in a stream, comes once in each step. So each is tried as a
mark: where it comes at even distances, and like launches lie between, there is a loop.
Names decide and shapes do not, since a step's sizes can change with its data.
"""

import operator
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from random import Random

import polars as pl

from ncutui.analysis.launches.series import ALIKE, MOST_COMPARED, LaunchSeries

LEAST_REPEATS = 3
# A loop with at most so many launches in a step can be a trial or fill tensors. A trial is the
# kernel, perhaps a second that completes it, and those that clear its output and the cache.
SHORT_STEP = 4
# Timing several ways to do a launch takes at least so many launches.
LEAST_TUNING = 100
# Neighbouring steps have as many launches within this share, also where streams interleave.
LENGTH_TOLERANCE = 0.25
# Steps are compared by at least so many launches.
_LEAST_COMPARED = 16
# So many steps of a loop are drawn, and a quarter of them may be unlike the others.
_SAMPLED_STEPS = 14
# A loop's first or last step may be this much less like its neighbour than the next step is.
_END_DIFFERS = 0.2
# Where this much of a step is one inner loop, and this much of the rest runs that loop's kernels
# again, the rest is an evaluation or a new request. An optimiser has kernels of its own.
_MOSTLY_INNER, _RUN_AGAIN = 2 / 3, 0.8
# What comes once in several rounds makes them one step if it adds this share of a round's launches.
# Less than that is a glance at the results.
_ADDED = 0.01
# A model falls into at most so many parts that are alike and not equal.
_MOST_PARTS = 16
# Steps are the same if they are this much alike, since a new size can call for a few other kernels.
_THE_SAME = 0.97
# Where marks come evenly only by chance, the search ends after comparing so many launches in vain.
_MOST_IN_VAIN = 500_000
# A loop with a smaller share of the launches is one of many, and not worth the time to widen it.
_WORTH_WIDENING = 0.002


@dataclass(frozen=True, eq=False)
class Loop:
    """Steps in their order, each a slice of the run. Other launches can lie between them."""

    steps: list[slice]

    @property
    def start(self) -> int:
        return int(self.steps[0].start)

    @property
    def stop(self) -> int:
        return int(self.steps[-1].stop)

    @property
    def middle(self) -> slice:
        return self.steps[len(self.steps) // 2]

    @property
    def launches(self) -> int:
        """About how many launches all steps have."""
        return len(self.steps) * self.step_length

    @property
    def step_length(self) -> int:
        return int(self.middle.stop - self.middle.start)


def _even_marks(launches: pl.DataFrame, mark: list[str], place: str) -> pl.DataFrame:
    """Gives a row for each series of even distances in `place` between a mark's launches."""
    at, distance, before = pl.col("at"), pl.col("distance"), pl.col("distance").shift()
    is_same_mark = pl.all_horizontal(pl.col(mark) == pl.col(mark).shift(-1))
    is_even = (distance - before).abs() <= LENGTH_TOLERANCE * before
    return (
        launches.lazy()
        .sort(mark, maintain_order=True)
        .select(
            "at",
            stop=at.shift(-1),
            distance=pl.when(is_same_mark).then(pl.col(place).diff().shift(-1)),
        )
        .with_columns(series=(~is_even).fill_null(True).cum_sum())
        .group_by("series")
        .agg(marks=at, start=at.first(), stop=pl.col("stop").last(), repeats=pl.len())
        .filter(pl.col("repeats") >= LEAST_REPEATS - 1)
        .with_columns(span=pl.col("stop") - pl.col("start"))
        .collect()
    )


def _covers(loop: Loop) -> pl.Expr:
    """Whether a series of marks reaches over a loop, but for a step at each end."""
    repeats = pl.col("repeats")
    is_within = (pl.col("start") < loop.stop) & (pl.col("stop") > loop.start)
    return is_within & (pl.col("span") * (repeats + 2) / repeats >= loop.stop - loop.start)


class LoopFinder:
    def __init__(self, series: LaunchSeries) -> None:
        self._series, self._kernels = series, series.kernels
        kernel, kernel_count = pl.col("kernel"), len(series.kernel_counts)
        frame = pl.DataFrame({"kernel": self._kernels, "stream": series.streams}).with_columns(
            at=pl.int_range(pl.len()),
            in_stream=pl.int_range(pl.len()).over("stream"),
            pair=kernel + kernel_count * kernel.shift(fill_value=-1).over("stream"),
        )
        # A stream with few launches, such as that of collectives, can repeat within a step.
        size = pl.len().over("stream")
        marks = [
            _even_marks(frame, ["kernel"], "at"),
            _even_marks(frame.filter(2 * size >= size.max()), ["stream", "pair"], "in_stream"),
        ]
        self._marks = pl.concat(marks).sort("span", "repeats", "start", descending=True)
        self._taken = bytearray(len(series))
        self._random = Random(0)

    def _tunes_each_size(self, loop: Loop) -> bool:
        """Whether the steps are rounds of trials: short loops, with other shapes in each round."""
        kernels = self._kernels[loop.middle]
        again = sum(map(operator.eq, kernels, kernels[2:]))
        if loop.step_length < LEAST_TUNING or again < _MOSTLY_INNER * loop.step_length:
            return False
        jobs, earlier = (self._series.jobs(loop.steps[len(loop.steps) // 2 - n]) for n in (0, 1))
        return 2 * len(jobs & earlier) < len(jobs) < loop.step_length / LEAST_REPEATS

    def _holds_the_steps(self, marks: list[int]) -> bool:
        """Whether the real steps lie within these, among evaluations or in varying numbers."""
        loop = Loop([slice(*pair) for pair in pairwise(marks)])
        step = loop.middle
        if loop.step_length <= len(marks):
            return False
        inner = self._marks.filter(
            pl.col("start") >= step.start,
            pl.col("stop") <= step.stop,
            pl.col("span") >= _MOSTLY_INNER * loop.step_length,
            pl.col("repeats") >= len(marks),
        )
        if inner.is_empty() or not self._loop(inner["marks"][0].to_list()):
            return False
        start, stop, count = (inner[name][0] for name in ("start", "stop", "repeats"))
        own, length = set(self._kernels[start:stop]), (stop - start) // count
        unequal = sum(abs(it.stop - it.start - loop.step_length) >= length for it in loop.steps)
        if 4 * unequal >= len(loop.steps):
            return True
        rest = self._kernels[step.start : start] + self._kernels[stop : step.stop]
        # The marks leave out one of the inner steps.
        others = len(rest) - length
        return bool(others > 0 and sum(it not in own for it in rest) <= (1 - _RUN_AGAIN) * others)

    def _widened(self, loop: Loop) -> Loop:
        """Goes from layers to a token, or from accumulating to the optimiser's step.

        What follows the last round can be so short that the rounds alone seem to come evenly.
        """
        wider = self._marks.filter(_covers(loop), 2 * pl.col("repeats") < len(loop.steps))
        by_length = sorted(loop.steps, key=lambda step: step.stop - step.start)
        plain = self._kernels[by_length[len(by_length) // 4]]
        for row in wider.sort("repeats", descending=True, maintain_order=True).head(1).to_dicts():
            if outer := self._loop([*row["marks"], row["stop"]]):
                step, in_round = Counter(self._kernels[outer.middle]), Counter(plain)
                rounds = min(step[kernel] // count for kernel, count in in_round.items())
                added = outer.step_length - rounds * len(plain)
                if rounds > 1 and _ADDED <= added / len(plain) <= LENGTH_TOLERANCE:
                    return self._widened(outer)
        return loop

    def _repeats(self, loop: Loop, likeness: float) -> bool:
        """Whether most steps at a loop's middle are so much like the next one."""
        middle = len(loop.steps) // 2
        pairs = list(pairwise(loop.steps[max(0, middle - LEAST_REPEATS) : middle + LEAST_REPEATS]))
        same = sum(self._series.likeness(*pair, by_role=True) >= likeness for pair in pairs)
        return 2 * same > len(pairs)

    def _exact(self, loop: Loop) -> Loop:
        """Goes from the parts of a model, which are only alike, to a step that repeats exactly."""
        if self._repeats(loop, _THE_SAME):
            return loop
        repeats, count = pl.col("repeats"), len(loop.steps)
        wider = self._marks.filter(
            _covers(loop), repeats.is_between(count / _MOST_PARTS, count / 2)
        )
        wider = wider.unique("repeats", keep="first").sort("repeats", descending=True)
        for row in wider.head(_SAMPLED_STEPS).to_dicts():
            outer = self._loop([*row["marks"], row["stop"]])
            if outer and self._repeats(outer, 1):
                return outer
        return loop

    def _whole_steps(self, marks: list[int]) -> Loop:
        """Moves the steps' ends from the marks to where the last step ends."""
        taken = self._taken
        left, stop = Counter(self._kernels[marks[-2] : marks[-1]]), marks[-1]
        while stop < len(taken) and not taken[stop] and left[self._kernels[stop]]:
            left[self._kernels[stop]] -= 1
            stop += 1
        # Each step begins as far before its mark as the last one does.
        before_mark = marks[-1] - marks[-2] - (stop - marks[-1])
        ends = [*(mark - before_mark for mark in marks), stop]
        if ends[0] < 0 or any(taken[ends[0] : ends[1]]):
            del ends[0]
        steps = [slice(*pair) for pair in pairwise(ends) if pair[0] < pair[1]]
        # The marks can reach back into setting up, and on into an evaluation.
        for _ in ("last", "first"):
            while len(steps) >= LEAST_REPEATS and self._ends_unlike(steps):
                steps.pop()
            steps.reverse()
        return Loop(steps)

    def _ends_unlike(self, steps: Sequence[slice]) -> bool:
        return (
            self._series.likeness(*steps[-2:]) < self._series.likeness(*steps[-3:-1]) - _END_DIFFERS
        )

    def _loop(self, marks: list[int]) -> Loop | None:
        marks = [mark for mark in marks if not self._taken[mark]]
        if len(marks) < LEAST_REPEATS or self._taken.find(1, marks[0], marks[-1]) >= 0:
            return None
        # Marks that come evenly by chance are far apart, and finding their steps' ends takes long.
        between = [slice(*pair) for pair in pairwise(marks[-_SAMPLED_STEPS:])]
        is_far = marks[-1] - marks[-2] > MOST_COMPARED
        if is_far and all(self._series.likeness(*pair) < ALIKE for pair in pairwise(between)):
            return None
        steps = self._whole_steps(marks).steps
        if len(steps) < LEAST_REPEATS:
            return None
        # Short steps are compared several at once, since a single one may lack a stream's share.
        count = 1 + min(len(steps) // LEAST_REPEATS - 1, _LEAST_COMPARED // Loop(steps).step_length)
        places = range(0, len(steps) - count + 1, count)
        # Neighbours are drawn together, or the two halves of a step could pass for steps by chance.
        drawn = self._random.sample(
            range(0, len(places), 2), min(len(places) + 1, _SAMPLED_STEPS) // 2
        )
        sample = [place for at in drawn for place in places[at : at + 2]]
        first, *others = (slice(steps[at].start, steps[at + count - 1].stop) for at in sample)
        unlike = (each for each in others if self._series.likeness(first, each) < ALIKE)
        return None if next(islice(unlike, len(others) // 4, None), None) else Loop(steps)

    def loops(self) -> Iterator[Loop]:
        """Yields loops that do not overlap. The longest comes first, and hides those within it."""
        in_vain, outer_spans = 0, set()
        for row, (start, stop) in enumerate(self._marks.select("start", "stop").iter_rows()):
            if self._taken[(start + stop) // 2] or stop - start in outer_spans:
                continue
            marks = [*self._marks["marks"][row].to_list(), stop]
            if not (loop := self._loop(marks)):
                in_vain += min(stop - start, LEAST_REPEATS * MOST_COMPARED)
                if in_vain > _MOST_IN_VAIN:
                    break
            elif self._holds_the_steps(marks) or self._tunes_each_size(loop):
                outer_spans.add(stop - start)  # The same loop has many other marks.
            else:
                if stop - start >= _WORTH_WIDENING * len(self._kernels):
                    loop = self._widened(self._exact(loop))
                self._taken[loop.start : loop.stop] = b"\1" * (loop.stop - loop.start)
                yield loop
