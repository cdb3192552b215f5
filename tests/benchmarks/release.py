"""This checkout side by side with an earlier commit, on the work that has a target."""

import argparse
import compileall
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks import screen
from tests.benchmarks.measure import seconds_of
from tests.support.reports import ROOT, sample, unpacked


def command_of(commit, folder):
    """Runs that commit, or this checkout, on this environment's libraries and from bytecode."""
    folder.mkdir()
    if commit:
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", commit, "ncutui"])
    else:
        archive = subprocess.check_output(["tar", "-C", ROOT, "-c", "ncutui"])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    compileall.compile_dir(folder, quiet=1)
    return ["env", f"PYTHONPATH={folder}", sys.executable, "-P", "-m", "ncutui"]


def works(large, folder):
    """By name: what takes a command and gives seconds."""

    def plain(path):
        (copy := folder / f"{path.stem}.ncu-rep").write_bytes(unpacked(path))
        return copy

    def run(*arguments):
        return lambda command: seconds_of([*command, *arguments])

    optix, cases = sample("optix_pathtracer"), sample("cases_before")
    solver = large / "solver.ncu-repz"
    wide, train_step = (plain(large / f"{name}.ncu-repz") for name in ("wide", "train_step"))
    return {
        "summary of solver 2": run("summary", solver, "-k", "2"),
        "summary of the OptiX sample": run("summary", optix),
        "summary of train_step": run("summary", train_step),
        "findings on screen, cases_before": partial(screen.seconds_to, "findings", cases),
        "first rows, cases_before": partial(screen.seconds_to, "first rows", cases),
        "first rows, train_step": partial(screen.seconds_to, "first rows", train_step),
        "cursor move while SASS loads, wide": partial(screen.move_while_loading, wide),
        "train_step by kernel": run("export", train_step, "--by", "kernel"),
        "wide by line": run("export", wide, "--by", "line"),
    }


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks.release", description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("large", type=Path, help="a folder with solver, wide and train_step")
    parser.add_argument("--runs", type=int, default=7, help="of which the median counts")
    parser.add_argument("--only", default="", help="the work with this in its name")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        commands = command_of(options.commit, folder / "old"), command_of(None, folder / "new")
        for title, measure in works(options.large, folder).items():
            if options.only in title:
                # The two take turns, so that a machine whose speed drifts is fair to both.
                rounds = [list(map(measure, commands)) for _ in range(options.runs)]
                old, new = map(statistics.median, zip(*rounds, strict=True))
                print(f"{title}: {old:.3f} s, now {new:.3f} s, {old / new:.2f} times as fast")


main()
