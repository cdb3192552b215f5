"""The exports that need all of a report's SASS, and the merged one, beside ncu's source page.

python -m tests.benchmarks.disassembly [--runs N] REPORT...
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from tests.benchmarks.measure import costs_of
from tests.support.commands import INSTALLED
from tests.support.reports import unpacked

EXPORTS = ("--by line --blame", "--by instruction", "--by function --merge")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "plain.ncu-rep")
        for report in options.reports:
            plain.write_bytes(unpacked(report))
            commands = {flags: [INSTALLED, "export", plain, *flags.split()] for flags in EXPORTS}
            if shutil.which("ncu"):
                page = ["--csv", "--page", "source", "--print-source", "cuda,sass"]
                commands["ncu's source page"] = ["ncu", "--import", plain, *page]
            print(report.stem)
            for name, cost in costs_of(commands, options.runs).items():
                print(f"  {name}: {cost or 'failed'}")


if __name__ == "__main__":
    main()
