"""One loaded GPU module: its binary, the addresses of its functions and its source files."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property

from ncutui.model.text import decode
from ncutui.reader.binary import elf
from ncutui.reader.binary.cubin import WIDE_INSTRUCTION, Cubin, read_cubin
from ncutui.reader.format import schema

_PROTECTED = 1
_PTX_TEXT = b".nv_debug_ptx_txt"
_FIRST_SM_WITH_WIDE_INSTRUCTIONS = 7 << 16


def _rename(data: bytearray, start: int, old: bytes, new: bytes) -> None:
    while (start := data.find(old, start)) >= 0:
        data[start : start + len(old)] = new


class Module:
    """A module as its source messages describe it. Its cubin is read when first needed."""

    def __init__(self, messages: Iterable[bytes]) -> None:
        # Protobuf merges messages that follow one another.
        whole = schema.parse("Source", b"".join(messages))
        self.has_code = bool(whole.HasField("binary"))
        self.binary: bytes = whole.binary
        # Protobuf keeps the memory of a cleared field, so the rest is copied into a new message.
        whole.ClearField("binary")
        self._message = schema.parse("Source", whole.SerializeToString())
        self.loaded = {
            function.address: (decode(function.name), function.symbol)
            for function in self._message.relocations.functions
        }

    @property
    def protected(self) -> bool:
        """Whether it is protected, as OptiX modules are.

        We pass those to ncu_report, and never look inside.
        """
        return bool(self._message.flags & _PROTECTED)

    @property
    def instruction_size(self) -> int:
        is_narrow = 0 < self._message.sm_version < _FIRST_SM_WITH_WIDE_INSTRUCTIONS
        return 8 if is_narrow else WIDE_INSTRUCTION

    @property
    def instruction_set(self) -> str:
        """A key that two modules share if equal bytes mean the same instruction in both."""
        return str(self._message.sm_version or self.digest.hex())

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(self.binary).digest()

    @cached_property
    def embedded_files(self) -> dict[str, bytes]:
        """The source files in the report. One that ncu could not find is empty, and is left out."""
        return {
            decode(file.name): file.content for file in self._message.files.files if file.content
        }

    @cached_property
    def cubin(self) -> Cubin:
        if self.protected or not self.has_code:
            return Cubin()
        if not self.binary.startswith(elf.MAGIC):
            return Cubin(problem="the module is not a cubin")
        return read_cubin(self.binary)

    @cached_property
    def has_ptx(self) -> bool:
        """Whether its cubin holds the text of its PTX. A protected module does not show that."""
        return not self.protected and _PTX_TEXT in self.binary

    def encoded(self, with_ptx: bool) -> bytearray:
        """The module for ncu_report, with the sections that it does not need renamed to hide them.

        We read the line table ourselves. It slows the disassembly, and if malformed can crash it.
        The PTX more than doubles the time that the first instruction of a large module takes.
        """
        encoded = bytearray(self._message.SerializeToString())
        if not self.has_code:
            return encoded
        # A binary can have a hundred megabytes, and protobuf would copy it three times.
        encoded += schema.bytes_field_header("Source", "binary", len(self.binary))
        start = len(encoded)
        encoded += self.binary
        if not self.protected:
            _rename(encoded, start, b".debug_line\0", b".debug_none\0")
            if not with_ptx:
                _rename(encoded, start, _PTX_TEXT, b".nv_debug_non_txt")
        return encoded

    @cached_property
    def section_bases(self) -> dict[int, int]:
        """What to add to a symbol's value to get its address, for each loaded section."""
        functions = self.cubin.functions
        if not self.loaded:
            # Before 2022.2 there is no relocation data, and symbol values are addresses.
            return {symbol.section: 0 for symbol in functions.values() if symbol.value}
        by_name = {symbol.name: symbol for symbol in functions.values()}
        bases = {}
        for address, (name, index) in self.loaded.items():
            symbol = functions.get(index)
            if symbol is None or symbol.name != name:
                symbol = by_name.get(name)
            if symbol and address:
                bases[symbol.section] = address - symbol.value
        return bases

    @cached_property
    def _sections_by_address(self) -> list[tuple[int, int]]:
        return sorted((base, section) for section, base in self.section_bases.items() if base)

    def section_at(self, address: int) -> tuple[int, int] | None:
        """The section that holds an address, and its base, if the report has relocation data."""
        index = bisect_right(self._sections_by_address, address, key=lambda found: found[0])
        if not index:
            return None
        base, section = self._sections_by_address[index - 1]
        return (section, base) if address - base < len(self.cubin.code(section)) else None
