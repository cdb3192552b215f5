"""How `ncu`'s measurement differs from an ordinary run, where that matters to a result."""

import re
from collections.abc import Iterator

from ncutui.analysis.hardware import clocks, traffic, warps
from ncutui.analysis.hardware.architectures import SECTOR_BYTES, architecture_of
from ncutui.analysis.hardware.loads import BUSY_PCT, busy_pct
from ncutui.analysis.hardware.parts import Unit
from ncutui.analysis.hardware.readings import Readings
from ncutui.model import metrics

# A GPU under load lowers its own clock by up to this share.
_THROTTLING = 0.15
# The clock is cycles over time, and in a shorter launch those two do not cover the same span.
_SHORTEST_TIMED_NS = 20_000
# Data stays in L2 from one launch to the next if it takes up at most this share of it.
_STAYS_IN_L2 = 0.5
# Warps that wait for memory this much of their time would notice a warm cache.
_MOSTLY_MEMORY = 0.5

UNMEASURED_DRAM = (
    "This GPU shares the CPU's memory and has no DRAM counters, so a kernel that waits for memory "
    "may already be at DRAM's peak."
)
COLD_CACHES = (
    "ncu empties the caches before each pass, so a kernel whose data fits L2 may run faster in "
    "your program. Capture with `--cache-control none` to keep them."
)


def _has_none_for(command_line: str, flag: str) -> bool:
    return re.search(rf"{flag}[ =]+none\b", command_line) is not None


def empties_caches(command_line: str) -> bool:
    return not _has_none_for(command_line, "--cache-control")


def _low_clock(readings: Readings, command_line: str) -> str:
    now, highest = clocks.clock_hz(readings), clocks.highest_clock_hz(readings)
    long_enough = (readings.number(metrics.DURATION) or 0) >= _SHORTEST_TIMED_NS
    if not (now and highest and long_enough and now < (1 - _THROTTLING) * highest):
        return ""
    ran = f"The GPU ran at {now / 1e6:,.0f} of its {highest / 1e6:,.0f} MHz"
    if _has_none_for(command_line, "--clock-control"):
        return f"{ran}, though ncu left the clock alone: it is throttled, locked or was idle."
    return f"{ran}, so your own timing may be shorter. Capture with `--clock-control none`."


def _fits_l2(readings: Readings) -> bool:
    """Whether it waits for data that would still be in L2 if the launch were repeated."""
    moved, room = traffic.dram_bytes(readings), traffic.l2_bytes(readings)
    if not (moved and room and moved <= _STAYS_IN_L2 * room):
        return False
    waiting = warps.stall_share(readings, "long_scoreboard") or 0
    # Data that is read from L2 many times over is cold only the first time.
    from_l2 = (traffic.l2_sectors_for_sms(readings) or 0) * SECTOR_BYTES
    mostly_cold = from_l2 <= room
    return (waiting >= _MOSTLY_MEMORY and mostly_cold) or busy_pct(readings).get(
        Unit.DRAM, 0
    ) >= BUSY_PCT


def conditions(readings: Readings, command_line: str) -> Iterator[str]:
    """Sentences on how the capture differs from an ordinary run, given ncu's command line."""
    if clock := _low_clock(readings, command_line):
        yield clock
    known = architecture_of(readings)
    if known and known.integrated and traffic.dram_bytes(readings) is None:
        yield UNMEASURED_DRAM
    if empties_caches(command_line) and _fits_l2(readings):
        yield COLD_CACHES
