"""A grid with too few blocks to fill the GPU."""

from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, advice
from ncutui.analysis.sass.opcodes import Category
from ncutui.model.text import counted

# A grid that fills more than this share of the GPU is left to the other rules.
_FULL_ENOUGH = 0.6


def find(kernel: Kernel) -> Cause | None:
    shape, waves = kernel.shape, kernel.shape.waves
    if not (shape.blocks and shape.sms and waves):
        return None
    # Libraries, tensor kernels and pipelines of copies put few blocks on each SM on purpose.
    copies = any(row.code.entry.category is Category.COPY for row in kernel.rows)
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
        text = advice(
            kernel,
            "Split the work over more blocks, with less for each thread. If there is no more work, "
            "batch several launches into one or run them side by side in streams.",
            triton="Use smaller blocks, or split the reduction over programs.",
            fortran="Collapse more loops into the parallel one.",
        )
    else:
        text = (
            "The library derives the grid from the shape of its input. Batch several calls into "
            "one, choose a shape with more independent rows, or run other work beside it in "
            "a stream."
        )
    spread = max(shape.active or 0, shape.expected_active)
    fix = Fix(load_per_sm=spread, latency_factor=spread if deliberate else min(spread, waves))
    return Cause(FindingKind.SMALL_GRID, "Grid too small", evidence, text, fix)
