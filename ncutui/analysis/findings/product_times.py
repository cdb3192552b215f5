"""What is left of a matrix product's time once the library can use a faster kernel for it.

A captured launch is priced by its floor. One that was only timed is priced by its kind of kernel.
"""

from ncutui.analysis.hardware.architectures import ARCHITECTURES, TF32_RATES
from ncutui.analysis.hardware.floor import Floor
from ncutui.analysis.hardware.launch import LAUNCH_NS
from ncutui.analysis.launches.products import Precision, Product

Capability = tuple[int, int] | None

# A library's best products take about this many times their floor.
_OVER_THE_FLOOR = 1.35
# What padding leaves on Hopper, by the type and the elements in a load.
_PADDED = {(Precision.HALF, 1): 0.16, (Precision.HALF, 2): 0.34}
_PADDED_OTHERWISE = 0.38
# Misaligned kernels use mma.sync. Where nothing is faster than that, padding gains half as much.
_WITHOUT_FASTER_PRODUCTS = 2
# TF32 leaves at least this share, since its kernels seldom get all the data that they could use.
_LEAST_IN_TF32 = 0.18
# An FP32 kernel reaches about this share of what a TF32 kernel does, each of its own peak.
_FP32_EFFICIENCY = 0.8
# A fast product with a shorter side than this waits for memory, and so gains less.
_NARROW = 256


def _by_floor(floor: Floor, speedup: float) -> float:
    least = max((floor.arithmetic_ns or 0) / speedup, floor.dram_ns or 0)
    return min(1, (LAUNCH_NS + _OVER_THE_FLOOR * least) / floor.duration_ns)


def _by_kind(share: float, product: Product, grid: tuple[int, ...], time_ns: float) -> float:
    share *= max(1, _NARROW / (product.shorter_side(grid) or _NARROW))
    return min(1, share + (1 - share) * LAUNCH_NS / max(LAUNCH_NS, time_ns)) if share < 1 else 1


def left_when_padded(
    product: Product, grid: tuple[int, ...], time_ns: float, gpu: Capability, floor: Floor | None
) -> float:
    if floor:
        return _by_floor(floor, 1)
    share = _PADDED.get((product.precision, product.alignment or 0), _PADDED_OTHERWISE)
    known = ARCHITECTURES.get(gpu) if gpu else None
    factor = 1 if known and known.fastest_product else _WITHOUT_FASTER_PRODUCTS
    return _by_kind(factor * share, product, grid, time_ns)


def tf32_speedup(gpu: Capability) -> float | None:
    """Gives TF32's peak as a multiple of FP32's, or None if the GPU is not known to have it."""
    return TF32_RATES[gpu] / ARCHITECTURES[gpu].fp32_rate if gpu and gpu in TF32_RATES else None


def left_in_tf32(
    product: Product, grid: tuple[int, ...], time_ns: float, gpu: Capability, floor: Floor | None
) -> float:
    if (speedup := tf32_speedup(gpu)) is None:
        return 1
    if floor:
        return _by_floor(floor, min(speedup, _OVER_THE_FLOOR / _LEAST_IN_TF32 * _FP32_EFFICIENCY))
    return _by_kind(max(_LEAST_IN_TF32, _FP32_EFFICIENCY / speedup), product, grid, time_ns)
