"""Constants that the threads of a warp read at differing addresses."""

import re

from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Kernel, total
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, pressure
from ncutui.analysis.findings.verdict import BUSY_PCT
from ncutui.analysis.hardware.launch import WARP_SIZE
from ncutui.analysis.hardware.loads import ACTIVE_CYCLES, Unit, number

# The constant cache serves one address of a warp in about this many cycles.
_CYCLES_PER_ADDRESS = 2
_INDEXED = re.compile(r"\[R\d")


def find(kernel: Kernel) -> Cause | None:
    busy = kernel.busy.get(Unit.CONSTANT, 0)
    loads = [row for row in kernel.rows if row.code.opcode == "LDC"]
    indexed = {
        row: row.executed for row in loads if row.own and _INDEXED.search(row.code.address or "")
    }
    if loads and not (indexed and any(row in indexed for row in kernel.own)):
        return None
    if indexed:
        cycles = (number(kernel.values, ACTIVE_CYCLES) or 0) * (kernel.shape.sms or 0)
        served = busy / 100 * cycles / (kernel.shape.active or 1) / _CYCLES_PER_ADDRESS
        count, every = sum(indexed.values()), total(loads, "executed")
        addresses = min(WARP_SIZE, (served - (every - count)) / (count or 1))
        if addresses < 1.5:
            return None
        evidence = f"A warp reads about {addresses:.0f} different addresses, one after the other."
        left = every / (every + count * (addresses - 1))
    elif busy >= BUSY_PCT and kernel.own:
        evidence, left = "Constants are read with an index that can differ between threads.", 0.25
    else:
        return None
    text = (
        "Constant memory is fast only when a whole warp reads one address. Copy the table to "
        "shared memory, or read it from global memory."
    )
    fix = Fix(
        shortened=dict.fromkeys(indexed, 0.3), loads={Unit.CONSTANT: left, Unit.ADDRESSES: left}
    )
    evidence += pressure(kernel, Unit.CONSTANT)
    return Cause(
        FindingKind.CONSTANT_MEMORY, "Divergent constant read", evidence, text, fix, indexed
    )
