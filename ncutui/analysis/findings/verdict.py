"""The verdict on a result: the unit that limits it, or else why nothing is busy.

It needs only the few scalar metrics in `METRICS`, so a list can show it for every launch.
"""

from dataclasses import dataclass

from ncutui.analysis.hardware.launch import SHAPE_METRICS, Shape, shape_of
from ncutui.analysis.hardware.loads import (
    UNIT_METRICS,
    WARP_CYCLES,
    Unit,
    Values,
    atomics_are_contended,
    busy_pct,
    number,
    stall_share,
)
from ncutui.model import metrics

# From here on a unit is what the kernel mostly waits for, and from the second it is at its peak.
BUSY_PCT = 60
PEAK_PCT = 80
# Kernels that use the tensor cores keep few warps on purpose and wait for them at barriers, so
# neither says anything there.
TENSOR_KERNEL_PCT = 10

UNIT_NAMES = {
    Unit.DRAM: "DRAM bandwidth",
    Unit.L2: "the L2 cache",
    Unit.L1: "L1 and shared memory",
    Unit.ISSUE: "instruction issue",
    Unit.FP32: "the FP32 pipe",
    Unit.FP64: "the FP64 pipe",
    Unit.FP16: "the FP16 pipe",
    Unit.INTEGER: "integer and logic work",
    Unit.MULTIPLY: "integer multiplies",
    Unit.SPECIAL: "special math and casts",
    Unit.TENSOR: "the tensor cores",
    Unit.TEXTURE: "texture instructions",
    Unit.CONSTANT: "the constant cache",
    Unit.ADDRESSES: "barriers, constant loads",
    Unit.BRANCHES: "branches",
    Unit.ATOMICS: "atomics in L2",
    Unit.SM: "a unit of the SM",
}
_WAITS = {
    "long_scoreboard": ("latency", "warps wait for memory, and nothing is busy"),
    "barrier": ("barrier", "warps wait at barriers, and nothing is busy"),
    "no_instruction": ("fetch", "warps wait for instructions to be fetched"),
    "wait": ("latency", "each instruction waits for the one before"),
    "short_scoreboard": ("latency", "warps wait for shared memory or special math"),
}
# Traffic to DRAM passes through L2, and every instruction is issued. So when both of a pair are
# about equally busy, the more particular one is the cause.
_BEHIND = {
    Unit.L2: (Unit.DRAM,),
    Unit.ISSUE: (Unit.FP32, Unit.FP16, Unit.TENSOR),
    Unit.MULTIPLY: (Unit.FP32,),
    Unit.ADDRESSES: (Unit.CONSTANT,),
}

METRICS = frozenset(
    [*UNIT_METRICS, *SHAPE_METRICS, WARP_CYCLES, *map(metrics.STALL_RATIO.format, _WAITS)]
)


@dataclass(frozen=True)
class Verdict:
    limiter: str  # a word for a list
    pct: float | None  # how near its peak the limiting unit is; None when no unit limits
    sentence: str
    sm_pct: float | None
    l1_pct: float | None
    l2_pct: float | None
    dram_pct: float | None
    achieved_occupancy_pct: float | None
    theoretical_occupancy_pct: float | None
    occupancy_limit: str | None  # registers, shared memory or block size; None at 100%

    @property
    def label(self) -> str:
        """The limiter with its load, such as "DRAM 91%"."""
        return self.limiter if self.pct is None else f"{self.limiter} {self.pct:.0f}%"

    @property
    def at_peak(self) -> bool:
        return self.pct is not None and self.pct >= PEAK_PCT

    @property
    def occupancy(self) -> str:
        """Such as "19 of 25% (shared memory)". It is empty if neither figure is known."""
        achieved, possible = self.achieved_occupancy_pct, self.theoretical_occupancy_pct
        if possible is None:
            return "" if achieved is None else f"{achieved:.0f}%"
        start = "at most" if achieved is None else f"{achieved:.0f} of"
        limit = f" ({self.occupancy_limit})" if self.occupancy_limit else ""
        return f"{start} {possible:.0f}%{limit}"


