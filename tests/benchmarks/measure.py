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
_QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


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


def seconds_of(command):
    start = time.perf_counter()
    subprocess.run(command, check=True, **_QUIET)
    return time.perf_counter() - start


def _watched(command):
    start = time.perf_counter()
    with subprocess.Popen(command, **_QUIET) as process, PeakMemory(process.pid) as peak:
        failed = process.wait()
    return None if failed else Cost(time.perf_counter() - start, peak.megabytes)


def costs_of(commands, runs):
    """By name: the median time of `runs`, or of one run if that is long. None for a failure.

    Watching memory takes processor time, so short commands are timed again without it. They take
    turns, so that a machine whose speed drifts is fair to each.
    """
    costs = {name: _watched(command) for name, command in commands.items()}
    short = [name for name, cost in costs.items() if cost and cost.seconds < _LONG_RUN_SECONDS]
    rounds = [{name: seconds_of(commands[name]) for name in short} for _ in range(runs)]
    for name in short:
        costs[name] = costs[name]._replace(seconds=statistics.median(r[name] for r in rounds))
    return costs
