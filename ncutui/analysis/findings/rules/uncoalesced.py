"""Global accesses whose threads touch more sectors than their data needs."""

from ncutui.analysis.findings.estimate import Fix, loads_without_sectors
from ncutui.analysis.findings.evidence.kernel import Dialect, Kernel, Row, total
from ncutui.analysis.findings.evidence.loads_in_flight import with_loaded_addresses
from ncutui.analysis.findings.evidence.totals import SECTOR_BYTES
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, advice, pressure, worst_rows
from ncutui.analysis.hardware.loads import Unit
from ncutui.analysis.sass.opcodes import Category
from ncutui.model.units import compact

_CALLER = (
    "Pass contiguous data in the layout that the library prefers, rather than a transposed, "
    "sliced or indexed view."
)


def _wastes(row: Row) -> bool:
    """One sector more than the ideal is only misalignment. Atomics have a rule of their own."""
    return (
        row.sectors > max(1.3 * row.ideal_sectors, row.ideal_sectors + row.executed)
        and not row.is_atomic
    )


def find(kernel: Kernel) -> Cause | None:
    rows = kernel.own
    if not rows and kernel.dialect is not Dialect.OPTIX:
        # A library wastes a little by design. Only much waste points at the layout of its input.
        rows = [row for row in kernel.rows if row.sectors > 3 * row.ideal_sectors]
    excess = {row: row.sectors - row.ideal_sectors for row in rows if _wastes(row)}
    if not excess:
        return None
    worst = worst_rows(excess)
    sectors, ideal = total(worst, "sectors"), total(worst, "ideal_sectors")
    kinds = {Category.LOAD: "load", Category.STORE: "store"}
    access = kinds.get(worst[0].code.entry.category, "access")
    evidence = (
        f"Its threads touch {compact(sectors)} sectors of {SECTOR_BYTES} bytes where "
        f"{compact(ideal)} would hold their data: {sectors / (ideal or 1):.1f} times as many."
        + pressure(kernel, Unit.L1, Unit.L2, Unit.DRAM)
    )
    if worst[0] in with_loaded_addresses(kernel.own):
        text = (
            "The address comes from loaded data. Sort or group the work so that neighbouring "
            "threads use neighbouring elements, or let a warp share each item."
        )
    else:
        text = advice(
            kernel,
            "Let neighbouring threads access neighbouring elements: swap the indices, keep each "
            "field in an array of its own, or reorder through shared memory.",
            optix="Or pack what one ray reads into aligned 16-byte loads.",
            triton="The last axis of a block of pointers should have stride 1.",
            fortran="The thread or vector loop should run over the first index.",
            julia="threadIdx().x should run over the first index.",
        )
    fix = Fix(
        shortened=dict.fromkeys(excess, 0.3),
        loads=loads_without_sectors(kernel, excess),
    )
    title = f"Uncoalesced {access}"
    return Cause(
        FindingKind.UNCOALESCED, title, evidence, text if kernel.own else _CALLER, fix, excess
    )
