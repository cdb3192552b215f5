"""Stall reasons: their columns, their families and what they mean."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

PREFIX = "stall_"
NOT_ISSUED = "_not_issued"
SCOREBOARDS = ("long_scoreboard", "short_scoreboard")


def stall_column(reason: str, not_issued: bool = False) -> str:
    return PREFIX + reason + (NOT_ISSUED if not_issued else "")


def stall_columns(columns: Iterable[str]) -> list[str]:
    return [name for name in columns if name.startswith(PREFIX)]


def reasons_in(columns: Iterable[str]) -> list[str]:
    names = stall_columns(columns)
    return [name.removeprefix(PREFIX) for name in names if not name.endswith(NOT_ISSUED)]


class Family(StrEnum):
    """Reasons with a common cure. Each family has one colour everywhere."""

    MEMORY = "memory latency"
    QUEUE = "memory queues"
    COMPUTE = "compute"
    SYNC = "synchronisation"
    FETCH = "instruction fetch"
    HEALTHY = "no problem"
    OTHER = "other"


@dataclass(frozen=True)
class Reason:
    family: Family
    waits: str
    causes: str
    remedy: str


_NO_INSTRUCTION = Reason(
    Family.FETCH,
    "waiting for the next instruction to be fetched",
    "Code too large for the instruction cache, warps spread over distant code (common in OptiX, "
    "where neighbouring rays run different programs), or a grid so small that caches stay cold.",
    "Unroll and inline less, keep neighbouring threads in the same code, launch more work.",
)
_WARPGROUP = Reason(
    Family.SYNC,
    "waiting for the warp group, or for its matrix multiply to finish",
    "Asynchronous tensor core instructions that four warps issue and await together.",
    "Keep more multiplies in flight, and give the warps of a group equal work.",
)

REASONS: dict[str, Reason] = {
    "long_scoreboard": Reason(
        Family.MEMORY,
        "waiting for a global, local or texture load",
        "Cache misses, scattered addresses, loads that depend on loads, or spilled registers. "
        "The samples land on the first use of the value, not on the load.",
        "Coalesce the access, load earlier, keep reused data in shared memory, or run more warps.",
    ),
    "short_scoreboard": Reason(
        Family.MEMORY,
        "waiting for shared memory, a shuffle or special math",
        "Bank conflicts, or a value used right after a shared load, a shuffle, a conversion, an "
        "indexed constant or a function such as sin or rsqrt.",
        "Pad shared arrays, keep hot values in registers, put other work before the use.",
    ),
    "imc_miss": Reason(
        Family.MEMORY,
        "waiting for a constant that was not in cache",
        "The first touch of kernel arguments or constant memory. It stands out in short kernels.",
        "Keep constants few and close together, or do more work per launch.",
    ),
    "drain": Reason(
        Family.MEMORY,
        "has exited and is waiting for its stores to finish",
        "Many or scattered writes at the very end. The samples land just after the EXIT.",
        "Coalesce the last stores, or start them earlier.",
    ),
    "lg_throttle": Reason(
        Family.QUEUE,
        "waiting for room in the queue for global and local memory",
        "Many small loads, stores or atomics in a row, or arrays and spills in local memory.",
        "Use wider accesses such as float4, and keep per-thread arrays in registers.",
    ),
    "mio_throttle": Reason(
        Family.QUEUE,
        "waiting for room in the queue for shared memory and special math",
        "Dense shared-memory traffic, made worse by bank conflicts, or many special functions.",
        "Remove bank conflicts, and use fewer and wider shared accesses.",
    ),
    "tex_throttle": Reason(
        Family.QUEUE,
        "waiting for room in the texture queue",
        "Dense texture or surface access. Some GPUs send double precision this way too.",
        "Fetch less often, or use plain loads where no filtering is needed.",
    ),
    "math_pipe_throttle": Reason(
        Family.COMPUTE,
        "waiting for a busy arithmetic unit",
        "Most instructions need the same unit: often double precision or integer work.",
        "Use lower precision or a cheaper formula. Otherwise the kernel is at this unit's limit.",
    ),
    "wait": Reason(
        Family.COMPUTE,
        "waiting out the fixed latency of the previous instruction",
        "Each instruction needs the result of the one before. Always high in debug builds.",
        "Interleave independent work, unroll, or run more warps.",
    ),
    "dispatch_stall": Reason(
        Family.COMPUTE,
        "was ready, but the dispatcher held it back",
        "Brief conflicts between instructions inside the SM.",
        "Rarely worth chasing: look at the larger reasons first.",
    ),
    "barrier": Reason(
        Family.SYNC,
        "waiting for the other warps of its block at a barrier",
        "Some warps have more to do before __syncthreads(). The samples land after the barrier.",
        "Even out the work before the barrier, or use smaller blocks.",
    ),
    "membar": Reason(
        Family.SYNC,
        "waiting for a memory fence",
        "__threadfence() or an ordered atomic, with writes still on their way.",
        "Fence less often, or with a narrower scope.",
    ),
    "sleeping": Reason(
        Family.SYNC,
        "asleep, or all of its threads are blocked or have yielded",
        "__nanosleep(), spinning on a flag, or a producer that waits for its consumer.",
        "Speed up what it waits for, or sleep for less.",
    ),
    "warpgroup_arrive": _WARPGROUP,
    "gmma": _WARPGROUP,
    "no_instructions": _NO_INSTRUCTION,
    "no_instruction": _NO_INSTRUCTION,
    "branch_resolving": Reason(
        Family.FETCH,
        "waiting to learn where a branch goes",
        "Short loops, many small branches or calls, and threads that diverge.",
        "Unroll short loops, replace branches by selects, inline small functions.",
    ),
    "selected": Reason(
        Family.HEALTHY,
        "issuing an instruction, which is no problem",
        "The warp was running when it was sampled.",
        "Only executing fewer instructions makes this smaller.",
    ),
    "not_selected": Reason(
        Family.HEALTHY,
        "ready while another warp issued, which is no problem",
        "There are more ready warps than the scheduler can use.",
        "Nothing. If it is high, you can afford to trade occupancy for registers.",
    ),
    "misc": Reason(
        Family.OTHER,
        "waiting for hardware that has no reason of its own",
        "In OptiX on Volta and Turing, resources that only NVIDIA's library code uses. "
        "It also grows in debug builds.",
        "Profile an optimised build. What remains in OptiX is outside your programs' control.",
    ),
}


def family_of(reason: str) -> Family:
    known = REASONS.get(reason)
    return known.family if known else Family.OTHER
