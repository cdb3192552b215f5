"""The runs of instructions in which code is disassembled and remembered."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ncutui.model.addresses import LOWEST_ADDRESS, AddressMap, Move, addresses_in
from ncutui.reader.binary.cubin import WIDE_INSTRUCTION
from ncutui.reader.binary.function_ranges import FunctionRange
from ncutui.reader.nvidia.worker import Excerpt

# One request to a worker holds about this many instructions, and takes a quarter of a second.
INSTRUCTIONS_PER_REQUEST = 4096
# Equal instructions are disassembled once, but each has its own PTX.
_TIMES_THAT_SASS_REPEATS = 3


class CodeText(NamedTuple):
    """A piece's disassembly, as it reads at `start`, with a line for each instruction."""

    start: int
    sass: str
    ptx: str | None  # None if it was not asked for


@dataclass(frozen=True, eq=False)
class CodePiece:
    """A function, a part of a long one, or some of its instructions."""

    excerpt: Excerpt
    function: FunctionRange
    addresses: range | tuple[int, ...]
    with_ptx: bool

    def __len__(self) -> int:
        return len(self.addresses)

    @property
    def work(self) -> int:
        """About how many instructions ncu_report will be asked for."""
        return len(self) if self.with_ptx else len(self) // _TIMES_THAT_SASS_REPEATS

    @property
    def start(self) -> int:
        return self.addresses[0]

    @property
    def key(self) -> Hashable:
        """A cache key for these instructions at this address, whichever launch ran them."""
        return self.excerpt.owner, self.excerpt.key, self.addresses

    @property
    def portable_key(self) -> Hashable | None:
        """A cache key for these instructions at any address, in any report.

        Code that the loader patches has no such key, because its text can hold parts of addresses.
        """
        module, section = self.function.module, self.function.section
        if not module or section is None or self.start < LOWEST_ADDRESS:
            return None
        if module.cubin.patched(section) or not isinstance(self.addresses, range):
            return None
        return module.digest, section, self.start - self.function.base, len(self)

    def moved_here(self, text: CodeText) -> CodeText | None:
        """Reuse the piece's text from another address, unless it refers beyond its section."""
        function = self.function
        assert function.module and function.section is not None
        size = len(function.module.cubin.code(function.section))
        old_base = text.start - (self.start - function.base)
        if not all(old_base <= each <= old_base + size for each in addresses_in(text.sass)):
            return None
        moves = AddressMap([Move(old_base, old_base + size + 1, function.base)])
        return CodeText(self.start, moves.moved_in(text.sass), text.ptx)

    def request(self) -> tuple[list[int], bool, str, str]:
        """The piece as `worker_main.code` takes it."""
        module = self.function.module
        instruction_set = module.instruction_set if module else ""
        return list(self.addresses), self.with_ptx, instruction_set, self._instruction_bytes()

    def _instruction_bytes(self) -> str:
        """The instructions' bytes, by which a worker skips repeats. Patched ones are blank."""
        module, section = self.function.module, self.function.section
        if not module or section is None or self.start < LOWEST_ADDRESS:
            return ""
        code, patched = module.cubin.code(section), module.cubin.patched(section)
        offsets = [address - self.function.base for address in self.addresses]
        if self.function.step != WIDE_INSTRUCTION or offsets[-1] + WIDE_INSTRUCTION > len(code):
            return ""
        return ",".join(
            ["" if at in patched else code[at : at + WIDE_INSTRUCTION].hex() for at in offsets]
        )


def pieces_of(
    function: FunctionRange, excerpt: Excerpt, with_ptx: bool, only: Sequence[int] = ()
) -> Iterator[CodePiece]:
    """The whole function, or `only` the instructions at these addresses."""
    addresses = tuple(only) or range(function.start, function.end, function.step)
    for first in range(0, len(addresses), INSTRUCTIONS_PER_REQUEST):
        some = addresses[first : first + INSTRUCTIONS_PER_REQUEST]
        yield CodePiece(excerpt, function, some, with_ptx)
