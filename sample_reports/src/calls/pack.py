"""Turns a module's folder from measure.py into a table of times and a small trace of each program.

python pack.py MEASURED PACKED
"""

import json
import lzma
import sys
from collections import defaultdict
from pathlib import Path

READ = ("kernel", "gpu_memcpy", "gpu_memset", "cuda_runtime", "cuda_driver")
QUERIES = ("Get", "IsCapturing", "PeekAt", "Occupancy", "Attribute")


def read(path):
    trace = json.loads(lzma.decompress(path.read_bytes()))
    events = (each for each in trace["traceEvents"] if each["cat"] in READ)
    return trace["deviceProperties"], sorted(events, key=lambda each: each["ts"])


def traced_step_ns(path):
    kernels = [each for each in read(path)[1] if each["cat"] == "kernel"]
    whole_us = max(each["ts"] + each["dur"] for each in kernels) - kernels[0]["ts"]
    return round(1000 * whole_us / (6 if ".none." in path.name else 3))


def small(path):
    """Leaves out the calls that only ask, and rounds the times to 0.1 us."""
    gpus, events = read(path)
    origin, numbers, kept = events[0]["ts"], {}, []
    for event in events:
        if event["cat"].startswith("cuda_") and any(word in event["name"] for word in QUERIES):
            continue
        start, length = round(event.pop("ts") - origin, 1), round(event.pop("dur"), 1)
        arguments = event.pop("args")
        arguments["correlation"] = numbers.setdefault(arguments.pop("correlation"), len(numbers))
        kept.append({**event, "args": arguments, "dur": length, "ts": start})
    # Like events pack better side by side, and a reader sorts them.
    kept.sort(key=lambda each: (each["name"], each["args"].get("grid", [])))
    text = json.dumps({"deviceProperties": gpus, "traceEvents": kept}, separators=(",", ":"))
    return lzma.compress(text.encode(), preset=9 | lzma.PRESET_EXTREME)


def main(measured, packed):
    times = defaultdict(dict)
    for line in (measured / "times.tsv").read_text().splitlines():
        name, column, value = line.split("\t")
        times[name][column] = int(value)
    packed.mkdir(parents=True, exist_ok=True)
    rows = ["program\tedit\tstep_ns\tkernels_ns"]
    for name, own in sorted(times.items()):
        program, edit = name.split(".")
        if (trace := measured / f"{name}.json.xz").exists():
            # Tracing only slows a step, so a timing that took longer was disturbed.
            own["step_ns"] = min(own["step_ns"], traced_step_ns(trace))
        if edit == "none":
            (packed / f"{program}.json.xz").write_bytes(small(trace))
        rows.append(f"{program}\t{edit}\t{own['step_ns']}\t{own.get('kernels_ns', '')}")
    (packed / "times.tsv").write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