def busiest(busy: dict[Unit, float]) -> Unit:
    top = max(busy, key=busy.__getitem__)
    return next(
        (unit for unit in _BEHIND.get(top, ()) if busy.get(unit, 0) > 0.93 * busy[top]), top
    )


def _few_blocks(shape: Shape) -> tuple[str, str]:
    blocks = f"{shape.blocks:,} block{'' if shape.blocks == 1 else 's'}"
    return "grid", f"only {blocks} for {shape.sms} SMs"


def _why_idle(values: Values, shape: Shape, tensor_pct: float) -> tuple[str, str]:
    if shape.launch_share >= 0.5:
        return "launch", "so short that the launch is most of it"
    if shape.blocks and shape.sms and shape.blocks < 0.8 * shape.sms:
        return _few_blocks(shape)
    if shape.active is not None and shape.active < 0.8:
        idle = f"SMs idle {100 - 100 * shape.active:.0f}% of the time"
        if shape.blocks is None:
            return "idle", idle
        if shape.has_uneven_blocks:
            return "imbalance", f"{idle}: uneven blocks"
        if shape.leaves_sms_empty:
            return _few_blocks(shape)
        if shape.has_tail:
            return "tail", f"{idle}: a partial wave"
    if tensor_pct >= TENSOR_KERNEL_PCT:
        return "latency", f"no unit is near its peak; tensor cores at {tensor_pct:.0f}%"
    shares = {reason: stall_share(values, reason) or 0 for reason in _WAITS}
    reason = max(shares, key=shares.__getitem__)
    if shares[reason] >= 0.3 and _WAITS[reason][0] != "latency":
        return _WAITS[reason]
    if shape.waves is not None and shape.waves < 0.25:
        return "grid", f"the grid fills {shape.waves:.0%} of the GPU"
    if shape.limited_by and shape.theoretical_pct and shape.theoretical_pct <= 35:
        return "occupancy", f"too few warps, because of {shape.limited_by}"
    if shares[reason] >= 0.3:
        return _WAITS[reason]
    return "latency", "no unit is near its peak"


def _judge(
    values: Values, shape: Shape, busy: dict[Unit, float]
) -> tuple[str, float | None, str] | None:
    if not busy:
        # Without throughputs, only an empty SM is certain to be a limit.
        if not shape.leaves_sms_empty:
            return None
        limiter, sentence = _few_blocks(shape)
        return limiter, None, sentence
    unit = busiest(busy)
    pct = busy[unit]
    if unit is Unit.ATOMICS and pct >= BUSY_PCT and atomics_are_contended(values):
        return unit.value, None, "held up by atomics on a few addresses"
    if pct < BUSY_PCT:
        limiter, sentence = _why_idle(values, shape, busy.get(Unit.TENSOR, 0))
        return limiter, None, sentence
    start = "limited by" if pct >= PEAK_PCT else "busiest is"
    return unit.value, pct, f"{start} {UNIT_NAMES[unit]}: {pct:.0f}% of peak"


def verdict(values: Values) -> Verdict | None:
    """The verdict, or None if the metrics allow none, as when profiling failed."""
    shape, busy = shape_of(values), busy_pct(values)
    judged = _judge(values, shape, busy)
    if judged is None:
        return None
    return Verdict(
        *judged,
        sm_pct=number(values, metrics.COMPUTE),
        l1_pct=busy.get(Unit.L1),
        l2_pct=busy.get(Unit.L2),
        dram_pct=busy.get(Unit.DRAM),
        achieved_occupancy_pct=shape.achieved_pct,
        theoretical_occupancy_pct=shape.theoretical_pct,
        occupancy_limit=shape.limited_by.value if shape.limited_by else None,
    )
