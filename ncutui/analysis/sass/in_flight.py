"""Which earlier instructions an instruction can be waiting for on a scoreboard.

A slow instruction stays *in flight* until a later one needs it to have finished: by reading or
overwriting its result, or by overwriting a register that it has yet to read. We follow what may
be in flight along the control flow until nothing changes. Sets of instructions are bit masks.
"""

from collections.abc import Iterator

from ncutui.analysis.sass.control_flow import ControlFlow
from ncutui.analysis.sass.opcodes import Category, Latency

_LATENCIES = {
    "long_scoreboard": (Latency.LONG, Latency.EITHER),
    "short_scoreboard": (Latency.SHORT, Latency.EITHER),
}


def _members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class InFlight:
    """The analysis of one routine. Instructions are known by their index in it.

    A state holds two sets in one mask: in its low half what may be unfinished, and in its high
    half what may not have read its operands.
    """

    def __init__(self, flow: ControlFlow) -> None:
        self._flow, self._code = flow, flow.code
        self._slow = [
            index
            for index, each in enumerate(flow.code)
            if each.entry.latency is not Latency.FIXED and not each.never_runs
        ]
        self._bit = {index: 1 << number for number, index in enumerate(self._slow)}
        self._half = len(self._slow)
        self._latency = dict.fromkeys(Latency, 0)
        self._writers: dict[str, int] = {}
        self._readers: dict[str, int] = {}
        # By guard, those under the opposite one: no thread runs both.
        self._excluded: dict[str | None, int] = {}
        self._tensor = 0
        for index, bit in self._bit.items():
            each = flow.code[index]
            self._latency[each.entry.latency] |= bit
            self._tensor |= bit if each.entry.category is Category.TENSOR else 0
            if each.guard:
                opposite = each.guard[1:] if each.guard[0] == "!" else f"!{each.guard}"
                self._excluded[opposite] = self._excluded.get(opposite, 0) | bit
            for register in each.writes:
                self._writers[register] = self._writers.get(register, 0) | bit
            for register in each.reads:
                if "P" not in register:  # Predicates are read at issue.
                    self._readers[register] = self._readers.get(register, 0) | bit
        self._before = self._solve()

    def _needs(self, index: int) -> tuple[int, int, int]:
        """Three masks of the instructions that this one may have to wait for.

        They are those whose result it reads, whose result it overwrites, and whose operand it
        overwrites.
        """
        each, writers, readers = self._code[index], self._writers, self._readers
        read = overwritten = operand = 0
        for register in each.reads:
            if register in writers:
                read |= writers[register]
        for register in each.writes:
            if register in writers:
                overwritten |= writers[register]
            if register in readers:
                operand |= readers[register]
        return read, overwritten & ~self._excluded.get(each.guard, 0), operand

    def _effect(self, index: int) -> tuple[int, int]:
        """What an instruction takes out of the state, and what it puts in."""
        read, overwritten, operand = self._needs(index)
        own = self._bit.get(index, 0)
        # Two predicated loads can fill one register between them, and neither waits for the other.
        finished = read if own and self._code[index].conditional else read | overwritten
        return finished | (finished | operand) << self._half, own | own << self._half

    def _solve(self) -> list[int]:
        effects = list(map(self._effect, range(len(self._code))))
        adds, removes = [], []
        for block in self._flow.blocks:
            added = removed = 0
            for ended, started in effects[block.start : block.stop]:
                if ended or started:
                    added, removed = added & ~ended | started, removed | ended
            adds.append(added)
            removes.append(removed)
        states = []
        inputs = self._flow.solve(adds, removes, forward=True)
        for block, state in zip(self._flow.blocks, inputs, strict=True):
            for ended, started in effects[block.start : block.stop]:
                states.append(state)
                if started or state & ended:
                    state = state & ~ended | started
        return states

    def _kind(self, reason: str) -> int:
        return sum(self._latency[latency] for latency in _LATENCIES[reason])

    def _indices(self, mask: int) -> list[int]:
        return [self._slow[number] for number in _members(mask)]

    def named(self, index: int, reason: str) -> Iterator[list[int]]:
        """The suspects that share a register with an instruction, rank by rank."""
        unfinished, reading = self._before[index], self._before[index] >> self._half
        read, overwritten, operand = self._needs(index)
        kind = self._kind(reason)
        others = ~self._tensor if reason == "long_scoreboard" else -1
        ranks = (
            unfinished & read & kind,
            (unfinished & overwritten | reading & operand) & kind,
            unfinished & (read | overwritten) & self._latency[Latency.SOMETIMES] & others,
            reading & operand & others,
        )
        return map(self._indices, filter(None, ranks))

    def unfinished(self, index: int, reason: str) -> list[int]:
        """All that may be in flight before an instruction, of the kind that `reason` waits for."""
        return self._indices(self._before[index] & self._kind(reason))
