"""A kernel that was built without optimisation."""

from ncutui.analysis.findings.estimate import Fix, loads_without_sectors
from ncutui.analysis.findings.evidence.kernel import Kernel, total
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, advice
from ncutui.analysis.hardware.loads import SHARED_BY_ALL_SMS, Unit

# Optimised code runs about a fifth of the instructions, and overlaps its loads.
_REMOVED = 0.8
_SHORTENED = 0.4


def find(kernel: Kernel) -> Cause | None:
    if not kernel.debug_build:
        return None
    evidence = (
        "The code was built for debugging, so it is not optimised and its stalls are not those "
        "of a release."
    )
    text = advice(
        kernel,
        "Profile an optimised build with line information.",
        cuda="Build with -O3 -lineinfo and without -G.",
        optix="Build without -G, and with the default optimisation level of the module.",
        python="Pass lineinfo=True in place of debug=True.",
    )
    local = {row: row.local_sectors for row in kernel.rows if row.local_sectors}
    loads = loads_without_sectors(kernel, local) if local else {}
    computing = [unit for unit in Unit if unit not in (*SHARED_BY_ALL_SMS, Unit.L1)]
    fix = Fix(
        shortened={row: _SHORTENED if row.sectors else _REMOVED for row in kernel.rows},
        loads=loads | dict.fromkeys(computing, 1 - _REMOVED),
        fetch_wait_removed=_REMOVED * total(kernel.rows, "fetch_wait"),
    )
    return Cause(FindingKind.DEBUG_BUILD, "Debug build", evidence, text, fix)
