"""What we need from a cubin, which is an ordinary ELF file: functions and their lines."""

import hashlib
import struct
from collections import defaultdict
from dataclasses import dataclass, field

from ncutui.model.errors import ReportError
from ncutui.model.text import decode, visible
from ncutui.reader.binary.dwarf_lines import LineSequence, parse_line_table
from ncutui.reader.binary.elf import Elf, Symbol

WIDE_INSTRUCTION = 16

# Only `nvcc -G` records which variable lives in which register.
_DEBUG_BUILD_SECTION = b".nv_debug_info_reg_sass"


@dataclass
class Cubin:
    """A module's functions and line table. What could not be read is missing."""

    functions: dict[int, Symbol] = field(default_factory=dict)  # by index in the symbol table
    # For each section, its line sequences with their starts. A start is comparable with
    # `Symbol.value`.
    sequences: dict[int, list[tuple[int, LineSequence]]] = field(default_factory=dict)
    file_sizes: dict[str, int] = field(default_factory=dict)
    names: bytes = b""
    debug_build: bool = False
    problem: str = ""
    elf: Elf | None = None
    _patched: dict[int, frozenset[int]] = field(default_factory=dict)
    _fingerprints: dict[int, str] = field(default_factory=dict)

    def name_at(self, offset: int) -> str:
        offset = min(offset, len(self.names))
        return decode(self.names[offset : max(offset, self.names.find(0, offset))])

    def code(self, section: int) -> memoryview:
        """A section's instructions. They are only ever compared, never decoded."""
        return self.elf.view(section) if self.elf else memoryview(b"")

    def patched(self, section: int) -> frozenset[int]:
        """The offsets of the instructions that the loader writes an address into."""
        if section not in self._patched:
            places = self.elf.relocations(section) if self.elf else ()
            offsets = (place.offset - place.offset % WIDE_INSTRUCTION for place in places)
            self._patched[section] = frozenset(offsets)
        return self._patched[section]

    def fingerprint(self, section: int) -> str:
        """A digest of a section's instructions and lines, the same wherever it was loaded."""
        if section not in self._fingerprints:
            code = bytearray(self.code(section))
            for offset in self.patched(section):
                code[offset : offset + WIDE_INSTRUCTION] = bytes(WIDE_INSTRUCTION)
            lines = [sequence.checksum for _, sequence in self.sequences.get(section, ())]
            self._fingerprints[section] = hashlib.sha256(code + repr(lines).encode()).hexdigest()
        return self._fingerprints[section]


def read_cubin(binary: bytes) -> Cubin:
    """Never fails: what cannot be read is left out, and `problem` says why."""
    try:
        elf = Elf(binary)
        symbols = elf.symbols()
    except (ValueError, LookupError, struct.error) as error:
        return Cubin(problem=f"the cubin is damaged ({visible(str(error))[:80]})")
    cubin = Cubin(
        functions={index: each for index, each in symbols.items() if each.name and each.size},
        names=elf.data(elf.index.get(b".debug_str")),
        debug_build=_DEBUG_BUILD_SECTION in elf.index,
        elf=elf,
    )
    lines = elf.index.get(b".debug_line")
    try:
        table = parse_line_table(elf.data(lines))
    except ReportError as error:
        cubin.problem = str(error)
        return cubin

    cubin.file_sizes = table.file_sizes
    relocations = {relocation.offset: relocation for relocation in elf.relocations(lines)}
    sequences = defaultdict(list)
    for sequence in table.sequences:
        relocation = relocations.get(sequence.address_field)
        symbol = symbols.get(relocation.symbol) if relocation else None
        if relocation and symbol:
            # Older reports store the cubin as loaded, with its relocations already applied.
            applied = 0 < symbol.value <= sequence.address
            addend = sequence.address if relocation.addend is None else relocation.addend
            start = sequence.address if applied else symbol.value + addend
            sequences[symbol.section].append((start, sequence))
    cubin.sequences = dict(sequences)
    return cubin
