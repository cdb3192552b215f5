"""Times and traces each program, with each of its edits.

    python measure.py FOLDER SECONDS [PATTERN]

PATTERN chooses among names such as `gpt2.pad_dimension`. Each module of programs gets a folder.
Workers build and compile the steps side by side, for at most SECONDS. When all are ready they take
turns, so that a step which is timed has the GPU and the host to itself.
"""

import contextlib
import fcntl
import json
import lzma
import os
import re
import signal
import statistics
import subprocess
import sys
import time
import traceback
from pathlib import Path

WORKERS, EAGER_WORKERS = 15, 6
KEPT = {"device", "stream", "correlation", "grid", "block", "bytes"}
LARGE = "net|gpt2|swin|convnext|mixer|inception|bert|bart|neox|tuned"
folder, seconds, pattern = Path(sys.argv[1]), float(sys.argv[2]), "".join(sys.argv[3:])
marks = folder / "marks"


class TooLate(BaseException):
    pass


def too_late(*_):
    raise TooLate


def wait_for_all(stage, worker, until):
    (marks / f"{stage}.{worker}").touch()
    while len(list(marks.glob(f"{stage}.*"))) < WORKERS and time.time() < until:
        time.sleep(0.1)


@contextlib.contextmanager
def alone():
    with open(marks / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
        torch.cuda.empty_cache()


@contextlib.contextmanager
def attempt(name, tf32):
    torch.set_float32_matmul_precision("high" if tf32 else "highest")
    try:
        yield
    except Exception:
        print(name, traceback.format_exc()[-500:], flush=True)


def run(step, count):
    """Gives the mean time of so many steps, in nanoseconds."""
    torch.cuda.synchronize()
    start = time.perf_counter_ns()
    for _ in range(count):
        step()
    torch.cuda.synchronize()
    return (time.perf_counter_ns() - start) // count


def graphed(step):
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def step_ns(step):
    run(step, 1)
    count = max(2, min(50, 25_000_000 // run(step, 1)))
    return statistics.median(run(step, count) for _ in range(3))


def warmed(make, edit, tries=4):
    """Builds a step and runs it. The other workers can hold all of the memory for a moment."""
    try:
        torch.manual_seed(0)
        with torch.device("cuda"):
            step = make(edit)
        run(step, 3 if edit == "compile_to_graph" else 2)
        return step
    except torch.OutOfMemoryError:
        if not tries:
            raise
    torch.cuda.empty_cache()
    time.sleep(1)
    return warmed(make, edit, tries - 1)


def build(worker):
    def order(task):
        name, edit = task
        is_slow = edit.startswith("compile") or name.startswith("tuned")
        is_blind = PROGRAMS[name][0].__module__ == "blind"
        return is_slow == (worker < EAGER_WORKERS), not (is_blind or re.search(LARGE, name))

    tasks = [(name, edit) for name, (_, edits, _) in PROGRAMS.items() for edit in edits]
    for name, edit in sorted((it for it in tasks if re.search(pattern, ".".join(it))), key=order):
        try:
            (marks / f"{name}.{edit}").touch(exist_ok=False)
        except FileExistsError:
            continue
        make, _, tf32 = PROGRAMS[name]
        with attempt(f"{name}.{edit}", tf32 := tf32 or edit == "allow_tf32"):
            yield f"{name}.{edit}", warmed(make, edit), tf32
        torch.cuda.empty_cache()


def folder_of(name):
    found = folder / PROGRAMS[name.partition(".")[0]][0].__module__
    found.mkdir(exist_ok=True)
    return found


def traced_steps(name):
    return 6 if name.endswith(".none") else 3


def save(name):
    """Writes a trace without what ncutui does not read, and gives the kernels' time in a step."""
    trace = json.loads((marks / f"{name}.json").read_text())
    events = [each for each in trace["traceEvents"] if each["ph"] == "X"]
    for event in events:
        event["args"] = {key: it for key, it in event.get("args", {}).items() if key in KEPT}
    kept = json.dumps({"deviceProperties": trace["deviceProperties"], "traceEvents": events})
    (folder_of(name) / f"{name}.json.xz").write_bytes(lzma.compress(kept.encode(), preset=1))
    kernels_us = sum(it["dur"] for it in events if it["cat"] == "kernel")
    return round(1000 * kernels_us / traced_steps(name))


def record(name, column, value):
    with open(folder_of(name) / "times.tsv", "a") as times:
        print(name, column, value, sep="\t", file=times)


def work(worker, until):
    # Several models in one process must compile as each would alone.
    torch._dynamo.config.recompile_limit = 64
    torch._dynamo.config.automatic_dynamic_shapes = False
    steps = []
    signal.signal(signal.SIGALRM, too_late)
    signal.alarm(max(1, int(until - time.time())))
    with contextlib.suppress(TooLate):
        for each in build(worker):
            steps.append(each)  # noqa: PERF402
    signal.alarm(0)
    print(f"{worker}: {len(steps)} steps, {until - time.time():.0f} s to spare", flush=True)
    wait_for_all("built", worker, until + 80)
    with alone():
        for name, step, tf32 in steps:
            if not name.endswith("cuda_graph"):
                with attempt(name, tf32):
                    record(name, "step_ns", step_ns(step))
    wait_for_all("timed", worker, time.time() + 80)
    # The profiler comes last, since it leaves the host slower. Its first use takes seconds.
    gpu_only, traced = [torch.profiler.ProfilerActivity.CUDA], []
    with torch.profiler.profile(activities=gpu_only):
        torch.zeros(1, device="cuda")
    wait_for_all("started", worker, time.time() + 10)
    with alone():
        for name, step, tf32 in steps:
            if not name.endswith("cuda_graph"):
                with attempt(name, tf32):
                    run(step, 1)
                    with torch.profiler.profile(activities=gpu_only) as profiler:
                        run(step, traced_steps(name))
                    profiler.export_chrome_trace(str(marks / f"{name}.json"))
                    traced.append(name)
    for name in traced:
        record(name, "kernels_ns", save(name))
    wait_for_all("saved", worker, time.time() + 90)
    # A capture that fails can spoil its process.
    with alone():
        for name, step, tf32 in steps:
            if name.endswith("cuda_graph"):
                with attempt(name, tf32):
                    record(name, "step_ns", step_ns(graphed(step)))


if "WORKER" in os.environ:
    import blind  # noqa: F401
    import torch
    import torch._dynamo
    from steps import PROGRAMS

    work(int(os.environ["WORKER"]), float(os.environ["UNTIL"]))
    os._exit(0)
marks.mkdir(parents=True)
os.environ.update(TORCHINDUCTOR_COMPILE_THREADS="1", OMP_NUM_THREADS="1")
os.environ["UNTIL"] = str(time.time() + seconds)
workers = [{**os.environ, "WORKER": str(worker)} for worker in range(WORKERS)]
for process in [subprocess.Popen([sys.executable, *sys.argv], env=each) for each in workers]:
    process.wait()
