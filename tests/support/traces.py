"""Seeded runs with the shapes that programs have, and traces of them."""

import csv
import gzip
import json
import random
from pathlib import Path
from typing import NamedTuple

from ncutui.model.report import Kind, Result
from ncutui.model.survey import survey_of

TRACES = Path(__file__).parents[2] / "sample_reports/traces"


class Launch(NamedTuple):
    name: str
    us: float
    blocks: int = 1
    stream: int = 7
    is_real: bool = False  # whether it is a part of the program's real work
    gpu: int = 0


def real(launches):
    return [each._replace(is_real=True) for each in launches]


class Program:
    """The parts of a run. A model has layers, with a forward and a backward pass."""

    def __init__(self, seed, layers=None):
        self.random = random.Random(seed)
        layers = layers or self.random.randint(2, 12)
        shared = self.kernels("shared", 4)
        ahead, back = (self.kernels(name, 8) + shared for name in ("ahead", "back"))
        ahead, back = (self.random.sample(each, len(each)) for each in (ahead, back))
        self.forward = [*self.kernels("embed", 2), *ahead * layers, *self.kernels("loss", 3)]
        self.backward = back * layers
        self.optimiser = self.kernels("update", 3) * 2
        self.step = self.forward + self.backward + self.optimiser

    def kernels(self, name, count, us=(5, 200)):
        draw = self.random
        return [
            Launch(f"{name}{number}", draw.uniform(*us), draw.randint(1, 999))
            for number in range(count)
        ]

    def steps(self, least=4, most=25):
        return self.random.randint(least, most)

    def start_up(self):
        filling = self.kernels("fill", self.random.randint(1, 3), (1, 30))
        return self.kernels("once", 30, (1, 30)) + filling * self.random.randint(0, 500)

    def trials(self, winner, renames=False, flushes=True):
        """Times four ways to do a launch. The fastest is the launch itself."""
        rivals = [
            Launch(f"{winner.name}_v{n}" if renames else winner.name, winner.us * n, 1000 * n)
            for n in (2, 3, 4)
        ]
        flush = [Launch("flush", 60, 65536)] * flushes
        count = self.random.randint(30, 150)
        tried = self.random.sample([winner, *rivals], 4)
        return [launch for each in tried for launch in [*flush, each] * count]

    def reshaped(self, step):
        """Gives a step other sizes, for which a library picks some other kernels."""
        size = self.random.randint(1, 64)
        names = {"ahead0": f"ahead0_{size % 5}", "back1": f"back1_{size % 3}"}
        return [
            Launch(names.get(it.name, it.name), it.us * (1 + size / 32), it.blocks * size)
            for it in step
        ]

    def interleaved(self, first, second):
        turns = [0] * len(first) + [1] * len(second)
        self.random.shuffle(turns)
        streams = iter(first), (each._replace(stream=9) for each in second)
        return [next(streams[turn]) for turn in turns]


def _training(it):
    return it.start_up() + real(it.step * it.steps())


def _tuned_in_the_first_step(it):
    tuned = set(it.random.sample(it.step, 4))
    first = []
    for launch in it.step:
        first += it.trials(launch, renames=it.random.random() < 0.5) if launch in tuned else []
        tuned.discard(launch)
        first.append(launch)
    return it.start_up() + first + real(it.step * it.steps())


def _one_tuned_kernel(it, **how):
    (kernel,) = it.kernels("product", 1, (100, 300))
    return it.start_up() + it.trials(kernel, **how) + real([kernel] * it.steps(10, 40))


def _evaluations(it, evaluation):
    rounds, every = it.random.randint(1, 6), it.random.randint(8, 40)
    work = (it.step * every + evaluation) * rounds + it.step * it.random.randint(3, every)
    return it.start_up() + real(work)


def _decoding(it):
    requests = [
        it.kernels("prefill", 1) + it.reshaped(it.forward) + it.forward * it.steps(10, 60)
        for _ in range(it.random.randint(1, 5))
    ]
    work = [launch for request in requests for launch in request]
    return it.start_up() + work[: len(it.forward) + 1] + real(work[len(it.forward) + 1 :])


def _solver(it):
    inner, outer = it.kernels("iterate", 3), it.kernels("advance", 2, (5, 20))
    steps = [outer + inner * it.random.randint(5, 40) for _ in range(it.steps())]
    return it.start_up() + real(launch for step in steps for launch in step)


def _each_step(it, make):
    return it.start_up() + real(launch for number in range(it.steps()) for launch in make(number))


def _warmed_up(it):
    (kernel,) = it.kernels("blur", 1, (500, 900))
    return [kernel._replace(us=2, blocks=1000)] * it.steps(1, 30) + real([kernel] * it.steps(8))


