"""Documented facts about NVIDIA's GPUs from Volta to Rubin.

The limits and rates are from the CUDA C++ Programming Guide's tables of compute capabilities and of
arithmetic throughput. They leave out 8.8, which libcu++ gives the traits of 8.6.
`halves_fp32_sums` is from each architecture's white paper. A report's own peaks are used wherever
it has them, and the tests compare this table with them.
"""

import math
import re
from typing import NamedTuple

from ncutui.analysis.hardware.readings import Readings
from ncutui.model import metrics

WARP_SIZE = 32
SCHEDULERS_PER_SM = 4
INSTRUCTION_BYTES = 16
SECTOR_BYTES = 32
# A cache line has four sectors, and L1 or shared memory serves one line's worth at a time.
LINE_BYTES = 128
# The width of a register, and of a bank of shared memory.
WORD_BYTES = 4
# The widest access that every GPU has, in every kind of memory.
VECTOR_BYTES = 16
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
    fastest_product: str = ""  # the matrix instruction that is faster than mma.sync, if any


ARCHITECTURES = {
    (7, 0): Architecture("Volta", 64, 32, False, has_public_sass=False),
    (7, 2): Architecture("Xavier", 64, 2, False, integrated=True, has_public_sass=False),
    (7, 5): Architecture("Turing", 64, 2, False, halves_fp32_sums=True),
    (8, 0): Architecture("Ampere", 64, 32, True),
    (8, 6): Architecture("Ampere", 128, 2, True, halves_fp32_sums=True),
    (8, 7): Architecture("Orin", 128, 2, True, integrated=True),
    (8, 8): Architecture("Ampere", 128, 2, True),
    (8, 9): Architecture("Ada", 128, 2, True, halves_fp32_sums=True),
    (9, 0): Architecture("Hopper", 128, 64, True, fastest_product="wgmma"),
    (10, 0): Architecture("Blackwell", 128, 64, True, fastest_product="tcgen05"),
    (10, 1): Architecture("Thor", 128, 2, True, integrated=True, fastest_product="tcgen05"),
    (10, 3): Architecture("Blackwell Ultra", 128, 2, True, fastest_product="tcgen05"),
    (10, 7): Architecture("Rubin", 128, 32, True, fastest_product="tcgen05"),
    (11, 0): Architecture("Thor", 128, 2, True, integrated=True, fastest_product="tcgen05"),
    (12, 0): Architecture("Blackwell", 128, 2, True, halves_fp32_sums=True),
    (12, 1): Architecture("Spark", 128, 2, True, integrated=True),
}

# The multiply-adds in TF32 for each SM and cycle, from the white papers. Where the cards of one
# compute capability differ, it is the slowest's.
TF32_RATES = {(8, 0): 512, (9, 0): 1024, (10, 0): 2048, (10, 3): 2048}
TF32_RATES |= dict.fromkeys([(8, 6), (8, 8), (8, 9), (12, 0), (12, 1)], 128)
# A trace gives only the major number. These GPUs are the only ones of 8.0.
_LARGE_AMPERES = re.compile(r"\bA(100|800|30)\b")

# The compute capabilities whose GPUs have RT cores, and those that can also reorder rays.
_WITH_RT_CORES = {(7, 5), (8, 6), (8, 7), (8, 8), (8, 9), (10, 1), (11, 0), (12, 0), (12, 1)}
REORDERING_RAYS = {(8, 9), (12, 0), (12, 1)}
# TU116 and TU117 have neither tensor cores nor RT cores.
_SMALL_TURING_CHIPS = (0x168, 0x167)
_FIRST_WITH_32_BYTE_ACCESSES = (10, 0)

_MAJOR, _MINOR = (f"device__attribute_compute_capability_{part}" for part in ("major", "minor"))
_CHIP = "device__attribute_chip"
METRICS = (_MAJOR, _MINOR, _CHIP, metrics.DEVICE_NAME)


def compute_capability(readings: Readings) -> tuple[int, int] | None:
    major = readings.whole(_MAJOR)
    return (major, readings.whole(_MINOR) or 0) if major else None


def capability_by_name(major: int, device: str) -> tuple[int, int] | None:
    """Picks a compute capability whose tensor cores are like those of a trace's GPU."""
    if major == 8 and not _LARGE_AMPERES.search(device):
        return 8, 6
    return (major, 0) if major else None


def architecture_of(readings: Readings) -> Architecture | None:
    """The GPU's facts, or None if it is not in the table. Nothing is then assumed about it."""
    capability = compute_capability(readings)
    return ARCHITECTURES.get(capability) if capability else None


def has_tensor_cores(readings: Readings) -> bool:
    # Some GTX cards have a larger Turing chip, with those cores turned off.
    is_gtx = "GTX" in str(readings.values.get(metrics.DEVICE_NAME))
    return readings.whole(_CHIP) not in _SMALL_TURING_CHIPS and not is_gtx


def lacks_rt_cores(readings: Readings) -> bool:
    """Whether the GPU is known to traverse rays in software."""
    if architecture_of(readings) is None:
        return False
    return compute_capability(readings) not in _WITH_RT_CORES or not has_tensor_cores(readings)


def is_integrated(readings: Readings) -> bool:
    known = architecture_of(readings)
    return bool(readings.whole("device__attribute_integrated") or (known and known.integrated))


def widest_global_access(readings: Readings) -> int:
    """The most bytes of global memory that a thread can load or store with one instruction."""
    is_wide = (compute_capability(readings) or (0, 0)) >= _FIRST_WITH_32_BYTE_ACCESSES
    return 2 * VECTOR_BYTES if is_wide else VECTOR_BYTES


def most_registers(threads: int) -> int:
    """The most registers that each thread can have, if a block of this size is to launch.

    The registers are divided among the schedulers, so the warps are rounded up to a multiple of
    those.
    """
    warps = math.ceil(threads / WARP_SIZE / SCHEDULERS_PER_SM) * SCHEDULERS_PER_SM
    steps = REGISTERS_PER_SM // (warps * WARP_SIZE * REGISTER_STEP)
    return min(MOST_REGISTERS_PER_THREAD, steps * REGISTER_STEP)
