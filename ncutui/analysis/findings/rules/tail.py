"""A last wave of blocks that fills only part of the GPU."""

from ncutui.analysis.findings.advice.wording import Dialect
from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.remedies import block_shape, launches, more_threads
from ncutui.analysis.findings.remedies.remedy import Edit
from ncutui.analysis.findings.rule import Applies, Diagnosis, FindingRule, Symptom
from ncutui.analysis.hardware.launch import USUAL_OCCUPANCY
from ncutui.analysis.hardware.readings import ratio

# A library's call with more waves than this is too large to be one of a batch.
_FEW_WAVES = 2


def find(kernel: Kernel) -> Diagnosis | None:
    shape, waves = kernel.shape, kernel.shape.waves
    if not (shape.blocks and shape.sms and waves and shape.active):
        return None
    if not shape.has_tail:
        return None
    at_once = round(shape.blocks / waves) if waves > 1 else shape.sms
    each, left = divmod(shape.blocks, at_once)
    if waves > 1:
        spread_of_blocks = f"run in rounds of {at_once:,}, which leaves {left:,} for the last"
    else:
        spread_of_blocks = (
            f"all run at once, but {left} of the {shape.sms} SMs get {each + 1} and the rest {each}"
        )
    evidence = (
        f"{shape.blocks:,} blocks {spread_of_blocks}. The average SM is idle for "
        f"{1 - shape.active:.0%} of the time."
    )
    spread = max(shape.active, shape.expected_active)
    # A last wave that reaches every SM leaves none idle, but each with too few warps.
    filled = (ratio(shape.achieved_pct, shape.theoretical_pct) or 1) / USUAL_OCCUPANCY
    warps = max(shape.expected_active, spread * min(1, filled)) if waves > 1 else spread
    fix = Fix(load_per_sm=spread, latency_factor=warps)
    edit: Edit | None
    if kernel.dialect is Dialect.CUTLASS:
        edit = more_threads.REMEDY.applied(kernel, more_threads.SPLIT_K, fix)
    elif kernel.rebuildable:
        edit = block_shape.REMEDY.applied(kernel, block_shape.FULL_WAVES, fix, at_once=at_once)
    else:
        edit = None if kernel.family and waves > _FEW_WAVES else launches.in_a_batch(kernel, fix)
    return Diagnosis("Partial last wave", evidence, edit)


RULE = FindingRule(
    kind="tail",
    find=find,
    applies=Applies.ANY_LAUNCH | Applies.DEBUG_BUILD,
    looks_for="The last wave of blocks fills only part of the GPU.",
    chart="timeline",
    symptom=Symptom.LAST_WAVE,
    explains=Symptom.WAITS,
    limiter="tail",
    latent_forms=lambda kernel: [""] if kernel.shape.has_partial_wave else [],
)
