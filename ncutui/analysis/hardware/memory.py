"""The traffic between the kernel, L1 and shared memory, L2 and DRAM, and its kinds of access."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from ncutui.analysis.hardware.architectures import SECTOR_BYTES
from ncutui.analysis.hardware.loads import busy_pct
from ncutui.analysis.hardware.missing import not_collected
from ncutui.analysis.hardware.parts import Unit
from ncutui.analysis.hardware.readings import OF_PEAK, Readings, finite, product, ratio, total
from ncutui.analysis.hardware.traffic import (
    BULK_READS,
    DRAM_READS,
    DRAM_WRITES,
    L2_READS,
    SHARED_WAVEFRONTS,
)
from ncutui.model import metrics

KERNEL, L1, SHARED, L2, DRAM = "kernel", "l1", "shared", "l2", "dram"
HOST, PEER = "host", "peer"

SCHEMA = {
    **dict.fromkeys(("source", "target"), pl.String()),
    "bytes": pl.Int64(),
    **dict.fromkeys(("bytes_per_second", "pct_of_peak", "hit_pct", "busy_pct"), pl.Float64()),
    "access": pl.String(),
    **dict.fromkeys(("requests", "sectors"), pl.Int64()),
    "sectors_per_request": pl.Float64(),
    "wavefronts": pl.Int64(),
    "wavefronts_per_request": pl.Float64(),
}
_COUNTS = ("bytes", "requests", "sectors", "wavefronts")
_TRAFFIC = ("bytes", "pct_of_peak", "hit_pct")
_Fields = dict[str, Any]

# Each kind of access through L1: whether it reads, and the middle of its counters' names.
_CACHED = {
    "global load": (True, "lsu_mem_global_op_ld"),
    "global store": (False, "lsu_mem_global_op_st"),
    "global atomic": (False, "lsu_mem_global_op_atom"),
    "global reduction": (False, "lsu_mem_global_op_red"),
    "local load": (True, "lsu_mem_local_op_ld"),
    "local store": (False, "lsu_mem_local_op_st"),
    "texture": (True, "tex_mem_texture"),
    "surface load": (True, "tex_mem_surface_op_ld"),
    "surface store": (False, "tex_mem_surface_op_st"),
    "surface atomic": (False, "tex_mem_surface_op_atom"),
    "surface reduction": (False, "tex_mem_surface_op_red"),
}
# Each kind of shared access: whether it reads, its wavefronts' suffix, and its instructions.
_SHARED = {
    "shared load": (
        True,
        "ld",
        ("sass__inst_executed_shared_loads", "smsp__inst_executed_op_ldsm.sum"),
    ),
    "shared store": (
        False,
        "st",
        ("sass__inst_executed_shared_stores", "smsp__inst_executed_op_shared_stsm.sum"),
    ),
    "shared atomic": (False, "atom", ("smsp__inst_executed_op_shared_atom.sum",)),
}
# Bulk copies go between L2 and shared memory, past L1's tags.
_BULK = {
    "bulk load (TMA)": (L2, SHARED, BULK_READS, "ld"),
    "bulk store (TMA)": (SHARED, L2, "l1tex__m_l1tex2xbar_write_bytes_mem_global_op_tma_st", "st"),
}
_L1_HITS, _L2_HITS = "l1tex__t_sector_hit_rate.pct", "lts__t_sector_hit_rate.pct"
_UNITS = {L1: Unit.L1, L2: Unit.L2, DRAM: Unit.DRAM}


def _ends(reads: bool, memory: str) -> _Fields:
    return {"source": memory, "target": KERNEL} if reads else {"source": KERNEL, "target": memory}


def _cached_accesses(readings: Readings) -> Iterator[_Fields]:
    for access, (reads, kind) in _CACHED.items():
        sectors = readings.number(f"l1tex__t_sectors_pipe_{kind}.sum")
        hits = readings.number(f"l1tex__t_sectors_pipe_{kind}_lookup_hit.sum")
        wavefronts = f"l1tex__t_output_wavefronts_pipe_{kind}.sum"
        yield _ends(reads, L1) | {
            "access": access,
            "bytes": product(sectors, SECTOR_BYTES),
            "requests": readings.number(f"l1tex__t_requests_pipe_{kind}.sum"),
            "sectors": sectors,
            "wavefronts": readings.number(wavefronts),
            "pct_of_peak": readings.number(f"{wavefronts}.{OF_PEAK}"),
            "hit_pct": product(ratio(hits, sectors), 100),
        }


def _shared_accesses(readings: Readings) -> Iterator[_Fields]:
    whole = readings.number(f"{SHARED_WAVEFRONTS}.sum")
    known = []
    for access, (reads, kind, instructions) in _SHARED.items():
        # In older reports, software counts the wavefronts of stores.
        names = [
            f"{unit}_data_pipe_lsu_wavefronts_mem_shared_op_{kind}.sum"
            for unit in ("l1tex_", "smsp__sass_l1tex")
        ]
        known.append(readings.number(*names))
        yield _ends(reads, SHARED) | {
            "access": access,
            # Software counts these, and records a false zero where it cannot.
            "requests": total(map(readings.number, instructions)) or None,
            "wavefronts": known[-1],
            "pct_of_peak": readings.number(*(f"{name}.{OF_PEAK}" for name in names)),
        }
    if whole and None not in known:
        rest = max(0, whole - (total(known) or 0))
        busy = readings.number(f"{SHARED_WAVEFRONTS}.sum.{OF_PEAK}")
        yield _ends(True, SHARED) | {
            "access": "shared other",
            "wavefronts": rest,
            "pct_of_peak": product(busy, rest / whole),
        }


def _traffic(readings: Readings, source: str, target: str, *counters: str) -> _Fields:
    def first(suffix: str) -> float | None:
        return readings.number(*(counter + suffix for counter in counters))

    return {
        "source": source,
        "target": target,
        "bytes": first(".sum"),
        "bytes_per_second": first(".sum.per_second"),
        "pct_of_peak": first(f".sum.{OF_PEAK}"),
    }


def _bulk_accesses(readings: Readings) -> Iterator[_Fields]:
    for access, (source, target, counter, kind) in _BULK.items():
        row = _traffic(readings, source, target, counter)
        requests = readings.number(f"smsp__inst_executed_op_tma_{kind}.sum")
        yield row | {
            "access": access,
            "requests": requests,
            "sectors": ratio(row["bytes"], SECTOR_BYTES),
        }


def _links(readings: Readings, cached: list[_Fields]) -> Iterator[_Fields]:
    """Yields a row for each link of the diagram.

    `pct_of_peak` is a share of L1's wavefronts for the links to the kernel, and of the SMs' ports
    between L1 and L2, where `busy_pct` has L2's own side. For DRAM it is a share of the bandwidth
    that reads and writes have together.
    """
    busy = busy_pct(readings)

    def memory(name: str, hits: str = "") -> _Fields:
        # A hit rate is a ratio of counts from several passes, and so it can even be negative.
        return {"hit_pct": finite(readings.values.get(hits)), "busy_pct": busy.get(_UNITS[name])}

    for ends in (_ends(True, L1), _ends(False, L1)):
        parts = [row for row in cached if row["source"] == ends["source"]]
        sums = {name: total(row[name] for row in parts) for name in (*_COUNTS, "pct_of_peak")}
        yield ends | sums | memory(L1, _L1_HITS)
    # The hardware counts shared memory's wavefronts as a whole, in both directions.
    yield _ends(True, SHARED) | {
        "wavefronts": readings.number(f"{SHARED_WAVEFRONTS}.sum"),
        "pct_of_peak": readings.number(f"{SHARED_WAVEFRONTS}.sum.{OF_PEAK}"),
    }
    yield _traffic(readings, L2, L1, L2_READS) | memory(L2, _L2_HITS)
    yield _traffic(readings, L1, L2, "l1tex__m_l1tex2xbar_write_bytes") | memory(L2, _L2_HITS)
    yield _traffic(readings, DRAM, L2, *DRAM_READS) | memory(DRAM)
    yield _traffic(readings, L2, DRAM, *DRAM_WRITES) | memory(DRAM)
    for source, aperture in ((HOST, "sysmem"), (PEER, "peer")):
        name = f"lts__t_sectors_srcunit_tex_aperture_{aperture}_lookup_miss.sum"
        if sectors := readings.number(name, f"sys{name}"):
            yield {"source": source, "target": L2, "bytes": sectors * SECTOR_BYTES}


def _finished(row: _Fields, duration_ns: float | None) -> _Fields:
    if row.get("bytes_per_second") is None:
        row["bytes_per_second"] = product(ratio(row.get("bytes"), duration_ns), 1e9)
    for count in ("sectors", "wavefronts"):
        row[f"{count}_per_request"] = ratio(row.get(count), row.get("requests"))
    return row | {name: round(row[name]) for name in _COUNTS if row.get(name) is not None}


def _measured(rows: list[_Fields], *columns: str) -> list[_Fields]:
    return [row for row in rows if any(row.get(name) is not None for name in columns)]


def memory_table(readings: Readings) -> pl.DataFrame:
    """The links between the memories, and then the kinds of access that the kernel made.

    A link has no `access`. The rows that have one divide up the traffic of the links.
    """
    cached = list(_cached_accesses(readings))
    every_link = list(_links(readings, cached))
    # Nearly every report has the units' loads, but a diagram needs some traffic too.
    links = _measured(every_link, *_TRAFFIC) and _measured(every_link, *_TRAFFIC, "busy_pct")
    accesses = [*cached, *_shared_accesses(readings), *_bulk_accesses(readings)]
    made = [row for row in accesses if any(map(row.get, _COUNTS))]
    duration = readings.number(metrics.DURATION)
    return pl.DataFrame([_finished(row, duration) for row in (*links, *made)], SCHEMA)


def missing_memory(readings: Readings) -> str | None:
    sections = [f"MemoryWorkloadAnalysis{part}" for part in ("", "_Chart", "_Tables")]
    if memory_table(readings)["bytes"].is_null().all():
        return not_collected(readings, "counts of memory traffic", *sections)
    if readings.number("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum") is None:
        return not_collected(readings, "counts by kind of access", sections[-1])
    return None
