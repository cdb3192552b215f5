"""Launches in a row with all that is known of them, and the changes that an edit makes to them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from ncutui.analysis.findings.advice.dialects import dialect_of_caller
from ncutui.analysis.findings.advice.wording import Advice, Dialect
from ncutui.analysis.findings.product_times import Capability
from ncutui.analysis.findings.remedies.remedy import Remedy
from ncutui.analysis.hardware import rates
from ncutui.analysis.hardware.floor import Floor, floor_of
from ncutui.analysis.hardware.launch import LAUNCH_NS
from ncutui.analysis.hardware.loads import busy_pct
from ncutui.analysis.hardware.readings import Readings
from ncutui.analysis.launches.families import family_of
from ncutui.analysis.launches.tensors import Tensors, element_bytes, tensors_of
from ncutui.analysis.launches.times import grouped
from ncutui.model.libraries import INDUCTOR, PYTORCH, Family, library_of_name
from ncutui.model.report import Result
from ncutui.model.survey import kernel_of, time_of

# A launch of this length or more shows the pace of memory, and not that of its own start.
_LONG_NS = 8000
# Where no launch shows it, memory is taken to move so many bytes in a nanosecond, by the major
# compute capability. Too low a figure only promises less.
_USUAL_PACES, _LEAST_PACE = {9: 3000, 10: 6000}, 500
# An operator looks for the size of its tensors among so many launches on each side.
_REACH = 5
# No operator takes longer than moving its tensor so many times. A launch that seems to has
# another tensor, such as the weights.
_MOST_PASSES = 300

Job = tuple[str, tuple[int, ...], tuple[int, ...]]


def job_of(launch: Result) -> Job:
    """Gives what a captured launch has in common with its like in a survey."""
    return kernel_of(launch), launch.grid, launch.block


def uses_pytorch(launches: Sequence[Result]) -> bool:
    return any(library_of_name(launch.name) in (PYTORCH, INDUCTOR) for launch in launches)


def total_ns(launches: Sequence[Result]) -> int:
    return sum(map(time_of, launches))


class Captured(NamedTuple):
    """A launch whose counters and call stack stand for the surveyed launches that are like it."""

    launch: Result
    readings: Readings
    calling_source: str = ""  # the text of the user's line


@dataclass(frozen=True)
class Change:
    """An edit of the program, and what it would make of each launch."""

    kind: str
    title: str
    launches: Sequence[Result]  # those that show the cause
    cause: str  # what follows "30% of the time is in 12 launches:"
    remedy: Remedy
    advice: str
    times: Mapping[int, float]  # the new time of each launch that changes, by its ID
    dropped: frozenset[int] = frozenset()  # those whose work moves to others, with no call left
    host_factor: float = 1  # for the program's own time between the calls that stay
    is_large: bool = False  # whether it takes long, or can fail
    least_pct: float = 5  # of the kernels' time, from which it is worth telling


@dataclass(frozen=True, eq=False)
class Stretch:
    launches: Sequence[Result]  # in order
    gpu: Capability = None
    captured: Mapping[Job, Captured] = field(default_factory=dict)
    step_starts: frozenset[int] = frozenset()  # the IDs at which a step begins
    changes_shape: bool = False  # from step to step

    @property
    def steps(self) -> int:
        return len(self.step_starts)

    @cached_property
    def whole_ns(self) -> int:
        return total_ns(self.launches)

    @cached_property
    def streams(self) -> list[list[Result]]:
        return list(grouped(self.launches, lambda it: (it.process, it.stream)).values())

    @cached_property
    def _places(self) -> dict[int, tuple[list[Result], int]]:
        return {it.id: (stream, at) for stream in self.streams for at, it in enumerate(stream)}

    @cached_property
    def families(self) -> dict[int, Family]:
        return {launch.id: family_of(launch) for launch in self.launches}

    @cached_property
    def dialect(self) -> Dialect:
        kernels = list({launch.name: launch for launch in self.launches}.values())
        first = next((twin.launch for twin in self.captured.values()), kernels[0])
        return dialect_of_caller(first, kernels)

    @cached_property
    def start_ns(self) -> int:
        """What the shortest of launches takes. That is less in a trace than under ncu."""
        return min(LAUNCH_NS, *filter(None, map(time_of, self.launches)), LAUNCH_NS)

    @cached_property
    def bytes_per_ns(self) -> float:
        """The pace of memory: the median, by time, of the operators that nothing else holds up."""
        paces = sorted(
            (tensors.bytes * tensors.number / (time - self.start_ns), time)
            for launch in self.launches
            if (time := time_of(launch)) >= _LONG_NS
            and (tensors := tensors_of(launch))
            and tensors.is_plain
        )
        before = list(accumulate(time for _, time in paces))
        usual = _USUAL_PACES.get(self.gpu[0], _LEAST_PACE) if self.gpu else _LEAST_PACE
        middle = (pace for (pace, _), at in zip(paces, before, strict=True) if 2 * at >= before[-1])
        return max(next(middle, usual), usual if usual > _LEAST_PACE else 1)

    def saved_ns(self, times: Mapping[int, float]) -> float:
        return sum(time_of(self[id_]) - time for id_, time in times.items())

    def __getitem__(self, id_: int) -> Result:
        stream, at = self._places[id_]
        return stream[at]

    def after(self, launch: Result, most: int) -> list[Result]:
        stream, at = self._places[launch.id]
        return stream[at + 1 : at + 1 + most]

    def before(self, launch: Result, most: int) -> list[Result]:
        """Gives the launches before one in its stream, the nearest first."""
        stream, at = self._places[launch.id]
        return stream[max(0, at - most) : at][::-1]

    def runs(self, belongs: Callable[[Result], bool]) -> Iterator[list[Result]]:
        """Yields each unbroken series that `belongs` accepts, in one stream and range."""
        for stream in self.streams:
            run: list[Result] = []
            for launch in stream:
                is_member = belongs(launch)
                follows = launch.id - 1 in self._places
                if run and not (is_member and follows and launch.nvtx == run[-1].nvtx):
                    yield run
                    run = []
                if is_member:
                    run.append(launch)
            if run:
                yield run

    def twin(self, launch: Result) -> Captured | None:
        """Finds a capture of such a launch, which may be the launch itself."""
        if launch.metrics and launch.start_ns is None and not self.captured:
            return Captured(launch, Readings(launch.metrics))
        return self.captured.get(job_of(launch)) if self.captured else None

    @cached_property
    def _floors(self) -> dict[int, Floor | None]:
        return {}

    def floor(self, launch: Result) -> Floor | None:
        if (twin := self.twin(launch)) is None:
            return None
        if (id_ := twin.launch.id) not in self._floors:
            readings = twin.readings
            self._floors[id_] = floor_of(readings, busy_pct(readings), rates.arithmetic(readings))
        return self._floors[id_]

    def tensors_near(self, launch: Result, passes: float) -> Tensors | None:
        """Finds the tensors of a norm or a sum, whose grid does not tell them, by its neighbours.

        They are those of the nearest operator that it could move `passes` times in its time. One
        beyond a product or a convolution is less likely to have the same.
        """
        width, budget = element_bytes(launch.name), time_of(launch) * self.bytes_per_ns
        found = []
        for side in (self.after(launch, _REACH), self.before(launch, _REACH)):
            distance = 0
            for other in side:
                is_heavy = self.families[other.id] in (Family.MATMUL, Family.CONVOLUTION)
                distance += _REACH if is_heavy else 1
                tensors = tensors_of(other)
                if tensors and passes <= budget / (tensors.elements * width) <= _MOST_PASSES:
                    found.append((distance + (not tensors.in_a_block) * 2, tensors))
        if not found:
            return None
        return min(found)[1]._replace(element_bytes=width, number=2, is_plain=False)

    def advise(self, advice: Advice, **figures: object) -> str:
        return advice.words(self.dialect, **figures)
