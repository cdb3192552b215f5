"""Which general registers hold a value that a later instruction reads. Sets are bit masks."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import or_

from ncutui.analysis.sass.control_flow import ControlFlow
from ncutui.analysis.sass.opcodes import Flow

_STACK_POINTER = 1 << 1
# A function that is compiled on its own hands these back to its caller: R16 to R31, and then the
# upper four of every eight.
_PRESERVED = sum(1 << n for n in range(16, 255) if n < 32 or n % 8 >= 4)


@lru_cache(maxsize=32768)
def _mask(registers: tuple[str, ...]) -> int:
    return sum({1 << int(name[1:]) for name in registers if name[0] == "R"})


def _before_each(
    flow: ControlFlow, adds: Sequence[int], removes: Sequence[int], forward: bool
) -> list[int]:
    """The set that flows into each instruction, from those before it or from those after it."""
    step = 1 if forward else -1
    block_adds, block_removes = [], []
    for block in flow.blocks:
        added = removed = 0
        for at in block[::step]:
            added, removed = added & ~removes[at] | adds[at], removed | removes[at]
        block_adds.append(added)
        block_removes.append(removed)
    states = [0] * len(adds)
    inputs = flow.solve(block_adds, block_removes, forward)
    for block, state in zip(flow.blocks, inputs, strict=True):
        for at in block[::step]:
            states[at] = state
            state = state & ~removes[at] | adds[at]
    return states


class Liveness:
    """The registers in use at each instruction of a routine: its operands, and those that live on.

    The text names no arguments of a call and no results of a return. They are taken to be the
    registers that were written before it and have not been read since.
    """

    def __init__(self, flow: ControlFlow) -> None:
        code = flow.code
        reads = [0 if each.never_runs else _mask(each.reads) for each in code]
        writes = [0 if each.never_runs else _mask(each.writes) for each in code]
        handovers = [
            at for at, each in enumerate(code) if each.entry.flow in (Flow.CALL, Flow.RETURN)
        ]
        written_anywhere = reduce(or_, writes, 0)
        self.touched = reduce(or_, reads, written_anywhere) | _STACK_POINTER
        if handovers:
            used = reads.copy()
            for at in handovers:
                used[at] = -1
            unread = _before_each(flow, writes, used, forward=True)
            for at in handovers:
                reads[at] |= unread[at]
                if code[at].entry.flow is Flow.RETURN and "ABS" in code[at].modifiers:
                    reads[at] |= _PRESERVED & written_anywhere
        # A predicated write keeps the old value in some threads.
        replaces = [
            0 if each.conditional else mask for each, mask in zip(code, writes, strict=True)
        ]
        after = _before_each(flow, reads, replaces, forward=False)
        self.across_calls = {at: after[at] for at in handovers if code[at].entry.flow is Flow.CALL}
        self.counts = [
            (live | read | written | _STACK_POINTER).bit_count()
            for live, read, written in zip(after, reads, writes, strict=True)
        ]
