"""Rows made from kernel-wide counters, for results that have none by instruction."""

from ncutui.analysis.findings.evidence.kernel import Row
from ncutui.analysis.hardware.loads import Values, number
from ncutui.analysis.sass.operands import parse

SECTOR_BYTES = 32

_SECTORS = "l1tex__t_sectors_pipe_lsu_mem_{}_op_{}.sum"
_REQUESTS = "l1tex__t_requests_pipe_lsu_mem_{}_op_{}.sum"
_USED_BYTES = "smsp__sass_average_data_bytes_per_sector_mem_global_op_{}.ratio"
_WAVEFRONTS = "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{}.sum"
_CONFLICTS = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{}.sum"
_THREADS = "smsp__thread_inst_executed_per_inst_executed.ratio"
# A request of the widest type needs this many sectors, so only more are certain to be waste.
_MOST_SECTORS = 16


def rows_from_totals(values: Values, own: bool) -> list[Row]:
    """A row for each kind of access, and one for the other instructions. None has a place."""

    def count(name: str) -> float:
        return number(values, name) or 0

    rows = []
    for operation in ("ld", "st"):
        sectors, requests = (
            count(name.format("global", operation)) for name in (_SECTORS, _REQUESTS)
        )
        used = count(_USED_BYTES.format(operation))
        ideal = sectors * used / SECTOR_BYTES if used else requests * _MOST_SECTORS or sectors
        rows.append(
            Row(
                code=parse(f"{operation.upper()}G R0, [R0]"),
                executed=requests,
                sectors=sectors,
                ideal_sectors=min(sectors, ideal),
            )
        )
        sectors, requests = (
            count(name.format("local", operation)) for name in (_SECTORS, _REQUESTS)
        )
        rows.append(Row(executed=requests, local_sectors=sectors))
        wavefronts = count(_WAVEFRONTS.format(operation))
        ideal = max(wavefronts / 32, wavefronts - count(_CONFLICTS.format(operation)))
        rows.append(Row(executed=ideal, wavefronts=wavefronts, ideal_wavefronts=ideal))
    accesses = sum(row.executed for row in rows)
    rows.append(Row(executed=max(0, count("smsp__inst_executed.sum") - accesses)))
    for row in rows:
        row.own, row.threads = own, row.executed * count(_THREADS)
    return rows
