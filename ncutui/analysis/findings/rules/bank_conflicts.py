"""Shared memory accesses that need more wavefronts than the ideal."""

from ncutui.analysis.advice import memory
from ncutui.analysis.findings.estimate import Fix, factors_without_wavefronts
from ncutui.analysis.findings.evidence.instruction import on_worst_line, summed
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.evidence.loads_in_flight import with_loaded_addresses
from ncutui.analysis.findings.rule import Applies, Diagnosis, FindingRule, Symptom
from ncutui.analysis.hardware.parts import Unit
from ncutui.model.units import compact

# An access conflicts from this multiple of its ideal wavefronts on.
_CONFLICTED = 1.2
# About this share of a conflicted access's latency is spent on its wavefronts.
_QUEUED_SHARE = 0.5


def find(kernel: Kernel) -> Diagnosis | None:
    excess = {
        each: each.wavefronts - each.ideal_wavefronts
        for each in kernel.own
        if each.wavefronts > _CONFLICTED * each.ideal_wavefronts > 0 and not each.is_atomic
    }
    if not excess:
        return None
    worst = on_worst_line(excess)
    wavefronts, ideal = summed(worst, "wavefronts"), summed(worst, "ideal_wavefronts")
    evidence = (
        f"Threads of a warp meet in the same banks, so shared memory needs {compact(wavefronts)} "
        f"wavefronts where {compact(ideal)} would do: {wavefronts / ideal:.1f} times as many."
        + kernel.pressure(Unit.L1)
    )
    text = kernel.advise(memory.PAD_ROWS)
    if worst[0] in with_loaded_addresses(kernel.own):
        text = kernel.advise(memory.TABLE_CONFLICTS)
    fix = Fix(
        shortened={each: _QUEUED_SHARE * extra / each.wavefronts for each, extra in excess.items()},
        unit_factors=factors_without_wavefronts(kernel, sum(excess.values())),
    )
    return Diagnosis("Bank conflicts", evidence, text, fix, excess)


RULE = FindingRule(
    kind="bank_conflicts",
    find=find,
    applies=Applies.ANY_CODE | Applies.DEBUG_BUILD,
    looks_for="a shared access needs over 1.2 times its ideal wavefronts",
    estimates="the excess wavefronts go",
    chart="memory",
    symptom=Symptom.BANK_CONFLICTS,
    explains=Symptom.WAITS,
    certain=True,
)
