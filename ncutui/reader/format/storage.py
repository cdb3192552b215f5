"""Random access to a report's bytes, whether or not the file is compressed."""

import os
import stat
import sys
import tempfile
import threading
from pathlib import Path
from typing import BinaryIO

from ncutui.model.errors import ReportError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_REPORT_BYTES = 64 << 30
# Real reports shrink about 50 times. The ratio is only enforced past the first size.
RATIO_CHECKED_FROM, MAX_RATIO = 256 << 20, 2000

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_SKIPPABLE_ZSTD_MAGIC = b"\x2a\x4d\x18"
_CHUNK = 1 << 20


class PlainStorage:
    """Reads by offset rather than through a mapping, so that a large file stays out of memory."""

    ended_early = False

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file = file
        self._size = size

    def holds(self, end: int) -> bool:
        return end <= self._size

    def progress(self, offset: int) -> float:
        return offset / self._size

    def read(self, offset: int, size: int) -> bytes:
        """Up to `size` bytes."""
        self.holds(offset + size)
        try:
            return os.pread(self._file.fileno(), size, offset)
        except (OSError, ValueError) as error:
            raise ReportError(f"cannot read the report: {error}") from None

    def close(self) -> None:
        self._file.close()


class ZstdStorage(PlainStorage):
    """Unpacks as far as it is read, into a file that has no name and so cannot be left behind."""

    def __init__(self, packed: BinaryIO, packed_size: int) -> None:
        super().__init__(tempfile.TemporaryFile(), 0)  # noqa: SIM115
        self._packed = packed
        self._packed_size = packed_size
        self._stream = zstd.ZstdFile(packed)
        self._lock = threading.Lock()
        self._finished = False

    def holds(self, end: int) -> bool:
        while end > self._size and not self._finished:
            with self._lock:
                self._unpack_more()
        return end <= self._size

    def progress(self, offset: int) -> float:
        with self._lock:
            return 1.0 if self._finished else self._packed.tell() / self._packed_size

    def _unpack_more(self) -> None:
        if self._finished:
            return
        try:
            chunk = self._stream.read1(_CHUNK)
            self._file.write(chunk)
            self._file.flush()
        except EOFError:
            chunk, self.ended_early = b"", True
        except zstd.ZstdError as error:
            raise ReportError(f"the compressed data is damaged ({error})") from None
        except OSError as error:
            raise ReportError(
                f"cannot unpack into {tempfile.gettempdir()}: {error.strerror}; "
                "set TMPDIR to a folder with more room"
            ) from None
        self._finished = not chunk
        self._size += len(chunk)
        if self._size > MAX_REPORT_BYTES:
            raise ReportError(f"it unpacks to more than the limit of {MAX_REPORT_BYTES >> 30} GiB")
        if self._size > max(RATIO_CHECKED_FROM, MAX_RATIO * self._packed.tell()):
            raise ReportError(f"it unpacks to more than the limit of {MAX_RATIO} times its size")

    def close(self) -> None:
        with self._lock:
            self._finished = True
            self._packed.close()
            super().close()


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
        file = path.open("rb")
        magic = os.pread(file.fileno(), len(_ZSTD_MAGIC), 0)
        packed = magic == _ZSTD_MAGIC or magic[1:] == _SKIPPABLE_ZSTD_MAGIC
        return (ZstdStorage if packed else PlainStorage)(file, status.st_size)
    except OSError as error:
        raise ReportError(error.strerror or str(error)) from None
