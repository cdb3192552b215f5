"""Writing records in the Trace Event format, as torch.profiler does."""

import gzip
import json
import socket
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import polars as pl
import pycxxfilt

from ncutui.capture.tracing.optix import with_launches_named
from ncutui.capture.tracing.records import SHAPE, Kind, Records

_CATEGORIES = {
    Kind.KERNEL: "kernel",
    Kind.COPY: "gpu_memcpy",
    Kind.FILL: "gpu_memset",
    Kind.RUNTIME_CALL: "cuda_runtime",
    Kind.DRIVER_CALL: "cuda_driver",
    Kind.RANGE_START: "user_annotation",
}
_EVENTS_AT_ONCE = 20_000
# Each process counts its calls and streams from 1, so each gets so many numbers of its own.
_CALLS, _STREAMS = 1 << 32, 10_000


def demangled(symbol: str) -> str:
    with suppress(ValueError):
        return pycxxfilt.demangle(symbol) or symbol if symbol.startswith("_Z") else symbol
    return symbol


def _event(kind: Kind, symbols: list[str]) -> pl.Expr:
    name, process, lane = pl.col("name"), pl.col("process"), pl.col("lane")
    arguments = {"correlation": pl.col("id") + _CALLS * pl.col("rank")}
    if kind in (Kind.KERNEL, Kind.COPY, Kind.FILL):
        process, lane = pl.col("device"), lane + _STREAMS * pl.col("rank")
        arguments |= {"device": process, "stream": lane}
        if kind is Kind.KERNEL:
            arguments |= {
                "registers per thread": pl.col("registers"),
                "shared memory": pl.col("size"),
                "grid": pl.concat_list(SHAPE[:3]),
                "block": pl.concat_list(SHAPE[3:]),
                "symbol": name.replace_strict(symbols, list(range(len(symbols)))),
            }
            name = name.replace(symbols, list(map(demangled, symbols)))
        else:
            arguments["bytes"] = pl.col("size")
    elif kind is Kind.RANGE_START:
        arguments = {"id": pl.col("id")}
    else:
        name = name.str.replace(r"_v\d{4,}$", "")
    return pl.struct(
        ph=pl.lit("X"),
        cat=pl.lit(_CATEGORIES[kind]),
        name=name,
        pid=process,
        tid=lane,
        ts=(pl.col("start") / 1000).round(3),
        dur=((pl.col("end") - pl.col("start")) / 1000).round(3),
        args=pl.struct(value.alias(key) for key, value in arguments.items()),
    ).struct.json_encode()


def _lines(events: pl.DataFrame, symbols: list[str]) -> Iterator[str]:
    origin = pl.col("start").min()
    events = events.sort("start").with_columns(
        pl.col("start", "end") - origin, rank=pl.col("process").rank("dense").cast(pl.Int64) - 1
    )
    for kind in _CATEGORIES:
        for part in events.filter(pl.col("kind") == kind).iter_slices(_EVENTS_AT_ONCE):
            yield part.select(_event(kind, symbols).str.join(",\n")).item()


def write_trace(
    records: Records, path: Path, was_stopped: bool, only_kernels: bool = False
) -> None:
    """Writes the records as gzipped JSON. `reader/trace_events.py` reads `otherData`."""
    events = with_launches_named(records.events())
    kernels = events.filter(pl.col("kind") == Kind.KERNEL)
    symbols = kernels["name"].unique(maintain_order=True).to_list()
    gpus = records.gpus.select(
        id="device", name="name", computeMajor="id", computeMinor="lane", numSms="size"
    )
    about = {
        "schemaVersion": 1,
        "host_name": socket.gethostname(),
        "deviceProperties": gpus.to_dicts(),
        "otherData": {
            "stopped": was_stopped,
            "launches_left_out": records.launches - len(kernels),
            "symbols": symbols,
        },
    }
    with gzip.open(path, "wt", compresslevel=3, encoding="utf-8") as file:
        file.write(f'{json.dumps(about)[:-1]},\n"traceEvents": [')
        for number, lines in enumerate(_lines(kernels if only_kernels else events, symbols)):
            file.write((",\n" if number else "\n") + lines)
        file.write("\n]}\n")