def _two_streams(it):
    collectives = it.kernels("reduce", 2) * 4
    return _each_step(
        it, lambda _: it.forward + it.interleaved(it.backward, collectives) + it.optimiser
    )


def _unrelated_streams(it):
    main, side = it.kernels("main", 3) * 300, it.kernels("side", 2) * 170
    return it.kernels("once", 30, (1, 30)) + real(it.interleaved(main, side))


def _tuned_start(it):
    """Trials outweigh the steps here, so the whole run is no stand-in for them."""
    return it.start_up() + [each for tuned in it.step[2:8] for each in it.trials(tuned)]


def _accumulation_and_evaluations(it):
    step = (it.forward + it.backward) * it.random.randint(2, 8) + it.optimiser
    rounds = [step * it.steps(2, 6) + it.forward * 3 for _ in range(4)]
    return _tuned_start(it) + real(launch for each in rounds for launch in each)


def _tuned_for_each_size(it):
    (kernel,), seen, run = it.kernels("product", 1, (100, 300)), set(), it.start_up()
    for _ in range(it.steps(20, 40)):
        sized = kernel._replace(blocks=it.random.choice([64, 64, 128, 256]))
        trials = [] if sized in seen else it.trials(sized)
        tried = [each._replace(blocks=each.blocks + sized.blocks) for each in trials]
        tried = [sized if each.us == sized.us else each for each in tried]
        run += real(it.forward) + tried + real([sized, *it.backward, *it.optimiser])
        seen.add(sized)
    return run


def _compiled_again(it):
    """Inductor numbers the kernels of each graph anew, and tunes them."""
    first, second = (
        [each._replace(name=f"triton_poi_fused_{each.name}x_{number}") for each in it.step]
        for number in (0, 1)
    )
    trials = [each for tuned in second[2:8] for each in it.trials(tuned)]
    return it.start_up() + real(first * it.steps(8)) + trials + real(second * it.steps(8))


def _sequences(it):
    cell, back = it.kernels("cell", 4), it.kernels("back", 7)
    head, lengths = it.kernels("head", 12), [it.random.randint(5, 80) for _ in range(it.steps(10))]
    steps = [cell * length + head + back * length + it.optimiser for length in lengths]
    return it.start_up() + it.trials(head[0]) + real(each for step in steps for each in step)


def _converging_solver(it):
    inner, outer = it.kernels("iterate", 4, (3, 100)), it.kernels("advance", 6, (500, 3000))
    steps = [outer + inner * max(1, int(200 * 0.8**number)) for number in range(it.steps(15, 50))]
    return it.kernels("assemble", 12, (500, 900)) + real(each for step in steps for each in step)


