"""Which function each address of a result belongs to."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from ncutui.reader.binary.cubin import WIDE_INSTRUCTION
from ncutui.reader.binary.module import Module

# Bounds what damaged symbols can make us allocate. Real functions stay under a tenth of it.
MAX_FUNCTION_BYTES = 32 << 20
_MAX_ADDRESS = 1 << 62
# How far samples may lie from a function's start when nothing else tells where it ends.
_GUESSED_REACH = 1 << 20


@dataclass(frozen=True)
class FunctionRange:
    """The addresses of one function, or of a part of it."""

    symbol: str
    start: int
    end: int
    module: Module | None = None
    section: int | None = None  # known only in a readable cubin
    base: int = 0  # what was added to the symbol's value
    section_start: int = 0  # the address of the section's first function
    is_first_part: bool = True

    @property
    def step(self) -> int:
        return self.module.instruction_size if self.module else WIDE_INSTRUCTION


def _last_between(addresses: Sequence[int], start: int, end: int) -> int | None:
    index = bisect_left(addresses, end) - 1
    return addresses[index] if index >= 0 and addresses[index] >= start else None


def narrowest_wins(functions: Sequence[FunctionRange]) -> list[FunctionRange]:
    """Splits overlapping functions into disjoint pieces, in address order.

    A callee can lie inside its kernel's range, so each address goes to the narrowest function that
    holds it.
    """
    waiting = sorted(functions, key=lambda function: function.start, reverse=True)
    edges = sorted({edge for function in functions for edge in (function.start, function.end)})
    covering: list[FunctionRange] = []
    pieces = []
    for start, end in pairwise(edges):
        while waiting and waiting[-1].start <= start:
            covering.append(waiting.pop())
        covering = [function for function in covering if function.end > start]
        if covering:
            winner = min(covering, key=lambda function: function.end - function.start)
            pieces.append(
                replace(winner, start=start, end=end, is_first_part=start == winner.start)
            )
    return pieces


def cubin_functions(module: Module, touched: Sequence[int]) -> list[FunctionRange]:
    """The functions of every section that holds one of the sorted `touched` addresses."""
    bases = module.section_bases
    sections = defaultdict(list)
    for name, value, size, section in module.cubin.functions.values():
        base = bases.get(section)
        if base is not None and size <= MAX_FUNCTION_BYTES and 0 <= base + value < _MAX_ADDRESS:
            sections[section].append((base + value, base + value + size, name))
    return [
        FunctionRange(name, start, end, module, section, bases[section], min(members)[0])
        for section, members in sections.items()
        if any(_last_between(touched, start, end) is not None for start, end, _ in members)
        for start, end, name in members
    ]


def opaque_functions(
    starts: Mapping[int, tuple[str, Module | None]],
    boundaries: Sequence[int],
    executed: Sequence[int],
    sampled: Sequence[int],
    end_of_sass: Callable[[int, int], int],
) -> list[FunctionRange]:
    """The ranges of functions in a binary that we cannot read, guessed from their starts.

    Only the code that OptiX exposes has instruction counters, so a function ends at its last
    counter. Without counters it ends where its SASS ends, or else at the last sample before the
    next symbol.
    """
    functions = []
    for start, (symbol, module) in starts.items():
        if start >= _MAX_ADDRESS:
            continue
        following = bisect_left(boundaries, start + 1)
        limit = min([*boundaries[following : following + 1], start + MAX_FUNCTION_BYTES])
        function = FunctionRange(symbol, start, start, module)
        if (last := _last_between(executed, start, limit)) is not None:
            end = last + function.step
            # The branch after the last EXIT is never executed, but it is sampled.
            if end < limit and _last_between(sampled, end, end + 1) is not None:
                end += function.step
        elif not (module and module.has_code) or (end := end_of_sass(start, limit)) == start:
            last = _last_between(sampled, start, min(limit, start + _GUESSED_REACH))
            end = (start if last is None else last) + function.step
        functions.append(replace(function, end=end))
    return functions
