"""Which launches of one kernel do the same job in two runs.

One kernel can do jobs of very different sizes, and two captures need not hold the same ones. A
changed grid proves nothing, as it is often the fix. So the evidence is, from the strongest: equal
work, the same place in the program, and the same shape. A captured duration is never evidence,
since it is what the pairs are made to judge.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ncutui.analysis.diff.coverage import Coverage
from ncutui.analysis.launches.outliers import instructions_of
from ncutui.analysis.launches.times import SAME_JOB_FACTOR, duration_of, grouped
from ncutui.model.report import Result
from ncutui.model.survey import kernel_of

_Shape = tuple[tuple[int, ...], tuple[int, ...]]


def shape_of(launch: Result) -> _Shape:
    return launch.grid, launch.block


def _are_near(first: float | None, second: float | None) -> bool:
    return not (first and second) or max(first, second) <= SAME_JOB_FACTOR * min(first, second)


@dataclass(frozen=True)
class KernelRun:
    """One kernel in one run of its program."""

    captured: Sequence[Result]
    is_only_kernel: bool = False  # of its report

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage.of(self.captured[0])

    @cached_property
    def surveyed(self) -> list[Result]:
        """All of the kernel's launches, in order, if the run has a survey."""
        kernel, survey = kernel_of(self.captured[0]), self.captured[0].report.survey
        return [each for each in survey.results if kernel_of(each) == kernel] if survey else []

    @cached_property
    def known_places(self) -> Sequence[int] | None:
        places = self.coverage.places(len(self.captured), self.is_only_kernel)
        # A second run numbers its launches differently if it skips what the first had to tune.
        is_refuted = any(
            place <= len(self.surveyed) and shape_of(self.surveyed[place - 1]) != shape_of(launch)
            for place, launch in zip(places or (), self.captured, strict=False)
        )
        return None if is_refuted else places

    @cached_property
    def shapes(self) -> set[_Shape]:
        return set(map(shape_of, (*self.captured, *self.surveyed)))

    def does_one_job_at(self, *places: int) -> bool | None:
        """Whether the survey shows the same job at these places. None if it does not reach them."""
        if max(places) > len(self.surveyed):
            return None
        first, second = (self.surveyed[place - 1] for place in places)
        return shape_of(first) == shape_of(second) and _are_near(*map(duration_of, (first, second)))


