"""Every rule, from the most particular cause to the most general.

A rule can explain the findings of those after it, which are often only its symptoms.
"""

from ncutui.analysis.findings.rules import (
    any_hit,
    async_wait,
    atomics,
    bank_conflicts,
    barrier,
    constant_memory,
    debug_build,
    divergence,
    double_precision,
    imbalance,
    instruction_cache,
    late_exit,
    local_memory,
    memory_latency,
    narrow_access,
    occupancy,
    payload_memory,
    slow_math,
    small_grid,
    tail,
    trace_state,
    uncoalesced,
)

RULES = (
    debug_build.RULE,
    any_hit.RULE,
    payload_memory.RULE,
    trace_state.RULE,
    late_exit.RULE,
    atomics.RULE,
    local_memory.RULE,
    uncoalesced.RULE,
    bank_conflicts.RULE,
    constant_memory.RULE,
    double_precision.RULE,
    slow_math.RULE,
    instruction_cache.RULE,
    imbalance.RULE,
    tail.RULE,
    barrier.RULE,
    divergence.RULE,
    async_wait.RULE,
    occupancy.RULE,
    small_grid.RULE,
    narrow_access.RULE,
    memory_latency.RULE,
)
