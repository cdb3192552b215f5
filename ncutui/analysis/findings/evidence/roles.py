"""Telling the warps that only copy from those that multiply, in a kernel whose warps have roles."""

from collections.abc import Sequence

from ncutui.analysis.sass.calls import ExecutedRoutine
from ncutui.analysis.sass.opcodes import Category, Pipe


def producer_addresses(routine: ExecutedRoutine) -> set[int]:
    """The instructions that no warp runs on its way to a matrix product, or after one.

    They are a producer's if they copy. A producer that waits for a free buffer is ahead of its
    consumers, which is healthy, so its samples say nothing of the kernel's speed.
    """
    flow, code = routine.code.flow, routine.code.instructions
    ran = [index for index, count in enumerate(routine.executed) if count]
    products = {flow.block_of(at) for at in ran if code[at].entry.pipe is Pipe.TENSOR}
    if not products:
        return set()
    consumers = _reachable(products, flow.successors) | _reachable(products, flow.predecessors)
    others = [at for at in ran if flow.block_of(at) not in consumers]
    copies = any(code[at].entry.category is Category.COPY for at in others)
    return {routine.code.addresses[at] for at in others} if copies else set()


def _reachable(starts: set[int], edges: Sequence[Sequence[int]]) -> set[int]:
    found, waiting = set(starts), list(starts)
    while waiting:
        new = set(edges[waiting.pop()]) - found
        found |= new
        waiting += new
    return found