def _drifting_gpus(it):
    run = _tuned_start(it) + real(it.step * it.steps(10))
    lags = [0, *(it.random.randint(1, 50) for _ in range(3))]
    places = [
        (at + lag * at // len(run), gpu, each)
        for gpu, lag in enumerate(lags)
        for at, each in enumerate(run)
    ]
    return [each._replace(gpu=gpu) for _, gpu, each in sorted(places)]


def _a_lesser_phase(it):
    large = Program(it.random.random(), layers=it.random.randint(5, 12))
    scoring = it.kernels("score", 20) * 6
    count = len(large.step) * 20 * 2 // (5 * len(scoring))
    return it.start_up() + real(large.step * 20) + scoring * count


REPEATING = {
    "accumulation and evaluations": _accumulation_and_evaluations,
    "tuned for each size": _tuned_for_each_size,
    "compiled again": _compiled_again,
    "sequences of any length": _sequences,
    "a solver that converges": _converging_solver,
    "GPUs that drift apart": _drifting_gpus,
    "a lesser phase at the end": _a_lesser_phase,
    "training": _training,
    "tuned in the first step": _tuned_in_the_first_step,
    "one tuned kernel": _one_tuned_kernel,
    "tuned among kernels of other names": lambda it: _one_tuned_kernel(it, renames=True),
    "accumulation": lambda it: (
        it.start_up()
        + real(((it.forward + it.backward) * it.random.randint(2, 8) + it.optimiser) * it.steps())
    ),
    "periodic evaluation": lambda it: _evaluations(it, it.forward * 5),
    "evaluation with kernels of its own": lambda it: _evaluations(it, it.kernels("score", 6) * 9),
    "a last evaluation": lambda it: _training(it) + it.forward * 5,
    "a tail that repeats": lambda it: _training(it) + it.kernels("save", 2, (1, 9)) * 300,
    "changing shapes": lambda it: _each_step(it, lambda _: it.reshaped(it.step)),
    "growing shapes": lambda it: real(
        Launch(name, 20, 1 + n // 16) for n in range(160) for name in ("attend", "project")
    ),
    "a stream for each step": lambda it: _each_step(
        it, lambda number: [each._replace(stream=number % 3) for each in it.step]
    ),
    "two streams": _two_streams,
    "unrelated streams": _unrelated_streams,
    "decoding": _decoding,
    "a solver": _solver,
    "warm-up launches": _warmed_up,
    "no kernel once in a step": lambda it: real(
        sorted(it.kernels("pass", 2) * 2) * it.steps(20, 90)
    ),
    "a short step after a long start": lambda it: (
        it.kernels("seed", 1, (5, 9)) * 3000 + real(it.kernels("relax", 3, (5, 9)) * 500)
    ),
}
NOT_REPEATING = {
    "all different": lambda it: it.kernels("once", 300),
    "in any order": lambda it: it.random.choices(it.kernels("any", it.steps(5, 60)), k=3000),
    "one training step": lambda it: Program(it.random.random(), layers=12).step,
    "two training steps": lambda it: Program(it.random.random(), layers=12).step * 2,
    "a tuned kernel that runs once": lambda it: [*it.trials(once := Launch("product", 99)), once],
    "a benchmark of versions": lambda it: sorted(it.kernels("version", 4, (50, 150)) * 20),
    "one long kernel": lambda it: it.kernels("fill", 1, (1, 5)) * 20 + [Launch("solve", 9000)],
    "a long kernel and its sums": lambda it: [Launch("solve", 9000), *[Launch("sum", 5)] * 6],
}


def surveyed(launches, limit=None):
    """Makes a survey as ncu takes it, without the times of starts."""
    return survey_of(
        (
            Result(
                *(None, number, Kind.KERNEL, it.name, it.name, None, True, round(1000 * it.us)),
                *(None, None, (it.blocks, 1, 1), (128, 1, 1), None, "GPU", f"GPU {it.gpu}"),
                *(str(it.stream), ()),
            )
            for number, it in enumerate(launches)
        ),
        limit,
    )


class Recording:
    """A host that feeds one stream, and the events that a profiler would write. Times are in us."""

    def __init__(self, launch_us=8):
        self.events, self.now, self.gpu_free, self._launch_us = [], 1000.0, 0.0, launch_us

    def event(self, category, name, start, us, **args):
        place = {"pid": 0, "tid": 7} if "stream" in args else {"pid": 100, "tid": 100}
        event = {"ph": "X", "cat": category, "name": name, **place, "ts": round(start, 3)}
        self.events.append({**event, "dur": round(us, 3), "args": args})

    def call(self, name, us, waits=False):
        end = max(self.now, self.gpu_free * waits) + us
        self.event("cuda_runtime", name, self.now, end - self.now, correlation=len(self.events))
        self.now = end + 1

    def _work(self, category, name, us, stream=7, **args):
        start = max(self.now + self._launch_us, self.gpu_free + 1)
        correlation, self.gpu_free = len(self.events) + 1, start + us
        self.event(
            category, name, start, us, device=0, stream=stream, correlation=correlation, **args
        )

    def launch(self, name, us, blocks=1, stream=7, *_):
        self._work("kernel", name, us, stream, grid=[blocks, 1, 1], block=[128, 1, 1])
        self.call("cudaLaunchKernel", self._launch_us)

    def copy(self, size, us, memory="Pageable"):
        self._work("gpu_memcpy", f"Memcpy DtoH (Device -> {memory})", us, bytes=size)
        self.call("cudaMemcpyAsync", 3, waits=memory == "Pageable")

    def save(self, path, gpu="NVIDIA H200", **more):
        gpus = [{"id": 0, "name": gpu, "computeMajor": 9}]
        data = json.dumps({"deviceProperties": gpus, "traceEvents": self.events, **more}).encode()
        path.write_bytes(gzip.compress(data, 1) if path.suffix == ".gz" else data)
        return path


def saved_trace(path, launches, **more):
    recording = Recording()
    for launch in launches:
        recording.launch(*launch)
    return recording.save(path, **more)


def overlap_pct(first, second):
    """Gives the share of their time that two lists of launches spend in the same kernels."""
    shares = [{}, {}]
    for own, launches in zip(shares, (first, second), strict=True):
        whole = sum(each.us for each in launches)
        for each in launches:
            own[each.name, each.blocks] = own.get((each.name, each.blocks), 0) + each.us / whole
    return 100 * sum(min(share, shares[1].get(job, 0)) for job, share in shares[0].items())


def timed_savings():
    """Gives for each sample trace the kind of its cure, and the percentage that this saved."""
    with (TRACES / "timings.tsv").open() as table:
        return {
            row["name"]: (row["kind"], 100 - 100 * float(row["after_us"]) / float(row["before_us"]))
            for row in csv.DictReader(table, delimiter="\t")
        }
