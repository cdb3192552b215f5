"""The least time in which the GPU could do a kernel's arithmetic and move its DRAM bytes.

It is computed from the report's own peaks. It says nothing of a better algorithm, and it leaves
out integer work, so it is a bound and no forecast.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ncutui.analysis.hardware import rates, traffic
from ncutui.analysis.hardware.parts import Unit
from ncutui.analysis.hardware.rates import Rate
from ncutui.analysis.hardware.readings import Readings, ratio
from ncutui.model import metrics
from ncutui.model.units import duration

METRICS = (*rates.METRICS, *traffic.METRICS, metrics.DURATION)

# A kernel that takes at most this many times its floor has little left to gain.
_LITTLE_HEADROOM = 1.2
# Headrooms from this one on are shown without a decimal.
_WHOLE_TIMES = 10
# The time for which these pipes were busy is an upper bound on the arithmetic, as they do other
# work too.
_ARITHMETIC_PIPES = (Unit.FP32, Unit.FP64, Unit.FP16, Unit.TENSOR)


@dataclass(frozen=True)
class Floor:
    """The two parts of the floor. One is None only if it is unmeasured and cannot matter much."""

    arithmetic_ns: float | None
    dram_ns: float | None
    duration_ns: float

    @property
    def ns(self) -> float:
        return max(self.arithmetic_ns or 0, self.dram_ns or 0)

    @property
    def set_by_dram(self) -> bool:
        return (self.dram_ns or 0) > (self.arithmetic_ns or 0)

    @property
    def headroom(self) -> float:
        """How many times its floor the kernel takes."""
        return self.duration_ns / self.ns

    @property
    def times(self) -> str:
        """The headroom in words, such as "7.0 times"."""
        rounded = float(f"{self.headroom:.2g}")
        # Whether a kernel is near its floor must not turn on a digit that is not shown.
        if rounded == _LITTLE_HEADROOM:
            return f"{self.headroom:.2f} times"
        return f"{rounded:,.{int(rounded < _WHOLE_TIMES)}f} times"

    @property
    def part(self) -> str:
        return "DRAM traffic" if self.set_by_dram else "arithmetic"

    @property
    def sentence(self) -> str:
        return f"Its {self.part} needs {duration(self.ns)}; it takes {self.times} that."

    @property
    def is_near(self) -> bool:
        return self.headroom <= _LITTLE_HEADROOM


def _arithmetic_share(
    readings: Readings, busy: Mapping[Unit, float], work: Sequence[Rate]
) -> float | None:
    """The share of the duration that the arithmetic needs.

    The pipes work side by side, so the kind of arithmetic that needs longest decides.
    """
    shares = [each.share for each in work if each.share is not None]
    tensor = busy.get(Unit.TENSOR, 0) / 100
    # Where operations on tensor cores are not counted, the time of their pipe stands in.
    if not rates.counts_tensor_operations(readings) and (shares or tensor):
        shares.append(tensor)
    return max(shares, default=None)


def floor_of(readings: Readings, busy: Mapping[Unit, float], work: Sequence[Rate]) -> Floor | None:
    """The floor, or None if the report lacks the part that may be the longer one.

    `work` is the launch's `rates.arithmetic`.
    """
    whole_ns = readings.number(metrics.DURATION)
    arithmetic = _arithmetic_share(readings, busy, work)
    dram = ratio(
        traffic.dram_bytes_per_second(readings), traffic.dram_peak_bytes_per_second(readings)
    )
    known = max(arithmetic or 0, dram or 0)
    if not (whole_ns and known * whole_ns >= 1):
        return None
    if dram is None and known * _LITTLE_HEADROOM < 1:
        return None
    if all(each.on_tensor_cores for each in work):
        pipes = [busy[unit] / 100 for unit in _ARITHMETIC_PIPES if unit in busy]
        if not pipes or max(pipes) > known:
            return None
    parts = (None if share is None else min(1, share) * whole_ns for share in (arithmetic, dram))
    return Floor(next(parts), next(parts), whole_ns)
