"""Remedies for how a launch fills the GPU, other than its shape."""

from ncutui.analysis.findings.advice.wording import Advice
from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.remedies import calls
from ncutui.analysis.findings.remedies.remedy import Edit, Remedy
from ncutui.model.libraries import Family

BATCH_CALLS = Remedy("batch_calls", "Several calls of a library become one.")
SPLIT_LONG_ITEMS = Remedy("split_long_items", "The items that take longest are split into pieces.")
LONGEST_FIRST = Remedy("longest_first", "The blocks that take longest start first.")
FEWER_REGISTERS = Remedy(
    "fewer_registers", "A thread gets fewer registers, so that more blocks fit."
)
LESS_SHARED_MEMORY = Remedy(
    "less_shared_memory", "A block needs a smaller part of the SM's shared memory."
)
FEWER_BARRIERS = Remedy("fewer_barriers", "A block uses fewer named barriers.")

LIBRARY_GRID = Advice(
    "The library derives the grid from the shape of its input, so batch several calls into one."
)
REVERSED_BLOCKS = Advice(
    "A block's index decides its work. Number the blocks so that the longest start first, and the "
    "short ones fill the gaps at the end."
)
EVEN_BLOCKS = Advice(
    "Split the long items into pieces of about equal work, each for a block or a warp of its own."
)
REGISTER_LIMIT = Advice(
    "Limit each thread to {registers} registers, with which another block fits. That helps only if "
    "it causes no spills.",
    cuda="Use __launch_bounds__.",
    triton="Raise num_warps.",
    numba="Use max_registers.",
    fortran="Use -gpu=maxregcount.",
    julia="Use maxregs.",
)
SMALLER_TILES = Advice(
    "Ask for less shared memory in each block.", triton="Use smaller blocks, or lower num_stages."
)
LARGER_CARVE_OUT = Advice(
    "Prefer a larger carve-out for shared memory. That leaves less for L1, so measure it.",
    cuda="It is the function attribute cudaFuncAttributePreferredSharedMemoryCarveout.",
)
RENUMBER_BARRIERS = Advice("Number the barriers from 0 without gaps, and reuse their numbers.")


def in_a_batch(kernel: Kernel, fix: Fix) -> Edit | None:
    """Prices joining the calls of a library. The operators inside a model cannot be joined."""
    if kernel.family is Family.MATMUL:
        return calls.BATCH_PRODUCTS.applied(kernel, calls.AS_ONE_PRODUCT, fix)
    is_operator = kernel.family not in (None, Family.LIBRARY)
    return None if is_operator else BATCH_CALLS.applied(kernel, LIBRARY_GRID, fix)
