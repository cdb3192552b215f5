"""Documented facts about NVIDIA's GPUs from Volta to Blackwell.

The limits and rates are from the CUDA C++ Programming Guide's tables of compute capabilities and of
arithmetic throughput. `halves_fp32_sums` is from each architecture's white paper. A report's own
peaks are used wherever it has them, and the tests compare this table with them.
"""

import math
from typing import NamedTuple

from ncutui.analysis.hardware.readings import Readings

WARP_SIZE = 32
SCHEDULERS_PER_SM = 4
INSTRUCTION_BYTES = 16
SECTOR_BYTES = 32
# A cache line has four sectors, and L1 or shared memory serves one line's worth at a time.
LINE_BYTES = 128
# The width of a register, and of a bank of shared memory.
WORD_BYTES = 4
WIDEST_ACCESS_BYTES = 16
MOST_REGISTERS_PER_THREAD = 255
REGISTERS_PER_SM = 65_536
# Each warp is granted registers in multiples of this many for each thread.
REGISTER_STEP = 8


class Architecture(NamedTuple):
    """The facts of one compute capability. Rates are fused multiply-adds for each SM and cycle."""

    name: str
    fp32_rate: int
    fp64_rate: int
    copies_asynchronously: bool  # cp.async, which came together with BF16 and TF32
    integrated: bool = False  # it shares the CPU's memory, and `ncu` has no DRAM counters for it
    # GeForce cards of this kind multiply at half their tensor rate when the sums are FP32.
    halves_fp32_sums: bool = False
    has_public_sass: bool = True  # whether `ncu_report` still disassembles it


ARCHITECTURES = {
    (7, 0): Architecture("Volta", 64, 32, False, has_public_sass=False),
    (7, 2): Architecture("Xavier", 64, 2, False, integrated=True, has_public_sass=False),
    (7, 5): Architecture("Turing", 64, 2, False, halves_fp32_sums=True),
    (8, 0): Architecture("Ampere", 64, 32, True),
    (8, 6): Architecture("Ampere", 128, 2, True, halves_fp32_sums=True),
    (8, 7): Architecture("Orin", 128, 2, True, integrated=True),
    (8, 9): Architecture("Ada", 128, 2, True, halves_fp32_sums=True),
    (9, 0): Architecture("Hopper", 128, 64, True),
    (10, 0): Architecture("Blackwell", 128, 64, True),
    (10, 1): Architecture("Thor", 128, 2, True, integrated=True),
    (10, 3): Architecture("Blackwell Ultra", 128, 2, True),
    (11, 0): Architecture("Thor", 128, 2, True, integrated=True),
    (12, 0): Architecture("Blackwell", 128, 2, True, halves_fp32_sums=True),
    (12, 1): Architecture("Spark", 128, 2, True, integrated=True),
}

# The compute capabilities whose GPUs traverse rays in software, and those that can reorder them.
WITHOUT_RT_CORES = {(7, 0), (7, 2), (8, 0), (9, 0), (10, 0), (10, 3)}
REORDERING_RAYS = {(8, 9), (12, 0), (12, 1)}
# The two small Turing chips, TU116 and TU117, have no tensor cores.
_WITHOUT_TENSOR_CORES = (0x168, 0x167)

_MAJOR, _MINOR = (f"device__attribute_compute_capability_{part}" for part in ("major", "minor"))
METRICS = (_MAJOR, _MINOR)


def compute_capability(readings: Readings) -> tuple[int, int] | None:
    major = readings.whole(_MAJOR)
    return (major, readings.whole(_MINOR) or 0) if major else None


def architecture_of(readings: Readings) -> Architecture | None:
    """The GPU's facts, or None if it is not in the table. Nothing is then assumed about it."""
    capability = compute_capability(readings)
    return ARCHITECTURES.get(capability) if capability else None


def has_tensor_cores(readings: Readings) -> bool:
    return readings.whole("device__attribute_chip") not in _WITHOUT_TENSOR_CORES


def most_registers(threads: int) -> int:
    """The most registers that each thread can have, if a block of this size is to launch.

    The registers are divided among the schedulers, so the warps are rounded up to a multiple of
    those.
    """
    warps = math.ceil(threads / WARP_SIZE / SCHEDULERS_PER_SM) * SCHEDULERS_PER_SM
    steps = REGISTERS_PER_SM // (warps * WARP_SIZE * REGISTER_STEP)
    return min(MOST_REGISTERS_PER_THREAD, steps * REGISTER_STEP)
