"""The metrics of one result, as numbers that are either usable or missing."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ncutui.model.ncu_versions import NcuVersion
from ncutui.model.report import Kind, Optix, Result, Value

Instances = Sequence[tuple[Value, Value]]

_NUMBERS = (int, float)

OF_PEAK = "pct_of_peak_sustained_elapsed"


def finite(value: Value) -> float | None:
    """A value as a number, or None for text, NaN and infinity."""
    return float(value) if isinstance(value, _NUMBERS) and math.isfinite(value) else None


def total(parts: Iterable[float | None]) -> float | None:
    """The sum of the parts that are known, or None when none is."""
    known = [part for part in parts if part is not None]
    return sum(known) if known else None


def product(*factors: float | None) -> float | None:
    known = [factor for factor in factors if factor is not None]
    return math.prod(known) if len(known) == len(factors) else None


def ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part is not None and whole else None


@dataclass(frozen=True)
class Readings:
    """A result's metric values, and the instances of those metrics that a table asked for."""

    values: Mapping[str, Value]
    instances: Mapping[str, Instances] = field(default_factory=dict)
    # For an OptiX launch, a graph or a range, `ncu` has no curves and counts no instructions.
    is_plain_kernel: bool = True
    traces_rays: bool = False
    ncu_version: NcuVersion = None  # for hints on what is missing
    is_of_record: bool = False  # for those too

    def number(self, *names: str) -> float | None:
        """The first metric that is finite and not negative. GPUs and versions differ in names."""
        for name in names:
            value = self.values.get(name)
            if isinstance(value, _NUMBERS) and 0 <= value < math.inf:
                return float(value)
        return None

    def whole(self, *names: str) -> int | None:
        """A metric as an integer, or None if it is zero.

        It suits counts such as that of the blocks.
        """
        return int(self.number(*names) or 0) or None

    def points(self, name: str) -> list[tuple[int, float]]:
        """A metric's finite instances, in order of their correlation IDs."""
        return sorted(
            (key, float(value))
            for key, value in self.instances.get(name, ())
            if isinstance(key, int) and isinstance(value, _NUMBERS) and math.isfinite(value)
        )

    def failed(self, *names: str) -> bool:
        """Whether one of the metrics was collected, but came out as NaN."""
        values = map(self.values.get, names)
        return any(isinstance(value, float) and math.isnan(value) for value in values)


def result_readings(
    result: Result, values: Mapping[str, Value], instances: Mapping[str, Instances] | None = None
) -> Readings:
    is_plain_kernel = result.kind is Kind.KERNEL and result.optix is None
    return Readings(values, instances or {}, is_plain_kernel, result.optix is Optix.LAUNCH)
