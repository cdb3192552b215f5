"""Findings about the host: why the GPU is idle in a step, and what each cure would save."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

import polars as pl

from ncutui.analysis.findings.advice.wording import Dialect
from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.findings.remedies.calls import CUDA_GRAPH
from ncutui.analysis.workload import advice
from ncutui.analysis.workload.findings import LONGEST_PLACE, PROFILER_STEP, WorkloadFinding
from ncutui.analysis.workload.replay import (
    FREES,
    QUEUED_GAP_NS,
    Call,
    Job,
    Role,
    replayed_ns,
    untraced,
)
from ncutui.analysis.workload.stretch import Change, Stretch
from ncutui.model.survey import time_of
from ncutui.model.text import counted, cut
from ncutui.model.trace import Trace
from ncutui.model.units import with_prefix

# A cure is worth telling if it saves this share of a step.
_LEAST_SAVING_PCT = 10
# The model fits a program if it replays the traced time within this share.
_MOST_REPLAY_ERROR = 0.25
# Up to this much of the host's time before a launch goes into making that launch, in a framework
# and in other code. A longer time is the program's own work, which a graph does not save.
_FRAMEWORK_LAUNCH_NS, _PLAIN_LAUNCH_NS = 200_000, 20_000
# A graph is launched as a kernel is, so it must hold at least so many to be worth making.
_LEAST_IN_A_GRAPH = 4
# In each step PyTorch needs about this long to check, feed and launch its compiler's graphs.
_CALLING_GRAPHS_NS = 500_000
# From this size on, a copy's time goes into moving its bytes.
_LARGE_COPY_BYTES = 256 << 10
# From pinned memory a copy moves about so many bytes in a nanosecond over PCIe 4, and twice as many
# over PCIe 5, which came with compute capability 9.
_PCIE_4_BYTES_PER_NS, _FIRST_WITH_PCIE_5 = 25, 9


def place_at(trace: Trace, thread: int, time: int) -> tuple[str, str]:
    """Gives the innermost range and the outermost operator at a time. Either can be blank."""
    is_open, is_own = pl.lit(time).is_between("start", "end"), pl.col("thread") == thread
    ranges = trace.ranges.filter(is_open, ~pl.col("name").str.starts_with(PROFILER_STEP))
    inner = ranges.sort(is_own, "start")["name"].last()
    outer = trace.operators.filter(is_open, is_own)["name"].first()
    return cut(str(inner or ""), LONGEST_PLACE), cut(str(outer or ""), LONGEST_PLACE)


def in_words(call: str, nvtx: str, operator: str) -> str:
    """Writes a place such as "`cudaFree` under `aten::empty` in the range `forward`"."""
    words = [f"`{cut(call, LONGEST_PLACE)}`"]
    words += [f"under `{operator}`"] * bool(operator) + [f"in the range `{nvtx}`"] * bool(nvtx)
    return " ".join(words)


def _is_large_copy(call: Call) -> bool:
    return call.role is Role.COPY and any(it.copied_bytes >= _LARGE_COPY_BYTES for it in call.jobs)


def _large_pageable_bytes(call: Call) -> int:
    return _is_large_copy(call) * sum(job.copied_bytes for job in call.jobs if job.is_pageable)


def _could_be_in_a_graph(call: Call) -> bool:
    """Whether a call beside the launches is quick, or only queues a copy or a fill on the GPU."""
    if call.role is Role.COPY:
        return call.unawaited is None and all(job.is_on_device for job in call.jobs)
    return call.role is Role.OTHER and call.own_ns <= _PLAIN_LAUNCH_NS * (1 + len(call.jobs))


class ReplayedSteps:
    """Some steps in a row, as they would run without tracing."""

    def __init__(self, trace: Trace, calls: Sequence[Call], count: int, is_pytorch: bool) -> None:
        self._trace, self._count, self._is_pytorch = trace, count, is_pytorch
        self._calls = list(map(untraced, calls))
        self._whole_ns = replayed_ns(self._calls)

    def _dropped(self, call: Call) -> Call:
        """Takes a call out, and with it the time that a framework needs to make it."""
        host_ns = max(0, call.host_ns - _PLAIN_LAUNCH_NS * self._is_pytorch)
        return replace(call, host_ns=host_ns, own_ns=0, jobs=(), unawaited=None)

    def _each_step(self, calls: Sequence[Call], noun: str) -> str:
        return counted(max(1, round(len(calls) / self._count)), noun)

    def _are_in_most_steps(self, calls: Sequence[Call]) -> bool:
        return 2 * len(calls) > self._count

    def _finding(
        self, kind: str, title: str, causes: Sequence[Call], cured: Sequence[Call], *texts: str
    ) -> Iterator[WorkloadFinding]:
        """Yields a finding if the `cured` calls save enough. `texts` are evidence and advice."""
        saving_ns = self._whole_ns - replayed_ns(cured)
        if (saving_pct := 100 * saving_ns / self._whole_ns) < _LEAST_SAVING_PCT:
            return
        last_step = causes[-max(1, len(causes) // self._count) :]
        places: Counter[tuple[str, str, str]] = Counter()
        for call in last_step[:: 1 + len(last_step) // 32]:
            places[call.name, *place_at(self._trace, call.thread, call.start)] += int(call.own_ns)
        name, nvtx, operator = max(places, key=places.__getitem__)
        # Launches come from many operators, and none of them is the cause.
        where = in_words(name, nvtx, "" if kind == "tiny_launches" else operator)
        evidence, cure = texts
        finding = Finding(
            *(kind, title, None, None, None, None, saving_pct, saving_ns / self._count),
            f"{evidence}, chiefly with {where}.",
            cure,
        )
        is_graph = kind == "tiny_launches"
        if is_graph:
            dialect = Dialect.PYTORCH if self._is_pytorch else Dialect.OTHER
            finding = replace(finding, remedy=CUDA_GRAPH.name, dialect=dialect)
        yield WorkloadFinding(finding, nvtx or None, "", saving_pct, True, is_large=is_graph)

    def saving_pct(self, change: Change, stretch: Stretch, in_graphs: bool = False) -> float:
        """Replays the steps with an edit of their launches, which are those of `stretch`.

        The graphs of PyTorch's compiler hold all launches but the optimiser's.
        """

        def is_left_out(launch: int | None) -> bool:
            if launch is None or launch not in stretch.families:
                return False
            return launch in change.dropped or (
                in_graphs and "multi_tensor" not in stretch[launch].name
            )

        def edited(job: Job) -> Job:
            if job.launch is None or job.launch not in change.times:
                return job
            share = change.times[job.launch] / (time_of(stretch[job.launch]) or 1)
            is_gone = job.launch in change.dropped or not share
            return replace(
                job, busy_ns=share * job.busy_ns, latency_ns=job.latency_ns * (not is_gone)
            )

        # The calls since the launch before are taken to prepare a launch, and share its fate.
        cured, is_dropped = [], False
        for call in reversed(self._calls):
            if call.role is Role.LAUNCH:
                is_dropped = is_left_out(call.jobs[0].launch)
            host_ns, own_ns = call.host_ns, call.own_ns
            framework_ns = min(host_ns, _FRAMEWORK_LAUNCH_NS)
            if call.role is Role.LAUNCH or _could_be_in_a_graph(call):
                host_ns += -framework_ns if is_dropped else (change.host_factor - 1) * framework_ns
                own_ns *= 0 if is_dropped else change.host_factor
            else:
                is_dropped = False
            jobs = tuple(map(edited, call.jobs))
            cured.append(replace(call, host_ns=host_ns, own_ns=own_ns, jobs=jobs))
        cured.reverse()
        new_ns = replayed_ns(cured) + in_graphs * self._count * _CALLING_GRAPHS_NS
        return max(0, 100 - 100 * new_ns / self._whole_ns)

    def findings(self, changes_shape: bool) -> tuple[WorkloadFinding, ...]:
        """Judges the host. The largest saving comes first."""
        found = [
            *self.tiny_launches(changes_shape),
            *self.host_waits(),
            *self.allocation(),
            *self.pageable_copies(),
        ]
        return tuple(sorted(found, key=lambda each: -(each.finding.saving_pct or 0)))

    def tiny_launches(self, changes_shape: bool) -> Iterator[WorkloadFinding]:
        """Replays each series of launches as one graph. No graph can hold a wait."""
        if not (launches := [call for call in self._calls if call.role is Role.LAUNCH]):
            return
        longest = _FRAMEWORK_LAUNCH_NS if self._is_pytorch else _PLAIN_LAUNCH_NS
        usual = min(longest, median(call.host_ns for call in launches))
        cured, breaks, is_in_graph = [], 0, False
        for call in self._calls:
            is_own_work = call.host_ns > longest
            if (call.role is Role.LAUNCH or _could_be_in_a_graph(call)) and is_in_graph:
                jobs = tuple(
                    replace(it, latency_ns=min(it.latency_ns, QUEUED_GAP_NS)) for it in call.jobs
                )
                host_ns = (call.host_ns - usual) * is_own_work
                cured.append(replace(call, host_ns=host_ns, own_ns=0, jobs=jobs))
            else:
                cured.append(call)
            breaks += is_in_graph and call.unawaited is not None
            is_in_graph = call.unawaited is None and (is_in_graph or call.role is Role.LAUNCH)
        if len(launches) < _LEAST_IN_A_GRAPH * breaks:
            return
        yield from self._finding(
            *("tiny_launches", "The GPU waits for launches", launches, cured),
            f"The host makes {self._each_step(launches, 'launch')} in a step, more slowly than the "
            "GPU runs them",
            advice.graph_the_step(self._is_pytorch, changes_shape),
        )

    def host_waits(self) -> Iterator[WorkloadFinding]:
        """Replays the steps without their waits, and without the small copies waited for."""
        waits: list[Call] = []
        cured: list[Call] = []
        latest = None  # the place in `cured` of the last call that gave the GPU work
        for call in self._calls:
            latest = len(cured) if call.jobs else latest
            cured.append(call)
            if call.unawaited is None or call.role is Role.ALLOCATION or latest is None:
                continue
            # A wait for a large copy is a part of that copy.
            if _is_large_copy(cured[latest]):
                continue
            if cured[latest].jobs:
                waits.append(call)
            if cured[latest].role is Role.COPY and latest < len(cured) - 1:
                cured[latest] = self._dropped(cured[latest])
            cured[-1] = self._dropped(call)
        if self._are_in_most_steps(waits):
            yield from self._finding(
                *("host_waits", "The host waits for the GPU", waits, cured),
                f"The GPU runs dry after {self._each_step(waits, 'wait')} in a step",
                advice.PYTORCH_WAIT_LESS if self._is_pytorch else advice.WAIT_LESS,
            )

    def allocation(self) -> Iterator[WorkloadFinding]:
        causes = [call for call in self._calls if call.role is Role.ALLOCATION]
        frees = [call for call in causes if FREES.search(call.name)]
        if self._are_in_most_steps(frees) and len(frees) < len(causes):
            cured = [self._dropped(it) if it.role is Role.ALLOCATION else it for it in self._calls]
            yield from self._finding(
                *("allocation", "Memory is allocated in each step", causes, cured),
                f"A step makes {self._each_step(causes, 'call')} to allocate and free memory",
                advice.PYTORCH_KEEP_MEMORY if self._is_pytorch else advice.KEEP_MEMORY,
            )

    def pageable_copies(self) -> Iterator[WorkloadFinding]:
        rate = _PCIE_4_BYTES_PER_NS * (1 + (self._trace.compute_major >= _FIRST_WITH_PCIE_5))

        def pinned(call: Call) -> Call:
            if not _large_pageable_bytes(call):
                return call
            jobs = tuple(
                replace(job, latency_ns=0, busy_ns=min(job.busy_ns, job.copied_bytes / rate))
                for job in call.jobs
            )
            return replace(call, own_ns=0, jobs=jobs, unawaited=0)

        copies = list(filter(_large_pageable_bytes, self._calls))
        if self._are_in_most_steps(copies):
            size = with_prefix(sum(map(_large_pageable_bytes, copies)) / self._count, "B")
            yield from self._finding(
                *("pageable_copies", "Copies of memory that is not pinned", copies),
                list(map(pinned, self._calls)),
                f"A step copies {size} from or to pageable memory",
                advice.PYTORCH_PIN if self._is_pytorch else advice.PIN,
            )


def replayed_steps(
    trace: Trace, calls: Sequence[Call], steps: int, traced_ns: int, is_pytorch: bool
) -> ReplayedSteps | None:
    """Models the calls of some steps, which took `traced_ns`.

    A program that the model does not fit, such as one with a host thread for each GPU, gets None.
    """
    if not traced_ns or abs(replayed_ns(calls) - traced_ns) > _MOST_REPLAY_ERROR * traced_ns:
        return None
    return ReplayedSteps(trace, calls, steps, is_pytorch)
