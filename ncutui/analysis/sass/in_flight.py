"""Which earlier instructions an instruction can be waiting for.

A slow instruction stays *in flight* until a later one needs it to have finished: by reading or
overwriting its result, or by overwriting a register that it has yet to read. We follow what may
be in flight along the control flow until nothing changes. Sets of instructions are bit masks.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ncutui.analysis.sass.control_flow import ControlFlow
from ncutui.analysis.sass.operands import Instruction

_GENERIC = {"LD", "ST", "ATOM", "RED", "SYNCS", "MEMBAR", "FENCE"}
_SLOW = {
    "long_scoreboard": {
        *("LDG", "STG", "LDL", "STL", "ATOMG", "REDG", "LDGSTS", "LDGDEPBAR", "CCTL"),
        *("SULD", "SUST", "SUATOM", "SURED", "UBLKCP", "UTMALDG", "UTMASTG", "UTMAREDG"),
        *("UTMACMDFLUSH", "UTMACCTL", "UTMAPF", "LDTM", "STTM"),
        *("TEX", "TLD", "TLD4", "TXD", "TXQ", "TMML"),
        *_GENERIC,
    },
    "short_scoreboard": {
        *("LDS", "STS", "LDSM", "STSM", "ATOMS", "LDC", "LDCU", "SHFL", "MATCH", "REDUX", "MOVM"),
        *("MUFU", "F2F", "F2I", "I2F", "FRND", "FCHK", "POPC", "FLO", "BREV"),
        *("S2R", "S2UR", "R2UR", "B2R", "BMOV", "QSPC"),
        *_GENERIC,
    },
}
# Slow only on GPUs that have few units for them, so they are suspects of the second rank.
_SOMETIMES_SLOW = {"DADD", "DMUL", "DFMA", "DSETP", "DMNMX", "DMMA", "HMMA", "IMMA"}
# These can wait for anything in flight, without naming a register.
_JOINS = {
    *("CALL", "BAR", "BSSY", "BSYNC", "BREAK", "WARPSYNC", "DEPBAR", "MEMBAR", "ERRBAR", "FENCE"),
    *("WARPGROUP", "YIELD", "NOP"),
    *("BRA", "JMP", "BRX", "BRXU", "JMX", "JMXU", "EXIT", "RET", "KILL"),
}


def _members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def _successors(addresses: Sequence[int], code: Sequence[Instruction]) -> list[list[int]]:
    flow = ControlFlow(addresses, code)
    successors = [[index + 1] for index in range(len(code))]
    for block, targets in zip(flow.blocks, flow.successors, strict=True):
        successors[block[-1]] = [flow.blocks[target].start for target in targets]
    return successors


class InFlight:
    """The analysis of one function. Instructions are known by their index in it."""

    def __init__(self, addresses: Sequence[int], code: Sequence[Instruction]) -> None:
        self._code = code
        slow = set().union(*_SLOW.values(), _SOMETIMES_SLOW)
        self._slow = [index for index, each in enumerate(code) if each.opcode in slow]
        self._bit = {index: 1 << number for number, index in enumerate(self._slow)}
        self._kinds = {reason: self._mask_of(opcodes) for reason, opcodes in _SLOW.items()}
        self._sometimes = self._mask_of(_SOMETIMES_SLOW)
        self._writers: dict[str, int] = defaultdict(int)
        self._readers: dict[str, int] = defaultdict(int)
        for index, bit in self._bit.items():
            for register in code[index].writes:
                self._writers[register] |= bit
            for register in code[index].reads:
                # Predicates are read at issue.
                self._readers[register] |= 0 if "P" in register else bit
        # Before each instruction: what may be unfinished, and what may not have read its operands.
        self._before: dict[int, tuple[int, int]] = {}
        self._solve(_successors(addresses, code))

    def _mask_of(self, opcodes: set[str] | frozenset[str]) -> int:
        return sum(bit for index, bit in self._bit.items() if self._code[index].opcode in opcodes)

    def _needs(self, index: int) -> tuple[int, int, int]:
        """Those whose result it reads, whose result it overwrites, whose operand it overwrites."""
        read = overwritten = operand = 0
        for register in self._code[index].reads:
            read |= self._writers[register]
        for register in self._code[index].writes:
            overwritten |= self._writers[register]
            operand |= self._readers[register]
        return read, overwritten, operand

    def _after(self, index: int) -> tuple[int, int]:
        unfinished, reading = self._before[index]
        read, overwritten, operand = self._needs(index)
        own = self._bit.get(index, 0)
        # Two predicated loads can fill one register between them, and neither waits for the other.
        finished = read if own and self._code[index].conditional else read | overwritten
        return unfinished & ~finished | own, reading & ~(finished | operand) | own

    def _solve(self, successors: list[list[int]]) -> None:
        # Sweeping in address order settles everything but loops, which need another sweep each.
        changed = set(range(len(self._code)))
        while changed:
            for index in range(min(changed), len(self._code)):
                if index not in changed:
                    continue
                changed.remove(index)
                self._before.setdefault(index, (0, 0))
                unfinished, reading = self._after(index)
                for target in successors[index]:
                    old = self._before.get(target, (0, 0))
                    new = (old[0] | unfinished, old[1] | reading)
                    if new != old:
                        self._before[target] = new
                        changed.add(target)

    def awaited(self, index: int, reason: str) -> list[int]:
        """The likeliest kind of suspect that exists: all of them, or none if there is no kind."""
        unfinished, reading = self._before[index]
        read, overwritten, operand = self._needs(index)
        kind = self._kinds[reason]
        suspects = [
            unfinished & read & kind,
            (unfinished & overwritten | reading & operand) & kind,
            unfinished & (read | overwritten) & self._sometimes,
            reading & operand,
        ]
        if self._code[index].opcode in _JOINS:
            suspects.append(self._nearest(index, unfinished & kind))
        return [self._slow[number] for number in _members(next(filter(None, suspects), 0))]

    def _nearest(self, index: int, mask: int) -> int:
        """Loads before stores, and of those the last to issue, which is the last to finish."""
        members = [self._slow[number] for number in _members(mask)]
        if not members:
            return 0
        return self._bit[max(members, key=lambda at: (bool(self._code[at].writes), at < index, at))]
