"""Kills a worker of `ncutui summary` at a random moment, and counts what the summary then says.

python -m tests.benchmarks.killed_workers [--runs N] [--kills N] [REPORT]
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.reports import sample

_SECONDS_BETWEEN_LOOKS = 0.005


def _wait_for_worker(summary, besides=()):
    """A child of this one process, or None once that has ended."""
    while summary.poll() is None:
        with suppress(psutil.Error):
            for child in summary.children():
                if child not in besides and "worker_main" in " ".join(child.cmdline()):
                    return child
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return None


def _summarise(report, delays):
    """All that it printed, how many workers were killed, and for how long it had workers."""
    command = [sys.executable, "-m", "ncutui", "summary", report]
    with tempfile.TemporaryFile("w+") as output:
        summary = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT)
        _wait_for_worker(summary)
        start, killed = time.monotonic(), []
        for delay in delays:
            time.sleep(delay)
            if worker := _wait_for_worker(summary, killed):
                with suppress(psutil.NoSuchProcess):
                    worker.kill()
                    killed.append(worker)
        summary.wait()
        output.seek(0)
        return output.read(), len(killed), time.monotonic() - start


def _outcome(said, usual):
    if said == usual:
        return "the usual answer"
    warned = "crashed (Killed)" in " ".join(said.split()) and "Traceback" not in said
    return "a warning" if warned else "FAILED: a silent difference"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("report", nargs="?", type=Path, default=sample("cases_before"))
    parser.add_argument("--runs", type=int, default=50, help="runs in which a worker dies")
    parser.add_argument("--kills", type=int, default=1, help="with 2, its successor dies too")
    options = parser.parse_args()
    usual, _, seconds = _summarise(options.report, ())
    chance, outcomes = random.Random(0), Counter()
    # A moment that falls after the summary's end kills nothing, and is drawn again.
    for _ in range(4 * options.runs):
        delays = [chance.uniform(0, seconds), *[0] * (options.kills - 1)]
        said, killed, _ = _summarise(options.report, delays)
        if killed:
            outcomes[_outcome(said, usual)] += 1
        if outcomes.total() == options.runs:
            break
    print(f"{outcomes.total()} runs with a killed worker: {dict(outcomes)}")


if __name__ == "__main__":
    main()
