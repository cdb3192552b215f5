"""The charts in their order, and which one shows each kind of finding. Imports no plotting."""

# Each chart has the name of the view whose table it draws.
UNITS, MEMORY, ROOFLINE, OCCUPANCY, TIMELINE = "unit", "memory", "roofline", "occupancy", "timeline"
FLAME = "call"

TITLES = {
    UNITS: "Units",
    MEMORY: "Memory",
    ROOFLINE: "Roofline",
    OCCUPANCY: "Occupancy",
    TIMELINE: "Timeline",
    FLAME: "Flame graph",
}

_FINDINGS = {
    UNITS: ("constant_memory", "double_precision", "slow_math", "async_wait"),
    MEMORY: (
        "uncoalesced",
        "narrow_access",
        "bank_conflicts",
        "local_memory",
        "atomics",
        "memory_latency",
    ),
    OCCUPANCY: ("occupancy",),
    TIMELINE: ("small_grid", "tail", "imbalance"),
}


def chart_for(finding_kind: str) -> str | None:
    """The chart that shows a kind of finding. Some, such as `barrier`, show only in the source."""
    return next((chart for chart, kinds in _FINDINGS.items() if finding_kind in kinds), None)
