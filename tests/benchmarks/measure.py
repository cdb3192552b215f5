"""Time, and peak memory summed over a tree of processes."""

import statistics
import subprocess
import threading
import time
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

import psutil

_POLL_SECONDS = 0.02
_LONG_RUN_SECONDS = 10


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


class PeakMemory(AbstractContextManager):
    def __init__(self, pid):
        self.megabytes = 0.0
        self._root = psutil.Process(pid)
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch)
        self._thread.start()

    def _watch(self):
        while not self._done.wait(_POLL_SECONDS):
            with suppress(psutil.Error):
                tree = [self._root, *self._root.children(recursive=True)]
                self.megabytes = max(self.megabytes, sum(p.memory_info().rss for p in tree) / 1e6)

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()


def cost_of(command, runs):
    """The median time of `runs`, or of one run if that is long. None if the command fails."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    start = time.perf_counter()
    with subprocess.Popen(command, **quiet) as process, PeakMemory(process.pid) as peak:
        if process.wait():
            return None
    times = [time.perf_counter() - start]
    if times[0] < _LONG_RUN_SECONDS:
        # Watching memory takes processor time, so short commands are timed again without it.
        times = []
        for _ in range(runs):
            start = time.perf_counter()
            subprocess.run(command, check=True, **quiet)
            times.append(time.perf_counter() - start)
    return Cost(statistics.median(times), peak.megabytes)