class _Matcher:
    def __init__(self, before: KernelRun, after: KernelRun) -> None:
        self._runs = before, after
        self._free = [list(run.captured) for run in self._runs]
        self._knows_places = before.coverage.region == after.coverage.region and all(
            run.known_places for run in self._runs
        )
        # Where places are not known, the order of the captured launches stands in for them, as long
        # as both captures began at the same point.
        starts = {run.coverage.start for run in self._runs}
        self._has_places = self._knows_places or len(starts) == 1
        self._places = [
            dict(zip(run.captured, self._numbers(run), strict=True)) for run in self._runs
        ]

    def _numbers(self, run: KernelRun) -> Sequence[int]:
        return (self._knows_places and run.known_places) or range(1, len(run.captured) + 1)

    def pairs(self) -> Iterator[tuple[Result, Result]]:
        yield from self._by(lambda launch, place: (work := _exact_work(launch)) and (work, place))
        yield from self._by(lambda launch, _: _exact_work(launch))
        yield from self._by(lambda launch, place: (shape_of(launch), place), self._may_be_one_job)
        yield from self._by(lambda _, place: place, self._is_reshaped_in_place)
        yield from self._by(lambda launch, _: shape_of(launch), self._may_be_one_job)
        yield from self._by(self._rank_of_changed_shape, self._is_reshaped_elsewhere)

    def _by(
        self,
        key: Callable[[Result, int], Hashable],
        accepts: Callable[[Result, Result], bool] = lambda *_: True,
    ) -> Iterator[tuple[Result, Result]]:
        """Pairs the free launches that share a key, in their order. A key of None pairs nothing."""
        olds, news = (
            grouped(free, lambda launch, places=places: key(launch, places[launch]))  # type: ignore[misc]
            for free, places in zip(self._free, self._places, strict=True)
        )
        pairs = [
            pair
            for shared in olds
            if shared is not None
            for pair in zip(olds[shared], news.get(shared, ()), strict=False)
            if accepts(*pair)
        ]
        for side, free in enumerate(self._free):
            taken = {pair[side] for pair in pairs}
            free[:] = [launch for launch in free if launch not in taken]
        return iter(pairs)

    def _surveys_say(self, old: Result, new: Result) -> bool | None:
        """Whether the surveys show one job at the places of both. None if they cannot tell."""
        places = self._places[0][old], self._places[1][new]
        answers = {run.does_one_job_at(*places) for run in self._runs if self._knows_places}
        return False not in answers if answers - {None} else None

    def _may_be_one_job(self, old: Result, new: Result) -> bool:
        """Judges launches of one shape, which a grid that is sized to the GPU gives to any job."""
        if self._has_places and self._places[0][old] == self._places[1][new]:
            return True
        if (surveyed := self._surveys_say(old, new)) is not None and self._has_same_sequence:
            return surveyed
        return _are_near(instructions_of(old), instructions_of(new))

    @cached_property
    def _has_same_sequence(self) -> bool:
        """Whether the kernel is launched equally often in both runs, as far as can be told."""
        counts = {len(run.surveyed) for run in self._runs} - {0}
        return len(counts) <= 1

    def _is_shape_gone(self, old: Result, new: Result) -> bool:
        before, after = self._runs
        return shape_of(old) not in after.shapes and shape_of(new) not in before.shapes

    def _is_reshaped_in_place(self, old: Result, new: Result) -> bool:
        """Judges launches at one place. One that moved has left its shape elsewhere in the run."""
        if not self._has_places:
            return False
        before, after = self._runs
        same_places = [*self._places[0].values()] == [*self._places[1].values()]
        is_unmoved = same_places and self._has_same_sequence and before.shapes != after.shapes
        if not self._knows_places:
            is_unmoved &= not (before.shapes < after.shapes or after.shapes < before.shapes)
        return is_unmoved or (self._has_same_sequence and self._is_shape_gone(old, new))

    def _rank_of_changed_shape(self, launch: Result, _: int) -> Hashable:
        """Numbers the shapes that only one run has, in the order in which they first come."""
        return self._changed_shapes.get(shape_of(launch))

    @cached_property
    def _changed_shapes(self) -> dict[_Shape, int]:
        changed = [
            [
                shape
                for shape in dict.fromkeys(map(shape_of, (*run.surveyed, *run.captured)))
                if shape not in other.shapes
            ]
            for run, other in (self._runs, self._runs[::-1])
        ]
        if len(changed[0]) != len(changed[1]):
            return {}
        return {shape: rank for shapes in changed for rank, shape in enumerate(shapes)}

    def _is_reshaped_elsewhere(self, old: Result, new: Result) -> bool:
        """Judges launches that share neither shape nor place, by the surveys or by their work."""
        if (self._has_places and not self._knows_places) or not self._has_same_sequence:
            return True
        if (surveyed := self._surveys_say(old, new)) is not None:
            return surveyed
        work = instructions_of(old), instructions_of(new)
        return all(work) and _are_near(*work)


def _exact_work(launch: Result) -> Hashable:
    """Key a launch by its work: the same code and data run exactly as many instructions."""
    instructions = instructions_of(launch)
    return (shape_of(launch), instructions) if instructions else None


def same_jobs(before: KernelRun, after: KernelRun) -> dict[Result, Result]:
    """Maps earlier launches to the later ones that do the same job, one to one."""
    return dict(_Matcher(before, after).pairs())
