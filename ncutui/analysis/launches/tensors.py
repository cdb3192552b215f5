"""The tensors of an operator, as far as its kernel's name and grid tell them."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from ncutui.model.report import Result

_NUMBER = r"(?:\(int\))?(\d{1,4})"
# PyTorch's kernel for strided tensors names its threads, and the elements that each takes.
_STRIDED = re.compile(rf"at::native::elementwise_kernel<{_NUMBER}, ?{_NUMBER},")
_CONTIGUOUS = re.compile(r"at::native::(vectorized|unrolled)_elementwise_kernel<")
# The others list their tensors, in a `std::array` from PyTorch 2.6 on.
_LISTED = re.compile(r"(std::a|A)rray<char ?\*, ?(?:\([a-z ]+\))?(\d)")
_ELEMENTS_IN_A_BLOCK, _IN_A_VECTORISED_BLOCK = 512, 1024
_BINARY = re.compile(r"::BinaryFunctor<|CUDAFunctor_add<|lambda\d*'\([^()]*,")
_NARROW = re.compile(r"Half|BFloat16|float16|__half")
_WIDE = re.compile(r"double|long\b(?!\))")
# Under autocast, a kernel that converts as it goes has one side in 16 bits.
_MIXED = re.compile(r"WithCast|gpu_kernel_impl<|float16_copy_kernel|bool\b")
# cuDNN converts tiles of 32 pixels by 32 channels.
CONVERSION, CONVERTED_TILE = re.compile(r"nchwToNhwc|nhwcToNchw"), 32


class Tensors(NamedTuple):
    """The tensors of one launch, which all have as many elements."""

    elements: int  # at most
    in_a_block: int  # by how many elements they can be smaller
    element_bytes: int  # of the narrowest
    number: int  # of tensors, with the result
    is_plain: bool  # whether all are contiguous and of one type, so that it runs at memory's pace

    @property
    def bytes(self) -> int:
        return self.elements * self.element_bytes

    @property
    def possible_elements(self) -> range:
        return range(self.elements - self.in_a_block + 1, self.elements + 1)


@lru_cache(maxsize=8192)
def element_bytes(name: str) -> int:
    if _NARROW.search(name) or "WithCast" in name or "gpu_kernel_impl<" in name:
        return 2
    return 8 if _WIDE.search(name) and "float" not in name else 4


@lru_cache(maxsize=8192)
def _of_one_block(name: str) -> Tensors | None:
    width = element_bytes(name)
    if strided := _STRIDED.search(name):
        size = int(strided[1]) * int(strided[2])
        return Tensors(size, size, width, 3 if _BINARY.search(name) else 2, False)
    if (kind := _CONTIGUOUS.search(name)) and (listed := _LISTED.search(name)):
        is_vectorised = kind[1] == "vectorized"
        is_large = is_vectorised and listed[1] != "A"
        size = _IN_A_VECTORISED_BLOCK if is_large else _ELEMENTS_IN_A_BLOCK
        return Tensors(size, size, width, int(listed[2]), is_vectorised and not _MIXED.search(name))
    if converts_layout(name):
        return Tensors(CONVERTED_TILE**2, 0, width, 2, False)
    return None


def converts_layout(name: str) -> bool:
    return CONVERSION.search(name) is not None


def is_generic(name: str) -> bool:
    """Whether it is PyTorch's kernel that works out each element's address or type as it goes."""
    return _STRIDED.search(name) is not None or "::unrolled_elementwise_kernel<" in name


@lru_cache(maxsize=8192)
def copies_a_view(name: str) -> bool:
    """Whether it is PyTorch's kernel that copies a strided tensor, and keeps its type."""
    is_copy = "direct_copy_kernel" in name and "gpu_kernel_impl<" not in name
    return is_copy and _STRIDED.search(name) is not None


def tensors_of(launch: Result) -> Tensors | None:
    block, blocks = _of_one_block(launch.name), math.prod(launch.grid)
    if not (block and block.elements and launch.grid and blocks > 0):
        return None
    return Tensors(block.elements * blocks, *block[1:])
