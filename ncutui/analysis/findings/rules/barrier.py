"""Warps that wait at a barrier while a few others of their block still work."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Kernel, Row, total
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, advice, ranked_places, worst_rows
from ncutui.analysis.hardware.loads import ratio
from ncutui.model.text import place

# Work is never shared out perfectly, so some of the wait stays.
_REMOVABLE = 0.8
_SHORT_STEP = 20


def _stretches(rows: Sequence[Row]) -> Iterator[tuple[Row, list[Row]]]:
    """Each barrier, with the instructions since the one before it."""
    since: list[Row] = []
    for at, row in enumerate(rows):
        if row.code.opcode == "BAR":
            if row.looped:
                # A loop's first barrier mostly follows the end of the loop.
                tail = takewhile(lambda each: each.code.opcode != "BAR", rows[at + 1 :])
                is_first = not all(each.looped for each in since)
                since = [each for each in (*since, *(tail if is_first else ())) if each.looped]
            yield row, since
            since = []
        else:
            since.append(row)


def _is_run_by_all(row: Row, barrier: Row) -> bool:
    in_other_loop = row.loop_entries not in (0, barrier.loop_entries)
    if in_other_loop and row.loop_entries < barrier.executed:
        return False
    return row.executed >= barrier.executed and row.executed % (barrier.executed or 1) == 0


def _uneven_share(barrier: Row, before: Sequence[Row]) -> float:
    """Warps that all load and wait alike arrive late by chance, and no sharing of work helps."""
    alike = [row for row in before if _is_run_by_all(row, barrier)]
    return 1 - (ratio(total(alike, "memory_wait"), total(before, "time")) or 0) ** 2


def _spared(barrier: Row, before: Sequence[Row]) -> dict[Row, float]:
    """The share of each instruction up to a barrier that sharing out the work would save."""
    # What one thread does for the whole block, the lanes of its warp could do together.
    spared = {row: _REMOVABLE for row in before if 0 < row.threads < 2 * row.executed}
    by_all = [row for row in before if row.executed >= barrier.executed]
    if len(by_all) > _SHORT_STEP or any(row.sectors for row in before):
        return spared
    # Steps this short are mostly their barrier. In a tree reduction, most warps also have no work.
    working = max((row.ideal_wavefronts for row in before), default=0) / (barrier.executed or 1)
    if 0 < working < 0.5:
        spared |= dict.fromkeys(by_all, _REMOVABLE * (1 - working))
    return spared | {barrier: _REMOVABLE}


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
    spared = {row: share for each in stretches.items() for row, share in _spared(*each).items()}
    fix = Fix(spared, barrier_wait_removed=_REMOVABLE * removable)
    return Cause(
        FindingKind.BARRIER,
        "Waiting at a barrier",
        evidence,
        text,
        fix,
        weights if kernel.sampled else {},
    )
