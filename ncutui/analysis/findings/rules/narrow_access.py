"""Coalesced accesses that move too few bytes for each thread to keep memory busy."""

from itertools import takewhile

from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Dialect, Kernel, Row, total
from ncutui.analysis.findings.evidence.loads_in_flight import (
    WIDEST_BYTES,
    global_loads,
)
from ncutui.analysis.findings.evidence.totals import SECTOR_BYTES
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, advice, worst_rows
from ncutui.analysis.hardware.launch import WARP_SIZE
from ncutui.analysis.sass.opcodes import Category
from ncutui.model.text import counted

_WORD_BYTES = 4
# With this much in flight for each thread, wider loads hide no more latency.
_ENOUGH_BYTES = 64


def _is_narrow(row: Row) -> bool:
    """In a loop, words are wide enough once it is unrolled."""
    width = row.code.access_bytes or WIDEST_BYTES
    if row.code.entry.category not in (Category.LOAD, Category.STORE) or not row.sectors:
        return False
    full = row.executed * width * WARP_SIZE / SECTOR_BYTES
    contiguous = 0.75 * full <= row.sectors <= full + row.executed
    return contiguous and (width < _WORD_BYTES or (width == _WORD_BYTES and not row.looped))


def find(kernel: Kernel) -> Cause | None:
    if kernel.dialect is Dialect.OPTIX or kernel.uses_tensor_cores or not kernel.has_sass:
        return None
    loads = {load.row: load for load in global_loads(kernel.own)}
    rows = [
        row for row in filter(_is_narrow, kernel.own) if not (row in loads and loads[row].dependent)
    ]
    if not rows:
        return None
    widths = {row: row.code.access_bytes or WIDEST_BYTES for row in rows}
    removed = {}
    for row, width in widths.items():
        room = _ENOUGH_BYTES / loads[row].bytes_in_flight if row in loads else WIDEST_BYTES
        removed[row] = 1 - 1 / max(1, min(WIDEST_BYTES / width, room))
    weights = {row: (row.time or row.executed) * removed[row] for row in rows}
    worst = worst_rows(weights)[0]
    if not worst.looped:
        # Fewer threads also work out their index and their addresses fewer times.
        start = takewhile(lambda row: not (row.sectors or row.looped), kernel.own)
        removed = dict.fromkeys(start, removed[worst]) | removed
    evidence = (
        f"Each thread moves {counted(widths[worst], 'byte')} at a time, where it could move "
        f"{WIDEST_BYTES}. Warps spend {kernel.share(total(rows, 'time'))} of their time on "
        "these accesses."
    )
    text = advice(
        kernel,
        "Let each thread handle several neighbouring elements with one aligned, wide access.",
        cuda="Use a vector type such as float4 or uint4.",
        triton="Use a larger block for each warp, and tl.multiple_of where alignment is not "
        "evident.",
    )
    return Cause(
        FindingKind.NARROW_ACCESS, "Narrow accesses", evidence, text, Fix(removed), weights
    )
