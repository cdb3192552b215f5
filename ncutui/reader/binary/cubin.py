"""What we need from a cubin, which is an ordinary ELF file: functions and their lines."""

import io
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ncutui.model.errors import ReportError
from ncutui.model.text import decode, visible
from ncutui.reader.binary.dwarf_lines import LineSequence, parse_line_table

ELF_MAGIC = b"\x7fELF"

# Only `nvcc -G` records which variable lives in which register.
_DEBUG_BUILD_SECTION = ".nv_debug_info_reg_sass"


class Symbol(NamedTuple):
    name: str
    value: int
    size: int
    section: int


@dataclass
class Cubin:
    functions: dict[int, Symbol] = field(default_factory=dict)  # by index in the symbol table
    # By section, each sequence after its start, which is on the scale of `Symbol.value`.
    sequences: dict[int, list[tuple[int, LineSequence]]] = field(default_factory=dict)
    file_sizes: dict[str, int] = field(default_factory=dict)
    names: bytes = b""
    debug_build: bool = False
    problem: str = ""

    def name_at(self, offset: int) -> str:
        offset = min(offset, len(self.names))
        return decode(self.names[offset : max(offset, self.names.find(0, offset))])


class _Sections(NamedTuple):
    symbols: list[Any]
    relocations: list[Any]
    lines: bytes
    names: bytes
    debug_build: bool


def _read_elf(binary: bytes) -> _Sections:
    from elftools.elf.elffile import ELFFile  # slow to import, and a kernel list needs no cubin

    elf: Any = ELFFile(io.BytesIO(binary))
    sections = {section.name: section for section in elf.iter_sections()}

    def data(name: str) -> bytes:
        section = sections.get(name)
        return binary[section["sh_offset"] :][: section["sh_size"]] if section is not None else b""

    relocations = [
        relocation
        for name in (".rel.debug_line", ".rela.debug_line")
        if name in sections
        for relocation in sections[name].iter_relocations()
    ]
    return _Sections(
        list(sections[".symtab"].iter_symbols()),
        relocations,
        data(".debug_line"),
        data(".debug_str"),
        _DEBUG_BUILD_SECTION in sections,
    )


def read_cubin(binary: bytes) -> Cubin:
    """Never fails: what cannot be read is left out, and `problem` says why."""
    try:
        sections = _read_elf(binary)
    except Exception as error:  # pyelftools lets errors of any type escape on damaged input
        return Cubin(problem=f"the cubin is damaged ({visible(str(error))[:80]})")
    symbols = {
        index: Symbol(visible(entry.name), entry["st_value"], entry["st_size"], entry["st_shndx"])
        for index, entry in enumerate(sections.symbols)
        if isinstance(entry["st_shndx"], int)
    }
    cubin = Cubin(names=sections.names, debug_build=sections.debug_build)
    cubin.functions = {
        index: symbol
        for index, symbol in symbols.items()
        if symbol.size and sections.symbols[index]["st_info"]["type"] == "STT_FUNC"
    }
    try:
        table = parse_line_table(sections.lines)
    except ReportError as error:
        cubin.problem = str(error)
        return cubin

    cubin.file_sizes = table.file_sizes
    relocations = {relocation["r_offset"]: relocation for relocation in sections.relocations}
    sequences = defaultdict(list)
    for sequence in table.sequences:
        relocation = relocations.get(sequence.address_field)
        symbol = symbols.get(relocation["r_info_sym"]) if relocation else None
        if relocation and symbol:
            # Older reports store the cubin as loaded, with its relocations already applied.
            applied = 0 < symbol.value <= sequence.address
            addend = relocation.entry.get("r_addend", sequence.address)
            start = sequence.address if applied else symbol.value + addend
            sequences[symbol.section].append((start, sequence))
    cubin.sequences = dict(sequences)
    return cubin
