"""How a launch's blocks fill the GPU: waves, occupancy and idle SMs."""

import math
from dataclasses import dataclass
from enum import StrEnum

from ncutui.analysis.hardware.loads import ACTIVE_CYCLES, ELAPSED_CYCLES, Values, number, ratio
from ncutui.model import metrics

WARP_SIZE = 32
# About what an empty kernel takes, on every GPU from Volta on.
LAUNCH_NS = 2500
# Full SMs achieve about this share of their theoretical occupancy.
USUAL_OCCUPANCY = 0.8


class Resource(StrEnum):
    REGISTERS = "registers"
    SHARED_MEMORY = "shared memory"
    BLOCK_SIZE = "block size"


_BLOCKS, _THREADS = "launch__grid_size", "launch__block_size"
_SMS = ("launch__sm_count", "device__attribute_multiprocessor_count")
_WAVES = "launch__waves_per_multiprocessor"
_THEORETICAL = "sm__maximum_warps_per_active_cycle_pct"
_BUSIEST_SM = "sm__cycles_active.max"
_LIMIT = "launch__occupancy_limit_{}"
# With equal limits the first is named, since raising the others alone would change nothing.
_LIMITS = (
    (_LIMIT.format("warps"), Resource.BLOCK_SIZE),
    (_LIMIT.format("blocks"), Resource.BLOCK_SIZE),
    (_LIMIT.format("registers"), Resource.REGISTERS),
    (_LIMIT.format("shared_mem"), Resource.SHARED_MEMORY),
)
SHAPE_METRICS = (
    *(_BLOCKS, _THREADS, *_SMS, _WAVES, _THEORETICAL, _BUSIEST_SM, *dict(_LIMITS)),
    *(metrics.OCCUPANCY, metrics.DURATION, ACTIVE_CYCLES, ELAPSED_CYCLES),
)


@dataclass(frozen=True)
class Shape:
    """The shape of a launch. A graph, a range and an OptiX launch have no `blocks`."""

    blocks: int | None
    threads: int | None
    sms: int | None
    blocks_per_sm: int | None  # how many can be resident at once
    limited_by: Resource | None  # None when an SM can be full
    achieved_pct: float | None
    theoretical_pct: float | None
    duration_ns: float | None
    # The share of the launch for which the average SM has work, from 0 to 1.
    active: float | None

    @property
    def waves(self) -> float | None:
        return ratio(self.blocks, (self.sms or 0) * (self.blocks_per_sm or 0))

    @property
    def leaves_sms_empty(self) -> bool:
        return bool(self.blocks and self.sms and self.blocks < self.sms)

    @property
    def launch_share(self) -> float:
        """The share of the duration that starting and ending any kernel takes."""
        return min(0.95, LAUNCH_NS / self.duration_ns) if self.duration_ns else 0.0

    @property
    def expected_active(self) -> float:
        """The least that `active` could be if all blocks took equally long."""
        if not (self.blocks and self.sms and self.waves):
            return 1.0
        rounds = self.waves if self.waves > 1 else self.blocks / self.sms
        return rounds / math.ceil(rounds)

    @property
    def has_tail(self) -> bool:
        """Whether the last blocks leave part of the GPU idle for longer than any launch does."""
        idle_ns = (1 - self.expected_active) * (self.duration_ns or 0)
        uneven = self.leaves_sms_empty or self.has_uneven_blocks
        return self.expected_active < 0.95 and idle_ns > 2 * LAUNCH_NS and not uneven

    @property
    def has_uneven_blocks(self) -> bool:
        """Whether SMs are idle for clearly longer than the number of blocks explains."""
        if not (self.blocks and self.active and self.duration_ns):
            return False
        # SMs start and end a few microseconds apart in any launch.
        unexplained_ns = (self.expected_active - self.active) * self.duration_ns
        return self.active < 0.85 * self.expected_active and unexplained_ns > 3 * LAUNCH_NS


def _whole(values: Values, *names: str) -> int | None:
    return int(number(values, *names) or 0) or None


def _active(values: Values, duration_ns: float | None) -> float | None:
    # The busiest SM's time leaves out the launch itself, and stores that drain at the end.
    span = number(values, _BUSIEST_SM) if _WAVES in values else None
    if span is None and duration_ns:
        span = (number(values, ELAPSED_CYCLES) or 0) * max(0.05, 1 - LAUNCH_NS / duration_ns)
    share = ratio(number(values, ACTIVE_CYCLES), span)
    return min(1.0, share) if share else None


def shape_of(values: Values) -> Shape:
    limits = [(count, by) for name, by in _LIMITS if (count := _whole(values, name))]
    blocks_per_sm, limited_by = min(limits, key=lambda limit: limit[0], default=(None, None))
    theoretical = number(values, _THEORETICAL) or None
    duration = number(values, metrics.DURATION)
    return Shape(
        blocks=_whole(values, _BLOCKS) if _WAVES in values else None,
        threads=_whole(values, _THREADS),
        sms=_whole(values, *_SMS),
        blocks_per_sm=blocks_per_sm,
        limited_by=limited_by if theoretical and theoretical < 99 else None,
        achieved_pct=number(values, metrics.OCCUPANCY),
        theoretical_pct=theoretical,
        duration_ns=duration,
        active=_active(values, duration),
    )
