"""Starting, asking and stopping the processes that run ncu_report."""

import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

from ncutui.model.errors import ReportError

# A request's time limit grows with the code that it may have to disassemble.
BASE_SECONDS, SECONDS_PER_MEGABYTE = 8, 4
MAX_IDLE_CHILDREN = 2

_SCRIPT = Path(__file__).with_name("worker_main.py")


class Worker:
    """One process that holds one result. After a failure it is dead, and says why."""

    def __init__(self, report: bytes) -> None:
        self.lock = threading.Lock()
        self.users = 0  # those who ask or wait to; the pool spares a child that has any
        self._seconds = BASE_SECONDS + SECONDS_PER_MEGABYTE * (len(report) >> 20)
        try:
            with tempfile.TemporaryFile() as file:
                file.write(report)
                file.flush()
                self._process = subprocess.Popen(
                    [sys.executable, "-P", str(_SCRIPT), f"/dev/fd/{file.fileno()}"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    bufsize=0,
                    pass_fds=[file.fileno()],
                    start_new_session=True,
                )
        except OSError as error:
            raise ReportError(f"cannot start ncu_report: {error.strerror}") from None

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, *request: object) -> Any:
        """The caller holds `lock`."""
        assert self._process.stdin and self._process.stdout
        deadline = time.monotonic() + self._seconds
        reply = bytearray()
        try:
            self._process.stdin.write(json.dumps([self._seconds + 1, *request]).encode() + b"\n")
        except BrokenPipeError:
            raise self._failure() from None
        while not reply.endswith(b"\n"):
            remaining = max(0.0, deadline - time.monotonic())
            if not select.select([self._process.stdout], [], [], remaining)[0]:
                self.stop()
                raise ReportError(f"ncu_report gave no answer in {self._seconds} s and was stopped")
            chunk = os.read(self._process.stdout.fileno(), 1 << 20)
            if not chunk:
                raise self._failure()
            reply += chunk
        return json.loads(reply)

    def _failure(self) -> ReportError:
        status = self._process.wait()
        if status < 0:
            return ReportError(f"ncu_report crashed ({signal.strsignal(-status)})")
        return ReportError("ncu_report could not read this result")

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()


class WorkerPool:
    """Keeps the children that were asked last. ncu_report never frees memory, but a process can."""

    def __init__(self) -> None:
        self._children: dict[Hashable, Worker] = {}
        self._lock = threading.Lock()
        self._closed = False

    def ask(self, key: Hashable, report: Callable[[], bytes], *request: object) -> Any:
        """`report` makes the child's input, and is called only if there is no child for `key`."""
        child = self._claim(key, None) or self._claim(key, report())
        assert child
        try:
            with child.lock:
                return child.ask(*request)
        finally:
            with self._lock:
                child.users -= 1

    def _claim(self, key: Hashable, report: bytes | None) -> Worker | None:
        with self._lock:
            if self._closed:
                raise ReportError("the report is closed")
            child = self._children.pop(key, None)
            if child is None or not child.alive:
                if report is None:
                    return None
                idle = [old for old, other in self._children.items() if not other.users]
                for old in idle[: max(0, len(idle) + 1 - MAX_IDLE_CHILDREN)]:
                    self._children.pop(old).stop()
                child = Worker(report)
            self._children[key] = child
            child.users += 1
            return child

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._children:
                self._children.popitem()[1].stop()
