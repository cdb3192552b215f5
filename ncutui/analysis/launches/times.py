"""The time of launches, and choosing among them by it."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

from ncutui.analysis.launches.steady import steady_ones, surveyed_share_pct
from ncutui.model.report import Report, Result
from ncutui.model.units import is_number

# Two launches of one kernel do the same job if their times or their work are within this factor.
SAME_JOB_FACTOR = 1.5

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


def duration_of(result: Result) -> int | None:
    time = result.duration_ns
    return time if isinstance(time, int) else int(time or 0) if is_number(time) else None


def total_duration(results: Iterable[Result]) -> int | None:
    durations = [each for each in map(duration_of, results) if each is not None]
    return sum(durations) if durations else None


def has_failed(result: Result) -> bool:
    return result.duration_ns is not None and not is_number(result.duration_ns)


def cost(results: Sequence[Result]) -> tuple[int, int]:
    return total_duration(results) or 0, sum(result.samples or 0 for result in results)


def surveyed_pct(result: Result) -> float | None:
    """The share of the program's GPU time that all launches of the result's kernel take."""
    survey = result.report.survey
    return surveyed_share_pct(survey, result) if survey else None


def kernel_cost(launches: Sequence[Result]) -> tuple[float, int, int]:
    """The sort key of a kernel.

    Its share in the survey comes first, as that covers all launches.
    """
    return surveyed_pct(launches[0]) or 0, *cost(launches)


def longest_first(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=lambda result: cost([result]), reverse=True)


def representative(results: Sequence[Result]) -> Result | None:
    """Choose the longest launch to judge a kernel by. Different kernels give None."""
    return longest_first(results)[0] if len({result.name for result in results}) == 1 else None


def most_relevant(results: Iterable[Result]) -> Result:
    """The longest launch of the user's kernel that takes the most time over all its launches."""
    kernels = grouped(results, lambda result: result.name).values()
    launches = max(kernels, key=lambda same: (same[0].has_user_code, kernel_cost(same)))
    return longest_first(steady_ones(launches))[0]


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def by_report(results: Iterable[Result]) -> dict[Report, list[Result]]:
    return grouped(results, lambda result: result.report)


@lru_cache(maxsize=4096)
def dimensions(size: tuple[int, ...]) -> str:
    """A grid or block size as text without trailing ones, such as `128x128`."""
    return re.sub(r"(x1)+$", "", "x".join(map(str, size)))
