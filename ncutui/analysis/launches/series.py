"""A run's launches as a series, with the measures that the search for its steps shares."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from rapidfuzz.distance import Indel

from ncutui.analysis.launches.families import role_of
from ncutui.model.libraries import Family
from ncutui.model.report import Result
from ncutui.model.survey import time_of

# Two steps are alike if they run this much of their kernels in the same order.
ALIKE = 0.7
# Steps are compared by at most so many launches.
MOST_COMPARED = 1000

# A kernel's name, grid and block.
Job = tuple[str, tuple[int, ...], tuple[int, ...]]


def jobs_of(launches: Sequence[Result]) -> frozenset[Job]:
    return frozenset([(each.name, each.grid, each.block) for each in launches])


class LaunchSeries:
    """Numbers the kernels and the streams. A place in it is a launch's index in the run."""

    def __init__(self, launches: Sequence[Result]) -> None:
        kernels: dict[str, int] = {}
        streams: dict[tuple[str, str], int] = {}
        roles: dict[str | Family, int] = {}
        self.launches = launches
        self.kernels = [kernels.setdefault(each.name, len(kernels)) for each in launches]
        self.streams = [
            streams.setdefault((it.process, it.stream), len(streams)) for it in launches
        ]
        self.times = list(map(time_of, launches))
        self.kernel_counts = Counter(self.kernels)
        one_of_each = dict(zip(self.kernels, launches, strict=True)).values()
        self._role_of_kernel = [roles.setdefault(role_of(it), len(roles)) for it in one_of_each]
        self._time_before = [0, *accumulate(self.times)]

    def __len__(self) -> int:
        return len(self.kernels)

    def time(self, start: int, stop: int) -> int:
        return self._time_before[stop] - self._time_before[start]

    def jobs(self, step: slice) -> frozenset[Job]:
        return jobs_of(self.launches[step])

    def roles(self, step: slice) -> list[int]:
        """Numbers the launches so that the kernels which can stand for each other are equal."""
        return list(map(self._role_of_kernel.__getitem__, self.kernels[step]))

    def likeness(self, *steps: slice, by_role: bool = False) -> float:
        """Compares two steps in their order, and stream by stream, since streams can interleave."""
        parts = [slice(it.start, min(it.stop, it.start + MOST_COMPARED)) for it in steps]
        kernels = [self.roles(part) if by_role else self.kernels[part] for part in parts]
        likeness, streams = Indel.normalized_similarity(*kernels), [self.streams[p] for p in parts]
        if all(len(set(each)) == 1 for each in streams):
            return likeness
        orders = (sorted(range(len(each)), key=each.__getitem__) for each in streams)
        by_stream = ([own[at] for at in order] for own, order in zip(kernels, orders, strict=True))
        return max(likeness, Indel.normalized_similarity(*by_stream))
