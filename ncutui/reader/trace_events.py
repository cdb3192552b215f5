"""Reading the Trace Event format, with the categories and arguments that torch.profiler writes."""

import gc
import gzip
import io
import json
import re
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import Any

import polars as pl
from polars.exceptions import PolarsError

from ncutui.model.errors import ReportError
from ncutui.model.names import INTERNAL_NAME, OPTIX_LAUNCH
from ncutui.model.origins import OriginRules
from ncutui.model.report import Kind, Optix, Report, Result, Survey
from ncutui.model.survey import survey_of
from ncutui.model.text import visible
from ncutui.model.trace import Trace
from ncutui.reader.binary.symbols import is_optix_symbol, readable, signature
from ncutui.reader.format.storage import PlainStorage

MAX_TRACE_BYTES = 1 << 30

_Event = dict[str, Any]

# PyTorch wrote the capitalised ones before version 1.13.
_CATEGORIES = {
    "kernels": ("kernel", "Kernel"),
    "copies": ("gpu_memcpy", "gpu_memset", "Memcpy", "Memset"),
    "calls": ("cuda_runtime", "cuda_driver", "Runtime"),
    "ranges": ("user_annotation",),
    "operators": ("cpu_op", "Operator"),
    "python_calls": ("python_function",),
}
_GZIP_MAGIC = b"\x1f\x8b"
_GNU_LAMBDA = re.compile(r"\{lambda(\([^{}]*\))#(\d{1,9})\}")


def _too_large(verb: str) -> ReportError:
    limit = f"{MAX_TRACE_BYTES / 2**30:g} GiB"
    return ReportError(f"it {verb} than the limit of {limit} for a trace; trace fewer steps")


def _document(storage: PlainStorage) -> Any:
    if storage.holds(MAX_TRACE_BYTES + 1):
        raise _too_large("is larger")
    data = storage.read(0, MAX_TRACE_BYTES)
    try:
        if data.startswith(_GZIP_MAGIC):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_TRACE_BYTES + 1)
        if len(data) > MAX_TRACE_BYTES:
            raise _too_large("unpacks to more")
        if not data or data.isspace():
            raise ReportError("the file is empty")
        # PyTorch does not escape the control characters in a name.
        return json.loads(data, strict=False)
    except (EOFError, OSError, zlib.error) as error:
        raise ReportError(f"the compressed data is cut off or damaged ({error})") from None
    except (ValueError, RecursionError) as error:
        raise ReportError(f"it is cut off, damaged or not JSON ({error})") from None
    except MemoryError:
        raise ReportError("there is too little memory to read it; trace fewer steps") from None


def _by_category(document: Any) -> dict[str, list[_Event]]:
    """Sorts the events that have a duration into their categories, each in order of time."""
    events = document.get("traceEvents") if isinstance(document, dict) else document
    if not isinstance(events, list) or not all(isinstance(each, dict) for each in events):
        raise ReportError("it is JSON, but no trace: it has no list of `traceEvents`")
    found: dict[str, list[_Event]] = {name: [] for name in _CATEGORIES}
    lists = {category: found[name] for name in found for category in _CATEGORIES[name]}
    for event in events:
        if (own := lists.get(event.get("cat"))) is not None and event.get("ph") == "X":
            own.append(event)
    if not found["kernels"]:
        raise ReportError(
            "it holds no kernels; torch.profiler records them with `ProfilerActivity.CUDA`"
        )
    for own in found.values():
        own.sort(key=itemgetter("ts"))
    return found


