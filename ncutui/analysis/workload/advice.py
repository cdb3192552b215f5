"""What to do about many launches at once."""

from enum import StrEnum


class Framework(StrEnum):
    """A framework that launches one library kernel for each operator of the user's program."""

    PYTORCH = "PyTorch"
    CUPY = "CuPy"
    TENSORFLOW = "TensorFlow"


FUSE = {
    Framework.PYTORCH: "Fuse them: wrap the model and its loss in `torch.compile`.",
    Framework.CUPY: "Fuse them with `cupy.fuse`, or write one `cupy.ElementwiseKernel`.",
    Framework.TENSORFLOW: "Fuse them with `tf.function(jit_compile=True)`.",
}
FUSE_THE_REST = (
    "They run outside the compiled code. Compile their function too, or find what breaks the "
    "graph with `TORCH_LOGS=graph_breaks`."
)
FUSE_THE_OPTIMISER = "If it is Adam, AdamW or SGD, pass `fused=True`. Otherwise compile its step."
GRAPH = "If they repeat and are in no CUDA graph yet, capture them in one"
PYTORCH_GRAPH = " with `torch.cuda.graph`"
KEEP_THE_TYPE = "Keep the data in one type, or cast it once, outside the loop."
AVOID_COPIES = "Look for `contiguous`, `reshape` after a transpose, `cat` and `to`."

WAIT_LESS = "Keep the value on the GPU, and wait or read it back only once in many steps."
PYTORCH_WAIT_LESS = f"{WAIT_LESS} Look for `item`, `cpu`, masks and `if` on a tensor."
KEEP_MEMORY = "Allocate the memory once, before the loop, and reuse it."
PYTORCH_KEEP_MEMORY = (
    "Let PyTorch keep its memory: call no `torch.cuda.empty_cache` in the loop, and leave it room."
)
PIN = "Allocate the host's buffer once, with `cudaMallocHost`."
PYTORCH_PIN = (
    "Copy from or into a tensor that was pinned once, or give the loader `pin_memory=True`."
)


def _fixing_shapes(changes_shape: bool) -> str:
    if not changes_shape:
        return "Shapes must stay the same."
    return (
        "A graph needs fixed shapes, and yours change from step to step. So first pad the inputs "
        'to one size, or pass `cache_implementation="static"` to `generate`.'
    )


def fuse_in_a_graph(changes_shape: bool) -> str:
    return (
        'Wrap the model and its loss in `torch.compile(mode="reduce-overhead")`, which fuses them '
        f"and makes CUDA graphs. {_fixing_shapes(changes_shape)}"
    )


def graph_the_step(is_pytorch: bool, changes_shape: bool) -> str:
    if is_pytorch:
        return (
            "Run the step as a CUDA graph, with `torch.cuda.graph` or "
            f'`torch.compile(mode="reduce-overhead")`. {_fixing_shapes(changes_shape)}'
        )
    fixing = " The grids change from step to step, so first launch each for its largest size."
    return (
        "Capture the launches of one or more steps in a CUDA graph, and launch that."
        + fixing * changes_shape
    )
