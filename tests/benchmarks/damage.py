"""Seeded truncations and overwrites, each in a process with limits on time and memory."""

import resource
import subprocess
import time
from collections import Counter

from tests.support.commands import INSTALLED
from tests.support.mutation import damaged

SECONDS, ADDRESS_SPACE = 10, 4 << 30
_COMMANDS = (
    *(
        ["export", "--by", view]
        for view in ("line", "function", "inline", "kernel", "rule", "metric")
    ),
    ["export", "--by", "instruction", "--blame", "-k", "0"],
    ["check"],
)


def _cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))


def _outcome(command, cut):
    try:
        done = subprocess.run(command, capture_output=True, timeout=SECONDS, preexec_fn=_cap_memory)
    except subprocess.TimeoutExpired:
        return "FAILED: too slow"
    if done.returncode not in (0, 1, 2) or b"Traceback" in done.stderr:
        return "FAILED: crashed"
    if cut and b"cut off" not in done.stdout + done.stderr:
        return "FAILED: a cut passed silently"
    return "a clear error" if done.returncode else "a result"


def run(folder, count):
    outcomes, slowest = Counter(), 0.0
    path = folder / "damaged.ncu-rep"
    for seed in range(count):
        data, cut = damaged(seed)
        path.write_bytes(data)
        start = time.perf_counter()
        outcome = _outcome([INSTALLED, *_COMMANDS[seed % len(_COMMANDS)], path], cut)
        slowest = max(slowest, time.perf_counter() - start)
        outcomes[outcome] += 1
        if outcome.startswith("FAILED"):
            print(f"  seed {seed}: {outcome}")
    print(f"{count} damaged reports: {dict(outcomes)}; the slowest took {slowest:.1f} s")
