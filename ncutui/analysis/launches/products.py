"""What the name and the grid of a library's matrix product say of its types and its sizes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from math import ceil, prod

from ncutui.analysis.hardware.architectures import VECTOR_BYTES
from ncutui.analysis.launches.families import family_of
from ncutui.model.libraries import Family
from ncutui.model.report import Result


class Precision(Enum):
    FP32 = auto()  # on the ordinary pipes
    TF32 = auto()
    HALF = auto()  # FP16 or BF16
    OTHER = auto()

    @property
    def bytes(self) -> int:
        return 2 if self is Precision.HALF else 4


# The first that matches decides. Kernels for a few rows, such as `gemv`, only stream their matrix.
_PRECISIONS = {
    Precision.HALF: r"(?<![a-z])(bf|fp?)16|nvjet_(sm\d+_)?[ht]s|_h\d*gemm",
    Precision.TF32: r"(?<!c)tf32|_s168\d(gemm|[fdw][pg])",
    Precision.FP32: r"_sgemm_\d+x\d+|xmma_gemm_f32f32_f32f32",
}
_TILE = re.compile(r"(?:tilesize|gemm(?:_[a-z]\w*?)?_)(\d{1,4})x(\d{1,4})")
# cuBLAS takes these kernels from CUTLASS. The number counts the elements that it loads at once.
_FROM_CUTLASS = re.compile(r"cutlass_\d+_\w*gemm\w*_[nt]{2}_align(\d{1,2})")
# CUTLASS folds up to 8 columns of tiles into the grid's x, and so many from so many columns on.
_FOLDS = {8: 6, 4: 3, 2: 2, 1: 1}


@dataclass(frozen=True)
class Product:
    precision: Precision
    tile: tuple[int, int] | None
    alignment: int | None  # in elements. Only a kernel from CUTLASS tells it.

    @property
    def full_alignment(self) -> int:
        return VECTOR_BYTES // self.precision.bytes

    @property
    def is_misaligned(self) -> bool:
        """Whether the tensor cores are fed by narrow loads. FP32 kernels have no others."""
        on_tensor_cores = self.precision in (Precision.HALF, Precision.TF32)
        return on_tensor_cores and (self.alignment or self.full_alignment) < self.full_alignment

    def could_have(self, size: int) -> bool:
        """Whether rows of this size would lead to this kernel."""
        alignment = self.alignment or 1
        is_odd = size % 2 == 1
        return size % self.full_alignment != 0 and (
            self.precision.bytes > 2 or is_odd == (alignment == 1)
        )

    def shapes(self, grid: tuple[int, ...]) -> Iterator[tuple[range, range]]:
        """Yields the ranges in which the two sides of the result can lie, the squarest first."""
        if not self.tile or len(grid) < 2 or min(grid) < 1:
            return
        (x, y), (first, second) = grid[:2], self.tile
        if self.alignment is None:
            yield _covered(x, x, first), _covered(y, y, second)
            return
        most = 8 * y
        for fold, least in _FOLDS.items():
            columns = max(least, fold * (y - 1) + 1), min(most, fold * y)
            if x % fold == 0 and columns[0] <= columns[1]:
                # cuBLAS stores by columns, and so gives CUTLASS the transposed problem.
                yield _covered(x // fold, x // fold, second), _covered(*columns, first)
            most = least - 1

    def shorter_side(self, grid: tuple[int, ...]) -> int | None:
        return next((min(side[-1] for side in shape) for shape in self.shapes(grid)), None)

    def odd_side(self, grid: tuple[int, ...], elements: range) -> int | None:
        """Finds the size that spoils the alignment, for a result with so many elements.

        It can be told where the other side fills its tiles, as a batch nearly always does.
        """
        sizes = {
            size
            for shape in self.shapes(grid)
            for whole, side in (shape, shape[::-1])
            for size in _quotients(elements, whole[-1], side)
        }
        size = sizes.pop() if len(sizes) == 1 else None
        return size if size and self.could_have(size) else None


def _covered(least: int, most: int, tile: int) -> range:
    return range((least - 1) * tile + 1, most * tile + 1)


def _quotients(elements: range, divisor: int, within: range) -> range:
    least, most = ceil(elements[0] / divisor), elements[-1] // divisor
    return range(max(least, within[0]), min(most, within[-1]) + 1)


@lru_cache(maxsize=8192)
def _named(name: str) -> Product:
    precision = next((it for it, sign in _PRECISIONS.items() if re.search(sign, name)), None)
    tile, cutlass = _TILE.search(name), _FROM_CUTLASS.search(name)
    return Product(
        precision or Precision.OTHER,
        (int(tile[1]), int(tile[2])) if tile and int(tile[1]) * int(tile[2]) else None,
        int(cutlass[1]) if cutlass else None,
    )


def product_of(launch: Result) -> Product | None:
    """Describes a library's matrix product. Any other launch gives None."""
    return _named(launch.name) if family_of(launch) is Family.MATMUL else None


def layers_of(launch: Result) -> int:
    """Gives the grid's z, which counts the products of a batch or the parts of a split one."""
    return prod(launch.grid[2:])


def precision_of(launch: Result) -> Precision:
    """Tells in which type a library's product or convolution multiplies."""
    multiplies = family_of(launch) in (Family.MATMUL, Family.CONVOLUTION)
    return _named(launch.name).precision if multiplies else Precision.OTHER
