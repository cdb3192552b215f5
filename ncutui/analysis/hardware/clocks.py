"""The clock at which a result was measured. `ncu` sets it, often below the GPU's own."""

from ncutui.analysis.hardware.readings import Readings, product

_MEASURED = tuple(f"{unit}__cycles_elapsed.avg.per_second" for unit in ("sm", "gpc"))
_HIGHEST_KHZ = ("device__attribute_max_gpu_frequency_khz", "device__attribute_clock_rate")
METRICS = (*_MEASURED, *_HIGHEST_KHZ)

# A clock that is left alone wanders by a few percent from launch to launch.
_SAME_CLOCK = 0.05


def clock_hz(readings: Readings) -> float | None:
    """The clock of the SMs, averaged over the launch."""
    return readings.number(*_MEASURED) or None


def highest_clock_hz(readings: Readings) -> float | None:
    return product(readings.whole(*_HIGHEST_KHZ), 1e3)


def clocks_differ(first_hz: float | None, second_hz: float | None) -> bool:
    """Whether two clocks differ too much for times to be compared. False if one is unknown."""
    if not (first_hz and second_hz):
        return False
    return abs(first_hz - second_hz) > _SAME_CLOCK * max(first_hz, second_hz)
