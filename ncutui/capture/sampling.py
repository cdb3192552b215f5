"""How often to sample, so that a short kernel gets enough samples and a long one loses none.

Each SM takes one sample in every interval, which ncu gives as a power of two from 32 cycles up.
"""

import math
from collections.abc import Sequence

from ncutui.model.report import Result
from ncutui.model.survey import time_of

_SM_COUNT = "device__attribute_multiprocessor_count"
_FINEST_EXPONENT = 5
# The whole GPU can store about one sample in two cycles. So the 132 SMs of an H200 lose none at an
# interval of 256 cycles.
_CYCLES_FOR_A_SAMPLE = 1.9
# ncu's default interval is this many times the finest one: 2,048 cycles on an H200. We never ask
# for a coarser one.
_FINER_THAN_DEFAULT = 8
_CYCLES_PER_NANOSECOND = 2
# With this many samples, the count of a line that has 1% of them is known to within a tenth.
ENOUGH_SAMPLES = 10_000
# ncu's buffer holds several times this many samples, which leaves room for an edit that slows the
# kernel.
_MOST_SAMPLES = 2_000_000


def sampling_interval(launches: Sequence[Result]) -> int | None:
    """The value of ncu's sampling flag for these launches, or None if its default will do."""
    report = launches[0].report
    trace = report.survey.trace if report.is_survey and report.survey else None
    sms = trace.sms if trace else report.values(launches[0], [_SM_COUNT]).get(_SM_COUNT)
    times = [time for time in map(time_of, launches) if time]
    if not times or not isinstance(sms, int | float) or not sms >= 1:
        return None
    least, most = (sms * _CYCLES_PER_NANOSECOND * time for time in (min(times), max(times)))
    finest = max(_FINEST_EXPONENT, math.ceil(math.log2(sms * _CYCLES_FOR_A_SAMPLE)))
    default = 2**finest * _FINER_THAN_DEFAULT
    exponent = max(finest, math.ceil(math.log2(most / _MOST_SAMPLES)))
    if least / default >= ENOUGH_SAMPLES or 2**exponent >= default:
        return None
    return exponent - _FINEST_EXPONENT
