"""Loads that a thread awaits one after the other, with too few in flight."""

from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Kernel, total
from ncutui.analysis.findings.evidence.loads_in_flight import Load, global_loads
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, advice, worst_rows
from ncutui.model.text import counted

# With this much in flight for each thread, a full SM keeps memory busy.
_ENOUGH_BYTES = 32
# Outside a loop, more loads in flight means more elements for each thread, and registers run out.
_MOST_ELEMENTS = 2
_TITLE = "Too few loads in flight"
_GENERAL = "Start several independent loads before using any of them."


def _gain(load: Load) -> float:
    gain = max(1, _ENOUGH_BYTES / max(load.bytes_in_flight, 4 * load.loads_in_flight))
    return gain if load.row.looped else min(_MOST_ELEMENTS, gain)


def _without_sass(kernel: Kernel) -> Cause | None:
    waited = total(kernel.own, "memory_wait")
    if waited < 0.5 * kernel.time:
        return None
    evidence = f"Warps spend {kernel.share(waited)} of their time waiting for memory."
    fix = Fix(shortened={row: 0.4 * row.memory_wait / row.time for row in kernel.own if row.time})
    return Cause(FindingKind.MEMORY_LATENCY, "Waiting for memory", evidence, _GENERAL, fix)


def find(kernel: Kernel) -> Cause | None:
    if kernel.uses_tensor_cores or not kernel.has_stalls:
        return None
    if not kernel.has_sass:
        return _without_sass(kernel)
    loads = {load.row: load for load in global_loads(kernel.own) if _gain(load) > 1}
    hidden = {row: 1 - 1 / _gain(load) for row, load in loads.items()}
    weights = {row: row.memory_wait * hidden[row] for row in loads if row.memory_wait}
    if not weights:
        return None
    worst = loads[worst_rows(weights)[0]]
    evidence = (
        f"Warps spend {kernel.share(total(weights, 'memory_wait'))} of their time waiting for "
        f"loads, with only {counted(worst.loads_in_flight, 'load')} in flight for each thread."
    )
    if worst.dependent:
        text = (
            "Its address comes from an earlier load. Load the indices ahead of their use, or let "
            "each thread follow several independent chains at once."
        )
    elif worst.row.looped:
        text = advice(
            kernel,
            f"{_GENERAL} Unroll the loop, and load into separate variables first.",
            cuda="Use #pragma unroll, and mark the pointers __restrict__ so that loads may pass "
            "stores.",
            triton="Use larger blocks, or num_stages in tl.range.",
        )
    else:
        more = "Give each thread several elements."
        text = advice(
            kernel,
            _GENERAL,
            cuda=more,
            python=more,
            julia=more,
            triton="Use larger blocks.",
            optix="Store together what is read together.",
        )
    return Cause(FindingKind.MEMORY_LATENCY, _TITLE, evidence, text, Fix(shortened=hidden), weights)
