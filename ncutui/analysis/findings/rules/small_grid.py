"""A grid with too few blocks to fill the GPU."""

from ncutui.analysis.findings.advice.wording import Dialect
from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.remedies import block_shape, launches, more_threads, warp_per_item
from ncutui.analysis.findings.remedies.remedy import Edit, best_of
from ncutui.analysis.findings.rule import Applies, Diagnosis, FindingRule, Symptom
from ncutui.analysis.hardware.relaunch import Relaunch
from ncutui.analysis.sass.opcodes import Category
from ncutui.model.text import counted

# A grid that fills more than this share of the GPU is left to the other rules.
_FULL_ENOUGH = 0.6
# A library's calls are worth batching if so many of them would fit side by side.
_WORTH_A_BATCH = 2


def _edit(kernel: Kernel, is_deliberate: bool) -> Edit | None:
    to_every_sm = (kernel.shape.sms or 1) / (kernel.shape.blocks or 1)
    if kernel.dialect is Dialect.CUTLASS:
        return more_threads.of_unseen_loops(kernel, more_threads.SPLIT_K, to_every_sm)
    if not kernel.rebuildable:
        # A library leaves a few SMs out on purpose, as where its clusters do not divide them.
        if to_every_sm < _WORTH_A_BATCH:
            return None
        fix = Fix(launch=Relaunch(threads=to_every_sm))
        return launches.in_a_batch(kernel, fix)
    if is_deliberate:
        return more_threads.of_unseen_loops(kernel, more_threads.SMALLER_PARTS, to_every_sm)
    return best_of(
        block_shape.with_a_full_grid(kernel),
        *(warp_per_item.edit(kernel, loop) for loop in kernel.hot_loops),
        *(more_threads.edit(kernel, loop) for loop in kernel.hot_loops),
        more_threads.of_unseen_loops(kernel),
        block_shape.on_every_sm(kernel),
    )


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
    edit = _edit(kernel, deliberate)
    return Diagnosis("Grid too small", evidence, edit, evident=shape.leaves_sms_empty)


RULE = FindingRule(
    kind="small_grid",
    find=find,
    applies=Applies.ANY_LAUNCH | Applies.DEBUG_BUILD,
    looks_for="Some SMs get no block, or the grid fills at most 60% of the GPU.",
    chart="timeline",
    symptom=Symptom.FEW_WARPS,
    makes_moot=Symptom.LAST_WAVE,
    limiter="grid",
)
