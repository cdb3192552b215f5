"""The report's framing: a walk over its blocks that notes where each message lies."""

import struct
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ncutui.model.errors import ReportError
from ncutui.model.report import Kind
from ncutui.model.text import counted, decode
from ncutui.reader.format import schema
from ncutui.reader.format.storage import CLOSED, UnavailableError, open_storage

MAGIC = b"NVR\0"
VERSION = 7
MAX_MESSAGE_BYTES = 1 << 30

_LENGTH = struct.Struct("<I")
_ID_BYTES = 11  # a tag and the longest varint
_FOREIGN_STARTS = {
    b"version https://git-lfs": "a Git LFS pointer, not the report itself; run `git lfs pull`",
    b"NVIDIA Tegra Profiler Report": "an Nsight Systems report, not an Nsight Compute report",
    b"NVIDIA Nsight Systems": "an Nsight Systems report, not an Nsight Compute report",
    b"SQLite format 3": "an SQLite database, as Nsight Systems and nvprof write, not a report",
    b'"ID",': "a CSV export, not a report; capture with `ncu -o NAME`",
    b"ID,": "a CSV export, not a report; capture with `ncu -o NAME`",
    b"id,kernel": "a CSV export, not a report; open the report that it was made from",
    b"==PROF==": "ncu's text or CSV output, not a report; capture with `ncu -o NAME`",
    b"\x1f\x8b": "a gzip archive; unpack it first",
    b"PK\x03\x04": "a zip archive; unpack it first",
}
_FOREIGN_SUFFIXES = {
    ".nsys-rep": _FOREIGN_STARTS[b"NVIDIA Nsight Systems"],
    ".qdrep": _FOREIGN_STARTS[b"NVIDIA Nsight Systems"],
    ".csv": _FOREIGN_STARTS[b"ID,"],
}


@dataclass(frozen=True)
class Span:
    offset: int
    size: int

    @property
    def end(self) -> int:
        return self.offset + self.size


@dataclass(frozen=True)
class Process:
    id: int
    host: bytes
    name: str


@dataclass(frozen=True)
class Entry:
    """Where one result lies."""

    id: int
    kind: Kind
    span: Span
    process: Process


@dataclass
class Block:
    """What has been read of one block, up to `offset`."""

    offset: int
    header: Span = Span(0, 0)
    process: Process = Process(0, b"", "")
    strings: list[str] = field(default_factory=list)
    session: bytes = b""
    sources: list[tuple[int | None, Span]] = field(default_factory=list)
    results: list[tuple[Kind, Span]] = field(default_factory=list)


class _CutOffError(ReportError):
    pass


