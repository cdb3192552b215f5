"""A program that writes the records that the tracer would, for launches in a JSON file.

    traced_program.py LAUNCHES [forever | wait | CODE]

A launch is [symbol, blocks, nanoseconds]. With `forever` they repeat without end, with `wait` the
program then does nothing, and else it exits with the code.
"""

import json
import os
import sys
import time
from itertools import count
from pathlib import Path

GAP_NS = 2000


def line(kind, start, end, number, name, lane=7, blocks=0, process=1):
    fields = [kind, process, start, end, number, 0, lane, 0, 32, blocks, 1, 1, 32, 1, 1, name]
    return "\t".join(map(str, fields)) + "\n"


def lines_of(launches, clock=10**18, first=1):
    """Gives the records, and the time after them."""
    lines = []
    for number, (symbol, blocks, nanoseconds) in enumerate(launches, first):
        lines.append(line("R", clock, clock + 1000, number, "cudaLaunchKernel_v7000", lane=1))
        clock += GAP_NS + nanoseconds
        lines.append(line("K", clock - nanoseconds, clock, number, symbol, blocks=blocks))
    return "".join(lines), clock


def write(folder, number, text, process=1):
    part = Path(folder, f"{number:010}-{process}.part")
    part.write_text(text)
    part.rename(part.with_suffix(".tsv"))


def main(path, then="0"):
    if not (folder := os.getenv("NCUTUI_RECORDS")):
        return 0
    launches, clock = json.loads(Path(path).read_text()), 10**18
    write(folder, 0, "G\t1\t0\t0\t9\t0\t0\t132" + "\t0" * 7 + "\tNVIDIA H200\n")
    for turn in count(1) if then == "forever" else [1]:
        text, clock = lines_of(launches, clock, turn * len(launches))
        write(folder, turn, text)
        time.sleep(0.01)
    Path("up").touch()
    time.sleep(600 * (then == "wait"))
    return int(then)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
