"""What the warps of the whole launch executed and waited for, which needs no sampling."""

from ncutui.analysis.hardware.loads import ACTIVE_CYCLES
from ncutui.analysis.hardware.readings import Readings, product, ratio, total
from ncutui.model import metrics

WARP_CYCLES = "smsp__average_warp_latency_per_inst_issued.ratio"


def stall_share(readings: Readings, *reasons: str) -> float | None:
    """The share of the warps' time that goes to these stall reasons, from 0 to 1."""
    cycles = total(readings.number(metrics.STALL_RATIO.format(reason)) for reason in reasons)
    share = ratio(cycles, readings.number(WARP_CYCLES))
    return share and min(1.0, share)


def instructions_executed(readings: Readings) -> float | None:
    """The instructions that the launch executed, counted by warp."""
    return readings.number("smsp__inst_executed.sum")


def threads_per_instruction(readings: Readings) -> float | None:
    return readings.number("smsp__thread_inst_executed_per_inst_executed.ratio")


def active_cycles(readings: Readings) -> float | None:
    """The cycles in which the average SM had work."""
    return readings.number(ACTIVE_CYCLES)


def warp_cycles_per_sm(readings: Readings) -> float | None:
    """The lifetimes of the average SM's warps, added up."""
    warps = readings.number("sm__warps_active.avg.per_cycle_active")
    return product(warps, active_cycles(readings))
