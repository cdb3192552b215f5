"""A model of a host that feeds one queue of the GPU, which replays traced steps with changes.

What a wait or a slow call costs depends on what the GPU has in its queue meanwhile, so it cannot be
read from the call's duration. A replay with the call and one without it tell.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import polars as pl

from ncutui.model.trace import Trace

# The GPU needs about this long between two kernels that were both in its queue.
QUEUED_GAP_NS = 1000
# Tracing about doubles the time of a launch call.
_UNTRACED_LAUNCH = 0.5
# It also slows the program before the call, by as long as the call but at most by this share.
_AROUND_A_LAUNCH = 1 / 3
# torch.profiler spends about this long on each operator, range or Python call that it records.
_RECORDING_NS = 2000
# The GPU's times are converted to the host's clock, and can be off by this much.
_CLOCK_ERROR_NS = 3000
# The GPU's queue has room for about a thousand small launches, and fewer with long arguments. With
# this many in it, a launch call that takes longer than usual is taken to wait for room.
_DEEP_QUEUE = 100

_ALLOCATES = re.compile(
    r"cu(da)?(Malloc|Free|MemAlloc|MemFree|(Mem)?Host(Alloc|Register|Unregister))(?!.*(Async|Pool))"
    r"|cuMem(Create|Release|Map|Unmap|SetAccess|Address)"
)
FREES = re.compile("Free|Release|Unregister")


class Role(Enum):
    LAUNCH = auto()
    COPY = auto()
    WAIT = auto()
    ALLOCATION = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Job:
    """A kernel, a copy or a fill."""

    latency_ns: float  # for which the GPU was idle between the call and its start
    busy_ns: float  # for which it ran, less the time in which earlier jobs still ran too
    copied_bytes: int = 0
    is_pageable: bool = False
    is_on_device: bool = False  # whether it is a copy within the GPU's memory
    launch: int | None = None  # a kernel's ID


@dataclass(frozen=True)
class Call:
    name: str
    role: Role
    start: int
    thread: int
    host_ns: float  # the program's own time since the call before
    recorded: int  # how many events the profiler recorded in that time
    own_ns: float  # the call's time, less that in which it waited for the GPU
    jobs: tuple[Job, ...]
    # If it waits for the GPU: how many of the latest jobs it does not wait for.
    unawaited: int | None


def with_busy_time(work: pl.DataFrame) -> pl.DataFrame:
    """Adds `free`, when all earlier work had ended, and `busy`, the time that a row adds to it."""
    free = pl.col("end").cum_max().shift(fill_value=0)
    return work.with_columns(free=free, busy=(pl.col("end") - free.clip("start")).clip(0))


def _outermost(calls: pl.DataFrame) -> pl.DataFrame:
    """Merges the driver's calls into the runtime's call that made them."""
    is_outer = pl.col("end") > pl.col("end").cum_max().shift(fill_value=-1)
    outer = pl.col("name", "start", "end").first()
    groups = calls.group_by("thread", is_outer.cum_sum().over("thread").alias("outer"))
    return groups.agg(outer, "correlation").sort("start")


def _role(name: str, jobs: Sequence[Job]) -> Role:
    if "Synchronize" in name:
        return Role.WAIT
    if _ALLOCATES.match(name):
        return Role.ALLOCATION
    if "Memcpy" in name:
        # CUPTI gives an OptiX launch to the call that copies its parameters.
        return Role.COPY if all(job.copied_bytes for job in jobs) else Role.OTHER
    return Role.LAUNCH if jobs and not re.search("Graph|Memset", name) else Role.OTHER


def calls_between(trace: Trace, first: int, stop: int) -> Iterator[Call]:
    """Yields the calls from the one that made launch `first` up to the one that made `stop`.

    Threads that give the GPU no work, such as a watchdog's, are left out.
    """
    correlation, start = pl.col("correlation"), pl.col("start")
    ends_of_range = [trace.kernels["correlation"][launch] for launch in (first, stop)]
    bounds = trace.calls.filter(correlation.is_in(ends_of_range))["start"]
    if len(bounds) < 2:
        return
    calls = trace.calls.filter(start.is_between(bounds[0], bounds[-1], "left"))
    kernels = trace.kernels.with_row_index("launch")
    work = with_busy_time(pl.concat([kernels, trace.copies], how="diagonal").sort("start"))
    work = work.filter(correlation.is_in(calls["correlation"].implode()))
    threads = calls.filter(correlation.is_in(work["correlation"].implode()))["thread"]
    calls = _outermost(calls.filter(pl.col("thread").is_in(threads.implode())))
    marks = pl.concat(
        it["start"] for it in (trace.operators, trace.ranges, trace.python_calls)
    ).sort()
    recorded = marks.search_sorted(calls["start"]).cast(pl.Int64).diff().fill_null(0)
    by_call = defaultdict(list)
    for row in work.iter_rows(named=True):
        by_call[row["correlation"]].append(row)

    giving_work = calls.filter(correlation.list.first().is_in(work["correlation"].implode()))
    usual_ns = giving_work.select((pl.col("end") - start).median()).item() or 0
    # When the host was last in a call, and when the GPU had done each job and all before it.
    returned, done = bounds[0], [0]
    for call, count in zip(calls.iter_rows(named=True), recorded, strict=True):
        rows = [row for each in set(call["correlation"]) for row in by_call[each]]
        jobs = tuple(
            Job(
                max(0, row["start"] - max(call["start"], row["free"])),
                row["busy"],
                row["bytes"] or 0,
                "Pageable" in (row["name"] or ""),
                "DtoD" in (row["name"] or ""),
                row["launch"],
            )
            for row in rows
        )
        for row in rows:
            done.append(max(done[-1], row["end"]))
        name, own_ns, unawaited = call["name"], call["end"] - call["start"], None
        role = _role(name, jobs)
        if role is Role.COPY:
            waits = "Async" not in name or any(job.is_pageable for job in jobs)
        else:
            waits = role is Role.WAIT or (role is Role.ALLOCATION and bool(FREES.search(name)))
        if waits:
            finished = bisect_right(done, call["end"] + _CLOCK_ERROR_NS)
            own_ns = min(own_ns, max(0, call["end"] - done[finished - 1]))
            unawaited = len(done) - finished
            # Before the first job here, it waited for work that is not known.
            own_ns = 0 if finished == 1 and role is Role.WAIT else own_ns
        elif jobs and len(done) - bisect_right(done, call["end"]) >= _DEEP_QUEUE:
            own_ns = min(own_ns, usual_ns)
        host_ns, returned = max(0, call["start"] - returned), max(returned, call["end"])
        yield Call(
            name, role, call["start"], call["thread"], host_ns, count, own_ns, jobs, unawaited
        )
    yield Call("", Role.OTHER, bounds[-1], 0, max(0, bounds[-1] - returned), 0, 0, (), None)


def untraced(call: Call) -> Call:
    """Takes what tracing costs out of a call, and out of the program's time before it."""
    share = _UNTRACED_LAUNCH if call.role is Role.LAUNCH else 1
    around_ns = min(call.own_ns, _AROUND_A_LAUNCH * call.host_ns) * (call.role is Role.LAUNCH)
    around_ns = max(around_ns, _RECORDING_NS * call.recorded)
    return replace(
        call,
        host_ns=max(call.host_ns / 3, call.host_ns - around_ns),
        own_ns=share * call.own_ns,
        jobs=tuple(replace(job, latency_ns=share * job.latency_ns) for job in call.jobs),
    )


def replayed_ns(calls: Sequence[Call]) -> float:
    """Gives the time that the calls take when they repeat. A first round fills the queue."""
    host, done = 0.0, [0.0]
    for _ in range(2):
        began = host, done[-1]
        for call in calls:
            host += call.host_ns
            for job in call.jobs:
                queued = done[-1] + min(job.latency_ns, QUEUED_GAP_NS)
                done.append(max(queued, host + job.latency_ns) + job.busy_ns)
            if call.unawaited is not None:
                host = max(host, done[-1 - call.unawaited])
            host += call.own_ns
    return max(host - began[0], done[-1] - began[1])
