"""Values that live in local memory: spilled registers, and arrays with a variable index."""

from ncutui.analysis.advice import memory
from ncutui.analysis.findings.estimate import Fix, factors_without_sectors
from ncutui.analysis.findings.evidence.instruction import summed
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.optix_estimate import fix_without_local_accesses
from ncutui.analysis.findings.rule import Applies, Diagnosis, FindingRule, Symptom
from ncutui.analysis.hardware.architectures import SECTOR_BYTES
from ncutui.analysis.hardware.parts import Unit
from ncutui.analysis.sass.local_memory import OPTIX_USES, LocalUse
from ncutui.analysis.sass.opcodes import Category
from ncutui.model.units import compact, quantity

# Of the integer work on a line that indexes an array, about this share is for the index.
_INDEXING_REMOVED = 0.7
_INDEXING = (Category.INTEGER, Category.UNIFORM, Category.MOVE)


def find(kernel: Kernel) -> Diagnosis | None:
    sectors = {
        each: each.local_sectors
        for each in kernel.own
        if each.local_sectors and each.local_use not in OPTIX_USES
    }
    if not sectors:
        return None
    moved = quantity(SECTOR_BYTES * sum(sectors.values()), "byte")
    evidence = f"{compact(summed(sectors, 'executed'))} local loads and stores move {moved}."
    spill = kernel.advise(memory.SPILLS)
    array = kernel.advise(memory.LOCAL_ARRAY)
    use = max(
        LocalUse,
        key=lambda use: sum(
            n for each, n in sectors.items() if (each.local_use or LocalUse.UNKNOWN) == use
        ),
    )
    if use is LocalUse.UNKNOWN:
        title, text = "Local memory", f"For an indexed array: {array} For spills: {spill}"
    elif use is LocalUse.SAVED:
        title = "Registers saved across calls"
        text = kernel.advise(memory.SAVED_REGISTERS)
    elif use is LocalUse.SPILL:
        title, text = "Register spills", spill
        if registers := kernel.shape.registers:
            evidence += f" The values do not fit in a thread's {registers:.0f} registers."
    else:
        title, text = "Array in local memory", array
    evidence += kernel.pressure(Unit.L1, Unit.L2, Unit.DRAM)
    # With constant indices, the arithmetic on them goes too.
    lines = {each.place for each in sectors if each.local_use == LocalUse.ARRAY and each.line}
    indexing = [each for each in kernel.own if each.place in lines and each.category in _INDEXING]
    fix = Fix(
        removed=dict.fromkeys(indexing, _INDEXING_REMOVED) | dict.fromkeys(sectors, 1),
        unit_factors=factors_without_sectors(kernel, sectors),
    )
    if kernel.programs:
        fix = fix_without_local_accesses(kernel, dict.fromkeys(sectors, 1))
    return Diagnosis(title, evidence, text, fix, sectors)


RULE = FindingRule(
    kind="local_memory",
    find=find,
    applies=Applies.ANY_CODE,
    looks_for="local loads and stores; the title says whether they are spills or an array",
    estimates="they go, with most of an array's index arithmetic",
    chart="memory",
    explains=Symptom.WAITS,
    certain=True,
)