def _frame(events: Sequence[_Event], origin: float, *columns: str) -> pl.DataFrame:
    """Builds a frame of `model.trace`. Polars raises for a value of the wrong type."""

    def column(name: str) -> pl.Series:
        if name == "name":
            names = pl.Series(name, [each["name"] for each in events], pl.String).fill_null("")
            return names.replace({it: visible(it) for it in names.unique() if visible(it) != it})
        if name == "thread":
            threads = [hash((each.get("pid"), each.get("tid"))) for each in events]
            return pl.Series(name, threads, pl.Int64)
        return pl.Series(name, [each.get("args", {}).get(name) for each in events], pl.Int64)

    start, duration = (
        (1000 * (pl.Series(list(map(itemgetter(key), events)), dtype=pl.Float64) - zero))
        .round()
        .cast(pl.Int64)
        for key, zero in (("ts", origin), ("dur", 0))
    )
    if start.has_nulls() or duration.has_nulls():
        raise ValueError("a time is null")
    return pl.DataFrame(
        [start.alias("start"), (start + duration).alias("end"), *map(column, columns)]
    )


def _open_ranges(ranges: Iterable[tuple[int, int, str]]) -> Callable[[int], tuple[str, ...]]:
    """Makes a function that gives the ranges that are open at a time, the outermost first."""
    ranges = sorted(ranges, key=lambda each: (each[0], -each[1]))
    edges = [(time, number) for number, each in enumerate(ranges) for time in each[:2]]
    times: list[int] = []
    stacks: list[tuple[str, ...]] = [()]
    names: dict[int, str] = {}
    for time, number in sorted(edges):
        if names.pop(number, None) is None:
            names[number] = ranges[number][2]
        times.append(time)
        stacks.append(tuple(names.values()))
    return lambda time: stacks[bisect_right(times, time)]


def _nvtx(trace: Trace, host_events: Iterable[_Event]) -> list[tuple[str, ...]]:
    """Gives the ranges around each launch's call.

    A framework may launch from a thread that has no range of its own, and then those of its whole
    process count.
    """
    if trace.ranges.is_empty():
        return [()] * trace.kernels.height
    threads = {(each.get("pid"), each.get("tid")) for each in host_events}
    process_of = {hash(thread): thread[0] for thread in threads}
    by_thread, by_process = defaultdict(list), defaultdict(list)
    for start, end, name, thread in trace.ranges.iter_rows():
        by_thread[thread].append((start, end, name))
        by_process[process_of[thread]].append((start, end, name))
    own = {thread: _open_ranges(by_thread[thread]) for thread in process_of}
    shared = {process: _open_ranges(by_process[process]) for process in set(process_of.values())}
    calls = trace.calls.select("correlation", "start", "thread").unique("correlation", keep="first")
    calls = trace.kernels.select("correlation").join(
        calls, "correlation", "left", maintain_order="left"
    )
    return [
        () if time is None else own[thread](time) or shared[process_of[thread]](time)
        for _, time, thread in calls.iter_rows()
    ]


def _as_in_a_report(name: str) -> str:
    """Respells what GNU's demangler wrote as ours does, so that a kernel has one name in both."""

    def respelt(found: re.Match[str]) -> str:
        return f"'lambda{int(found[2]) - 2 if int(found[2]) > 1 else ''}'{found[1]}"

    count = 1
    while count:
        name, count = _GNU_LAMBDA.subn(respelt, name)
    return re.sub(r"(?<=>) (?=>)", "", name)


