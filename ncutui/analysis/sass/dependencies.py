"""Where the operands of an instruction were written, and where its results are read."""

from typing import NamedTuple

from ncutui.analysis.sass.blame import Disassembly
from ncutui.analysis.sass.control_flow import ControlFlow


class Dependencies(NamedTuple):
    """By address, within the instruction's routine: the registers that tie each to it."""

    writers: dict[int, tuple[str, ...]]
    readers: dict[int, tuple[str, ...]]


def _linked(flow: ControlFlow, index: int, forward: bool) -> dict[int, tuple[str, ...]]:
    """Follows all registers in one walk, each until an instruction is sure to overwrite it."""
    code, step = flow.code, 1 if forward else -1
    edges = flow.successors if forward else flow.predecessors
    home = flow.block_of(index)
    block = flow.blocks[home]
    registers = code[index].writes if forward else code[index].reads
    waiting = [
        (
            home,
            range(index + step, block.stop if forward else block.start - 1, step),
            set(registers),
        )
    ]
    followed: dict[int, set[str]] = {}
    found: dict[int, set[str]] = {}
    for number, run, wanted in waiting:
        for at in run:
            each = code[at]
            shared = wanted.intersection(each.reads if forward else each.writes)
            if shared and not each.never_runs:
                found.setdefault(at, set()).update(shared)
            if not each.conditional:
                wanted.difference_update(each.writes)
                if not wanted:
                    break
        for target in edges[number]:
            if new := wanted - followed.setdefault(target, set()):
                followed[target] |= new
                waiting.append((target, flow.blocks[target][::step], new))
    return {
        flow.addresses[at]: tuple(name for name in dict.fromkeys(registers) if name in found[at])
        for at in sorted(found)
    }


def dependencies(code: Disassembly, function: str, address: int) -> Dependencies:
    """The instructions that write this one's inputs, and those that read its results.

    Both are empty until its routine has been analysed. Calls are not followed.
    """
    place = code.routine_of(function, address)
    if place is None:
        return Dependencies({}, {})
    flow, index = place[0].code.flow, place[1]
    return Dependencies(_linked(flow, index, forward=False), _linked(flow, index, forward=True))
