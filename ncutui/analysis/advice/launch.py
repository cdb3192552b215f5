"""Advice on the grid, the blocks and what they may use."""

from ncutui.analysis.advice.wording import Advice

MORE_BLOCKS = Advice(
    "Split the work over more blocks, with less for each thread. If there is no more work, batch "
    "several launches into one or run them side by side in streams.",
    triton="Use smaller blocks, or split the reduction over programs.",
    fortran="Collapse more loops into the parallel one.",
)
LIBRARY_GRID = Advice(
    "The library derives the grid from the shape of its input. Batch several calls into one, "
    "choose a shape with more independent rows, or run other work beside it in a stream."
)
FULL_WAVES = Advice(
    "Launch a multiple of {at_once:,} blocks and let each loop over its share, or use many more "
    "blocks with less work each."
)
LIBRARY_WAVES = Advice(
    "Change the size of the problem or batch a little, or run other work beside it in a stream."
)
EVEN_BLOCKS = Advice(
    "Some blocks or warps have far more to do than others. Split the long items, start them "
    "first, or let blocks take small pieces of work from a queue."
)
FEWER_REGISTERS = Advice(
    "Use fewer registers, as long as that causes no spills: keep fewer values alive, or move "
    "rare, heavy paths to a kernel of their own.",
    cuda="__launch_bounds__ sets a limit.",
    triton="Use smaller blocks, or raise num_warps.",
    numba="max_registers sets a limit.",
    fortran="-gpu=maxregcount sets a limit.",
    julia="maxregs sets a limit.",
)
LESS_SHARED_MEMORY = Advice(
    "Ask for less shared memory in each block, or let more threads share it.",
    triton="Use smaller blocks, or lower num_stages.",
)
USUAL_BLOCKS = Advice(
    "Use blocks of 128 or 256 threads.",
    triton="That is num_warps=4 or 8.",
    fortran="Set vector_length or the block's shape.",
)
