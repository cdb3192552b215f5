"""Recognising a launch of the backward pass, and the operator whose gradient it computes.

PyTorch runs that pass on threads of its own, so no frame of the user's is in its stacks.
"""

import re
from collections.abc import Sequence

from ncutui.analysis.launches.families import family_of
from ncutui.model.generated import operators_in_name
from ncutui.model.libraries import Family, any_of, portable
from ncutui.model.report import Result
from ncutui.model.stacks import PYTHON, StackFrame

# Autograd calls each of its nodes after the forward operator. `emit_nvtx` and the profiler give a
# range that name, and a native stack has the node's class.
_NODE = re.compile(r"(?<!\w)_*([A-Z]\w*?)Backward\d*\b")
_NODES_OF_NO_OPERATOR = ("CompiledFunction", "CheckpointFunction")
_RANGE = re.compile(r"(?i:(?<![a-z])(backward|bwd)(?![a-z]))|^autograd::engine|AccumulateGrad")
_FORWARD_TOO = re.compile(r"(?i)forward|fwd")
_ENGINE = re.compile(r"torch::autograd::Engine::")
# The engine enters Python through these, for a custom or compiled function and for a checkpoint.
_ENTRIES = re.compile(r"/torch/(autograd/function|utils/checkpoint)\.py$")

# The kernels whose names do not spell their operator out. The first that matches decides.
_OPERATORS = {
    "attention": r"""
        flash_\w*bwd flash_bprop FlashAttnBwd fmha_cutlassB fmha_\w*(bwd|bprop) compute_dot_do_o
        convert_dq flex_attention_backward
    """,
    "group_norm": r"""
        Compute(Internal|1d)?(Gradients|BackwardFusedParams) GammaBeta1dBackward
        GammaBetaBackwardCUDAKernel[12]
    """,
    "layer_norm": r"""
        layer_norm_grad GammaBetaBackward cuCompute(GradInput|(Part)?GradGammaBeta) ln_bwd
    """,
    "batch_norm": r"bn_bw_ batchnorm_bw",
    "convolution": r"wgrad conv_depthwise\dd_(\w+_)?(backward|grad_weight)",
    "log_softmax": "LogSoftMaxBackward",
    "softmax": "softmax_warp_backward SoftMaxBackward",
    "pooling": "pooling_bw_",
    "embedding": r"embedding_backward compute_grad_weight sum_and_scatter",
    "dropout": "masked_scale_kernel",
    "indexing": "indexing_backward",
}
# These also run in a forward pass, where `dgrad` is a transposed convolution.
_OPERATORS_OF_BOTH_PASSES = {"convolution": "dgrad", "relu": "threshold_kernel"}
_OPERATORS_OF_FAMILIES = {
    Family.MATMUL: "a matrix product",
    Family.CONVOLUTION: "convolution",
    Family.ATTENTION: "attention",
}
_SPELT_OUT = re.compile(r"(?<!\w)_*([A-Za-z]\w*?)_?[Bb]ackward")


def _plain(name: str) -> str:
    """Spells an operator as Python does: `NativeLayerNorm` becomes `layer_norm`."""
    return re.sub(r"(?<=[a-z\d])(?=[A-Z][a-z])", "_", name).lower().removeprefix("native_")


def _looked_up(name: str, table: dict[str, str]) -> str | None:
    return next((key for key, signs in table.items() if any_of(signs).search(name)), None)


def _in_name(result: Result) -> str | None:
    """Finds the operator of a kernel that only a backward pass runs."""
    if result.has_user_code:
        return None
    if result.generator:
        found = filter(None, map(_SPELT_OUT.match, operators_in_name(result.name)))
        return ", ".join(dict.fromkeys(each[1] for each in found)) or None
    spelt = _SPELT_OUT.search(result.name)
    return _looked_up(result.name, _OPERATORS) or (spelt and _plain(spelt[1]))


def _nodes(result: Result, stack: Sequence[StackFrame]) -> list[str]:
    """Lists the nodes that are being evaluated, the innermost first."""
    functions = (each.function for each in stack if "torch::autograd::" in each.function)
    return [found[1] for it in (*functions, *result.nvtx[::-1]) if (found := _NODE.search(it))]


def is_backward(result: Result, stack: Sequence[StackFrame]) -> bool:
    """Whether its name, a range or its stack shows that a launch is part of a backward pass."""
    outermost = [each for each in stack if each.language == PYTHON][-1:]
    return bool(
        _in_name(result)
        or _nodes(result, stack)
        or any(_RANGE.search(each) and not _FORWARD_TOO.search(each) for each in result.nvtx)
        or any(_ENGINE.match(each.function) for each in stack)
        or any(_ENTRIES.search(portable(each.file)) for each in outermost)
    )


def forward_operator(result: Result, stack: Sequence[StackFrame]) -> str | None:
    """Names the operator whose gradient a launch of the backward pass computes."""
    nodes = [each for each in _nodes(result, stack) if each not in _NODES_OF_NO_OPERATOR]
    if nodes:
        return _plain(nodes[0])
    if result.has_user_code or result.generator:
        return _in_name(result)
    return (
        _in_name(result)
        or _looked_up(result.name, _OPERATORS_OF_BOTH_PASSES)
        or _OPERATORS_OF_FAMILIES.get(family_of(result))
    )
