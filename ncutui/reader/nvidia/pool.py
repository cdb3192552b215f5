"""The worker processes of all open reports."""

import threading
from collections.abc import Hashable
from typing import Any

from ncutui.reader.format.storage import CLOSED, UnavailableError
from ncutui.reader.nvidia.worker import CrashError, Excerpt, Worker

MAX_IDLE_WORKERS = 2
# ncu_report does not free all that it loads, but a process that ends does.
MAX_WORKER_BYTES = 400 << 20


def _can_load(worker: Worker, excerpt: Excerpt) -> bool:
    if worker.is_reserved or excerpt.needs_own_process or worker.resident_bytes >= MAX_WORKER_BYTES:
        return False
    # ncu_report keeps the first unit that it meets for a metric, and reports disagree on some.
    return excerpt.has_code or worker.owners == {excerpt.owner}


def _serves_any_code(worker: Worker) -> bool:
    return worker.has_held_code and not worker.is_reserved


class WorkerPool:
    """Lends a worker to each thread that asks, and starts one only if none is free.

    A worker takes over half a second to disassemble its first instruction, so it is worth reusing.
    """

    def __init__(self) -> None:
        self._idle: list[Worker] = []  # the one that was used last comes last
        self._busy: set[Worker] = set()
        self._lock = threading.Lock()
        self._closed = False
        self._warming: Excerpt | None = None
        self._warm = threading.Event()

    def warm_up(self, excerpt: Excerpt, *request: object) -> None:
        """Start the first worker. Later requests for code wait for it, and start no other."""
        with self._lock:
            if self._idle or self._busy or self._warming:
                return
            self._warming = excerpt
        try:
            self._ask(self._claim(excerpt, reuse=False), excerpt, request)
        finally:
            self._warming = None
            self._warm.set()

    def ask(self, excerpt: Excerpt, *request: object) -> Any:
        """Send a request to a worker. If the worker dies, a new one gets the request once more."""
        if (warming := self._warming) and excerpt.has_code:
            is_protected = warming.needs_own_process or excerpt.needs_own_process
            if warming == excerpt or not is_protected:
                self._warm.wait()
        try:
            return self._ask(self._claim(excerpt, reuse=True), excerpt, request)
        except CrashError:
            return self._ask(self._claim(excerpt, reuse=False), excerpt, request)

    def _ask(self, worker: Worker, excerpt: Excerpt, request: tuple[object, ...]) -> Any:
        answered = False
        try:
            answer = worker.ask(excerpt, *request)
            answered = True
            return answer
        except CrashError:
            if self._closed:
                raise UnavailableError(CLOSED) from None
            raise
        finally:
            with self._lock:
                self._busy.discard(worker)
                if answered and not self._closed:
                    self._idle.append(worker)
                else:
                    worker.close()

    def _claim(self, excerpt: Excerpt, reuse: bool) -> Worker:
        with self._lock:
            if self._closed:
                raise UnavailableError(CLOSED)
            self._retire([worker for worker in self._idle if not worker.alive])
            fitting = [worker for worker in self._idle if worker.excerpt == excerpt]
            fitting = fitting or [worker for worker in self._idle if _can_load(worker, excerpt)]
            if fitting and reuse:
                # A question about metrics leaves a worker that is warmed up for one about code.
                worker = max(fitting, key=lambda each: each.has_held_code == excerpt.has_code)
                self._idle.remove(worker)
            else:
                self._retire(
                    [each for each in self._idle if each.resident_bytes >= MAX_WORKER_BYTES]
                )
                self._keep_at_most(MAX_IDLE_WORKERS - 1)
                worker = Worker()
            self._busy.add(worker)
            return worker

    def _retire(self, workers: list[Worker]) -> None:
        for worker in workers:
            self._idle.remove(worker)
            worker.close()

    def _keep_at_most(self, count: int) -> None:
        """Retire extra idle workers. A warmed-up one stays first, then the most recently used."""
        warm = next(filter(_serves_any_code, reversed(self._idle)), None)
        self._retire(sorted(self._idle, key=lambda worker: worker is warm)[::-1][count:])

    def trim(self) -> None:
        """Stop the extra workers that a large job has left."""
        with self._lock:
            self._keep_at_most(MAX_IDLE_WORKERS)

    def release(self, owner: Hashable) -> None:
        """Let go of one report. An idle worker stays only if it can read another's code."""
        with self._lock:
            for worker in [w for w in self._idle if w.excerpt and w.excerpt.owner == owner]:
                worker.excerpt = None
                self._retire([] if _serves_any_code(worker) else [worker])

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._retire(list(self._idle))
            for worker in self._busy:
                worker.kill()
