"""The time and the bytes of each chart: `python -m tests.benchmarks.charts [REPORT [ID]]`."""

import re
import statistics
import sys
import time
from collections import defaultdict

from ncutui.ui.charts.names import TITLES
from tests.support.reports import sample
from tests.support.terminal import Terminal

_RUNS = 5
_SIZE = (200, 50)
_ENVIRONMENT = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LC_ALL": "C.UTF-8"}
_QUIET_SECONDS = 0.4
_BUSY = re.compile("Loading…|Reading|(loading|reading|disassembling) [█░]")


def _cost(terminal, key):
    """Seconds from a key to the last byte of its answer, and how many bytes that has."""
    start = last = time.perf_counter()
    before = len(terminal.received)
    terminal.send(key)
    patience = 10
    while terminal.read(patience):
        last, patience = time.perf_counter(), _QUIET_SECONDS
    return last - start, len(terminal.received) - before


def measure(path, *selection):
    """Each run is a new process, so the first chart includes importing the plotting library."""
    costs = defaultdict(list)
    for _ in range(_RUNS):
        command = (sys.executable, "-m", "ncutui")
        with Terminal(path, *selection, size=_SIZE, command=command, **_ENVIRONMENT) as terminal:
            terminal.until(lambda: "3 Source" in terminal.text and not _BUSY.search(terminal.text))
            # The other launches' findings still arrive, and their bytes are not the chart's.
            terminal.drain(3)
            for key, title in zip("4]]]]]", TITLES.values(), strict=True):
                costs[title].append(_cost(terminal, key))
                assert f"[{title}]" in terminal.text
                if title == "Timeline" and "% of peak" in terminal.text:
                    costs["Timeline, cursor move"].append(_cost(terminal, "l"))
    for title, runs in costs.items():
        seconds, size = map(statistics.median, zip(*runs, strict=True))
        print(f"{title}: {seconds:.3f} s, {size / 1000:.1f} kB")


if __name__ == "__main__":
    report, *result = sys.argv[1:] or (sample("cases_before"), "12")
    measure(report, *(["-k", *result] if result else []))