class Container:
    """The index of a report. Opening checks only the header, and blocks are walked on demand."""

    def __init__(self, path: Path) -> None:
        self.warnings: list[str] = []
        self.sessions: dict[Process, list[bytes]] = {}
        # References are unique within a process only, and one module can take several messages.
        self.sources: dict[tuple[Process, int], tuple[Span, ...]] = {}
        self.blocks: list[Block] = []  # as far as they have been walked
        self._strings: list[str] = []
        self._entries: list[Entry] = []
        self._last_source_end = 0
        self._ended = False
        self._defect = ""
        self._lock = threading.Lock()
        self._storage = open_storage(path)
        try:
            self._offset = self._check_file_header(path)
        except ReportError:
            self.close()
            raise

    @property
    def progress(self) -> float:
        return self._storage.progress(self._offset)

    def read(self, span: Span) -> bytes:
        data = self._storage.read(span.offset, span.size)
        if len(data) != span.size:
            raise ReportError("the file is cut off in a message")
        return data

    def has_changed(self) -> bool:
        return self._storage.has_changed()

    def check_open(self) -> None:
        if self._storage.closed:
            raise UnavailableError(CLOSED)

    def close(self) -> None:
        self._storage.close()

    def entries(self, number: int = 0) -> Iterator[Entry]:
        """The results in ID order, from the one with this number on."""
        while self._walk_until(self._entries, number):
            yield self._entries[number]
            number += 1
        if not number and self._defect:
            raise ReportError(f"{self._defect}, before its first whole result")
        if not number:
            raise ReportError("it holds no results: no kernel was profiled, or the file is cut off")

    def entry(self, result_id: int) -> Entry:
        return self._entries[result_id]

    def string(self, number: int) -> str:
        """An entry of the string table, which any block can extend, even after it is first used."""
        if self._walk_until(self._strings, number):
            return self._strings[number]
        cause = f", since {self._defect}" if self._defect else ""
        raise ReportError(f"a metric's name is missing from the string table{cause}")

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def _walk_until(self, found: Sequence[object], index: int) -> bool:
        """Walk until `found`, one of the lists that walking extends, has that index."""
        while index >= len(found) and not self._ended:
            with self._lock:
                if index >= len(found) and not self._ended:
                    self._step()
        return index < len(found)

    def _step(self) -> None:
        """Index one more block. If reading it is interrupted, nothing of it is kept."""
        block = Block(self._offset)
        defect = ""
        try:
            if more := self._storage.holds(self._offset + 1):
                self._read_block(block)
            # A module is written just before the result that needs it, so a file that ends with one
            # is cut off.
            elif self._storage.ended_early or self._offset == self._last_source_end:
                raise _CutOffError(f"the file is cut off after byte {self._offset:,}")
        except (_CutOffError, _FramingError) as error:
            more, defect = False, str(error)
        self.blocks += [block] * bool(block.header.size)
        self._strings += block.strings
        if block.session:
            self.sessions.setdefault(block.process, []).append(block.session)
        for reference, span in block.sources:
            self._last_source_end = span.end
            if reference is None:
                self.warn(f"the module at byte {span.offset:,} is damaged")
            else:
                key = (block.process, reference)
                self.sources[key] = (*self.sources.get(key, ()), span)
        for kind, span in block.results:
            self._entries.append(Entry(len(self._entries), kind, span, block.process))
        if defect and self._entries:
            self.warn(f"{defect}; showing {counted(len(self._entries), 'whole result')}")
        self._offset, self._defect, self._ended = block.offset, defect, not more

    def _check_file_header(self, path: Path) -> int:
        start = self._storage.read(0, 64)
        if not start.startswith(MAGIC):
            if MAGIC.startswith(start):
                raise ReportError("the file is cut off before its first whole result")
            raise ReportError(_what_else(start, path))
        span = self._message_at(len(MAGIC))
        version = schema.parse("FileHeader", self.read(span)).version
        if version != VERSION:
            raise ReportError(f"unknown format version {version}; ncutui reads version {VERSION}")
        return span.end

    def _message_at(self, offset: int, block_end: int | None = None) -> Span:
        prefix = self._storage.read(offset, _LENGTH.size)
        if len(prefix) == _LENGTH.size:
            span = Span(offset + _LENGTH.size, _LENGTH.unpack(prefix)[0])
            if span.size > MAX_MESSAGE_BYTES:
                raise _FramingError(offset, "a message is larger than the limit of 1 GiB")
            if span.size == 0 or (block_end is not None and span.end > block_end):
                raise _FramingError(offset, "a message has an impossible length")
            if self._storage.holds(span.end):
                return span
        raise _CutOffError(f"the file is cut off in the message at byte {offset:,}")

    def _read_block(self, block: Block) -> None:
        """Read a block's messages into `block`, so that a cut file keeps those before the cut."""
        start = block.offset
        span = self._message_at(start)
        data = self.read(span)
        try:
            header = schema.parse("BlockHeader", data)
        except ReportError:
            raise _FramingError(start, "a block header is unreadable") from None
        block.process = Process(header.process.id, header.process.host, decode(header.process.name))
        block.strings = list(map(decode, header.strings.strings))
        block.header, block.session = span, header.session
        block.offset, end = span.end, span.end + header.payload_size

        def next_message() -> Span:
            message = self._message_at(block.offset, end)
            block.offset = message.end
            return message

        for _ in range(header.sources):
            span = next_message()
            block.sources.append((self._reference_of(span), span))
        for kind, (count, _) in schema.RESULT_KINDS.items():
            for _ in range(getattr(header, count)):
                block.results.append((kind, next_message()))
        if block.offset != end:
            raise _FramingError(start, "a block's contents do not match its size")

    def _reference_of(self, source: Span) -> int | None:
        head = self.read(Span(source.offset, min(source.size, _ID_BYTES)))
        try:
            return schema.leading_id(head)
        except ReportError:
            return None


class _FramingError(ReportError):
    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(f"the framing is damaged at byte {offset:,} ({cause})")


def _what_else(start: bytes, path: Path) -> str:
    start = start.removeprefix(b"\xef\xbb\xbf")
    known = next((what for magic, what in _FOREIGN_STARTS.items() if start.startswith(magic)), None)
    known = known or _FOREIGN_SUFFIXES.get(path.suffix.lower())
    return f"it is {known}" if known else "it is not an Nsight Compute report"


def _framed(*messages: bytes | bytearray) -> bytes:
    return b"".join(part for each in messages for part in (_LENGTH.pack(len(each)), each))


def file_header() -> bytes:
    return MAGIC + _framed(schema.new("FileHeader", version=VERSION).SerializeToString())


def framed_block(header: Any, messages: Sequence[bytes | bytearray]) -> bytes:
    """Frames these messages. The block's `header` counts them, and gets their size here."""
    header.payload_size = sum(_LENGTH.size + len(each) for each in messages)
    return _framed(header.SerializeToString(), *messages)
