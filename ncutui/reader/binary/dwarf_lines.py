"""DWARF's `.debug_line`, with the two opcodes that CUDA adds for inlined calls.

General DWARF libraries skip those opcodes, and with them the chains of inlined calls.
"""

import ntpath
import posixpath
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from ncutui.model.errors import ReportError
from ncutui.model.text import decode
from ncutui.reader.format.schema import varint

_COPY, _ADVANCE_PC, _ADVANCE_LINE, _SET_FILE, _CONST_ADD_PC, _FIXED_ADVANCE_PC = 1, 2, 3, 4, 8, 9
_END_SEQUENCE, _SET_ADDRESS, _INLINED_CALL, _SET_CALLEE = 1, 2, 144, 145
_MAX_LINE, _MAX_ADDRESS = 1 << 31, 1 << 62
_ADDRESS_BYTES = 8


# A row has five fields: the offset from the start of the sequence, the file, the line, the row of
# the call that inlined it, and the offset of the inlined function's name in .debug_str. Rows are
# counted from 1, and 0 means that the code is not inlined.
LineEntry = tuple[int, str | None, int, int, int]


@dataclass
class LineSequence:
    """Rows for one unbroken run of code."""

    address: int = 0
    address_field: int = 0  # where `address` lies in the section: relocations name this
    size: int = 0
    checksum: int = 0  # covers its rows and their files, but not its address
    rows: list[LineEntry] = field(default_factory=list)


@dataclass
class LineTable:
    sequences: list[LineSequence] = field(default_factory=list)
    file_sizes: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class _ProgramHeader:
    step: int
    line_base: int
    line_range: int
    operand_counts: bytes
    files: dict[int, str]
    names_base: int
    program: range
    checksum: int


def parse_line_table(data: bytes) -> LineTable:
    table = LineTable()
    at = 0
    try:
        while at < len(data):
            header = _header(data, at, table.file_sizes)
            table.sequences.extend(_sequences(data, header))
            at = header.program.stop
    except (IndexError, struct.error):
        raise ReportError("the line table ends in the middle of an entry") from None
    except ValueError as error:
        raise ReportError(f"the line table is malformed: {error}") from None
    return table


def _string(data: bytes, at: int) -> tuple[str, int]:
    end = data.index(0, at)
    return decode(data[at:end]), end + 1


def _header(data: bytes, start: int, file_sizes: dict[str, int]) -> _ProgramHeader:
    length, version, header_length = struct.unpack_from("<IHI", data, start)
    if not 2 <= version <= 4:
        raise ValueError(f"DWARF version {version} is not supported")
    program = range(start + 10 + header_length, start + 4 + length)
    if not program.start <= program.stop <= len(data):
        raise ValueError("a unit is longer than the section")
    step = data[start + 10]
    at = start + (13 if version == 4 else 12)
    line_base, line_range, opcode_base = struct.unpack_from("<bBB", data, at)
    if not line_range or not opcode_base:
        raise ValueError("the opcode ranges are empty")
    operand_counts = b"\0" + data[at + 3 : at + 2 + opcode_base]
    at += 2 + opcode_base

    folders = [""]
    while data[at]:
        folder, at = _string(data, at)
        folders.append(folder)
    at += 1
    files: dict[int, str] = {}
    while data[at]:
        name, at = _string(data, at)
        folder_index, at = varint(data, at)
        _, at = varint(data, at)
        size, at = varint(data, at)
        folder = folders[folder_index]
        path = (ntpath if "\\" in folder else posixpath).join(folder, name)
        files[len(files) + 1] = path
        file_sizes[path] = size
    names_base = int.from_bytes(data[at + 1 : program.start][:4], "little")
    checksum = zlib.crc32(repr(files).encode())
    return _ProgramHeader(
        step, line_base, line_range, operand_counts, files, names_base, program, checksum
    )


def _signed_varint(data: bytes, at: int) -> tuple[int, int]:
    value, end = varint(data, at)
    return (value - (1 << 7 * (end - at)) if data[end - 1] & 0x40 else value), end


def _sequences(data: bytes, header: _ProgramHeader) -> Iterator[LineSequence]:
    at, opcode_base = header.program.start, len(header.operand_counts)
    sequence, offset, file, line, caller, callee = LineSequence(), 0, 1, 1, 0, 0
    # This loop runs several times for each instruction of a module, hence the short cuts for the
    # numbers that take one byte.
    stop, step, files, rows = header.program.stop, header.step, header.files, sequence.rows
    while at < stop:
        opcode = data[at]
        at += 1
        if opcode >= opcode_base or opcode == _COPY:
            if opcode >= opcode_base:
                steps, lines = divmod(opcode - opcode_base, header.line_range)
                offset += steps * step
                line += header.line_base + lines
            if not 0 <= line < _MAX_LINE or offset >= _MAX_ADDRESS or caller > len(rows):
                raise ValueError("a row is out of range")
            rows.append((offset, files.get(file), line, caller, callee))
        elif opcode == _ADVANCE_PC:
            steps, at = (data[at], at + 1) if data[at] < 0x80 else varint(data, at)
            offset += steps * step
        elif opcode == _ADVANCE_LINE:
            lines, at = (data[at], at + 1) if data[at] < 0x40 else _signed_varint(data, at)
            line += lines
        elif opcode == _SET_FILE:
            file, at = varint(data, at)
        elif opcode == _CONST_ADD_PC:
            offset += (255 - opcode_base) // header.line_range * header.step
        elif opcode == _FIXED_ADVANCE_PC:
            offset += struct.unpack_from("<H", data, at)[0]
            at += 2
        elif opcode:
            for _ in range(header.operand_counts[opcode]):
                _, at = varint(data, at)
        else:
            size, at = varint(data, at)
            extended, operands, at = data[at], at + 1, at + size
            if extended == _INLINED_CALL:
                caller, operands = varint(data, operands)
                callee = header.names_base + varint(data, operands)[0]
            elif extended == _SET_CALLEE:
                callee = header.names_base + varint(data, operands)[0]
            elif extended == _SET_ADDRESS:
                address = int.from_bytes(data[operands:at][:_ADDRESS_BYTES], "little")
                if not sequence.rows:
                    sequence.address, sequence.address_field = address, operands
                offset = max(0, address - sequence.address)
            elif extended == _END_SEQUENCE:
                sequence.size = min(offset, _MAX_ADDRESS)
                program = data[sequence.address_field + _ADDRESS_BYTES : at]
                sequence.checksum = zlib.crc32(program, header.checksum)
                yield sequence
                sequence, offset, file, line, caller, callee = LineSequence(), 0, 1, 1, 0, 0
                rows = sequence.rows
