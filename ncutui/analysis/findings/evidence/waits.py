"""Sorting stall reasons by what would shorten them, and giving each to the row that causes it."""

from collections.abc import Mapping, Sequence

from ncutui.analysis.findings.evidence.kernel import Row, total
from ncutui.analysis.hardware.launch import Shape
from ncutui.analysis.hardware.loads import ACTIVE_CYCLES, Values, number, stall_share
from ncutui.analysis.sass.opcodes import Category

_REASONS = {
    "memory_wait": "long_scoreboard drain",
    "short_wait": "short_scoreboard",
    "barrier_wait": "barrier",
    "fetch_wait": "no_instructions no_instruction",
    "queue_wait": """not_selected math_pipe_throttle mio_throttle lg_throttle tex_throttle
        dispatch_stall""",
}
_FIELDS = {reason: name for name, reasons in _REASONS.items() for reason in reasons.split()}
WAITS = (*_REASONS, "fixed_wait")

# Typical latencies in cycles. A warp that waits longer is standing in a queue.
_LOAD_CYCLES = 800
_STORE_CYCLES = 200
_SHORT_CYCLES = 40


def field_of(reason: str) -> str:
    return _FIELDS.get(reason, "fixed_wait")


def measured_shares(values: Values) -> dict[str, float] | None:
    """The share of each kind of wait, from the kernel-wide counters that need no sampling."""
    if stall_share(values, "long_scoreboard") is None:
        return None
    shares = {name: stall_share(values, *names.split()) or 0 for name, names in _REASONS.items()}
    return shares | {"fixed_wait": max(0, 1 - sum(shares.values()))}


def spread(rows: Sequence[Row], times: Mapping[str, float]) -> None:
    """Replace waits whose places are unknown by shares in proportion to the rows' work."""
    for name, time in times.items():
        weights = [row.executed for row in rows]
        if name == "memory_wait" and any(row.sectors or row.local_sectors for row in rows):
            weights = [row.sectors + row.local_sectors for row in rows]
        elif name == "short_wait" and any(row.wavefronts for row in rows):
            weights = [row.wavefronts for row in rows]
        whole = sum(weights)
        for row, weight in zip(rows, weights, strict=True):
            setattr(row, name, time * (weight / whole if whole else 1 / len(rows)))


def set_latencies(rows: Sequence[Row], values: Values, shape: Shape) -> None:
    warps = number(values, "sm__warps_active.avg.per_cycle_active") or 0
    warp_cycles = warps * (number(values, ACTIVE_CYCLES) or 0) * (shape.sms or 0)
    per_cycle = total(rows, "time") / warp_cycles if warp_cycles else 0
    for row in rows:
        memory, short = row.memory_wait, row.short_wait
        if per_cycle and row.executed:
            stores = row.code.entry.category is not Category.COPY and not row.code.writes
            cycles = _STORE_CYCLES if stores and row.is_global else _LOAD_CYCLES
            memory = min(memory, row.executed * cycles * per_cycle)
            short = min(short, row.executed * _SHORT_CYCLES * per_cycle)
        row.latency = row.fixed_wait + memory + short
