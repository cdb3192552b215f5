"""Advice on accesses to memory."""

from dataclasses import replace

from ncutui.analysis.advice.wording import Advice

STRIDED = Advice(
    "Let neighbouring threads access neighbouring elements: swap the indices, keep each field in "
    "an array of its own, or reorder through shared memory.",
    optix="Or pack what one ray reads into aligned 16-byte loads.",
    triton="The last axis of a block of pointers should have stride 1.",
    fortran="The thread or vector loop should run over the first index.",
    julia="threadIdx().x should run over the first index.",
)
GATHERED = Advice(
    "The address comes from loaded data. Sort or group the work so that neighbouring threads use "
    "neighbouring elements, or let a warp share each item."
)
LIBRARY_LAYOUT = Advice(
    "Pass contiguous data in the layout that the library prefers, rather than a transposed, "
    "sliced or indexed view."
)
WIDEN = Advice(
    "Let each thread handle several neighbouring elements with one aligned, wide access.",
    cuda="Use a vector type such as float4 or uint4.",
    triton="Use a larger block for each warp, and tl.multiple_of where alignment is not evident.",
)

PAD_ROWS = Advice(
    "Let neighbouring threads use neighbouring words, or make the stride between them odd by "
    "padding each row with one element.",
    cuda="For example, tile[32][33] in place of tile[32][32].",
    triton="Triton lays out shared memory itself: try other block sizes, or avoid a transpose.",
)
ANY_CONFLICTS = Advice(
    "If it needs more wavefronts than the ideal, remove its bank conflicts. Otherwise use fewer "
    "and wider accesses, or keep more in registers."
)
TABLE_CONFLICTS = Advice(
    "The index comes from loaded data, so padding may not help. Keep a copy of the table for each "
    "lane, interleaved so that a lane stays in its own bank."
)

SPILLS = Advice(
    "Allow more registers, or keep fewer values alive at once.",
    cuda="Loosen __launch_bounds__ or -maxrregcount, or unroll less.",
    optix="Raise maxRegisterCount in the module's compile options.",
    triton="Use smaller blocks, or raise num_warps.",
    numba="Raise max_registers.",
    fortran="Raise -gpu=maxregcount, or split the loop.",
    julia="Raise maxregs.",
)
LOCAL_ARRAY = Advice(
    "An array can stay in registers only if every index is a constant. Unroll the loops over it "
    "fully, select with comparisons, or move it to shared memory.",
    cuda="Use #pragma unroll with a constant bound.",
)
LOCAL_MEMORY = Advice(
    "Index each array only with constants, so that it can stay in registers, and keep fewer values "
    "alive at once."
)
SAVED_REGISTERS = Advice(
    "Let the compiler inline the function, turn recursion into a loop, or call it less often.",
    cuda="Across files that needs -dlto.",
    optix="",
)
CONSTANT_TABLE = Advice(
    "Constant memory is fast only when a whole warp reads one address. Copy the table to shared "
    "memory, or read it from global memory."
)

_OWN_COPIES = "or give each block its own copy and merge the copies at the end."
GLOBAL_ATOMICS = Advice(
    "Combine the updates within the warp or block first and apply one atomic for all, "
    + _OWN_COPIES,
    cuda="cub::BlockReduce does the first, and a histogram in shared memory the second.",
    optix="In OptiX, sum in the payload or in a slot for each launch index.",
    triton="Use tl.sum before tl.atomic_add.",
    fortran="A reduction clause does this.",
)
WARP_ATOMICS = replace(
    GLOBAL_ATOMICS,
    general="Combine the updates within the block first and apply one atomic for all, "
    + _OWN_COPIES,
)
REPEATED_ATOMICS = Advice(
    "Combine the updates within the warp first, or give each warp its own copy.",
    cuda="Use __shfl_down_sync or cub::WarpReduce.",
    optix="",
)

_INDEPENDENT = "Start several independent loads before using any of them."
_MORE_ELEMENTS = "Give each thread several elements."
OVERLAP_LOADS = Advice(_INDEPENDENT)
MORE_LOADS = Advice(
    _INDEPENDENT,
    cuda=_MORE_ELEMENTS,
    numba=_MORE_ELEMENTS,
    julia=_MORE_ELEMENTS,
    triton="Use larger blocks.",
    optix="Store together what is read together.",
)
UNROLL_LOADS = Advice(
    f"{_INDEPENDENT} Unroll the loop, and load into separate variables first.",
    cuda="Use #pragma unroll, and mark the pointers __restrict__ so that loads may pass stores.",
    triton="Use larger blocks, or num_stages in tl.range.",
)
DEPENDENT_LOADS = Advice(
    "Its address comes from an earlier load. Load the indices ahead of their use, or let each "
    "thread follow several independent chains at once."
)
MORE_STAGES = Advice(
    "Start each copy earlier: add stages to the pipeline, and wait only for the oldest.",
    triton="Raise num_stages.",
)
