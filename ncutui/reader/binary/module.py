"""One loaded GPU module: its binary, the addresses of its functions and its source files."""

from collections.abc import Iterable
from functools import cached_property

from ncutui.model.text import decode
from ncutui.reader.binary.cubin import ELF_MAGIC, Cubin, read_cubin
from ncutui.reader.format import schema

_PROTECTED = 1
_FIRST_SM_WITH_WIDE_INSTRUCTIONS = 7 << 16


class Module:
    def __init__(self, messages: Iterable[bytes]) -> None:
        # Protobuf merges messages that follow one another.
        self.message = schema.parse("Source", b"".join(messages))
        self.loaded = {
            function.address: (decode(function.name), function.symbol)
            for function in self.message.relocations.functions
        }

    @property
    def protected(self) -> bool:
        """OptiX modules are. We pass them to ncu_report as they are, and never look inside."""
        return bool(self.message.flags & _PROTECTED)

    @property
    def has_code(self) -> bool:
        return bool(self.message.HasField("binary"))

    @property
    def instruction_size(self) -> int:
        return 8 if 0 < self.message.sm_version < _FIRST_SM_WITH_WIDE_INSTRUCTIONS else 16

    @cached_property
    def embedded_files(self) -> dict[str, bytes]:
        """A file that ncu could not find is listed with no content."""
        return {
            decode(file.name): file.content for file in self.message.files.files if file.content
        }

    @cached_property
    def cubin(self) -> Cubin:
        if self.protected or not self.has_code:
            return Cubin()
        binary = self.message.binary
        if not binary.startswith(ELF_MAGIC):
            return Cubin(problem="the module is not a cubin")
        return read_cubin(binary)

    def encoded(self) -> bytes:
        """For ncu_report. A malformed line table can crash it and so cost the SASS too, so the
        copy's table gets a name under which it is not found."""
        data: bytes = self.message.SerializeToString()
        return data.replace(b".debug_line\0", b".debug_none\0") if self.cubin.problem else data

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
