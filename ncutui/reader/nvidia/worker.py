"""One process that runs ncu_report: starting it, asking it and stopping it."""

import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ncutui.model.errors import ReportError
from ncutui.reader.temporary_files import why_unwritable

# A request's time limit grows with the code that it may have to disassemble.
BASE_SECONDS, SECONDS_PER_MEGABYTE = 8, 4

_SCRIPT = Path(__file__).with_name("worker_main.py")


@dataclass(frozen=True)
class Excerpt:
    """A small report for a worker to load. Those that are equal have the same content."""

    owner: Hashable
    key: Hashable
    content: Callable[[], bytes] = field(compare=False)
    has_code: bool = False
    has_ptx: bool = False
    # ncu_report can crash on a protected module if the process has loaded another report.
    needs_own_process: bool = False


class CrashError(ReportError):
    """A worker ended without an answer."""


class Worker:
    """A process that holds one excerpt at a time, for one thread at a time."""

    def __init__(self) -> None:
        self.excerpt: Excerpt | None = None
        self.loads = 0
        self.owners: set[Hashable] = set()  # of all the excerpts that it has held
        self.has_held_code = False
        self.is_reserved = False  # for an excerpt that needs a process of its own
        self.resident_bytes = 0
        self._seconds = BASE_SECONDS
        try:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            self._process = subprocess.Popen(
                [sys.executable, "-P", str(_SCRIPT), f"/dev/fd/{self._file.fileno()}"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                pass_fds=[self._file.fileno()],
                start_new_session=True,
            )
        except OSError as error:
            raise ReportError(f"cannot start ncu_report: {error.strerror}") from None
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        os.set_blocking(self._requests.fileno(), False)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, excerpt: Excerpt, *request: object) -> Any:
        """After any exception a reply may still be on its way, so the worker must be closed."""
        is_new = excerpt != self.excerpt
        if is_new:
            self._write(excerpt.content())
            self.excerpt = excerpt
            self.loads += 1
            self.owners.add(excerpt.owner)
            self.has_held_code |= excerpt.has_code
            self.is_reserved |= excerpt.needs_own_process
        line = json.dumps([self._seconds + 1, is_new, *request]).encode() + b"\n"
        answer, self.resident_bytes = json.loads(self._exchange(line))
        return answer

    def _write(self, content: bytes) -> None:
        self._seconds = BASE_SECONDS + SECONDS_PER_MEGABYTE * (len(content) >> 20)
        try:
            self._file.seek(0)
            self._file.write(content)
            self._file.truncate()
            self._file.flush()
        except OSError as error:
            raise ReportError(f"cannot write into {why_unwritable(error)}") from None

    def _exchange(self, request: bytes) -> bytearray:
        deadline = time.monotonic() + self._seconds
        reply = bytearray()
        ready = select.poll()
        ready.register(self._replies, select.POLLIN)
        ready.register(self._requests, select.POLLOUT)
        while not reply.endswith(b"\n"):
            events = dict(ready.poll(max(0.0, deadline - time.monotonic()) * 1000))
            if not events:
                raise ReportError(f"ncu_report gave no answer in {self._seconds} s and was stopped")
            if self._replies.fileno() in events:
                chunk = os.read(self._replies.fileno(), 1 << 20)
                if not chunk:
                    raise self._crash()
                reply += chunk
                continue
            try:
                request = request[self._requests.write(request) or 0 :]
            except BrokenPipeError:
                raise self._crash() from None
            if not request:
                ready.unregister(self._requests)
        return reply

    def _crash(self) -> CrashError:
        status = self._process.wait()
        if status < 0:
            return CrashError(f"ncu_report crashed ({signal.strsignal(-status)})")
        if status == os.EX_UNAVAILABLE:
            return CrashError("ncu_report cannot be imported; reinstall the package ncu-report")
        return CrashError("ncu_report could not read this result")

    def kill(self) -> None:
        """End the process. Any thread may, and the one that is asking then gets an error."""
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        """End the process and close its files. Only the thread that holds the worker may."""
        self.kill()
        for file in (self._requests, self._replies, self._file):
            with suppress(OSError):
                file.close()
