"""A grid with too few blocks to fill the GPU."""

from ncutui.analysis.advice import launch
from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.rule import Applies, Diagnosis, FindingRule, Symptom
from ncutui.analysis.sass.opcodes import Category
from ncutui.model.text import counted

# A grid that fills more than this share of the GPU is left to the other rules.
_FULL_ENOUGH = 0.6


def find(kernel: Kernel) -> Diagnosis | None:
    shape, waves = kernel.shape, kernel.shape.waves
    if not (shape.blocks and shape.sms and waves):
        return None
    # Libraries, tensor kernels and pipelines of copies put few blocks on each SM on purpose.
    copies = any(each.category is Category.COPY for each in kernel.instructions)
    deliberate = kernel.uses_tensor_cores or copies or not kernel.rebuildable
    if not shape.leaves_sms_empty and (deliberate or waves > _FULL_ENOUGH):
        return None
    evidence = (
        f"The grid has {counted(shape.blocks, 'block')} of {counted(shape.threads or 0, 'thread')}"
    )
    if shape.leaves_sms_empty:
        evidence += f", so {shape.sms - shape.blocks} of the {shape.sms} SMs get none."
    else:
        evidence += f", and the GPU has room for {shape.blocks / waves:,.0f} at once."
    if kernel.rebuildable:
        text = kernel.advise(launch.MORE_BLOCKS)
    else:
        text = kernel.advise(launch.LIBRARY_GRID)
    spread = max(shape.active or 0, shape.expected_active)
    fix = Fix(load_per_sm=spread, latency_factor=spread if deliberate else min(spread, waves))
    return Diagnosis("Grid too small", evidence, text, fix, evident=shape.leaves_sms_empty)


RULE = FindingRule(
    kind="small_grid",
    find=find,
    applies=Applies.ANY_LAUNCH | Applies.DEBUG_BUILD,
    looks_for="SMs get no block, or the grid fills under 60% of the GPU",
    estimates="the same work on a full GPU",
    chart="timeline",
    symptom=Symptom.FEW_WARPS,
    makes_moot=Symptom.LAST_WAVE,
    limiter="grid",
)
