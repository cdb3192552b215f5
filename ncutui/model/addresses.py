"""Moving code to other addresses, together with the branch targets in its SASS."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

# SASS prints a target as an absolute address. Code lies above 4 GiB, where few immediates reach.
_LONG_NUMBER = re.compile(r"0x[0-9a-f]{9,}")
LOWEST_ADDRESS = 1 << 32


def addresses_in(sass: str) -> list[int]:
    """The numbers in SASS text that are large enough to be addresses."""
    return [int(number, 16) for number in _LONG_NUMBER.findall(sass)]


class Move(NamedTuple):
    """The code from `start` to before `end` now begins at `to`."""

    start: int
    end: int
    to: int


class AddressMap:
    """Moves that do not overlap. Any other address stays where it is."""

    def __init__(self, moves: Iterable[Move]) -> None:
        self._moves = sorted(moves)
        self._starts = [move.start for move in self._moves]

    def moved(self, address: int) -> int:
        index = bisect_right(self._starts, address) - 1
        if index < 0 or address >= self._moves[index].end:
            return address
        return address - self._moves[index].start + self._moves[index].to

    def moved_in(self, sass: str) -> str:
        """SASS text with its targets moved."""

        def moved(number: re.Match[str]) -> str:
            old = int(number[0], 16)
            new = self.moved(old)
            return number[0] if new == old else hex(new)

        return _LONG_NUMBER.sub(moved, sass)
