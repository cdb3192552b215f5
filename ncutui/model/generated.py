"""Kernels that a compiler wrote from the user's operators, and which operators those were."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import lru_cache

from ncutui.model.libraries import CUPY, library_of_name, portable


class Generator(StrEnum):
    INDUCTOR = "torch.compile"
    XLA = "XLA"
    CUPY = "CuPy"


# Inductor names a kernel by its kind, the operators in it and a number. Without
# `unique_kernel_names` all are `triton_`. Triton 2 appends what it knows of each argument.
_TRITON_SUFFIX = r"(?:_0[a-z]*(?:\d+[a-z]*)+)?"
_INDUCTOR_KERNEL = re.compile(
    rf"triton_(?:(?:poi|red|per|spl|for|tem|mix|unk)(?:_fused(?:_(\w*?))??)?_\d+)?{_TRITON_SUFFIX}"
)
# Inductor's cache names a file by a hash in base 32, and its folder by the hash's first letters.
_INDUCTOR_FILE = re.compile(r"(^|/)torchinductor(_[^/]*)?/|(^|/)c[a-z2-7]{51}\.py$")
# What CuPy hands to NVRTC, the dumps of XLA, and text that never was a file.
_OTHER_FILE = re.compile(r"\.(cubin\.cu|ll|mlir|hlo|txt)$|^<.*>$|^default_program$")
_INDUCTOR_COMMENT = re.compile(r"\s*#.*Original ATen: \[(.*)\]")
# XLA names a fusion by how it loops and by the operators at its root.
_XLA_KERNEL = re.compile(r"(?:(?:loop|input)_(\w+)_fusion|(?:wrapped|gemm_fusion|triton)_([a-z]+))")
_CUPY_KERNEL = re.compile(r"cupyx?_(?:cub_)?(\w+?)(?:_kernel|_pass\d)?(?:__\w*)?")

# The operators of ATen, Inductor and XLA whose names have several words. The longest is tried
# first.
_COMPOUND = r"""
    _?(adaptive_|fractional_)?(avg|max)_(un)?pool\dd(_with_indices)? _?adaptive_(avg|max)_pool\dd
    _?(native_|cudnn_|fused_|_fused_)?(batch|layer|group|rms|instance)_norm(_legit)?(_no_training)?
    _low_memory_max_pool(2d)?_(with_offsets|offsets_to_indices) _weight_norm(_interface)?
    _?(log|safe)_softmax prepare_softmax_online log_sigmoid nll_loss(2d)? (mse|huber|smooth_l1)_loss
    binary_cross_entropy(_with_logits)? cross_entropy_loss linalg_vector_norm var_mean std_mean
    _scaled_dot_product_[a-z]+_attention _(flash|efficient)_attention flex_(attention|decoding)
    _to_copy _unsafe_(view|masked_index|index)(_put)?(_accumulate)? _local_scalar_dense _scaled_mm
    _int_mm _foreach_[a-z]+ [a-z]+_like new_(zeros|ones|full|empty) empty_strided scalar_tensor
    lift_fresh(_copy)? as_strided(_scatter)? (select|slice|diagonal|masked)_scatter masked_fill
    index_(put|select|add|copy|fill) scatter_(add|reduce) split_with_sizes repeat_interleave
    constant_pad_nd (reflection|replication)_pad\dd _?upsample_[a-z]+\dd grid_sampler_\dd
    pixel_(un)?shuffle embedding_dense _embedding_bag native_dropout leaky_relu clamp_(min|max)
    (bitwise|logical)_(and|or|not|xor|(left|right)_shift) floor_divide true_divide nan_to_num
    view_as_(real|complex) convert_element_type inductor_(seeds|lookup_seed|random|randint)
    (all|wait)_(reduce|gather_into_tensor|tensor) reduce_scatter_tensor
    dynamic_(update_)?slice reduce_(window|precision) select_and_scatter bitcast_convert
    exponential_minus_one log_plus_one shift_(left|right_(logical|arithmetic)) is_finite
"""
_ENDINGS = "(?:_(?:backward|forward|data|functional|overrideable))*"
_OPERATOR = re.compile(rf"(?:_*(?:{'|'.join(_COMPOUND.split())})|_*[^_]+){_ENDINGS}(?=_|$)")


@lru_cache(maxsize=8192)
def generator_of_name(name: str) -> Generator | None:
    """Finds the compiler that gives its kernels such a name."""
    if _INDUCTOR_KERNEL.fullmatch(name):
        return Generator.INDUCTOR
    library = library_of_name(name)
    if library == "XLA" and "::" not in name:
        return Generator.XLA
    return Generator.CUPY if library == CUPY else None


def is_inductor_file(path: str) -> bool:
    return _INDUCTOR_FILE.search(portable(path)) is not None


def may_be_generated(path: str) -> bool:
    """Whether a compiler names its files so. It keeps the user's own kernels in such files too."""
    return is_inductor_file(path) or _OTHER_FILE.search(path) is not None


def _split(joined: str) -> Iterator[str]:
    """Splits operators that were joined by the underscore which their own names also use."""
    at = 0
    while found := _OPERATOR.match(joined, at):
        yield found[0]
        at = found.end() + 1


def _plain(operators: Iterable[str]) -> tuple[str, ...]:
    """Drops the marks of a private operator, by which a user would not know it."""
    names = (re.sub(r"^(native|fused|unsafe)_", "", each.strip("_")) for each in operators)
    return tuple(dict.fromkeys(filter(None, names)))


def operators_in_name(name: str) -> tuple[str, ...]:
    """Lists the operators that a generated kernel's name tells of. XLA's tell only of the last."""
    match generator_of_name(name):
        case Generator.INDUCTOR if found := _INDUCTOR_KERNEL.fullmatch(name):
            return _plain(_split(found[1] or ""))
        case Generator.XLA if found := _XLA_KERNEL.match(name):
            return _plain(_split(found[1] or found[2]))
        case Generator.CUPY if found := _CUPY_KERNEL.fullmatch(name):
            return (found[1],)
    return ()


def operators_in_comment(line: str) -> tuple[str, ...]:
    """Lists the operators in the comment that Inductor writes above a kernel and its launch."""
    found = _INDUCTOR_COMMENT.match(line)
    return _plain(each.rpartition(".")[2] for each in found[1].split(", ")) if found else ()
