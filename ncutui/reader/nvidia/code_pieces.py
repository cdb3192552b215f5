"""The runs of instructions in which code is disassembled and remembered."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ncutui.model.addresses import LOWEST_ADDRESS, AddressMap, Move, addresses_in
from ncutui.reader.binary.cubin import WIDE_INSTRUCTION
from ncutui.reader.binary.function_ranges import FunctionRange
from ncutui.reader.nvidia.worker import Excerpt

# One request to a worker holds about this many instructions, and takes a quarter of a second.
INSTRUCTIONS_PER_REQUEST = 4096


class CodeText(NamedTuple):
    """A piece's disassembly, as it reads at `start`, with a line for each instruction."""

    start: int
    sass: str
    ptx: str | None  # None if it was not asked for


@dataclass(frozen=True, eq=False)
class CodePiece:
    """A function, or a part of a long one."""

    excerpt: Excerpt
    function: FunctionRange
    start: int
    end: int
    with_ptx: bool

    def __len__(self) -> int:
        return len(range(self.start, self.end, self.function.step))

    @property
    def key(self) -> Hashable:
        """The same for the same instructions at the same address, whichever launch ran them."""
        return self.excerpt.owner, self.excerpt.key, self.start, self.end

    @property
    def portable_key(self) -> Hashable | None:
        """The same for the same instructions at any address, in any report.

        There is none for code that the loader patches: its text can hold halves of addresses.
        """
        module, section = self.function.module, self.function.section
        if not module or section is None or self.start < LOWEST_ADDRESS:
            return None
        if module.cubin.patched(section):
            return None
        return module.digest, section, self.start - self.function.base, self.end - self.start

    def moved_here(self, text: CodeText) -> CodeText | None:
        """The text of the same piece at another address, unless it refers beyond its section."""
        function = self.function
        assert function.module and function.section is not None
        size = len(function.module.cubin.code(function.section))
        old_base = text.start - (self.start - function.base)
        if not all(old_base <= each <= old_base + size for each in addresses_in(text.sass)):
            return None
        moves = AddressMap([Move(old_base, old_base + size + 1, function.base)])
        return CodeText(self.start, moves.moved_in(text.sass), text.ptx)

    def request(self) -> tuple[int, int, int, bool, str]:
        """The piece as `worker_main.code` takes it."""
        return self.start, self.end, self.function.step, self.with_ptx, self._instruction_bytes()

    def _instruction_bytes(self) -> str:
        """Equal bytes have equal text, except where the loader writes into them."""
        module, section = self.function.module, self.function.section
        if not module or section is None or self.start < LOWEST_ADDRESS:
            return ""
        first = self.start - self.function.base
        code = module.cubin.code(section)[first : first + self.end - self.start]
        if self.function.step != WIDE_INSTRUCTION or len(code) != len(self) * WIDE_INSTRUCTION:
            return ""
        instructions = code.hex(",", WIDE_INSTRUCTION).split(",")
        for offset in module.cubin.patched(section):
            if 0 <= offset - first < len(code):
                instructions[(offset - first) // WIDE_INSTRUCTION] = ""
        return ",".join(instructions)


def pieces_of(function: FunctionRange, excerpt: Excerpt, with_ptx: bool) -> Iterator[CodePiece]:
    stride = function.step * INSTRUCTIONS_PER_REQUEST
    for start in range(function.start, function.end, stride):
        yield CodePiece(excerpt, function, start, min(function.end, start + stride), with_ptx)
