"""The report's framing: a walk over its blocks that notes where each message lies."""

import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ncutui.model.errors import ReportError
from ncutui.model.report import Kind
from ncutui.model.text import counted, decode
from ncutui.reader.format import schema
from ncutui.reader.format.storage import open_storage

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


class _CutOffError(ReportError):
    pass


class Container:
    """Opening checks the file header only. `entries` walks the rest, once."""

    def __init__(self, path: Path) -> None:
        self.strings: list[str] = []
        self.warnings: list[str] = []
        self.sessions: dict[Process, list[bytes]] = defaultdict(list)
        # References are unique within a process only, and one module can take several messages.
        self.sources: dict[tuple[Process, int], list[Span]] = defaultdict(list)
        self._found = 0
        self._last_source_end = 0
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
            raise ReportError("the file has shrunk since it was opened")
        return data

    def close(self) -> None:
        self._storage.close()

    def entries(self) -> Iterator[Entry]:
        try:
            while self._storage.holds(self._offset + 1):
                yield from self._block()
            # A module is written just before the result that needs it.
            if self._storage.ended_early or self._offset == self._last_source_end:
                raise _CutOffError(f"the file is cut off after byte {self._offset:,}")
        except (_CutOffError, _FramingError) as error:
            if not self._found:
                raise ReportError(f"{error}, before its first whole result") from None
            self.warnings.append(f"{error}; showing {counted(self._found, 'whole result')}")
        if not self._found:
            raise ReportError("it holds no results: no kernel was profiled, or the file is cut off")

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

    def _block(self) -> Iterator[Entry]:
        start = self._offset
        span = self._message_at(start)
        data = self.read(span)
        try:
            header = schema.parse("BlockHeader", data)
        except ReportError:
            raise _FramingError(start, "a block header is unreadable") from None
        process = Process(header.process.id, header.process.host, decode(header.process.name))
        self.strings.extend(map(decode, header.strings.strings))
        if header.session:
            self.sessions[process].append(header.session)
        self._offset, end = span.end, span.end + header.payload_size
        for _ in range(header.sources):
            self._note_source(process, self._next_message(end))
        for kind, (count, _) in schema.RESULT_KINDS.items():
            for _ in range(getattr(header, count)):
                entry = Entry(self._found, kind, self._next_message(end), process)
                self._found += 1
                yield entry
        if self._offset != end:
            raise _FramingError(start, "a block's contents do not match its size")

    def _next_message(self, block_end: int) -> Span:
        span = self._message_at(self._offset, block_end)
        self._offset = span.end
        return span

    def _note_source(self, process: Process, span: Span) -> None:
        self._last_source_end = span.end
        head = self.read(Span(span.offset, min(span.size, _ID_BYTES)))
        try:
            self.sources[process, schema.leading_id(head)].append(span)
        except ReportError:
            self.warnings.append(f"the module at byte {span.offset:,} is damaged")


class _FramingError(ReportError):
    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(f"the framing is damaged at byte {offset:,} ({cause})")


def _what_else(start: bytes, path: Path) -> str:
    start = start.removeprefix(b"\xef\xbb\xbf")
    known = next((what for magic, what in _FOREIGN_STARTS.items() if start.startswith(magic)), None)
    known = known or _FOREIGN_SUFFIXES.get(path.suffix.lower())
    return f"it is {known}" if known else "it is not an Nsight Compute report"


def _framed(message: bytes) -> bytes:
    return _LENGTH.pack(len(message)) + message


def file_header() -> bytes:
    return MAGIC + _framed(schema.new("FileHeader", version=VERSION).SerializeToString())


def block(header: Any, messages: Sequence[bytes]) -> bytes:
    """A block of these messages. `header` counts them, and gets its payload size here."""
    payload = b"".join(map(_framed, messages))
    header.payload_size = len(payload)
    return _framed(header.SerializeToString()) + payload
