"""What the name of a framework's kernel says of the operator behind it."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from ncutui.analysis.launches.families import family_of
from ncutui.analysis.launches.tensors import CONVERSION
from ncutui.analysis.workload.advice import Framework
from ncutui.model.libraries import CUPY, PYTORCH, TENSORFLOW, Family, library_of_name
from ncutui.model.report import Result


class Operation(Enum):
    COMPUTES = auto()
    COPIES = auto()
    CASTS = auto()
    CHANGES_LAYOUT = auto()
    FILLS = auto()  # fills a tensor with a constant or with random numbers
    UPDATES_LIST = auto()  # one step of arithmetic on each tensor of a list
    OTHER = auto()  # a compiler does not fuse it, or it is fused already


@dataclass(frozen=True)
class Operator:
    operation: Operation
    framework: Framework | None  # None for a kernel that a compiler made, or of another library
    is_generic: bool = False  # whether it works out each element's address or type at run time


_FRAMEWORKS: dict[str | None, Framework] = {
    PYTORCH: Framework.PYTORCH,
    CUPY: Framework.CUPY,
    TENSORFLOW: Framework.TENSORFLOW,
}
# Inductor names a kernel after the operators in it.
_MOVES = "_to_copy|clone|copy|cat|view|_unsafe_view|transpose|permute|t|expand|slice"
_INDUCTOR_COPY = rf"^triton_poi_fused(_({_MOVES}))+_\d+$"
_NAME_PATTERNS = {
    Operation.CHANGES_LAYOUT: CONVERSION.pattern,
    Operation.OTHER: r"multi_tensor_apply_kernel<.*(Fused|LpNorm|Copy|Zero)",
    Operation.UPDATES_LIST: r"multi_tensor_apply_kernel<",
    Operation.CASTS: r"float\d+_copy_kernel|direct_copy_kernel.*WithCast|^Cast_GPU_",
    Operation.COPIES: rf"direct_copy_kernel|CatArray|^cupy_copy__|{_INDUCTOR_COPY}",
    Operation.FILLS: r"FillFunctor|distribution_|arange_|^cupy_fill",
}
# PyTorch takes these kernels for strided, broadcast or mixed tensors, and vectorises the others.
_GENERIC = r"::(unrolled_)?elementwise_kernel<|CatArray"


@lru_cache(maxsize=8192)
def _named(name: str) -> Operator:
    named = (operation for operation, sign in _NAME_PATTERNS.items() if re.search(sign, name))
    return Operator(
        next(named, Operation.COMPUTES),
        _FRAMEWORKS.get(library_of_name(name)),
        re.search(_GENERIC, name) is not None,
    )


def operator_of(result: Result) -> Operator:
    if family_of(result) in (Family.ELEMENTWISE, Family.REDUCTION):
        return _named(result.name)
    return Operator(Operation.OTHER, None)
