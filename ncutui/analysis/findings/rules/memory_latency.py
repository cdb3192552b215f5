"""Loads that a thread awaits one after the other, with too few in flight."""

from ncutui.analysis.advice import memory
from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.instruction import Executed, on_worst_line, summed
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.evidence.loads_in_flight import with_loaded_addresses
from ncutui.analysis.findings.rule import Applies, Diagnosis, FindingRule, Symptom
from ncutui.analysis.hardware.architectures import WORD_BYTES
from ncutui.model.text import counted

# With this much in flight for each thread, a full SM keeps memory busy.
_ENOUGH_BYTES = 32
# Outside a loop, more loads in flight means more elements for each thread, and registers run out.
_MOST_ELEMENTS = 2
_TITLE = "Too few loads in flight"
# Without SASS, a kernel must wait for memory this much of the time, and this share can go.
_MOSTLY_WAITING, _HIDDEN_IF_UNKNOWN = 0.5, 0.4


def _gain(load: Executed) -> float:
    gain = max(1, _ENOUGH_BYTES / max(load.bytes_in_flight, WORD_BYTES * load.loads_in_flight))
    return gain if load.looped else min(_MOST_ELEMENTS, gain)


def _without_sass(kernel: Kernel) -> Diagnosis | None:
    waited = summed(kernel.own, "memory_wait")
    if waited < _MOSTLY_WAITING * kernel.time:
        return None
    evidence = f"Warps spend {kernel.share(waited)} of their time waiting for memory."
    fix = Fix(
        shortened={
            each: _HIDDEN_IF_UNKNOWN * each.memory_wait / each.time
            for each in kernel.own
            if each.time
        }
    )
    return Diagnosis("Waiting for memory", evidence, kernel.advise(memory.OVERLAP_LOADS), fix)


def find(kernel: Kernel) -> Diagnosis | None:
    if not kernel.has_stalls:
        return None
    if not kernel.has_sass:
        return _without_sass(kernel)
    loads = [each for each in kernel.own if each.loads_in_flight and _gain(each) > 1]
    hidden = {each: 1 - 1 / _gain(each) for each in loads}
    weights = {each: each.memory_wait * hidden[each] for each in loads if each.memory_wait}
    if not weights:
        return None
    worst = on_worst_line(weights)[0]
    evidence = (
        f"Warps spend {kernel.share(summed(weights, 'memory_wait'))} of their time waiting for "
        f"loads, with only {counted(worst.loads_in_flight, 'load')} in flight for each thread."
    )
    if worst in with_loaded_addresses(kernel.own):
        text = kernel.advise(memory.DEPENDENT_LOADS)
    elif worst.looped:
        text = kernel.advise(memory.UNROLL_LOADS)
    else:
        text = kernel.advise(memory.MORE_LOADS)
    return Diagnosis(_TITLE, evidence, text, Fix(shortened=hidden), weights)


RULE = FindingRule(
    kind="memory_latency",
    find=find,
    applies=Applies.ORDINARY_CODE,
    looks_for="awaited loads with under 32 bytes in flight for each thread",
    estimates="32 bytes in flight; outside a loop, at most twice as many loads",
    chart="memory",
    symptom=Symptom.FEW_LOADS,
)
