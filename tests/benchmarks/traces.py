"""Scores the analysis of traces, and times long ones: `python -m tests.benchmarks.traces`."""

import gzip
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ncutui.analysis.launches.steady import steady_of
from ncutui.analysis.workload.pace import pace_of
from tests.support.reports import Reports
from tests.support.traces import (
    NOT_REPEATING,
    REPEATING,
    TRACES,
    Launch,
    Program,
    Recording,
    overlap_pct,
    surveyed,
    timed_savings,
)

_LAUNCHES, _RUNS = 250_000, 3
_SEEDS = range(1000, 1020)
_LOAD = "import json, sys; json.load(open(sys.argv[1]))"


def real_step():
    """Takes a step of a real trace, since the length of the names decides much of the time."""
    events = json.loads(gzip.decompress((TRACES / "scheduled.json.gz").read_bytes()))
    kernels = [each for each in events["traceEvents"] if each.get("cat") == "kernel"]
    return [Launch(each["name"], each["dur"]) for each in kernels[: len(kernels) // 3]]


def _runs():
    program = Program(0, layers=40)
    yield "PyTorch's names, 41 launches in a step", real_step()
    yield "short names, 3 launches in a step", program.kernels("relax", 3)
    yield "short names, periodic evaluation", program.step * 30 + program.forward * 5
    inner, outer = program.kernels("iterate", 5), program.kernels("advance", 2)
    steps = (outer + inner * program.random.randint(5, 40) for _ in range(3000))
    yield "short names, a solver", [launch for step in steps for launch in step]
    yield "short names, nothing repeats", program.random.choices(program.step, k=_LAUNCHES)


def _seconds(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def _score_steady_parts():
    for shape, make in REPEATING.items():
        overlaps = []
        for run in map(make, map(Program, _SEEDS)):
            steady, real = steady_of(surveyed(run)), [each for each in run if each.is_real]
            part = [run[each.id] for each in steady.part.results] if steady else run
            overlaps.append(overlap_pct(part, real))
        good = sum(each >= 90 for each in overlaps)
        print(f"{shape}: {good} of {len(_SEEDS)} overlap by 90%, the worst {min(overlaps):.0f}%")
    for shape, make in NOT_REPEATING.items():
        wrong = sum(bool(steady_of(surveyed(make(Program(seed))))) for seed in _SEEDS)
        print(f"{shape}: {wrong} of {len(_SEEDS)} wrongly have a step")


def _score_savings():
    with Reports() as reports:
        for name, (kind, measured) in timed_savings().items():
            pace = pace_of(reports.results(TRACES / f"{name}.json.gz")[0].report.survey)
            found = [f"{it.finding.kind} {it.finding.saving_pct:.0f}%" for it in pace.findings]
            print(f"{name}: {kind} saved {measured:.0f}%; found {', '.join(found) or 'nothing'}")


def _time_summary(label, path):
    times = [
        (_seconds("-c", _LOAD, path), _seconds("-m", "ncutui", "summary", path))
        for _ in range(_RUNS)
    ]
    load, summary = map(min, zip(*times, strict=True))
    size = f"{path.stat().st_size / 1e6:.0f} MB"
    print(f"{label}, {size}: {summary:.2f} s, {summary / load:.1f} times {load:.2f} s")


def _time_summaries():
    with tempfile.TemporaryDirectory() as folder:
        for label, step in _runs():
            recording = Recording()
            for number in range(_LAUNCHES):
                recording.launch(*step[number % len(step)])
            _time_summary(label, recording.save(Path(folder, "trace.json")))
            recording.events = [each for each in recording.events if each["cat"] == "kernel"]
            _time_summary("  without the host's calls", recording.save(Path(folder, "trace.json")))


if __name__ == "__main__":
    _score_steady_parts()
    _score_savings()
    _time_summaries()
