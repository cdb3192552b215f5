"""The tables of a 64-bit ELF file: sections, symbols and relocations.

A library's cubin has thousands of each, and unpacking a table in one call is some fifty times
quicker than a general ELF library, which builds objects for every entry.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from ncutui.model.text import decode

MAGIC = b"\x7fELF"

_LITTLE_ENDIAN_64 = b"\2\1"
_FILE_HEADER = struct.Struct("<40xQ12xHH")
_SECTION = struct.Struct("<II16xQQII16x")
_SYMBOL = struct.Struct("<IBxHQQ")
_SYMBOL_TABLE, _WITH_ADDENDS, _WITHOUT_ADDENDS = 2, 4, 9
_RELOCATIONS = {_WITH_ADDENDS: struct.Struct("<Q4xIq"), _WITHOUT_ADDENDS: struct.Struct("<Q4xI")}
_FUNCTION = 2
_FIRST_RESERVED_INDEX, _INDEX_ELSEWHERE = 0xFF00, 0xFFFF


class ElfSection(NamedTuple):
    name: int
    type: int
    offset: int
    size: int
    link: int
    info: int


class Symbol(NamedTuple):
    name: str  # blank unless it is a function's
    value: int
    size: int
    section: int


class Relocation(NamedTuple):
    offset: int
    symbol: int
    addend: int | None = None


def _string(table: bytes, at: int) -> bytes:
    return table[at : table.index(0, at)]


class Elf:
    """An ELF file in memory. Damage raises `ValueError`, `LookupError` or `struct.error`."""

    def __init__(self, binary: bytes) -> None:
        if binary[4:6] != _LITTLE_ENDIAN_64:
            raise ValueError("it is not a little-endian 64-bit file")
        self._binary = binary
        start, count, names_index = _FILE_HEADER.unpack_from(binary)
        # If the count of sections or the index of their names is too large for the file header, the
        # first section's header holds it.
        first = ElfSection(*_SECTION.unpack(binary[start : start + _SECTION.size]))
        table = binary[start : start + (count or first.size) * _SECTION.size]
        self._sections = list(map(ElfSection._make, _SECTION.iter_unpack(table)))
        names = self.data(first.link if names_index == _INDEX_ELSEWHERE else names_index)
        self.index = {_string(names, each.name): n for n, each in enumerate(self._sections)}
        self._relocation_tables: dict[int, list[int]] = {}
        for index, section in enumerate(self._sections):
            if section.type in _RELOCATIONS:
                self._relocation_tables.setdefault(section.info, []).append(index)

    def view(self, index: int | None) -> memoryview:
        """A section's bytes, without a copy. Those of a section that does not exist are empty."""
        if index is None or index >= len(self._sections):
            return memoryview(b"")
        section = self._sections[index]
        return memoryview(self._binary)[section.offset : section.offset + section.size]

    def data(self, index: int | None) -> bytes:
        return bytes(self.view(index))

    def symbols(self) -> dict[int, Symbol]:
        """The symbols that lie in a section, by their index in the symbol table."""
        tables = [n for n, section in enumerate(self._sections) if section.type == _SYMBOL_TABLE]
        if not tables:
            raise ValueError("it has no symbol table")
        names = self.data(self._sections[tables[0]].link)
        entries = enumerate(_SYMBOL.iter_unpack(self.data(tables[0])))
        return {
            index: Symbol(
                decode(_string(names, name)) if info & 0xF == _FUNCTION else "",
                value,
                size,
                section,
            )
            for index, (name, info, section, value, size) in entries
            if 0 < section < _FIRST_RESERVED_INDEX
        }

    def relocations(self, index: int | None) -> Iterator[Relocation]:
        """The places in a section that the loader fills in."""
        for table in self._relocation_tables.get(index, ()) if index is not None else ():
            layout, data = _RELOCATIONS[self._sections[table].type], self.data(table)
            for entry in layout.iter_unpack(data[: len(data) - len(data) % layout.size]):
                yield Relocation(*entry)
