"""How `ncu`'s measurement differs from an ordinary run, where that matters to a result."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from ncutui.analysis.hardware import clocks, traffic, warps
from ncutui.analysis.hardware.architectures import SECTOR_BYTES, is_integrated
from ncutui.analysis.hardware.launch import LAUNCH_NS
from ncutui.analysis.hardware.loads import busy_pct
from ncutui.analysis.hardware.parts import Unit
from ncutui.analysis.hardware.readings import Readings, ratio
from ncutui.model import metrics
from ncutui.model.ncu_command import NcuCommand
from ncutui.model.report import Result
from ncutui.model.survey import kernel_of, time_of
from ncutui.model.units import duration

# A GPU under load lowers its own clock by up to this share.
_MOST_THROTTLING = 0.15
# The clock is cycles over time, and in a shorter launch those two do not cover the same span.
_SHORTEST_TIMED_NS = 20_000
# A load from DRAM takes about this many times as long as one from L2.
_COST_OF_A_MISS = 2.5
# Two times of a launch are apart if they differ by this share, and by this many nanoseconds.
_LEAST_GAP, _LEAST_GAP_NS = 0.1, 1000
# Launches with the same grid do the same work if their times are within this factor.
_SAME_WORK = 1.5


class Condition(NamedTuple):
    kind: str  # it stays the same whatever figures the text has
    text: str


_UNMEASURED_DRAM = Condition(
    "unmeasured_dram",
    "This GPU shares the CPU's memory and has no DRAM counters, so a kernel that waits for memory "
    "may already be at DRAM's peak.",
)


def _cold_caches(command: NcuCommand) -> Condition:
    flag = "--ncu-arg=--cache-control=none" if command.is_of_record else "--cache-control none"
    return Condition(
        "cold_caches",
        "ncu empties the caches before each pass, so a kernel whose data fits L2 may run faster in "
        f"your program. Capture with `{flag}` to keep them.",
    )


def empties_caches(command: NcuCommand) -> bool:
    return command.value("--cache-control") != "none"


def surveyed_ns(result: Result) -> float | None:
    """Find the time of such a launch in the survey, which leaves the caches and the clock alone.

    One grid can serve several sizes of work, so only launches like the nearest in time count.
    """
    survey, own = result.report.survey, time_of(result)
    job = kernel_of(result), result.grid, result.block
    times = [
        time_of(each)
        for each in (survey.results if survey and own else ())
        if (kernel_of(each), each.grid, each.block) == job and time_of(each)
    ]
    if not times:
        return None
    # The first launch of several finds the caches cold in the program too.
    times = times[1:] or times
    nearest = min(times, key=lambda time: max(time / own, own / time))
    return median(time for time in times if 1 / _SAME_WORK <= time / nearest <= _SAME_WORK)


def _gap(readings: Readings, in_program_ns: float | None) -> float:
    """How much longer the launch takes in its program, as a share. It is 0 unless that is clear."""
    captured = readings.number(metrics.DURATION)
    if not (captured and in_program_ns):
        return 0
    is_clear = abs(in_program_ns - captured) >= max(_LEAST_GAP * captured, _LEAST_GAP_NS)
    return in_program_ns / captured - 1 if is_clear else 0


def time_in_program(readings: Readings, in_program_ns: float | None) -> str:
    """Say how far the survey's time is from the captured one, if they are apart."""
    if not (gap := _gap(readings, in_program_ns)):
        return ""
    return (
        f"In your program it takes {duration(in_program_ns)}, {abs(gap):.0%} "
        f"{'more' if gap > 0 else 'less'} than as captured, so its limit and savings may differ."
    )


def _low_clock(readings: Readings, command: NcuCommand) -> Iterator[Condition]:
    now, highest = clocks.clock_hz(readings), clocks.highest_clock_hz(readings)
    long_enough = (readings.number(metrics.DURATION) or 0) >= _SHORTEST_TIMED_NS
    if not (now and highest and long_enough and now < (1 - _MOST_THROTTLING) * highest):
        return
    ran = f"The GPU ran at {now / 1e6:,.0f} of its {highest / 1e6:,.0f} MHz"
    if command.value("--clock-control") == "none":
        why = "though ncu left the clock alone: it is throttled, locked or was idle"
        yield Condition("throttled", f"{ran}, {why}.")
    else:
        cure = "Capture with `--clock-control none`."
        yield Condition("locked_clock", f"{ran}, so your own timing may be shorter. {cure}")


def _share_lost_to_misses(readings: Readings, from_dram: float) -> float:
    """Estimate the share of the time that would go if what came from DRAM had been in L2."""
    waiting = warps.stall_share(readings, "long_scoreboard") or 0
    # Data that is read from L2 many times over is cold only the first time.
    from_l2 = (traffic.l2_sectors_for_sms(readings) or 0) * SECTOR_BYTES
    extra = (_COST_OF_A_MISS - 1) * min(1, ratio(from_dram, from_l2) or 1)
    bandwidth = busy_pct(readings).get(Unit.DRAM, 0) / 100 / _COST_OF_A_MISS
    return max(waiting * extra / (1 + extra), bandwidth)


def _gains_from_warm_caches(readings: Readings, in_program_ns: float | None) -> bool:
    """Whether its data could stay in L2, and a survey or else an estimate says that this counts."""
    read, room = traffic.dram_bytes_read(readings), traffic.l2_bytes(readings)
    if room and max(read or 0, traffic.dram_bytes(readings) or 0) > room:
        return False
    if in_program_ns:
        if (gap := _gap(readings, in_program_ns)) >= 0:
            return False
        # A low clock alone can make the capture slower, and then only the estimate can tell.
        clock = ratio(clocks.clock_hz(readings), clocks.highest_clock_hz(readings)) or 1
        if (1 + gap) / min(1, clock) <= 1 - _LEAST_GAP:
            return True
    if not (read and room and (whole_ns := readings.number(metrics.DURATION))):
        return False
    lost_ns = _share_lost_to_misses(readings, read) * (whole_ns - LAUNCH_NS)
    return lost_ns >= max(_LEAST_GAP * whole_ns, _LEAST_GAP_NS)


def conditions(
    readings: Readings, command: NcuCommand, in_program_ns: float | None
) -> Iterator[Condition]:
    """Yield the ways in which the capture differs from an ordinary run."""
    yield from _low_clock(readings, command)
    if is_integrated(readings) and traffic.dram_bytes(readings) is None:
        yield _UNMEASURED_DRAM
    if empties_caches(command) and _gains_from_warm_caches(readings, in_program_ns):
        yield _cold_caches(command)
