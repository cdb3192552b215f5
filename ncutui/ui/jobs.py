"""Background work of which only the latest request matters."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import TypeVar

from textual.message_pump import MessagePump

_Value = TypeVar("_Value")

# This covers a cursor move, and leaves some time between the repeats of a key that is held.
_SECONDS_FOR_A_KEY = 0.02


class StaleError(Exception):
    """Ends a job that a later one has replaced."""


class KeysFirst:
    """Holds background work back while the screen answers a key, as both need the interpreter."""

    def __init__(self) -> None:
        self._until = 0.0

    def key_pressed(self) -> None:
        self._until = time.monotonic() + _SECONDS_FOR_A_KEY

    @property
    def seconds_left(self) -> float:
        return max(0, self._until - time.monotonic())


class Job:
    """A job's link to the screen."""

    def __init__(self, owner: MessagePump, keys: KeysFirst) -> None:
        self._owner, self._keys = owner, keys
        self.stale = Event()

    def pause(self, seconds: float = 0) -> None:
        """Wait for `seconds`, and end the job here if a later one has replaced it."""
        if self.stale.wait(seconds):
            raise StaleError

    def give_way(self) -> None:
        """Wait while the screen answers a key. Work that no key waits for calls this often."""
        self.pause(self._keys.seconds_left)

    def deliver(self, action: Callable[[], object]) -> None:
        """Run `action` on the screen's thread, unless the job is stale by then."""

        def if_wanted() -> None:
            if not self.stale.is_set():
                action()

        self.pause()
        self._owner.call_later(if_wanted)


class LatestJobWorker:
    """One thread. A new job makes the ones before it stale, whether they wait or run."""

    def __init__(self, owner: MessagePump, keys: KeysFirst) -> None:
        self._owner, self._keys = owner, keys
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._job = Job(owner, keys)
        self.keys_may_pass = asyncio.Event()
        self.keys_may_pass.set()

    def start(self, work: Callable[[Job], None]) -> None:
        self.cancel()
        self._job = Job(self._owner, self._keys)
        self._executor.submit(self._run, work, self._job)

    def compute(self, work: Callable[[], _Value], then: Callable[[_Value], object]) -> None:
        """Finish what a key began. Later keys wait for `then`, so that they act on its outcome."""

        def finish(value: _Value) -> None:
            self.keys_may_pass.set()
            then(value)

        self.start(lambda job: job.deliver(partial(finish, work())))
        self.keys_may_pass.clear()

    def cancel(self) -> None:
        self._job.stale.set()
        self.keys_may_pass.set()

    def _run(self, work: Callable[[Job], None], job: Job) -> None:
        try:
            job.pause()
            work(job)
        except StaleError:
            pass
        except BaseException as error:
            # A bug must end the program with its traceback, not vanish in a future.
            if not job.stale.is_set():
                self._owner.call_later(_raise, error)


def _raise(error: BaseException) -> None:
    raise RuntimeError("background work failed") from error
