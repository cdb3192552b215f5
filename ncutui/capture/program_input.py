"""Giving every run of the program the same input."""

import fcntl
import os
import re
import select
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from threading import Thread
from typing import IO

from ncutui.model.errors import CaptureError

_STDIN = 0
_CHUNK_BYTES = 1 << 16
# A stream can be endless, and must not fill the disk.
_MOST_KEPT_BYTES = 1 << 30
_SAVE_IT = "Save it to a file first."


def _is_stream(descriptor: int) -> bool:
    """Says whether a descriptor is an input that can be read only once."""
    with suppress(OSError, OverflowError):
        mode = os.fstat(descriptor).st_mode
        is_input = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_WRONLY
        return is_input and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))
    return False


class ProgramInput(ExitStack):
    """The program's stdin. A file is rewound, and what comes through a pipe is kept for later runs.

    A pipe is read only as the program reads it, since its other end may never be closed.
    """

    def __init__(self, program: Sequence[str]) -> None:
        super().__init__()
        self._program = program
        self._kept: IO[bytes] | None = None
        self._has_run = self._is_lost = False

    @property
    def is_repeatable(self) -> bool:
        with suppress(CaptureError):
            self.check_repeatable()
            return True
        return False

    def check_repeatable(self) -> None:
        """Raises if another run of the program would not read what the first does."""
        for word in self._program:
            # The shell's `<(command)` becomes such a path.
            named = re.search(r"/(?:dev|proc/self)/fd/([1-9][0-9]*)$", word)
            if named and _is_stream(int(named[1])):
                raise CaptureError(f"{named[0]} is a pipe, which two runs cannot read. {_SAVE_IT}")
        if self._is_lost:
            raise CaptureError(f"the piped input was too large to keep for another run. {_SAVE_IT}")

    @contextmanager
    def for_one_run(self) -> Iterator[int | None]:
        """Yields the descriptor that a run gets as its stdin, or None for our own."""
        if self._has_run:
            self.check_repeatable()
        self._has_run = True
        with ExitStack() as stack:
            if not _is_stream(_STDIN):
                with suppress(OSError):
                    stack.callback(os.lseek, _STDIN, os.lseek(_STDIN, 0, os.SEEK_CUR), os.SEEK_SET)
                yield None
                return
            (read_end, write_end), (stopped, stop) = os.pipe(), os.pipe()
            feeder = Thread(target=self._feed, args=(write_end, stopped), daemon=True)
            feeder.start()
            try:
                yield read_end
            finally:
                os.close(stop)
                feeder.join()
                os.close(read_end)
                os.close(stopped)

    def _feed(self, pipe: int, stopped: int) -> None:
        os.set_blocking(pipe, False)
        with os.fdopen(pipe, "wb", buffering=0), suppress(OSError):
            for chunk in self._chunks(stopped):
                while chunk:
                    if select.select([stopped], [pipe], [])[0]:
                        return
                    chunk = chunk[os.write(pipe, chunk) :]

    def _chunks(self, stopped: int) -> Iterator[bytes]:
        if self._kept:
            self._kept.seek(0)
            while chunk := self._kept.read(_CHUNK_BYTES):
                yield chunk
        while stopped not in select.select([_STDIN, stopped], [], [])[0]:
            if not (chunk := os.read(_STDIN, _CHUNK_BYTES)):
                return
            self._is_lost = self._is_lost or not self._keep(chunk)
            yield chunk

    def _keep(self, chunk: bytes) -> bool:
        with suppress(OSError):
            self._kept = self._kept or self.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
            if self._kept.write(chunk) == len(chunk) and self._kept.tell() <= _MOST_KEPT_BYTES:
                return True
        self.close()
        return False
