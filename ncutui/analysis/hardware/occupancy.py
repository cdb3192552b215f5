"""Occupancy as a function of registers, shared memory and block size, and what limits it."""

import polars as pl

from ncutui.analysis.hardware.missing import not_collected
from ncutui.analysis.hardware.readings import Readings, total
from ncutui.model import metrics

REGISTERS, SHARED_MEMORY, BLOCK_SIZE = "registers", "shared_memory", "block_size"
BARRIERS = "barriers"

SCHEMA = {
    "resource": pl.String(),
    "value": pl.Int64(),
    "occupancy_pct": pl.Float64(),
    **dict.fromkeys(("current", "limiting"), pl.Boolean()),
    "achieved_pct": pl.Float64(),
    "reserved": pl.Int64(),
}

# The ends of the names of each resource's curves.
CURVES = {
    REGISTERS: "register_count",
    SHARED_MEMORY: "shared_mem_size",
    BLOCK_SIZE: "block_size",
    BARRIERS: "barrier_count",
}
IN_WARPS, IN_PERCENT = "launch__occupancy_per_", "derived__pct_occupancy_per_"
# Globs on the metrics whose instances are the curves.
INSTANCES = (f"{IN_WARPS}*", f"{IN_PERCENT}*")
# Blocks that are too small run into the limit on blocks, and large ones into that on warps.
_LIMITS = {
    "registers": REGISTERS,
    "shared_mem": SHARED_MEMORY,
    "warps": BLOCK_SIZE,
    "blocks": BLOCK_SIZE,
    "barriers": BARRIERS,
}
_RESERVED = "launch__shared_mem_per_block_driver"
_MOST_SHARED_MEMORY = "device__attribute_max_shared_memory_per_multiprocessor"
_THEORETICAL = "sm__maximum_warps_per_active_cycle_pct"


def amount_in_use(readings: Readings, resource: str) -> float | None:
    """The curve of shared memory includes what the driver reserves in each block."""
    if resource == SHARED_MEMORY:
        kinds = ("static", "dynamic", "driver")
        return total(readings.number(f"launch__shared_mem_per_block_{kind}") for kind in kinds)
    return readings.number(
        metrics.REGISTERS if resource == REGISTERS else f"launch__{CURVES[resource]}"
    )


def _curve(readings: Readings, resource: str) -> list[tuple[int, float]]:
    """The curve in percent is cut to whole numbers, and older reports lack it."""
    warps = readings.points(IN_WARPS + CURVES[resource])
    most = readings.number("device__attribute_max_warps_per_multiprocessor")
    if warps and most:
        return [(amount, 100 * count / most) for amount, count in warps]
    return readings.points(IN_PERCENT + CURVES[resource])


def _limiting(readings: Readings) -> set[str]:
    """The resources that allow the fewest blocks on an SM."""
    limits = {
        name: blocks
        for name in _LIMITS
        if (blocks := readings.number(f"launch__occupancy_limit_{name}")) is not None
    }
    fewest = {name for name, blocks in limits.items() if blocks == min(limits.values())}
    # The driver sets aside just enough shared memory for the blocks that fit anyway.
    if len(fewest) > 1 and "shared_mem" in fewest:
        one_more = (amount_in_use(readings, SHARED_MEMORY) or 0) * (limits["shared_mem"] + 1)
        if one_more <= (readings.number(_MOST_SHARED_MEMORY) or 0):
            fewest.remove("shared_mem")
    if len(fewest) > 1:
        fewest.discard("barriers")
    return {_LIMITS[name] for name in fewest}


def occupancy_table(readings: Readings) -> pl.DataFrame:
    """Each curve's points. One of them is the launch itself, and is marked `current`."""
    theoretical, achieved = readings.number(_THEORETICAL), readings.number(metrics.OCCUPANCY)
    limiting = _limiting(readings) if theoretical != 100 else set()
    rows = []
    for resource in CURVES:
        curve = dict(_curve(readings, resource))
        if not curve or (resource == BARRIERS and resource not in limiting):
            continue
        used = amount_in_use(readings, resource)
        reserved = readings.number(_RESERVED) if resource == SHARED_MEMORY else None
        if used is not None:
            # Resources are granted in steps, so between two points the upper one holds.
            above = next((pct for amount, pct in curve.items() if amount >= used), None)
            now = above if theoretical is None else theoretical
            curve |= {} if now is None else {int(used): now}
        for amount, pct in sorted(curve.items()):
            current = amount == used
            launch = (resource in limiting, achieved, reserved) if current else (False, None, None)
            rows.append((resource, amount, pct, current, *launch))
    return pl.DataFrame(rows, SCHEMA, orient="row")


def missing_occupancy(readings: Readings) -> str | None:
    if not occupancy_table(readings).is_empty():
        return None
    if readings.is_plain_kernel:
        text = not_collected(readings, "occupancy curves", "Occupancy")
    else:
        text = (
            "`ncu --section Occupancy` records the curves of single kernels, but not of OptiX "
            "launches, graphs or ranges."
        )
    achieved = readings.number(metrics.OCCUPANCY)
    return text if achieved is None else f"The achieved occupancy is {achieved:.0f}%. {text}"
