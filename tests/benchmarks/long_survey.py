"""Gathers the records of a very long run: `python -m tests.benchmarks.long_survey [LAUNCHES]`."""

import resource
import sys
import tempfile
import time
from pathlib import Path

from ncutui.capture.tracing.records import Records
from ncutui.capture.tracing.trace_json import write_trace
from tests.benchmarks.traces import real_step
from tests.support.traced_program import lines_of, write

_STEPS_IN_A_FILE = 50


def main(launches=10_000_000):
    some = [(it.name, 64, int(1000 * it.us)) for it in real_step()] * _STEPS_IN_A_FILE
    with tempfile.TemporaryDirectory() as folder:
        records, clock, busy = Records(Path(folder)), 10**18, 0
        for first in range(1, launches, len(some)):
            text, clock = lines_of(some, clock, first)
            write(folder, first, text)
            start = time.perf_counter()
            records.read_more()
            busy += time.perf_counter() - start
        start, path = time.perf_counter(), Path(folder, "survey.json.gz")
        write_trace(records, path, was_stopped=False)
        print(
            f"{records.launches:,} launches: read in {busy:.0f} s, written in",
            f"{time.perf_counter() - start:.1f} s, {path.stat().st_size / 1e6:.1f} MB on disk,",
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB of memory",
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