def _launches(
    events: Sequence[_Event],
    trace: Trace,
    ranges: Sequence[tuple[str, ...]],
    gpus: dict[Any, str],
    symbols: Sequence[str],
    report: Report,
    rules: OriginRules,
) -> Iterator[Result]:
    """Makes the results. In a trace of our own, each kernel has the number of its mangled name."""

    @cache
    def named(written: str, number: int | None) -> dict[str, Any]:
        symbol = _as_in_a_report(visible(written)) if number is None else visible(symbols[number])
        is_optix = symbol == OPTIX_LAUNCH or is_optix_symbol(symbol)
        name, is_build = readable(symbol, is_optix), symbol == INTERNAL_NAME
        result = Result(
            report=report,
            id=0,
            kind=Kind.KERNEL,
            name=name,
            full_name=signature(symbol),
            optix=Optix.LAUNCH if is_optix else Optix.BUILD if is_build else None,
            has_user_code=not is_build and rules.runs_user_code(name),
            duration_ns=None,
            samples=None,
            interval_cycles=None,
            grid=(),
            block=(),
            sub_launches=None,
            device="",
            process="",
            stream="",
            nvtx=(),
            symbol=symbol,
        )
        return vars(result)

    @cache
    def shared(name: str, symbol: Any, gpu: Any, stream: Any, *sizes: Any) -> dict[str, Any]:
        grid, block = (tuple(map(int, size)) for size in sizes)
        stream = "" if stream is None else visible(str(stream))
        place = {"device": gpus.get(gpu, ""), "stream": stream}
        place["process"] = visible(f"GPU {gpu}") if len(used) > 1 else ""
        return {**named(name, symbol), **place, "grid": grid, "block": block}

    arguments = [event.get("args", {}) for event in events]
    used = {each.get("device") for each in arguments}
    times = trace.kernels["start"].to_list(), trace.kernels["end"].to_list()
    rows = zip(events, arguments, *times, ranges, strict=True)
    for number, (event, args, start, end, nvtx) in enumerate(rows):
        if end < start:
            raise ValueError("a kernel's duration is negative")
        sizes = tuple(args.get("grid", ())), tuple(args.get("block", ()))
        about = args.get("symbol") if symbols else None, args.get("device"), args.get("stream")
        fields = shared(event["name"], *about, *sizes).copy()
        fields.update(id=number, start_ns=start, duration_ns=end - start, nvtx=nvtx)
        # A frozen class sets its fields one by one, which would take longer than parsing the file.
        launch = object.__new__(Result)
        object.__setattr__(launch, "__dict__", fields)
        yield launch


def _survey(document: Any, report: Report, rules: OriginRules) -> Survey:
    events = _by_category(document)
    about = document if isinstance(document, dict) else {}
    gpus = about.get("deviceProperties") or []
    ours = other if isinstance(other := about.get("otherData"), dict) else {}
    origin = min(own[0]["ts"] for own in events.values() if own)
    trace = Trace(
        kernels=_frame(events["kernels"], origin, "correlation"),
        copies=_frame(events["copies"], origin, "name", "correlation", "bytes"),
        calls=_frame(events["calls"], origin, "name", "correlation", "thread"),
        ranges=_frame(events["ranges"], origin, "name", "thread"),
        operators=_frame(events["operators"], origin, "name", "thread"),
        python_calls=_frame(events["python_calls"], origin),
        host=visible(about.get("host_name") or ""),
        compute_major=min((int(gpu.get("computeMajor", 0)) for gpu in gpus), default=0),
        sms=min((int(gpu.get("numSms", 0)) for gpu in gpus), default=0),
        was_stopped=bool(ours.get("stopped")),
        launches_left_out=int(ours.get("launches_left_out", 0)),
    )
    names = {gpu.get("id"): visible(gpu.get("name", "")) for gpu in gpus}
    ranges = _nvtx(trace, chain(events["ranges"], events["calls"]))
    symbols = ours.get("symbols", ())
    launches = _launches(events["kernels"], trace, ranges, names, symbols, report, rules)
    return survey_of(launches, None, trace)


@contextmanager
def _without_collections() -> Iterator[None]:
    """Pauses the garbage collector, which would walk the growing heap of events many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def read_trace(storage: PlainStorage, report: Report, rules: OriginRules) -> Survey:
    """Reads a whole trace. Its launches belong to `report`, in the order of their start."""
    try:
        with _without_collections():
            return _survey(_document(storage), report, rules)
    except KeyError as error:
        raise ReportError(f"it is damaged: an event lacks its {error}") from None
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError, PolarsError):
        raise ReportError("it is damaged: a name, a time or a size is not valid") from None
