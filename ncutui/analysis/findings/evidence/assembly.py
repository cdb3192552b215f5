"""Gathering what a result offers, from samples and SASS down to bare metrics, into a `Kernel`."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from ncutui.analysis.findings.advice.dialects import dialect_of, dialect_of_caller
from ncutui.analysis.findings.evidence import waits
from ncutui.analysis.findings.evidence.instruction import Executed, repeated_updates, summed
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.evidence.limits import unexplained_share
from ncutui.analysis.findings.evidence.optix_memory import mark_optix_memory
from ncutui.analysis.findings.evidence.optix_programs import programs_of
from ncutui.analysis.findings.evidence.reading import RAN, hot_functions, instructions_of
from ncutui.analysis.findings.evidence.totals import instructions_from_totals
from ncutui.analysis.hardware import rates, warps
from ncutui.analysis.hardware.architectures import architecture_of
from ncutui.analysis.hardware.atomics import contention_pct, repeated_atomics_pct
from ncutui.analysis.hardware.floor import floor_of
from ncutui.analysis.hardware.launch import shape_of
from ncutui.analysis.hardware.loads import PEAK_PCT, busy_pct
from ncutui.analysis.hardware.parts import Unit
from ncutui.analysis.hardware.readings import Readings, ratio
from ncutui.analysis.launches.block_sizes import fastest_shape
from ncutui.analysis.launches.families import family_of
from ncutui.analysis.launches.products import product_of
from ncutui.analysis.sass.blame import Disassembly
from ncutui.model.libraries import known_name
from ncutui.model.origins import INTERNAL, USER
from ncutui.model.report import Profile, Result, Routine
from ncutui.model.source import SourceText

# With fewer samples than this, the kernel-wide stall counters are the better guide.
_LEAST_SAMPLES = 200
# A launch that is mostly its own start has nothing to find in its code.
_ONLY_A_LAUNCH = 0.7
# From this share of its peak, in percent, no change to the code gets more out of DRAM.
_DRAM_AT_ITS_BEST_PCT = 86.4
# Reading and analysing this many instructions takes about a tenth of a second.
_WORTH_LEAVING_OUT = 2000
# Samples also land just after a branch that is taken. The detour ties them to their loop.
_SHORT_DETOUR = 16


def _has_counters(profile: Profile | None) -> bool:
    return profile is not None and bool(profile.frame["inst_executed"].sum())


def _may_move_too_much(frame: pl.DataFrame) -> bool:
    """Sectors are wasted, or are local memory's, or are loaded in a loop and so perhaps again."""
    accesses = frame.filter(pl.col("global_sectors") > 0)
    entered = frame["inst_executed"].filter(frame["inst_executed"] > 0)[0]
    wasted = (accesses["global_sectors"] > accesses["global_sectors_ideal"]).any()
    return bool(
        wasted or frame["local_sectors"].sum() or (accesses["inst_executed"] > entered).any()
    )


def functions_to_disassemble(
    profile: Profile, readings: Readings, all_causes: bool = False
) -> set[str]:
    """Choose the functions whose SASS can change the findings, or with `all_causes` show any."""
    if not _has_counters(profile):
        return set()
    if all_causes:
        return hot_functions(profile)
    frame, shape = profile.frame, shape_of(readings)
    # Even the best fix saves nothing if the kernel is too short, or DRAM moves only what it must.
    at_peak = busy_pct(readings).get(Unit.DRAM, 0) >= _DRAM_AT_ITS_BEST_PCT * (
        1 - shape.launch_share
    )
    if shape.launch_share > _ONLY_A_LAUNCH or (at_peak and not _may_move_too_much(frame)):
        return set()
    return hot_functions(profile)


def part_to_disassemble(profile: Profile, routine: Routine) -> Routine:
    """Narrow a routine to what ran, if that spares much, as it does for inlined error paths."""
    addresses = profile.frame["address"]
    rows = profile.frame[
        addresses.search_sorted(routine.start) : addresses.search_sorted(routine.end)
    ]
    # Code that never ran still shows whether local memory holds arrays or spilled registers.
    if rows.height <= _WORTH_LEAVING_OUT or rows["local_sectors"].sum():
        return routine
    idle = ~RAN.fill_null(False)
    left_out = idle & (pl.len().over(idle.rle_id()) > _SHORT_DETOUR)
    ran = rows.select(pl.col("address").filter(~left_out)).to_series()
    if rows.height - len(ran) <= _WORTH_LEAVING_OUT or routine.start not in ran[:1]:
        return routine
    return replace(routine, only=tuple(ran - routine.start))


