"""Values that live in local memory: spilled registers, and arrays with a variable index."""

from ncutui.analysis.findings.estimate import Fix, loads_without_sectors
from ncutui.analysis.findings.evidence.kernel import Kernel, total
from ncutui.analysis.findings.evidence.totals import SECTOR_BYTES
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, advice, pressure
from ncutui.analysis.hardware.loads import Unit, number
from ncutui.analysis.sass.local_memory import LocalUse
from ncutui.analysis.sass.opcodes import Category
from ncutui.model import metrics
from ncutui.model.units import compact, quantity

_INDEXING = (Category.INTEGER, Category.UNIFORM, Category.MOVE)


def find(kernel: Kernel) -> Cause | None:
    sectors = {row: row.local_sectors for row in kernel.own if row.local_sectors}
    if not sectors:
        return None
    moved = quantity(SECTOR_BYTES * sum(sectors.values()), "byte")
    evidence = f"{compact(total(sectors, 'executed'))} local loads and stores move {moved}."
    spill = advice(
        kernel,
        "Allow more registers, or keep fewer values alive at once.",
        cuda="Loosen __launch_bounds__ or -maxrregcount, or unroll less.",
        optix="Keep less alive across each trace call, or raise maxRegisterCount.",
        triton="Use smaller blocks, or raise num_warps.",
        python="Raise max_registers.",
        fortran="Raise -gpu=maxregcount, or split the loop.",
        julia="Raise maxregs.",
    )
    array = advice(
        kernel,
        "An array can stay in registers only if every index is a constant. Unroll the loops over "
        "it fully, select with comparisons, or move it to shared memory.",
        cuda="Use #pragma unroll with a constant bound.",
    )
    use = max(
        LocalUse,
        key=lambda use: sum(
            n for row, n in sectors.items() if (row.local_use or LocalUse.UNKNOWN) == use
        ),
    )
    if use is LocalUse.UNKNOWN:
        title, text = "Local memory", f"For an indexed array: {array} For spills: {spill}"
    elif use is LocalUse.SAVED:
        title = "Registers saved across calls"
        text = advice(
            kernel,
            "Let the compiler inline the function, turn recursion into a loop, or call it "
            "less often.",
            cuda="Across files that needs -dlto.",
            optix="",
        )
    elif use is LocalUse.SPILL:
        title, text = "Register spills", spill
        if registers := number(kernel.values, metrics.REGISTERS):
            evidence += f" The values do not fit in a thread's {registers:.0f} registers."
    else:
        title, text = "Array in local memory", array
    evidence += pressure(kernel, Unit.L1, Unit.L2, Unit.DRAM)
    # With constant indices, the arithmetic on them goes too.
    lines = {row.place for row in sectors if row.local_use == LocalUse.ARRAY and row.line}
    indexing = [
        row for row in kernel.own if row.place in lines and row.code.entry.category in _INDEXING
    ]
    fix = Fix(
        removed=dict.fromkeys(indexing, 0.7) | dict.fromkeys(sectors, 1),
        loads=loads_without_sectors(kernel, sectors),
    )
    return Cause(FindingKind.LOCAL_MEMORY, title, evidence, text, fix, sectors)
