"""A few blocks that run long after the others have ended."""

import math

from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause
from ncutui.analysis.hardware.launch import LAUNCH_NS, USUAL_OCCUPANCY
from ncutui.analysis.hardware.loads import ratio


def find(kernel: Kernel) -> Cause | None:
    shape, waves = kernel.shape, kernel.shape.waves
    if not (waves and shape.active and shape.duration_ns and kernel.rebuildable):
        return None
    expected_pct = (shape.theoretical_pct or 0) * waves / math.ceil(waves) * USUAL_OCCUPANCY
    filled = min(1, ratio(shape.achieved_pct, expected_pct) or 1)
    # Short blocks leave an SM partly empty merely because the next ones take time to start.
    if shape.duration_ns / math.ceil(waves) < 4 * LAUNCH_NS or kernel.uses_tensor_cores:
        filled = 1
    if shape.has_uneven_blocks:
        evidence = (
            f"The average SM has work for only {shape.active:.0%} of the time, though the "
            "number of "
            f"blocks would allow {shape.expected_active:.0%}."
        )
    elif filled < 0.6:
        evidence = (
            f"Occupancy is {shape.achieved_pct:.0f}% where "
            f"{expected_pct / USUAL_OCCUPANCY:.0f}% is possible: most "
            "warps end early, and a few keep their SMs."
        )
    else:
        return None
    text = (
        "Some blocks or warps have far more to do than others. Split the long items, start them "
        "first, or let blocks take small pieces of work from a queue."
    )
    spread = min(1, shape.active / shape.expected_active)
    fix = Fix(load_per_sm=spread, latency_factor=spread * filled)
    return Cause(FindingKind.IMBALANCE, "Uneven blocks", evidence, text, fix)
