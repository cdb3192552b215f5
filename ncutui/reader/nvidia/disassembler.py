"""Disassembling each function once, ahead of need, and on several cores when the job is large."""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress

from ncutui.model.errors import ReportError
from ncutui.reader.nvidia.code_pieces import INSTRUCTIONS_PER_REQUEST, CodePiece, CodeText
from ncutui.reader.nvidia.pool import WorkerPool
from ncutui.reader.nvidia.quotas import affordable_workers

MAX_WORKERS = affordable_workers()
# Starting a worker costs as much as disassembling this many instructions.
INSTRUCTIONS_WORTH_A_WORKER = 10_000
# Some 40 bytes each. The look-ahead is smaller, so that nothing is dropped before it is used.
CACHED_INSTRUCTIONS, LOOK_AHEAD_INSTRUCTIONS = 600_000, 200_000

# Finds the pieces that one result will need. That reads its modules, so it is put off.
Plan = Callable[[], Iterable[CodePiece]]
_Job = tuple[CodePiece, Future[CodeText]]


class Disassembler:
    """The disassembly of all open reports.

    Only its own threads talk to workers, so a caller that is interrupted leaves nothing half done.
    They exist only while there is work. A failure goes to those who wait, and is not kept.
    """

    def __init__(self, pool: WorkerPool) -> None:
        self._pool = pool
        self._lock = threading.RLock()
        self._texts: OrderedDict[Hashable, tuple[CodeText, int]] = OrderedDict()
        self._cached = 0
        self._portable: dict[Hashable, Hashable] = {}  # where else a piece's text may be
        self._pending: dict[Hashable, _Job] = {}  # queued or with a worker
        self._queue: OrderedDict[Hashable, _Job] = OrderedDict()
        self._awaited: set[Hashable] = set()
        self._unused: dict[Hashable, int] = {}  # fetched ahead, and not yet asked for
        self._plans: deque[tuple[Hashable, Plan]] = deque()
        self._plans_made = self._instructions_planned = 0
        self._threads = 0

    def texts(self, pieces: Sequence[CodePiece]) -> list[CodeText]:
        """The text of these pieces. They are disassembled before any that were only expected."""
        with self._lock:
            futures = list(map(self._enqueue, pieces))
            for piece in reversed(pieces):
                self._unused.pop(piece.key, None)
                key = (piece.key, piece.with_ptx)
                if key in self._pending:
                    self._awaited.add(key)
                if key in self._queue:
                    self._queue.move_to_end(key, last=False)
            self._start_threads()
        return [future.result() for future in futures]

    def expect(self, pieces: Iterable[CodePiece]) -> None:
        """Start on pieces that will be asked for next."""
        with self._lock:
            for piece in pieces:
                self._enqueue(piece)
            self._start_threads()

    def expect_later(self, owner: Hashable, plans: Iterable[Plan]) -> None:
        """Queue work for when nothing else waits, in place of the owner's earlier plans."""
        with self._lock:
            self._plans = deque(plan for plan in self._plans if plan[0] != owner)
            self._plans.extend((owner, plan) for plan in plans)
            self._unused.clear()
            self._start_threads()

    def release(self, owner: Hashable) -> None:
        """Drop the work that was only expected of one report."""
        with self._lock:
            self.expect_later(owner, ())
            self._drop_expected(lambda piece: piece.excerpt.owner == owner)

    def _drop_expected(self, unwanted: Callable[[CodePiece], bool]) -> None:
        for key, (piece, _) in list(self._queue.items()):
            if key not in self._awaited and unwanted(piece):
                del self._queue[key], self._pending[key]

    def _enqueue(self, piece: CodePiece) -> Future[CodeText]:
        key = (piece.key, piece.with_ptx)
        if key in self._pending:
            return self._pending[key][1]
        future: Future[CodeText] = Future()
        if text := self._known(piece):
            future.set_result(text)
        else:
            self._queue[key] = self._pending[key] = (piece, future)
        return future

    def _known(self, piece: CodePiece) -> CodeText | None:
        key = piece.key if piece.key in self._texts else self._portable.get(piece.portable_key)
        if key not in self._texts:
            return None
        self._texts.move_to_end(key)
        text = self._texts[key][0]
        if piece.with_ptx and text.ptx is None:
            return None
        return text if text.start == piece.start else piece.moved_here(text)

    def _remember(self, piece: CodePiece, text: CodeText) -> None:
        if text.ptx is None and piece.key in self._texts:
            return  # What is there may have the PTX too.
        self._cached += len(piece) - self._texts.pop(piece.key, (None, 0))[1]
        self._texts[piece.key] = text, len(piece)
        if (portable := piece.portable_key) is not None:
            self._portable[portable] = piece.key
        while self._cached > CACHED_INSTRUCTIONS:
            self._cached -= self._texts.popitem(last=False)[1][1]
        if len(self._portable) > 2 * len(self._texts):
            self._portable = {k: key for k, key in self._portable.items() if key in self._texts}

    def _has_work(self) -> bool:
        if self._queue and next(iter(self._queue)) in self._awaited:
            return True
        has_room = sum(self._unused.values()) < LOOK_AHEAD_INSTRUCTIONS
        return has_room and bool(self._queue or self._plans)

    def _start_threads(self) -> None:
        if self._threads >= MAX_WORKERS or not self._has_work():
            return
        backlog = sum(piece.work for piece, _ in self._queue.values())
        backlog += len(self._plans) * self._instructions_planned // max(1, self._plans_made)
        while self._threads < min(MAX_WORKERS, 1 + backlog // INSTRUCTIONS_WORTH_A_WORKER):
            threading.Thread(target=self._work, name="disassembler", daemon=True).start()
            self._threads += 1

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._has_work():
                    self._threads -= 1
                    if not (self._threads or self._queue or self._plans):
                        self._pool.trim()
                    return
                batch = self._next_batch()
                plan = self._plans.popleft()[1] if self._plans and not batch else None
            if plan:
                self._follow(plan)
            elif batch:
                self._fetch(batch)

    def _follow(self, plan: Plan) -> None:
        pieces: list[CodePiece] = []
        # Whoever needs this result will meet the same error, and can report it.
        with suppress(Exception):
            pieces = list(plan())
        with self._lock:
            queued = len(self._queue)
            for piece in pieces:
                self._enqueue(piece)
            self._plans_made += 1
            if len(self._queue) > queued:
                self._instructions_planned += sum(piece.work for piece in pieces)
            self._start_threads()

    def _next_batch(self) -> list[_Job]:
        """The first pieces of the queue that one request can hold."""
        batch: list[_Job] = []
        size = 0
        for key, job in list(self._queue.items()):
            # While it was queued, the same piece may have been fetched with its PTX.
            if text := self._known(job[0]):
                del self._queue[key], self._pending[key]
                self._awaited.discard(key)
                job[1].set_result(text)
                continue
            size += len(job[0])
            if batch and (size > INSTRUCTIONS_PER_REQUEST or job[0].excerpt != batch[0][0].excerpt):
                break
            batch.append(self._queue.pop(key))
        return batch

    def _fetch(self, batch: list[_Job]) -> None:
        excerpt = batch[0][0].excerpt
        failure: Exception = ReportError("ncu_report gave an incomplete answer")
        answers = []
        try:
            answers = self._pool.ask(excerpt, "code", *(piece.request() for piece, _ in batch))
        except Exception as error:  # It is raised again in the threads that wait.
            failure = error
        with self._lock:
            for number, (piece, future) in enumerate(batch):
                key = (piece.key, piece.with_ptx)
                if number < len(answers):
                    self._remember(piece, text := CodeText(piece.start, *answers[number]))
                    if key not in self._awaited:
                        self._unused[piece.key] = len(piece)
                    future.set_result(text)
                else:
                    future.set_exception(failure)
                self._awaited.discard(key)
                del self._pending[key]
            if not answers:
                self._drop_expected(lambda piece: piece.excerpt == excerpt)
