"""Telling how a kernel was written, from its name and its source."""

import re
from collections.abc import Sequence

from ncutui.analysis.findings.advice.wording import Dialect
from ncutui.model.libraries import CUPY, INDUCTOR, PYTORCH, TENSORFLOW, library_of_name
from ncutui.model.origins import USER
from ncutui.model.report import Profile, Result
from ncutui.model.source import Language, language_of

# Each tool chain leaves its mark on the kernel's full name.
NUMBA_NAME = r"\[abi:v\d|\bcudapy::|^__main__::"
WARP_NAME = r"_cuda_kernel_(forward|backward)\b"
CUTE_NAME = r"^kernel_cutlass_"
TRITON_NAME = r"^triton_"
JULIA_NAME = r"^julia_|\bCuDeviceArray\b"
FORTRAN_NAME = r"_\d+_gpu(__red)?\b|^nvkernel_"
_BY_NAME = {
    NUMBA_NAME: Dialect.NUMBA,
    WARP_NAME: Dialect.OTHER,
    CUTE_NAME: Dialect.OTHER,
    TRITON_NAME: Dialect.TRITON,
    JULIA_NAME: Dialect.JULIA,
    # NVIDIA's compilers name the loops of C and C++ like this too, and only a file tells which.
    FORTRAN_NAME: Dialect.OTHER,
}
_BY_LANGUAGE = {Language.FORTRAN: Dialect.FORTRAN, Language.JULIA: Dialect.JULIA}
_DECORATORS = {
    r"@triton\.jit|\btl\.\w+\(": Dialect.TRITON,
    r"@(numba\.)?cuda\.jit|\bcuda\.grid\(": Dialect.NUMBA,
}


def _of_python(profile: Profile, file: str) -> Dialect:
    text = "\n".join(profile.source(file).lines or ())
    found = [dialect for mark, dialect in _DECORATORS.items() if re.search(mark, text)]
    if len(found) == 1:
        return found[0]
    # Numba's kernels were already recognised by their names, so this one is not Numba's.
    is_triton = Dialect.TRITON in found or any("triton" in name for name in profile.files)
    return Dialect.TRITON if is_triton else Dialect.OTHER


def dialect_of(result: Result, profile: Profile | None) -> Dialect:
    if result.optix:
        return Dialect.OPTIX
    if profile is not None and profile.is_users_cutlass:
        return Dialect.CUTLASS
    named = next((it for mark, it in _BY_NAME.items() if re.search(mark, result.full_name)), None)
    files = profile.frame["file"].filter(profile.frame["origin"] == USER) if profile else None
    file = files.drop_nulls().first() if files is not None else None
    if not (profile and isinstance(file, str)):
        return named or Dialect.CUDA
    language = language_of(file)
    if language is Language.PYTHON:
        return named or _of_python(profile, file)
    return _BY_LANGUAGE.get(language) or named or Dialect.CUDA


def dialect_of_caller(result: Result, neighbours: Sequence[Result]) -> Dialect:
    """Tells what calls a library's kernel. Python is taken for PyTorch, if no other is seen."""
    libraries = {library_of_name(it.name) for it in (result, *neighbours)}
    if libraries & {PYTORCH, INDUCTOR}:
        return Dialect.PYTORCH
    if libraries & {CUPY, TENSORFLOW, "XLA"}:
        return Dialect.OTHER
    caller = result.users_line
    is_python = caller is not None and language_of(caller.file) is Language.PYTHON
    return Dialect.PYTORCH if is_python else Dialect.CUDA
