"""Warps that run instructions with many of their threads idle."""

import math

from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Kernel, Row, total
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, advice, ranked_places, worst_rows
from ncutui.analysis.hardware.launch import WARP_SIZE
from ncutui.model.text import place

# Above this share of busy threads, regrouping the work costs more than it gains.
_MOSTLY_BUSY = 0.8


def _is_lone_access(row: Row) -> bool:
    return bool(row.code.entry.space) and not row.looped and row.threads < 1.5 * row.executed


def find(kernel: Kernel) -> Cause | None:
    # A block that is no whole number of warps is a matter of the launch's shape.
    size = kernel.shape.threads if kernel.shape.blocks else None
    lanes = size / math.ceil(size / WARP_SIZE) if size else WARP_SIZE
    idle = {
        row: 1 - row.threads / (lanes * row.executed)
        for row in kernel.own
        if 0 < row.threads < _MOSTLY_BUSY * lanes * row.executed
    }
    # One thread that stores a result for all is no divergence to cure.
    idle = {row: share for row, share in idle.items() if not _is_lone_access(row)}
    if not idle or kernel.uses_tensor_cores:
        return None
    weights = {row: row.executed * share for row, share in idle.items()}
    evidence = (
        f"{total(idle, 'executed') / kernel.executed:.0%} of all instructions "
        f"run with {total(idle, 'threads') / total(idle, 'executed'):.1f} of {WARP_SIZE} "
        "threads on average."
    )
    branch = max(kernel.own, key=lambda row: row.divergent_branches)
    splits = branch.divergent_branches and branch.file and branch.line
    # Where the idle threads are spread over many lines, the branch is the one to change.
    scattered = ranked_places(weights)[0][1] < 0.15 * sum(weights.values())
    if splits and scattered:
        evidence += " Warps split most often here."
        weights = {branch: 1}
    elif splits and branch.place != worst_rows(weights)[0].place:
        evidence += f" Warps split most often at {place(branch.file or '', branch.line or 0)}."
    text = advice(
        kernel,
        "Arrange the work so that the threads of a warp take the same path and loop equally long: "
        "sort or group it by case, or branch on something that a whole warp shares.",
        optix="Shader execution reordering (optixReorder) does this on GPUs that have it.",
    )
    # Regrouped threads still load what they loaded before, so only half of that wait goes.
    removed = {row: share / 2 if row.sectors else share for row, share in idle.items()}
    return Cause(FindingKind.DIVERGENCE, "Divergent threads", evidence, text, Fix(removed), weights)
