"""Where a program's GPU time goes, from a run that only timed its launches."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from ncutui.model.report import Result, Survey
from ncutui.model.trace import Trace
from ncutui.model.units import is_number

# A lambda's own parameters follow a quote, and tell it from others.
_INNERMOST_PARENTHESES = re.compile(r"(')?\(([^()]*)\)")


@lru_cache(maxsize=8192)
def _in_any_spelling(name: str) -> str:
    """Leaves out what demanglers differ in: the signature of the function around a lambda."""
    name, count = name.replace("void ", ""), 1
    while count:
        name, count = _INNERMOST_PARENTHESES.subn(lambda it: f"'[{it[2]}]" if it[1] else "", name)
    return name


def kernel_of(result: Result) -> str:
    """The name under which a survey counts a result.

    An OptiX launch goes by its symbol, since a survey holds no code and cannot tell which ray
    generation program ran.
    """
    return result.symbol if result.optix else _in_any_spelling(result.name)


def time_of(result: Result) -> int:
    time = result.duration_ns
    return time if isinstance(time, int) else int(time or 0) if is_number(time) else 0


def survey_of(results: Iterable[Result], limit: int | None, trace: Trace | None = None) -> Survey:
    results = tuple(results)
    times = defaultdict(list)
    for result in results:
        times[kernel_of(result)].append(time_of(result))
    launches = Counter({kernel: len(own) for kernel, own in times.items()})
    nanoseconds = Counter({kernel: sum(own) for kernel, own in times.items()})
    lacks_some = trace is not None and (trace.was_stopped or trace.launches_left_out > 0)
    return Survey(launches, nanoseconds, lacks_some or len(results) == limit, results, trace)
