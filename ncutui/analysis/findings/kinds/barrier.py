"""Warps that wait at a barrier while a few others of their block still work."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from ncutui.analysis.findings.cause import Cause, advice, ranked_places, worst_rows
from ncutui.analysis.findings.counters import Unit, ratio
from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.kernel import Kernel, Row, total
from ncutui.analysis.sass.opcodes import Pipe
from ncutui.model.text import place

# Work is never shared out perfectly, so some of the wait stays.
_REMOVABLE = 0.8
_SHORT_STEP = 16


def _stretches(rows: Sequence[Row]) -> Iterator[tuple[Row, list[Row]]]:
    """Each barrier, with the instructions since the one before it."""
    since: list[Row] = []
    for row in rows:
        if row.code.opcode == "BAR":
            # A loop's first barrier also follows the end of the loop.
            later = rows[rows.index(row) + 1 :] if row.looped else ()
            tail = list(takewhile(lambda each: each.code.opcode != "BAR", later))
            yield row, since + [each for each in tail if each.looped]
            since = []
        else:
            since.append(row)


def _uneven_share(barrier: Row, before: Sequence[Row]) -> float:
    """Warps that all load and wait alike arrive late by chance, and no sharing of work helps."""
    alike = [
        row
        for row in before
        if row.executed >= barrier.executed and row.executed % (barrier.executed or 1) == 0
    ]
    return 1 - (ratio(total(alike, "memory_wait"), total(before, "time")) or 0) ** 2


def _idle_steps(barrier: Row, before: Sequence[Row]) -> dict[Row, float]:
    """The instructions of a short step, as in a tree reduction, that most warps run for nothing."""
    working = max((row.ideal_wavefronts for row in before), default=0) / (barrier.executed or 1)
    by_all = [row for row in before if row.executed >= barrier.executed]
    if not 0 < working < 0.5 or len(by_all) > _SHORT_STEP or any(row.sectors for row in before):
        return {}
    return dict.fromkeys([barrier, *by_all], _REMOVABLE * (1 - working))


def find(kernel: Kernel) -> Cause | None:
    if kernel.uses_tensor_cores or not kernel.has_stalls:
        return None
    stretches = {row: before for row, before in _stretches(kernel.own) if row.barrier_wait}
    weights = {row: row.barrier_wait * _uneven_share(row, stretches[row]) for row in stretches}
    removable = sum(weights.values())
    if not stretches:
        # Without SASS the samples stay just after the barrier, and their cause is unknown.
        weights = {row: row.barrier_wait for row in kernel.own if row.barrier_wait}
        others = kernel.time - total(kernel.rows, "barrier_wait")
        loading = ratio(total(kernel.rows, "memory_wait"), others) or 0
        removable = sum(weights.values()) * (1 - loading**2)
    if not removable:
        return None
    evidence = (
        f"Warps spend {kernel.share(total(weights, 'barrier_wait'))} of their time at barriers."
    )
    worst = worst_rows(weights)[0]
    late = {row: row.time for row in stretches.get(worst, ()) if row.executed != worst.executed}
    if late:
        (_, file, line), _ = ranked_places(late)[0]
        evidence += (
            f" Those that they wait for are mostly at {place(file, line)}." if file and line else ""
        )
    text = advice(
        kernel,
        "Share the work before the barrier among all warps, use fewer barriers, or use smaller "
        "blocks, so that other blocks can run meanwhile.",
        cuda="For a sum, use warp shuffles or cub::BlockReduce.",
        triton="Reductions across warps need barriers: try a lower num_warps.",
    )
    idle = {row: share for each in stretches.items() for row, share in _idle_steps(*each).items()}
    requests = {row: row.executed for row in kernel.rows if row.code.entry.pipe is Pipe.LSU}
    spared = ratio(sum(n * idle.get(row, 0) for row, n in requests.items()), sum(requests.values()))
    fix = Fix(
        idle, loads={Unit.L1: 1 - (spared or 0) / 2}, barrier_wait_removed=_REMOVABLE * removable
    )
    return Cause(
        FindingKind.BARRIER,
        "Waiting at a barrier",
        evidence,
        text,
        fix,
        weights if kernel.sampled else {},
    )