def _is_rebuildable(result: Result, profile: Profile | None) -> bool:
    """A library's kernel that runs the user's functor still has the library's launch."""
    if result.optix:
        return False
    if profile is not None:
        origins = profile.frame["function_origin"].filter(profile.frame["function"] == result.name)
        if len(origins):
            return bool(origins[0] == USER)
    return result.has_user_code


def _exposed_share(
    profile: Profile | None, instructions: Sequence[Executed], readings: Readings
) -> float:
    if profile is None or not profile.results[0].optix:
        return 1.0
    hidden = profile.frame.filter(pl.col("origin") == INTERNAL)["samples"].sum()
    sampled = ratio(float(hidden), float(profile.frame["samples"].sum()))
    if sampled is not None:
        return 1 - sampled
    return min(
        1.0, ratio(summed(instructions, "executed"), warps.instructions_executed(readings)) or 0
    )


def _has_readable_code(readings: Readings, profile: Profile | None) -> bool:
    known = architecture_of(readings)
    return (profile is None or profile.has_code) and not (known and not known.has_public_sass)


def _loads(readings: Readings) -> dict[Unit, float]:
    busy, contention = busy_pct(readings), contention_pct(readings)
    # Contended atomics are the limit only where no measured unit is at its peak.
    if contention is not None and max(busy.values(), default=0) < PEAK_PCT:
        busy[Unit.ATOMICS] = contention
    return busy


def kernel_of(
    result: Result,
    readings: Readings,
    profile: Profile | None,
    code: Disassembly,
    cold_caches: bool = True,
    neighbours: Sequence[Result] = (),
) -> Kernel:
    shape, busy = shape_of(readings), _loads(readings)
    rebuildable = _is_rebuildable(result, profile)
    if profile is not None and _has_counters(profile):
        instructions = instructions_of(profile, code, hot_functions(profile))
        instructions[-1].own = rebuildable and len(instructions) == 1
    else:
        # The totals of an OptiX launch are mostly those of NVIDIA's own code.
        instructions = instructions_from_totals(readings, own=rebuildable)
    sampled = summed(instructions, "time") >= _LEAST_SAMPLES
    shares = waits.measured_shares(readings)
    if not sampled:
        latency = unexplained_share(busy)
        guessed = {"memory_wait": latency / 2, "fixed_wait": latency / 2, "queue_wait": 1 - latency}
        waits.spread(instructions, dict.fromkeys(waits.WAITS, 0.0) | (shares or guessed))
    elif not any(each.code.opcode for each in instructions) and not result.optix:
        waits.spread(
            instructions,
            {name: summed(instructions, name) for name in ("memory_wait", "short_wait")},
        )
    waits.set_latencies(instructions, readings, shape)
    programs = programs_of(profile, {each.function for each in instructions})
    if profile and programs:
        mark_optix_memory(instructions, programs, profile, code)
    own = [each for each in instructions if each.own]
    if (repeated := repeated_atomics_pct(readings, repeated_updates(own))) > busy.get(
        Unit.ATOMICS, 0
    ):
        busy[Unit.ATOMICS] = repeated
    is_closed = not (rebuildable or own or result.optix or (profile and profile.is_users_cutlass))
    caller = result.users_line if is_closed else None
    return Kernel(
        full_name=result.full_name,
        grid=result.grid,
        block=result.block,
        cold_caches=cold_caches,
        readings=readings,
        shape=shape,
        busy=busy,
        instructions=instructions,
        own=own,
        time=summed(instructions, "time"),
        source=profile.source if profile else lambda _: SourceText(None),
        dialect=dialect_of_caller(result, neighbours) if is_closed else dialect_of(result, profile),
        rebuildable=rebuildable,
        debug_build=profile is not None and profile.debug_build,
        sampled=sampled,
        has_stalls=sampled or shares is not None,
        sass_lost=bool(code.problem)
        and not code.routines
        and _has_readable_code(readings, profile),
        floor=floor_of(readings, busy, rates.arithmetic(readings)),
        exposed_share=_exposed_share(profile, instructions, readings),
        programs=programs,
        fastest_shape=fastest_shape(result, neighbours),
        family=family_of(result) if is_closed and known_name(result.name) else None,
        library_product=product_of(result) if is_closed else None,
        calling_source=(caller and profile and profile.source(caller.file).line(caller.line)) or "",
    )
