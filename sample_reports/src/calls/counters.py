"""Keeps the totals of a report of kernels.py, since the report holds the libraries' code.

python counters.py kernels.ncu-rep counters.json.xz
"""

import csv
import json
import lzma
import subprocess
import sys
from pathlib import Path


def rows(view):
    command = [sys.executable, "-m", "ncutui", "export", sys.argv[1], "--by", view]
    return csv.DictReader(subprocess.check_output(command, text=True).splitlines())


launches = {
    row["id"]: {"call": row["nvtx"], "name": row["kernel"], "metrics": {}} for row in rows("kernel")
}
for row in rows("metric"):
    if row["number"] and row["value"].lstrip("-")[:1].isdigit():
        number = float(row["number"])
        launches[row["id"]]["metrics"][row["metric"]] = int(number) if number % 1 == 0 else number
Path(sys.argv[2]).write_bytes(lzma.compress(json.dumps(list(launches.values())).encode()))
