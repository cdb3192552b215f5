"""Telling the instructions that make a kernel's results from those that only find their place."""

from collections.abc import Sequence

from ncutui.analysis.findings.evidence.dataflow import registers_in
from ncutui.analysis.findings.evidence.instruction import Executed
from ncutui.analysis.hardware.architectures import WORD_BYTES
from ncutui.analysis.sass.opcodes import Category, Flow

# A function gets its arguments in the registers from R4 on.
_ARGUMENTS = [f"R{number}" for number in range(4, 16)]


def useful_work(instructions: Sequence[Executed]) -> set[Executed]:
    """The accesses to global memory, and the instructions that compute what is stored or shared.

    All others only work out addresses, test bounds, or wait.
    """
    work: set[Executed] = set()
    needed: set[str] = set()
    for each in reversed(instructions):
        code = each.code
        if code.entry.flow is Flow.CALL:
            needed.update(_ARGUMENTS)
        stores = each.category in (Category.STORE, Category.ATOMIC)
        if not (stores or each.sectors or not needed.isdisjoint(code.writes)):
            continue
        work.add(each)
        if not code.conditional:
            needed.difference_update(code.writes)
        if stores:
            needed.update(registers_in(code.operands[-1]) if code.operands else ())
            needed.update(code.reads[-max(1, each.width // WORD_BYTES) :])
        elif code.entry.space is None:
            needed.update(code.reads)
    return work
