"""A piece of advice, with its variants for the languages that kernels are written in."""

from dataclasses import dataclass
from enum import StrEnum


class Dialect(StrEnum):
    """The language or framework that a kernel was written in."""

    CUDA = "cuda"
    OPTIX = "optix"
    TRITON = "triton"
    NUMBA = "numba"
    FORTRAN = "fortran"
    JULIA = "julia"
    CUTLASS = "cutlass"  # a library's templates, which the user instantiated
    PYTORCH = "pytorch"  # the program that calls a library's kernel
    OTHER = "other"  # such as Warp or the CuTe DSL, whose options we do not name


REORDERED_SUMS = "Sums of floats then round differently."


@dataclass(frozen=True)
class Advice:
    """A cure whose `general` part names no option, followed by a hint in the kernel's language.

    `changes` comes last, and says how the result would differ. Any of them can have `{fields}` for
    the kernel's own figures.
    """

    general: str
    cuda: str = ""
    optix: str | None = None  # None stands for CUDA's hint
    triton: str = ""
    numba: str = ""
    fortran: str = ""
    julia: str = ""
    pytorch: str = ""
    changes: str = ""
    # What replaces both `general` and the hint in OptiX, whose programs cannot use shared memory,
    # barriers or the other threads of their warp.
    only_in_optix: str = ""

    def words(self, dialect: Dialect, **figures: object) -> str:
        hint = None if dialect is Dialect.CUTLASS else getattr(self, dialect, "")
        cure = [self.general, self.cuda if hint is None else hint]
        if dialect is Dialect.OPTIX and self.only_in_optix:
            cure = [self.only_in_optix]
        return " ".join(filter(None, [*cure, self.changes])).format(**figures)
