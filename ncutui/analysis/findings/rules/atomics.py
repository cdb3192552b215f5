"""Atomics that queue up on the same addresses, in global or in shared memory."""

from collections.abc import Iterator

from ncutui.analysis.advice import memory
from ncutui.analysis.findings.estimate import (
    Fix,
    factors_without_sectors,
    factors_without_wavefronts,
)
from ncutui.analysis.findings.evidence.instruction import Executed, on_worst_line, summed
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.rule import Applies, Diagnosis, FindingRule, Symptom, most_saving
from ncutui.analysis.hardware.architectures import WARP_SIZE
from ncutui.analysis.hardware.atomics import contention_pct
from ncutui.analysis.hardware.loads import BUSY_PCT, PEAK_PCT
from ncutui.analysis.hardware.parts import Unit
from ncutui.model.units import compact

# What is left of the atomics when each warp or block combines its updates first.
_LEFT = 1 / WARP_SIZE
# Updates of many different addresses have less to combine.
_LEFT_IF_SCATTERED = 0.5
# Most of the wait for an atomic is the queue before it.
_WAIT_REMOVED = 0.8
# Instructions are in one loop if they run about equally often.
_SAME_LOOP = 0.9
# Atomics with more than this share of the sectors are much of what a busy L2 does.
_MUCH = 0.25
# A compare-and-swap loop has fewer instructions than this.
_LONGEST_RETRY_LOOP = 24


def _retry_loops(kernel: Kernel) -> Iterator[tuple[Executed, list[Executed], float]]:
    """Each compare-and-swap that fails often, the loop that repeats it, and the tries it takes."""
    instructions = kernel.own
    for at, each in enumerate(instructions):
        if each.is_atomic and {"CAS", "CAST"} & set(each.code.modifiers):
            start, end = at, at + 1
            while start and instructions[start - 1].executed >= _SAME_LOOP * each.executed:
                start -= 1
            while (
                end < len(instructions) and instructions[end].executed >= _SAME_LOOP * each.executed
            ):
                end += 1
            # A long run is the user's own loop, of which the atomic is only a part.
            if (
                start
                and end - start < _LONGEST_RETRY_LOOP
                and each.executed > 2 * instructions[start - 1].executed > 0
            ):
                yield (
                    each,
                    list(instructions[start:end]),
                    each.executed / instructions[start - 1].executed,
                )


def _global(kernel: Kernel) -> Diagnosis | None:
    busy = kernel.load(Unit.ATOMICS)
    instructions = [each for each in kernel.own if each.is_atomic and each.is_global]
    contended = contention_pct(kernel.readings) is not None
    every = summed(kernel.instructions, "sectors")
    fills_l2 = kernel.load(Unit.L2) >= PEAK_PCT and summed(instructions, "sectors") > _MUCH * every
    if busy < BUSY_PCT / (1 + contended) and not fills_l2:
        return None
    if not kernel.own or (kernel.has_sass and not instructions):
        return None
    count = f"{compact(summed(instructions, 'threads'))} atomics" if instructions else "The atomics"
    if contended:
        title, left = "Contended atomic", _LEFT
        evidence = f"{count} go to a few addresses, where L2 applies them one at a time."
    else:
        title, left = "Many atomics", _LEFT_IF_SCATTERED
        evidence = f"{count} keep L2's atomic units {busy:.0f}% busy."
        evidence += kernel.pressure(Unit.L2)
    combined = bool(instructions) and summed(instructions, "threads") < 2 * summed(
        instructions, "executed"
    )
    text = kernel.advise(memory.WARP_ATOMICS if combined else memory.GLOBAL_ATOMICS)
    loads = (
        factors_without_sectors(kernel, {each: each.sectors * (1 - left) for each in instructions})
        if instructions
        else {}
    )
    fix = Fix(
        shortened=dict.fromkeys(instructions, _WAIT_REMOVED),
        unit_factors=loads | {Unit.ATOMICS: left},
    )
    weights = {each: each.threads or each.executed for each in instructions}
    return Diagnosis(title, evidence, text, fix, weights)


def _repeated(kernel: Kernel) -> Diagnosis | None:
    """Atomics that the SM itself repeats: for each thread of a conflict, or after each failure."""
    removed: dict[Executed, float] = {}
    repeats: dict[Executed, float] = {}
    for each in kernel.own:
        if each.is_atomic and each.wavefronts > 2 * each.executed > 0:
            repeats[each] = each.wavefronts / each.executed
            removed[each] = 1 - 1 / repeats[each]
    for each, loop, tries in _retry_loops(kernel):
        repeats[each] = tries
        removed |= dict.fromkeys(loop, 1 - 1 / tries)
    if not repeats:
        return None
    weights = {each: each.executed * repeats[each] for each in repeats}
    worst = on_worst_line(weights)[0]
    evidence = (
        f"Threads update the same {'' if worst.is_global else 'shared '}addresses, so a warp needs "
        f"about {repeats[worst]:.0f} turns for each atomic." + kernel.pressure(Unit.L1)
    )
    text = kernel.advise(memory.REPEATED_ATOMICS)
    loads = factors_without_wavefronts(
        kernel, sum(each.wavefronts * n for each, n in removed.items())
    )
    if worst.is_global:
        loads = factors_without_sectors(
            kernel, {each: each.sectors * n for each, n in removed.items()}
        )
        loads[Unit.ATOMICS] = _LEFT
    return Diagnosis("Contended atomic", evidence, text, Fix(removed, unit_factors=loads), weights)


def find(kernel: Kernel) -> Diagnosis | None:
    return most_saving(kernel, (_repeated(kernel), _global(kernel)))


RULE = FindingRule(
    kind="atomics",
    find=find,
    applies=Applies.ANY_CODE | Applies.DEBUG_BUILD,
    looks_for="L2's atomic units are busy, or a warp needs over two turns for an atomic",
    estimates="one atomic for each warp if they go to a few addresses, or else half as many",
    chart="memory",
    explains=Symptom.WAITS
    | Symptom.REPEATED_LOADS
    | Symptom.IDLE_THREADS
    | Symptom.BANK_CONFLICTS
    | Symptom.UNEVEN_SMS
    | Symptom.LAST_WAVE,
    limiter="atomics",
)
