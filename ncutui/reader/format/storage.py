"""Random access to a report's bytes, whether or not the file is compressed."""

import os
import stat
import sys
import tempfile
import threading
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, cast

from ncutui.model.errors import ReportError
from ncutui.reader.temporary_files import why_unwritable

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_REPORT_BYTES = 64 << 30
# Real reports compress about 50 times. The limit on the ratio applies only once this many bytes are
# unpacked.
RATIO_CHECKED_FROM, MAX_RATIO = 256 << 20, 2000
# Each open report takes up to two file descriptors, and a process often has only 1,024.
MAX_OPEN_REPORTS = 64
CLOSED = "the report is closed"

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_SKIPPABLE_ZSTD_MAGIC = b"\x2a\x4d\x18"
_CHUNK, _ENDS = 1 << 20, 4096


class UnavailableError(ReportError):
    """The report is not damaged, but cannot be read: it was closed or changed, or I/O failed."""


def _fingerprint(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


class PlainStorage:
    """An uncompressed report. It is read by offset and not mapped, so that it stays out of memory.

    Only the `MAX_OPEN_REPORTS` that were read last keep their files open. The others reopen them.
    """

    ended_early = False

    def __init__(self, path: Path, status: os.stat_result, ends: bytes) -> None:
        self._path = path.absolute()
        self._opened_as = _fingerprint(status)
        self._file_size = status.st_size
        self._ends = ends
        self._file: BinaryIO | None = None
        self._lock = threading.Lock()
        self.closed = False

    def has_changed(self) -> bool:
        try:
            return _fingerprint(self._path.stat()) != self._opened_as
        except OSError:
            return True

    def holds(self, end: int) -> bool:
        return end <= self._file_size

    def progress(self, offset: int) -> float:
        return offset / self._file_size

    def read(self, offset: int, size: int) -> bytes:
        """Reads `size` bytes, or fewer at the end of the file."""
        _note_use(self)
        with self._lock:
            return self._read_file(offset, size)

    def _read_file(self, offset: int, size: int) -> bytes:
        """Bytes of the file as it was when first opened. The caller holds the lock."""
        if self.closed:
            raise UnavailableError(CLOSED)
        try:
            self._file = self._file or self._path.open("rb", buffering=0)
            handle = self._file.fileno()
            data = os.pread(handle, max(0, min(size, self._file_size - offset)), offset)
            status = os.fstat(handle)
            # While ncu is still at work the file grows, but what it has written stays.
            if _fingerprint(status) == self._opened_as or (
                status.st_size > self._file_size and _ends(handle, self._file_size) == self._ends
            ):
                return data
        except OSError as error:
            if not self.has_changed():
                raise UnavailableError(f"cannot read the report: {error.strerror}") from None
        raise UnavailableError("the file has changed since it was opened; read it again")

    def _close_files(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def rest(self) -> None:
        """Close the files. The next read opens them again."""
        with self._lock:
            self._close_files()

    def close(self) -> None:
        self.closed = True
        with _recent_lock:
            _recent.pop(self, None)
        self.rest()


class _PackedBytes:
    """The compressed file, as the stream that the decompressor reads."""

    def __init__(self, read_at: Callable[[int, int], bytes]) -> None:
        self._read_at = read_at
        self.position = 0

    def read(self, size: int) -> bytes:
        data = self._read_at(self.position, size)
        self.position += len(data)
        return data


class ZstdStorage(PlainStorage):
    """Unpacks as far as it is read, into a file that has no name and so cannot be left behind."""

    def __init__(self, path: Path, status: os.stat_result, ends: bytes) -> None:
        super().__init__(path, status, ends)
        self._unpacked: BinaryIO | None = None
        self._stream: zstd.ZstdFile | None = None
        self._packed = _PackedBytes(self._read_file)
        self._size = 0
        self._longest = 0  # the most that was ever unpacked
        self._finished = False

    def holds(self, end: int) -> bool:
        if end > self._longest:
            self.read(end, 0)
        return end <= self._longest

    def progress(self, offset: int) -> float:
        return self._packed.position / self._file_size

    def read(self, offset: int, size: int) -> bytes:
        _note_use(self)
        # The lock is taken for each chunk, so that unpacking holds up no read of an earlier part.
        while True:
            with self._lock:
                if self.closed:
                    raise UnavailableError(CLOSED)
                if self._unpacked and (self._finished or offset + size <= self._size):
                    return os.pread(self._unpacked.fileno(), size, offset)
                try:
                    self._unpack_more()
                except BaseException:
                    # The stream is now ahead of the unpacked file, so both must start over.
                    self._close_files()
                    raise

    def _unpack_more(self) -> None:
        try:
            if self._unpacked is None or self._stream is None:
                self._unpacked = tempfile.TemporaryFile()  # noqa: SIM115
                self._packed.position = 0
                self._stream = zstd.ZstdFile(cast(BinaryIO, self._packed))
            # A report is checked long before it is read, and a check needs only its start.
            chunk = self._stream.read1(_CHUNK if self._size else _ENDS)
            self._unpacked.write(chunk)
            self._unpacked.flush()
        except EOFError:
            chunk, self.ended_early = b"", True
        except zstd.ZstdError as error:
            raise ReportError(f"the compressed data is damaged ({error})") from None
        except OSError as error:
            raise UnavailableError(f"cannot unpack into {why_unwritable(error)}") from None
        self._finished = not chunk
        self._size += len(chunk)
        self._longest = max(self._longest, self._size)
        if self._size > MAX_REPORT_BYTES:
            raise ReportError(f"it unpacks to more than the limit of {MAX_REPORT_BYTES >> 30} GiB")
        if self._size > max(RATIO_CHECKED_FROM, MAX_RATIO * self._packed.position):
            raise ReportError(f"it unpacks to more than the limit of {MAX_RATIO} times its size")

    def _close_files(self) -> None:
        super()._close_files()
        if self._unpacked:
            with suppress(OSError):  # closing flushes, which fails again on a full disk
                self._unpacked.close()
        self._unpacked, self._stream, self._size, self._finished = None, None, 0, False


# The storages that may have files open, the one that was read longest ago first.
_recent: OrderedDict[PlainStorage, None] = OrderedDict()
_recent_lock = threading.Lock()


def _note_use(storage: PlainStorage) -> None:
    with _recent_lock:
        _recent[storage] = None
        _recent.move_to_end(storage)
        oldest = _recent.popitem(last=False)[0] if len(_recent) > MAX_OPEN_REPORTS else None
    if oldest:
        oldest.rest()


def _ends(handle: int, size: int) -> bytes:
    """The start and the end of a file's first `size` bytes, which show if it was rewritten."""
    length = min(size, _ENDS)
    return os.pread(handle, length, 0) + os.pread(handle, length, size - length)


def open_storage(path: Path) -> PlainStorage:
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise ReportError("it is a folder, not a report")
        if not stat.S_ISREG(status.st_mode):
            raise ReportError("it is not a regular file")
        if status.st_size == 0:
            raise ReportError("the file is empty")
        if status.st_size > MAX_REPORT_BYTES:
            raise ReportError(f"it is larger than the limit of {MAX_REPORT_BYTES >> 30} GiB")
        with path.open("rb") as file:
            ends = _ends(file.fileno(), status.st_size)
    except OSError as error:
        raise ReportError(error.strerror or str(error)) from None
    packed = ends.startswith(_ZSTD_MAGIC) or ends[1:4] == _SKIPPABLE_ZSTD_MAGIC
    return (ZstdStorage if packed else PlainStorage)(path, status, ends)
