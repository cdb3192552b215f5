"""Atomics that queue up on the same addresses, in global or in shared memory."""

from collections.abc import Iterator

from ncutui.analysis.findings.estimate import (
    Fix,
    loads_without_sectors,
    loads_without_wavefronts,
    saving_pct,
)
from ncutui.analysis.findings.evidence.kernel import Kernel, Row, total
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, advice, pressure, worst_rows
from ncutui.analysis.findings.verdict import BUSY_PCT
from ncutui.analysis.hardware.launch import WARP_SIZE
from ncutui.analysis.hardware.loads import Unit, atomics_are_contended
from ncutui.model.units import compact

# What is left of the atomics when each warp or block combines its updates first.
_LEFT = 1 / WARP_SIZE
_LEFT_IF_SCATTERED = 0.5


def _retry_loops(kernel: Kernel) -> Iterator[tuple[Row, list[Row], float]]:
    """Each compare-and-swap that fails often, the loop that repeats it, and the tries it takes."""
    rows = kernel.own
    for at, row in enumerate(rows):
        if row.is_atomic and {"CAS", "CAST"} & set(row.code.modifiers):
            start, end = at, at + 1
            while start and rows[start - 1].executed >= 0.9 * row.executed:
                start -= 1
            while end < len(rows) and rows[end].executed >= 0.9 * row.executed:
                end += 1
            # A long run is the user's own loop, of which the atomic is only a part.
            if start and end - start < 24 and row.executed > 2 * rows[start - 1].executed > 0:
                yield row, list(rows[start:end]), row.executed / rows[start - 1].executed


def _global(kernel: Kernel) -> Cause | None:
    busy = kernel.busy.get(Unit.ATOMICS, 0)
    rows = [row for row in kernel.own if row.is_atomic and row.is_global]
    contended = atomics_are_contended(kernel.values)
    if busy < BUSY_PCT / (1 + contended) or not kernel.own or (kernel.has_sass and not rows):
        return None
    count = f"{compact(total(rows, 'threads'))} atomics" if rows else "The atomics"
    if contended:
        title, left = "Contended atomic", _LEFT
        evidence = f"{count} go to a few addresses, where L2 applies them one at a time."
    else:
        title, left = "Many atomics", _LEFT_IF_SCATTERED
        evidence = f"{count} keep L2's atomic units {busy:.0f}% busy."
    combined = bool(rows) and total(rows, "threads") < 2 * total(rows, "executed")
    text = advice(
        kernel,
        f"Combine the updates within the {'block' if combined else 'warp or block'} first and "
        "apply one atomic for all, or give each block its own copy and merge the copies at "
        "the end.",
        cuda="cub::BlockReduce does the first, and a histogram in shared memory the second.",
        optix="In OptiX, sum in the payload or in a slot for each launch index.",
        triton="Use tl.sum before tl.atomic_add.",
        fortran="A reduction clause does this.",
    )
    loads = (
        loads_without_sectors(kernel, {row: row.sectors * (1 - left) for row in rows})
        if rows
        else {}
    )
    fix = Fix(shortened=dict.fromkeys(rows, 0.8), loads=loads | {Unit.ATOMICS: left})
    weights = {row: row.threads or row.executed for row in rows}
    return Cause(FindingKind.ATOMICS, title, evidence, text, fix, weights)


def _repeated(kernel: Kernel) -> Cause | None:
    """Atomics that the SM itself repeats: for each thread of a conflict, or after each failure."""
    removed: dict[Row, float] = {}
    repeats: dict[Row, float] = {}
    for row in kernel.own:
        if row.is_atomic and row.wavefronts > 2 * row.executed > 0:
            repeats[row] = row.wavefronts / row.executed
            removed[row] = 1 - 1 / repeats[row]
    for row, loop, tries in _retry_loops(kernel):
        repeats[row] = tries
        removed |= dict.fromkeys(loop, 1 - 1 / tries)
    if not repeats:
        return None
    weights = {row: row.executed * repeats[row] for row in repeats}
    worst = worst_rows(weights)[0]
    evidence = (
        f"Threads update the same {'' if worst.is_global else 'shared '}addresses, so a warp needs "
        f"about {repeats[worst]:.0f} turns for each atomic." + pressure(kernel, Unit.L1)
    )
    text = advice(
        kernel,
        "Combine the updates within the warp first, or give each warp its own copy.",
        cuda="Use __shfl_down_sync or cub::WarpReduce.",
        optix="",
    )
    loads = loads_without_wavefronts(kernel, sum(row.wavefronts * n for row, n in removed.items()))
    if worst.is_global:
        loads = loads_without_sectors(kernel, {row: row.sectors * n for row, n in removed.items()})
        loads[Unit.ATOMICS] = _LEFT
    return Cause(
        FindingKind.ATOMICS, "Contended atomic", evidence, text, Fix(removed, loads=loads), weights
    )


def find(kernel: Kernel) -> Cause | None:
    causes = filter(None, (_repeated(kernel), _global(kernel)))
    return max(causes, key=lambda cause: saving_pct(kernel, cause.fix), default=None)
